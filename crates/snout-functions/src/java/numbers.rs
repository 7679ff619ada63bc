//! `Math`, `Number`, `BigDecimal` and `Random`.

use std::num::NonZeroU64;

use bigdecimal::{BigDecimal, RoundingMode, Signed, Zero};
use num_bigint::BigInt;
use snout_data::Value;

/// `Math.min`, for which NaN wins and -0.0 is below 0.0.
#[inline]
pub(crate) fn min(left: f64, right: f64) -> f64 {
    if left < right || left.is_nan() || (left == right && left.is_sign_negative()) { left } else { right }
}

#[inline]
pub(crate) fn max(left: f64, right: f64) -> f64 {
    -min(-left, -right)
}

/// `Math.round`, before the result is narrowed. Halves go towards positive infinity.
pub(crate) fn round(number: f64) -> f64 {
    let floor = number.floor();
    if number - floor >= 0.5 { floor + 1.0 } else { floor }
}

/// Java leaves small angles to the processor, which rounds as Rust does, and the others to fdlibm.
fn of_angle(angle: f64, small: fn(f64) -> f64, large: fn(f64) -> f64) -> f64 {
    if angle.abs() <= std::f64::consts::FRAC_PI_4 { small(angle) } else { large(angle) }
}

pub(crate) fn sin(angle: f64) -> f64 {
    of_angle(angle, f64::sin, libm::sin)
}

pub(crate) fn cos(angle: f64) -> f64 {
    of_angle(angle, f64::cos, libm::cos)
}

pub(crate) fn tan(angle: f64) -> f64 {
    of_angle(angle, f64::tan, libm::tan)
}

/// `Number.doubleValue`.
pub(crate) fn double_value(value: &Value) -> Option<f64> {
    match value {
        Value::Int(number) => Some((*number).into()),
        Value::Long(number) => Some(*number as f64),
        Value::Float(number) => Some((*number).into()),
        Value::Double(number) => Some(*number),
        Value::BigInteger(_) | Value::BigDecimal(_) => value.to_string().parse().ok(),
        _ => None,
    }
}

/// `Number.longValue`.
pub(crate) fn long_value(value: &Value) -> Option<i64> {
    match snout_data::cast(value, &snout_data::Type::Long, &jiff::tz::TimeZone::UTC) {
        Ok(Value::Long(number)) if double_value(value).is_some() => Some(number),
        _ => None,
    }
}

/// Pig's `DataType.toDouble`, which also reads text and booleans.
pub(crate) fn to_double(value: &Value) -> Option<f64> {
    match value {
        Value::Bytearray(bytes) => snout_data::parse_double(bytes),
        Value::Chararray(text) => snout_data::java_double(text),
        Value::Boolean(truth) => Some(u8::from(*truth).into()),
        Value::DateTime(time) => Some(time.millis as f64),
        _ => double_value(value),
    }
}

/// Pig's `DataType.toInteger`, which also reads text and booleans.
pub(crate) fn to_int(value: &Value) -> Option<i32> {
    match value {
        Value::Bytearray(_) | Value::Chararray(_) => value.to_string().parse().ok(),
        Value::Float(_) | Value::Double(_) | Value::Boolean(_) => to_double(value).map(|number| number as i32),
        _ => long_value(value).map(|number| number as i32),
    }
}

/// `BigDecimal.valueOf`: the number that the double prints as. `None` for NaN and the infinities.
pub(crate) fn decimal_of(number: f64) -> Option<BigDecimal> {
    snout_data::parse_big_decimal(&Value::Double(number).to_string())
}

/// Divides by a positive count to 34 digits. An exact quotient keeps no more zeros than the dividend's scale asks for.
pub(crate) fn divide_decimal128(dividend: &BigDecimal, count: i64) -> BigDecimal {
    const PRECISION: NonZeroU64 = NonZeroU64::new(34).unwrap();
    // This leaves more digits than are kept, even for the greatest count.
    const SPARE_DIGITS: u32 = 60;
    let (unscaled, scale) = dividend.as_bigint_and_scale();
    if unscaled.is_zero() {
        return dividend.clone();
    }
    let widened = &*unscaled * BigInt::from(10).pow(SPARE_DIGITS);
    // A last digit that stands for the remainder keeps a near tie from being rounded as a tie.
    let digits = &widened / count * 10 + (&widened % count).signum();
    let quotient = BigDecimal::new(digits, scale + i64::from(SPARE_DIGITS) + 1);
    let rounded = quotient.with_precision_round(PRECISION, RoundingMode::HalfEven);
    if rounded != quotient {
        return rounded;
    }
    let least_scale = scale.min(rounded.fractional_digit_count());
    rounded.with_scale(rounded.normalized().fractional_digit_count().max(least_scale))
}

/// `java.util.Random`, so that a seed gives Pig's numbers.
pub(crate) struct Random(u64);

impl Random {
    const MULTIPLIER: u64 = 0x5_DEEC_E66D;
    const MASK: u64 = (1 << 48) - 1;

    pub(crate) fn new(seed: u64) -> Random {
        Random((seed ^ Random::MULTIPLIER) & Random::MASK)
    }

    fn bits(&mut self, count: u32) -> u64 {
        self.0 = self.0.wrapping_mul(Random::MULTIPLIER).wrapping_add(11) & Random::MASK;
        self.0 >> (48 - count)
    }

    pub(crate) fn next_double(&mut self) -> f64 {
        ((self.bits(26) << 27) + self.bits(27)) as f64 / (1u64 << 53) as f64
    }
}
