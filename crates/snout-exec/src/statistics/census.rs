//! Counts the keys of a GROUP or JOIN once the stage has brought their rows together, which needs no table.

use std::sync::OnceLock;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use snout_data::batch::{Bags, Batch, BatchBuilder};
use snout_data::{Tuple, Value};
use snout_plan::KeyedInput;

use super::heaviest::Heaviest;
use super::wording::has_null;
use super::{HeavyKey, KeyStatistics, UnmatchedRows};
use crate::encoding::{KeyForm, KeyWidth, Keys, decode_key_cells, decode_row};
use crate::sort::{Piece, Record};

pub(crate) struct KeyCensus {
    is_join: bool,
    /// The cells of a key, as the stage computes it.
    key_width: usize,
    /// For each input, whether a key needs rows in it to give a row.
    required: Vec<bool>,
    totals: Mutex<Totals>,
    /// By encoded key, the rows that a GROUP of one input dropped on their way in.
    dropped: OnceLock<FxHashMap<Vec<u8>, u64>>,
}

struct Totals {
    null_keys: Vec<u64>,
    /// For each input, the rows whose key is in all the inputs.
    matched: Vec<u64>,
    /// The keys that are in all the required inputs.
    groups: u64,
    heaviest: Heaviest,
}

/// Some keys that one thread counts by itself.
pub(super) struct PartialCensus<'c> {
    census: &'c KeyCensus,
    /// A key with fewer rows is not among the heaviest of the whole census.
    floor: u64,
    totals: Totals,
}

impl Totals {
    fn new(inputs: usize) -> Totals {
        Totals { null_keys: vec![0; inputs], matched: vec![0; inputs], groups: 0, heaviest: Heaviest::default() }
    }
}

impl KeyCensus {
    pub(super) fn new(inputs: &[KeyedInput], key_width: usize, is_join: bool) -> KeyCensus {
        let required = inputs.iter().map(|input| input.required).collect();
        KeyCensus {
            is_join,
            key_width,
            required,
            totals: Mutex::new(Totals::new(inputs.len())),
            dropped: OnceLock::new(),
        }
    }

    pub(super) fn inputs(&self) -> usize {
        self.required.len()
    }

    pub(super) fn begin(&self) -> PartialCensus<'_> {
        PartialCensus { census: self, floor: self.totals.lock().heaviest.floor(), totals: Totals::new(self.inputs()) }
    }

    pub(crate) fn add_null_keys(&self, input: usize, rows: u64) {
        self.totals.lock().null_keys[input] += rows;
    }

    /// It is called once, before any piece is counted. A key may come several times.
    pub(crate) fn add_dropped_rows<'k>(&self, rows_by_key: impl Iterator<Item = (&'k [u8], u64)>) {
        let mut dropped = FxHashMap::<Vec<u8>, u64>::default();
        for (key, rows) in rows_by_key {
            *dropped.entry(key.to_vec()).or_default() += rows;
        }
        if !dropped.is_empty() {
            self.dropped.get_or_init(|| dropped);
        }
    }

    /// Counts a piece of whole keys, given each input's bags for them.
    pub(crate) fn add_piece(&self, piece: &Piece, bags: &[Bags]) {
        let (mut partial, mut rows) = (self.begin(), vec![0; bags.len()]);
        for key in 0..bags[0].len() {
            for (rows, bags) in rows.iter_mut().zip(bags) {
                *rows = bags.range(key).len() as u64;
            }
            let first_record = || bags.iter().map(|bags| bags.offsets[key] as usize).sum();
            if let Some(dropped) = self.dropped.get() {
                rows[0] += dropped.get(piece.record(first_record()).key()).unwrap_or(&0);
            }
            partial.add_in_order(&rows, || self.key_of(piece.record(first_record())));
        }
        partial.end();
    }

    /// Counts rows of an aggregate, each of which starts with a key and ends with the number of its rows.
    pub(super) fn add_totals(&self, totals: &Batch) {
        let Some(counts) = totals.columns().last() else { return };
        let form = KeyForm { nulls_last: true, by_utf8: self.key_width == 1, ..KeyForm::default() };
        let mut partial = self.begin();
        for (row, count) in counts.values(totals.len()).iter().enumerate() {
            let Value::Long(count) = count else { continue };
            partial.add_in_order(&[*count as u64], || {
                let key = totals.take(&[row as u32]).fitted(self.key_width);
                (Keys::new(&key, form, 0).get(0).to_vec(), key.row(0).collect())
            });
        }
        partial.end();
    }

    fn key_of(&self, record: Record<'_>) -> (Vec<u8>, Tuple) {
        let mut cells = &record.payload()[1..];
        decode_row(&mut cells, &mut BatchBuilder::default());
        self.decode(record.key(), cells)
    }

    /// `cells` is empty where the encoded key tells them.
    pub(super) fn decode(&self, encoded: &[u8], cells: &[u8]) -> (Vec<u8>, Tuple) {
        let mut key = BatchBuilder::default();
        decode_key_cells(encoded, cells, KeyWidth::Fixed(self.key_width), &mut key);
        (encoded.to_vec(), key.finish().row(0).collect())
    }

    /// The rows that a GROUP gives.
    pub(super) fn groups(&self) -> u64 {
        self.totals.lock().groups
    }

    /// The rows that went into a GROUP, if it has only one input.
    pub(super) fn rows_of_only_input(&self) -> Option<u64> {
        (self.inputs() == 1).then(|| self.totals.lock().matched[0])
    }

    /// `rows_in` has the rows of each input.
    pub(super) fn result(&self, rows_in: &[u64]) -> KeyStatistics {
        let totals = self.totals.lock();
        let mut unmatched = Vec::new();
        if self.is_join {
            for (input, rows) in rows_in.iter().enumerate() {
                let null_key = totals.null_keys[input];
                unmatched.push(UnmatchedRows { null_key, no_partner: rows - totals.matched[input] - null_key });
            }
        }
        KeyStatistics { unmatched, heaviest: totals.heaviest.keys() }
    }
}

