//! Finds where the fields and lines of a block start, 64 bytes at a time.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask8x64, u8x64};

use crate::marks::positions;

pub(super) struct Positions {
    /// Where each field starts, and then where one more would.
    pub starts: Vec<u32>,
    /// Each line's first field, and then the number of fields.
    pub lines: Vec<u32>,
    /// It is false only where the text is known to have no quote.
    pub may_have_quotes: bool,
}

impl Positions {
    fn for_text(text: &[u8]) -> Positions {
        let (mut starts, mut lines) =
            (Vec::with_capacity(text.len() / 6 + 64), Vec::with_capacity(text.len() / 48 + 4));
        starts.push(0);
        lines.push(0);
        Positions { starts, lines, may_have_quotes: true }
    }

    pub(super) fn in_records(text: &[u8], ends: &[u32], delimiter: u8) -> Positions {
        let (mut found, mut start) = (Positions::for_text(text), 0);
        for &end in ends {
            let delimiters = memchr::memchr_iter(delimiter, &text[start as usize..end as usize]);
            found.starts.extend(delimiters.map(|at| start + at as u32 + 1));
            found.lines.push(found.starts.len() as u32);
            start = end + 1;
            found.starts.push(start);
        }
        found
    }

    pub(super) fn in_lines(text: &[u8], delimiter: u8) -> Positions {
        dispatch!(Level::new(), simd => find_plain(simd, text, delimiter))
    }

    /// `None` unless every quote is one of a pair around a whole field, within one line.
    pub(super) fn in_quoted_lines(text: &[u8], delimiter: u8) -> Option<Positions> {
        dispatch!(Level::new(), simd => find_quoted(simd, text, delimiter))
    }

    /// Takes the ends in the chunk with this index. Those of lines are also ends of fields.
    ///
    /// It writes several entries at a time and then drops the excess, since a loop over the bits would be mispredicted.
    #[inline(always)]
    fn add(&mut self, index: usize, mut field_ends: u64, mut line_ends: u64) {
        let (fields, lines) = (self.starts.len(), self.lines.len() + line_ends.count_ones() as usize);
        loop {
            let earlier = field_ends & line_ends.wrapping_sub(1) & !line_ends;
            self.lines.push(fields as u32 + earlier.count_ones());
            line_ends &= line_ends.wrapping_sub(1);
            if line_ends == 0 {
                break;
            }
        }
        self.lines.truncate(lines);
        let (base, fields) = (index as u32 * 64 + 1, fields + field_ends.count_ones() as usize);
        loop {
            self.starts.reserve(8);
            self.starts.extend((0..8).map(|_| {
                let position = base + field_ends.trailing_zeros();
                field_ends &= field_ends.wrapping_sub(1);
                position
            }));
            if field_ends == 0 {
                break;
            }
        }
        self.starts.truncate(fields);
    }
}

/// What is left of a text after its whole chunks, filled up with a byte that means nothing.
fn last_chunk(rest: &[u8], delimiter: u8) -> [u8; 64] {
    let mut last = [if delimiter == b'x' { b'y' } else { b'x' }; 64];
    last[..rest.len()].copy_from_slice(rest);
    last
}

#[inline(always)]
fn find_plain<S: Simd>(simd: S, text: &[u8], delimiter: u8) -> Positions {
    let (mut found, (whole, rest)) = (Positions::for_text(text), text.as_chunks::<64>());
    let (last, mut quotes) = (last_chunk(rest, delimiter), mask8x64::splat(simd, false));
    for index in 0..=whole.len() {
        let chunk = whole.get(index).unwrap_or(&last);
        let line_ends = positions(simd, chunk, b'\n');
        found.add(index, line_ends | positions(simd, chunk, delimiter), line_ends);
        quotes |= u8x64::from_slice(simd, chunk).simd_eq(b'"');
    }
    Positions { may_have_quotes: quotes.to_bitmask() != 0, ..found }
}

#[inline(always)]
fn find_quoted<S: Simd>(simd: S, text: &[u8], delimiter: u8) -> Option<Positions> {
    let (mut found, (whole, rest)) = (Positions::for_text(text), text.as_chunks::<64>());
    let last = last_chunk(rest, delimiter);
    // Each has the bits of the chunk before, whose last byte comes before this chunk's first.
    let (mut quoted, mut field_ends, mut closing) = (0u64, u64::MAX, 0u64);
    let after = |bits: u64, earlier: u64| bits << 1 | earlier >> 63;
    for index in 0..=whole.len() {
        let chunk = whole.get(index).unwrap_or(&last);
        let (quotes, line_ends) = (positions(simd, chunk, b'"'), positions(simd, chunk, b'\n'));
        quoted = after_odd_count(quotes ^ quoted >> 63);
        let (earlier_ends, earlier_closing) = (field_ends, closing);
        field_ends = (line_ends | positions(simd, chunk, delimiter)) & !quoted;
        closing = quotes & !quoted;
        let opens_late = quotes & quoted & !after(field_ends, earlier_ends);
        let closes_early = after(closing, earlier_closing) & !field_ends;
        if opens_late | closes_early | line_ends & quoted != 0 {
            return None;
        }
        found.add(index, field_ends, line_ends);
    }
    Some(found)
}

/// Sets each bit that has an odd number of set bits up to and including itself.
#[inline(always)]
fn after_odd_count(mut bits: u64) -> u64 {
    for shift in [1, 2, 4, 8, 16, 32] {
        bits ^= bits << shift;
    }
    bits
}
