//! JSON one token at a time.
//!
//! JsonLoader counts tokens and never looks at keys, so what it gives for a line that does not fit its schema can be
//! matched only from the same stream of tokens. See the conformance case storage-more/jsonloader-odd-tokens.

use std::borrow::Cow;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TokenKind {
    StartObject,
    EndObject,
    StartArray,
    EndArray,
    Key,
    String,
    Integer,
    Decimal,
    Boolean,
    Null,
}

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub(super) kind: TokenKind,
    /// As written, with the quotes of a key or string.
    pub(super) raw: &'a [u8],
}

impl<'a> Token<'a> {
    /// What is between the quotes of a string, if that is ASCII without escapes.
    #[inline(always)]
    pub(super) fn plain_text(self) -> Option<&'a [u8]> {
        let [_, inside @ .., _] = self.raw else { return None };
        inside.iter().fold(true, |plain, &byte| plain & byte.is_ascii() & (byte != b'\\')).then_some(inside)
    }

    /// `None` for a bad escape or bytes that cannot be decoded.
    #[inline]
    pub(super) fn text(self) -> Option<Cow<'a, str>> {
        match self.raw {
            [b'"', inside @ .., _] if inside.contains(&b'\\') => unescape(&decode(self.raw)?).map(Cow::Owned),
            [b'"', inside @ .., _] | inside => decode(inside),
        }
    }
}

#[inline]
fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    match str::from_utf8(bytes) {
        Ok(text) => Some(Cow::Borrowed(text)),
        Err(_) => decode_leniently(bytes).map(Cow::Owned),
    }
}

/// Pig's parser also takes Java's modified UTF-8, in which an emoji is two characters of three bytes.
/// See the conformance case storage-more/jsonloader-odd-encodings.
fn decode_leniently(mut bytes: &[u8]) -> Option<String> {
    let mut units = Vec::new();
    while let Some(&lead) = bytes.first() {
        let length = match lead.leading_ones() {
            0 => 1,
            ones @ 2..=4 => ones as usize,
            _ => return None,
        };
        let mut code = u32::from(lead & 0x7F >> lead.leading_ones());
        for &byte in bytes.get(1..length)? {
            if byte.leading_ones() != 1 {
                return None;
            }
            code = code << 6 | u32::from(byte & 0x3F);
        }
        match u16::try_from(code) {
            Ok(unit) => units.push(unit),
            Err(_) => units.extend_from_slice(char::from_u32(code)?.encode_utf16(&mut [0; 2])),
        }
        bytes = &bytes[length..];
    }
    Some(char::decode_utf16(units).map(|character| character.unwrap_or('?')).collect())
}

fn unescape(quoted: &str) -> Option<String> {
    // Read as bytes, half a surrogate pair is let through. Java writes one as a question mark.
    let mut parser = serde_json::Deserializer::from_str(quoted);
    let bytes: serde_bytes::ByteBuf = serde::Deserialize::deserialize(&mut parser).ok()?;
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        if chunk.invalid() == [0xED] {
            text.push('?');
        }
    }
    Some(text)
}

/// A key that needs no escapes, with its quotes and its colon.
pub(super) struct UsualKey {
    bytes: Vec<u8>,
    /// The bytes as one word, and the bits of the word that they take, if there are few enough.
    word: Option<(u128, u128)>,
}

impl UsualKey {
    pub(super) fn new(name: &str) -> Option<UsualKey> {
        if plain_length(name.as_bytes()) < name.len() {
            return None;
        }
        let bytes = format!("\"{name}\":").into_bytes();
        let word =
            bytes.iter().rev().fold((0, 0), |(word, mask), &byte| (word << 8 | u128::from(byte), mask << 8 | 0xFF));
        Some(UsualKey { word: (bytes.len() <= 16).then_some(word), bytes })
    }

    #[inline(always)]
    fn starts(&self, text: &[u8]) -> bool {
        match (self.word, text.first_chunk()) {
            (Some((word, mask)), Some(start)) => u128::from_le_bytes(*start) & mask == word,
            _ => text.starts_with(&self.bytes),
        }
    }
}

/// What may follow the last token.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Expect {
    Value,
    FirstItem,
    NextItem,
}

#[derive(Clone)]
pub(super) struct Tokens<'a> {
    line: &'a [u8],
    position: usize,
    expect: Expect,
    /// A stack of the open brackets, one bit each: 1 for an object and 0 for an array. The highest 1 marks its bottom.
    open: u128,
}

