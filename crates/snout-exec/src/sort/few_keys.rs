//! Sorts many records that have few keys between them, by sorting each key once and counting.
//!
//! It reads the records in order, where a comparison sort would fetch each from memory for every eight bytes of key.

use std::slice::IterMut;

use rayon::prelude::*;

use super::{Records, SortEntry, Ties, blank_entries, sort_entries};
use crate::encoding::Keys;
use crate::key_table::{KeyTable, Probes};

/// A table of more keys than this no longer stays in the processor's cache.
const MOST_KEYS: usize = 64 << 10;

const FEWEST_RECORDS_PER_KEY: usize = 4;

/// Early on most keys are new, however few there are in all.
const FREE_RECORDS: usize = 32 << 10;

/// The keys of one thread's chunks, the number of each record's key, and how many records each key has.
struct Numbered {
    keys: KeyTable,
    numbers: Vec<u32>,
    counts: Vec<usize>,
}

/// Sorts on the current thread pool. Returns `None` as soon as there are too many keys.
pub(super) fn sort(chunks: &[Records], ties: Ties) -> Option<Vec<SortEntry>> {
    let share_len = chunks.len().div_ceil(rayon::current_num_threads());
    let shares: Vec<Numbered> = chunks.par_chunks(share_len).map(number).collect::<Option<_>>()?;
    let mut entries = blank_entries(shares.iter().map(|share| share.numbers.len()).sum());
    let rooms = make_room(&shares, ties, &mut entries);
    rooms.into_par_iter().zip(&shares).enumerate().for_each(|(index, (mut rooms, share))| {
        let mut numbers = share.numbers.iter();
        for (chunk, records) in chunks.iter().enumerate().skip(index * share_len).take(share_len) {
            for ((_, place), &number) in records.iter(chunk).zip(&mut numbers) {
                let room = &mut rooms[number as usize];
                let entry = if ties == Ties::LastFirst { room.next_back() } else { room.next() };
                entry.expect("each record has been counted").place = place;
            }
        }
    });
    Some(entries)
}

fn number(chunks: &[Records]) -> Option<Numbered> {
    let count: usize = chunks.iter().map(Records::len).sum();
    let (mut keys, mut numbers) = (KeyTable::new(), Vec::with_capacity(count));
    for chunk in chunks {
        let probes = Probes::new(chunk.keys());
        numbers.extend(keys.number_each(&probes, &probes.all_rows(), |_| true));
        let records_judged = count.min(numbers.len() + FREE_RECORDS);
        if keys.len() > MOST_KEYS.min(records_judged / FEWEST_RECORDS_PER_KEY) {
            return None;
        }
    }
    let mut counts = vec![0; keys.len()];
    for &number in &numbers {
        counts[number as usize] += 1;
    }
    Some(Numbered { keys, numbers, counts })
}

/// For each share and each of its keys, the entries that its records will take. It marks where groups start.
fn make_room<'e>(
    shares: &[Numbered],
    ties: Ties,
    mut entries: &'e mut [SortEntry],
) -> Vec<Vec<IterMut<'e, SortEntry>>> {
    let mut owners: Vec<(usize, usize)> = Vec::new();
    for (index, share) in shares.iter().enumerate() {
        owners.extend((0..share.keys.len()).map(|number| (index, number)));
    }
    if ties == Ties::LastFirst {
        owners.reverse();
    }
    let keys: Keys = owners.iter().map(|&(share, number)| shares[share].keys.key(number)).collect();
    let mut order: Vec<SortEntry> =
        (0..keys.len()).map(|owner| SortEntry::new(keys.get(owner), owner as u64)).collect();
    sort_entries(&mut order, &keys, true);
    let mut rooms: Vec<Vec<IterMut<'e, SortEntry>>> =
        shares.iter().map(|share| share.counts.iter().map(|_| IterMut::default()).collect()).collect();
    for SortEntry { window, place } in order {
        let (share, number) = owners[place as usize];
        let (room, rest) = entries.split_at_mut(shares[share].counts[number]);
        room[0].window = window;
        (rooms[share][number], entries) = (room.iter_mut(), rest);
    }
    rooms
}

#[cfg(test)]
mod tests {
    use super::super::{Record, STARTS_GROUP};
    use super::*;

    fn chunks(keys: usize) -> Vec<Records> {
        let chunk = |first: usize| {
            let mut records = Records::default();
            let key = |row: usize| format!("a long and shared start {};", row * 7 % keys);
            for row in first..first + 500 {
                records.push_keyed(key(row).as_bytes(), |_| {}).unwrap();
            }
            records
        };
        (0..40).map(|number| chunk(number * 500)).collect()
    }

    #[test]
    fn sorts_by_key_and_arrival_unless_there_are_many_keys() {
        assert!(sort(&chunks(10_000), Ties::FirstFirst).is_none());
        let chunks = chunks(30);
        for ties in [Ties::FirstFirst, Ties::LastFirst] {
            let entries = sort(&chunks, ties).unwrap();
            let order = |entry: &SortEntry| (Record::at(&chunks, entry.place).key(), ties.rank(entry.place));
            assert_eq!(entries.len(), 20_000);
            for pair in entries.windows(2) {
                assert!(order(&pair[0]) < order(&pair[1]));
                assert_eq!(pair[1].window == STARTS_GROUP, order(&pair[0]).0 != order(&pair[1]).0);
            }
        }
    }
}
