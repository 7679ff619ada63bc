//! Repairs text that was pasted from a web page or a terminal, so that the rest of the script can be checked.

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

impl Artefact {
    /// An artefact that one edit repairs.
    fn simple(name: &'static str, at: TextRange, meant: &str) -> Artefact {
        Artefact { name, edits: vec![(at, meant.into())], is_certain: true }
    }

    fn at(&self) -> TextRange {
        self.edits[0].0
    }
}

pub(super) fn repair(result: &mut Substituted) {
    let source = result.text.clone();
    let text = source.as_str();
    if !may_be_pasted(text) {
        return;
    }
    let artefacts = find(text);
    let Some((first, others)) = artefacts.split_first() else { return };
    if are_harmless_until_called(text, &artefacts) {
        return;
    }
    let edits: Vec<_> = artefacts.iter().flat_map(|artefact| artefact.edits.iter().cloned()).collect();
    let message = match others.len() {
        0 => format!("Pig cannot read {}", first.name),
        more => format!("Pig cannot read {} (the first of {} such places)", first.name, more + 1),
    };
    let mut diagnostic = Diagnostic::error(Code::PastedText, first.at(), message)
        .pig_error(1200)
        .fix_all("repair the pasted text", edits.iter().cloned())
        .safe_if(artefacts.iter().all(|artefact| artefact.is_certain));
    for other in others.iter().take(MOST_REPEATS_SHOWN) {
        diagnostic = diagnostic.related(other.at(), other.name);
    }
    result.report(diagnostic);
    result.replace(edits);
}

/// Whether every artefact is in a macro's body and consists of Pig's own tokens. Pig accepts such a body until the
/// macro is called. See the conformance case syntax-rare/slashes-uncalled.
fn are_harmless_until_called(text: &str, artefacts: &[Artefact]) -> bool {
    if !artefacts.iter().all(|artefact| is_made_of_tokens(text, artefact.at())) {
        return false;
    }
    let mut remaining = artefacts;
    for statement in crate::cut(text, Dialect::PigLatin).statements {
        let Some(body) = macro_body::range_in(&text[statement]) else { continue };
        while let [first, rest @ ..] = remaining
            && (body + statement.start()).contains_range(first.at())
        {
            remaining = rest;
        }
    }
    remaining.is_empty()
}

fn is_made_of_tokens(text: &str, artefact: TextRange) -> bool {
    match &text[artefact] {
        ">>" => true,
        "//" => {
            let start = usize::from(artefact.start());
            let comment = &text[start..scan::line_end(text, start)];
            !comment.contains(['{', '}']) && macro_body::lexical_mistakes(comment).is_empty()
        }
        _ => false,
    }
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
    let mut here = Surroundings { starts_line: true, starts_statement: true };
    while let Some(character) = text[at..].chars().next() {
        let start = at;
        at += character.len_utf8();
        if let Some((artefact, end)) = artefact_at(text, start, character, here) {
            here.starts_statement &= !artefact.edits[0].1.starts_with('\'');
            artefacts.push(artefact);
            at = end;
        } else if let Some(end) = scan::comment(text, start) {
            at = end;
        } else if character.is_ascii_whitespace() {
            here.starts_line |= character == '\n';
        } else if let Some(end) = free_text(text, start, here) {
            at = end;
        } else {
            here = Surroundings { starts_line: false, starts_statement: matches!(character, ';' | '{' | '}') };
            at = match character {
                '\'' => match strings.end(text, start) {
                    Err(line_end) if let Some(curly) = closing_quote(&text[..line_end], at, SINGLE_QUOTES) => {
                        artefacts.push(quotes(text, None, Some(curly)));
                        curly.end().into()
                    }
                    Ok(end) | Err(end) => end,
                },
                '"' => scan::quoted_or_line(text, start),
                '`' => scan::past(text, at, "`").unwrap_or(at),
                _ if character.is_ascii_alphanumeric() => scan::name(text, at),
                _ => at,
            };
        }
    }
    artefacts
}

#[derive(Clone, Copy)]
struct Surroundings {
    starts_line: bool,
    starts_statement: bool,
}

/// Skips a directive or the words of a command, where Pig takes any character.
fn free_text(text: &str, start: usize, here: Surroundings) -> Option<usize> {
    if !here.starts_statement {
        return None;
    }
    if has(text, start, "%default") || has(text, start, "%declare") || has(text, start, "#!") {
        return Some(scan::line_end(text, start));
    }
    let word = scan::name_at(text, start);
    let next = scan::blanks(text, start + word.len());
    let takes_words = grunt::is_command(word) && byte(text, next).is_ascii() && !b"=,(".contains(&byte(text, next));
    if !takes_words {
        return None;
    }
    let names_alias = scan::is_any(word, grunt::INSPECTIONS) && byte(text, next) != b'-';
    Some(if names_alias { scan::name(text, next) } else { scan::until(text, next, b";\r\n") })
}

