//! Functions of numbers.
//!
//! Of Rust's and `libm`'s versions of a function, each uses the one whose last digit agrees best with Java 8.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use bigdecimal::{RoundingMode, Signed};
use snout_data::Value::{BigDecimal, BigInteger, Double, Float, Int, Long, Null};
use snout_data::{Field, Type, Value};

use crate::call::{Outcome, null_or_failure};
use crate::catalogue::Family;
use crate::declare::builtin;
use crate::{Body, CallSite, Failure, Role, java};

/// Declares a function from a double to a double.
macro_rules! unary {
    ($package:ident, $name:ident, $body:expr) => {
        $package!($name, "(x: double) -> double")
            .typed()
            .numbered()
            .runs(|arguments| $crate::builtin::math::of_double(arguments, $body))
    };
}

pub(crate) use unary;

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family { title: "Numbers", functions: &[
    builtin!(ABS,
        "(x: int) -> int" => IntAbs,
        "(x: long) -> long" => LongAbs,
        "(x: float) -> float" => FloatAbs,
        "(x: double) -> double" => DoubleAbs,
        "(x: biginteger) -> biginteger" => BigIntegerAbs,
        "(x: bigdecimal) -> bigdecimal" => BigDecimalAbs,
        "(x: bytearray) -> double")
        .doc("The absolute value. Untyped text that is no number fails the job.")
        .example("ABS(-3)", "3")
        .typed().numbered().runs(abs_of_untyped),
    builtin!(IntAbs, "(x: int) -> int").role(Role::AbsOfPrimitive).numbered().runs(abs),
    builtin!(LongAbs, "(x: long) -> long").role(Role::AbsOfPrimitive).numbered().runs(abs),
    builtin!(FloatAbs, "(x: float) -> float").role(Role::AbsOfPrimitive).numbered().runs(abs),
    unary!(builtin, DoubleAbs, f64::abs),
    builtin!(BigIntegerAbs, "(x: biginteger) -> biginteger").result(|_| Ok(Field::named("x", Type::BigInteger)))
        .runs(abs),
    builtin!(BigDecimalAbs, "(x: bigdecimal) -> bigdecimal").result(|_| Ok(Field::named("x", Type::BigDecimal)))
        .runs(abs),
    builtin!(ROUND, "(x: double) -> long" => DoubleRound, "(x: float) -> int" => FloatRound, "(x: bytearray) -> long")
        .doc("The nearest whole number, with halves going up: -2.5 gives -2. An int or long goes through a float, and \
              so loses digits beyond 16,777,216.")
        .example("ROUND(2.5)", "3")
        .typed().numbered().runs(round_of_untyped),
    builtin!(DoubleRound, "(x: double) -> long").numbered().runs(round),
    builtin!(FloatRound, "(x: float) -> int").role(Role::RoundOfFloat).numbered().runs(round),
    builtin!(ROUND_TO,
        "(x: double, digits: int) -> double" => DoubleRoundTo,
        "(x: double, digits: int, mode: int) -> double" => DoubleRoundTo,
        "(x: float, digits: int) -> float" => FloatRoundTo,
        "(x: float, digits: int, mode: int) -> float" => FloatRoundTo,
        "(x: bytearray, digits: bytearray) -> double",
        "(x: bytearray, digits: bytearray, mode: int) -> double")
        .doc("Rounds to a number of decimals, which may be negative. Halves go to the even digit unless a mode is \
              given: 0 away from zero, 1 towards zero, 2 ceiling, 3 floor, 4 half up, 5 half down, 6 half even.")
        .example("ROUND_TO(3.14159, 2)", "3.14")
        .typed().numbered().runs(round_to),
    builtin!(DoubleRoundTo, "(x: double, digits: int) -> double", "(x: double, digits: int, mode: int) -> double")
        .typed().runs(round_to),
    builtin!(FloatRoundTo, "(x: float, digits: int) -> float", "(x: float, digits: int, mode: int) -> float").typed()
        .role(Role::RoundOfFloat).runs(round_to),
    unary!(builtin, CEIL, f64::ceil)
        .doc("Rounds up to a whole number, which is still a double.")
        .example("CEIL(1.2)", "2.0"),
    unary!(builtin, FLOOR, f64::floor)
        .role(Role::Floor)
        .doc("Rounds down to a whole number, which is still a double.")
        .example("FLOOR(-1.2)", "-2.0"),
    unary!(builtin, SQRT, f64::sqrt)
        .role(Role::Sqrt).doc("The square root, or NaN for a negative number.").example("SQRT(9)", "3.0"),
    unary!(builtin, CBRT, libm::cbrt).doc("The cube root.").example("CBRT(27)", "3.0"),
    unary!(builtin, EXP, f64::exp)
        .role(Role::Exp).doc("Euler's number raised to the power `x`.").example("EXP(0)", "1.0"),
    unary!(builtin, LOG, f64::ln).role(Role::Log).doc("The natural logarithm.").example("LOG(1)", "0.0"),
    unary!(builtin, LOG10, libm::log10)
        .role(Role::Log10).doc("The logarithm to base 10.").example("LOG10(1000)", "3.0"),
    unary!(builtin, SIN, java::sin).doc("The sine of an angle in radians.").example("SIN(1)", "0.8414709848078965"),
    unary!(builtin, COS, java::cos).doc("The cosine of an angle in radians.").example("COS(0)", "1.0"),
    unary!(builtin, TAN, java::tan).doc("The tangent of an angle in radians.").example("TAN(0)", "0.0"),
    unary!(builtin, ASIN, libm::asin)
        .doc("The angle in radians whose sine is `x`.")
        .example("ASIN(1)", "1.5707963267948966"),
    unary!(builtin, ACOS, libm::acos)
        .doc("The angle in radians whose cosine is `x`.")
        .example("ACOS(-1)", "3.141592653589793"),
    unary!(builtin, ATAN, libm::atan)
        .doc("The angle in radians whose tangent is `x`.")
        .example("ATAN(1)", "0.7853981633974483"),
    unary!(builtin, SINH, f64::sinh).doc("The hyperbolic sine.").example("SINH(1)", "1.1752011936438014"),
    unary!(builtin, COSH, libm::cosh).doc("The hyperbolic cosine.").example("COSH(0)", "1.0"),
    unary!(builtin, TANH, f64::tanh).doc("The hyperbolic tangent.").example("TANH(1)", "0.7615941559557649"),
    builtin!(RANDOM, "() -> double")
        .role(Role::Random)
        .doc("A random number from 0 up to but not including 1. A seed in a DEFINE makes the sequence repeatable.")
        .defined_example("DEFINE dice RANDOM('42');", "dice()", "0.7275636800328681")
        .options(0, 1).checking_options(|options| seed(options).map(drop)).nondeterministic().numbered()
        .prepares(random),
]};

