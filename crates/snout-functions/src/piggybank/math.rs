//! The package `math`, which offers most of `java.lang.Math`.

use std::f64::consts::PI;

use snout_data::Value;
use snout_data::Value::{Double, Float, Int, Long, Null};

use super::{OUTDATED, piggybank};
use crate::builtin::math::{
    abs, abs_of_untyped, number, of_any_number, of_double, random, round, round_of_untyped, unary,
};
use crate::call::{Outcome, has_null, null_or_failure};
use crate::catalogue::Family;
use crate::{Failure, Role, java};

macro_rules! math {
    ($($declaration:tt)+) => { piggybank!(".math", $($declaration)+).numbered() };
}

macro_rules! binary {
    ($name:ident, $signature:literal, $body:expr) => {
        math!($name, $signature).typed().runs(|arguments| of_two(arguments, $body))
    };
}

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family { title: "Piggybank: numbers", functions: &[
    binary!(POW, "(base: double, exponent: double) -> double", pow)
        .doc("The base raised to the exponent.")
        .example("POW(2, 10)", "1024.0"),
    binary!(HYPOT, "(x: double, y: double) -> double", libm::hypot)
        .doc("The distance of a point from the origin.")
        .example("HYPOT(3, 4)", "5.0"),
    binary!(ATAN2, "(y: double, x: double) -> double", libm::atan2)
        .doc("The angle of a point in radians, from -π to π.")
        .example("ATAN2(0, -1)", "3.141592653589793"),
    binary!(IEEEremainder, "(dividend: double, divisor: double) -> double", libm::remainder)
        .doc("What is left after taking away the nearest multiple of the divisor. It may be negative.")
        .example("IEEEremainder(8, 3)", "-1.0"),
    unary!(math, RINT, f64::round_ties_even)
        .doc("The nearest whole number as a double, with halves going to the even one.")
        .example("RINT(2.5)", "2.0"),
    unary!(math, EXPM1, libm::expm1).doc("`EXP(x) - 1`, exact even for a tiny `x`.").example("EXPM1(0)", "0.0"),
    unary!(math, LOG1P, libm::log1p).doc("`LOG(1 + x)`, exact even for a tiny `x`.").example("LOG1P(0)", "0.0"),
    unary!(math, toDegrees, |x| x * 180.0 / PI)
        .doc("Turns radians into degrees.")
        .example("toDegrees(ACOS(-1))", "180.0"),
    unary!(math, toRadians, |x| x / 180.0 * PI)
        .doc("Turns degrees into radians.")
        .example("toRadians(180)", "3.141592653589793"),
    math!(MAX,
        "(a: int, b: int) -> int" => IntMax,
        "(a: long, b: long) -> long" => LongMax,
        "(a: float, b: float) -> float" => FloatMax,
        "(a: double, b: double) -> double" => DoubleMax,
        "(a: bytearray, b: bytearray) -> double")
        .doc("The greater of two numbers. If one is null, it gives the other.")
        .example("MAX(3, 7)", "7")
        .typed().runs(max),
    math!(IntMax, "(a: int, b: int) -> int").runs(max),
    math!(LongMax, "(a: long, b: long) -> long").runs(max),
    math!(FloatMax, "(a: float, b: float) -> float").runs(max),
    math!(DoubleMax, "(a: double, b: double) -> double").runs(max),
    math!(MIN,
        "(a: int, b: int) -> int" => IntMin,
        "(a: long, b: long) -> long" => LongMin,
        "(a: float, b: float) -> float" => FloatMin,
        "(a: double, b: double) -> double" => DoubleMin,
        "(a: bytearray, b: bytearray) -> double")
        .doc("The lesser of two numbers. If one is null, it gives null; a null float fails the job.")
        .example("MIN(3, 7)", "3")
        .typed().runs(min),
    math!(IntMin, "(a: int, b: int) -> int").runs(min),
    math!(LongMin, "(a: long, b: long) -> long").runs(min),
    math!(FloatMin, "(a: float, b: float) -> float").runs(float_min),
    math!(DoubleMin, "(a: double, b: double) -> double").runs(min),
    math!(SIGNUM,
        "(x: double) -> double" => DoubleSignum,
        "(x: float) -> float" => FloatSignum,
        "(x: bytearray) -> double")
        .doc("-1.0, 0.0 or 1.0, by the number's sign.")
        .example("SIGNUM(-2.5)", "-1.0")
        .typed().runs(signum),
    math!(DoubleSignum, "(x: double) -> double").runs(signum),
    math!(FloatSignum, "(x: float) -> float").runs(signum),
    math!(ULP, "(x: double) -> double" => DoubleUlp, "(x: float) -> float" => FloatUlp, "(x: bytearray) -> double")
        .doc("The distance from a number to the next larger one in size that its type can hold.")
        .example("ULP(1.0)", "2.220446049250313E-16")
        .typed().runs(ulp),
    math!(DoubleUlp, "(x: double) -> double").runs(ulp),
    math!(FloatUlp, "(x: float) -> float").runs(ulp),
    math!(NEXTUP,
        "(x: double) -> double" => DoubleNextup,
        "(x: float) -> float" => FloatNextup,
        "(x: bytearray) -> double")
        .doc("The next greater number that the type can hold.")
        .example("NEXTUP(1.0)", "1.0000000000000002")
        .typed().runs(next_up),
    math!(DoubleNextup, "(x: double) -> double").runs(next_up),
    math!(FloatNextup, "(x: float) -> float").runs(next_up),
    math!(getExponent,
        "(x: double) -> int" => DoubleGetExponent,
        "(x: float) -> int" => FloatGetExponent,
        "(x: bytearray) -> int")
        .doc("The power of two in the number's binary form.")
        .example("getExponent(10.0)", "3")
        .typed().runs(exponent),
    math!(DoubleGetExponent, "(x: double) -> int").runs(exponent),
    math!(FloatGetExponent, "(x: float) -> int").runs(exponent),
    math!(copySign,
        "(size: double, sign: double) -> double" => DoubleCopySign,
        "(size: float, sign: float) -> float" => FloatCopySign,
        "(size: bytearray, sign: bytearray) -> double")
        .doc("The first number with the sign of the second.")
        .example("copySign(3.0, -1.0)", "-3.0")
        .typed().runs(copy_sign),
    math!(DoubleCopySign, "(size: double, sign: double) -> double").runs(copy_sign),
    math!(FloatCopySign, "(size: float, sign: float) -> float").runs(copy_sign),
    math!(nextAfter,
        "(x: double, towards: double) -> double" => DoubleNextAfter,
        "(x: float, towards: double) -> float" => FloatNextAfter,
        "(x: bytearray, towards: bytearray) -> double")
        .doc("The neighbour of `x` in the direction of another number. It works only on untyped fields: a fault in \
              piggybank makes it give a double back unchanged, and fail the job on a float.")
        .example("nextAfter(1.0, 2.0)", "1.0")
        .typed().runs(|arguments| of_two(arguments, libm::nextafter)),
    math!(DoubleNextAfter, "(x: double, towards: double) -> double").runs(|arguments| of_two(arguments, |x, _| x)),
    math!(FloatNextAfter, "(x: float, towards: double) -> float").runs(null_or_failure),
    math!(SCALB,
        "(x: bytearray, power: bytearray) -> double",
        "(x: double, power: double) -> double" => DoubleMax,
        "(x: float, power: float) -> float" => FloatMax)
        .doc("`x` times 2 to a whole power. It works only on untyped fields: for typed numbers, a fault in piggybank \
              makes it give the greater of the two.")
        .example("SCALB(3.0, 2.0)", "3.0")
        .typed().runs(scale),
    math!(ABS,
        "(x: int) -> int" => IntAbs,
        "(x: long) -> long" => LongAbs,
        "(x: float) -> float" => FloatAbs,
        "(x: double) -> double" => DoubleAbs,
        "(x: bytearray) -> double")
        .unlisted(OUTDATED).typed().runs(abs_of_untyped),
    math!(IntAbs, "(x: int) -> int").runs(abs),
    math!(LongAbs, "(x: long) -> long").runs(abs),
    math!(FloatAbs, "(x: float) -> float").runs(abs),
    math!(DoubleAbs, "(x: double) -> double").runs(|arguments| of_double(arguments, f64::abs)),
    math!(ROUND, "(x: double) -> long" => DoubleRound, "(x: float) -> int" => FloatRound, "(x: bytearray) -> long")
        .unlisted(OUTDATED).typed().runs(round_of_untyped),
    math!(DoubleRound, "(x: double) -> long").runs(round),
    math!(FloatRound, "(x: float) -> int").role(Role::RoundOfFloat).runs(round),
    math!(RANDOM, "() -> double").role(Role::Random).unlisted(OUTDATED).nondeterministic().prepares(random),
    unary!(math, CEIL, f64::ceil).unlisted(OUTDATED),
    unary!(math, FLOOR, f64::floor).role(Role::Floor).unlisted(OUTDATED),
    unary!(math, SQRT, f64::sqrt).role(Role::Sqrt).unlisted(OUTDATED),
    unary!(math, CBRT, libm::cbrt).unlisted(OUTDATED),
    unary!(math, EXP, f64::exp).role(Role::Exp).unlisted(OUTDATED),
    unary!(math, LOG, f64::ln).role(Role::Log).unlisted(OUTDATED),
    unary!(math, LOG10, libm::log10).role(Role::Log10).unlisted(OUTDATED),
    unary!(math, SIN, java::sin).unlisted(OUTDATED),
    unary!(math, COS, java::cos).unlisted(OUTDATED),
    unary!(math, TAN, java::tan).unlisted(OUTDATED),
    unary!(math, ASIN, libm::asin).unlisted(OUTDATED),
    unary!(math, ACOS, libm::acos).unlisted(OUTDATED),
    unary!(math, ATAN, libm::atan).unlisted(OUTDATED),
    unary!(math, SINH, f64::sinh).unlisted(OUTDATED),
    unary!(math, COSH, libm::cosh).unlisted(OUTDATED),
    unary!(math, TANH, f64::tanh).unlisted(OUTDATED),
]};

