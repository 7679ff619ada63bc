//! Encoded rows, spread over buckets by a hash. They go to a temporary file when they outgrow their memory.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use parking_lot::Mutex;

/// A bucket is worked on whole, so this many keep each one small, also for outputs of many gigabytes.
pub(super) const BUCKET_COUNT: usize = 1024;

/// A row, and how often it occurs. The count is positive for the first output and negative for the second.
#[derive(Clone, Copy)]
pub(super) struct CountedRow<'a> {
    pub count: i64,
    pub bytes: &'a [u8],
}

pub(super) struct Buckets {
    held: Vec<Vec<u8>>,
    held_bytes: u64,
    memory: u64,
    file: Option<Mutex<File>>,
    /// For each bucket, where each of its spilled parts starts in the file, and its length.
    spilled: Vec<Vec<(u64, usize)>>,
}

impl Buckets {
    pub(super) fn new(memory: u64) -> Buckets {
        let (held, spilled) = (vec![Vec::new(); BUCKET_COUNT], vec![Vec::new(); BUCKET_COUNT]);
        Buckets { held, held_bytes: 0, memory, file: None, spilled }
    }

    pub(super) fn push(&mut self, hash: u64, row: CountedRow<'_>) -> io::Result<()> {
        // A hash table takes its slots from both ends of a hash, so the bucket comes from the middle.
        let bucket = &mut self.held[(hash >> 32) as usize % BUCKET_COUNT];
        let before = bucket.len();
        bucket.extend_from_slice(&row.count.to_le_bytes());
        bucket.extend_from_slice(&(row.bytes.len() as u32).to_le_bytes());
        bucket.extend_from_slice(row.bytes);
        self.held_bytes += (bucket.len() - before) as u64;
        // A vector may take twice the room that it uses.
        if self.held_bytes * 2 > self.memory { self.spill() } else { Ok(()) }
    }

    fn spill(&mut self) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file.get_mut(),
            None => self.file.insert(Mutex::new(tempfile::tempfile()?)).get_mut(),
        };
        let mut start = file.seek(SeekFrom::End(0))?;
        for (held, parts) in self.held.iter_mut().zip(&mut self.spilled) {
            let part = std::mem::take(held);
            if !part.is_empty() {
                file.write_all(&part)?;
                parts.push((start, part.len()));
                start += part.len() as u64;
            }
        }
        self.held_bytes = 0;
        Ok(())
    }

    pub(super) fn visit(&self, bucket: usize, mut visit: impl FnMut(CountedRow<'_>)) -> io::Result<()> {
        let mut part = Vec::new();
        for &(start, length) in &self.spilled[bucket] {
            let Some(file) = &self.file else { break };
            part.resize(length, 0);
            let mut file = file.lock();
            file.seek(SeekFrom::Start(start))?;
            file.read_exact(&mut part)?;
            drop(file);
            rows_in(&part).for_each(&mut visit);
        }
        rows_in(&self.held[bucket]).for_each(visit);
        Ok(())
    }
}

fn rows_in(mut part: &[u8]) -> impl Iterator<Item = CountedRow<'_>> {
    std::iter::from_fn(move || {
        let (count, rest) = part.split_first_chunk()?;
        let (length, rest) = rest.split_first_chunk()?;
        let (bytes, rest) = rest.split_at(u32::from_le_bytes(*length) as usize);
        part = rest;
        Some(CountedRow { count: i64::from_le_bytes(*count), bytes })
    })
}
