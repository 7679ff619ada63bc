//! Turns a block of a file into rows of the LOAD's width, before any cast.

use std::ops::Range;

use snout_data::batch::{Batch, BatchBuilder, Column};
use snout_data::{Schema, Type, Value, zone_warning};
use snout_plan::NodeId;
use snout_storage::{Delimited, Fields, InputFile, LineFormat, Lines, Loader, Parsed, Row, Tag};

use super::doubts::{self, DelimitedBlock, Doubt};
use crate::fault::{Fault, Result};
use crate::graph::{Load, Need};
use crate::mishap::{LineFault, Mishap, Searcher, Unmatched, excerpt};
use crate::notes::Notes;
use crate::pig_bugs::loads_extra_fields;
use crate::task::{Batches, Rows};

/// One very wide row among narrow ones ends a batch, which would otherwise give them all its number of columns.
const MOST_CELLS: usize = 1 << 20;

#[derive(Clone, Copy)]
pub(super) struct Parser<'r> {
    pub load: &'r Load,
    pub statement: NodeId,
    pub schema: Option<&'r Schema>,
    pub file: usize,
}

impl Parser<'_> {
    pub(super) fn input(&self) -> &InputFile {
        &self.load.files()[self.file]
    }

    pub(super) fn unreadable(&self, fault: Fault) -> Fault {
        fault.during(format_args!("cannot read {}", self.input().path.display()))
    }

    pub(super) fn in_file(&self, loss: &str) -> String {
        format!("in {}, {loss}", self.input().path.display())
    }

    /// Pads or cuts the rows that a format has given to the LOAD's width.
    pub(super) fn fitted(&self, batch: Batch, notes: &mut Notes) -> Batch {
        let batch = if let Some(width) = self.load.width { batch.fitted(width) } else { batch };
        for (field, column) in self.schema.iter().flat_map(|schema| schema.iter()).zip(batch.columns()) {
            if field.ty == Type::DateTime
                && let Some(warning) = zone_warning(&column.values(batch.len()))
            {
                notes.add(self.statement, Mishap::OutdatedZone(warning), 1, None);
            }
        }
        batch
    }

    pub(super) fn note(&self, doubt: Option<Doubt>, notes: &mut Notes) {
        if let Some(Doubt { mishap, count, first_line }) = doubt {
            notes.add(self.statement, mishap, count as u64, Some(first_line));
        }
    }

    pub(super) fn doubt_about_file(&self, loader: &Loader, start: &Lines) -> Option<Doubt> {
        let tags = usize::from(matches!(loader, Loader::Delimited(Delimited { tag: Some(_), .. })));
        let columns = self.schema.map(|schema| schema.get(tags..).unwrap_or_default());
        doubts::about_file(start, loader.columns(), columns)
    }

    pub(super) fn delimited(self, format: &Delimited, lines: Lines, is_first: bool, notes: &mut Notes) -> Batches {
        let known_count = lines.known_count();
        let fields = Fields::find(lines, format.delimiter);
        notes.set_line_count(known_count.unwrap_or(fields.line_count()));
        let tag = format.tag.map(|tag| self.tag_value(tag));
        let tags = usize::from(tag.is_some());
        let width = self.schema.map(|schema| schema.len().saturating_sub(tags));
        let is_needed = |index| self.load.needed.has(index + tags);
        let block = DelimitedBlock { fields: &fields, delimiter: format.delimiter, width, is_needed: &is_needed };
        self.note(block.short_rows(), notes);
        self.note(block.long_rows(), notes);
        if self.load.needed == Need::All && loads_extra_fields(self.load) {
            self.note(block.extra_fields(), notes);
        }
        self.note(block.undecodable(), notes);
        match block.cut_quotes() {
            None if is_first => self.note(block.kept_quotes(), notes),
            doubt => self.note(doubt, notes),
        }
        let mut batches = Vec::new();
        for lines in cut(&fields, width) {
            let tag_columns = Batch::new(lines.len(), tag.iter().cloned().map(Column::Constant).collect());
            let batch = Batch::beside(lines.len(), vec![tag_columns, fields.batch(lines.clone(), width, is_needed)]);
            batches.push(Rows::new(batch, Some(fields.line_numbers(lines))));
        }
        Box::new(batches.into_iter())
    }

    fn tag_value(&self, tag: Tag) -> Value {
        let text = match tag {
            Tag::FileName => self.input().path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            Tag::Path => self.input().uri(),
        };
        Value::Bytearray(text.as_bytes().into())
    }

    pub(super) fn lines(self, format: &dyn LineFormat, lines: Lines, notes: &mut Notes) -> Result<Batches> {
        let is_later_file = self.load.files()[..self.file].iter().any(|file| file.size > 0);
        let format = if is_later_file { format.for_later_files().unwrap_or(format) } else { format };
        let (Some(width), Some(delimiter)) = (self.load.width, format.quoted_delimiter(&lines)) else {
            return self.line_by_line(format, &lines, notes);
        };
        let fields = match Fields::find_quoted(lines, delimiter, width) {
            Ok(fields) => fields,
            Err(lines) => return self.line_by_line(format, &lines, notes),
        };
        let all = 0..fields.line_count();
        notes.set_line_count(all.len());
        let block = DelimitedBlock { fields: &fields, delimiter, width: None, is_needed: &|_| true };
        self.note(block.undecodable(), notes);
        let batch = fields.batch(all.clone(), Some(width), |index| self.load.needed.has(index));
        Ok(Box::new(std::iter::once(Rows::new(batch, Some(fields.line_numbers(all))))))
    }

    fn line_by_line(self, format: &dyn LineFormat, lines: &Lines, notes: &mut Notes) -> Result<Batches> {
        notes.set_line_count(lines.count());
        let (mut rows, needed) = (Gathered::default(), super::needed_columns(self.load));
        let layout = format.columns();
        let mut misread: Option<Doubt> = None;
        for (number, line) in lines.iter() {
            let mut row = Row::in_batch(&mut rows.rows, needed.as_deref());
            let parsed = format.parse(line, &mut row).map_err(|error| Fault::from(error).at(number))?;
            let width = row.width();
            // CSVLoader gives no field after a last comma, which loses nothing.
            if let (Some(layout), Parsed::Row) = (layout, parsed) {
                rows.check_width(self.load, width + usize::from(line.ends_with(&[layout.delimiter])), number);
            }
            if parsed.is_row() {
                rows.rows.end_row(width.min(self.load.width.unwrap_or(usize::MAX)));
                rows.lines.push(number);
            }
            if !matches!(parsed, Parsed::MisreadRow | Parsed::Lost) {
                continue;
            }
            if let Some(doubt) = &mut misread {
                doubt.count += 1;
            } else if let Some(text) = format.misreading(line) {
                let mishap = Mishap::MisreadLine { fault: LineFault::Format, text };
                misread = Some(Doubt { mishap, count: 1, first_line: number });
            }
        }
        self.note(misread, notes);
        self.note(Doubt::in_lines(lines.undecodable().into_iter(), doubts::not_utf_8), notes);
        if let Some(pattern) = format.pattern() {
            self.note_pattern(pattern, lines, rows.len() > 0, notes);
        }
        Ok(rows.finish(self, notes))
    }

    fn note_pattern(&self, pattern: &str, lines: &Lines, has_matched: bool, notes: &mut Notes) {
        if has_matched {
            notes.matched.insert((self.statement, pattern.to_owned()));
        } else if let Some((first_line, line)) = lines.iter().find(|(_, line)| !line.is_empty()) {
            let (pattern, value) = (pattern.to_owned(), excerpt(&Value::Bytearray(line.into())));
            let unmatched = Unmatched { pattern, searcher: Searcher::Loader, value, is_near_miss: false };
            self.note(Some(Doubt { mishap: Mishap::Unmatched(unmatched), count: lines.count(), first_line }), notes);
        }
    }
}