pub(crate) fn of_double(arguments: &[Value], body: impl Fn(f64) -> f64) -> Outcome {
    match arguments {
        [Double(x), ..] => Ok(Double(body(*x))),
        _ => null_or_failure(arguments),
    }
}

/// The body of a function that reads its untyped argument itself.
pub(crate) fn of_any_number(arguments: &[Value], body: impl Fn(f64) -> Value) -> Outcome {
    match arguments {
        [] | [Null, ..] => Ok(Null),
        [x, ..] => number(x).map(body),
    }
}

pub(crate) fn number(value: &Value) -> Result<f64, Failure> {
    java::to_double(value).ok_or_else(|| Failure::expected("a number", value))
}

pub(crate) fn abs(arguments: &[Value]) -> Outcome {
    match arguments {
        [Int(x), ..] => Ok(Int(x.wrapping_abs())),
        [Long(x), ..] => Ok(Long(x.wrapping_abs())),
        [Float(x), ..] => Ok(Float(x.abs())),
        [BigInteger(x), ..] => Ok(BigInteger(Arc::new(x.abs()))),
        [BigDecimal(x), ..] => Ok(BigDecimal(Arc::new(x.abs()))),
        _ => null_or_failure(arguments),
    }
}

pub(crate) fn abs_of_untyped(arguments: &[Value]) -> Outcome {
    of_any_number(arguments, |x| Double(x.abs()))
}

