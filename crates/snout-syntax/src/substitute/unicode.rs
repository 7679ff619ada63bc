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
            let backslash = range(start, start + 1);
            let diagnostic = Diagnostic::grunt(range(start, start + 2), "`\\u` must be followed by four hex digits")
                .note("Pig decodes `\\u` everywhere, even in a comment")
                .fix("double the backslash", backslash, "\\\\")
                .safe();
            result.report(diagnostic);
            replacements.push((backslash, "\\\\".to_owned()));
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
