//! The units of work that threads take in turn.

use std::iter::once;
use std::rc::Rc;

use snout_data::batch::{Batch, BatchBuilder};
use snout_data::{Tuple, Value};

use crate::fault::Result;
use crate::notes::Notes;
use crate::product::{Factor, Product};
use crate::trace::Mark;

/// The tasks of one pipeline. Threads take the next task one at a time, and run their tasks in parallel.
pub(crate) type TaskSource<'r> = Box<dyn Iterator<Item = Task<'r>> + Send + 'r>;

pub(crate) type Task<'r> = Box<dyn FnOnce(&mut Notes) -> Result<Batches> + Send + 'r>;

pub(crate) type Batches = Box<dyn Iterator<Item = Rows>>;

/// The given rows that one task takes.
const GIVEN_ROWS: usize = 4 << 10;

/// Tasks for rows that are in memory already. They are padded or cut to `width`.
pub(crate) fn given(rows: &[Tuple], width: Option<usize>) -> TaskSource<'_> {
    Box::new(rows.chunks(GIVEN_ROWS).map(move |rows| -> Task<'_> {
        Box::new(move |_| Ok(Rows::of_values(rows.iter().map(|row| &row[..]), width)))
    }))
}

#[derive(Clone)]
pub(crate) struct Rows {
    pub batch: Batch,
    /// For rows that come from a file, the line of each, counted from the start of the task's block.
    pub lines: Option<Rc<[u32]>>,
    /// In a trace, for a batch that has a followed row, the mark of each row.
    pub marks: Option<Rc<[Mark]>>,
}

impl Rows {
    pub(crate) fn new(batch: Batch, lines: Option<Rc<[u32]>>) -> Rows {
        Rows { batch, lines, marks: None }
    }

    pub(crate) fn one(batch: Batch) -> Batches {
        Box::new(once(Rows::new(batch, None)))
    }

    /// One batch of these rows, padded or cut to `width`.
    pub(crate) fn of_values<'a>(rows: impl Iterator<Item = &'a [Value]>, width: Option<usize>) -> Batches {
        let mut batch = BatchBuilder::default();
        for row in rows {
            batch.push_row(row.iter().cloned());
        }
        match width {
            Some(width) => Rows::one(batch.finish().fitted(width)),
            None => Rows::one(batch.finish()),
        }
    }

    pub(crate) fn line(&self, row: u32) -> Option<u32> {
        self.lines.as_ref()?.get(row as usize).copied()
    }

    /// Other rows, each of which comes from one of these.
    pub(crate) fn derive(&self, batch: Batch, parents: &[u32]) -> Rows {
        let lines = self.lines.as_ref().map(|lines| parents.iter().map(|&parent| lines[parent as usize]).collect());
        let marks =
            self.marks.as_ref().map(|marks| parents.iter().map(|&parent| marks[parent as usize].clone()).collect());
        Rows { batch, lines, marks }
    }

    /// The product of factors that have these rows as their parents.
    pub(crate) fn expand(self, factors: Vec<Factor>) -> Batches {
        let factors: Vec<Factor> = factors.into_iter().map(Factor::simplified).collect();
        let len = self.batch.len();
        if factors.iter().all(|factor| factor.ranges.is_none()) {
            let batch = Batch::beside(len, factors.into_iter().map(|factor| factor.rows).collect());
            return Box::new(once(Rows { batch, ..self }));
        }
        Box::new(Product::new(len, factors).map(move |(batch, parents)| self.derive(batch, &parents)))
    }
}
