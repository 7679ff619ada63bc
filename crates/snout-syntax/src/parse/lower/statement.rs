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

    /// A use of a relation's alias. A reserved word is not reported here, because its definition already is.
    pub(super) fn alias(&mut self, node: Node<'_>) -> Option<Name> {
        if is_reserved(self.text(node)) { Some(self.word(node)) } else { self.name(node) }
    }

    /// The name after DEFINE, which cannot be any keyword. See the conformance case syntax-more/rank-as-defined-name.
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
        let mut branches = Vec::new();
        for branch in node.all("split_branch") {
            branches.push((self.name(branch.part("alias"))?, self.condition(branch.part("condition"))?));
        }
        let last = node.children().last()?;
        let Some(rest) = node.child("otherwise_branch") else {
            if branches.len() == 1 {
                let diagnostic = Diagnostic::syntax(last.at(), "SPLIT needs at least two branches");
                return self
                    .refuse_as_incomplete(last, diagnostic.note("FILTER keeps the rows that meet one condition"));
            }
            return Some(Split { input, branches, otherwise: None });
        };
        if rest.at() != last.at() || branches.is_empty() {
            return self.refuse(Diagnostic::syntax(rest.at(), "OTHERWISE must be the last branch, after one with IF"));
        }
        let keyword = self.range(rest.child("OTHERWISE")?);
        let otherwise = Otherwise { alias: self.name(rest.part("alias"))?, keyword, all: rest.has("ALL") };
        Some(Split { input, branches, otherwise: Some(otherwise) })
    }

    fn define(&mut self, node: Node<'_>) -> Option<Statement> {
        let name = self.plain_name(node.part("name"))?;
        let value = node.part("value");
        if value.kind() == "function" {
            return Some(Statement::Define { name, definition: Definition::Function(self.function(value)?) });
        }
        let command = self.quoted(value.first())?;
        let mut clauses = Vec::new();
        for clause in value.items().skip(1) {
            clauses.push((self.stream_clause(clause)?, self.range(clause)));
        }
        Some(Statement::Define { name, definition: Definition::Command(StreamCommand { command, clauses }) })
    }

    fn stream_clause(&mut self, node: Node<'_>) -> Option<StreamClause> {
        let mut paths = self.each(node.fields("path"), Self::quoted)?;
        let mut ends = Vec::new();
        for end in node.all("stream_end") {
            ends.push(StreamEnd { file: self.optional(end.field("path"), Self::quoted)?, using: self.using(end)? });
        }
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

    /// Grunt reads a script's own REGISTER, so this one is in a macro or an imported file, where Pig is stricter.
    /// See the conformance case macros/import-with-unquoted-register.
    fn register(&mut self, node: Node<'_>) -> Option<Register> {
        let (path, language) = (node.part("path"), node.field("language"));
        if path.kind() == "path" && !self.text(path).starts_with("${") {
            let diagnostic = Diagnostic::syntax(path.at(), "in a macro or an imported file, REGISTER needs quotes");
            return self.refuse(diagnostic.fix_all("add quotes", super::around(path, "'", "'")).safe());
        }
        if let Some(language) = language
            && (node.field("namespace").is_none() || language.has("."))
        {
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
        for mistake in &mistakes {
            self.report(mistake.relocate(|at| at + body.start(), |at| Some(at + body.start())));
        }
        if !mistakes.is_empty() {
            return None;
        }
        // A closing brace that has no written text was added by a repair.
        let is_closed = !self.reading.written(TextRange::new(body.end(), braces.end())).is_empty();
        let assigned = macro_body::assigned_names(text);
        for result in node.fields("result") {
            if is_closed && !assigned.contains(self.text(result)) {
                return self.refuse(self.unassigned_result(result, body));
            }
        }
        self.warn_of_overlooked_results(&results, body);
        if !is_closed {
            return None;
        }
        Some(MacroDefinition { name, parameters, results, body: self.reading.written(body) })
    }

    /// See the conformance case macros/return-alias-never-assigned.
    fn unassigned_result(&self, result: Node<'_>, body: TextRange) -> Diagnostic<TextRange> {
        let name = self.text(result);
        let diagnostic =
            Diagnostic::error(Code::MissingResult, result.at(), format!("the macro never assigns `${name}`"))
                .pig_error(1200)
                .note(format!("Pig looks for `${name} =` in the body, spelt just so"));
        let mut edits = Vec::new();
        for at in macro_body::misspellings(&self.reading.text.as_str()[body], name) {
            edits.push((at + body.start(), format!("${name}")));
        }
        if edits.is_empty() { diagnostic } else { diagnostic.fix_all(format!("write `${name}`"), edits) }
    }

    fn warn_of_overlooked_results(&mut self, results: &[Name], body: TextRange) {
        let overlooked = macro_body::overlooked_branches(&self.reading.text.as_str()[body]);
        for result in results {
            if let Some(&branch) = overlooked.get(result.text.as_str()) {
                let message = format!("Pig overlooks this branch, and says that `{}` is never assigned", result.text);
                let diagnostic = Diagnostic::pig_bug(branch + body.start(), message);
                self.report(diagnostic.note("put the condition before it in parentheses"));
            }
        }
    }

    fn macro_call(&mut self, node: Node<'_>) -> Option<MacroCall> {
        let results = self.each(node.fields("alias"), Self::name)?;
        let name = self.name(node.part("name"))?;
        let arguments = self.each(node.fields("argument"), Self::macro_argument)?;
        Some(MacroCall { results, name, arguments })
    }

    /// See the conformance cases macros/long-literal-argument and macros/keyword-argument.
    fn macro_argument(&mut self, argument: Node<'_>) -> Option<Name> {
        let mut text = self.text(argument);
        let is_typed_number = argument.kind() == "number" && text.ends_with(['l', 'L', 'f', 'F']);
        if is_typed_number || is_keyword(text) {
            let diagnostic = Diagnostic::syntax(argument.at(), format!("a macro takes `{text}` only in quotes"));
            self.report(diagnostic.fix_all("add quotes", super::around(argument, "'", "'")));
        }
        if argument.kind() == "string" {
            // The string is checked like any other, but the macro receives it with its escapes.
            self.quoted(argument)?;
            text = &text[1..text.len() - 1];
        }
        Some(Name { text: text.into(), range: self.range(argument) })
    }
}
