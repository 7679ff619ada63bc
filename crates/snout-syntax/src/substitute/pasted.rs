//! Text pasted from a web page or a terminal, which is read as what it meant.

use memchr::{memchr_iter, memmem};
use snout_diagnostic::MOST_REPEATS_SHOWN;
use text_size::TextRange;

use super::Substituted;
use crate::parse::macro_body;
use crate::scan::{self, byte, has, range};
use crate::tokens::Strings;
use crate::{Code, Diagnostic, Dialect, grunt};

const SINGLE_QUOTES: &[char] = &['‘', '’', '‚', '‛', '′', '´', '＇'];
const DOUBLE_QUOTES: &[char] = &['“', '”', '„', '″'];

/// One finding: what to call it, and the edits that repair it.
struct Artefact {
    name: &'static str,
    edits: Vec<(TextRange, String)>,
    /// False where the edits leave a string without its end, so that the quotes may have been paired wrongly.
    is_certain: bool,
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
    let mut diagnostic = Diagnostic::error(Code::PastedText, first.edits[0].0, message)
        .pig_error(1200)
        .fix_all("repair the pasted text", edits.iter().cloned())
        .safe_if(artefacts.iter().all(|artefact| artefact.is_certain));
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
    let statements = crate::cut(text, Dialect::PigLatin).statements;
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
                    let closer = closing_quote(&text[..line_end], at, |found| SINGLE_QUOTES.contains(&found));
                    artefacts.extend(closer.map(|closer| quotes(text, None, Some(closer))));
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
    let replace = |name, end, meant: &str| {
        Some((Artefact { name, edits: vec![(range(start, end), meant.into())], is_certain: true }, end))
    };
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
            let is_single = SINGLE_QUOTES.contains(&character);
            let (closers, straight) = if is_single { (SINGLE_QUOTES, '\'') } else { (DOUBLE_QUOTES, '"') };
            let closer = closing_quote(text, next, |found| found == straight || closers.contains(&found));
            let end = closer.map_or_else(|| scan::line_end(text, next), |closer| closer.end().into());
            Some((quotes(text, Some(range(start, next)), closer), end))
        }
        '！'..='～' => {
            let meant = char::from_u32(u32::from(character) - u32::from('！') + u32::from('!'))?;
            replace("a full-width character", next, &meant.to_string())
        }
        _ => None,
    }
}

/// The quote that ends a string on its line. One inside a word, as in `‘don’t’`, is an apostrophe unless the next
/// quote starts another string.
fn closing_quote(text: &str, inside: usize, is_quote: impl Fn(char) -> bool + Copy) -> Option<TextRange> {
    const LOOKAHEAD: usize = 4096;
    let quotes_from = |from: usize, to: usize| {
        let marks = text[from..to].match_indices(move |found| is_quote(found) || found == '\n');
        marks.take_while(|(_, mark)| *mark != "\n").map(move |(at, mark)| range(from + at, from + at + mark.len()))
    };
    let is_in_word = |quote: &TextRange| {
        text[..quote.start().into()].ends_with(char::is_alphanumeric)
            && text[quote.end().into()..].starts_with(char::is_alphanumeric)
    };
    let first = quotes_from(inside, text.len()).next()?;
    if !is_in_word(&first) {
        return Some(first);
    }
    let from = usize::from(first.end());
    let others: Vec<_> =
        quotes_from(from, text.floor_char_boundary(from + LOOKAHEAD)).filter(|quote| !is_in_word(quote)).collect();
    let Some(&next) = others.first() else { return Some(first) };
    let stands_as_opener = text[..next.start().into()].ends_with([' ', '(', ',', '=']) && others.len() % 2 == 0;
    Some(if stands_as_opener || matches!(&text[next], "‘" | "“") { first } else { next })
}

/// Straightens the curly ends of a string, and escapes the straight apostrophes between them.
fn quotes(text: &str, opener: Option<TextRange>, closer: Option<TextRange>) -> Artefact {
    let mut edits = Vec::from_iter(opener.map(|at| (at, "'".to_owned())));
    if let Some((opener, closer)) = opener.zip(closer) {
        for (offset, _) in text[TextRange::new(opener.end(), closer.start())].match_indices('\'') {
            let at = usize::from(opener.end()) + offset;
            if byte(text, at - 1) != b'\\' {
                edits.push((range(at, at + 1), "\\'".to_owned()));
            }
        }
    }
    edits.extend(closer.map(|at| (at, "'".to_owned())));
    Artefact { name: "curly quotes", edits, is_certain: closer.is_some() }
}
