//! What the parser would have taken where it failed, in plain words.

use text_size::TextRange;

use super::site::Site;
use crate::tokens::is_keyword;
use crate::{Diagnostic, TokenKind};

/// What may continue any expression or operator, and is too much to list.
const CONTINUATIONS: &[&str] = &["AND", "OR", "IS", "IN", "EQ", "NEQ", "LT", "LTE", "GT", "GTE", "MATCHES", "PARALLEL"];

pub(super) enum Expected {
    Token(&'static str),
    Phrase(&'static str),
}

pub(super) fn at(site: &Site<'_>) -> Vec<Expected> {
    let candidates = site.failure.candidates();
    let may_be = |kind: &str| candidates.contains(&kind);
    let takes = |kind: &str, sample: &str| may_be(kind) && site.outline.takes(site.offset(), sample);
    if may_be("LOAD") {
        return vec![Expected::Phrase("an operator, such as LOAD, FILTER or FOREACH")];
    }
    if may_be("NOT") && may_be("number") {
        let wants_condition = site.is_any(-1, &["IF", "AND", "OR", "NOT"])
            || (site.is(-1, "BY") && site.is_any(-3, &["FILTER", "ASSERT"]));
        return vec![Expected::Phrase(if wants_condition { "a condition" } else { "an expression" })];
    }
    let takes_name = takes("identifier", "x");
    let phrases = [
        (takes_name, name_phrase(site, may_be("previous_relation"))),
        (!takes_name && may_be("simple_type"), "a type, such as `chararray` or `int`"),
        (takes("string", "''"), "a string in single quotes"),
        (takes("number", "1"), "a number"),
        (takes("shell_command", "``"), "a command in backticks"),
        (may_be("null") && !takes_name, "NULL"),
    ];
    let starts_operand = phrases.iter().any(|(applies, _)| *applies);
    let operator = (takes("+", "+") && !site.is_at_end(), "an operator");
    let ends_name = site.is_kind(-1, TokenKind::Name) && may_be(".");
    let keywords = candidates.iter().copied().filter(|kind| {
        !takes_name && kind.starts_with(char::is_uppercase) && is_keyword(kind) && !CONTINUATIONS.contains(kind)
    });
    let symbols = ["=", ":", "?", "(", "{", "[", ",", ")", "]", "}", ";"].into_iter();
    let symbols =
        symbols.filter(|&symbol| may_be(symbol) && !("({[".contains(symbol) && (starts_operand || ends_name)));
    let tokens = keywords.chain(symbols).filter(|token| takes(token, token)).map(Expected::Token);
    phrases
        .into_iter()
        .chain([operator])
        .filter(|(applies, _)| *applies)
        .map(|(_, phrase)| Expected::Phrase(phrase))
        .chain(tokens)
        .collect()
}

fn name_phrase(site: &Site<'_>, takes_relation: bool) -> &'static str {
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

pub(super) fn diagnostic(site: &Site<'_>, expected: &[Expected]) -> Diagnostic<TextRange> {
    let mut phrases: Vec<_> = expected
        .iter()
        .map(|expected| match expected {
            Expected::Token(token) if is_keyword(token) => (*token).to_owned(),
            Expected::Token(token) => format!("`{token}`"),
            Expected::Phrase(phrase) => (*phrase).to_owned(),
        })
        .collect();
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
