//! Whole statements.

use text_size::TextRange;

use super::{Lowering, Node};
use crate::ast::*;
use crate::parse::macro_body;
use crate::scan::range;
use crate::tokens::is_keyword;
use crate::{Code, Diagnostic, is_reserved};

impl Lowering<'_> {
    pub(super) fn statement(&mut self, node: Node<'_>) -> Option<Statement> {
        Some(match node.kind() {
            "relation_statement" => Statement::Operator {
                alias: self.optional(node.field("alias"), Self::name)?,
                operator: self.operation(node)?,
            },
            "assert_statement" => Statement::Operator { alias: None, operator: self.operator(node)? },
            "realias_statement" => {
                Statement::Realias { alias: self.name(node.part("alias"))?, source: self.alias(node.part("source"))? }
            }
            "split_statement" => Statement::Split(self.split(node)?),
            "define_statement" => self.define(node)?,
            "macro_definition" => Statement::Macro(self.macro_definition(node)?),
            "macro_call" => Statement::MacroCall(self.macro_call(node)?),
            "import_statement" => Statement::Import(self.quoted(node.part("path"))?),
            "register_statement" => Statement::Register(self.register(node)?),
            "parameter" => return self.without_stray_dollar(node).and(None),
            _ => return self.refuse(Diagnostic::syntax(node.first().at(), "expected a statement")),
        })
    }

    pub(super) fn several_statements(&mut self, first: Node<'_>) -> Option<Statement> {
        let end = usize::from(first.at().end());
        let diagnostic = Diagnostic::syntax(range(end - 1, end), "expected the end of the statement");
        self.refuse_as_incomplete(first, diagnostic)
    }

    /// The use of a relation's alias. If it is a reserved word, either its definition is refused or it has none.
    pub(super) fn alias(&mut self, node: Node<'_>) -> Option<Name> {
        if is_reserved(self.text(node)) { Some(self.word(node)) } else { self.name(node) }
    }

    /// The name after DEFINE, or a macro's argument, which can be no keyword at all.
    fn plain_name(&mut self, node: Node<'_>) -> Option<Name> {
        let text = self.text(node);
        if is_keyword(text) {
            let diagnostic = Diagnostic::error(Code::ReservedWord, node.at(), format!("`{text}` is a reserved word"));
            self.report(diagnostic.pig_error(1200));
            return Some(self.word(node));
        }
        self.name(node)
    }

    fn split(&mut self, node: Node<'_>) -> Option<Split> {
        let input = self.relation(node.part("input"))?;
        let branches = self.each(node.all("split_branch"), |this, branch| {
            Some((this.name(branch.part("alias"))?, this.condition(branch.part("condition"))?))
        })?;
        let last = node.children().last()?;
        let rest = node.child("otherwise_branch");
        if let Some(rest) = rest.filter(|rest| rest.at() != last.at() || branches.is_empty()) {
            return self.refuse(Diagnostic::syntax(rest.at(), "OTHERWISE must be the last branch, after one with IF"));
        }
        if branches.len() == 1 && rest.is_none() {
            let diagnostic = Diagnostic::syntax(last.at(), "SPLIT needs at least two branches");
            return self.refuse_as_incomplete(last, diagnostic.note("FILTER keeps the rows that meet one condition"));
        }
        let otherwise = self.optional(rest, |this, rest| {
            let keyword = this.range(rest.child("OTHERWISE")?);
            Some(Otherwise { alias: this.name(rest.part("alias"))?, keyword, all: rest.has("ALL") })
        })?;
        Some(Split { input, branches, otherwise })
    }

    fn define(&mut self, node: Node<'_>) -> Option<Statement> {
        let name = self.plain_name(node.part("name"))?;
        let value = node.part("value");
        if value.kind() == "function" {
            return Some(Statement::Define { name, definition: Definition::Function(self.function(value)?) });
        }
        let command = self.quoted(value.first())?;
        let clauses =
            self.each(value.items().skip(1), |this, clause| Some((this.stream_clause(clause)?, this.range(clause))))?;
        Some(Statement::Define { name, definition: Definition::Command(StreamCommand { command, clauses }) })
    }

    fn stream_clause(&mut self, node: Node<'_>) -> Option<StreamClause> {
        let mut paths = self.each(node.fields("path"), Self::quoted)?;
        let ends = self.each(node.all("stream_end"), |this, end| {
            Some(StreamEnd { file: this.optional(end.field("path"), Self::quoted)?, using: this.using(end)? })
        })?;
        Some(match node.first().kind() {
            "SHIP" => StreamClause::Ship(paths),
            "CACHE" if paths.is_empty() => return self.refuse(Diagnostic::syntax(node.at(), "CACHE needs a path")),
            "CACHE" => StreamClause::Cache(paths),
            "INPUT" => StreamClause::Input(ends),
            "OUTPUT" => StreamClause::Output(ends),
            _ => StreamClause::Stderr {
                folder: paths.pop(),
                limit: self.optional(node.field("limit"), Self::count)?.flatten(),
            },
        })
    }

    fn register(&mut self, node: Node<'_>) -> Option<Register> {
        let (path, language) = (node.part("path"), node.field("language"));
        if path.kind() == "path" && !self.text(path).starts_with("${") {
            let diagnostic = Diagnostic::syntax(path.at(), "in a macro or an imported file, REGISTER needs quotes");
            return self.refuse(diagnostic.fix_all("add quotes", super::around(path, "'", "'")).safe());
        }
        if let Some(language) = language.filter(|language| node.field("namespace").is_none() || language.has(".")) {
            let message = "in a macro or an imported file, REGISTER needs `USING language AS namespace`";
            return self.refuse_as_incomplete(language, Diagnostic::syntax(language.at(), message));
        }
        Some(Register {
            path: self.quoted(path)?,
            language: language.map(|language| self.word(language)),
            namespace: self.optional(node.field("namespace"), Self::name)?,
        })
    }

    fn macro_definition(&mut self, node: Node<'_>) -> Option<MacroDefinition> {
        let name = self.plain_name(node.part("name"))?;
        let parameters = self.each(node.fields("parameter"), Self::name)?;
        let results = self.each(node.fields("result"), Self::name)?;
        let braces = node.part("body").at();
        let body = range(usize::from(braces.start()) + 1, usize::from(braces.end()) - 1);
        let text = &self.reading.text.as_str()[body];
        let mistakes = macro_body::lexical_mistakes(text);
        let shift = |at| at + body.start();
        self.diagnostics.extend(mistakes.iter().map(|mistake| mistake.relocate(shift, |at| Some(shift(at)))));
        mistakes.is_empty().then_some(())?;
        let assigned = macro_body::assigned_names(text);
        let is_closed = !self.reading.written(TextRange::new(body.end(), braces.end())).is_empty();
        if let Some(result) = node.fields("result").find(|result| is_closed && !assigned.contains(self.text(*result))) {
            let name = self.text(result);
            let diagnostic =
                Diagnostic::error(Code::MissingResult, result.at(), format!("the macro never assigns `${name}`"));
            let diagnostic =
                diagnostic.pig_error(1200).note(format!("Pig looks for `${name} =` in the body, spelt just so"));
            let misspelt =
                macro_body::misspellings(text, name).into_iter().map(|at| (at + body.start(), format!("${name}")));
            let edits: Vec<_> = misspelt.collect();
            return self.refuse(if edits.is_empty() {
                diagnostic
            } else {
                diagnostic.fix_all(format!("write `${name}`"), edits)
            });
        }
        let overlooked = macro_body::overlooked_branches(text);
        for result in &results {
            if let Some(&Some(branch)) = overlooked.get(result.text.as_str()) {
                let message =
                    format!("Pig 0.17 overlooks this branch, and says that `{}` is never assigned", result.text);
                let diagnostic = Diagnostic::pig_bug(branch + body.start(), message);
                self.report(diagnostic.note("put the condition before it in parentheses"));
            }
        }
        is_closed.then(|| MacroDefinition { name, parameters, results, body: self.reading.written(body) })
    }

    fn macro_call(&mut self, node: Node<'_>) -> Option<MacroCall> {
        let results = self.each(node.fields("alias"), Self::name)?;
        let name = self.name(node.part("name"))?;
        let arguments = self.each(node.fields("argument"), |this, argument| {
            let (text, range) = (this.text(argument), this.range(argument));
            let is_typed_number = argument.kind() == "number" && text.ends_with(['l', 'L', 'f', 'F']);
            if is_typed_number || is_keyword(text) {
                let diagnostic = Diagnostic::syntax(argument.at(), format!("a macro takes `{text}` only in quotes"));
                this.report(diagnostic.fix_all("add quotes", super::around(argument, "'", "'")));
            }
            let text = if argument.kind() == "string" {
                this.quoted(argument).map(|_| &text[1..text.len() - 1])?
            } else {
                text
            };
            Some(Name { text: text.into(), range })
        })?;
        Some(MacroCall { results, name, arguments })
    }
}