pub(crate) fn round_of_untyped(arguments: &[Value]) -> Outcome {
    of_any_number(arguments, |x| Long(java::round(x) as i64))
}

pub(crate) fn round(arguments: &[Value]) -> Outcome {
    match arguments {
        [Double(x), ..] => Ok(Long(java::round(*x) as i64)),
        [Float(x), ..] => Ok(Int(java::round((*x).into()) as i32)),
        _ => null_or_failure(arguments),
    }
}

fn round_to(arguments: &[Value]) -> Outcome {
    use RoundingMode::{Ceiling, Down, Floor, HalfDown, HalfEven, HalfUp, Up};
    const EXACT: usize = 7;
    // No double has a digit further from the point, so greater counts change nothing more.
    const FURTHEST_DIGIT: i32 = 400;
    let (x, digits, mode) = match arguments {
        [x, digits] => (x, digits, &Int(6)),
        [x, digits, mode, ..] => (x, digits, mode),
        _ => return Ok(Null),
    };
    let Int(mode @ 0..=7) = *mode else { return Err(Failure::expected("a rounding mode from 0 to 7", mode)) };
    let digits = match java::to_int(digits) {
        read if x.is_null() && (read.is_some() || digits.is_null()) => return Ok(Null),
        Some(digits) => digits,
        None => return Err(Failure::expected("a number of digits", digits)),
    };
    if let (Double(x), 4..=6) = (x, mode)
        && let Some(rounded) = round_far_from_a_tie(*x, digits)
    {
        return Ok(Double(rounded));
    }
    let Some(decimal) = java::decimal_of(number(x)?) else {
        // Only the class for untyped arguments catches Java's exception for NaN and the infinities.
        // See the conformance case builtins/round-to-of-nan-fails.
        return if matches!(x, Value::Bytearray(_)) { Ok(Null) } else { Err(Failure::expected("a finite number", x)) };
    };
    let direction = [Up, Down, Ceiling, Floor, HalfUp, HalfDown, HalfEven, Down][mode as usize];
    let rounded = decimal.with_scale_round(digits.clamp(-FURTHEST_DIGIT, FURTHEST_DIGIT).into(), direction);
    if mode as usize == EXACT && rounded != decimal {
        return Err(Failure::expected(
            format_args!("a number with at most {digits} decimals, as mode 7 does not round"),
            x,
        ));
    }
    let (unscaled, scale) = rounded.as_bigint_and_scale();
    let text = format!("{unscaled}e{}", -scale);
    Ok(if matches!(x, Float(_)) { text.parse().map_or(Null, Float) } else { text.parse().map_or(Null, Double) })
}

/// The quick way to the nearest number of so many decimals, where the error in scaling cannot change the answer.
fn round_far_from_a_tie(x: f64, digits: i32) -> Option<f64> {
    let power = f64::from(10u32.checked_pow(digits.try_into().ok()?)?);
    let scaled = x * power;
    // Adding zero turns -0.0 into the 0.0 that Java's decimals give.
    let is_far_from_a_tie = scaled.abs() < 1e11 && (scaled.abs().fract() - 0.5).abs() > 1e-3;
    if is_far_from_a_tie { Some(scaled.round() / power + 0.0) } else { None }
}

fn seed(options: &[String]) -> Result<Option<i64>, String> {
    let Some(written) = options.first() else { return Ok(None) };
    match written.parse() {
        Ok(seed) => Ok(Some(seed)),
        Err(_) => Err(format!("takes a whole number as its seed, but was given `{written}`")),
    }
}

pub(crate) fn random(site: &CallSite<'_>) -> Result<Body, Failure> {
    let seed = match seed(site.options).map_err(Failure)? {
        Some(seed) => seed.cast_unsigned(),
        None => RandomState::new().hash_one(()),
    };
    let mut random = java::Random::new(seed);
    Ok(Box::new(move |_| Ok(Double(random.next_double()))))
}
