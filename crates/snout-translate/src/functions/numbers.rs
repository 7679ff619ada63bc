//! Functions of numbers.

use snout_data::Type;

use super::site::{Site, cast};
use super::{Family, entry};
use crate::finding::Result;
use crate::python::{BinaryOperator, Py, f, pig};

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family { title: "Numbers", entries: &[
    entry("ABS IntAbs LongAbs FloatAbs DoubleAbs BigIntegerAbs BigDecimalAbs \
           .math.ABS .math.IntAbs .math.LongAbs .math.FloatAbs .math.DoubleAbs",
        "`F.abs`, or `pig.abs_int` and its relatives, which wrap around.", |site| match &site.expr.ty {
        ty @ (Type::Int | Type::Long | Type::BigDecimal) => site.helper(&format!("abs_{}", ty.keyword())),
        _ => Ok(f("abs", [number(site, 0)?.or_name()])),
    }),
    entry("ROUND DoubleRound FloatRound .math.ROUND .math.DoubleRound .math.FloatRound",
        "`pig.round_to_long` or `pig.round_to_int`, which round halves up.",
        |site| of_numbers(site, 1, pig, &format!("round_to_{}", site.expr.ty.keyword()))),
    entry("ROUND_TO DoubleRoundTo FloatRoundTo", "`pig.round_to`.", round_to),
    entry("CEIL .math.CEIL", "`pig.ceil`, which gives a double.", |site| site.helper("ceil")),
    entry("FLOOR .math.FLOOR", "`pig.floor`, which gives a double.", |site| site.helper("floor")),
    entry("LOG LOG10 .math.LOG .math.LOG10 .math.LOG1P",
        "The helper of the same name, such as `pig.log`, which gives NaN for a negative number.",
        |site| site.helper(&site.function.simple_name().to_lowercase())),
    entry("SQRT CBRT EXP SIN COS TAN ASIN ACOS ATAN SINH COSH TANH \
           .math.SQRT .math.CBRT .math.EXP .math.SIN .math.COS .math.TAN .math.ASIN .math.ACOS .math.ATAN \
           .math.SINH .math.COSH .math.TANH .math.POW .math.HYPOT .math.RINT .math.EXPM1",
        "Spark's function of the same name, such as `F.sqrt`.",
        |site| site.spark(&site.function.simple_name().to_lowercase())),
    entry("RANDOM .math.RANDOM", "`F.rand`, with a warning that the numbers are other ones.", |site| {
        site.warn("RANDOM gives other numbers on Spark than in Pig");
        let seed = site.call.options.first().and_then(|seed| seed.parse::<i64>().ok());
        Ok(f("rand", seed.map(Py::int)))
    }),
    entry(".math.ATAN2", "`pig.atan2`.", |site| site.helper("atan2")),
    entry(".math.toDegrees", "`x * 180 / π`, which Java 8 computes in that order.", |site| {
        let scaled = site.column(0)?.binary(BinaryOperator::Multiply, Py::float(180.0));
        Ok(scaled.binary(BinaryOperator::Divide, f("pi", [])))
    }),
    entry(".math.toRadians", "`x / 180 * π`, which Java 8 computes in that order.", |site| {
        let scaled = site.column(0)?.binary(BinaryOperator::Divide, Py::float(180.0));
        Ok(scaled.binary(BinaryOperator::Multiply, f("pi", [])))
    }),
    entry(".math.MAX .math.IntMax .math.LongMax .math.FloatMax .math.DoubleMax", "`F.greatest` or `pig.larger`.",
        |site| match site.expr.ty {
            Type::Int | Type::Long => site.spark("greatest"),
            _ => of_numbers(site, 2, pig, "larger"),
        }),
    entry(".math.MIN .math.IntMin .math.LongMin .math.FloatMin .math.DoubleMin", "`pig.smaller`.",
        |site| of_numbers(site, 2, pig, "smaller")),
    entry(".math.SIGNUM .math.DoubleSignum .math.FloatSignum", "`F.signum`.", |site| {
        let sign = of_numbers(site, 1, f, "signum")?;
        site.result(sign, &Type::Double)
    }),
    entry(".math.copySign .math.DoubleCopySign .math.FloatCopySign", "`pig.copy_sign`.",
        |site| of_numbers(site, 2, pig, "copy_sign")),
    entry(".math.IEEEremainder", JAVA_METHOD, |site| java_math(site, "IEEEremainder", 2)),
    entry(".math.ULP .math.DoubleUlp .math.FloatUlp", JAVA_METHOD, |site| java_math(site, "ulp", 1)),
    entry(".math.NEXTUP .math.DoubleNextup .math.FloatNextup", JAVA_METHOD, |site| java_math(site, "nextUp", 1)),
    entry(".math.getExponent .math.DoubleGetExponent .math.FloatGetExponent", JAVA_METHOD,
        |site| java_math(site, "getExponent", 1)),
    entry(".math.nextAfter .math.DoubleNextAfter .math.FloatNextAfter", JAVA_METHOD, |site| {
        if site.ty(0)?.is_untyped() {
            return java_math(site, "nextAfter", 2);
        }
        // Piggybank gives a typed number back as it is.
        Ok(f("when", [site.column(1)?.method("isNotNull", []), site.column(0)?]))
    }),
    entry(".math.SCALB", JAVA_METHOD, |site| {
        let arguments = [Py::str("java.lang.Math.scalb"), number(site, 0)?, site.column_as(1, &Type::Int)?];
        Ok(cast(pig("java_method", arguments), &Type::Double))
    }),
]};

const JAVA_METHOD: &str = "The method of `java.lang.Math`, through `pig.java_method`.";

/// An argument that the function reads as a double itself if it is untyped.
fn number(site: &mut Site<'_, '_>, index: usize) -> Result<Py> {
    let value = site.column(index)?;
    Ok(if site.ty(index)?.is_untyped() { pig("number", [value]) } else { value })
}

fn numbers(site: &mut Site<'_, '_>, count: usize) -> Result<Vec<Py>> {
    (0..count).map(|index| number(site, index)).collect()
}

fn of_numbers(site: &mut Site<'_, '_>, count: usize, call: fn(&str, Vec<Py>) -> Py, name: &str) -> Result<Py> {
    Ok(call(name, numbers(site, count)?))
}

fn java_math(site: &mut Site<'_, '_>, method: &str, count: usize) -> Result<Py> {
    let name = Py::str(format!("java.lang.Math.{method}"));
    Ok(cast(pig("java_method", [name].into_iter().chain(numbers(site, count)?)), &site.expr.ty))
}

fn round_to(site: &mut Site<'_, '_>) -> Result<Py> {
    let value = if *site.ty(0)? == Type::Float { site.column_as(0, &Type::Double)? } else { number(site, 0)? };
    let mut arguments = vec![value];
    for index in 1..site.count().max(2) {
        arguments.push(site.column_as(index, &Type::Int)?.or_value());
    }
    if site.ty(0)?.is_untyped() {
        arguments[0] = pig("finite", [arguments[0].clone()]);
    }
    site.result(pig("round_to", arguments), &Type::Double)
}