impl PartialCensus<'_> {
    /// Counts a key that sorts after all those before it.
    #[inline]
    pub(super) fn add_in_order(&mut self, rows: &[u64], identify: impl FnOnce() -> (Vec<u8>, Tuple)) {
        self.add(rows, |_| false, identify);
    }

    /// Counts a key that has these rows in each input. `identify` gives it encoded and as cells, and is seldom called.
    #[inline]
    pub(super) fn add(
        &mut self,
        rows: &[u64],
        sorts_before: impl FnOnce(&[u8]) -> bool,
        identify: impl FnOnce() -> (Vec<u8>, Tuple),
    ) {
        if !rows.contains(&0) {
            self.totals.groups += 1;
            for (matched, rows) in self.totals.matched.iter_mut().zip(rows) {
                *matched += rows;
            }
        } else if rows.iter().zip(&self.census.required).all(|(&rows, &required)| rows > 0 || !required) {
            self.totals.groups += 1;
        } else if !self.census.is_join {
            // An INNER input lacks the key, so there is no such group.
            return;
        }
        let total = rows.iter().sum();
        if total >= self.floor && self.totals.heaviest.has_room_for(total, sorts_before) {
            let (encoded, key) = identify();
            if !(self.census.is_join && has_null(&key)) {
                self.totals.heaviest.insert(encoded, HeavyKey { key, rows: rows.to_vec() });
            }
        }
    }

    pub(super) fn end(self) {
        let mut totals = self.census.totals.lock();
        totals.groups += self.totals.groups;
        for (all, own) in totals.matched.iter_mut().zip(self.totals.matched) {
            *all += own;
        }
        totals.heaviest.merge(self.totals.heaviest);
    }
}

/// Counts one key whose records fill several pieces.
pub(crate) struct LargeKeyCount<'c> {
    census: &'c KeyCensus,
    key: Option<(Vec<u8>, Tuple)>,
    rows: Vec<u64>,
}

impl<'c> LargeKeyCount<'c> {
    pub(crate) fn new(census: &'c KeyCensus) -> LargeKeyCount<'c> {
        LargeKeyCount { census, key: None, rows: vec![0; census.inputs()] }
    }

    pub(crate) fn add(&mut self, piece: &Piece) {
        for record in piece.records() {
            self.key.get_or_insert_with(|| self.census.key_of(record));
            self.rows[usize::from(record.payload()[0])] += 1;
        }
    }

    pub(crate) fn end(mut self) {
        let Some(key) = self.key else { return };
        if let Some(dropped) = self.census.dropped.get() {
            self.rows[0] += dropped.get(&key.0).unwrap_or(&0);
        }
        let mut partial = self.census.begin();
        partial.add_in_order(&self.rows, || key);
        partial.end();
    }
}
