//! Finds the fields of a block of delimited lines, 64 bytes at a time.

use std::ops::Range;
use std::sync::Arc;

use snout_data::batch::{Batch, Buffer, Column, Span, Strings};

use crate::Lines;
use crate::marks::positions;

/// Where every field of a block is. No field is copied or parsed until its column is asked for.
pub struct Fields {
    buffer: Arc<Buffer>,
    /// Where each field starts, and then where one more would.
    starts: Vec<u32>,
    /// Each line's first field, and then the number of fields.
    lines: Vec<u32>,
    /// Each line's number in its block, where that is not its index.
    numbers: Option<Vec<u32>>,
}

impl Fields {
    pub fn find(Lines { text, records }: Lines, delimiter: u8) -> Fields {
        let (starts, lines) = match &records {
            None => Fields::positions_in_lines(&text, delimiter),
            Some(records) => Fields::positions_in_records(&text, &records.ends, delimiter),
        };
        // A delimiter past ASCII may cut a character in two.
        let buffer = if delimiter.is_ascii() { Buffer::new(text) } else { Buffer::binary(text) };
        Fields { buffer: Arc::new(buffer), starts, lines, numbers: records.map(|records| records.numbers) }
    }

    fn positions_in_records(text: &[u8], ends: &[u32], delimiter: u8) -> (Vec<u32>, Vec<u32>) {
        let (mut starts, mut lines, mut start) = (vec![0], vec![0], 0);
        for &end in ends {
            let delimiters = memchr::memchr_iter(delimiter, &text[start as usize..end as usize]);
            starts.extend(delimiters.map(|at| start + at as u32 + 1));
            lines.push(starts.len() as u32);
            start = end + 1;
            starts.push(start);
        }
        (starts, lines)
    }

    fn positions_in_lines(text: &[u8], delimiter: u8) -> (Vec<u32>, Vec<u32>) {
        let mut starts = Vec::with_capacity(text.len() / 6 + 64);
        let mut lines = Vec::with_capacity(text.len() / 48 + 2);
        starts.push(0);
        lines.push(0);
        let (whole, rest) = text.as_chunks::<64>();
        let mut last = [if delimiter == b'x' { b'y' } else { b'x' }; 64];
        last[..rest.len()].copy_from_slice(rest);
        for (index, chunk) in whole.iter().chain([&last]).enumerate() {
            let mut line_ends = positions(chunk, b'\n');
            let field_ends = line_ends | positions(chunk, delimiter);
            while line_ends != 0 {
                let earlier = field_ends & (line_ends - 1) & !line_ends;
                lines.push(starts.len() as u32 + earlier.count_ones());
                line_ends &= line_ends - 1;
            }
            push_positions(field_ends, index as u32 * 64 + 1, &mut starts);
        }
        (starts, lines)
    }

    pub fn buffer(&self) -> &Buffer {
        &self.buffer
    }

    /// A line's number in its block, from 0. Lines that were skipped count too.
    #[inline]
    pub fn line_number(&self, line: usize) -> u32 {
        match &self.numbers {
            Some(numbers) => numbers[line],
            None => line as u32,
        }
    }

    pub fn line_count(&self) -> usize {
        self.lines.len() - 1
    }

    /// The number of fields on each line.
    pub fn widths(&self) -> impl Iterator<Item = u32> + Clone {
        self.lines.windows(2).map(|pair| pair[1] - pair[0])
    }

    pub fn line(&self, line: usize) -> impl Iterator<Item = &[u8]> + Clone {
        let starts = &self.starts[self.lines[line] as usize..=self.lines[line + 1] as usize];
        starts.windows(2).map(|pair| &self.buffer.bytes()[pair[0] as usize..pair[1] as usize - 1])
    }

    /// Whether a field of the line starts with a quote and does not end with one of its own.
    pub fn opens_quote(&self, line: usize) -> bool {
        self.line(line)
            .any(|field| field.starts_with(b"\"") && !matches!(field, [_, .., before, b'"'] if *before != b'"'))
    }

    /// Some lines as rows of bytearrays, in which an empty field is null and so is a column that is not `needed`.
    /// With a `width`, the rows are padded or cut to it.
    pub fn batch(&self, lines: Range<usize>, width: Option<usize>, needed: impl Fn(usize) -> bool) -> Batch {
        let lines = &self.lines[lines.start..=lines.end];
        if let Some(width) = width {
            return Batch::new(lines.len() - 1, self.columns(lines, width, needed));
        }
        let widths: Vec<u32> = lines.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let widest = widths.iter().copied().max().unwrap_or(0);
        Batch::ragged(widths, self.columns(lines, widest as usize, needed))
    }

    fn columns(&self, lines: &[u32], width: usize, needed: impl Fn(usize) -> bool) -> Vec<Column> {
        let mut columns = Vec::with_capacity(width);
        for index in 0..width {
            columns.push(if needed(index) { self.column(lines, index as u32) } else { Column::NULL });
        }
        columns
    }

    fn column(&self, lines: &[u32], index: u32) -> Column {
        let spans = lines.windows(2).map(|line| {
            let field = line[0] + index;
            if field >= line[1] {
                return Span::NULL;
            }
            let span = Span { start: self.starts[field as usize], end: self.starts[field as usize + 1] - 1 };
            if span.start == span.end { Span::NULL } else { span }
        });
        Column::Bytearrays(Arc::new(Strings { buffer: self.buffer.clone(), spans: spans.collect() }))
    }
}

/// Writes eight positions at a time and then drops the excess, since a loop over the bits would be mispredicted.
#[inline(always)]
fn push_positions(mut bits: u64, base: u32, out: &mut Vec<u32>) {
    let len = out.len() + bits.count_ones() as usize;
    while bits != 0 {
        out.extend((0..8).map(|_| {
            let position = base + bits.trailing_zeros();
            bits &= bits.wrapping_sub(1);
            position
        }));
    }
    out.truncate(len);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_what_splitting_finds() {
        let text: String =
            (0..90).map(|line| format!("{}{}\n", "é,".repeat(line % 40), ",".repeat(line % 7))).collect();
        let fields = Fields::find(Lines { text: text.clone().into_bytes(), records: None }, b',');
        assert_eq!(fields.line_count(), 90);
        for (index, line) in text.lines().enumerate() {
            assert!(fields.line(index).eq(line.split(',').map(str::as_bytes)), "line {index}");
        }
    }
}
