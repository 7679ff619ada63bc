//! Lines one at a time, for the formats whose rows span several.

use std::io::{self, BufRead, BufReader, Read};

use crate::InputFile;

pub(super) struct LineReader {
    bytes: BufReader<Box<dyn Read + Send>>,
    line: Vec<u8>,
}

impl LineReader {
    pub(super) fn new(bytes: Box<dyn Read + Send>) -> LineReader {
        LineReader { bytes: BufReader::new(bytes), line: Vec::new() }
    }

    /// The next line, without its ending.
    pub(super) fn read(&mut self) -> io::Result<Option<&[u8]>> {
        self.line.clear();
        let length = self.bytes.read_until(b'\n', &mut self.line)?;
        let line = self.line.strip_suffix(b"\n").unwrap_or(&self.line);
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
        Ok((length > 0).then(|| line.strip_suffix(b"\r").unwrap_or(line)))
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
