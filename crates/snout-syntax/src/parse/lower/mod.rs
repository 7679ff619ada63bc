//! Turns tree-sitter's tree into the `ast`, and reports what our grammar accepts but Pig's does not.

mod expression;
mod literal;
mod nested;
mod operator;
mod schema;
mod statement;

use text_size::TextRange;

use super::reading::Reading;
use super::tree::Node;
use super::{MAX_NESTING, too_deep};
use crate::ast::{Column, FunctionSpec, Name, Quoted, Statement};
use crate::scan::{byte, is_any, is_word_byte, range};
use crate::tokens::unescape;
use crate::{Code, Diagnostic, is_reserved};

/// Ranges in the statement refer to the text as it was written. Ranges in the diagnostics refer to the repaired text.
pub(super) fn statement(reading: &Reading, root: Node<'_>) -> (Option<Statement>, Vec<Diagnostic<TextRange>>) {
    let mut lowering = Lowering { reading, diagnostics: Vec::new(), depth: 0 };
    let mut statements = root.items();
    let statement = match (statements.next(), statements.next()) {
        (None, _) => Some(Statement::Empty),
        (Some(only), None) => lowering.statement(only),
        (Some(first), Some(_)) => lowering.several_statements(first),
    };
    (statement, lowering.diagnostics)
}

/// A method returns `None` if the meaning of a node is unclear. It reports why, unless a placeholder may be the cause.
struct Lowering<'a> {
    reading: &'a Reading,
    diagnostics: Vec<Diagnostic<TextRange>>,
    depth: usize,
}

/// Keywords that no part of a function's name can be.
const NEVER_IN_FUNCTION_NAME: &[&str] = &[
    "BOOLEAN",
    "CASE",
    "DENSE",
    "ELSE",
    "END",
    "IN",
    "INVOKE",
    "ONSCHEMA",
    "OTHERWISE",
    "RANK",
    "THEN",
    "VOID",
    "WHEN",
];

impl<'a> Lowering<'a> {
    fn text(&self, node: Node<'_>) -> &'a str {
        &self.reading.text.as_str()[node.at()]
    }

    fn range(&self, node: Node<'_>) -> TextRange {
        self.reading.written(node.at())
    }

    fn report(&mut self, diagnostic: Diagnostic<TextRange>) {
        self.diagnostics.push(diagnostic);
    }

    fn refuse<T>(&mut self, diagnostic: Diagnostic<TextRange>) -> Option<T> {
        self.report(diagnostic);
        None
    }

    /// Refuses a node for lacking something, unless a parameter in it could supply that.
    fn refuse_as_incomplete<T>(&mut self, node: Node<'_>, diagnostic: Diagnostic<TextRange>) -> Option<T> {
        if node.holds("parameter") { None } else { self.refuse(diagnostic) }
    }

    fn deeper<T>(&mut self, node: Node<'_>, lower: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.depth == MAX_NESTING {
            return self.refuse(too_deep(node.at()));
        }
        self.depth += 1;
        let lowered = lower(self);
        self.depth -= 1;
        lowered
    }

    fn each<'t, T>(
        &mut self,
        nodes: impl Iterator<Item = Node<'t>>,
        mut lower: impl FnMut(&mut Self, Node<'t>) -> Option<T>,
    ) -> Option<Vec<T>> {
        nodes.map(|node| lower(self, node)).collect()
    }

    fn optional<'t, T>(
        &mut self,
        node: Option<Node<'t>>,
        lower: impl FnOnce(&mut Self, Node<'t>) -> Option<T>,
    ) -> Option<Option<T>> {
        match node {
            Some(node) => Some(Some(lower(self, node)?)),
            None => Some(None),
        }
    }

    /// A name, without any check. A reserved word is reported where it is defined.
    fn word(&self, node: Node<'_>) -> Name {
        Name { text: self.text(node).into(), range: self.range(node) }
    }

    fn name(&mut self, node: Node<'_>) -> Option<Name> {
        let text = self.text(node);
        let touches_colon = byte(self.reading.text.as_str(), node.at().end().into()) == b':';
        if is_reserved(text) && (!touches_colon || text.eq_ignore_ascii_case("null")) {
            let diagnostic = Diagnostic::error(Code::ReservedWord, node.at(), format!("`{text}` is a reserved word"));
            self.report(diagnostic.pig_error(1200).note("it cannot name a relation or a field: choose another name"));
        }
        if touches_colon && is_any(text, &["import", "register"]) {
            self.report(Diagnostic::pig_bug(node.at(), format!("Pig fails on a field named `{text}`")));
        }
        self.without_stray_dollar(node)?;
        Some(self.word(node))
    }

