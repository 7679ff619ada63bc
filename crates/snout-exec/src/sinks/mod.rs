//! The stages at which rows stop: they are kept, totalled or written.

mod aggregate;
mod ascending;
mod groups;
mod hash_join;
mod in_order;
mod large_key;
mod leaders;
mod limit;
mod output;
mod shuffle;

use std::iter::{from_fn, once};

pub(crate) use aggregate::Aggregator;
pub(crate) use hash_join::JoinTable;
pub(crate) use in_order::{Consumer, InOrder, Turns};
pub(crate) use limit::{Collector, Spool};
pub(crate) use output::{dump, store, visit};
pub(crate) use shuffle::Shuffler;
use snout_data::Tuple;
use snout_data::batch::Batch;
use snout_storage::{MangledRows, Output};

use crate::fault::Result;
use crate::sort::{Piece, Sorted};
use crate::task::{Batches, Rows, Task, TaskSource};

/// One batch on its way into a sink.
pub(crate) struct Delivery {
    pub turn: usize,
    pub input: usize,
    /// Which of a LOAD's files the rows come from.
    pub file: Option<usize>,
    pub keys: Batch,
    pub rows: Batch,
}

pub(crate) trait Sink<'r>: Sync {
    fn push(&self, delivery: Delivery) -> Result<()>;

    /// As [`Sink::push`], but a STORE also gives the rows that it wrote in a form that does not load back.
    fn push_and_check(&self, delivery: Delivery) -> Result<Option<MangledRows>> {
        self.push(delivery)?;
        Ok(None)
    }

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
    Rows(TaskSource<'r>),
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

/// A task for each piece of whole keys, and after it those that `large` makes of a key that did not fit in it.
/// `watch` sees every piece, in order.
fn tasks_by_key<'r>(
    sorted: Sorted<'r>,
    watch: impl Fn(&Piece) + Send + 'r,
    whole: impl Fn(&Piece) -> Result<Batches> + Clone + Send + 'r,
    large: impl Fn(&mut dyn Iterator<Item = Result<Piece>>) -> Result<TaskSource<'r>> + Send + 'r,
) -> TaskSource<'r> {
    let mut sorted = Some(sorted);
    let mut next = move || -> Result<Option<TaskSource<'r>>> {
        // After a failure the sorted records may stand in the middle of a key, so they are not put back.
        let Some(mut rest) = sorted.take() else { return Ok(None) };
        let Some(mut piece) = rest.next().transpose()? else { return Ok(None) };
        let large_key = rest.large_key(&mut piece);
        watch(&piece);
        let watch_if_read = |piece: &Result<Piece>| piece.iter().for_each(&watch);
        let later = large_key.map(|pieces| large(&mut pieces.inspect(watch_if_read))).transpose()?;
        sorted = Some(rest);
        let whole = whole.clone();
        let first: Task<'r> = Box::new(move |_| whole(&piece));
        Ok(Some(Box::new(once(first).chain(later.into_iter().flatten()))))
    };

    Box::new(from_fn(move || next().unwrap_or_else(|fault| Some(one_task(Err(fault))))).flatten())
}

/// A single task that gives rows, or a fault, that are known already.
fn one_task<'r>(rows: Result<Batch>) -> TaskSource<'r> {
    let task: Task<'r> = Box::new(move |_| Ok(Rows::one(rows?)));
    Box::new(once(task))
}
