//! Constants, and the job's arguments that stand for them.

use snout_data::{Type, Value, zone_by_id};
use snout_functions::regex::keeps_pattern_constant;
use snout_functions::{CallSite, Environment};
use snout_plan::{Class, Expr, ExprKind, Operator, TextRole};

use super::{actual, casts, method_call};
use crate::context::Context;
use crate::finding::{Refusal, Result};
use crate::python::{Py, f, lit, pig};
use crate::{Blocker, types};

/// The code for an expression that is a constant or a cast of one.
pub(super) fn translate(cx: &mut Context<'_>, expr: &Expr) -> Result<Option<Py>> {
    let value = match &expr.kind {
        ExprKind::Constant(_) if let Some(argument) = job_argument(cx, expr) => return Ok(Some(lit(argument))),
        ExprKind::Constant(value) => value.clone(),
        _ => match fixed_value(cx, expr) {
            Some(value) => value,
            None => return Ok(None),
        },
    };
    types::check(cx, &expr.ty)?;
    if !actual(cx, expr).fits(&expr.ty) {
        casts::warn_of_misfit(cx, expr);
    }
    constant(&value, &expr.ty).map(Some)
}

/// The Python value of a constant that the job's arguments give.
fn job_argument(cx: &mut Context<'_>, expr: &Expr) -> Option<Py> {
    let role = TextRole::Constant(expr.range);
    let written = cx.current_node()?.parameterised_texts.iter().find(|text| text.role == role)?;
    match expr.ty {
        Type::Chararray => cx.argument(role),
        Type::Int if written.text.parse::<i32>().is_ok() => Some(Py::name("int").call([cx.argument(role)?])),
        Type::Double if written.text.parse::<f64>().is_ok() => Some(Py::name("float").call([cx.argument(role)?])),
        _ => None,
    }
}

/// The value of a constant, or of casts of one. Any parameter in it has its present value.
pub(crate) fn constant_value(expr: &Expr) -> Option<Value> {
    match &expr.kind {
        ExprKind::Constant(value) => Some(value.clone()),
        ExprKind::Negate(of) => constant_value(of)?.negate().ok(),
        ExprKind::Cast(of) => {
            let value = constant_value(of)?;
            // These depend on the default zone and on the release.
            let is_unsure = types::contains(&expr.ty, &|ty| matches!(ty, Type::DateTime | Type::Boolean));
            if is_unsure && !value.is_null() {
                return None;
            }
            snout_data::cast(&value, &expr.ty, &zone_by_id("UTC")?).ok()
        }
        _ => None,
    }
}

/// The same, but only for a constant that no argument of the job can change.
pub(crate) fn fixed_value(cx: &Context<'_>, expr: &Expr) -> Option<Value> {
    let value = constant_value(expr)?;
    let texts = cx.current_node().map_or(&[][..], |node| &node.parameterised_texts);
    let has_parameter = |part: &Expr| texts.iter().any(|text| text.role == TextRole::Constant(part.range));
    if expr.find(&has_parameter).is_some() { None } else { Some(value) }
}

/// The text of an expression that Pig computes before the job starts, such as a CONCAT of constants.
pub(crate) fn folded_text(cx: &Context<'_>, expr: &Expr) -> Option<String> {
    match folded(cx, expr)? {
        Value::Chararray(text) => Some(text.to_string()),
        _ => None,
    }
}

/// Whether Pig computes an expression before the job starts, even if [`folded_text`] cannot.
pub(super) fn is_folded_by_pig(cx: &Context<'_>, expr: &Expr) -> bool {
    let may_be_folded = match (&expr.kind, cx.current_node().map(|node| &*node.operator)) {
        (ExprKind::Local(index), Some(Operator::Foreach(foreach))) => is_folded_by_pig(cx, &foreach.locals[*index]),
        (ExprKind::Column(_) | ExprKind::ColumnsFrom(_) | ExprKind::Scalar { .. }, _) => false,
        (ExprKind::Call(call), _) => matches!(call.function, Class::Bundled(it) if keeps_pattern_constant(it)),
        _ => true,
    };
    may_be_folded && expr.operands().into_iter().all(|operand| is_folded_by_pig(cx, operand))
}

