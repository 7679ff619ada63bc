//! Holds records within the memory budget and gives them back in key order. Every stage that keeps rows uses it.

mod entries;
mod few_keys;
mod parts;
mod pieces;
mod records;
mod spill;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::{io, mem};

use entries::{KeySource, SHARED_FROM, WARMED_AT_ONCE, sort_windows, window};
pub(crate) use entries::{STARTS_GROUP, SortEntry, sort_entries};
pub(crate) use parts::Parts;
use pieces::SortedRecords;
pub(crate) use pieces::{Piece, Sorted};
use rayon::prelude::*;
pub(crate) use records::{Record, Records};
use spill::Runs;

use crate::context::Context;
use crate::fault::{Fault, Result};
use crate::memory::Reservation;

/// A key is large if its records take more than this part of the budget.
const LARGE_KEY_SHARE: usize = 16;
/// How far into a record a comparison of keys usually reads: past the header, and a short key.
const KEY_REACH: usize = 24;
const CACHE_LINE: usize = 64;

/// The order of records with equal keys.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ties {
    FirstFirst,
    /// What Hadoop's sort gives for a few rows, and for any number with one key. See the conformance case
    /// row-order/bags-are-in-reverse-and-null-keys-last.
    LastFirst,
}

impl Ties {
    /// Turns a number that grows with arrival into one that sorts in this order, and back.
    #[inline(always)]
    fn rank(self, arrival: u64) -> u64 {
        if self == Ties::LastFirst { !arrival } else { arrival }
    }
}

pub(crate) struct Sorter<'r> {
    context: &'r Context<'r>,
    ties: Ties,
    chunks: Vec<Records>,
    /// The number of records in `chunks`.
    held: usize,
    reservation: Reservation<'r>,
    runs: Option<Runs>,
    total_records: usize,
    total_bytes: usize,
}

impl<'r> Sorter<'r> {
    pub(crate) fn new(context: &'r Context<'r>, ties: Ties) -> Sorter<'r> {
        let reservation = context.memory.reserve();
        Sorter { context, ties, chunks: Vec::new(), held: 0, reservation, runs: None, total_records: 0, total_bytes: 0 }
    }

    pub(crate) fn held(&self) -> usize {
        self.held
    }

    pub(crate) fn add(&mut self, records: Records) -> Result<()> {
        self.total_records += records.len();
        self.total_bytes += records.byte_len();
        self.hold(records);
        if self.reservation.is_over(1) { self.spill() } else { Ok(()) }
    }

    fn hold(&mut self, records: Records) {
        if records.len() > 0 {
            self.reservation
                .set(self.reservation.bytes() + records.byte_len() + records.len() * size_of::<SortEntry>());
            self.held += records.len();
            self.chunks.push(records);
        }
    }

    fn release(&mut self) -> Vec<Records> {
        self.held = 0;
        self.reservation.set(0);
        mem::take(&mut self.chunks)
    }

    /// Drops all but the first `count` of the records in memory, and gives the last key that stays.
    pub(crate) fn keep_first(&mut self, count: usize) -> Option<Vec<u8>> {
        let mut entries = self.sort();
        entries.truncate(count);
        let chunks = self.release();
        let last = entries.last().map(|entry| Record::at(&chunks, entry.place).key().to_vec());
        entries.sort_unstable_by_key(|entry| entry.place);
        let mut kept = Records::default();
        for entry in &entries {
            kept.push_copy(Record::at(&chunks, entry.place));
        }
        self.hold(kept);
        last
    }

    /// All the records in the order of their arrival, if `growth` times their size fits in the budget.
    pub(crate) fn take_unsorted(&mut self, growth: usize) -> Option<Vec<Records>> {
        let fits = self.runs.is_none() && self.context.memory.allows(self.reservation.bytes().saturating_mul(growth));
        if fits { Some(self.release()) } else { None }
    }

    /// With `whole_groups`, records with equal keys stay in one piece, unless the key is large.
    pub(crate) fn finish(mut self, whole_groups: bool) -> Result<Sorted<'r>> {
        // The stages that read these rows need room of their own.
        if self.runs.is_some() || self.reservation.is_over(2) {
            self.spill()?;
        }
        let record_bytes = (self.total_bytes / self.total_records.max(1)).max(32);
        let piece_records = (self.context.options.split_bytes / record_bytes).max(1);
        let most_records = match whole_groups {
            true if self.context.memory.allows(self.total_bytes.saturating_mul(LARGE_KEY_SHARE)) => usize::MAX,
            true => piece_records.max(self.context.memory.budget() / LARGE_KEY_SHARE / record_bytes),
            false => piece_records,
        };
        let source = match self.runs.take() {
            Some(runs) => {
                let merge = runs.merge(self.ties, self.context.memory.budget() / 8).map_err(spill_failed)?;
                SortedRecords::Disk { merge, last_key: None }
            }
            None => {
                SortedRecords::Memory { entries: self.sort(), given: 0, chunks: Arc::new(mem::take(&mut self.chunks)) }
            }
        };
        Ok(Sorted { source, piece_records, most_records, is_cut: false, _reservation: self.reservation })
    }

    fn sort(&self) -> Vec<SortEntry> {
        let (chunks, ties) = (&self.chunks[..], self.ties);
        let pool = if self.held >= SHARED_FROM { self.context.pool() } else { None };
        if let Some(pool) = pool
            && let Some(entries) = pool.install(|| few_keys::sort(chunks, ties))
        {
            return entries;
        }
        let mut entries = match pool {
            Some(pool) => pool.install(|| blank_entries(self.held)),
            None => vec![SortEntry::default(); self.held],
        };
        let keys = RankedRecords { chunks, ties };
        // Identifiers, paths and dates start alike, and a window past that start often sorts them in one step.
        let mut depth = keys.likely_common_start();
        if !keys.fill(&mut entries, depth, pool) {
            depth = 0;
            keys.fill(&mut entries, depth, pool);
        }
        match pool {
            Some(pool) => pool.install(|| sort_windows(&mut entries, &keys, depth, true)),
            None => sort_windows(&mut entries, &keys, depth, false),
        }
        for entry in &mut entries {
            entry.place = ties.rank(entry.place);
        }
        entries
    }

    fn spill(&mut self) -> Result<()> {
        self.context.check_cancelled()?;
        let entries = self.sort();
        let runs = match &mut self.runs {
            Some(runs) => runs,
            none => none.insert(Runs::new().map_err(spill_failed)?),
        };
        let records = entries.chunks(WARMED_AT_ONCE).flat_map(|entries| fetch(&self.chunks, entries));
        let written = runs.add(records).map_err(spill_failed)?;
        tracing::debug!(records = entries.len(), bytes = written, "spilled a sorted run to a temporary file");
        self.context.memory.spilled.fetch_add(written, Relaxed);
        self.release();
        Ok(())
    }
}

