//! Sorts many records that have few keys between them, by sorting each key once and counting.
//!
//! It reads the records in order, where a comparison sort would fetch each from memory for every eight bytes of key.

use rayon::prelude::*;

use super::{Records, STARTS_GROUP, SortEntry, Ties, sort_entries};
use crate::key_table::KeyTable;

/// A table of more keys than this no longer stays in the processor's cache.
const MOST_KEYS: usize = 64 << 10;

const FEWEST_RECORDS_PER_KEY: usize = 4;

/// Early on most keys are new, however few there are in all.
const FREE_RECORDS: usize = 32 << 10;

/// The keys of one thread's chunks, and the number of each record's key.
struct Numbered {
    keys: KeyTable,
    numbers: Vec<u32>,
}

/// Sorts on the current thread pool. Returns `None` as soon as there are too many keys.
pub(super) fn sort(chunks: &[Records], ties: Ties) -> Option<Vec<SortEntry>> {
    let share = chunks.len().div_ceil(rayon::current_num_threads());
    let shares: Vec<Numbered> = chunks.par_chunks(share).map(number).collect::<Option<_>>()?;
    let (ranks, rank_count) = rank(&shares);
    let record_ranks = || {
        shares.iter().zip(&ranks).flat_map(|(share, ranks)| share.numbers.iter().map(|&number| ranks[number as usize]))
    };
    let mut starts = vec![0; rank_count + 1];
    record_ranks().for_each(|rank| starts[rank + 1] += 1);
    for rank in 0..rank_count {
        starts[rank + 1] += starts[rank];
    }
    let mut entries = vec![SortEntry::default(); starts[rank_count]];
    let mut next = starts.clone();
    let places = chunks.iter().enumerate().flat_map(|(number, chunk)| chunk.iter(number));
    for (rank, (_, place)) in record_ranks().zip(places) {
        entries[next[rank]].place = place;
        next[rank] += 1;
    }
    for range in starts.windows(2) {
        let group = &mut entries[range[0]..range[1]];
        if ties == Ties::LastFirst {
            group.reverse();
        }
        group[0].window = STARTS_GROUP;
    }
    Some(entries)
}

fn number(chunks: &[Records]) -> Option<Numbered> {
    let count: usize = chunks.iter().map(Records::len).sum();
    let (mut keys, mut numbers) = (KeyTable::new(), Vec::new());
    for chunk in chunks {
        keys.number_each(chunk, &mut numbers);
        let records_judged = count.min(numbers.len() + FREE_RECORDS);
        if keys.len() > MOST_KEYS.min(records_judged / FEWEST_RECORDS_PER_KEY) {
            return None;
        }
    }
    Some(Numbered { keys, numbers })
}

/// For each share, the place of each of its keys among the different keys of all; and the number of those.
fn rank(shares: &[Numbered]) -> (Vec<Vec<usize>>, usize) {
    let key = |place| {
        let (share, number) = share_and_number(place);
        shares[share].keys.key(number)
    };
    let mut entries = Vec::new();
    let mut ranks = Vec::new();
    for (index, share) in shares.iter().enumerate() {
        for number in 0..share.keys.len() {
            entries.push(SortEntry::new(share.keys.key(number), (index * MOST_KEYS + number) as u64));
        }
        ranks.push(vec![0; share.keys.len()]);
    }
    sort_entries(&mut entries, &key, true);
    let mut count = 0;
    for entry in entries {
        count += usize::from(entry.window == STARTS_GROUP);
        let (share, number) = share_and_number(entry.place);
        ranks[share][number] = count - 1;
    }
    (ranks, count)
}

fn share_and_number(place: u64) -> (usize, usize) {
    (place as usize / MOST_KEYS, place as usize % MOST_KEYS)
}

#[cfg(test)]
mod tests {
    use super::super::Record;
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
