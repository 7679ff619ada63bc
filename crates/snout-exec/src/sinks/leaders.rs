//! Drops, before a GROUP sorts them, the rows that cannot be among the first of their bag.
//!
//! A row is dropped only if enough rows of its key come strictly before it, so the result does not depend on which
//! rows a thread has seen.

use std::collections::BinaryHeap;

use snout_data::batch::Batch;

use crate::encoding::{KeyForm, Keys};
use crate::graph::FirstRows;
use crate::key_table::{KeyTable, MISSING, Probes};

/// The sort keys that one thread remembers, over all groups.
const MOST_SORT_KEYS: usize = 64 << 10;

/// After this many rows, the search goes on only while it drops a quarter of them.
const TRIAL_ROWS: usize = 64 << 10;

pub(super) struct Leaders<'r> {
    wanted: &'r FirstRows,
    groups: KeyTable,
    /// For each group, its least sort keys so far. The greatest of them is on top.
    least: Vec<BinaryHeap<Vec<u8>>>,
    /// For each group, the rows that were dropped.
    dropped_of: Vec<u64>,
    seen: usize,
    dropped: usize,
}

impl<'r> Leaders<'r> {
    pub(super) fn new(wanted: &'r FirstRows) -> Leaders<'r> {
        Leaders { wanted, groups: KeyTable::new(), least: Vec::new(), dropped_of: Vec::new(), seen: 0, dropped: 0 }
    }

    pub(super) fn is_worthwhile(&self) -> bool {
        self.seen < TRIAL_ROWS || self.dropped * 4 >= self.seen
    }

    /// The rows that may still be among the first.
    pub(super) fn contenders(&mut self, probes: &Probes, rows: &Batch) -> Vec<u32> {
        let FirstRows { columns, descending, count } = self.wanted;
        let sorted_by = Batch::new(rows.len(), columns.iter().map(|&column| rows.column(column)).collect());
        let sort_keys = Keys::new(&sorted_by, KeyForm { descending, ..KeyForm::default() }, 0);
        let groups = self.groups.number_each(probes, &probes.all_rows(), |_| {
            let has_room = self.least.len() < MOST_SORT_KEYS / count;
            if has_room {
                self.least.push(BinaryHeap::new());
                self.dropped_of.push(0);
            }
            has_room
        });
        // The newest rows of a log come last, and each would beat the one before it.
        let last = rows.len().saturating_sub(1);
        let is_backwards = last > 0 && sort_keys.get(last) < sort_keys.get(0);
        let mut kept = Vec::new();
        for step in 0..rows.len() {
            let row = if is_backwards { last - step } else { step };
            let group = groups[row];
            if group != MISSING && is_beaten(sort_keys.get(row), &mut self.least[group as usize], *count) {
                self.dropped_of[group as usize] += 1;
            } else {
                kept.push(row as u32);
            }
        }
        if is_backwards {
            kept.reverse();
        }
        self.seen += rows.len();
        self.dropped += rows.len() - kept.len();
        kept
    }

    /// Each key that has lost rows, with their number.
    pub(super) fn dropped_rows(&self) -> impl Iterator<Item = (&[u8], u64)> {
        let groups = self.dropped_of.iter().enumerate().filter(|(_, rows)| **rows > 0);
        groups.map(|(group, rows)| (self.groups.key(group), *rows))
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
