//! Sorted records, in pieces that threads can work on apart.

use std::sync::Arc;

use super::spill::Merge;
use super::{Record, Records, STARTS_GROUP, SortEntry, WARMED_AT_ONCE, fetch, spill_failed};
use crate::fault::Result;
use crate::memory::Reservation;

pub(crate) struct Sorted<'r> {
    pub(super) source: SortedRecords,
    /// A piece ends at the first new key after this many records.
    pub(super) piece_records: usize,
    /// A piece ends in the middle of a key after this many records.
    pub(super) most_records: usize,
    /// Whether the last piece ended in the middle of a key.
    pub(super) is_cut: bool,
    pub(super) _reservation: Reservation<'r>,
}

pub(super) enum SortedRecords {
    Memory { chunks: Arc<Vec<Records>>, entries: Vec<SortEntry>, given: usize },
    Disk { merge: Merge, last_key: Option<Vec<u8>> },
}

pub(crate) struct Piece {
    chunks: Arc<Vec<Records>>,
    entries: Vec<SortEntry>,
}

impl Piece {
    /// For each record, whether its key differs from the one before.
    pub(crate) fn group_starts(&self) -> impl Iterator<Item = bool> {
        self.entries.iter().map(|entry| entry.window == STARTS_GROUP)
    }

    pub(crate) fn records(&self) -> impl Iterator<Item = Record<'_>> {
        self.entries.chunks(WARMED_AT_ONCE).flat_map(|entries| fetch(&self.chunks, entries))
    }

    /// As [`Piece::records`] with [`Piece::group_starts`], but faster.
    #[inline(always)]
    pub(crate) fn each_record(&self, mut visit: impl FnMut(Record<'_>, bool)) {
        for entries in self.entries.chunks(WARMED_AT_ONCE) {
            for (record, entry) in fetch(&self.chunks, entries).zip(entries) {
                visit(record, entry.window == STARTS_GROUP);
            }
        }
    }

    pub(crate) fn record(&self, index: usize) -> Record<'_> {
        Record::at(&self.chunks, self.entries[index].place)
    }
}

impl<'r> Sorted<'r> {
    /// If the piece that was just given ends in the middle of a key, takes that key from it and gives all its records.
    pub(crate) fn large_key<'s>(
        &'s mut self,
        piece: &mut Piece,
    ) -> Option<impl Iterator<Item = Result<Piece>> + use<'s, 'r>> {
        if !self.is_cut {
            return None;
        }
        let start = piece.entries.iter().rposition(|entry| entry.window == STARTS_GROUP)?;
        let first = Piece { chunks: piece.chunks.clone(), entries: piece.entries.split_off(start) };
        let rest = std::iter::from_fn(|| if self.is_cut { self.piece(1, self.piece_records) } else { None });
        Some(std::iter::once(Ok(first)).chain(rest))
    }

    fn piece(&mut self, fewest: usize, most: usize) -> Option<Result<Piece>> {
        let is_full = |len: usize, starts_group: bool| len >= if starts_group { fewest } else { most };
        self.is_cut = false;
        let piece = match &mut self.source {
            SortedRecords::Memory { chunks, entries, given } => {
                let rest = &entries[*given..];
                let ends_at = |&len: &usize| is_full(len, rest[len].window == STARTS_GROUP);
                let len = (fewest..rest.len()).find(ends_at).unwrap_or(rest.len());
                *given += len;
                self.is_cut = rest.get(len).is_some_and(|next| next.window != STARTS_GROUP);
                Piece { chunks: chunks.clone(), entries: rest[..len].to_vec() }
            }
            SortedRecords::Disk { merge, last_key } => {
                let (mut records, mut entries) = (Records::default(), Vec::new());
                while let Some(record) = merge.peek() {
                    let starts_group = last_key.as_deref() != Some(record.key());
                    if is_full(entries.len(), starts_group) {
                        self.is_cut = !starts_group;
                        break;
                    }
                    if starts_group {
                        record.key().clone_into(last_key.get_or_insert_default());
                    }
                    entries.push(SortEntry {
                        window: if starts_group { STARTS_GROUP } else { 0 },
                        place: records.byte_len() as u64,
                    });
                    records.push_copy(record);
                    if let Err(error) = merge.advance() {
                        return Some(Err(spill_failed(error)));
                    }
                }
                Piece { chunks: Arc::new(vec![records]), entries }
            }
        };
        (!piece.entries.is_empty()).then_some(Ok(piece))
    }
}

impl Iterator for Sorted<'_> {
    type Item = Result<Piece>;

    fn next(&mut self) -> Option<Result<Piece>> {
        self.piece(self.piece_records, self.most_records)
    }
}
