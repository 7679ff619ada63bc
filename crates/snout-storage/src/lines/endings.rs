//! Where a line ends, which Hadoop's properties can change. See the conformance cases in `record-delimiters`.

use std::io;

use memchr::{memchr2, memmem, memrchr2};

use crate::InputFile;

const DELIMITER_KEY: &str = "textinputformat.record.delimiter";
const LENGTH_KEY: &str = "mapreduce.input.linerecordreader.line.maxlength";

#[derive(Clone, Debug, Default)]
pub(super) struct LineEndings {
    /// `None` stands for a line feed, a carriage return, or both.
    pub delimiter: Option<Vec<u8>>,
    /// A line of this many bytes or more, with its ending, is skipped.
    pub skipped_from: Option<usize>,
}

impl LineEndings {
    pub(super) fn of(file: &InputFile) -> io::Result<LineEndings> {
        let delimiter = file.properties.get(DELIMITER_KEY).filter(|text| !text.is_empty());
        let mut endings = LineEndings { delimiter: delimiter.map(|text| text.as_bytes().to_vec()), skipped_from: None };
        if let Some(written) = file.properties.get(LENGTH_KEY) {
            let Ok(length) = written.trim().parse::<i32>() else {
                return Err(io::Error::other(format!("`{LENGTH_KEY}` must be a whole number, not '{written}'")));
            };
            let length = length.max(0) as usize;
            if length <= super::LONGEST_LINE {
                endings.skipped_from = Some(length);
            }
        }
        Ok(endings)
    }

    /// How many bytes at the end of a buffer may belong to an ending that is not complete yet.
    pub(super) fn unsettled_bytes(&self) -> usize {
        self.delimiter.as_ref().map_or(1, Vec::len)
    }

    /// Where the first ending starts, and its length.
    pub(super) fn first_in(&self, bytes: &[u8]) -> Option<(usize, usize)> {
        if let Some(delimiter) = &self.delimiter {
            return Some((memmem::find(bytes, delimiter)?, delimiter.len()));
        }
        let start = memchr2(b'\n', b'\r', bytes)?;
        Some((start, if bytes[start..].starts_with(b"\r\n") { 2 } else { 1 }))
    }

    /// The position after the last complete ending.
    pub(super) fn after_last_in(&self, bytes: &[u8]) -> Option<usize> {
        if let Some(delimiter) = &self.delimiter {
            // A search from the end would pair up the bytes of `|||` differently.
            return Some(memmem::find_iter(bytes, delimiter).last()? + delimiter.len());
        }
        // A carriage return at the very end may be half of a line ending.
        let settled = bytes.strip_suffix(b"\r").unwrap_or(bytes);
        Some(memrchr2(b'\n', b'\r', settled)? + 1)
    }
}
