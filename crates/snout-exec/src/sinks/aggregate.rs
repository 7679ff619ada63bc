//! Totals by key, and DISTINCT.
//!
//! Each key belongs to one table, which takes its rows in input order, so a floating sum is that of a plain loop.
//! Once memory is short the tables take no new keys: those rows are sorted, spilling, and totalled afterwards.

use std::sync::Arc;

use parking_lot::Mutex;
use rayon::prelude::*;
use snout_data::Value;
use snout_data::batch::{Batch, BatchBuilder, Column};
use snout_functions::Accumulator;

use super::in_order::{Consumer, InOrder};
use super::{Delivery, Outcome, Sink, Turns, one_task, tasks_by_key};
use crate::context::Context;
use crate::encoding::{KeyForm, Keys, RowEncoder, decode_row, encode_value};
use crate::fault::Result;
use crate::graph::{Aggregation, ExprOp, Need, Total};
use crate::key_table::{KeyTable, Probe};
use crate::memory::Reservation;
use crate::sort::{Piece, Records, Sorter, Ties};
use crate::task::Rows;

// The first byte of a payload, which goes on with the key's cells and then the totals or one row's arguments.
const FINISHED: u8 = 0;
const UNADDED: u8 = 1;

const MOST_TABLES: usize = 16;
const MOST_KEYS: usize = 1 << 31;
const KEYS_PER_CHUNK: usize = 8 << 10;

pub(crate) struct Aggregator<'r> {
    context: &'r Context<'r>,
    totals: &'r [Total],
    form: KeyForm<'static>,
    tables: Vec<InOrder<Table<'r>>>,
    sorter: Arc<Mutex<Sorter<'r>>>,
}

struct Prepared {
    keys: Keys,
    key_cells: Batch,
    rows: Batch,
}

struct Table<'r> {
    totals: &'r [Total],
    keys: KeyTable,
    /// The cells of each key, encoded, and where each ends.
    cells: Vec<u8>,
    cell_ends: Vec<usize>,
    /// One accumulator for each key and total. Those of one key lie together.
    accumulators: Vec<Accumulator>,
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
        Aggregator { context, totals, form, tables, sorter }
    }
}

impl<'r> Sink<'r> for Aggregator<'r> {
    fn push(&self, Delivery { turn, keys: key_cells, mut rows, .. }: Delivery) -> Result<()> {
        let (keys, count) = (Keys::new(&key_cells, self.form, 0), self.tables.len());
        let mut probes: Vec<Vec<Probe>> = (0..count).map(|_| Vec::with_capacity(rows.len() * 5 / 4 / count)).collect();
        for row in 0..rows.len() {
            let probe = Probe::new(&keys, row);
            probes[probe.partition(count)].push(probe);
        }
        for total in self.totals {
            let column = match total.call.addends(rows.column(total.column)) {
                column @ (Column::Constant(_) | Column::Values(_)) => column,
                column => column.values(rows.len()).into_owned().into(),
            };
            rows.replace_column(total.column, column);
        }
        let prepared = Arc::new(Prepared { keys, key_cells, rows });
        for (table, probes) in self.tables.iter().zip(probes) {
            if !probes.is_empty() {
                table.push(turn, (prepared.clone(), probes))?;
            }
        }
        Ok(())
    }

    fn turns(&self) -> Vec<&dyn Turns> {
        self.tables.iter().map(|table| table as _).collect()
    }

    fn finish(self: Box<Self>) -> Result<Outcome<'r>> {
        let Aggregator { context, totals, tables, sorter, .. } = *self;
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
            move |piece| results(piece, totals).map(Rows::one),
            move |pieces| Ok(one_task(Ok(large_result(pieces, totals)?))),
        )))
    }
}