/// Divides the lines into batches of at most about [`MOST_CELLS`] cells. Rows that have a schema need only one.
fn cut(fields: &Fields, width: Option<usize>) -> Vec<Range<usize>> {
    let (mut ranges, mut start) = (Vec::new(), 0);
    if width.is_none() {
        let mut widest = 0;
        for (line, own) in fields.widths().enumerate() {
            widest = widest.max(own as usize);
            if line > start && widest * (line - start) > MOST_CELLS {
                ranges.push(start..line);
                (start, widest) = (line, own as usize);
            }
        }
    }
    ranges.push(start..fields.line_count());
    ranges
}

/// Rows that a format gives one at a time.
#[derive(Default)]
pub(super) struct Gathered {
    rows: BatchBuilder,
    lines: Vec<u32>,
    short_lines: Vec<u32>,
}

impl Gathered {
    pub(super) fn len(&self) -> usize {
        self.lines.len()
    }

    /// Remembers a line that has fewer fields than the schema.
    pub(super) fn check_width(&mut self, load: &Load, fields: usize, line: u32) {
        if load.width.is_some_and(|width| fields < width) {
            self.short_lines.push(line);
        }
    }

    /// Empties the row.
    pub(super) fn push(&mut self, load: &Load, row: &mut Vec<Value>, line: u32) {
        self.rows.push_row(row.drain(..).take(load.width.unwrap_or(usize::MAX)));
        self.lines.push(line);
    }

    pub(super) fn finish(self, parser: Parser<'_>, notes: &mut Notes) -> Batches {
        let expected = parser.load.width.unwrap_or(0);
        parser.note(Doubt::in_lines(self.short_lines.into_iter(), || Mishap::ShortRow { expected }), notes);
        let batch = parser.fitted(self.rows.finish(), notes);
        Box::new(std::iter::once(Rows::new(batch, Some(self.lines.into()))))
    }
}
