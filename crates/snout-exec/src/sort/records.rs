//! Keys and rows packed end to end.

use crate::encoding::Keys;
use crate::fault::{Fault, Result};

/// The lengths of the key and of the payload.
pub(super) const HEADER: usize = 8;

const OFFSET_BITS: u32 = 40;

#[derive(Default)]
pub(crate) struct Records {
    bytes: Vec<u8>,
    count: usize,
}

/// The bytes from the start of a record on.
#[derive(Clone, Copy)]
pub(crate) struct Record<'a>(pub(super) &'a [u8]);

impl Records {
    pub(crate) fn for_rows(rows: usize) -> Records {
        Records { bytes: Vec::with_capacity(rows * 96), count: 0 }
    }

    pub(crate) fn len(&self) -> usize {
        self.count
    }

    pub(crate) fn byte_len(&self) -> usize {
        self.bytes.len()
    }

    /// Adds a record, unless `write_key` gives false. `write_key` is told where in the buffer the key starts.
    #[inline(always)]
    pub(crate) fn push(
        &mut self,
        write_key: impl FnOnce(&mut Vec<u8>, usize) -> bool,
        write_payload: impl FnOnce(&mut Vec<u8>),
    ) -> Result<()> {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(&[0; HEADER]);
        if !write_key(&mut self.bytes, start + HEADER) {
            self.bytes.truncate(start);
            return Ok(());
        }
        let key_end = self.bytes.len();
        write_payload(&mut self.bytes);
        if u32::try_from(self.bytes.len() - start).is_err() {
            return Err(Fault::new("one row is larger than the limit of 4 GiB"));
        }
        let lengths = (key_end - start - HEADER) as u64 | ((self.bytes.len() - key_end) as u64) << 32;
        self.bytes[start..start + HEADER].copy_from_slice(&lengths.to_le_bytes());
        self.count += 1;
        Ok(())
    }

    #[inline]
    pub(crate) fn push_keyed(&mut self, key: &[u8], write_payload: impl FnOnce(&mut Vec<u8>)) -> Result<()> {
        let write_key = |out: &mut Vec<u8>, _| {
            out.extend_from_slice(key);
            true
        };
        self.push(write_key, write_payload)
    }

    pub(super) fn push_copy(&mut self, record: Record<'_>) {
        self.bytes.extend_from_slice(record.bytes());
        self.count += 1;
    }

    pub(crate) fn truncate(&mut self, count: usize) {
        if count < self.count {
            self.bytes.truncate(self.iter(0).take(count).map(|(record, _)| record.len()).sum());
            self.count = count;
        }
    }

    /// The same records with no spare room, for keeping.
    pub(crate) fn trimmed(self) -> Records {
        Records { bytes: self.bytes.as_slice().to_vec(), ..self }
    }

    pub(crate) fn keys(&self) -> Keys {
        self.iter(0).map(|(record, _)| record.key()).collect()
    }

    /// Each record, and its place given that these are number `chunk` in a list.
    pub(crate) fn iter(&self, chunk: usize) -> impl Iterator<Item = (Record<'_>, u64)> {
        let mut offset = 0;
        (0..self.count).map(move |_| {
            let (record, place) = (Record(&self.bytes[offset..]), (chunk as u64) << OFFSET_BITS | offset as u64);
            offset += record.len();
            (record, place)
        })
    }
}

impl<'a> Record<'a> {
    #[inline(always)]
    pub(super) fn at(chunks: &'a [Records], place: u64) -> Record<'a> {
        Record(&chunks[(place >> OFFSET_BITS) as usize].bytes[(place & ((1 << OFFSET_BITS) - 1)) as usize..])
    }

    /// Touches the start of some records and the byte at `reach`, in a loop so short that its cache misses overlap.
    #[inline]
    pub(super) fn warm(chunks: &[Records], places: impl Iterator<Item = u64>, reach: usize) {
        let mut all = 0;
        for place in places {
            let Record(bytes) = Record::at(chunks, place);
            all ^= bytes[0] ^ bytes.get(reach).unwrap_or(&0);
        }
        std::hint::black_box(all);
    }

    #[inline(always)]
    fn lengths(self) -> (usize, usize) {
        let lengths = self.0.first_chunk().map_or(0, |header| u64::from_le_bytes(*header));
        (lengths as u32 as usize, (lengths >> 32) as usize)
    }

    #[inline(always)]
    pub(crate) fn len(self) -> usize {
        HEADER + self.lengths().0 + self.lengths().1
    }

    #[inline(always)]
    pub(super) fn bytes(self) -> &'a [u8] {
        &self.0[..self.len()]
    }

    #[inline(always)]
    pub(crate) fn key(self) -> &'a [u8] {
        &self.0[HEADER..HEADER + self.lengths().0]
    }

    #[inline(always)]
    pub(crate) fn payload(self) -> &'a [u8] {
        &self.0[HEADER + self.lengths().0..self.len()]
    }
}
