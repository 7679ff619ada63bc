//! Totals by key, and DISTINCT.
//!
//! Each key belongs to one table, which takes its rows in input order, so a floating sum is that of a plain loop.
//! Once memory is short the tables take no new keys: those rows are sorted, spilling, and totalled afterwards.

use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;
use rayon::prelude::*;
use snout_data::Value;
use snout_data::batch::{Batch, BatchBuilder};
use snout_functions::Accumulators;

use super::in_order::{Consumer, InOrder};
use super::{Delivery, Outcome, Sink, Turns, one_task, tasks_by_key};
use crate::context::Context;
use crate::encoding::{KeyForm, KeyWidth, Keys, RowEncoder, are_reversible, decode_key_cells, decode_row};
use crate::fault::Result;
use crate::graph::{Aggregation, ExprOp, Need, Total};
use crate::key_table::{KeyTable, MISSING, Probes};
use crate::memory::Reservation;
use crate::sort::{Piece, Records, Sorter, Ties};
use crate::task::Rows;

// The first byte of a payload. The totals or one row's arguments follow, and then any cells that the key does not tell.
const FINISHED: u8 = 0;
const UNADDED: u8 = 1;

const MOST_TABLES: usize = 8;
const MOST_KEYS: usize = 1 << 31;
const KEYS_PER_CHUNK: usize = 8 << 10;

pub(crate) struct Aggregator<'r> {
    context: &'r Context<'r>,
    totals: &'r [Total],
    form: KeyForm<'static>,
    width: KeyWidth,
    tables: Vec<InOrder<Table<'r>>>,
    sorter: Arc<Mutex<Sorter<'r>>>,
}

struct Prepared {
    probes: Probes,
    /// `None` where the keys can be decoded.
    key_cells: Option<Batch>,
    rows: Batch,
}

struct Table<'r> {
    totals: &'r [Total],
    keys: KeyTable,
    /// The cells of each key, encoded, and where each ends.
    cells: Vec<u8>,
    cell_ends: Vec<usize>,
    /// One for each total.
    accumulators: Vec<Accumulators>,
    reservation: Reservation<'r>,
    is_full: bool,
    sorter: Arc<Mutex<Sorter<'r>>>,
}

impl<'r> Aggregator<'r> {
    pub(crate) fn new(aggregation: &'r Aggregation, context: &'r Context<'r>) -> Aggregator<'r> {
        let (totals, sorter) = (&aggregation.totals[..], Arc::new(Mutex::new(Sorter::new(context, Ties::FirstFirst))));
        let mut tables = Vec::new();
        for _ in 0..context.threads().min(MOST_TABLES) {
            tables.push(InOrder::new(Table::new(totals, context, sorter.clone()), context.threads()));
        }
        let with_width = aggregation.keys.iter().any(|key| matches!(key.kind, ExprOp::Rest(_)));
        let by_utf8 = aggregation.keys.len() == 1 && !with_width;
        let form = KeyForm { nulls_last: true, by_utf8, with_width, ..KeyForm::default() };
        let width = if with_width { KeyWidth::InKey } else { KeyWidth::Fixed(aggregation.keys.len()) };
        Aggregator { context, totals, form, width, tables, sorter }
    }
}

impl<'r> Sink<'r> for Aggregator<'r> {
    fn push(&self, Delivery { turn, keys: key_cells, rows, .. }: Delivery) -> Result<()> {
        let probes = Probes::new(Keys::new(&key_cells, self.form, 0));
        let is_told_by_key = are_reversible(&key_cells);
        let prepared = Arc::new(Prepared { probes, key_cells: (!is_told_by_key).then_some(key_cells), rows });
        for (index, table) in self.tables.iter().enumerate() {
            let share = prepared.probes.share(index, self.tables.len());
            if !share.is_empty() {
                table.push(turn, (prepared.clone(), share))?;
            }
        }
        Ok(())
    }

    fn turns(&self) -> Vec<&dyn Turns> {
        self.tables.iter().map(|table| table as _).collect()
    }

