//! Finds the bytes that give a text its structure, many bytes at a time.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

/// A bit for each byte that is `wanted`.
#[inline(always)]
pub(crate) fn positions<S: Simd>(simd: S, chunk: &[u8; 64], wanted: u8) -> u64 {
    u8x64::from_slice(simd, chunk).simd_eq(wanted).to_bitmask()
}

/// Where either of two bytes is in a line. Unlike `memchr2`, it does not search again after each find.
pub(crate) struct Marks<'a> {
    line: &'a [u8],
    wanted: [u8; 2],
    /// The finds that are left in the 64 bytes from `start`.
    bits: u64,
    start: usize,
}

impl<'a> Marks<'a> {
    #[inline(always)]
    pub(crate) fn new(line: &'a [u8], wanted: [u8; 2]) -> Marks<'a> {
        let mut marks = Marks { line, wanted, bits: 0, start: 0 };
        marks.search();
        marks
    }

    #[inline(always)]
    fn search(&mut self) {
        let rest = &self.line[self.start..];
        let [one, other] = self.wanted;
        // A call of code for a better processor would cost more than it saves on 64 bytes.
        let in_chunk =
            |chunk| dispatch!(Level::baseline(), simd => positions(simd, chunk, one) | positions(simd, chunk, other));
        self.bits = if let Some(chunk) = rest.first_chunk() {
            in_chunk(chunk)
        } else if let Some(last) = self.line.last_chunk() {
            in_chunk(last) >> (64 - rest.len())
        } else {
            let mut padded = [0; 64];
            padded[..rest.len()].copy_from_slice(rest);
            in_chunk(&padded) & ((1 << rest.len()) - 1)
        };
    }
}

impl Iterator for Marks<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.bits == 0 {
            if self.start + 64 >= self.line.len() {
                return None;
            }
            self.start += 64;
            self.search();
        }
        let mark = self.start + self.bits.trailing_zeros() as usize;
        self.bits &= self.bits - 1;
        Some(mark)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_what_memchr_finds_in_lines_of_any_length() {
        let text: Vec<u8> = (0..200usize).map(|index| b"ab,\0\"cd"[index * index / 3 % 7]).collect();
        for length in 0..text.len() {
            let line = &text[..length];
            assert!(Marks::new(line, [0, b'"']).eq(memchr::memchr2_iter(0, b'"', line)), "{length} bytes");
        }
    }
}
