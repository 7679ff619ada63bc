//! Lines one at a time, for the formats whose rows span several.

use std::io::{self, Read};

use crate::lines::LineCursor;
use crate::{Blocks, InputFile, Lines, NOT_UTF_8};

pub(crate) struct LineReader {
    blocks: Blocks,
    lines: Lines,
    cursor: LineCursor,
    /// The number of lines in the blocks before this one.
    earlier: u64,
    /// The number of the line that was read last, counted from 1.
    number: u64,
    first_undecodable: Option<u64>,
}

impl LineReader {
    pub(crate) fn new(file: &InputFile, bytes: Box<dyn Read + Send>) -> io::Result<LineReader> {
        let (blocks, cursor) = (Blocks::new(file, bytes, 1 << 16)?, LineCursor::default());
        Ok(LineReader { blocks, lines: Lines::NONE, cursor, earlier: 0, number: 0, first_undecodable: None })
    }

    /// The next line without its ending, and its number.
    pub(crate) fn read(&mut self) -> io::Result<Option<(u64, &[u8])>> {
        while self.lines.is_at_end(&self.cursor) {
            let Some(block) = self.blocks.read()? else { return Ok(None) };
            self.earlier += self.lines.count() as u64;
            (self.lines, self.cursor) = (block.into_lines(), LineCursor::default());
            if self.first_undecodable.is_none() {
                self.first_undecodable =
                    self.lines.undecodable().first().map(|line| self.earlier + u64::from(*line) + 1);
            }
        }
        let Some((line, text)) = self.lines.next(&mut self.cursor) else { return Ok(None) };
        self.number = self.earlier + u64::from(line) + 1;
        Ok(Some((self.number, text)))
    }

    /// The number of the line that was read last.
    pub(super) fn number(&self) -> u64 {
        self.number
    }

    /// Whether the numbers count the lines of the file, rather than records that end at another delimiter.
    pub(super) fn counts_lines(&self) -> bool {
        !self.blocks.has_records()
    }

    /// Puts a format's own losses and the first line that is not UTF-8 in one message.
    pub(super) fn with_encoding_loss(&self, mut losses: Vec<String>) -> Option<String> {
        if let Some(line) = self.first_undecodable {
            losses.push(format!("line {line} {NOT_UTF_8}"));
        }
        if losses.is_empty() { None } else { Some(losses.join("; also, ")) }
    }
}

/// The first line of the first file that has one.
pub(crate) fn first_line(files: &[InputFile]) -> io::Result<Option<Vec<u8>>> {
    for file in files {
        let in_file = |error| io::Error::other(format!("cannot read {}: {error}", file.path.display()));
        let mut lines = LineReader::new(file, file.open().map_err(in_file)?)?;
        if let Some((_, line)) = lines.read().map_err(in_file)? {
            return Ok(Some(line.to_vec()));
        }
    }
    Ok(None)
}