fn folded(cx: &Context<'_>, expr: &Expr) -> Option<Value> {
    match &expr.kind {
        ExprKind::Local(index) => {
            let Operator::Foreach(foreach) = &*cx.current_node()?.operator else { return None };
            folded(cx, &foreach.locals[*index])
        }
        ExprKind::Call(call) if expr.ty != Type::DateTime => {
            let Class::Bundled(function) = call.function else { return None };
            if !keeps_pattern_constant(function) {
                return None;
            }
            let values = call.arguments.iter().map(|argument| folded(cx, argument)).collect::<Option<Vec<_>>>()?;
            let environment = Environment { zone: zone_by_id("UTC")?, started_millis: 0, read_file: None };
            let site =
                CallSite { options: &call.options, arguments: call.fields.as_deref(), environment: &environment };
            function.body(&site)?.ok()?(&values).ok()
        }
        _ => constant_value(expr),
    }
}

/// A `Column` of the type that holds the value.
pub(crate) fn constant(value: &Value, ty: &Type) -> Result<Py> {
    let typed = |code: Py| code.method("cast", [types::argument(ty)]);
    Ok(match (value, ty) {
        (Value::Null, _) => types::null(ty),
        _ if ty.is_untyped() || *ty == Type::Chararray => lit(Py::str(value.to_string())),
        (Value::Boolean(truth), Type::Boolean) => lit(Py::bool(*truth)),
        (Value::Int(number), Type::Int) => lit(Py::int(number)),
        (Value::Long(number), Type::Long) if i32::try_from(*number).is_ok() => typed(lit(Py::int(number))),
        (Value::Long(number), Type::Long) => lit(Py::int(number)),
        (Value::Float(number), Type::Float) => typed(lit(Py::float(shortest_double(*number)))),
        (Value::Double(number), Type::Double) => lit(Py::float(*number)),
        (Value::BigInteger(_), Type::BigInteger) => pig("to_biginteger", [Py::str(value.to_string())]),
        (Value::BigDecimal(_), Type::BigDecimal) => pig("to_bigdecimal", [Py::str(value.to_string())]),
        (Value::DateTime(_), Type::DateTime) => pig("to_datetime", [Py::str(value.to_string())]),
        (Value::Tuple(row), Type::Tuple(_)) => tuple(row, ty)?,
        (Value::Bag(bag), Type::Bag(_)) if bag.is_empty() => typed(f("array", [])),
        (Value::Bag(bag), Type::Bag(_)) => {
            f("array", bag.rows().map(|row| tuple(row, ty)).collect::<Result<Vec<_>>>()?)
        }
        (Value::Map(map), Type::Map(_)) if map.is_empty() => typed(f("create_map", [])),
        (Value::Map(map), Type::Map(_)) => {
            let mut parts = Vec::new();
            for (key, value) in map.in_arrival_order() {
                parts.extend([lit(Py::str(&**key)), constant(value, types::value_type(ty))?]);
            }
            f("create_map", parts)
        }
        _ => match zone_by_id("UTC").and_then(|zone| snout_data::cast(value, ty, &zone).ok()) {
            Some(converted) => constant(&converted, ty)?,
            None => return Err(Refusal::of(Blocker::Feature("a constant that is not of its declared type"))),
        },
    })
}

fn tuple(row: &[Value], ty: &Type) -> Result<Py> {
    let mut values = Vec::new();
    for index in 0..types::fields(ty).map_or(row.len(), <[_]>::len) {
        values.push(constant(row.get(index).unwrap_or(&Value::Null), types::field_type(ty, index))?);
    }
    Ok(types::tuple_of(values, ty))
}

/// A double with as few digits as the float has, which a cast turns back into the float.
fn shortest_double(number: f32) -> f64 {
    match number.to_string().parse::<f64>() {
        Ok(short) if short as f32 == number => short,
        _ => number.into(),
    }
}

/// Shortens a constant to a Python value, for a place where Spark or a helper widens an int to a long itself.
pub(crate) fn plain_value(code: Py) -> Py {
    if let Some((number, [ty])) = method_call(&code, "cast")
        && let Some([digits @ Py::Number(_)]) = number.arguments_of_f("lit")
        && *ty == types::argument(&Type::Long)
    {
        return digits.clone();
    }
    code.or_value()
}
