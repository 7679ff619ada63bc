//! What Pig's lexer refuses inside a token.

use text_size::TextRange;

use super::site::Guess;
use super::{MAX_NESTING, too_deep};
use crate::scan::{self, byte, range};
use crate::tokens::code_unit;
use crate::{Diagnostic, Edit, Token, TokenKind, apply_edits};

pub(super) fn is_trivia(text: &str, token: &Token) -> bool {
    token.kind == TokenKind::Comment && !scan::is_unclosed_comment(&text[token.range])
}

/// The mistakes in order, up to the first that leaves the rest in doubt.
pub(super) fn mistakes(text: &str, tokens: &[Token]) -> Vec<Guess> {
    let mut mistakes = Vec::new();
    let mut depth = 0usize;
    for (index, token) in tokens.iter().enumerate() {
        let (start, word) = (usize::from(token.range.start()), &text[token.range]);
        let unclosed = |what: &str| Diagnostic::syntax(range(start, start + 1), format!("this {what} is never closed"));
        let mistake = match token.kind {
            TokenKind::String => bad_escapes(text, token.range).map(Guess::clear),
            TokenKind::DoubleQuoted => Some(Guess::clear(double_quotes(word, token.range))),
            TokenKind::Unclosed => Some(Guess::unclear(match word.as_bytes()[0] {
                b'`' => unclosed("command"),
                _ if word.contains("\\'") => {
                    unclosed("string").note("`\\'` is a quote inside it; a backslash is `\\\\`")
                }
                _ => unclosed("string"),
            })),
            TokenKind::Name => dangling_colons(word, start).map(Guess::unclear),
            TokenKind::Symbol => {
                depth = (depth + usize::from("({[".contains(word))).saturating_sub(usize::from(")}]".contains(word)));
                (depth > MAX_NESTING).then(|| Guess::unclear(too_deep(token.range)))
            }
            TokenKind::Comment => Some(Guess::unclear(unclosed("comment"))),
            TokenKind::Number if b"eEbB".contains(&byte(text, token.range.end().into())) => {
                let at = token.range.cover(tokens.get(index + 1).unwrap_or(token).range);
                Some(Guess::unclear(Diagnostic::syntax(at, format!("`{}` is neither a number nor a name", &text[at]))))
            }
            _ => None,
        };
        mistakes.extend(mistake);
        if mistakes.last().is_some_and(|mistake| !mistake.is_clear) {
            // Whatever came before an unclosed quote may have been the end of its string.
            mistakes.drain(..mistakes.len() - 1);
            break;
        }
    }
    mistakes
}

/// A `::` after a name, in a word that starts at `start`, that no letter follows.
pub(super) fn dangling_colons(word: &str, start: usize) -> Option<Diagnostic<TextRange>> {
    let dangles = |&at: &usize| {
        word[at..].starts_with("::")
            && scan::is_word_byte(byte(word, at - 1))
            && !byte(word, at + 2).is_ascii_alphabetic()
    };
    let at = start + word.match_indices(':').map(|(at, _)| at).find(dangles)?;
    Some(Diagnostic::syntax(range(at, at + 2), "expected a name after `::`"))
}

fn double_quotes(word: &str, at: TextRange) -> Diagnostic<TextRange> {
    let inside = word[1..word.len() - 1].replace("\\\"", "\"").replace("\\'", "'").replace('\'', "\\'");
    let quoted = format!("'{inside}'");
    let guesses = bad_escape_edits(&quoted, range(0, quoted.len()));
    let guesses: Vec<_> = guesses.into_iter().map(|(at, text)| Edit { at, text }).collect();
    let (meant, is_safe) = (apply_edits(&quoted, &guesses), guesses.is_empty());
    Diagnostic::syntax(at, "Pig Latin writes strings in single quotes")
        .fix("use single quotes", at, meant)
        .safe_if(is_safe)
}

fn bad_escapes(text: &str, string: TextRange) -> Option<Diagnostic<TextRange>> {
    let edits = bad_escape_edits(text, string);
    let (at, meant) = edits.first()?;
    let diagnostic = Diagnostic::syntax(*at, "this is not an escape that Pig knows").note(
        "the only escapes are \\n, \\t, \\b, \\r, \\f, \\\\, \\' and \\uXXXX, so a regex needs its backslashes doubled",
    );
    let diagnostic = match &text[*at] {
        "\\$" => diagnostic.note("substitution removes one backslash before a `$`: `[$]` matches a dollar sign"),
        _ => diagnostic,
    };
    Some(diagnostic.fix_all(format!("write `{meant}`"), edits.clone()))
}

fn bad_escape_edits(text: &str, string: TextRange) -> Vec<(TextRange, String)> {
    let text = &text[..string.end().into()];
    let mut edits = Vec::new();
    let mut at = usize::from(string.start());
    while let Some(found) = text[at..].find('\\') {
        let backslash = at + found;
        let Some(escaped) = text[backslash + 1..].chars().next() else { break };
        at = backslash + 1 + escaped.len_utf8();
        let octal = text.get(backslash + 1..backslash + 4).and_then(|digits| u8::from_str_radix(digits, 8).ok());
        let hex = text.get(at..at + 2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        let meant = match escaped.to_ascii_lowercase() {
            'n' | 't' | 'b' | 'r' | 'f' | '\\' | '\'' => continue,
            'u' if code_unit(text, at).is_some() => continue,
            '"' => "\"".to_owned(),
            '$' => "[$]".to_owned(),
            '0'..='3' if let Some(code) = octal => {
                at += 2;
                format!("\\u{code:04X}")
            }
            'x' if let Some(code) = hex => {
                at += 2;
                format!("\\u{code:04X}")
            }
            _ => format!("\\\\{escaped}"),
        };
        edits.push((range(backslash, at), meant));
    }
    edits
}
