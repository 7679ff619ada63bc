//! Sinks that keep rows in their order.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use snout_data::Tuple;
use snout_data::batch::Batch;

use super::in_order::{Consumer, InOrder};
use super::{Delivery, Outcome, Sink, Turns, shuffle, tasks};
use crate::context::Context;
use crate::encoding::RowEncoder;
use crate::fault::Result;
use crate::graph::Need;
use crate::sort::{Records, Sorter, Ties};
use crate::task::Rows;

/// Keeps the first rows for a LIMIT, or all of them until the scalars that they wait for are known.
pub(crate) struct Spool<'r> {
    kept: InOrder<Kept<'r>>,
    is_full: Arc<AtomicBool>,
}

struct Kept<'r> {
    sorter: Sorter<'r>,
    room: usize,
    is_full: Arc<AtomicBool>,
}

impl<'r> Spool<'r> {
    pub(crate) fn new(limit: usize, context: &'r Context<'r>) -> Spool<'r> {
        let is_full = Arc::new(AtomicBool::new(limit == 0));
        let kept = Kept { sorter: Sorter::new(context, Ties::FirstFirst), room: limit, is_full: is_full.clone() };
        Spool { kept: InOrder::new(kept, context.threads()), is_full }
    }
}

impl Consumer for Kept<'_> {
    type Item = Records;

    fn consume(&mut self, mut records: Records) -> Result<()> {
        records.truncate(self.room);
        self.room -= records.len();
        self.is_full.store(self.room == 0, Ordering::Relaxed);
        self.sorter.add(records)
    }
}

impl<'r> Sink<'r> for Spool<'r> {
    fn push(&self, Delivery { turn, rows, .. }: Delivery) -> Result<()> {
        if self.is_satisfied() {
            return Ok(());
        }
        let (encoder, mut records) = (RowEncoder::new(&rows, &Need::All), Records::for_rows(rows.len()));
        for row in 0..rows.len() {
            records.push_keyed(&[], |out| {
                out.push(0);
                encoder.write(row, out);
            })?;
        }
        self.kept.push(turn, records.trimmed())
    }

    fn turns(&self) -> Vec<&dyn Turns> {
        vec![&self.kept]
    }

    fn is_satisfied(&self) -> bool {
        self.is_full.load(Ordering::Relaxed)
    }

    fn finish(self: Box<Self>) -> Result<Outcome<'r>> {
        Ok(tasks(self.kept.into_consumer().sorter.finish(false)?, |piece| move || Ok(Rows::one(shuffle::rows(&piece)))))
    }
}

/// Keeps the few rows of a preview or a scalar as tuples.
pub(crate) struct Collector(InOrder<Vec<Tuple>>);

impl Collector {
    pub(crate) fn new(context: &Context<'_>) -> Collector {
        Collector(InOrder::new(Vec::new(), context.threads()))
    }
}

impl Consumer for Vec<Tuple> {
    type Item = Batch;

    fn consume(&mut self, rows: Batch) -> Result<()> {
        self.extend((0..rows.len()).map(|row| rows.row(row).collect::<Tuple>()));
        Ok(())
    }
}

impl<'r> Sink<'r> for Collector {
    fn push(&self, delivery: Delivery) -> Result<()> {
        self.0.push(delivery.turn, delivery.rows)
    }

    fn turns(&self) -> Vec<&dyn Turns> {
        vec![&self.0]
    }

    fn finish(self: Box<Self>) -> Result<Outcome<'r>> {
        Ok(Outcome::Collected(self.0.into_consumer()))
    }
}
