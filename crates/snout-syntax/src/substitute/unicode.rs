//! `\uXXXX`, which Pig decodes everywhere before it reads anything else.

use memchr::memmem;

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
        let backslashes = text.as_bytes()[..=start].iter().rev().take_while(|&&byte| byte == b'\\').count();
        if start < decoded || backslashes % 2 == 0 {
            continue;
        }
        let Some((unit, end)) = escape(text, start) else {
            let diagnostic = Diagnostic::grunt(range(start, start + 2), "`\\u` must be followed by four hex digits")
                .note("Pig decodes `\\u` everywhere, even in a comment");
            if let Some((character, end)) = foreign_escape(text, start) {
                let units = character.encode_utf16(&mut [0; 2]).to_vec();
                let meant: String = units.iter().map(|unit| format!("\\u{unit:04X}")).collect();
                result.report(diagnostic.fix(format!("write `{meant}`"), range(start, end), meant));
                // A line break or a quote would end the string or the comment that holds it.
                let stand_in = if "\n\r'\\".contains(character) { ' ' } else { character };
                replacements.push((range(start, end), stand_in.to_string()));
            } else {
                let backslash = range(start, start + 1);
                result.report(diagnostic.fix("double the backslash", backslash, "\\\\").safe());
                replacements.push((backslash, "\\\\".to_owned()));
            }
            continue;
        };
        let pair = escape(text, end).and_then(|(low, end)| Some((char::decode_utf16([unit, low]).next()?.ok()?, end)));
        if let Some((character, end)) = char::from_u32(unit.into()).map(|character| (character, end)).or(pair) {
            replacements.push((range(start, end), character.to_string()));
            decoded = end;
        }
    }
    result.replace(replacements);
}

fn escape(text: &str, start: usize) -> Option<(u16, usize)> {
    text[start..].starts_with("\\u").then_some(())?;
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
