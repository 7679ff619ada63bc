//! Turns a block of a file into rows of the LOAD's width, before any cast.

use std::ops::Range;

use memchr::memchr_iter;
use snout_data::batch::{Batch, BatchBuilder, Column};
use snout_data::{Schema, Value};
use snout_plan::NodeId;
use snout_storage::{Delimited, Fields, InputFile, LineFormat, Tag};

use super::doubts::doubt;
use crate::fault::{Fault, Result};
use crate::graph::Load;
use crate::notes::Notes;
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

    pub(super) fn delimited(self, format: &Delimited, text: Vec<u8>, is_first: bool, notes: &mut Notes) -> Batches {
        let fields = Fields::find(text, format.delimiter);
        notes.block(self.file, fields.line_count());
        let tag = format.tag.map(|tag| match tag {
            Tag::FileName => self.input().path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            Tag::Path => self.input().uri(),
        });
        let tags = usize::from(tag.is_some());
        let columns = self.schema.map(|schema| schema.get(tags..).unwrap_or_default());
        if let Some(columns) = columns {
            let is_short = |width: &u32| (*width as usize) < columns.len();
            if let Some(first) = fields.widths().position(|width| is_short(&width)) {
                notes.short_rows(self.statement, columns.len(), fields.widths().filter(is_short).count(), first);
            }
            let doubt = is_first.then(|| doubt(&fields, columns, format.delimiter, &self.input().path));
            notes.doubts.extend(doubt.flatten().map(|doubt| (notes.task, doubt)));
        }
        let width = columns.map(<[_]>::len);
        let batches = cut(&fields, width).into_iter().map(|lines| {
            let batch = fields.batch(lines.clone(), width, |index| self.load.needed.has(index + tags));
            let tag = tag.iter().map(|tag| Column::Constant(Value::Bytearray(tag.as_bytes().into())));
            let batch = Batch::beside(lines.len(), vec![Batch::new(lines.len(), tag.collect()), batch]);
            Rows { batch, lines: Some((lines.start as u32..lines.end as u32).collect()) }
        });
        Box::new(batches.collect::<Vec<_>>().into_iter())
    }

    pub(super) fn lines(self, format: &dyn LineFormat, text: &[u8], notes: &mut Notes) -> Result<Batches> {
        notes.block(self.file, memchr_iter(b'\n', text).count());
        let (mut rows, mut row, mut start) = (Gathered::default(), Vec::new(), 0);
        for (end, line) in memchr_iter(b'\n', text).zip(0..) {
            if format.parse(&text[start..end], &mut row).map_err(|error| Fault::from(error).at(line))? {
                rows.push(self.load, &mut row, line);
            }
            row.clear();
            start = end + 1;
        }
        Ok(rows.finish(self.load))
    }
}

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
}

impl Gathered {
    pub(super) fn len(&self) -> usize {
        self.lines.len()
    }

    /// Empties the row.
    pub(super) fn push(&mut self, load: &Load, row: &mut Vec<Value>, line: u32) {
        self.rows.push_row(row.drain(..).take(load.width.unwrap_or(usize::MAX)));
        self.lines.push(line);
    }

    pub(super) fn finish(self, load: &Load) -> Batches {
        let batch = self.rows.finish();
        let batch = if let Some(width) = load.width { batch.fitted(width) } else { batch };
        Box::new(std::iter::once(Rows { batch, lines: Some(self.lines.into()) }))
    }
}