    fn finish(self: Box<Self>) -> Result<Outcome<'r>> {
        let Aggregator { context, totals, width, tables, sorter, .. } = *self;
        let tables: Vec<Table<'r>> = tables.into_iter().map(InOrder::into_consumer).collect();
        let pool = if tables[0].keys.len() > KEYS_PER_CHUNK { context.pool() } else { None };
        match pool {
            Some(pool) => pool.install(|| tables.into_par_iter().try_for_each(Table::finish))?,
            None => tables.into_iter().try_for_each(Table::finish)?,
        }
        let sorter = std::mem::replace(&mut *sorter.lock(), Sorter::new(context, Ties::FirstFirst));
        Ok(Outcome::Rows(tasks_by_key(
            sorter.finish(true)?,
            |_| (),
            move |piece| results(piece, totals, width).map(Rows::one),
            move |pieces| Ok(one_task(Ok(large_result(pieces, totals, width)?))),
        )))
    }
}

impl Consumer for Table<'_> {
    /// A batch, and those of its rows whose keys belong to this table.
    type Item = (Arc<Prepared>, Vec<u32>);

    fn consume(&mut self, (prepared, mut share): Self::Item) -> Result<()> {
        let Prepared { probes, key_cells, rows } = &*prepared;
        let key_cells = key_cells.as_ref().map(|cells| RowEncoder::new(cells, &Need::All));
        let mut numbers = self.keys.number_each(probes, &share, |row| {
            if !self.is_full {
                write_cells(key_cells.as_ref(), row, &mut self.cells);
                self.cell_ends.push(self.cells.len());
            }
            !self.is_full
        });
        let mut unadded = Vec::new();
        if self.is_full {
            let mut is_missing = numbers.iter().map(|&number| number == MISSING);
            unadded = share.extract_if(.., |_| is_missing.next() == Some(true)).collect();
            numbers.retain(|&number| number != MISSING);
        }
        for accumulators in &mut self.accumulators {
            accumulators.grow(self.keys.len());
        }
        add(self.totals, rows, share.iter().copied().zip(numbers.iter().copied()), &mut self.accumulators)?;
        let totals: usize = self.accumulators.iter().map(Accumulators::byte_len).sum();
        let own = self.cells.len() + size_of_val(&self.cell_ends[..]) + totals;
        self.reservation.set(self.keys.byte_len() + 2 * own);
        self.is_full |= self.reservation.is_over(2) || self.keys.len() > MOST_KEYS;
        if unadded.is_empty() {
            return Ok(());
        }
        self.sort_for_later(&unadded, &probes.keys, key_cells.as_ref(), rows)
    }
}

impl<'r> Table<'r> {
    fn new(totals: &'r [Total], context: &'r Context<'r>, sorter: Arc<Mutex<Sorter<'r>>>) -> Table<'r> {
        Table {
            totals,
            keys: KeyTable::new(),
            cells: Vec::new(),
            cell_ends: vec![0],
            accumulators: start(totals, 0),
            reservation: context.memory.reserve(),
            is_full: false,
            sorter,
        }
    }

    /// Hands the sorter the rows whose keys found no room in the table.
    fn sort_for_later(
        &self,
        unadded: &[u32],
        keys: &Keys,
        key_cells: Option<&RowEncoder<'_>>,
        rows: &Batch,
    ) -> Result<()> {
        let arguments = if self.totals.is_empty() { Batch::new(rows.len(), Vec::new()) } else { rows.clone() };
        let (arguments, mut records) = (RowEncoder::new(&arguments, &Need::All), Records::default());
        for row in unadded.iter().map(|&row| row as usize) {
            records.push_keyed(keys.get(row), |out| {
                out.push(UNADDED);
                arguments.write(row, out);
                write_cells(key_cells, row, out);
            })?;
        }
        self.sorter.lock().add(records.trimmed())
    }

    /// Hands the sorter each key with its totals.
    fn finish(self) -> Result<()> {
        for first in (0..self.keys.len()).step_by(KEYS_PER_CHUNK) {
            let keys = first..self.keys.len().min(first + KEYS_PER_CHUNK);
            let results = results_of(&self.accumulators, keys.clone());
            let (results, mut records) = (RowEncoder::new(&results, &Need::All), Records::default());
            for key in keys {
                records.push_keyed(self.keys.key(key), |out| {
                    out.push(FINISHED);
                    results.write(key - first, out);
                    out.extend_from_slice(&self.cells[self.cell_ends[key]..self.cell_ends[key + 1]]);
                })?;
            }
            self.sorter.lock().add(records.trimmed())?;
        }
        Ok(())
    }
}

