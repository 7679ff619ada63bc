//! Measures a very long line without holding it, so that one past the limit is refused before memory runs out.

use std::io::{self, Read};

use super::LineEndings;
use crate::InputFile;

const CHUNK_BYTES: u64 = 256 << 10;

/// A second pass over a file, which is opened only when a long line is met and which only moves forwards.
pub(super) struct Lookahead {
    file: InputFile,
    bytes: Option<Box<dyn Read + Send>>,
    position: u64,
}

impl Lookahead {
    pub(super) fn new(file: &InputFile) -> Lookahead {
        Lookahead { file: file.clone(), bytes: None, position: 0 }
    }

    /// The number of bytes from `offset` to the end of its line, or `None` if there are more than `most`.
    pub(super) fn rest_of_line(
        &mut self,
        offset: u64,
        endings: &LineEndings,
        most: usize,
    ) -> io::Result<Option<usize>> {
        let bytes = match &mut self.bytes {
            Some(bytes) => bytes,
            unopened => unopened.insert(self.file.open()?),
        };
        self.position += io::copy(&mut bytes.take(offset.saturating_sub(self.position)), &mut io::sink())?;
        let (mut chunk, mut passed) = (Vec::new(), 0);
        while passed <= most {
            let count = bytes.take(CHUNK_BYTES).read_to_end(&mut chunk)?;
            self.position += count as u64;
            let end = match endings.first_in(&chunk) {
                Some((start, _)) => Some(start),
                None if count == 0 => Some(chunk.len()),
                None => None,
            };
            if let Some(end) = end {
                let length = passed + end;
                return Ok((length <= most).then_some(length));
            }
            let settled = chunk.len().saturating_sub(endings.unsettled_bytes());
            chunk.drain(..settled);
            passed += settled;
        }
        Ok(None)
    }
}
