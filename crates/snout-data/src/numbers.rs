//! Numbers read from text, as Java and Pig's `Utf8StorageConverter` read them.

use std::str::FromStr;

use bigdecimal::BigDecimal;
use num_bigint::BigInt;

/// The most digits that a bigdecimal's exponent may stand for when they must be written out.
pub(crate) const MOST_DIGITS: i64 = 1_000_000;

pub(crate) const POWERS_OF_TEN: [f64; 15] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];

/// The result is 1 for a negative exponent.
pub(crate) fn power_of_ten(exponent: i64) -> BigInt {
    BigInt::from(10).pow(exponent.max(0) as u32)
}

/// A loaded field as an int. Text with a fraction or an exponent goes through a double.
#[inline]
pub fn parse_int(bytes: &[u8]) -> Option<i32> {
    if let Some(number) = plain_long(bytes) {
        return number.try_into().ok();
    }
    let number = parse_double(bytes)?;
    (number > f64::from(i32::MIN) - 1.0 && number < f64::from(i32::MAX) + 1.0).then_some(number as i32)
}

/// A loaded field as a long. It may end in `L`, and text with a fraction or an exponent goes through a double.
#[inline]
pub fn parse_long(bytes: &[u8]) -> Option<i64> {
    plain_long(bytes).or_else(|| unusual_long(bytes))
}

fn unusual_long(bytes: &[u8]) -> Option<i64> {
    let text = trim(str::from_utf8(bytes).ok()?);
    let text = text.strip_suffix(['l', 'L']).unwrap_or(text);
    if !text.starts_with('+')
        && let Ok(exact) = text.parse()
    {
        return Some(exact);
    }
    let number = java_double(text)?;
    (number.abs() <= i64::MAX as f64).then_some(number as i64)
}

/// A loaded field as a double.
#[inline]
pub fn parse_double(bytes: &[u8]) -> Option<f64> {
    plain_double(bytes).or_else(|| java_double(str::from_utf8(bytes).ok()?))
}

/// A loaded field as a float.
pub fn parse_float(bytes: &[u8]) -> Option<f32> {
    let text = str::from_utf8(bytes).ok()?;
    java_float(text.strip_suffix(['f', 'F']).unwrap_or(text))
}

/// `true` or `false`, in any case.
pub fn parse_boolean(bytes: &[u8]) -> Option<bool> {
    if bytes.eq_ignore_ascii_case(b"true") { Some(true) } else { bytes.eq_ignore_ascii_case(b"false").then_some(false) }
}

#[inline]
fn split_minus(bytes: &[u8]) -> (bool, &[u8]) {
    match bytes {
        [b'-', rest @ ..] => (true, rest),
        _ => (false, bytes),
    }
}

/// A whole number of up to 18 digits, which cannot overflow.
#[inline]
pub fn plain_long(bytes: &[u8]) -> Option<i64> {
    let (negative, digits) = split_minus(bytes);
    if !(1..=18).contains(&digits.len()) {
        return None;
    }
    let mut number = 0;
    for byte in digits {
        let digit = byte.wrapping_sub(b'0');
        if digit > 9 {
            return None;
        }
        number = number * 10 + i64::from(digit);
    }
    Some(if negative { -number } else { number })
}

/// Up to 15 digits, so that both they and the power of ten are exact and one division rounds correctly.
#[inline]
fn plain_double(bytes: &[u8]) -> Option<f64> {
    let (negative, digits) = split_minus(bytes);
    if !(1..=POWERS_OF_TEN.len()).contains(&digits.len()) {
        return None;
    }
    let (mut number, mut decimals) = (0, None);
    for (index, &byte) in digits.iter().enumerate() {
        let digit = byte.wrapping_sub(b'0');
        if digit <= 9 {
            number = number * 10 + i64::from(digit);
        } else if byte == b'.' && decimals.is_none() && index > 0 {
            decimals = Some(digits.len() - index - 1);
        } else {
            return None;
        }
    }
    let size = number as f64 / POWERS_OF_TEN[decimals.unwrap_or(0)];
    Some(if negative { -size } else { size })
}

fn trim(text: &str) -> &str {
    text.trim_matches(|character| character <= ' ')
}

/// Java's `Double.parseDouble`.
pub fn java_double(text: &str) -> Option<f64> {
    java_binary(text, |number| number)
}

/// Java's `Float.parseFloat`.
pub fn java_float(text: &str) -> Option<f32> {
    java_binary(text, |number| number as f32)
}

fn java_binary<T: FromStr>(text: &str, narrow: fn(f64) -> T) -> Option<T> {
    let text = trim(text);
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    if matches!(unsigned, "NaN" | "Infinity") {
        return text.parse().ok();
    }
    if !unsigned.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
        return None;
    }
    let suffixes = ['f', 'F', 'd', 'D'];
    match unsigned.strip_prefix("0x").or_else(|| unsigned.strip_prefix("0X")) {
        Some(digits) => {
            let size = hexadecimal(digits.strip_suffix(suffixes).unwrap_or(digits))?;
            Some(narrow(if text.starts_with('-') { -size } else { size }))
        }
        None => text.strip_suffix(suffixes).unwrap_or(text).parse().ok(),
    }
}

/// The part of `0x1.8p3` after the `0x`.
fn hexadecimal(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    if mantissa.contains('+') {
        return None;
    }
    let digits = u128::from_str_radix(&[whole, fraction].concat(), 16).ok()?;
    let exponent = i32::from(exponent.parse::<i16>().ok()?).clamp(-2000, 2000) - 4 * fraction.len().min(500) as i32;
    Some(digits as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2))
}

/// Java's `new BigInteger(text)`.
pub fn parse_big_integer(text: &str) -> Option<BigInt> {
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let size = by_halves(digits)?;
    Some(if text.starts_with('-') { -size } else { size })
}

/// Parses a long number in halves, because the library's time grows with the square of the number of digits.
fn by_halves(digits: &str) -> Option<BigInt> {
    if digits.len() <= 4000 {
        return digits.parse().ok();
    }
    let (high, low) = digits.split_at(digits.len() / 2);
    Some(by_halves(high)? * power_of_ten(low.len() as i64) + by_halves(low)?)
}

/// Java's `new BigDecimal(text)`, which keeps trailing zeros.
pub fn parse_big_decimal(text: &str) -> Option<BigDecimal> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    if fraction.starts_with(['+', '-']) {
        return None;
    }
    let scale = i32::try_from(fraction.len()).ok()?.checked_sub(exponent.parse().ok()?)?;
    Some(BigDecimal::new(parse_big_integer(&[whole, fraction].concat())?, scale.into()))
}
