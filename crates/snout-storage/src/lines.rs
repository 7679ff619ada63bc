//! Text cut into blocks of whole lines, as Hadoop reads it.

use std::io::{self, Read};

use memchr::{memchr, memchr_iter, memrchr2};

/// Places in a block are counted in 32 bits.
const LONGEST_LINE: usize = 1 << 30;

/// Whole lines, with the endings that the file gave them.
pub struct Block(Vec<u8>);

/// The blocks of one file. Where they are cut depends only on the file's contents and the size asked for.
pub struct Blocks<R> {
    reader: Option<R>,
    size: usize,
    unfinished_line: Vec<u8>,
    at_start: bool,
}

impl<R: Read> Blocks<R> {
    pub fn new(reader: R, size: usize) -> Blocks<R> {
        Blocks { reader: Some(reader), size: size.clamp(1, LONGEST_LINE), unfinished_line: Vec::new(), at_start: true }
    }

    pub fn read(&mut self) -> io::Result<Option<Block>> {
        let Some(reader) = &mut self.reader else { return Ok(None) };
        let mut bytes = Vec::with_capacity(self.unfinished_line.len() + self.size + 1);
        bytes.append(&mut self.unfinished_line);
        loop {
            let searched = bytes.len().saturating_sub(1);
            if reader.take(self.size as u64).read_to_end(&mut bytes)? < self.size {
                self.reader = None;
                break;
            }
            // A carriage return at the very end may be half of a line ending.
            let settled = bytes.len() - usize::from(bytes.ends_with(b"\r"));
            if let Some(last) = memrchr2(b'\n', b'\r', &bytes[searched..settled]) {
                self.unfinished_line.extend(bytes.drain(searched + last + 1..));
                break;
            }
            if bytes.len() > LONGEST_LINE {
                return Err(io::Error::other("a line is longer than the limit of 1 GiB"));
            }
        }
        if std::mem::take(&mut self.at_start) && bytes.starts_with("\u{feff}".as_bytes()) {
            bytes.drain(..3);
        }
        Ok((!bytes.is_empty()).then_some(Block(bytes)))
    }
}

impl Block {
    /// The bytes, with every line ending in one line feed. A lone carriage return ends a line too.
    pub fn into_lines(self) -> Vec<u8> {
        let mut bytes = self.0;
        if memchr(b'\r', &bytes).is_some() {
            let mut clean = Vec::with_capacity(bytes.len() + 1);
            let mut start = 0;
            for at in memchr_iter(b'\r', &bytes) {
                clean.extend_from_slice(&bytes[start..at]);
                if bytes.get(at + 1) != Some(&b'\n') {
                    clean.push(b'\n');
                }
                start = at + 1;
            }
            clean.extend_from_slice(&bytes[start..]);
            bytes = clean;
        }
        if !bytes.ends_with(b"\n") {
            bytes.push(b'\n');
        }
        bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_the_same_wherever_blocks_are_cut() {
        let text = "\u{feff}one\r\ntwo\rthree\n\n\r\r\n\u{feff}last";
        for size in 1..=text.len() + 1 {
            let mut blocks = Blocks::new(text.as_bytes(), size);
            let lines: Vec<u8> = std::iter::from_fn(|| blocks.read().unwrap()).flat_map(Block::into_lines).collect();
            assert_eq!(str::from_utf8(&lines), Ok("one\ntwo\nthree\n\n\n\n\u{feff}last\n"), "blocks of {size}");
        }
    }
}
