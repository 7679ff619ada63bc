//! Mistakes inside a token, which Pig's lexer refuses.

use text_size::TextRange;

use super::guess::Guess;
use super::{MAX_NESTING, too_deep};
use crate::scan::{self, byte, range};
use crate::tokens::code_unit;
use crate::{Diagnostic, Edit, Token, TokenKind, apply_edits, tokenize};

/// An unclosed comment is kept, because it is a mistake.
pub(super) fn tokens_without_comments(text: &str) -> Vec<Token> {
    let is_kept = |token: &Token| token.kind != TokenKind::Comment || scan::is_unclosed_comment(&text[token.range]);
    tokenize(text).filter(is_kept).collect()
}

/// The mistakes in order. A mistake whose meaning is unclear is returned alone.
pub(super) fn mistakes(text: &str, tokens: &[Token]) -> Vec<Guess> {
    let mut mistakes = Vec::new();
    let mut depth = 0usize;
    for (index, token) in tokens.iter().enumerate() {
        let (start, word) = (usize::from(token.range.start()), &text[token.range]);
        let mistake = match token.kind {
            TokenKind::String => bad_escapes(text, token.range).map(Guess::clear),
            TokenKind::DoubleQuoted => Some(Guess::clear(double_quotes(word, token.range))),
            TokenKind::Unclosed | TokenKind::Comment => Some(Guess::unclear(unclosed(word, start))),
            TokenKind::Name => dangling_colons(word, start).map(Guess::unclear),
            TokenKind::Symbol => {
                match word {
                    "(" | "{" | "[" => depth += 1,
                    ")" | "}" | "]" => depth = depth.saturating_sub(1),
                    _ => {}
                }
                (depth > MAX_NESTING).then(|| Guess::unclear(too_deep(token.range)))
            }
            TokenKind::Number if b"eEbB".contains(&byte(text, token.range.end().into())) => {
                let at = token.range.cover(tokens.get(index + 1).unwrap_or(token).range);
                Some(Guess::unclear(Diagnostic::syntax(at, format!("`{}` is neither a number nor a name", &text[at]))))
            }
            _ => None,
        };
        let Some(mistake) = mistake else { continue };
        if !mistake.is_clear {
            // The earlier mistakes are in doubt too: an unclosed quote may mean that the quotes were paired wrongly.
            return vec![mistake];
        }
        mistakes.push(mistake);
    }
    mistakes
}

fn unclosed(word: &str, start: usize) -> Diagnostic<TextRange> {
    let what = match word.as_bytes()[0] {
        b'`' => "command",
        b'/' => "comment",
        _ => "string",
    };
    let diagnostic = Diagnostic::syntax(range(start, start + 1), format!("this {what} is never closed"));
    if what == "string" && word.contains("\\'") {
        return diagnostic.note("`\\'` is a quote inside it; a backslash is `\\\\`");
    }
    diagnostic
}

/// Finds a `::` that follows a name and is not followed by a letter. `start` is the offset of the word.
pub(super) fn dangling_colons(word: &str, start: usize) -> Option<Diagnostic<TextRange>> {
    for (at, _) in word.match_indices(':') {
        let follows_name = word[at..].starts_with("::") && scan::is_word_byte(byte(word, at - 1));
        if follows_name && !byte(word, at + 2).is_ascii_alphabetic() {
            return Some(Diagnostic::syntax(range(start + at, start + at + 2), "expected a name after `::`"));
        }
    }
    None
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
        let octal = character_code(text, backslash + 1, 3, 8);
        let hex = character_code(text, at, 2, 16);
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

fn character_code(text: &str, at: usize, digits: usize, radix: u32) -> Option<u8> {
    u8::from_str_radix(text.get(at..at + digits)?, radix).ok()
}