/// Two floats give a float, and any other two numbers a double.
fn of_two(arguments: &[Value], body: impl Fn(f64, f64) -> f64) -> Outcome {
    match arguments {
        [Float(a), Float(b), ..] => Ok(Float(body((*a).into(), (*b).into()) as f32)),
        [a, b, ..] if !has_null(arguments) => Ok(Double(body(number(a)?, number(b)?))),
        _ => Ok(Null),
    }
}

fn of_one(arguments: &[Value], float: fn(f32) -> Value, double: fn(f64) -> Value) -> Outcome {
    match arguments {
        [Float(x), ..] => Ok(float(*x)),
        _ => of_any_number(arguments, double),
    }
}

/// Unlike C, Java has no answer for 1 to an infinite or NaN power.
fn pow(base: f64, exponent: f64) -> f64 {
    if base.abs() == 1.0 && !exponent.is_finite() { f64::NAN } else { base.powf(exponent) }
}

/// See the conformance case piggybank/max-and-min-with-a-null.
fn max(arguments: &[Value]) -> Outcome {
    match arguments {
        [a @ Int(_), b @ Int(_), ..] | [a @ Long(_), b @ Long(_), ..] => Ok(a.max(b).clone()),
        [Null, only @ Value::Bytearray(_)] | [only @ Value::Bytearray(_), Null] => number(only).map(Double),
        [Null, only] | [only, Null] => Ok(only.clone()),
        _ => of_two(arguments, java::max),
    }
}

