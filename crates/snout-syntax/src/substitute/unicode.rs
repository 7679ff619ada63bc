//! `\uXXXX`, which Pig decodes everywhere before it reads anything else.
//! See the conformance cases syntax/unicode-escapes and syntax-errors/backslash-u-in-a-comment.

use memchr::memmem;
use text_size::TextRange;

use super::Substituted;
use crate::Diagnostic;
use crate::scan::{self, range};
use crate::tokens::code_unit;

pub(super) fn decode(result: &mut Substituted) {
    let source = result.text.clone();
    let text = source.as_str();
    let mut replacements = Vec::new();
    let mut decoded = 0;
    for start in memmem::find_iter(text.as_bytes(), b"\\u") {
        let backslashes = start + 1 - text[..=start].trim_end_matches('\\').len();
        if start < decoded || backslashes.is_multiple_of(2) {
            continue;
        }
        let Some((unit, end)) = escape(text, start) else {
            replacements.push(report_malformed(result, text, start));
            continue;
        };
        if let Some((character, end)) = character_of(text, unit, end) {
            replacements.push((range(start, end), character.to_string()));
            decoded = end;
        }
    }
    result.replace(replacements);
}

/// The character of an escape that ends at `end`, and the character's end. A surrogate needs a second escape.
fn character_of(text: &str, unit: u16, end: usize) -> Option<(char, usize)> {
    if let Some(character) = char::from_u32(unit.into()) {
        return Some((character, end));
    }
    let (low, end) = escape(text, end)?;
    Some((char::decode_utf16([unit, low]).next()?.ok()?, end))
}

/// Reports a `\u` without four digits, and returns the replacement that lets the rest of the script be read.
fn report_malformed(result: &mut Substituted, text: &str, start: usize) -> (TextRange, String) {
    let diagnostic = Diagnostic::grunt(range(start, start + 2), "`\\u` must be followed by four hex digits")
        .note("Pig decodes `\\u` everywhere, even in a comment");
    let Some((character, end)) = foreign_escape(text, start) else {
        let backslash = range(start, start + 1);
        result.report(diagnostic.fix("double the backslash", backslash, "\\\\").safe());
        return (backslash, "\\\\".to_owned());
    };
    let meant: String = character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04X}")).collect();
    result.report(diagnostic.fix(format!("write `{meant}`"), range(start, end), meant));
    // A line break or a quote would end the string or the comment that holds it.
    let stand_in = if "\n\r'\\".contains(character) { ' ' } else { character };
    (range(start, end), stand_in.to_string())
}

fn escape(text: &str, start: usize) -> Option<(u16, usize)> {
    if !text[start..].starts_with("\\u") {
        return None;
    }
    let digits = scan::skip(text, start + 1, |byte| byte == b'u');
    Some((code_unit(text, digits)?, digits + 4))
}

/// What `\u{1}` means in other languages, or `\u01` with too few digits at the end of a string, and where it ends.
fn foreign_escape(text: &str, start: usize) -> Option<(char, usize)> {
    let is_braced = scan::byte(text, start + 2) == b'{';
    let first = start + 2 + usize::from(is_braced);
    let after = scan::skip(text, first, |byte| byte.is_ascii_hexdigit());
    if scan::byte(text, after) != if is_braced { b'}' } else { b'\'' } {
        return None;
    }
    let character = char::from_u32(u32::from_str_radix(&text[first..after], 16).ok()?)?;
    Some((character, after + usize::from(is_braced)))
}
