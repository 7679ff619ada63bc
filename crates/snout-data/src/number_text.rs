//! Numbers as Java 8 prints them.

use bigdecimal::BigDecimal;
use num_bigint::{BigUint, Sign};

/// Appends what `Long.toString` gives.
#[inline]
pub fn write_long(number: i64, out: &mut Vec<u8>) {
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

/// Appends what `Double.toString` gives.
pub fn write_double(number: f64, out: &mut Vec<u8>) {
    write_binary(number, f64::MANTISSA_DIGITS, f64::MIN_EXP, zmij::Buffer::new().format(number.abs()), out);
}

/// Appends what `Float.toString` gives.
pub fn write_float(number: f32, out: &mut Vec<u8>) {
    write_binary(number.into(), f32::MANTISSA_DIGITS, f32::MIN_EXP, zmij::Buffer::new().format(number.abs()), out);
}

fn write_binary(number: f64, precision: u32, least_exponent: i32, shortest: &str, out: &mut Vec<u8>) {
    if number.is_nan() {
        return out.extend_from_slice(b"NaN");
    }
    if number.is_sign_negative() {
        out.push(b'-');
    }
    let size = number.abs();
    if size == 0.0 || (1e-3..1e7).contains(&size) {
        return out.extend_from_slice(shortest.as_bytes());
    }
    if size.is_infinite() {
        return out.extend_from_slice(b"Infinity");
    }
    let binary = Binary::of(size, precision, least_exponent);
    let (digits, exponent) = if size.fract() == 0.0 && size < i64::MAX as f64 {
        whole_digits(size as u64, binary.exponent)
    } else if binary.exponent > 0 || binary.mantissa.is_power_of_two() || binary.mantissa >> (precision - 1) == 0 {
        binary.digits()
    } else {
        split_decimal(shortest)
    };
    let digits = digits.trim_end_matches('0');
    let (first, rest) = digits.split_at(1);
    out.extend_from_slice(format!("{first}.{}E{exponent}", if rest.is_empty() { "0" } else { rest }).as_bytes());
}

/// The digits from the first that is not zero, and the power of ten of that one.
fn split_decimal(text: &str) -> (String, i32) {
    let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat().trim_start_matches('0').to_owned();
    let exponent = exponent.parse().unwrap_or(0) + digits.len() as i32 - fraction.len() as i32 - 1;
    (digits, exponent)
}

/// Java 8 prints a whole number in full, but for the digits that lie below a quarter of its last bit.
fn whole_digits(number: u64, last_bit: i32) -> (String, i32) {
    let unit = 10u64.pow((1u64 << (last_bit - 2).max(0)).ilog10());
    split_decimal(&((number + unit / 2) / unit * unit).to_string())
}

/// `mantissa` times two to the power of `exponent`.
struct Binary {
    mantissa: u64,
    exponent: i32,
}

impl Binary {
    fn of(size: f64, precision: u32, least_exponent: i32) -> Binary {
        let (stored, fraction) = ((size.to_bits() >> 52) as i32, size.to_bits() & ((1 << 52) - 1));
        let (mantissa, exponent) = if stored == 0 { (fraction, -1074) } else { (fraction | 1 << 52, stored - 1075) };
        let last_bit = (exponent + 53).max(least_exponent) - precision as i32;
        Binary { mantissa: mantissa >> (last_bit - exponent), exponent: last_bit }
    }

    /// Steele and White's digit generation. Java 8 differs from the shortest form in that it makes two digits or
    /// more, halves the margin on both sides of a power of two, and never stops on the lower bound itself.
    fn digits(&self) -> (String, i32) {
        let margin_shift = if self.mantissa.is_power_of_two() { 2 } else { 1 };
        let mut margin = BigUint::from(1u8) << self.exponent.max(0);
        let mut rest = (&margin * self.mantissa) << margin_shift;
        let mut unit = BigUint::from(1u8) << (margin_shift - self.exponent.min(0));
        let mut exponent = 0;
        while rest >= &unit * 10u8 {
            unit *= 10u8;
            exponent += 1;
        }
        while rest < unit {
            rest *= 10u8;
            margin *= 10u8;
            exponent -= 1;
        }
        // It stops on the upper bound only where its numbers are too large for a long.
        let stops_on_bound = unit.bits() - margin.trailing_zeros().min(unit.trailing_zeros()).unwrap_or(0) > 59;
        let (mut digits, mut count) = (0u64, 0);
        loop {
            digits = digits * 10 + u64::try_from(&rest / &unit).unwrap_or(0);
            count += 1;
            rest %= &unit;
            let reach = &rest + &margin;
            let (may_cut, may_raise) = (rest < margin, reach > unit || (reach == unit && stops_on_bound));
            if count > 1 && (may_cut || may_raise) {
                let nearer_above = (&rest * 2u8, digits % 2) > (unit, 0);
                let digits = (digits + u64::from(may_raise && (!may_cut || nearer_above))).to_string();
                let carried = digits.len() as i32 - count;
                return (digits, exponent + carried);
            }
            rest *= 10u8;
            margin *= 10u8;
        }
    }
}

/// What `BigDecimal.toString` gives.
pub fn decimal_text(number: &BigDecimal) -> String {
    let (unscaled, scale) = number.as_bigint_and_scale();
    let digits = unscaled.magnitude().to_string();
    let sign = if unscaled.sign() == Sign::Minus { "-" } else { "" };
    let exponent = digits.len() as i64 - 1 - scale;
    if scale == 0 {
        format!("{sign}{digits}")
    } else if scale < 0 || exponent < -6 {
        let (first, rest) = digits.split_at(1);
        format!("{sign}{first}{}{rest}E{exponent:+}", if rest.is_empty() { "" } else { "." })
    } else if exponent >= 0 {
        let (whole, fraction) = digits.split_at(exponent as usize + 1);
        format!("{sign}{whole}.{fraction}")
    } else {
        format!("{sign}0.{}{digits}", "0".repeat((-exponent - 1) as usize))
    }
}