fn write_cells(key_cells: Option<&RowEncoder<'_>>, row: usize, out: &mut Vec<u8>) {
    if let Some(key_cells) = key_cells {
        key_cells.write(row, out);
    }
}

fn start(totals: &[Total], keys: usize) -> Vec<Accumulators> {
    totals.iter().map(|total| Accumulators::new(total.aggregate, keys)).collect()
}

/// Adds rows, each of which is paired with the number of its key.
fn add(
    totals: &[Total],
    rows: &Batch,
    pairs: impl Iterator<Item = (u32, u32)> + Clone,
    accumulators: &mut [Accumulators],
) -> Result<()> {
    for (total, accumulators) in totals.iter().zip(accumulators) {
        let column = rows.column(total.column);
        match total.only_where.map(|condition| rows.column(condition)) {
            None => accumulators.add(&column, pairs.clone())?,
            Some(condition) => {
                let holds = |&(row, _): &(u32, u32)| matches!(condition.value(row as usize), Value::Boolean(true));
                accumulators.add(&column, pairs.clone().filter(holds))?;
            }
        }
    }
    Ok(())
}

fn results_of(accumulators: &[Accumulators], keys: Range<usize>) -> Batch {
    Batch::new(keys.len(), accumulators.iter().map(|accumulators| accumulators.results(keys.clone())).collect())
}

/// The cells and totals of one key that came after the tables were full, and has many rows.
fn large_result(pieces: &mut dyn Iterator<Item = Result<Piece>>, totals: &[Total], width: KeyWidth) -> Result<Batch> {
    let mut accumulators = start(totals, 1);
    let mut key = BatchBuilder::default();
    for piece in pieces {
        let mut rows = BatchBuilder::default();
        for record in piece?.records() {
            let mut bytes = &record.payload()[1..];
            decode_row(&mut bytes, &mut rows);
            if key.is_empty() {
                decode_key_cells(record.key(), bytes, width, &mut key);
            }
        }
        let pairs = (0..rows.len() as u32).map(|row| (row, 0));
        add(totals, &rows.finish(), pairs, &mut accumulators)?;
    }
    Ok(Batch::beside(1, vec![key.finish(), results_of(&accumulators, 0..1)]))
}

/// Each key's cells and totals.
fn results(piece: &Piece, totals: &[Total], width: KeyWidth) -> Result<Batch> {
    let [mut keys, mut finished, mut unadded]: [BatchBuilder; 3] = Default::default();
    let (mut found, mut was_finished, mut late_keys) = (Vec::new(), Vec::new(), 0);
    piece.each_record(|record, starts_group| {
        let (is_finished, mut bytes) = (record.payload()[0] == FINISHED, &record.payload()[1..]);
        if starts_group {
            was_finished.push(is_finished);
            late_keys += u32::from(!is_finished);
        }
        if !is_finished {
            found.push((unadded.len() as u32, late_keys - 1));
        }
        decode_row(&mut bytes, if is_finished { &mut finished } else { &mut unadded });
        if starts_group {
            decode_key_cells(record.key(), bytes, width, &mut keys);
        }
    });
    let (keys, finished) = (keys.finish(), finished.finish());
    if totals.is_empty() {
        return Ok(keys);
    }
    if late_keys == 0 {
        return Ok(Batch::beside(keys.len(), vec![keys, finished]));
    }
    // A late key came after the tables were full, so its rows are added only now.
    let mut accumulators = start(totals, late_keys as usize);
    add(totals, &unadded.finish(), found.into_iter(), &mut accumulators)?;
    let (mut early, mut late) = (0..finished.len() as u32, finished.len() as u32..);
    let order: Vec<u32> =
        was_finished.iter().filter_map(|&is_early| if is_early { early.next() } else { late.next() }).collect();
    let all = Batch::end_to_end(&[finished, results_of(&accumulators, 0..late_keys as usize)]);
    Ok(Batch::beside(keys.len(), vec![keys, all.take(&order)]))
}