impl Consumer for Table<'_> {
    type Item = (Arc<Prepared>, Vec<Probe>);

    fn consume(&mut self, (prepared, probes): Self::Item) -> Result<()> {
        let Prepared { keys, key_cells, rows } = &*prepared;
        let key_cells = RowEncoder::new(key_cells, &Need::All);
        let mut unadded = Vec::new();
        let mut found = Vec::with_capacity(probes.len());
        self.keys.warm(&probes);
        for probe in &probes {
            let key = match self.keys.find(probe, keys) {
                Ok(key) => key,
                Err(_) if self.is_full => {
                    unadded.push(probe.row as usize);
                    continue;
                }
                Err(slot) => {
                    key_cells.write(probe.row as usize, &mut self.cells);
                    self.cell_ends.push(self.cells.len());
                    self.accumulators.extend(start_key(self.totals));
                    self.keys.insert(slot, probe, keys)
                }
            };
            found.push((probe.row, key));
        }
        add(self.totals, rows, &found, &mut self.accumulators)?;
        let own = self.cells.len() + size_of_val(&self.cell_ends[..]) + size_of_val(&self.accumulators[..]);
        self.reservation.set(self.keys.byte_len() + 2 * own);
        self.is_full |= self.reservation.is_over(2) || self.keys.len() > MOST_KEYS;
        if unadded.is_empty() {
            return Ok(());
        }
        self.sort_for_later(&unadded, keys, &key_cells, rows)
    }
}

impl<'r> Table<'r> {
    fn new(totals: &'r [Total], context: &'r Context<'r>, sorter: Arc<Mutex<Sorter<'r>>>) -> Table<'r> {
        Table {
            totals,
            keys: KeyTable::new(),
            cells: Vec::new(),
            cell_ends: vec![0],
            accumulators: Vec::new(),
            reservation: context.memory.reserve(),
            is_full: false,
            sorter,
        }
    }

    /// Hands the sorter the rows whose keys found no room in the table.
    fn sort_for_later(&self, unadded: &[usize], keys: &Keys, key_cells: &RowEncoder<'_>, rows: &Batch) -> Result<()> {
        let arguments = if self.totals.is_empty() { Batch::new(rows.len(), Vec::new()) } else { rows.clone() };
        let (arguments, mut records) = (RowEncoder::new(&arguments, &Need::All), Records::default());
        for &row in unadded {
            records.push_keyed(keys.get(row), |out| {
                out.push(UNADDED);
                key_cells.write(row, out);
                arguments.write(row, out);
            })?;
        }
        self.sorter.lock().add(records.trimmed())
    }
    /// Hands the sorter each key with its totals.
    fn finish(self) -> Result<()> {
        let (mut accumulators, mut results) = (self.accumulators.into_iter(), Vec::new());
        for first in (0..self.keys.len()).step_by(KEYS_PER_CHUNK) {
            let mut records = Records::default();
            for key in first..self.keys.len().min(first + KEYS_PER_CHUNK) {
                finish_key(self.totals, &mut accumulators, &mut results)?;
                records.push_keyed(self.keys.key(key), |out| {
                    out.push(FINISHED);
                    out.extend_from_slice(&self.cells[self.cell_ends[key]..self.cell_ends[key + 1]]);
                    for result in results.drain(..) {
                        encode_value(&result, out);
                    }
                    RowEncoder::end_row(out);
                })?;
            }
            self.sorter.lock().add(records.trimmed())?;
        }
        Ok(())
    }
}

/// Adds rows, each given with the number of its key.
fn add(totals: &[Total], rows: &Batch, found: &[(u32, u32)], accumulators: &mut [Accumulator]) -> Result<()> {
    for (index, total) in totals.iter().enumerate() {
        let kept = total.only_where.map(|condition| rows_where(&rows.column(condition), found));
        let mut found = kept.as_deref().unwrap_or(found).iter();
        let mut add = |key: u32, value: &Value| accumulators[key as usize * totals.len() + index].add(value);
        match rows.column(total.column) {
            Column::Constant(value) => found.try_for_each(|&(_, key)| add(key, &value)),
            column => {
                let values = column.values(rows.len());
                found.try_for_each(|&(row, key)| add(key, &values[row as usize]))
            }
        }?;
    }
    Ok(())
}

