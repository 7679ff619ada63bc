//! Sorted runs in a temporary file, and their merge.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use super::Ties;
use super::records::{HEADER, Record};

const LARGEST_BUFFER: usize = 256 << 10;

/// The file has no name, so it goes when the process ends, however that happens.
pub(super) struct Runs {
    file: File,
    runs: Vec<Range<u64>>,
}

impl Runs {
    pub(super) fn new() -> io::Result<Runs> {
        Ok(Runs { file: tempfile::tempfile()?, runs: Vec::new() })
    }

    /// Gives the number of bytes written.
    pub(super) fn add<'a>(&mut self, records: impl Iterator<Item = Record<'a>>) -> io::Result<u64> {
        let start = self.file.stream_position()?;
        let mut out = BufWriter::with_capacity(LARGEST_BUFFER, &self.file);
        for record in records {
            out.write_all(record.bytes())?;
        }
        let end = out.stream_position()?;
        self.runs.push(start..end);
        Ok(end - start)
    }

    pub(super) fn len(&self) -> usize {
        self.runs.len()
    }

    /// The records of one run, after the last has been added.
    pub(super) fn read(&mut self, run: usize) -> io::Result<Vec<u8>> {
        let Range { start, end } = self.runs[run];
        let mut bytes = vec![0; (end - start) as usize];
        self.file.seek(SeekFrom::Start(start))?;
        self.file.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    /// The runs' buffers take about `memory` bytes in all.
    pub(super) fn merge(self, ties: Ties, memory: usize) -> io::Result<Merge> {
        let block = (memory / self.runs.len().max(1)).clamp(1 << 10, LARGEST_BUFFER);
        let mut cursors = BinaryHeap::new();
        for (number, unread) in self.runs.into_iter().enumerate() {
            let mut cursor = Cursor { unread, buffer: Vec::new(), at: 0, rank: ties.rank(number as u64) };
            if cursor.fill(&self.file, block)? {
                cursors.push(Box::new(cursor));
            }
        }
        Ok(Merge { file: self.file, cursors, block })
    }
}

pub(super) struct Merge {
    file: File,
    cursors: BinaryHeap<Box<Cursor>>,
    block: usize,
}

impl Merge {
    pub(super) fn peek(&self) -> Option<Record<'_>> {
        self.cursors.peek().map(|cursor| cursor.record())
    }

    pub(super) fn advance(&mut self) -> io::Result<()> {
        if let Some(mut cursor) = self.cursors.peek_mut() {
            cursor.at += cursor.record().len();
            if !cursor.fill(&self.file, self.block)? {
                PeekMut::pop(cursor);
            }
        }
        Ok(())
    }
}

struct Cursor {
    unread: Range<u64>,
    buffer: Vec<u8>,
    at: usize,
    rank: u64,
}

impl Cursor {
    fn record(&self) -> Record<'_> {
        Record(&self.buffer[self.at..])
    }

    /// Brings the whole of the next record into the buffer, or gives false at the end of the run.
    fn fill(&mut self, mut file: &File, block: usize) -> io::Result<bool> {
        while self.buffer.len() - self.at < self.record().len().max(HEADER) {
            if self.unread.is_empty() {
                return Ok(false);
            }
            let count = (self.unread.end - self.unread.start).min(block.max(self.record().len()) as u64);
            self.buffer.drain(..std::mem::take(&mut self.at));
            let kept = self.buffer.len();
            self.buffer.resize(kept + count as usize, 0);
            file.seek(SeekFrom::Start(self.unread.start))?;
            file.read_exact(&mut self.buffer[kept..])?;
            self.unread.start += count;
        }
        Ok(true)
    }
}

/// Reversed, since the heap gives its greatest item first.
impl Ord for Cursor {
    fn cmp(&self, other: &Cursor) -> Ordering {
        (other.record().key(), other.rank).cmp(&(self.record().key(), self.rank))
    }
}

impl PartialOrd for Cursor {
    fn partial_cmp(&self, other: &Cursor) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Cursor {
    fn eq(&self, other: &Cursor) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Cursor {}
