//! Text cut into blocks of whole lines, as Hadoop reads it.

mod block;
mod endings;
mod lookahead;

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub(crate) use block::LineCursor;
pub use block::{Block, Lines, NOT_UTF_8};
use endings::LineEndings;
use lookahead::Lookahead;

use crate::InputFile;

/// Positions in a block are counted in 32 bits.
const LONGEST_LINE: usize = 1 << 30;

/// A line that grows past this is measured before any more of it is held.
const LONG_LINE: usize = 16 << 20;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The blocks of one file. Where they are cut depends only on the file's contents and the size asked for.
pub struct Blocks {
    /// `None` after the end of the file.
    contents: Option<Box<dyn Read + Send>>,
    endings: Arc<LineEndings>,
    size: usize,
    unfinished_line: Vec<u8>,
    bytes_read: u64,
    lookahead: Lookahead,
    /// Counts the bytes of a file that does not count them itself.
    progress: Option<Arc<AtomicU64>>,
}

impl Blocks {
    /// `contents` are those of `file`, decompressed.
    pub fn new(file: &InputFile, contents: Box<dyn Read + Send>, size: usize) -> io::Result<Blocks> {
        Ok(Blocks {
            contents: Some(contents),
            endings: Arc::new(LineEndings::of(file)?),
            size: size.clamp(1, LONGEST_LINE),
            unfinished_line: Vec::new(),
            bytes_read: 0,
            lookahead: Lookahead::new(file),
            progress: None,
        })
    }

    /// Opens a file. The bytes that are read from disk are added to `progress`.
    pub fn open(file: &InputFile, size: usize, progress: Arc<AtomicU64>) -> io::Result<Blocks> {
        if file.compression.is_some() {
            return Blocks::new(file, file.open_counting(progress)?, size);
        }
        // Only a bare file can fill a buffer that has not been cleared first.
        Ok(Blocks { progress: Some(progress), ..Blocks::new(file, file.open()?, size)? })
    }

    /// Whether a property has replaced line endings with another delimiter.
    pub fn has_records(&self) -> bool {
        self.endings.delimiter.is_some()
    }

    pub fn read(&mut self) -> io::Result<Option<Block>> {
        let Some(mut contents) = self.contents.take() else { return Ok(None) };
        let is_first = self.bytes_read == 0;
        let mut bytes = Vec::with_capacity(self.unfinished_line.len() + self.size + 1);
        bytes.append(&mut self.unfinished_line);
        let mut is_measured = false;
        loop {
            let searched = bytes.len().saturating_sub(self.endings.unsettled_bytes());
            let count = contents.by_ref().take(self.size as u64).read_to_end(&mut bytes)?;
            self.bytes_read += count as u64;
            if let Some(progress) = &self.progress {
                progress.fetch_add(count as u64, Relaxed);
            }
            if count < self.size {
                break;
            }
            if let Some(end) = self.endings.after_last_in(&bytes[searched..]) {
                self.unfinished_line.extend(bytes.drain(searched + end..));
                self.contents = Some(contents);
                break;
            }
            if let Some(limit) = self.endings.skipped_from {
                self.shorten_skipped_line(&mut bytes, limit);
            } else if bytes.len() > LONG_LINE && !is_measured {
                self.make_room_for_line(&mut bytes)?;
                is_measured = true;
            }
        }
        if is_first && bytes.starts_with(BYTE_ORDER_MARK) {
            bytes.drain(..BYTE_ORDER_MARK.len());
        }
        if bytes.is_empty() {
            return Ok(None);
        }
        Ok(Some(Block { bytes, endings: self.endings.clone() }))
    }

    /// Drops the middle of an unfinished line that is already too long to be kept.
    fn shorten_skipped_line(&self, line: &mut Vec<u8>, limit: usize) {
        let kept = BYTE_ORDER_MARK.len() + limit;
        let settled = line.len().saturating_sub(self.endings.unsettled_bytes());
        if settled > kept {
            // No delimiter has this byte, so the two halves cannot spell one.
            line.splice(kept..settled, [0xFF]);
        }
    }

    /// Allocates exactly what an unfinished line needs, or refuses it.
    fn make_room_for_line(&mut self, line: &mut Vec<u8>) -> io::Result<()> {
        let unsettled = self.endings.unsettled_bytes().min(line.len());
        let (offset, most) = (self.bytes_read - unsettled as u64, LONGEST_LINE.saturating_sub(line.len() - unsettled));
        let Some(rest) = self.lookahead.rest_of_line(offset, &self.endings, most)? else {
            return Err(io::Error::other("a line is longer than the limit of 1 GiB"));
        };
        let too_long = format!("a line of {} MiB does not fit in memory", (line.len() + rest) >> 20);
        line.try_reserve_exact(rest + 2 * self.size + 1).map_err(|_| io::Error::other(too_long))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::FileSystem;

    fn blocks(text: &[u8], size: usize) -> (Blocks, tempfile::TempDir) {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("in"), text).unwrap();
        let file = FileSystem::real(folder.path()).inputs("in", None).unwrap().remove(0);
        (Blocks::new(&file, file.open().unwrap(), size).unwrap(), folder)
    }

    fn lines_of(blocks: &mut Blocks) -> Vec<String> {
        let mut lines = Vec::new();
        while let Some(block) = blocks.read().unwrap() {
            lines.extend(block.into_lines().iter().map(|(_, line)| String::from_utf8_lossy(line).into_owned()));
        }
        lines
    }

    #[track_caller]
    fn check(text: &str, endings: &LineEndings, expected: &[&str]) {
        for size in 1..=text.len() + 1 {
            let (mut blocks, _folder) = blocks(text.as_bytes(), size);
            blocks.endings = Arc::new(endings.clone());
            assert_eq!(lines_of(&mut blocks), expected, "blocks of {size}");
        }
    }

    #[test]
    fn lines_are_the_same_wherever_blocks_are_cut() {
        let text = "\u{feff}one\r\ntwo\rthree\n\n\r\r\n\u{feff}last";
        check(text, &LineEndings::default(), &["one", "two", "three", "", "", "", "\u{feff}last"]);
    }

    #[test]
    fn records_are_the_same_wherever_blocks_are_cut() {
        let bars = LineEndings { delimiter: Some(b"||".to_vec()), skipped_from: None };
        check("a\nb|||c||||d|", &bars, &["a\nb", "|c", "", "d|"]);
        check("a||bbbbbbb|b|b|b|b||cc||ddd||e", &LineEndings { skipped_from: Some(5), ..bars }, &["a", "cc", "e"]);
        let short = LineEndings { delimiter: None, skipped_from: Some(4) };
        check("\u{feff}ab\nab\r\na long, long line\r\nc", &short, &["ab", "c"]);
    }

    #[test]
    fn long_lines_within_the_limit_are_read_whole() {
        let long = "x".repeat(LONG_LINE + (1 << 20));
        let (mut blocks, _folder) = blocks(format!("a\n{long}\r\nb\n{long}y").as_bytes(), 1 << 16);
        let lengths: Vec<usize> = lines_of(&mut blocks).iter().map(String::len).collect();
        assert_eq!(lengths, [1, long.len(), 1, long.len() + 1]);
    }
}
