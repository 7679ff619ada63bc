//! Lists what the parser would have accepted where it failed, in plain words.

use text_size::TextRange;

use super::failure_site::FailureSite;
use crate::tokens::is_keyword;
use crate::{Diagnostic, TokenKind};

/// Keywords that may continue any expression or operator. Listing them would make every message too long.
const CONTINUATIONS: &[&str] = &["AND", "OR", "IS", "IN", "EQ", "NEQ", "LT", "LTE", "GT", "GTE", "MATCHES", "PARALLEL"];

pub(super) enum Expected {
    Token(&'static str),
    Phrase(&'static str),
}

impl Expected {
    fn in_words(&self) -> String {
        match *self {
            Expected::Token(token) if is_keyword(token) => token.to_owned(),
            Expected::Token(token) => format!("`{token}`"),
            Expected::Phrase(phrase) => phrase.to_owned(),
        }
    }
}

pub(super) fn at(site: &FailureSite<'_>) -> Vec<Expected> {
    let candidates = site.failure.candidates();
    let may_be = |kind: &str| candidates.contains(&kind);
    // A candidate may be valid only in another statement, so a sample of it is tried here.
    let takes = |kind: &str, sample: &str| may_be(kind) && site.outline.takes(site.offset(), sample);
    if may_be("LOAD") {
        return vec![Expected::Phrase("an operator, such as LOAD, FILTER or FOREACH")];
    }
    if may_be("NOT") && may_be("number") {
        let wants_condition = site.is_any(-1, &["IF", "AND", "OR", "NOT"])
            || (site.is(-1, "BY") && site.is_any(-3, &["FILTER", "ASSERT"]));
        return vec![Expected::Phrase(if wants_condition { "a condition" } else { "an expression" })];
    }

    let mut expected = Vec::new();
    let takes_name = takes("identifier", "x");
    let operands = [
        (takes_name, name_phrase(site, may_be("previous_relation"))),
        (!takes_name && may_be("simple_type"), "a type, such as `chararray` or `int`"),
        (takes("string", "''"), "a string in single quotes"),
        (takes("number", "1"), "a number"),
        (takes("shell_command", "``"), "a command in backticks"),
        (may_be("null") && !takes_name, "NULL"),
    ];
    for (is_valid, phrase) in operands {
        if is_valid {
            expected.push(Expected::Phrase(phrase));
        }
    }
    let starts_operand = !expected.is_empty();
    if takes("+", "+") && !site.is_at_end() {
        expected.push(Expected::Phrase("an operator"));
    }

    for &kind in &candidates {
        let is_worth_listing =
            kind.starts_with(char::is_uppercase) && is_keyword(kind) && !CONTINUATIONS.contains(&kind);
        if !takes_name && is_worth_listing && takes(kind, kind) {
            expected.push(Expected::Token(kind));
        }
    }
    let ends_name = site.is_kind(-1, TokenKind::Name) && may_be(".");
    for symbol in ["=", ":", "?", "(", "{", "[", ",", ")", "]", "}", ";"] {
        let is_part_of_operand = "({[".contains(symbol) && (starts_operand || ends_name);
        if !is_part_of_operand && takes(symbol, symbol) {
            expected.push(Expected::Token(symbol));
        }
    }
    expected
}

fn name_phrase(site: &FailureSite<'_>, takes_relation: bool) -> &'static str {
    if takes_relation {
        "a relation"
    } else if site.is(-1, "USING") {
        "a function"
    } else if site.is_any(-1, &[".", "BY"]) {
        "a field"
    } else {
        "a name"
    }
}

pub(super) fn diagnostic(site: &FailureSite<'_>, expected: &[Expected]) -> Diagnostic<TextRange> {
    let mut phrases: Vec<_> = expected.iter().map(Expected::in_words).collect();
    let Some(last) = phrases.pop() else {
        return Diagnostic::syntax(site.place(), format!("unexpected {}", site.found()));
    };
    let wanted = if phrases.is_empty() { last } else { format!("{} or {last}", phrases.join(", ")) };
    let message = match site.word(-1) {
        previous if site.is_at_end() && previous.len() < 20 => format!("expected {wanted} after `{previous}`"),
        _ => format!("expected {wanted}, found {}", site.found()),
    };
    Diagnostic::syntax(site.place(), message)
}
