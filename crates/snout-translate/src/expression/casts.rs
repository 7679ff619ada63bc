//! Casts, and changes of a value's Spark type that leave the value as it is.

use snout_data::{Behaviour, Type};
use snout_plan::Expr;

use super::{actual, each, translate, with_value};
use crate::context::Context;
use crate::finding::{Refusal, Result};
use crate::python::{BinaryOperator, Py, f, pig};
use crate::scope::Scope;
use crate::storage::exact_type;
use crate::untyped::Actual;
use crate::{Blocker, types};

const MIXED_TYPES: &str = "this untyped value may hold values of several types; Spark keeps only their text, and \
    treats each as it would a loaded field";
const LOST_STRUCTURE: &str = "this untyped value may hold a tuple, bag or map; Spark keeps only its text, so a \
    field that is null or has a comma or bracket in it may be read back differently";

/// Gives a value another type, by Pig's cast if the Spark types differ in more than their names.
pub(crate) fn convert(cx: &mut Context<'_>, code: Py, from: &Type, to: &Type) -> Result<Py> {
    cast(cx, code, from, &Actual::loaded(from), to)
}

/// Pig's cast of a value that is held as `from`.
pub(crate) fn cast(cx: &mut Context<'_>, code: Py, from: &Type, actual: &Actual, to: &Type) -> Result<Py> {
    let may_be_bytes = !actual.is_all(&|ty| *ty != Type::Bytearray);
    if from.is_untyped() && *to == Type::Chararray && may_be_bytes && code != types::null(from) {
        return Ok(pig("to_chararray", [code]));
    }
    if types::spark_type(from) == types::spark_type(to) {
        return Ok(code);
    }
    if code == types::null(from) {
        return Ok(types::null(to));
    }
    if differs_only_in_names(from, to) {
        return Ok(code.method("cast", [types::argument(to)]));
    }
    match (from, to) {
        _ if to.is_untyped() || *to == Type::Chararray => Ok(as_text(code, from)),
        _ if from.is_untyped() => from_untyped(cx, code, actual, to),
        (Type::Tuple(_), Type::Tuple(_)) => cast_tuple(cx, code, from, actual, to),
        (Type::Bag(_), Type::Bag(_)) => cast_bag(cx, code, from, &actual.inner(), to),
        (Type::Map(_), Type::Map(_)) => {
            let value = cast(cx, Py::name("value"), types::value_type(from), &actual.inner(), types::value_type(to))?;
            Ok(f("transform_values", [code, Py::lambda(&["_", "value"], value)]))
        }
        _ => cast_simple(cx, code, from, to).ok_or_else(|| {
            let message = format!("a cast from {} to {} has no translation to Spark", from.keyword(), to.keyword());
            Refusal::new(Blocker::Feature("a cast that fails in Pig"), message)
        }),
    }
}

/// The text before its cast to chararray, for a test in which bytes that are not UTF-8 act as their replacement does.
pub(super) fn undecoded(text: Py) -> Py {
    match types::helper_arguments(&text, "to_chararray") {
        Some([bytes]) => bytes.clone(),
        _ => text,
    }
}

fn differs_only_in_names(from: &Type, to: &Type) -> bool {
    match (from, to, types::fields(from), types::fields(to)) {
        (_, _, Some(old), Some(new)) if from.same_kind(to) && old.len() == new.len() => {
            old.iter().zip(new).all(|(old, new)| differs_only_in_names(&old.ty, &new.ty))
        }
        (Type::Map(_), Type::Map(_), ..) => differs_only_in_names(types::value_type(from), types::value_type(to)),
        _ => types::spark_type(from) == types::spark_type(to),
    }
}

/// The text that Pig stores for a value.
pub(crate) fn as_text(code: Py, ty: &Type) -> Py {
    match ty {
        _ if ty.is_untyped() => code,
        Type::Chararray => code,
        Type::DateTime => pig("to_string", [code]),
        Type::BigDecimal => pig("bigdecimal_text", [code]),
        _ if ty.is_complex() => pig("to_text", [code, types::argument(ty)]),
        _ => code.method("cast", [Py::str("string")]),
    }
}

/// The cast of loaded bytes, which also reads back what [`as_text`] wrote.
fn from_text(code: Py, to: &Type) -> Py {
    match to {
        _ if to.is_untyped() || *to == Type::Chararray => code,
        _ if to.is_complex() => pig("from_text", [code, Py::str(exact_type(to))]),
        _ => pig(&format!("to_{}", to.keyword()), [code]),
    }
}

/// An expression as the type that it really has, where the script calls it a bytearray.
pub(crate) fn reveal(cx: &mut Context<'_>, scope: &Scope, expr: &Expr) -> Result<(Py, Type)> {
    let code = translate(cx, scope, expr)?;
    if !expr.ty.is_untyped() {
        return Ok((code, expr.ty.clone()));
    }
    let Some(ty) = actual(cx, expr).only_type().cloned() else {
        cx.warn(Some(expr.range), MIXED_TYPES);
        return Ok((code, Type::Bytearray));
    };
    Ok((from_text(code, &ty), ty))
}

fn from_untyped(cx: &mut Context<'_>, code: Py, actual: &Actual, to: &Type) -> Result<Py> {
    let reads_like_bytes = |ty: &Type| match ty {
        Type::Bytearray | Type::Chararray => true,
        Type::Int => to.is_number(),
        Type::Long => matches!(to, Type::Long | Type::Float | Type::Double),
        _ => ty == to,
    };
    match (actual, actual.only_type()) {
        (Actual::Simple(_), _) if actual.is_all(&reads_like_bytes) => {}
        (_, Some(ty)) => return convert(cx, from_text(code, ty), ty, to),
        _ => cx.warn(None, if to.is_complex() { LOST_STRUCTURE } else { MIXED_TYPES }),
    }
    Ok(from_text(code, to))
}

