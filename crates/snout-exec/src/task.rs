//! The units of work that threads take in turn.

use std::iter::once;
use std::rc::Rc;

use snout_data::batch::Batch;

use crate::fault::Result;
use crate::notes::Notes;
use crate::product::{Factor, Product};

/// Taking the next task is the only part that threads do one at a time.
pub(crate) type Source<'r> = Box<dyn Iterator<Item = Task<'r>> + Send + 'r>;

pub(crate) type Task<'r> = Box<dyn FnOnce(&mut Notes) -> Result<Batches> + Send + 'r>;

pub(crate) type Batches = Box<dyn Iterator<Item = Rows>>;

#[derive(Clone)]
pub(crate) struct Rows {
    pub batch: Batch,
    /// For rows that come from a file, the line of each, counted from the start of the task's block.
    pub lines: Option<Rc<[u32]>>,
}

impl Rows {
    pub(crate) fn one(batch: Batch) -> Batches {
        Box::new(once(Rows { batch, lines: None }))
    }

    pub(crate) fn line(&self, row: u32) -> Option<u32> {
        self.lines.as_ref()?.get(row as usize).copied()
    }

    /// Other rows, each of which comes from one of these.
    pub(crate) fn derive(&self, batch: Batch, parents: &[u32]) -> Rows {
        let lines = self.lines.as_ref().map(|lines| parents.iter().map(|&parent| lines[parent as usize]).collect());
        Rows { batch, lines }
    }

    /// The product of factors that have these rows as their parents.
    pub(crate) fn expand(self, factors: Vec<Factor>) -> Batches {
        let len = self.batch.len();
        if factors.iter().all(|factor| factor.ranges.is_none()) {
            let batch = Batch::beside(len, factors.into_iter().map(|factor| factor.rows).collect());
            return Box::new(once(Rows { batch, ..self }));
        }
        Box::new(Product::new(len, factors).map(move |(batch, parents)| self.derive(batch, &parents)))
    }
}