/// Records whose places have been through [`Ties::rank`].
struct RankedRecords<'a> {
    chunks: &'a [Records],
    ties: Ties,
}

impl RankedRecords<'_> {
    fn first_window(&self) -> u64 {
        self.chunks.first().map_or(0, |_| window(Record::at(self.chunks, 0).key(), 0))
    }

    /// The number of bytes, below eight, in which the keys of the first and the last chunk agree.
    fn likely_common_start(&self) -> usize {
        let (first, sample) = (self.first_window(), self.chunks.first().into_iter().chain(self.chunks.last()));
        let windows = sample.flat_map(|chunk| chunk.iter(0)).map(|(record, _)| window(record.key(), 0));
        windows.fold(1, |differences, window| differences | (window ^ first)).leading_zeros() as usize / 8
    }

    /// Gives each record an entry with its window at `depth`. Returns whether all the keys agree before that.
    fn fill(&self, mut entries: &mut [SortEntry], depth: usize, pool: Option<&rayon::ThreadPool>) -> bool {
        let first = self.first_window();
        let parts: Vec<&mut [SortEntry]> =
            self.chunks.iter().filter_map(|chunk| entries.split_off_mut(..chunk.len())).collect();
        let fill = |(number, part): (usize, &mut [SortEntry])| {
            let mut differences = 0;
            for (entry, (record, place)) in part.iter_mut().zip(self.chunks[number].iter(number)) {
                differences |= window(record.key(), 0) ^ first;
                *entry = SortEntry { window: window(record.key(), depth), place: self.ties.rank(place) };
            }
            differences.leading_zeros() as usize / 8 >= depth
        };
        match pool {
            Some(pool) => pool.install(|| parts.into_par_iter().enumerate().all(fill)),
            None => parts.into_iter().enumerate().all(fill),
        }
    }
}

impl KeySource for RankedRecords<'_> {
    #[inline(always)]
    fn key(&self, place: u64) -> &[u8] {
        Record::at(self.chunks, self.ties.rank(place)).key()
    }

    #[inline]
    fn warm(&self, entries: &[SortEntry]) {
        Record::warm(self.chunks, entries.iter().map(|entry| self.ties.rank(entry.place)), KEY_REACH);
    }
}

/// The threads of the current pool share the cost of the fresh memory.
fn blank_entries(count: usize) -> Vec<SortEntry> {
    rayon::iter::repeat_n(SortEntry::default(), count).collect()
}

/// The records of at most [`WARMED_AT_ONCE`] entries.
#[inline]
fn fetch<'a>(chunks: &'a [Records], entries: &[SortEntry]) -> impl Iterator<Item = Record<'a>> {
    let places = entries.iter().map(|entry| entry.place);
    let usual_bytes = entries.first().map_or(0, |first| Record::at(chunks, first.place).len());
    Record::warm(chunks, places.clone(), usual_bytes.min(CACHE_LINE));
    places.map(|place| Record::at(chunks, place))
}

fn spill_failed(error: io::Error) -> Fault {
    Fault::from(error).during(format_args!("cannot spill rows to {}", std::env::temp_dir().display()))
}
