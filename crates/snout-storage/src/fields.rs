//! The fields of a block of delimited lines.

mod positions;

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use positions::Positions;
use snout_data::batch::{Batch, Buffer, Column, Span, Strings};

use crate::Lines;

/// Where every field of a block is. No field is copied or parsed until its column is asked for.
pub struct Fields {
    buffer: Arc<Buffer>,
    /// Where each field starts, and then where one more would.
    starts: Vec<u32>,
    /// Each line's first field, and then the number of fields.
    lines: Vec<u32>,
    /// Each line's number in its block, where that is not its index.
    numbers: Option<Vec<u32>>,
    /// Whether the fields are those of a CSV file, which lose their quotes and may be empty without being null.
    is_csv: bool,
    may_have_quotes: bool,
    common_width: Option<usize>,
}

impl Fields {
    pub fn find(lines: Lines, delimiter: u8) -> Fields {
        let positions = match &lines.records {
            None => Positions::in_lines(&lines.text, delimiter),
            Some(records) => Positions::in_records(&lines.text, &records.ends, delimiter),
        };
        Fields::new(lines, delimiter, positions, false)
    }

    /// The fields of a CSV file, if each line has at least `width` of them and quotes stand only around whole fields.
    /// Otherwise it gives the lines back.
    pub fn find_quoted(lines: Lines, delimiter: u8, width: usize) -> Result<Fields, Lines> {
        if lines.records.is_some() || matches!(delimiter, b'"' | b'\n') {
            return Err(lines);
        }
        match Positions::in_quoted_lines(&lines.text, delimiter) {
            Some(positions) if positions.lines.windows(2).all(|line| (line[1] - line[0]) as usize >= width) => {
                Ok(Fields::new(lines, delimiter, positions, true))
            }
            _ => Err(lines),
        }
    }

    fn new(Lines { text, records }: Lines, delimiter: u8, positions: Positions, is_csv: bool) -> Fields {
        // A delimiter past ASCII may cut a character in two.
        let buffer = Arc::new(if delimiter.is_ascii() { Buffer::new(text) } else { Buffer::binary(text) });
        let Positions { starts, lines, may_have_quotes } = positions;
        let first_width = lines.get(1).copied().unwrap_or(0);
        let differences =
            lines.iter().zip(&lines[1..]).fold(0, |all, (first, end)| all | ((end - first) ^ first_width));
        let common_width = (first_width > 0 && differences == 0).then_some(first_width as usize);
        Fields {
            buffer,
            starts,
            lines,
            numbers: records.map(|records| records.numbers),
            is_csv,
            may_have_quotes,
            common_width,
        }
    }

    pub fn buffer(&self) -> &Buffer {
        &self.buffer
    }

    /// A line's number in its block, from 0. Lines that were skipped count too.
    pub fn line_number(&self, line: usize) -> u32 {
        match &self.numbers {
            Some(numbers) => numbers[line],
            None => line as u32,
        }
    }

    pub fn line_numbers(&self, lines: Range<usize>) -> Rc<[u32]> {
        match &self.numbers {
            Some(numbers) => numbers[lines].into(),
            None => (lines.start as u32..lines.end as u32).collect(),
        }
    }

    pub fn line_count(&self) -> usize {
        self.lines.len() - 1
    }

    pub fn may_have_quotes(&self) -> bool {
        self.may_have_quotes
    }

    /// The number of fields, if every line has the same.
    pub fn common_width(&self) -> Option<usize> {
        self.common_width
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
        let starts = &self.starts[..];
        if let Some(width) = self.common_width.filter(|width| (index as usize) < *width) {
            let (first, end, index) = (lines[0] as usize, lines[lines.len() - 1] as usize, index as usize);
            let (starts, ends) = (starts[first..end].chunks_exact(width), starts[first + 1..=end].chunks_exact(width));
            return self
                .of_fields(starts.zip(ends).map(|(starts, ends)| Span { start: starts[index], end: ends[index] - 1 }));
        }
        self.of_fields(lines.iter().zip(&lines[1..]).map(|(&first, &end)| {
            let field = (first + index) as usize;
            if field < end as usize { Span { start: starts[field], end: starts[field + 1] - 1 } } else { Span::NULL }
        }))
    }

    #[inline(always)]
    fn of_fields(&self, fields: impl Iterator<Item = Span>) -> Column {
        let bytes = self.buffer.bytes();
        let spans = if self.is_csv {
            fields.map(|span| without_quotes(span, bytes)).collect()
        } else {
            fields.map(|span| if span.start == span.end { Span::NULL } else { span }).collect()
        };
        Column::Bytearrays(Arc::new(Strings { buffer: self.buffer.clone(), spans }))
    }
}

#[inline(always)]
fn without_quotes(field: Span, bytes: &[u8]) -> Span {
    let quotes = u32::from(field.start < field.end && bytes[field.start as usize] == b'"');
    Span { start: field.start + quotes, end: field.end - quotes }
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