    /// After substitution, a `$` that starts no placeholder is one that was escaped.
    fn without_stray_dollar(&mut self, node: Node<'_>) -> Option<()> {
        let text = self.text(node);
        if text.match_indices('$').any(|(at, _)| !b"{$".contains(&byte(text, at + 1))) {
            let message = "a `$` that is not a parameter must be followed by a number";
            return self.refuse(Diagnostic::syntax(node.at(), message));
        }
        Some(())
    }

    fn column(&mut self, node: Node<'_>) -> Option<Column> {
        let text = self.text(node);
        if node.kind() == "position" {
            return Some(Column::Position { index: self.int(node, &text[1..])?, range: self.range(node) });
        }
        Some(Column::Name(if text.eq_ignore_ascii_case("group") { self.word(node) } else { self.name(node)? }))
    }

    fn int(&mut self, node: Node<'_>, digits: &str) -> Option<u32> {
        match digits.parse::<i32>() {
            Ok(number) => Some(number.unsigned_abs()),
            Err(_) => self.refuse(Diagnostic::syntax(node.at(), "expected a whole number that fits an int")),
        }
    }

    /// A count after PARALLEL or LIMIT, which is `Some(None)` if it is a placeholder.
    fn count(&mut self, node: Node<'_>) -> Option<Option<u32>> {
        if node.kind() == "number" { self.int(node, self.text(node)).map(Some) } else { Some(None) }
    }

    fn quoted(&mut self, node: Node<'_>) -> Option<Quoted> {
        if node.kind() == "string" && self.text(node).contains(['\n', '\r']) {
            let start = usize::from(node.at().start());
            let diagnostic = Diagnostic::syntax(range(start, start + 1), "this string is not closed on its line");
            self.report(diagnostic.note("a line break in a string is written `\\n`"));
        }
        self.quoted_lines(node)
    }

    fn quoted_lines(&mut self, node: Node<'_>) -> Option<Quoted> {
        let text = self.text(node);
        let value = match node.kind() {
            "string" => unescape(&text[1..text.len() - 1]),
            "shell_command" => text[1..text.len() - 1].to_owned(),
            _ => {
                self.without_stray_dollar(node)?;
                text.to_owned()
            }
        };
        Some(Quoted { value, range: self.range(node) })
    }

    fn function_name(&mut self, node: Node<'_>, is_call: bool) -> Name {
        let mut parts = Vec::new();
        for (index, part) in node.items().enumerate() {
            let text = self.text(part);
            if is_any(text, NEVER_IN_FUNCTION_NAME) && (!is_call || index > 0 || is_reserved(text)) {
                let message = format!("`{text}` is a reserved word, which a function's name cannot hold");
                self.report(Diagnostic::error(Code::ReservedWord, part.at(), message).pig_error(1200));
            }
            // Pig always spells this keyword in upper case. See `eid` in LogicalPlanGenerator.g.
            parts.push(if text.eq_ignore_ascii_case("assert") { "ASSERT" } else { text });
        }
        Name { text: parts.join(".").into(), range: self.range(node) }
    }

    fn function(&mut self, node: Node<'_>) -> Option<FunctionSpec> {
        let name = self.function_name(node.part("name"), false);
        let arguments = self.each(node.fields("argument"), Self::quoted_lines)?;
        Some(FunctionSpec { name, arguments: node.has("(").then_some(arguments), range: self.range(node) })
    }

    /// Edits that remove the parentheses at either end of a node, and keep it apart from any word that touches them.
    fn unwrapped(&self, node: Node<'_>) -> [(TextRange, &'static str); 2] {
        let (start, end) = (usize::from(node.at().start()), usize::from(node.at().end()));
        let space = |outside| if is_word_byte(byte(self.reading.text.as_str(), outside)) { " " } else { "" };
        [(range(start, start + 1), space(start - 1)), (range(end - 1, end), space(end))]
    }

    fn using(&mut self, node: Node<'_>) -> Option<Option<FunctionSpec>> {
        self.optional(node.field("using"), Self::function)
    }
}

fn around(node: Node<'_>, before: &'static str, after: &'static str) -> [(TextRange, &'static str); 2] {
    [(TextRange::empty(node.at().start()), before), (TextRange::empty(node.at().end()), after)]
}