/// The artefact that starts here, and the offset at which the search continues.
fn artefact_at(text: &str, start: usize, character: char, here: Surroundings) -> Option<(Artefact, usize)> {
    let next = start + character.len_utf8();
    let replace = |name, end, meant: &str| Some((Artefact::simple(name, range(start, end), meant), end));
    let comment = |name, end| Some((Artefact::simple(name, range(start, end), "--"), scan::line_end(text, end)));
    match character {
        'g' if here.starts_line && here.starts_statement && has(text, start, "grunt>") => {
            replace("the prompt `grunt>`", scan::blanks(text, start + "grunt>".len()), "")
        }
        '>' if here.starts_line && has(text, start, ">>") => replace("the prompt `>>`", start + 2, ""),
        '/' if byte(text, next) == b'/' && (start == 0 || b" \t\r\n;,(){}".contains(&byte(text, start - 1))) => {
            comment("a comment that starts with `//` rather than `--`", next + 1)
        }
        _ if character.is_ascii() => None,
        '\u{feff}' => replace("a byte order mark", next, ""),
        '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{ad}' => replace("an invisible character", next, ""),
        '\u{a0}' | '\u{202f}' => replace("a no-break space", next, " "),
        _ if character.is_whitespace() => replace("a special space", next, " "),
        '–' | '—' if here.starts_statement => comment("a long dash in place of `--`", next),
        '–' | '—' | '−' | '‐' | '‑' => replace("a long dash in place of `-`", next, "-"),
        '…' => replace("an ellipsis in place of `..`", next, ".."),
        _ if SINGLE_QUOTES.contains(&character) => Some(curly_string(text, range(start, next), SINGLE_QUOTES, '\'')),
        _ if DOUBLE_QUOTES.contains(&character) => Some(curly_string(text, range(start, next), DOUBLE_QUOTES, '"')),
        '！'..='～' => {
            let meant = char::from_u32(u32::from(character) - u32::from('！') + u32::from('!'))?;
            replace("a full-width character", next, &meant.to_string())
        }
        _ => None,
    }
}

/// A string that opens with a curly quote, and its end. Either a curly or a straight quote may close it.
fn curly_string(text: &str, opener: TextRange, curly: &[char], straight: char) -> (Artefact, usize) {
    let inside = usize::from(opener.end());
    let closer = closing_quote(text, inside, &[curly, &[straight]].concat());
    let end = match closer {
        Some(closer) => closer.end().into(),
        None => scan::line_end(text, inside),
    };
    (quotes(text, Some(opener), closer), end)
}

/// The quote that ends a string on its line. One inside a word, as in `‘don’t’`, is an apostrophe unless the next
/// quote starts another string.
fn closing_quote(text: &str, inside: usize, marks: &[char]) -> Option<TextRange> {
    const LOOKAHEAD: usize = 4096;
    let first = next_quote_in_line(text, inside, marks)?;
    if !is_in_word(text, first) {
        return Some(first);
    }
    let mut from = usize::from(first.end());
    let searched = &text[..text.floor_char_boundary(from + LOOKAHEAD)];
    let mut others = Vec::new();
    while let Some(quote) = next_quote_in_line(searched, from, marks) {
        if !is_in_word(text, quote) {
            others.push(quote);
        }
        from = quote.end().into();
    }
    let Some(&next) = others.first() else { return Some(first) };
    let stands_as_opener = text[..next.start().into()].ends_with([' ', '(', ',', '=']) && others.len() % 2 == 0;
    Some(if stands_as_opener || matches!(&text[next], "‘" | "“") { first } else { next })
}

fn next_quote_in_line(text: &str, from: usize, marks: &[char]) -> Option<TextRange> {
    for (offset, character) in text[from..].char_indices() {
        if character == '\n' {
            break;
        }
        if marks.contains(&character) {
            return Some(range(from + offset, from + offset + character.len_utf8()));
        }
    }
    None
}

fn is_in_word(text: &str, quote: TextRange) -> bool {
    text[..quote.start().into()].ends_with(char::is_alphanumeric)
        && text[quote.end().into()..].starts_with(char::is_alphanumeric)
}

/// Straightens the curly ends of a string, and escapes the straight apostrophes between them.
fn quotes(text: &str, opener: Option<TextRange>, closer: Option<TextRange>) -> Artefact {
    let mut edits = Vec::new();
    if let Some(opener) = opener {
        edits.push((opener, "'".to_owned()));
    }
    if let Some((opener, closer)) = opener.zip(closer) {
        for (offset, _) in text[TextRange::new(opener.end(), closer.start())].match_indices('\'') {
            let at = usize::from(opener.end()) + offset;
            if byte(text, at - 1) != b'\\' {
                edits.push((range(at, at + 1), "\\'".to_owned()));
            }
        }
    }
    if let Some(closer) = closer {
        edits.push((closer, "'".to_owned()));
    }
    Artefact { name: "curly quotes", edits, is_certain: closer.is_some() }
}
