//! Lines one at a time, for the formats whose rows span several.

use std::io::{self, Read};

use memchr::memchr;

use crate::{Blocks, InputFile};

pub(super) struct LineReader {
    blocks: Blocks<Box<dyn Read + Send>>,
    block: Vec<u8>,
    start: usize,
}

impl LineReader {
    pub(super) fn new(bytes: Box<dyn Read + Send>) -> LineReader {
        LineReader { blocks: Blocks::new(bytes, 1 << 16), block: Vec::new(), start: 0 }
    }

    /// The next line, without its ending.
    pub(super) fn read(&mut self) -> io::Result<Option<&[u8]>> {
        if self.start == self.block.len() {
            let Some(block) = self.blocks.read()? else { return Ok(None) };
            (self.block, self.start) = (block.into_lines(), 0);
        }
        let rest = &self.block[self.start..];
        Ok(memchr(b'\n', rest).map(|length| {
            self.start += length + 1;
            &rest[..length]
        }))
    }
}

/// The first line of the first file that has one.
pub(crate) fn first_line(files: &[InputFile]) -> io::Result<Option<Vec<u8>>> {
    for file in files {
        if let Some(line) = LineReader::new(file.open()?).read()? {
            return Ok(Some(line.to_vec()));
        }
    }
    Ok(None)
}
