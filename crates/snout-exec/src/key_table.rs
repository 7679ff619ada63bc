//! Numbers distinct keys in the order in which they come.

use std::hash::BuildHasher;
use std::hint::black_box;

use rustc_hash::FxBuildHasher;

use crate::encoding::Keys;

/// The number of a key that is not in a table.
pub(crate) const MISSING: u32 = u32::MAX;

/// A table has at least this many slots for each key, so that most keys are in the first slot that is tried.
const SLOTS_PER_KEY: usize = 4;

/// A table of fewer keys stays in the processor's cache.
const CACHED_KEYS: usize = 4 << 10;

/// Keys made ready for a table, which any thread can do.
pub(crate) struct Probes {
    pub keys: Keys,
    hashes: Vec<u32>,
}

impl Probes {
    pub(crate) fn new(keys: Keys) -> Probes {
        let hash = |row| match keys.short(row) {
            Some(key) => hash_short(key),
            None => hash_short(FxBuildHasher.hash_one(keys.get(row)).into()),
        };
        Probes { hashes: (0..keys.len()).map(hash).collect(), keys }
    }

    pub(crate) fn all_rows(&self) -> Vec<u32> {
        (0..self.hashes.len() as u32).collect()
    }

    /// The rows that belong to one of several tables, which have no key in common.
    pub(crate) fn share(&self, table: usize, tables: usize) -> Vec<u32> {
        let (mut rows, mut count) = (vec![0; self.hashes.len()], 0);
        for (hash, row) in self.hashes.iter().zip(0..) {
            // Without the multiplication, a large table would use the same bits of the hash to choose a slot.
            let owner = (u64::from(hash.wrapping_mul(0x9E37_79B9)) * tables as u64) >> 32;
            rows[count] = row;
            count += usize::from(owner == table as u64);
        }
        rows.truncate(count);
        rows
    }
}

#[inline(always)]
fn hash_short(key: u128) -> u32 {
    let fold = |left: u64, right: u64| {
        let product = u128::from(left) * u128::from(right);
        product as u64 ^ (product >> 64) as u64
    };
    fold(fold(key as u64, 0x9E37_79B9_7F4A_7C15) ^ (key >> 64) as u64, 0xD6E8_FEB8_6659_FD93) as u32
}

/// A short key itself, so that finding it compares no strings. No key starts with a zero, so a lowest byte of zero
/// under a highest bit of one marks a long key, with its hash and the place of its bytes between them.
type Entry = u128;

/// The entry that an empty slot refers to.
const NO_ENTRY: Entry = 1 << 8;

const LONG: Entry = 1 << 127;

fn long_entry(hash: u32, start: usize) -> Entry {
    LONG | u128::from(hash) << 64 | (start as u128) << 8
}

/// The hash of a long key, and where its bytes start.
#[inline(always)]
fn as_long(entry: Entry) -> Option<(u32, usize)> {
    (entry & (LONG | 0xFF) == LONG).then_some(((entry >> 64) as u32, (entry as u64 >> 8) as usize))
}

