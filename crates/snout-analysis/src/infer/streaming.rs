//! STREAM, and the DEFINE of its command. See Pig's class StreamingCommand.

use std::mem::discriminant;

use snout_data::{Name, Unseen};
use snout_functions::storage::PIG_STREAMING;
use snout_plan::{self as plan, Operator};
use snout_syntax::ast::{self, StreamClause};
use snout_syntax::{Code, Diagnostic};

use super::relations::NodeDraft;
use super::{Checker, ClassKind};

impl<'a> Checker<'a> {
    pub(super) fn stream(
        &mut self,
        input: &'a ast::Relation,
        through: &ast::Through,
        schema: Option<&ast::SchemaClause>,
    ) -> NodeDraft {
        let input = self.input(input).input;
        let operator = match through {
            ast::Through::Command(command) => Operator::Stream(self.command_line(command)),
            ast::Through::Defined(name) => match self.inputs.command(&name.text) {
                Some(command) => Operator::Stream(plan::Stream::clone(command)),
                None => Operator::Unchecked(self.missing_command(name)),
            },
        };
        NodeDraft::new(operator, [input], self.schema_clause(schema))
    }

    fn command_line(&mut self, command: &ast::Quoted) -> plan::Stream {
        if ast::placeholder_in(&command.value).is_none()
            && let Some(message) = command_line_problem(&command.value)
        {
            self.refuse(Diagnostic::error(Code::BadCommand, command.range, message).pig_error(1200));
        }
        plan::Stream { command: command.value.clone(), ..Default::default() }
    }

    fn missing_command(&mut self, name: &ast::Name) -> Unseen {
        if let Some(cause) = self.placeholder(&name.text).or(self.inputs.open.clone()) {
            return Unseen::clone(&cause);
        }
        let message = format!("no command named `{}` is DEFINEd", name.text);
        let diagnostic = Diagnostic::error(Code::UnknownCommand, name.range, message).pig_error(1200);
        self.refuse(diagnostic.note("a program to run stands between backticks"));
        Unseen::Mistake
    }

    pub(super) fn stream_command(&mut self, command: &ast::StreamCommand) -> plan::Stream {
        let mut stream = self.command_line(&command.command);
        for (index, (clause, range)) in command.clauses.iter().enumerate() {
            let mut earlier = command.clauses[..index].iter().rev();
            if let Some((_, first)) = earlier.find(|(earlier, _)| discriminant(earlier) == discriminant(clause)) {
                let diagnostic =
                    Diagnostic::error(Code::RepeatedClause, *range, "a command takes each of its clauses once");
                self.refuse(diagnostic.related(*first, "the first is here").pig_error(1200));
            }
            match clause {
                StreamClause::Ship(paths) => stream.ship = values(paths),
                StreamClause::Cache(paths) => stream.cache = values(paths),
                StreamClause::Input(ends) => stream.inputs = self.stream_ends(ends),
                StreamClause::Output(ends) => stream.outputs = self.stream_ends(ends),
                StreamClause::Stderr { .. } => {}
            }
        }
        stream
    }

    fn stream_ends(&mut self, ends: &[ast::StreamEnd]) -> Vec<plan::StreamEnd> {
        let mut planned = Vec::with_capacity(ends.len());
        for ast::StreamEnd { file, using } in ends {
            let file = file.as_ref().map(|file| file.value.clone());
            planned.push(plan::StreamEnd { file, using: self.serializer(using.as_ref()) });
        }
        planned
    }

    /// The class after USING in an INPUT or OUTPUT clause, and its options.
    fn serializer(&mut self, using: Option<&ast::FunctionSpec>) -> Option<(Name, Vec<String>)> {
        let name = &using?.name;
        let class = self.inputs.class(&name.text)?;
        match class.kind {
            ClassKind::Missing => self.missing_class(name, class, "serializer", [PIG_STREAMING.name()].into_iter()),
            ClassKind::Function(_) => self.wrong_class(name, class, "a serializer"),
            ClassKind::Storage(storage) if !storage.streams => {
                self.wrong_class(name, class, &format!("a serializer such as {}", PIG_STREAMING.name()));
            }
            _ => {}
        }
        Some((class.name.clone(), class.options_at(using)))
    }
}

/// See the conformance cases validators/stream-with-unbalanced-quote and validators/stream-empty-command.
fn command_line_problem(line: &str) -> Option<String> {
    let mut open_quote = None;
    for character in line.chars() {
        if open_quote == Some(character) {
            open_quote = None;
        } else if open_quote.is_none() && matches!(character, '\'' | '"') {
            open_quote = Some(character);
        }
    }
    match open_quote {
        Some(quote) => Some(format!("a {quote} in this command is never closed")),
        None if line.trim().is_empty() => Some("this command is empty".to_owned()),
        None => None,
    }
}

fn values(paths: &[ast::Quoted]) -> Vec<String> {
    paths.iter().map(|path| path.value.clone()).collect()
}
