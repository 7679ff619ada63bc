//! The lines of one block.

use std::sync::Arc;

use memchr::{memchr, memchr_iter};

use super::LineEndings;

/// The warning for a line that is not UTF-8. It completes a sentence such as "line 3 ...".
pub const NOT_UTF_8: &str = "is not UTF-8, so a chararray gets `\u{fffd}` in place of each such byte; if the file is \
    Latin-1 or Windows-1252, convert it with `iconv -f WINDOWS-1252 -t UTF-8`";

/// Whole lines, with the endings that the file gave them.
pub struct Block {
    pub(super) bytes: Vec<u8>,
    pub(super) endings: Arc<LineEndings>,
}

/// Lines that each end in one line feed, whatever ended them in the file.
pub struct Lines {
    pub(crate) text: Vec<u8>,
    /// `None` where every line feed ends a line and no line was skipped.
    pub(crate) records: Option<Records>,
}

/// The lines of a block that was cut by Hadoop's properties. They may have line feeds inside them.
#[derive(Default)]
pub(crate) struct Records {
    /// Where each line's own line feed is.
    pub ends: Vec<u32>,
    /// Each line's number in the block, in which skipped lines count too.
    pub numbers: Vec<u32>,
    pub total: usize,
}

/// How far the lines of a block have been read.
#[derive(Default)]
pub(crate) struct LineCursor {
    index: usize,
    start: usize,
}

impl Block {
    pub fn into_lines(self) -> Lines {
        if self.endings.delimiter.is_some() || self.endings.skipped_from.is_some() {
            return self.cut_by_properties();
        }
        let mut text = self.bytes;
        if memchr(b'\r', &text).is_some() {
            text = without_carriage_returns(&text);
        }
        if !text.ends_with(b"\n") {
            text.push(b'\n');
        }
        Lines { text, records: None }
    }

    fn cut_by_properties(self) -> Lines {
        let (mut text, mut records) = (Vec::with_capacity(self.bytes.len() + 1), Records::default());
        let mut rest = &self.bytes[..];
        while !rest.is_empty() {
            let (length, ending) = self.endings.first_in(rest).unwrap_or((rest.len(), 0));
            if self.endings.skipped_from.is_none_or(|limit| length + ending < limit) {
                text.extend_from_slice(&rest[..length]);
                records.ends.push(text.len() as u32);
                records.numbers.push(records.total as u32);
                text.push(b'\n');
            }
            records.total += 1;
            rest = &rest[length + ending..];
        }
        Lines { text, records: Some(records) }
    }
}

/// A lone carriage return ends a line too.
/// See the conformance case storage/pigstorage-lone-carriage-return-ends-a-line.
fn without_carriage_returns(bytes: &[u8]) -> Vec<u8> {
    let mut clean = Vec::with_capacity(bytes.len() + 1);
    let mut start = 0;
    for at in memchr_iter(b'\r', bytes) {
        clean.extend_from_slice(&bytes[start..at]);
        if bytes.get(at + 1) != Some(&b'\n') {
            clean.push(b'\n');
        }
        start = at + 1;
    }
    clean.extend_from_slice(&bytes[start..]);
    clean
}

impl Lines {
    pub(crate) const NONE: Lines = Lines { text: Vec::new(), records: None };

    pub fn bytes(&self) -> &[u8] {
        &self.text
    }

    /// As [`Lines::count`], if that is known without a search.
    pub fn known_count(&self) -> Option<usize> {
        Some(self.records.as_ref()?.total)
    }

    /// The number of lines that the block had in the file, skipped ones included.
    pub fn count(&self) -> usize {
        self.known_count().unwrap_or_else(|| memchr_iter(b'\n', &self.text).count())
    }

    /// Each line without its ending, and its number in the block from 0.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &[u8])> {
        let mut cursor = LineCursor::default();
        std::iter::from_fn(move || self.next(&mut cursor))
    }

    pub(crate) fn is_at_end(&self, cursor: &LineCursor) -> bool {
        cursor.start == self.text.len()
    }

    #[inline]
    pub(crate) fn next(&self, cursor: &mut LineCursor) -> Option<(u32, &[u8])> {
        let (number, end) = match &self.records {
            None => (cursor.index as u32, cursor.start + memchr(b'\n', &self.text[cursor.start..])?),
            Some(records) => (*records.numbers.get(cursor.index)?, records.ends[cursor.index] as usize),
        };
        let line = &self.text[cursor.start..end];
        *cursor = LineCursor { index: cursor.index + 1, start: end + 1 };
        Some((number, line))
    }

    /// The numbers of the lines that are not UTF-8.
    pub fn undecodable(&self) -> Vec<u32> {
        if simdutf8::basic::from_utf8(&self.text).is_ok() {
            return Vec::new();
        }
        self.iter().filter(|(_, line)| str::from_utf8(line).is_err()).map(|(number, _)| number).collect()
    }
}