fn cast_tuple(cx: &mut Context<'_>, code: Py, from: &Type, actual: &Actual, to: &Type) -> Result<Py> {
    let (old, new) = (types::fields(from), types::fields(to));
    if old.zip(new).is_some_and(|(old, new)| old.len() != new.len()) {
        return Ok(types::null(to));
    }
    let width = new.or(old).unwrap_or_default().len();
    with_value(code, |tuple| {
        let fits = match old {
            Some(_) => tuple.clone().method("isNotNull", []),
            None => f("array_size", [tuple.clone()]).binary(BinaryOperator::Equal, Py::int(width)),
        };
        Ok(f("when", [fits, cast_fields(cx, &tuple, from, actual, to)?]))
    })
}

fn cast_bag(cx: &mut Context<'_>, code: Py, from: &Type, row: &Actual, to: &Type) -> Result<Py> {
    if let Some(fields) = types::fields(to)
        && *row != Actual::NULL
        && !matches!(row, Actual::Tuple(actual) if actual.len() == fields.len())
    {
        let message =
            "Pig leaves a tuple of another width in this bag as it is; on Spark it is cut or padded, and cast";
        cx.warn(None, message);
    }
    if let (Some([values, ..]), Some([only])) = (types::helper_arguments(&code, "bag_of"), types::fields(to)) {
        let cast_one = |value| cast_part(cx, value, types::field_type(from, 0), &row.field(0), &only.ty);
        return Ok(types::bag_of(each(values.clone(), "value", cast_one)?, to));
    }
    each(code, "row", |tuple| cast_fields(cx, &tuple, from, row, to))
}

fn cast_fields(cx: &mut Context<'_>, tuple: &Py, from: &Type, actual: &Actual, to: &Type) -> Result<Py> {
    let mut values = Vec::new();
    for index in 0..types::fields(to).or(types::fields(from)).unwrap_or_default().len() {
        let (old, new) = (types::field_type(from, index), types::field_type(to, index));
        values.push(cast_part(cx, types::field(tuple.clone(), from, index), old, &actual.field(index), new)?);
    }
    Ok(types::tuple_of(values, to))
}

/// Inside a tuple or bag, Pig casts an untyped chararray as it does any other.
fn cast_part(cx: &mut Context<'_>, code: Py, from: &Type, actual: &Actual, to: &Type) -> Result<Py> {
    let is_chararray = from.is_untyped() && actual.only_type() == Some(&Type::Chararray) && !to.is_complex();
    cast(cx, code, if is_chararray { &Type::Chararray } else { from }, actual, to)
}

fn cast_simple(cx: &Context<'_>, code: Py, from: &Type, to: &Type) -> Option<Py> {
    use Type::{BigDecimal, BigInteger, Boolean, Chararray, DateTime, Double, Float, Int, Long};

    let through = |code: Py, middle: Type| cast_simple(cx, cast_simple(cx, code, from, &middle)?, &middle, to);
    let is_not_zero = |number: Py| number.binary(BinaryOperator::NotEqual, Py::int(0));
    Some(match (from, to) {
        _ if from == to => code,
        _ if from.is_complex() || to.is_complex() => return None,
        (Chararray, Int | Long | Float) => pig(&format!("chararray_to_{}", to.keyword()), [code]),
        (Chararray, _) => from_text(code, to),
        (Boolean, DateTime) | (DateTime, Boolean) => return None,
        (BigDecimal, Boolean) if cx.plan.release.has(Behaviour::ScaledZeroIsZero) => {
            is_not_zero(code.index(Py::str("unscaled_value")))
        }
        (BigDecimal, Boolean) => as_text(code, from).binary(BinaryOperator::NotEqual, Py::str("0")),
        (_, Boolean) => is_not_zero(code),
        (DateTime, Long) => pig("to_millis", [code]),
        (Int | Long, DateTime) => pig("from_millis", [code]),
        (Int | Long, Float) => pig("whole_to_float", [code]),
        (Long, Int) => pig("long_to_int", [code]),
        (Float | Double, Int | Long) => pig(&format!("double_to_{}", to.keyword()), [code]),
        (BigInteger, Long) => pig("biginteger_to_long", [code]),
        (BigDecimal, BigInteger) => pig("bigdecimal_to_biginteger", [code]),
        (BigDecimal, Int | Long) => through(code, BigInteger)?,
        (DateTime, _) | (_, DateTime) | (BigInteger, Int) | (Float | Double, BigInteger) => through(code, Long)?,
        (BigInteger | BigDecimal, Float | Double) => as_text(code, from).method("cast", [types::argument(to)]),
        (Float, BigDecimal) => through(code, Double)?,
        (Double, BigDecimal) => from_text(as_text(code, from), to),
        (_, BigDecimal) => pig("whole_to_bigdecimal", [code]),
        _ => code.method("cast", [types::argument(to)]),
    })
}

pub(super) fn warn_of_misfit(cx: &mut Context<'_>, expr: &Expr) {
    let message = format!("Pig calls this value `{}` and does not convert it; on Spark it is converted", expr.ty);
    cx.warn(Some(expr.range), message);
}
