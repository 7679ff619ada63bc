//! Text that an editor can hold and a Rust string cannot: half of a surrogate pair, or a byte that is not UTF-8.
//!
//! A buffer shows U+FFFD for each such fragment, and remembers what it stands for. On the way from the message to the
//! buffer, through tower-lsp's strings, a fragment is written as [`MARK`] and four hexadecimal digits.

use std::borrow::Cow;
use std::fmt::Write;

/// Unicode reserves this character for a program's internal use. Where a buffer does hold it, it is escaped too.
const MARK: char = '\u{fdd0}';

/// The length of U+FFFD in UTF-8.
pub(crate) const STAND_IN_BYTES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fragment {
    Surrogate(u16),
    StrayByte,
}

/// A text, and the offset of each U+FFFD in it that stands for a fragment.
#[derive(Default)]
pub(crate) struct Unmarked<'a> {
    pub text: Cow<'a, str>,
    pub fragments: Vec<(usize, Fragment)>,
}

pub(crate) fn unmark(marked: &str) -> Unmarked<'_> {
    if !marked.contains(MARK) {
        return Unmarked { text: marked.into(), fragments: Vec::new() };
    }
    let (mut text, mut fragments, mut rest) = (String::new(), Vec::new(), marked);
    while let Some((before, after)) = rest.split_once(MARK) {
        text.push_str(before);
        let Some(code) = hexadecimal(after) else {
            text.push(MARK);
            rest = after;
            continue;
        };
        if u32::from(code) == u32::from(MARK) {
            text.push(MARK);
        } else {
            fragments.push((text.len(), if code > 0xFF { Fragment::Surrogate(code) } else { Fragment::StrayByte }));
            text.push(char::REPLACEMENT_CHARACTER);
        }
        rest = &after[4..];
    }
    text.push_str(rest);
    Unmarked { text: text.into(), fragments }
}

/// The JSON of a message with U+FFFD for each fragment. It is borrowed if it would be the same with marks.
pub(crate) fn json_with_stand_ins(body: &[u8]) -> Cow<'_, str> {
    repair(body, |code, json| json.push(if u32::from(code) == u32::from(MARK) { MARK } else { '\u{fffd}' }))
}

pub(crate) fn json_with_marks(body: &[u8]) -> Cow<'_, str> {
    repair(body, |code, json| _ = write!(json, "{MARK}{code:04X}"))
}

/// Copies the JSON, and calls `replace` with the code of each fragment and each [`MARK`] to write it.
fn repair(body: &[u8], replace: impl Fn(u16, &mut String)) -> Cow<'_, str> {
    if let Ok(json) = str::from_utf8(body)
        && !json.contains("\\u")
        && !json.contains(MARK)
    {
        return json.into();
    }
    let (mut json, mut rest) = (String::with_capacity(body.len()), body);
    while let Some(chunk) = rest.utf8_chunks().next() {
        repair_escapes(chunk.valid(), &replace, &mut json);
        rest = match &rest[chunk.valid().len()..] {
            // Some clients encode a surrogate as if it were a character.
            [0xED, high @ 0xA0..=0xBF, low @ 0x80..=0xBF, after @ ..] => {
                replace(0xD000 | u16::from(high & 0x3F) << 6 | u16::from(low & 0x3F), &mut json);
                after
            }
            [stray, after @ ..] => {
                replace(u16::from(*stray), &mut json);
                after
            }
            [] => break,
        };
    }
    json.into()
}

fn repair_escapes(mut rest: &str, replace: &impl Fn(u16, &mut String), json: &mut String) {
    const ESCAPE_BYTES: usize = r"\u0000".len();
    while let Some(start) = rest.find(['\\', MARK]) {
        json.push_str(&rest[..start]);
        rest = &rest[start..];
        let following = rest.get(ESCAPE_BYTES..).and_then(escaped_unit);
        let (length, fragment) = match (escaped_unit(rest), following) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => (2 * ESCAPE_BYTES, None),
            (Some(code @ (0xD800..0xE000 | 0xFDD0)), _) => (ESCAPE_BYTES, Some(code)),
            _ if rest.starts_with(MARK) => (MARK.len_utf8(), Some(MARK as u16)),
            _ if rest.starts_with(r"\\") => (2, None),
            _ => (1, None),
        };
        match fragment {
            Some(code) => replace(code, json),
            None => json.push_str(&rest[..length]),
        }
        rest = &rest[length..];
    }
    json.push_str(rest);
}

/// The UTF-16 unit that a text starts with, if that is written as a JSON escape.
fn escaped_unit(text: &str) -> Option<u16> {
    hexadecimal(text.strip_prefix("\\u")?)
}

/// The number that the first four characters spell.
fn hexadecimal(text: &str) -> Option<u16> {
    u16::from_str_radix(text.get(..4)?, 16).ok()
}