fn min(arguments: &[Value]) -> Outcome {
    match arguments {
        [a @ Int(_), b @ Int(_), ..] | [a @ Long(_), b @ Long(_), ..] => Ok(a.min(b).clone()),
        [Null, only @ Value::Bytearray(_)] | [only @ Value::Bytearray(_), Null] => {
            // Text that is no number still fails the job.
            number(only)?;
            Ok(Null)
        }
        _ => of_two(arguments, java::min),
    }
}

/// Unlike the classes for the other types, piggybank's `FloatMin` fails on a null.
fn float_min(arguments: &[Value]) -> Outcome {
    if has_null(arguments) { Err(Failure::wrong_arguments(arguments)) } else { min(arguments) }
}

fn signum(arguments: &[Value]) -> Outcome {
    of_one(
        arguments,
        |x| Float(if x == 0.0 { x } else { x.signum() }),
        |x| Double(if x == 0.0 { x } else { x.signum() }),
    )
}

fn ulp(arguments: &[Value]) -> Outcome {
    // The step above the greatest number is taken to be the step below it.
    macro_rules! step {
        ($x:expr) => {
            match $x.abs() {
                size if !size.is_finite() => size,
                size if size.next_up().is_finite() => size.next_up() - size,
                size => size - size.next_down(),
            }
        };
    }
    of_one(arguments, |x| Float(step!(x)), |x| Double(step!(x)))
}

fn next_up(arguments: &[Value]) -> Outcome {
    of_one(arguments, |x| Float(x.next_up()), |x| Double(x.next_up()))
}

fn exponent(arguments: &[Value]) -> Outcome {
    of_one(arguments, |x| Int((x.abs().to_bits() >> 23) as i32 - 127), |x| Int((x.abs().to_bits() >> 52) as i32 - 1023))
}

fn copy_sign(arguments: &[Value]) -> Outcome {
    of_two(arguments, f64::copysign)
}

fn scale(arguments: &[Value]) -> Outcome {
    match arguments {
        [x, power] if !has_null(arguments) => {
            let Some(power) = java::to_int(power) else { return Err(Failure::expected("a whole power", power)) };
            Ok(Double(libm::scalbn(number(x)?, power)))
        }
        _ => Ok(Null),
    }
}
