//! Text that starts neither a Pig Latin statement nor a command.

use text_size::TextRange;

use super::Extents;
use crate::Diagnostic;
use crate::grunt::{COMMANDS, KEYWORD_STARTS, Word};
use crate::scan::{self, byte, has, is_any, range};
use crate::tokens::{OPERATORS, is_reserved};

pub(super) enum Stray {
    /// A broken statement that ends at the offset. It may still show which aliases it was meant to define.
    Statement(usize, Option<Diagnostic<TextRange>>),
    /// Text that was meant as a comment, and ends at the offset.
    Comment(usize, Diagnostic<TextRange>),
}

pub(super) fn stray(text: &str, word: Word, extents: &mut Extents<'_>) -> Stray {
    let start = word.start;
    if byte(text, start) == b'#' {
        return hash_comments(text, start);
    }
    if let Some(end) = scan::comment(text, start) {
        let diagnostic = if scan::is_unclosed_comment(&text[start..end]) {
            Diagnostic::grunt(range(start, start + 2), "this comment is never closed").note("a comment ends with `*/`")
        } else {
            // See the conformance case syntax-more/comment-touching-an-alias.
            Diagnostic::grunt(range(start, end), "Grunt reads this comment and the word that touches it as one word")
                .fix("add a space", range(end, end), " ")
                .safe()
        };
        return Stray::Comment(last_of_touching_comments(text, end), diagnostic);
    }
    if has(text, start, "*/") {
        let diagnostic = Diagnostic::grunt(range(start, start + 2), "this `*/` closes no comment");
        return Stray::Comment(word.end, diagnostic.note("comments do not nest: the first `*/` ends them all"));
    }
    if text[start..word.end].contains("${") {
        let after = scan::blanks(text, word.end);
        let stands_alone = matches!(byte(text, after), b'\n' | b'\r') || scan::comment(text, after).is_some();
        let is_whole = scan::name(text, start) == word.end;
        let end = if stands_alone && is_whole { word.end } else { extents.statement_end(start).max(word.end) };
        return Stray::Statement(end, None);
    }
    let end = extents.statement_end(start).max(word.end);
    Stray::Statement(end, Some(explain(&text[..end], word)))
}

fn last_of_touching_comments(text: &str, mut end: usize) -> usize {
    while let Some(further) = scan::comment(text, end) {
        end = further;
    }
    end
}

fn hash_comments(text: &str, start: usize) -> Stray {
    let mut hashes = Vec::new();
    let (mut next, mut end) = (start, start);
    while byte(text, next) == b'#' {
        hashes.push((range(next, next + 1), "--"));
        end = scan::line_end(text, next);
        next = scan::whitespace(text, end);
    }
    let diagnostic = Diagnostic::grunt(hashes[0].0, "a comment starts with `--`, not `#`");
    Stray::Comment(end, diagnostic.fix_all("write `--`", hashes).safe())
}

/// Says why Grunt refuses the statement that ends the text.
fn explain(text: &str, word: Word) -> Diagnostic<TextRange> {
    let start = word.start;
    let name = scan::name_at(text, start);
    let (name_end, next) = (start + name.len(), scan::trivia(text, start + name.len()));
    let at = if name.is_empty() { range(start, word.end) } else { range(start, name_end) };
    let refuse = |message: &str| Diagnostic::grunt(at, message);
    if has(text, start, "=>") {
        return refuse("Grunt needs a space after `=>`").fix("add a space", range(start + 2, start + 2), " ").safe();
    }
    if !name.is_empty() && !byte(text, start).is_ascii_alphabetic() && byte(text, next) == b'=' {
        return refuse("an alias must start with a letter");
    }
    if !name.is_empty() && matches!(byte(text, next), b'=' | b',') {
        return assignment(text, start, name_end, next).unwrap_or_else(|| refuse("expected `=` after the aliases"));
    }
    if is_any(name, KEYWORD_STARTS) {
        return refuse(&format!("Grunt needs a space after {name}"))
            .fix("add a space", range(name_end, name_end), " ")
            .safe();
    }
    if is_any(name, OPERATORS) {
        let message = format!("the result of {} needs a name", name.to_ascii_uppercase());
        return refuse(&message).fix("name the result", range(start, start), "result = ");
    }
    if is_any(scan::name_at(text, next), OPERATORS) && !is_reserved(name) && !name.is_empty() {
        return refuse(&format!("expected `=` after `{name}`")).fix("add `=`", range(name_end, name_end), " =").safe();
    }
    if is_reserved(name) {
        return refuse(&format!("a statement cannot start with `{name}`"));
    }
    if name.eq_ignore_ascii_case("select") {
        return refuse("Pig Latin has no SELECT").note("`result = FOREACH relation GENERATE a, b;` picks fields");
    }
    let starters = COMMANDS.iter().chain(KEYWORD_STARTS).chain(&["%default", "%declare"]);
    let found = &text[at];
    let diagnostic = match byte(text, start) {
        b'}' | b')' | b']' => refuse(&format!("this `{}` closes nothing", char::from(byte(text, start)))),
        _ if found.len() > 40 || found.contains(char::is_control) => refuse("expected a statement or a command"),
        _ => refuse(&format!("expected a statement or a command, found `{found}`")),
    };
    match scan::nearest(found, starters.copied().filter(|starter| starter.len() > 2)) {
        Some(meant) => diagnostic.fix(format!("write `{meant}`"), at, meant),
        None => diagnostic,
    }
}

/// Explains a statement that starts with aliases and `=`, but not in the one layout that Grunt knows.
/// See the conformance cases syntax-errors/no-space-on-either-side-of-equals and
/// syntax-errors/comment-between-alias-and-equals.
fn assignment(text: &str, start: usize, name_end: usize, mut at: usize) -> Option<Diagnostic<TextRange>> {
    let mut names = vec![&text[start..name_end]];
    while byte(text, at) == b',' {
        let name_start = scan::trivia(text, at + 1);
        names.push(scan::name_at(text, name_start));
        at = scan::trivia(text, scan::name(text, name_start));
    }
    if byte(text, at) != b'=' {
        return None;
    }
    let head = &text[start..at];
    let tidy = format!("{} ", names.join(", "));
    Some(if !head.contains(char::is_whitespace) && !head.contains("/*") {
        let equals = range(at, at + 1);
        Diagnostic::grunt(equals, "Grunt needs a space on at least one side of `=`")
            .fix("add spaces", equals, " = ")
            .safe()
    } else if head.contains(['\n', '\r', '/', '-']) {
        Diagnostic::grunt(range(start, at + 1), "Grunt allows only spaces between an alias and its `=`")
            .fix("put `=` right after the alias", range(start, at), tidy)
            .safe_if(!head.contains(['/', '-']))
    } else {
        Diagnostic::pig_bug(range(start, at), "Pig refuses a space before any comma here but the first")
            .fix("remove the space", range(start, at), tidy)
            .safe()
    })
}