fn rows_where(condition: &Column, found: &[(u32, u32)]) -> Vec<(u32, u32)> {
    found.iter().copied().filter(|&(row, _)| matches!(condition.value(row as usize), Value::Boolean(true))).collect()
}

fn start_key(totals: &[Total]) -> impl Iterator<Item = Accumulator> {
    totals.iter().map(|total| total.aggregate.start())
}

/// Takes the next key's accumulators, and appends their results.
fn finish_key(
    totals: &[Total],
    accumulators: impl Iterator<Item = Accumulator>,
    results: &mut Vec<Value>,
) -> Result<()> {
    for accumulator in accumulators.take(totals.len()) {
        results.push(accumulator.finish()?);
    }
    Ok(())
}

/// The cells and totals of one key that came after the tables were full, and has many rows.
fn large_result(pieces: &mut dyn Iterator<Item = Result<Piece>>, totals: &[Total]) -> Result<Batch> {
    let mut accumulators: Vec<Accumulator> = start_key(totals).collect();
    let mut key = None;
    for piece in pieces {
        let [mut keys, mut rows]: [BatchBuilder; 2] = Default::default();
        for payload in piece?.payloads() {
            let mut bytes = &payload[1..];
            decode_row(&mut bytes, &mut keys);
            decode_row(&mut bytes, &mut rows);
        }
        if key.is_none() {
            key = Some(keys.finish().take(&[0]));
        }
        let found: Vec<(u32, u32)> = (0..rows.len() as u32).map(|row| (row, 0)).collect();
        add(totals, &rows.finish(), &found, &mut accumulators)?;
    }
    let mut results = Vec::new();
    finish_key(totals, accumulators.into_iter(), &mut results)?;
    let results = Batch::new(1, results.into_iter().map(Column::Constant).collect());
    Ok(Batch::beside(1, vec![key.unwrap_or_default(), results]))
}

/// Each key's cells and totals.
fn results(piece: &Piece, totals: &[Total]) -> Result<Batch> {
    let [mut keys, mut repeated_keys, mut finished, mut unadded]: [BatchBuilder; 4] = Default::default();
    let (mut found, mut was_finished, mut late_keys) = (Vec::new(), Vec::new(), 0);
    for (payload, starts_group) in piece.payloads().zip(piece.group_starts()) {
        let (is_finished, mut bytes) = (payload[0] == FINISHED, &payload[1..]);
        decode_row(&mut bytes, if starts_group { &mut keys } else { &mut repeated_keys });
        if starts_group {
            was_finished.push(is_finished);
            late_keys += u32::from(!is_finished);
        }
        if !is_finished {
            found.push((unadded.len() as u32, late_keys - 1));
        }
        decode_row(&mut bytes, if is_finished { &mut finished } else { &mut unadded });
    }
    let (keys, finished) = (keys.finish(), finished.finish());
    if totals.is_empty() {
        return Ok(keys);
    }
    if late_keys == 0 {
        return Ok(Batch::beside(keys.len(), vec![keys, finished]));
    }
    // A late key came after the tables were full, so its rows are added only now.
    let mut accumulators = Vec::new();
    for _ in 0..late_keys {
        accumulators.extend(start_key(totals));
    }
    add(totals, &unadded.finish(), &found, &mut accumulators)?;
    let (mut accumulators, mut next_finished, mut all) = (accumulators.into_iter(), 0, BatchBuilder::default());
    let mut results = Vec::new();
    for is_finished in was_finished {
        if is_finished {
            all.push_row(finished.row(next_finished));
            next_finished += 1;
        } else {
            finish_key(totals, &mut accumulators, &mut results)?;
            all.push_row(results.drain(..));
        }
    }
    Ok(Batch::beside(keys.len(), vec![keys, all.finish()]))
}
