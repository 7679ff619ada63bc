//! Reads the short numbers of a text file eight bytes at a time, with no branch that depends on their length.
//!
//! Each function is given the text from the start of the field on, and the field's length. Anything unusual is left
//! to [`crate::numbers`].

use crate::numbers::POWERS_OF_TEN;
use crate::{parse_double, plain_long};

const EACH_BYTE: u64 = u64::MAX / 0xFF;

/// A decimal point, as [`digits`] gives it.
const POINT: u64 = (b'.' ^ b'0') as u64;

/// As [`plain_long`].
#[inline(always)]
pub fn plain_long_at(text: &[u8], len: usize) -> Option<i64> {
    short_long(text, len).or_else(|| plain_long(&text[..len]))
}

/// As [`parse_double`].
#[inline(always)]
pub fn double_at(text: &[u8], len: usize) -> Option<f64> {
    short_double(text, len).or_else(|| parse_double(&text[..len]))
}

#[inline(always)]
fn short_long(text: &[u8], len: usize) -> Option<i64> {
    if len <= 8 {
        let all = digits(text, len)?;
        return (non_digits(all) == 0).then(|| number(all));
    }
    let (high, low) = (digits(text, len - 8)?, digits(&text[len - 8..], 8)?);
    (non_digits(high) | non_digits(low) == 0).then(|| number(high) * 100_000_000 + number(low))
}

#[inline(always)]
fn short_double(text: &[u8], len: usize) -> Option<f64> {
    let all = digits(text, len)?;
    let marks = non_digits(all);
    if marks == 0 {
        return Some(number(all) as f64);
    }
    let point = marks.trailing_zeros() as usize / 8;
    if marks & (marks - 1) != 0 || (all >> (8 * point)) & 0xFF != POINT || point + len == 8 {
        return None;
    }
    let whole = all & ((1 << (8 * point)) - 1);
    let fraction = all ^ whole ^ POINT << (8 * point);
    Some(number(whole << 8 | fraction) as f64 / POWERS_OF_TEN[7 - point])
}

/// The first `len` bytes as digits, after as many zeros as make eight. The first digit is the lowest byte.
#[inline(always)]
fn digits(text: &[u8], len: usize) -> Option<u64> {
    if !(1..=8).contains(&len) {
        return None;
    }
    Some((u64::from_le_bytes(*text.first_chunk()?) ^ (EACH_BYTE * u64::from(b'0'))) << (64 - 8 * len))
}

/// The top bit of each byte that is above 9.
#[inline(always)]
fn non_digits(digits: u64) -> u64 {
    (digits.wrapping_add(EACH_BYTE * (0x7F - 9)) | digits) & (EACH_BYTE << 7)
}

/// Joins neighbours three times: into pairs, fours and eight.
#[inline(always)]
fn number(digits: u64) -> i64 {
    let pairs = (digits * 10 + (digits >> 8)) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_FFFF_0000_FFFF;
    (fours.wrapping_mul(10_000).wrapping_add(fours >> 32) & 0xFFFF_FFFF) as i64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_the_general_functions_read() {
        let mut fields: Vec<Vec<u8>> = Vec::new();
        for len in 0..=19 {
            for plain in [&b"9999999999999999999"[..len], &b"0123456789012345678"[..len]] {
                fields.push(plain.to_vec());
                for (place, odd) in (0..len).flat_map(|place| b".-/:e \0\xBA\xFF".map(|odd| (place, odd))) {
                    let mut field = plain.to_vec();
                    field[place] = odd;
                    fields.push(field.clone());
                    field[len / 2] = b'.';
                    fields.push(field);
                }
            }
        }
        for field in fields {
            for after in [&b""[..], b"\t12345678", b"12345678"] {
                let text = [&field, after].concat();
                assert_eq!(plain_long_at(&text, field.len()), plain_long(&field), "{}", field.escape_ascii());
                assert_eq!(double_at(&text, field.len()), parse_double(&field), "{}", field.escape_ascii());
            }
        }
    }
}
