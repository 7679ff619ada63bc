//! Columns of chararrays or bytearrays that point into one buffer.

use std::sync::{Arc, OnceLock};

type Text<'a> = Option<&'a str>;

self_cell::self_cell!(
    /// Bytes, and the same bytes as text if they are UTF-8.
    struct Contents {
        owner: Vec<u8>,
        #[covariant]
        dependent: Text,
    }
    impl {Debug}
);

/// Bytes that are checked for UTF-8 once, rather than cell by cell.
#[derive(Debug)]
pub struct Buffer {
    contents: Contents,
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
        let contents = Contents::new(bytes, |bytes| simdutf8::basic::from_utf8(bytes).ok());
        Buffer { contents, plain: OnceLock::new() }
    }

    pub fn binary(bytes: Vec<u8>) -> Buffer {
        Buffer { contents: Contents::new(bytes, |_| None), plain: OnceLock::new() }
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        self.contents.borrow_owner()
    }

    #[inline]
    pub fn text(&self) -> Option<&str> {
        *self.contents.borrow_dependent()
    }

    /// Whether [`is_plain`] holds for all the bytes.
    pub fn is_plain(&self) -> bool {
        *self.plain.get_or_init(|| is_plain(self.bytes()))
    }
}

/// Whether each byte can stand for itself in a sort key. The bytes 0 and 1 mark a key's end and its escapes, and the
/// characters that start with 0xEE or more have another order in Java.
#[inline]
pub fn is_plain(bytes: &[u8]) -> bool {
    // Unlike `all`, a fold without an early exit is vectorised.
    bytes.iter().fold(0, |most: u8, byte| most.max(byte.wrapping_sub(2))) < 0xEE - 2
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
