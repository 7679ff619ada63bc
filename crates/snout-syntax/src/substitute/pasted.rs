//! Text pasted from a web page or a terminal, which is read as what it meant.

use memchr::{memchr_iter, memmem};
use text_size::TextRange;

use super::Substituted;
use crate::diagnostic::MOST_REPEATS_SHOWN;
use crate::parse::macro_body;
use crate::scan::{self, byte, has, range};
use crate::tokens::Strings;
use crate::{Diagnostic, Reader, grunt};

const SINGLE_QUOTES: &[char] = &['‘', '’', '‚', '‛', '′', '´', '＇'];
const DOUBLE_QUOTES: &[char] = &['“', '”', '„', '″'];

/// One finding: what to call it, and the edits that repair it.
struct Artefact {
    name: &'static str,
    edits: Vec<(TextRange, String)>,
}

pub(super) fn repair(result: &mut Substituted) {
    let source = result.text.clone();
    let text = source.as_str();
    if !may_be_pasted(text) {
        return;
    }
    let artefacts = find(text);
    let Some((first, others)) = artefacts.split_first().filter(|_| !wait_for_calls(text, &artefacts)) else { return };
    let edits: Vec<_> = artefacts.iter().flat_map(|artefact| artefact.edits.iter().cloned()).collect();
    let message = match others.len() {
        0 => format!("Pig cannot read {}", first.name),
        more => format!("Pig cannot read {} (the first of {} such places)", first.name, more + 1),
    };
    let mut diagnostic = Diagnostic::error("pasted-text", first.edits[0].0, message)
        .pig_error(1200)
        .fix_all("repair the pasted text", edits.iter().cloned())
        .safe();
    for other in others.iter().take(MOST_REPEATS_SHOWN) {
        diagnostic = diagnostic.related(other.edits[0].0, other.name);
    }
    result.report(diagnostic);
    result.replace(edits);
}

/// Whether all are made of Pig's own tokens and stand in macros, where they do no harm until the macro is called.
fn wait_for_calls(text: &str, artefacts: &[Artefact]) -> bool {
    let places = || artefacts.iter().map(|artefact| artefact.edits[0].0);
    let is_tokens = |at: TextRange| {
        let comment = &text[at.start().into()..scan::line_end(text, at.start().into())];
        &text[at] == ">>"
            || (&text[at] == "//" && !comment.contains(['{', '}']) && macro_body::lexical_mistakes(comment).is_empty())
    };
    if !places().all(is_tokens) {
        return false;
    }
    let statements = crate::cut(text, Reader::PigLatin).statements;
    let bodies = statements.iter().filter_map(|&at| Some(macro_body::range_in(&text[at])? + at.start()));
    let mut outside = places().peekable();
    bodies.for_each(|body| while outside.next_if(|at| body.contains_range(*at)).is_some() {});
    outside.next().is_none()
}

fn may_be_pasted(text: &str) -> bool {
    let bytes = text.as_bytes();
    !text.is_ascii()
        || memmem::find_iter(bytes, b"//").any(|at| !text[..at].ends_with(':'))
        || memchr_iter(b'>', bytes).any(|at| byte(text, at + 1) == b'>' || text[..at].ends_with("grunt"))
}

fn find(text: &str) -> Vec<Artefact> {
    let mut artefacts = Vec::new();
    let mut strings = Strings::default();
    let mut at = 0;
    let mut place = Place { starts_line: true, starts_statement: true };
    while let Some(character) = text[at..].chars().next() {
        let start = at;
        at += character.len_utf8();
        if let Some((artefact, end)) = artefact_at(text, start, character, place) {
            place.starts_statement &= !artefact.edits[0].1.starts_with('\'');
            artefacts.push(artefact);
            at = end;
        } else if let Some(end) = scan::comment(text, start) {
            at = end;
        } else if character.is_ascii_whitespace() {
            place.starts_line |= character == '\n';
        } else if let Some(end) = free_text(text, start, place) {
            at = end;
        } else {
            place = Place { starts_line: false, starts_statement: matches!(character, ';' | '{' | '}') };
            at = match character {
                '\'' => strings.end(text, start).unwrap_or_else(|line_end| {
                    let closer = first_of(&text[..line_end], at, |found| SINGLE_QUOTES.contains(&found));
                    artefacts.extend(closer.map(|closer| quotes(vec![closer])));
                    closer.map_or(line_end, |closer| closer.end().into())
                }),
                '"' => scan::quoted_in_line(text, start).unwrap_or_else(|line_end| line_end),
                '`' => scan::past(text, at, "`").unwrap_or(at),
                _ if character.is_ascii_alphanumeric() => scan::name(text, at),
                _ => at,
            };
        }
    }
    artefacts
}

