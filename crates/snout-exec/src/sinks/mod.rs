//! The steps at which rows stop: they are kept, totalled or written.

mod aggregate;
mod hash_join;
mod in_order;
mod key_table;
mod limit;
mod output;
mod shuffle;

pub(crate) use aggregate::Aggregator;
pub(crate) use hash_join::JoinTable;
pub(crate) use in_order::{Consumer, InOrder, Turns};
pub(crate) use limit::{Collector, Spool};
pub(crate) use output::{dump, store};
pub(crate) use shuffle::Shuffler;
use snout_data::Tuple;
use snout_data::batch::Batch;
use snout_storage::Output;

use crate::fault::Result;
use crate::sort::{Piece, Sorted};
use crate::task::{Batches, Source, Task};

/// One batch on its way into a sink.
pub(crate) struct Delivery {
    pub turn: usize,
    pub input: usize,
    pub keys: Batch,
    pub rows: Batch,
}

pub(crate) trait Sink<'r>: Sync {
    fn push(&self, delivery: Delivery) -> Result<()>;

    fn turns(&self) -> Vec<&dyn Turns>;

    /// Whether more rows would change nothing.
    fn is_satisfied(&self) -> bool {
        false
    }

    /// Gives up the rows of a join so far as a table, if it would fit in memory.
    fn take_table(&mut self) -> Option<JoinTable<'r>> {
        None
    }

    fn finish(self: Box<Self>) -> Result<Outcome<'r>>;
}

pub(crate) enum Outcome<'r> {
    Rows(Source<'r>),
    Collected(Vec<Tuple>),
    /// Complete, and yet to be committed.
    Written(Output),
    Printed,
}

/// A task for each piece. `prepare` sees the pieces in order, and what it gives is run in parallel.
fn tasks<'r, Work>(sorted: Sorted<'r>, mut prepare: impl FnMut(Piece) -> Work + Send + 'r) -> Outcome<'r>
where
    Work: FnOnce() -> Result<Batches> + Send + 'r,
{
    Outcome::Rows(Box::new(sorted.map(move |piece| -> Task<'r> {
        let work = piece.map(&mut prepare);
        Box::new(move |_| work?())
    })))
}
