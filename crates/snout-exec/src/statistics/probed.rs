//! Counts the keys of a join's streamed input, whose rows are never brought together.

use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use snout_data::batch::{Bags, Batch};

use super::KeyCensus;
use super::census::PartialCensus;
use crate::context::Context;
use crate::encoding::{KeyEncoder, KeyForm, RowEncoder};
use crate::fault::Result;
use crate::graph::Need;
use crate::key_table::{KeyTable, MISSING, Probes};
use crate::memory::Reservation;
use crate::sort::{Records, Sorter, Ties};

pub(crate) struct ProbeCounts<'r> {
    census: Arc<KeyCensus>,
    streamed: usize,
    form: KeyForm<'r>,
    /// The streamed rows of each key in the join's table.
    hits: Mutex<Vec<u64>>,
    /// The cells of those keys of the table that cannot be decoded.
    cells: FxHashMap<u32, Vec<u8>>,
    misses: Mutex<Misses<'r>>,
}

/// The keys that the join's table lacks. Once memory is short, new ones are sorted, spilling, and counted at the end.
struct Misses<'r> {
    keys: KeyTable,
    rows: Vec<u64>,
    /// The cells of each key, encoded, and where each starts.
    cells: Vec<u8>,
    cell_starts: Vec<usize>,
    reservation: Reservation<'r>,
    is_full: bool,
    later: Sorter<'r>,
}

impl<'r> ProbeCounts<'r> {
    pub(crate) fn new(
        census: Arc<KeyCensus>,
        streamed: usize,
        form: KeyForm<'r>,
        table: &KeyTable,
        cells: FxHashMap<u32, Vec<u8>>,
        context: &'r Context<'r>,
    ) -> ProbeCounts<'r> {
        let misses = Misses {
            keys: KeyTable::new(),
            rows: Vec::new(),
            cells: Vec::new(),
            cell_starts: Vec::new(),
            reservation: context.memory.reserve(),
            is_full: false,
            later: Sorter::new(context, Ties::FirstFirst),
        };
        ProbeCounts { census, streamed, form, hits: vec![0; table.len()].into(), cells, misses: misses.into() }
    }

    /// `found` has, for each row, the number of its key in the join's table.
    pub(crate) fn add(&self, cells: &Batch, probes: &Probes, found: &[u32]) -> Result<()> {
        let mut missed = Vec::new();
        let mut hits = self.hits.lock();
        for (&key, row) in found.iter().zip(0u32..) {
            match key {
                MISSING => missed.push(row),
                _ => hits[key as usize] += 1,
            }
        }
        drop(hits);
        if missed.is_empty() {
            return Ok(());
        }
        let (encoder, mut scratch, count) =
            (KeyEncoder::new(cells, self.form, self.streamed), Vec::new(), missed.len());
        missed.retain(|&row| {
            scratch.clear();
            !encoder.write(row as usize, &mut scratch)
        });
        self.census.add_null_keys(self.streamed, (count - missed.len()) as u64);
        self.misses.lock().add(&RowEncoder::new(cells, &Need::All), probes, &missed)
    }

    /// `bags` has, for each input, the rows of each key in `table`.
    pub(crate) fn end(self, table: &KeyTable, bags: &[Bags]) -> Result<()> {
        let (mut partial, mut rows) = (self.census.begin(), vec![0; bags.len()]);
        for (key, hits) in self.hits.into_inner().into_iter().enumerate() {
            for (rows, bags) in rows.iter_mut().zip(bags) {
                *rows = bags.range(key).len() as u64;
            }
            rows[self.streamed] = hits;
            let cells = || self.cells.get(&(key as u32)).map_or(&[][..], Vec::as_slice);
            partial.add(&rows, |other| table.key(key) < other, || self.census.decode(table.key(key), cells()));
        }
        self.misses.into_inner().end(&self.census, &mut partial, self.streamed)?;
        partial.end();
        Ok(())
    }
}

impl Misses<'_> {
    fn add(&mut self, cells: &RowEncoder<'_>, probes: &Probes, rows: &[u32]) -> Result<()> {
        let numbers = self.keys.number_each(probes, rows, |row| {
            if !self.is_full {
                self.rows.push(0);
                self.cell_starts.push(self.cells.len());
                cells.write(row, &mut self.cells);
            }
            !self.is_full
        });
        let mut unadded = Records::default();
        for (key, &row) in numbers.into_iter().zip(rows) {
            match key {
                MISSING => unadded.push_keyed(probes.keys.get(row as usize), |out| cells.write(row as usize, out))?,
                _ => self.rows[key as usize] += 1,
            }
        }
        let own = self.cells.len() + size_of_val(&self.rows[..]) + size_of_val(&self.cell_starts[..]);
        self.reservation.set(self.keys.byte_len() + 2 * own);
        self.is_full |= self.reservation.is_over(2);
        self.later.add(unadded.trimmed())
    }

    fn end(self, census: &KeyCensus, partial: &mut PartialCensus<'_>, input: usize) -> Result<()> {
        let mut rows = vec![0; census.inputs()];
        let mut count_key = |count: u64, key: &[u8], cells: &[u8]| {
            rows[input] = count;
            partial.add(&rows, |other| key < other, || census.decode(key, cells));
        };
        for (key, (&count, &start)) in self.rows.iter().zip(&self.cell_starts).enumerate() {
            count_key(count, self.keys.key(key), &self.cells[start..]);
        }
        let (mut count, mut key, mut cells) = (0, Vec::new(), Vec::new());
        for piece in self.later.finish(false)? {
            for record in piece?.records() {
                if record.key() != key {
                    if count > 0 {
                        count_key(count, &key, &cells);
                    }
                    count = 0;
                    record.key().clone_into(&mut key);
                    record.payload().clone_into(&mut cells);
                }
                count += 1;
            }
        }
        if count > 0 {
            count_key(count, &key, &cells);
        }
        Ok(())
    }
}