#[derive(Clone, Copy)]
struct Place {
    starts_line: bool,
    starts_statement: bool,
}

/// Passes a directive or the words of a command, where Pig takes any character.
fn free_text(text: &str, start: usize, place: Place) -> Option<usize> {
    if !place.starts_statement {
        return None;
    }
    if has(text, start, "%default") || has(text, start, "%declare") || has(text, start, "#!") {
        return Some(scan::line_end(text, start));
    }
    let word = scan::name_at(text, start);
    let next = scan::blanks(text, start + word.len());
    let takes_words = grunt::is_command(word) && byte(text, next).is_ascii() && !b"=,(".contains(&byte(text, next));
    let names_alias = scan::is_any(word, grunt::INSPECTIONS) && byte(text, next) != b'-';
    match (takes_words, names_alias) {
        (false, _) => None,
        (true, true) => Some(scan::name(text, next)),
        (true, false) => Some(scan::skip(text, next, |byte| !b";\r\n".contains(&byte))),
    }
}

fn artefact_at(text: &str, start: usize, character: char, place: Place) -> Option<(Artefact, usize)> {
    let next = start + character.len_utf8();
    let replace =
        |name, end, meant: &str| Some((Artefact { name, edits: vec![(range(start, end), meant.into())] }, end));
    let comment = |name, end| replace(name, end, "--").map(|(artefact, _)| (artefact, scan::line_end(text, end)));
    match character {
        'g' if place.starts_line && place.starts_statement && has(text, start, "grunt>") => {
            replace("the prompt `grunt>`", scan::blanks(text, start + "grunt>".len()), "")
        }
        '>' if place.starts_line && has(text, start, ">>") => replace("the prompt `>>`", start + 2, ""),
        '/' if byte(text, next) == b'/' && (start == 0 || b" \t\r\n;,(){}".contains(&byte(text, start - 1))) => {
            comment("a comment that starts with `//` rather than `--`", next + 1)
        }
        _ if character.is_ascii() => None,
        '\u{feff}' => replace("a byte order mark", next, ""),
        '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{ad}' => replace("an invisible character", next, ""),
        '\u{a0}' | '\u{202f}' => replace("a no-break space", next, " "),
        _ if character.is_whitespace() => replace("a special space", next, " "),
        '–' | '—' if place.starts_statement => comment("a long dash in place of `--`", next),
        '–' | '—' | '−' | '‐' | '‑' => replace("a long dash in place of `-`", next, "-"),
        '…' => replace("an ellipsis in place of `..`", next, ".."),
        _ if SINGLE_QUOTES.contains(&character) || DOUBLE_QUOTES.contains(&character) => {
            let closers = if SINGLE_QUOTES.contains(&character) { SINGLE_QUOTES } else { DOUBLE_QUOTES };

            let straight = if closers == SINGLE_QUOTES { '\'' } else { '"' };
            let stop = first_of(text, next, |found| found == straight || found == '\n' || closers.contains(&found));
            let end = stop.map_or(text.len(), |stop| stop.end().into());
            let closer = stop.filter(|&stop| &text[stop] != "\n");
            let end = end - usize::from(closer != stop);
            Some((quotes([range(start, next)].into_iter().chain(closer).collect()), end))
        }
        '！'..='～' => {
            let meant = char::from_u32(u32::from(character) - u32::from('！') + u32::from('!'))?;
            replace("a full-width character", next, &meant.to_string())
        }
        _ => None,
    }
}

fn first_of(text: &str, at: usize, is_wanted: impl Fn(char) -> bool) -> Option<TextRange> {
    let (found, character) = text[at..].match_indices(is_wanted).next()?;
    Some(range(at + found, at + found + character.len()))
}

fn quotes(places: Vec<TextRange>) -> Artefact {
    Artefact { name: "curly quotes", edits: places.into_iter().map(|at| (at, "'".to_owned())).collect() }
}
