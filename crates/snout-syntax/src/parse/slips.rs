//! Rules for typing mistakes: one token too few or too many.

use text_size::TextRange;

use super::expected::{self, Expected};
use super::failure_site::FailureSite;
use super::guess::Guess;
use crate::{Diagnostic, TokenKind};

/// The possible slips, most likely first.
pub(super) fn guesses(site: &FailureSite<'_>, expected: &[Expected]) -> Vec<Guess> {
    let mut guesses = Vec::new();
    for rule in [unclosed, closes_nothing, extra_comma, missing_separator] {
        guesses.extend(rule(site));
    }
    for wanted in expected {
        if let Expected::Token(token) = wanted
            && !site.is_at_end()
        {
            guesses.push(Guess::unclear(inserted(site, expected, token)));
        }
    }
    guesses
}

fn unclosed(site: &FailureSite<'_>) -> Option<Guess> {
    if !site.is_at_end() && !site.is_any(0, &[";", "AS"]) {
        return None;
    }
    let open = site.open_brackets();
    let mut closers = Vec::new();
    for &step in &open {
        let is_block = site.is(step, "{") && (site.is(step + 1, "GENERATE") || site.is(step + 2, "="));
        if is_block && !site.is_at_end() {
            break;
        }
        let has_semicolon = site.is(-1, ";") && closers.is_empty();
        closers.push(match site.word(step) {
            "(" => ")",
            "[" => "]",
            _ if is_block && !has_semicolon => "; }",
            _ => "}",
        });
    }
    let first_closer = closers.first()?.trim_start_matches("; ");
    let closers = closers.concat();
    let diagnostic = Diagnostic::syntax(site.at(open[0]), format!("this `{}` is never closed", site.word(open[0])))
        .related(site.at(-1), format!("expected `{first_closer}` after this"))
        .fix(format!("add `{closers}`"), site.after(-1), closers);
    Some(Guess::clear(diagnostic))
}

fn closes_nothing(site: &FailureSite<'_>) -> Option<Guess> {
    let is_unmatched = site.is_any(0, &[")", "]"]) && site.innermost_bracket().is_none_or(|step| site.is(step, "{"));
    if !is_unmatched {
        return None;
    }
    let diagnostic = Diagnostic::syntax(site.at(0), format!("this `{}` closes nothing", site.word(0)));
    Some(Guess::clear(diagnostic.fix("remove it", site.at(0), "")))
}

fn extra_comma(site: &FailureSite<'_>) -> Option<Guess> {
    let comma = [-1, 0].into_iter().find(|&step| site.is(step, ",") && !site.is_at_end())?;
    let message = if comma == 0 { "this comma does not belong here" } else { "nothing follows this comma" };
    let diagnostic = Diagnostic::syntax(site.at(comma), message).fix("remove the comma", site.at(comma), "");
    Some(Guess { diagnostic, is_clear: comma == 0 || site.is_any(0, &[")", ";", ","]) })
}

fn missing_separator(site: &FailureSite<'_>) -> Option<Guess> {
    if site.is_any(0, &["GENERATE", "}"]) || site.is(1, "=") {
        if site.open_brackets().is_empty() {
            return None;
        }
        let diagnostic = Diagnostic::syntax(site.at(-1), "expected `;` at the end of the statement");
        return Some(Guess::clear(diagnostic.fix("add `;`", site.after(-1), ";").safe()));
    }
    let is_last_word = site.is_kind(0, TokenKind::Name) && site.is_any(1, &[",", ";"]) && !site.starts_line(0);
    if is_last_word
        && let Some(clause) = site.previous_outside(&["GENERATE"])
        && site.is(clause, "GENERATE")
        && !site.is(-2, "AS")
    {
        let diagnostic = Diagnostic::syntax(site.at(0), format!("expected AS or `,` before `{}`", site.word(0)))
            .fix("add AS", site.before(0), "AS ")
            .fix("add a comma", site.after(-1), ",");
        return Some(Guess::unclear(diagnostic));
    }
    if site.is_at_end() {
        return None;
    }
    let diagnostic = Diagnostic::syntax(site.place(), format!("expected `,` before {}", site.found()));
    let is_clear = site.starts_line(0) || site.is(1, ":");
    Some(Guess { diagnostic: diagnostic.fix("add a comma", site.after(-1), ","), is_clear })
}

fn inserted(site: &FailureSite<'_>, expected: &[Expected], token: &str) -> Diagnostic<TextRange> {
    let text = if token.starts_with(char::is_alphabetic) { format!(" {token} ") } else { token.to_owned() };
    let text = if site.touches(-1) { &text } else { text.trim_end() };
    expected::diagnostic(site, expected).fix(format!("add `{token}`"), site.after(-1), text)
}
