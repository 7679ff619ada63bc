//! The frame of Hadoop's SnappyCodec: each block is its length, and then chunks that each start with their own.

use std::io::{self, BufRead, BufReader, Cursor, Read, Write};

/// Hadoop's reader has a buffer of 256 KiB, which must also hold a chunk that has grown in compression.
const WRITTEN_BLOCK: usize = 200 << 10;

/// Far above the buffer of any Hadoop, so that a damaged length is not allocated.
const LONGEST_CHUNK: usize = 256 << 20;

/// How the format of the `snzip` program starts.
const OTHER_FRAME: [u8; 4] = [0xFF, 6, 0, 0];

pub(super) struct Decoder<R> {
    bytes: BufReader<R>,
    chunk: Cursor<Vec<u8>>,
    left_in_block: usize,
}

impl<R: Read> Decoder<R> {
    pub(super) fn new(bytes: R) -> Decoder<R> {
        Decoder { bytes: BufReader::new(bytes), chunk: Cursor::default(), left_in_block: 0 }
    }

    fn length(&mut self) -> io::Result<usize> {
        let mut length = [0; 4];
        self.bytes.read_exact(&mut length).map_err(|_| damaged())?;
        if length == OTHER_FRAME {
            return Err(io::Error::other(
                "it has snappy's own frames, and Pig reads only those of Hadoop's SnappyCodec",
            ));
        }
        Ok(u32::from_be_bytes(length) as usize)
    }

    /// Gives `false` at the end of the file.
    fn next_chunk(&mut self) -> io::Result<bool> {
        while self.left_in_block == 0 {
            if self.bytes.fill_buf()?.is_empty() {
                return Ok(false);
            }
            self.left_in_block = self.length()?;
        }
        let (length, mut compressed) = (self.length()?, Vec::new());
        (&mut self.bytes).take(length.min(LONGEST_CHUNK) as u64).read_to_end(&mut compressed)?;
        if snap::raw::decompress_len(&compressed).map_err(|_| damaged())? > self.left_in_block.min(LONGEST_CHUNK) {
            return Err(damaged());
        }
        let chunk = snap::raw::Decoder::new().decompress_vec(&compressed).map_err(|_| damaged())?;
        self.left_in_block -= chunk.len();
        self.chunk = Cursor::new(chunk);
        Ok(true)
    }
}

impl<R: Read> Read for Decoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.chunk.fill_buf()?.is_empty() {
            if !self.next_chunk()? {
                return Ok(0);
            }
        }
        self.chunk.read(buffer)
    }
}

fn damaged() -> io::Error {
    io::Error::other("it is damaged, or was not written by Hadoop's SnappyCodec")
}

/// Writes a block for each call, so it belongs behind a buffer.
pub(super) struct Encoder<W>(pub(super) W);

impl<W: Write> Write for Encoder<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let block = &bytes[..bytes.len().min(WRITTEN_BLOCK)];
        if !block.is_empty() {
            let chunk = snap::raw::Encoder::new().compress_vec(block)?;
            self.0.write_all(&(block.len() as u32).to_be_bytes())?;
            self.0.write_all(&(chunk.len() as u32).to_be_bytes())?;
            self.0.write_all(&chunk)?;
        }
        Ok(block.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decoded(bytes: &[u8]) -> Result<Vec<u8>, String> {
        let mut text = Vec::new();
        Decoder::new(bytes).read_to_end(&mut text).map_err(|error| error.to_string())?;
        Ok(text)
    }

    #[test]
    fn reads_a_block_of_two_chunks_and_an_empty_block() {
        let file = b"\0\0\0\x03\0\0\0\x04\x02\x04ab\0\0\0\x03\x01\0c\0\0\0\0";
        assert_eq!(decoded(file).unwrap(), b"abc");
        assert!(decoded(&file[..14]).unwrap_err().contains("damaged"));
        assert!(decoded(b"\xff\x06\0\0sNaPpY").unwrap_err().contains("snappy's own frames"));
    }

    #[test]
    fn reads_what_it_writes() {
        let (text, mut encoder) = ("0123456789\n".repeat(50_000), Encoder(Vec::new()));
        encoder.write_all(text.as_bytes()).unwrap();
        assert_eq!(decoded(&encoder.0).unwrap(), text.as_bytes());
    }
}
