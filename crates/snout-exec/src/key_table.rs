//! Numbers distinct keys in the order in which they come.

use std::hash::BuildHasher;
use std::hint::black_box;

use rustc_hash::FxBuildHasher;

use crate::encoding::Keys;
use crate::sort::Records;

/// A key made ready for a table, which any thread can do.
#[derive(Clone, Copy)]
pub(crate) struct Probe {
    /// A short key itself, or the hash of a long one.
    words: [u64; 2],
    hash: u64,
    pub row: u32,
    is_long: bool,
}

impl Probe {
    #[inline]
    pub(crate) fn new(keys: &Keys, row: usize) -> Probe {
        let short = keys.short(row);
        let words =
            short.map_or_else(|| [FxBuildHasher.hash_one(keys.get(row)), 0], |key| [key as u64, (key >> 64) as u64]);
        Probe { words, hash: mix(words, short.is_none()), row: row as u32, is_long: short.is_none() }
    }

    /// Which of several tables the key belongs to. The choice uses other bits of the hash than a table does.
    #[inline]
    pub(crate) fn partition(&self, count: usize) -> usize {
        (((self.hash >> 32) * count as u64) >> 32) as usize
    }
}

#[inline]
fn mix([low, high]: [u64; 2], is_long: bool) -> u64 {
    let fold = |left: u64, right: u64| {
        let product = u128::from(left) * u128::from(right);
        product as u64 ^ (product >> 64) as u64
    };
    fold(fold(low, 0x9E37_79B9_7F4A_7C15) ^ if is_long { 0 } else { high }, 0xD6E8_FEB8_6659_FD93)
}

/// A short key lies in its slot, so finding it takes one cache miss and no comparison of strings.
#[derive(Clone, Copy, Default)]
struct Slot {
    /// As in a probe, but the second word of a long key is where its bytes start.
    words: [u64; 2],
    /// One more than the key's number, or zero in an empty slot.
    count: u32,
    is_long: bool,
}

pub(crate) struct KeyTable {
    slots: Vec<Slot>,
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl KeyTable {
    pub(crate) fn new() -> KeyTable {
        KeyTable { slots: vec![Slot::default(); 16], bytes: Vec::new(), ends: Vec::new() }
    }

    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    /// The memory that the table takes, including the room for its next growth.
    pub(crate) fn byte_len(&self) -> usize {
        2 * (size_of_val(&self.slots[..]) + self.bytes.len() + size_of_val(&self.ends[..]))
    }

    pub(crate) fn key(&self, number: usize) -> &[u8] {
        &self.bytes[number.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[number]]
    }

    /// Brings the slots of many keys into the cache together, rather than waiting for each in turn.
    pub(crate) fn warm(&self, probes: &[Probe]) {
        if self.len() > 2048 {
            let slot = |probe: &Probe| &self.slots[probe.hash as usize & (self.slots.len() - 1)];
            black_box(probes.iter().map(slot).fold(0, |all, slot| all ^ slot.words[0] ^ u64::from(slot.count)));
        }
    }

    /// The key's number, or else the slot for it.
    #[inline(always)]
    pub(crate) fn find(&self, probe: &Probe, keys: &Keys) -> Result<u32, usize> {
        let mut index = probe.hash as usize;
        loop {
            index &= self.slots.len() - 1;
            let slot = &self.slots[index];
            if slot.count == 0 {
                return Err(index);
            }
            if slot.words[0] == probe.words[0] && slot.is_long == probe.is_long {
                let has_long = || self.bytes[slot.words[1] as usize..].starts_with(keys.get(probe.row as usize));
                if if slot.is_long { has_long() } else { slot.words[1] == probe.words[1] } {
                    return Ok(slot.count - 1);
                }
            }
            index += 1;
        }
    }

    /// Adds a key in the slot that [`KeyTable::find`] gave, and gives its number.
    pub(crate) fn insert(&mut self, slot: usize, probe: &Probe, keys: &Keys) -> u32 {
        let second = if probe.is_long { self.bytes.len() as u64 } else { probe.words[1] };
        self.bytes.extend_from_slice(keys.get(probe.row as usize));
        self.ends.push(self.bytes.len());
        self.slots[slot] = Slot { words: [probe.words[0], second], count: self.len() as u32, is_long: probe.is_long };
        if self.len() * 2 > self.slots.len() {
            self.grow();
        }
        self.len() as u32 - 1
    }

    /// Appends the number of each record's key, adding the keys that are new.
    pub(crate) fn number_each(&mut self, records: &Records, numbers: &mut Vec<u32>) {
        let keys: Keys = records.iter(0).map(|(record, _)| record.key()).collect();
        let probes: Vec<Probe> = (0..records.len()).map(|row| Probe::new(&keys, row)).collect();
        self.warm(&probes);
        numbers.extend(
            probes.iter().map(|probe| self.find(probe, &keys).unwrap_or_else(|slot| self.insert(slot, probe, &keys))),
        );
    }

    fn grow(&mut self) {
        let size = self.slots.len() * if self.slots.len() < 4096 { 8 } else { 2 };
        for slot in
            std::mem::replace(&mut self.slots, vec![Slot::default(); size]).into_iter().filter(|slot| slot.count > 0)
        {
            let mut index = mix(slot.words, slot.is_long) as usize & (size - 1);
            while self.slots[index].count > 0 {
                index = (index + 1) & (size - 1);
            }
            self.slots[index] = slot;
        }
    }
}
