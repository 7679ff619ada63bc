//! `String`, whose positions count UTF-16 units.

use std::borrow::Cow;

use snout_data::Value;

#[inline]
pub(crate) fn length(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.encode_utf16().count() }
}

/// Half of a surrogate pair becomes the question mark that Java writes for it.
pub(crate) fn from_units(units: impl IntoIterator<Item = u16>) -> String {
    char::decode_utf16(units).map(|character| character.unwrap_or('?')).collect()
}

/// An end past the text is its end. `None` where Java throws for the range.
#[inline]
pub(crate) fn substring(text: &str, start: i32, end: i32) -> Option<Cow<'_, str>> {
    let (start, end) = (usize::try_from(start).ok()?, usize::try_from(end).ok()?);
    let head = &text.as_bytes()[..end.min(text.len())];
    if head.is_ascii() {
        return text.get(start..head.len()).map(Cow::Borrowed);
    }
    let count = end.min(length(text)).checked_sub(start)?;
    Some(from_units(text.encode_utf16().skip(start).take(count)).into())
}

pub(crate) fn index_of(text: &str, sought: &str, from: i32) -> i32 {
    let from = usize::try_from(from).unwrap_or(0);
    let start = if text.is_ascii() { from.min(text.len()) } else { byte_offset(text, from) };
    position(text, text[start..].find(sought).map(|offset| start + offset))
}

pub(crate) fn last_index_of(text: &str, sought: &str) -> i32 {
    position(text, text.rfind(sought))
}

fn position(text: &str, byte_offset: Option<usize>) -> i32 {
    byte_offset.map_or(-1, |offset| length(&text[..offset]) as i32)
}

/// Where the first character at or after a position starts.
fn byte_offset(text: &str, position: usize) -> usize {
    let mut units = 0;
    for (offset, character) in text.char_indices() {
        if units >= position {
            return offset;
        }
        units += character.len_utf16();
    }
    text.len()
}

#[inline]
pub(crate) fn trim(text: &str) -> &str {
    let start = text.bytes().take_while(|byte| *byte <= b' ').count();
    let blanks_at_end = text[start..].bytes().rev().take_while(|byte| *byte <= b' ').count();
    &text[start..text.len() - blanks_at_end]
}

/// `Character.toUpperCase`, which leaves a letter alone if its capital takes more than one.
pub(crate) fn upper_char(character: char) -> char {
    let mut upper = character.to_uppercase();
    if upper.len() == 1 && character.len_utf16() == 1 { upper.next().unwrap_or(character) } else { character }
}

pub(crate) fn lower_char(character: char) -> char {
    if character.len_utf16() == 1 { character.to_lowercase().next().unwrap_or(character) } else { character }
}

pub(crate) fn equals_ignore_case(left: &str, right: &str) -> bool {
    let fold = |character| lower_char(upper_char(character));
    if left.is_ascii() && right.is_ascii() {
        return left.eq_ignore_ascii_case(right);
    }
    left.chars().map(fold).eq(right.chars().map(fold))
}

/// `Boolean.parseBoolean`, for a constructor's argument.
pub(crate) fn flag(option: Option<&String>, default: bool) -> bool {
    option.map_or(default, |option| option.eq_ignore_ascii_case("true"))
}

/// `String.valueOf`, which copies nothing for a chararray.
pub(crate) fn string_of(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Chararray(text) => Cow::Borrowed(text),
        _ => value.java_string().into(),
    }
}
