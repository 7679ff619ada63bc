//! Drops, before a GROUP sorts them, the rows that cannot be among the first of their bag.
//!
//! A row is dropped only if enough rows of its key come strictly before it, so the result does not depend on which
//! rows a thread has seen.

use std::collections::BinaryHeap;

use snout_data::batch::Batch;

use crate::encoding::{KeyForm, Keys};
use crate::graph::FirstRows;
use crate::key_table::{KeyTable, Probe};

/// The sort keys that one thread remembers, over all groups.
const MOST_SORT_KEYS: usize = 64 << 10;

/// After this many rows, the search goes on only while it drops a quarter of them.
const TRIAL_ROWS: usize = 64 << 10;

pub(super) struct Leaders<'r> {
    wanted: &'r FirstRows,
    groups: KeyTable,
    /// For each group, its least sort keys so far. The greatest of them is on top.
    least: Vec<BinaryHeap<Vec<u8>>>,
    seen: usize,
    dropped: usize,
}

impl<'r> Leaders<'r> {
    pub(super) fn new(wanted: &'r FirstRows) -> Leaders<'r> {
        Leaders { wanted, groups: KeyTable::new(), least: Vec::new(), seen: 0, dropped: 0 }
    }

    pub(super) fn is_worthwhile(&self) -> bool {
        self.seen < TRIAL_ROWS || self.dropped * 4 >= self.seen
    }

    /// The rows that may still be among the first.
    pub(super) fn contenders(&mut self, keys: &Keys, rows: &Batch) -> Vec<u32> {
        let FirstRows { columns, descending, count } = self.wanted;
        let sorted_by = Batch::new(rows.len(), columns.iter().map(|&column| rows.column(column)).collect());
        let sort_keys = Keys::new(&sorted_by, KeyForm { descending, ..KeyForm::default() }, 0);
        let mut kept = Vec::new();
        for row in 0..rows.len() {
            let is_beaten = self.least_of(keys, row).is_some_and(|least| is_beaten(sort_keys.get(row), least, *count));
            if !is_beaten {
                kept.push(row as u32);
            }
        }
        self.seen += rows.len();
        self.dropped += rows.len() - kept.len();
        kept
    }

    /// `None` for a group that came when there was no more room.
    fn least_of(&mut self, keys: &Keys, row: usize) -> Option<&mut BinaryHeap<Vec<u8>>> {
        let probe = Probe::new(keys, row);
        let group = match self.groups.find(&probe, keys) {
            Ok(group) => group,
            Err(_) if self.least.len() >= MOST_SORT_KEYS / self.wanted.count => return None,
            Err(slot) => {
                self.least.push(BinaryHeap::new());
                self.groups.insert(slot, &probe, keys)
            }
        };
        Some(&mut self.least[group as usize])
    }
}

/// Whether `count` keys come before this one. If not, it takes its place among them.
fn is_beaten(key: &[u8], least: &mut BinaryHeap<Vec<u8>>, count: usize) -> bool {
    if least.len() < count {
        least.push(key.to_vec());
        return false;
    }
    if least.peek().is_some_and(|last| **last < *key) {
        return true;
    }
    if let Some(mut last) = least.peek_mut() {
        key.clone_into(&mut last);
    }
    false
}