pub(crate) struct KeyTable {
    /// Indices into `entries`.
    slots: Vec<u32>,
    /// [`NO_ENTRY`], and then one for each key.
    entries: Vec<Entry>,
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl KeyTable {
    pub(crate) fn new() -> KeyTable {
        KeyTable { slots: vec![0; 256], entries: vec![NO_ENTRY], bytes: Vec::new(), ends: Vec::new() }
    }

    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    /// The memory that the table takes, including the room for its next growth.
    pub(crate) fn byte_len(&self) -> usize {
        let lists = size_of_val(&self.slots[..]) + size_of_val(&self.entries[..]) + size_of_val(&self.ends[..]);
        2 * (lists + self.bytes.len())
    }

    pub(crate) fn key(&self, number: usize) -> &[u8] {
        &self.bytes[number.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[number]]
    }

    /// The number of each row's key, or [`MISSING`].
    pub(crate) fn find_each(&self, probes: &Probes, rows: &[u32]) -> Vec<u32> {
        // Loops without branches let the cache misses of many rows overlap.
        let mask = self.slots.len() - 1;
        let mut found: Vec<u32> =
            rows.iter().map(|&row| self.slots[probes.hashes[row as usize] as usize & mask]).collect();
        if self.len() > CACHED_KEYS {
            black_box(found.iter().fold(0, |all, &index| all ^ self.entries[index as usize] as u64));
        }
        for (found, &row) in found.iter_mut().zip(rows) {
            *found = if probes.keys.short(row as usize) == Some(self.entries[*found as usize]) {
                *found - 1
            } else {
                self.find(probes, row as usize).unwrap_or(MISSING)
            };
        }
        found
    }

    /// As [`KeyTable::find_each`], but a new key is added if `admit` accepts its row.
    pub(crate) fn number_each(
        &mut self,
        probes: &Probes,
        rows: &[u32],
        mut admit: impl FnMut(usize) -> bool,
    ) -> Vec<u32> {
        let mut numbers = self.find_each(probes, rows);
        if !numbers.contains(&MISSING) {
            return numbers;
        }
        for (number, &row) in numbers.iter_mut().zip(rows).filter(|(number, _)| **number == MISSING) {
            *number = match self.find(probes, row as usize) {
                Ok(number) => number,
                Err(slot) if admit(row as usize) => self.insert(slot, probes, row as usize),
                Err(_) => MISSING,
            };
        }
        numbers
    }

    /// The number of a row's key, or else the slot for it.
    #[inline]
    fn find(&self, probes: &Probes, row: usize) -> Result<u32, usize> {
        let (hash, short) = (probes.hashes[row], probes.keys.short(row));
        let mut slot = hash as usize;
        loop {
            slot &= self.slots.len() - 1;
            let index = self.slots[slot];
            if index == 0 {
                return Err(slot);
            }
            let entry = self.entries[index as usize];
            let is_same = match (short, as_long(entry)) {
                (Some(key), _) => key == entry,
                (None, Some((its_hash, start))) => {
                    its_hash == hash && self.bytes[start..].starts_with(probes.keys.get(row))
                }
                (None, None) => false,
            };
            if is_same {
                return Ok(index - 1);
            }
            slot += 1;
        }
    }

    fn insert(&mut self, slot: usize, probes: &Probes, row: usize) -> u32 {
        self.entries.push(probes.keys.short(row).unwrap_or(long_entry(probes.hashes[row], self.bytes.len())));
        self.bytes.extend_from_slice(probes.keys.get(row));
        self.ends.push(self.bytes.len());
        self.slots[slot] = self.len() as u32;
        if self.len() * SLOTS_PER_KEY > self.slots.len() {
            self.grow();
        }
        self.len() as u32 - 1
    }

    /// The earliest keys, which tend to be the most frequent, get the first slots that are tried.
    fn grow(&mut self) {
        let size = self.slots.len() * if self.slots.len() < 1 << 18 { 4 } else { 2 };
        self.slots = vec![0; size];
        for (index, &entry) in self.entries.iter().enumerate().skip(1) {
            let hash = as_long(entry).map_or_else(|| hash_short(entry), |(hash, _)| hash);
            let mut slot = hash as usize & (size - 1);
            while self.slots[slot] != 0 {
                slot = (slot + 1) & (size - 1);
            }
            self.slots[slot] = index as u32;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_short_and_long_keys_in_the_order_of_their_arrival() {
        let key = |number: usize| format!("{}{number};", "k".repeat(number % 30));
        let probes_of = |numbers: Vec<usize>| {
            let keys: Vec<String> = numbers.into_iter().map(key).collect();
            Probes::new(keys.iter().map(String::as_bytes).collect())
        };
        let (mut table, twice) = (KeyTable::new(), probes_of((0..12_000).map(|row| row / 2).collect()));
        let numbers = table.number_each(&twice, &twice.all_rows(), |row| row < 10_000);
        assert!(numbers.iter().zip(0..).all(|(&number, row)| number == if row < 10_000 { row / 2 } else { MISSING }));
        assert_eq!(table.find_each(&probes_of(vec![5001, 29, 30, 4999]), &[3, 0, 1, 2]), [4999, MISSING, 29, 30]);
        assert_eq!(table.key(29), key(29).as_bytes());
    }
}
