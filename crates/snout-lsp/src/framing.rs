//! The header that precedes each message.
//!
//! tower-lsp's own reader ends the session at the first message that it cannot decode, so it is not used.

use std::io::{self, BufRead, BufWriter, Read, Write};

const LENGTH: &str = "content-length:";
const MOST_HEADER_BYTES: u64 = 64 << 10;
const MOST_BODY_BYTES: u64 = 128 << 20;

pub(crate) enum Frame {
    Body(Vec<u8>),
    Malformed(String),
    End,
}

pub(crate) fn read(input: &mut impl BufRead) -> io::Result<Frame> {
    let (mut length, mut has_header) = (None, false);
    loop {
        let mut line = Vec::new();
        if input.take(MOST_HEADER_BYTES).read_until(b'\n', &mut line)? == 0 {
            return Ok(Frame::End);
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        // After a message whose length was wrong, the header does not start its line.
        match line.rsplit_once(LENGTH) {
            Some((_, value)) => length = value.trim().parse::<u64>().ok(),
            None if !line.trim().is_empty() => {}
            None if has_header => break,
            None => continue,
        }
        has_header = true;
    }
    let Some(length) = length else { return Ok(Frame::Malformed("the message has no valid Content-Length".into())) };
    if length > MOST_BODY_BYTES {
        return Ok(Frame::Malformed(format!("the message is longer than {} MiB", MOST_BODY_BYTES >> 20)));
    }
    let mut body = Vec::with_capacity(length as usize);
    let is_whole = input.take(length).read_to_end(&mut body)? as u64 == length;
    Ok(if is_whole { Frame::Body(body) } else { Frame::End })
}

/// The body is these parts, end to end. A short message is written at once, so that the client wakes once.
pub(crate) fn write(output: &mut dyn Write, body: &[&[u8]]) -> io::Result<()> {
    let mut output = BufWriter::new(output);
    write!(output, "Content-Length: {}\r\n\r\n", body.iter().map(|part| part.len()).sum::<usize>())?;
    for part in body {
        output.write_all(part)?;
    }
    output.flush()
}