impl<'a> Tokens<'a> {
    pub(super) fn new(line: &'a [u8]) -> Tokens<'a> {
        // Pig starts a parser for each line, and the parser skips a byte order mark.
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
        Tokens { line, position: 0, expect: Expect::Value, open: 1 }
    }

    /// The next byte that is not a blank, which is not taken.
    #[inline(always)]
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.line.get(self.position)? {
                b' ' | b'\t' | b'\n' | b'\r' => self.position += 1,
                byte => return Some(byte),
            }
        }
    }

    #[inline(always)]
    fn take(&mut self, byte: u8) -> Option<()> {
        if self.peek()? != byte {
            return None;
        }
        self.position += 1;
        Some(())
    }

    /// `None` where the line ends or is not JSON.
    #[inline(always)]
    pub(super) fn next(&mut self) -> Option<Token<'a>> {
        if self.expect == Expect::Value || self.open == 1 {
            return self.value();
        }
        let in_object = self.open & 1 == 1;
        let (close, kind) = if in_object { (b'}', TokenKind::EndObject) } else { (b']', TokenKind::EndArray) };
        if self.take(close).is_some() {
            (self.open, self.expect) = (self.open >> 1, Expect::NextItem);
            return Some(self.since(self.position - 1, kind));
        }
        if self.expect == Expect::NextItem {
            self.take(b',')?;
        }
        if !in_object {
            return self.value();
        }
        self.take(b'"')?;
        let start = self.position - 1;
        self.finish_string()?;
        let key = self.since(start, TokenKind::Key);
        self.expect = Expect::Value;
        self.take(b':')?;
        Some(key)
    }

    /// Takes the next token if it is this key of the outermost object, written in the usual way.
    #[inline(always)]
    pub(super) fn take_key(&mut self, key: &UsualKey) -> bool {
        let mut start = self.position;
        if self.open != 0b11 || self.expect == Expect::Value {
            return false;
        }
        if self.expect == Expect::NextItem {
            match self.line[start..] {
                [b',', b' ', ..] => start += 2,
                [b',', ..] => start += 1,
                _ => return false,
            }
        }
        if !key.starts(&self.line[start..]) {
            return false;
        }
        (self.position, self.expect) = (start + key.bytes.len(), Expect::Value);
        true
    }

    #[inline(always)]
    fn since(&self, start: usize, kind: TokenKind) -> Token<'a> {
        Token { kind, raw: &self.line[start..self.position] }
    }

    #[inline(always)]
    fn value(&mut self) -> Option<Token<'a>> {
        let first = self.peek()?;
        let start = self.position;
        self.position += 1;
        self.expect = Expect::NextItem;
        let kind = match first {
            b'"' => {
                self.finish_string()?;
                TokenKind::String
            }
            b'-' | b'0'..=b'9' => self.number(if first == b'-' { start + 1 } else { start })?,
            b'{' | b'[' => {
                (self.open, self.expect) = (self.open.checked_mul(2)? | u128::from(first == b'{'), Expect::FirstItem);
                if first == b'{' { TokenKind::StartObject } else { TokenKind::StartArray }
            }
            _ => {
                self.position +=
                    self.line[self.position..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
                match &self.line[start..self.position] {
                    b"true" | b"false" => TokenKind::Boolean,
                    b"null" => TokenKind::Null,
                    _ => return None,
                }
            }
        };
        Some(self.since(start, kind))
    }

    #[inline(always)]
    fn finish_string(&mut self) -> Option<()> {
        loop {
            self.position += plain_length(self.line.get(self.position..)?) + 1;
            match *self.line.get(self.position - 1)? {
                b'"' => return Some(()),
                b'\\' if b"\"\\/bfnrtu".contains(self.line.get(self.position)?) => self.position += 1,
                _ => return None,
            }
        }
    }

    #[inline(always)]
    fn digits(&mut self) -> Option<usize> {
        let count = digit_count(&self.line[self.position..]);
        self.position += count;
        (count > 0).then_some(count)
    }

    #[inline(always)]
    fn skip(&mut self, [one, other]: [u8; 2]) -> bool {
        let found = self.line.get(self.position).is_some_and(|byte| *byte == one || *byte == other);
        self.position += usize::from(found);
        found
    }

    #[inline(always)]
    fn number(&mut self, first_digit: usize) -> Option<TokenKind> {
        self.position = first_digit;
        if self.digits()? > 1 && self.line[first_digit] == b'0' {
            return None;
        }
        let whole = self.position;
        if self.skip(*b"..") {
            self.digits()?;
        }
        if self.skip(*b"eE") {
            self.skip(*b"+-");
            self.digits()?;
        }
        Some(if self.position == whole { TokenKind::Integer } else { TokenKind::Decimal })
    }
}

const ONES: u64 = u64::MAX / 0xFF;

/// How many bytes come before a quote, a backslash or a control character.
#[inline(always)]
pub(super) fn plain_length(bytes: &[u8]) -> usize {
    let below = |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit)) & !word;
    let equal = |word: u64, byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
    length_before(bytes, |word| equal(word, b'"') | equal(word, b'\\') | below(word, b' '))
}

#[inline(always)]
fn digit_count(bytes: &[u8]) -> usize {
    length_before(bytes, |word| {
        let digits = word ^ (ONES * u64::from(b'0'));
        digits.wrapping_add(ONES * (0x7F - 9)) | digits
    })
}

/// How many bytes come before the first whose top bit `mark` sets, which must include a zero. It looks at eight at
/// once, since most tokens are too short to repay a call to `memchr`.
#[inline(always)]
fn length_before(bytes: &[u8], mark: impl Fn(u64) -> u64) -> usize {
    let (words, tail) = bytes.as_chunks();
    for (index, word) in words.iter().enumerate() {
        let marks = mark(u64::from_le_bytes(*word)) & (ONES << 7);
        if marks != 0 {
            return index * 8 + marks.trailing_zeros() as usize / 8;
        }
    }
    let last = tail.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
    words.len() * 8 + (mark(last) & (ONES << 7)).trailing_zeros() as usize / 8
}
