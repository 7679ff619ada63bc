//! Columns of chararrays or bytearrays that point into one buffer.

use std::sync::{Arc, OnceLock};

/// Bytes that are checked for UTF-8 once, rather than cell by cell.
#[derive(Debug)]
pub struct Buffer {
    contents: Result<String, Vec<u8>>,
    plain: OnceLock<bool>,
}

/// A range of a [`Buffer`], which is therefore less than 4 GiB long.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

#[derive(Debug)]
pub struct Strings {
    pub buffer: Arc<Buffer>,
    pub spans: Vec<Span>,
}

impl Buffer {
    /// For bytes that will be cut only between characters, if they are UTF-8 at all.
    pub fn new(bytes: Vec<u8>) -> Buffer {
        Buffer { contents: String::from_utf8(bytes).map_err(|invalid| invalid.into_bytes()), plain: OnceLock::new() }
    }

    pub fn binary(bytes: Vec<u8>) -> Buffer {
        Buffer { contents: Err(bytes), plain: OnceLock::new() }
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        match &self.contents {
            Ok(text) => text.as_bytes(),
            Err(bytes) => bytes,
        }
    }

    #[inline]
    pub fn text(&self) -> Option<&str> {
        self.contents.as_deref().ok()
    }

    /// Whether every byte is from 2 to 127, and so can stand for itself in a sort key.
    pub fn is_plain(&self) -> bool {
        *self.plain.get_or_init(|| self.bytes().iter().fold(i8::MAX, |least, &byte| least.min(byte as i8)) >= 2)
    }
}

impl Span {
    /// It ends before it starts, so slicing with it gives `None`.
    pub const NULL: Span = Span { start: 1, end: 0 };

    #[inline]
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Appends these bytes of a buffer. Copying a fixed number and dropping the excess is faster for short strings.
    #[inline(always)]
    pub fn append(self, buffer: &[u8], out: &mut Vec<u8>) {
        let (rest, len) = (&buffer[self.start as usize..], (self.end - self.start) as usize);
        match rest.first_chunk::<32>() {
            Some(chunk) if len <= 32 => {
                let end = out.len() + len;
                out.extend_from_slice(chunk);
                out.truncate(end);
            }
            _ => out.extend_from_slice(&rest[..len]),
        }
    }
}

impl Strings {
    pub(super) fn with_spans(&self, spans: impl Iterator<Item = Span>) -> Arc<Strings> {
        Arc::new(Strings { buffer: self.buffer.clone(), spans: spans.collect() })
    }
}
