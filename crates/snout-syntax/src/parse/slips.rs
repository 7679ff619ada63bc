//! Slips of the hand: one token too few or too many.

use text_size::TextRange;

use super::expected::{self, Expected};
use super::site::{Guess, Site};
use crate::{Diagnostic, TokenKind};

pub(super) fn guesses<'a>(site: &'a Site<'_>, expected: &'a [Expected]) -> impl Iterator<Item = Guess> + 'a {
    let rules = [unclosed, closes_nothing, extra_comma, missing_separator];
    let insertions = expected.iter().filter_map(move |wanted| match wanted {
        Expected::Token(token) if !site.is_at_end() => Some(Guess::unclear(inserted(site, expected, token))),
        _ => None,
    });
    rules.into_iter().filter_map(move |rule| rule(site)).chain(insertions)
}

fn unclosed(site: &Site<'_>) -> Option<Guess> {
    let open = site.open_brackets();
    let in_block = |&step: &isize| site.is(step, "{") && (site.is(step + 1, "GENERATE") || site.is(step + 2, "="));
    let ends_here = site.is_at_end() || site.is_any(0, &[";", "AS"]);
    let count = if site.is_at_end() { open.len() } else { open.iter().take_while(|step| !in_block(step)).count() };
    let closer = |step: &isize| match site.word(*step) {
        "(" => ")",
        "[" => "]",
        _ if in_block(step) && !(site.is(-1, ";") && open[0] == *step) => "; }",
        _ => "}",
    };
    let closers: String = open[..count].iter().map(closer).collect();
    (ends_here && count > 0).then_some(())?;
    let diagnostic = Diagnostic::syntax(site.at(open[0]), format!("this `{}` is never closed", site.word(open[0])))
        .related(site.at(-1), format!("expected `{}` after this", closer(&open[0]).trim_start_matches("; ")))
        .fix(format!("add `{closers}`"), site.after(-1), closers);
    Some(Guess::clear(diagnostic))
}

fn closes_nothing(site: &Site<'_>) -> Option<Guess> {
    let is_unmatched =
        site.is_any(0, &[")", "]"]) && site.open_brackets().first().is_none_or(|&step| site.is(step, "{"));
    let diagnostic = Diagnostic::syntax(site.at(0), format!("this `{}` closes nothing", site.word(0)));
    is_unmatched.then(|| Guess::clear(diagnostic.fix("remove it", site.at(0), "")))
}

fn extra_comma(site: &Site<'_>) -> Option<Guess> {
    let comma = [-1, 0].into_iter().find(|&step| site.is(step, ",") && !site.is_at_end())?;
    let message = if comma == 0 { "this comma does not belong here" } else { "nothing follows this comma" };
    let diagnostic = Diagnostic::syntax(site.at(comma), message).fix("remove the comma", site.at(comma), "");
    Some(Guess { diagnostic, is_clear: comma == 0 || site.is_any(0, &[")", ";", ","]) })
}

fn missing_separator(site: &Site<'_>) -> Option<Guess> {
    if site.is_any(0, &["GENERATE", "}"]) || site.is(1, "=") {
        let diagnostic = Diagnostic::syntax(site.at(-1), "expected `;` at the end of the statement");
        let is_nested = !site.open_brackets().is_empty();
        return is_nested.then(|| Guess::clear(diagnostic.fix("add `;`", site.after(-1), ";").safe()));
    }
    let is_last_word = site.is_kind(0, TokenKind::Name) && site.is_any(1, &[",", ";"]) && !site.starts_line(0);
    if is_last_word
        && site.previous_outside(&["GENERATE"]).is_some_and(|step| site.is(step, "GENERATE"))
        && !site.is(-2, "AS")
    {
        let diagnostic = Diagnostic::syntax(site.at(0), format!("expected AS or `,` before `{}`", site.word(0)))
            .fix("add AS", site.before(0), "AS ")
            .fix("add a comma", site.after(-1), ",");
        return Some(Guess::unclear(diagnostic));
    }
    let diagnostic = Diagnostic::syntax(site.place(), format!("expected `,` before {}", site.found()));
    let is_clear = site.starts_line(0) || site.is(1, ":");
    (!site.is_at_end()).then(|| Guess { diagnostic: diagnostic.fix("add a comma", site.after(-1), ","), is_clear })
}

fn inserted(site: &Site<'_>, expected: &[Expected], token: &str) -> Diagnostic<TextRange> {
    let text = if token.starts_with(char::is_alphabetic) { format!(" {token} ") } else { token.to_owned() };
    let text = if site.touches(-1) { &text } else { text.trim_end() };
    expected::diagnostic(site, expected).fix(format!("add `{token}`"), site.after(-1), text)
}
