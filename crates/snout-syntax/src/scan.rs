//! Helpers that the scanners share. Most take an offset, skip something, and return the offset after it.

use memchr::{memchr2, memmem};
use text_size::{TextRange, TextSize};

pub(crate) fn range(start: usize, end: usize) -> TextRange {
    TextRange::new(TextSize::new(start as u32), TextSize::new(end as u32))
}

/// The byte at an offset, or zero past the end.
pub(crate) fn byte(text: &str, at: usize) -> u8 {
    text.as_bytes().get(at).copied().unwrap_or(0)
}

/// Whether `prefix` is at an offset, in any letter case.
pub(crate) fn has(text: &str, at: usize, prefix: &str) -> bool {
    text.as_bytes().get(at..at + prefix.len()).is_some_and(|found| found.eq_ignore_ascii_case(prefix.as_bytes()))
}

pub(crate) fn is_any(word: &str, words: &[&str]) -> bool {
    words.iter().any(|other| word.eq_ignore_ascii_case(other))
}

pub(crate) fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

pub(crate) fn is_word_byte(byte: u8) -> bool {
    const WORD_BYTES: Stops = Stops::of(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_", &[]);
    WORD_BYTES.first[usize::from(byte)] != 0
}

/// A set of single bytes and pairs of bytes to search for. Matching a pair, rather than its first byte, avoids needless
/// stops, each of which costs a mispredicted branch.
pub(crate) struct Stops {
    /// Bit 0 stands for the single bytes, and each pair has a bit of its own. Two adjacent bytes are a stop if their
    /// entries in `first` and `second` share a bit.
    first: [u8; 256],
    second: [u8; 256],
}

impl Stops {
    /// The letters of a pair match in either case.
    pub(crate) const fn of(bytes: &[u8], pairs: &[&[u8; 2]]) -> Stops {
        let mut stops = Stops { first: [0; 256], second: [1; 256] };
        let mut index = 0;
        while index < bytes.len() {
            stops.first[bytes[index] as usize] = 1;
            index += 1;
        }
        index = 0;
        while index < pairs.len() {
            let ([first, second], bit) = (*pairs[index], 2 << index);
            stops.first[first as usize] |= bit;
            stops.first[first.to_ascii_uppercase() as usize] |= bit;
            stops.second[second as usize] |= bit;
            stops.second[second.to_ascii_uppercase() as usize] |= bit;
            index += 1;
        }
        stops
    }

    /// The offset of the next stop, or the end of the text.
    pub(crate) fn find(&self, text: &str, mut at: usize) -> usize {
        let stops = |first: u8, second: u8| self.first[usize::from(first)] & self.second[usize::from(second)] != 0;
        let bytes = text.as_bytes();
        while let Some(chunk) = bytes.get(at..).and_then(<[u8]>::first_chunk::<9>) {
            // Eight positions are tested without a branch.
            let mut found = 0u32;
            for index in 0..8 {
                found |= u32::from(stops(chunk[index], chunk[index + 1])) << index;
            }
            if found != 0 {
                return at + found.trailing_zeros() as usize;
            }
            at += 8;
        }
        (at..bytes.len()).find(|&at| stops(bytes[at], byte(text, at + 1))).unwrap_or(bytes.len())
    }
}

pub(crate) fn skip(text: &str, mut at: usize, passes: impl Fn(u8) -> bool) -> usize {
    let bytes = text.as_bytes();
    while at < bytes.len() && passes(bytes[at]) {
        at += 1;
    }
    at
}

pub(crate) fn blanks(text: &str, at: usize) -> usize {
    skip(text, at, is_blank)
}

pub(crate) fn whitespace(text: &str, at: usize) -> usize {
    skip(text, at, |byte| byte.is_ascii_whitespace())
}

pub(crate) fn line_end(text: &str, at: usize) -> usize {
    memchr2(b'\n', b'\r', &text.as_bytes()[at..]).map_or(text.len(), |found| at + found)
}

/// The offset after the next `closer`.
pub(crate) fn past(text: &str, at: usize, closer: &str) -> Option<usize> {
    memmem::find(text.as_bytes().get(at..)?, closer.as_bytes()).map(|found| at + found + closer.len())
}

/// Skips the comment that starts here, if one does. An unclosed one runs to the end of the text.
pub(crate) fn comment(text: &str, at: usize) -> Option<usize> {
    match (byte(text, at), byte(text, at + 1)) {
        (b'-', b'-') => Some(line_end(text, at)),
        (b'/', b'*') => Some(past(text, at + 2, "*/").unwrap_or(text.len())),
        _ => None,
    }
}

pub(crate) fn is_unclosed_comment(comment: &str) -> bool {
    comment.strip_prefix("/*").is_some_and(|rest| !rest.ends_with("*/"))
}

/// Skips white space and comments.
pub(crate) fn trivia(text: &str, mut at: usize) -> usize {
    loop {
        at = whitespace(text, at);
        match comment(text, at) {
            Some(end) => at = end,
            None => return at,
        }
    }
}

/// Skips the command in backticks that starts here. If it is never closed, the error is the end of its first line.
pub(crate) fn backticks(text: &str, start: usize) -> Result<usize, usize> {
    past(text, start + 1, "`").ok_or_else(|| line_end(text, start))
}

/// Skips quoted text, or the rest of the line if the quote is not closed on it.
pub(crate) fn quoted_or_line(text: &str, start: usize) -> usize {
    let (Ok(end) | Err(end)) = quoted_in_line(text, start);
    end
}

/// Skips the quoted text that starts here, in which a backslash protects the next byte. If the quote is not closed on
/// its line, the error is the end of that line.
pub(crate) fn quoted_in_line(text: &str, start: usize) -> Result<usize, usize> {
    quoted_until(text, start, |byte| matches!(byte, b'\n' | b'\r'))
}

/// Skips quoted text that may span lines.
pub(crate) fn quoted(text: &str, start: usize) -> Option<usize> {
    quoted_until(text, start, |_| false).ok()
}

fn quoted_until(text: &str, start: usize, stops: impl Fn(u8) -> bool) -> Result<usize, usize> {
    let quote = byte(text, start);
    let mut escaped = false;
    for (at, &byte) in text.as_bytes().iter().enumerate().skip(start + 1) {
        if stops(byte) {
            return Err(at);
        }
        if byte == quote && !escaped {
            return Ok(at + 1);
        }
        escaped = byte == b'\\' && !escaped;
    }
    Err(text.len())
}

/// Skips a parameter's name: underscores, a letter, and the rest of a word.
pub(crate) fn parameter_name(text: &str, at: usize) -> Option<usize> {
    let letter = skip(text, at, |byte| byte == b'_');
    if !byte(text, letter).is_ascii_alphabetic() {
        return None;
    }
    Some(skip(text, letter, is_word_byte))
}

/// Skips to the first of some bytes, or to the end of the text.
#[inline]
pub(crate) fn until(text: &str, at: usize, stops: &[u8]) -> usize {
    skip(text, at, |byte| !stops.contains(&byte))
}

/// Skips `${NAME}`, whose name may be a template's.
pub(crate) fn placeholder(text: &str, at: usize) -> Option<usize> {
    if !has(text, at, "${") {
        return None;
    }
    let end = skip(text, parameter_name(text, at + 2)?, |byte| is_word_byte(byte) || byte == b':');
    (byte(text, end) == b'}').then_some(end + 1)
}

/// Skips a name, which may hold `::` and placeholders.
pub(crate) fn name(text: &str, mut at: usize) -> usize {
    loop {
        at = skip(text, at, is_word_byte);
        match byte(text, at) {
            b':' if byte(text, at + 1) == b':' => at += 2,
            b'$' if let Some(end) = placeholder(text, at) => at = end,
            _ => return at,
        }
    }
}

/// The name that starts here, which is empty where there is none.
pub(crate) fn name_at(text: &str, at: usize) -> &str {
    text.get(at..name(text, at)).unwrap_or_default()
}

/// The word that ends here.
pub(crate) fn word_before(text: &str, end: usize) -> &str {
    let length = text.as_bytes()[..end].iter().rev().take_while(|&&byte| is_word_byte(byte)).count();
    &text[end - length..end]
}

/// The candidate of which a word is most likely a misspelling.
pub(crate) fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let most_edits = match word.len() {
        2..=5 => 1,
        6..=16 => 2,
        _ => return None,
    };
    let word = word.to_ascii_lowercase();
    let mut near = Vec::new();
    for candidate in candidates {
        let distance = strsim::osa_distance(&word, &candidate.to_ascii_lowercase());
        if (1..=most_edits).contains(&distance) {
            near.push((distance, candidate));
        }
    }
    let (_, nearest) = near.into_iter().min()?;
    Some(nearest)
}
