//! Expressions.

mod arithmetic;
mod casts;
mod conditions;
mod constants;
mod digits;
mod keys;
mod matches;

pub(crate) use casts::{as_text, cast, convert, reveal};
pub(crate) use conditions::{common_type, may_be_null};
pub(crate) use constants::{constant_value, fixed_value, folded_text, plain_value};
pub(crate) use digits::{warn_of_digits, warn_of_growth};
pub(crate) use keys::{Purpose, key, value_key};
pub(crate) use matches::check_java_pattern;
use snout_data::Type;
use snout_plan::{Class, Expr, ExprKind};

use crate::context::Context;
use crate::finding::{Refusal, Result};
use crate::python::{Py, f, pig};
use crate::scope::Scope;
use crate::untyped::Actual;
use crate::{Blocker, functions, nested, types, user_functions};

/// A Spark `Column` of the expression's type.
pub(crate) fn translate(cx: &mut Context<'_>, scope: &Scope, expr: &Expr) -> Result<Py> {
    if let Some(code) = scope.resolve(cx, expr)? {
        return Ok(code);
    }
    compute(cx, scope, expr).map_err(|refusal| refusal.at(expr.range))
}

fn compute(cx: &mut Context<'_>, scope: &Scope, expr: &Expr) -> Result<Py> {
    warn_of_growth(cx, expr);
    if let Some(code) = constants::translate(cx, expr)? {
        return Ok(code);
    }
    match &expr.kind {
        ExprKind::Project { of, columns } => {
            let whole =
                if expr.is_nested_projection() { nested::tuples(cx, scope, of)? } else { translate(cx, scope, of)? };
            project(cx, whole, of, columns, &expr.ty)
        }
        ExprKind::Lookup { key: None, .. } => Ok(types::null(&expr.ty)),
        ExprKind::Lookup { of, key: Some(key) } => {
            let map_type = if of.ty.is_untyped() { Type::Map(None) } else { of.ty.clone() };
            let map = translate_as(cx, scope, of, &map_type)?;
            convert(cx, map.index(Py::str(&**key)), types::value_type(&map_type), &expr.ty)
        }
        ExprKind::Cast(of) => {
            types::check(cx, &expr.ty)?;
            translate_as(cx, scope, of, &expr.ty)
        }
        ExprKind::Negate(of) => arithmetic::negate(cx, scope, of),
        ExprKind::Arithmetic { operator, left, right } => arithmetic::apply(cx, scope, expr, *operator, left, right),
        ExprKind::Compare { operator, left, right } => conditions::compare(cx, scope, *operator, left, right),
        ExprKind::Matches { text, pattern } => matches::translate(cx, scope, text, pattern),
        ExprKind::IsNull(of) => Ok(translate(cx, scope, of)?.method("isNull", [])),
        ExprKind::Not(of) => Ok(conditions::not(translate_as(cx, scope, of, &Type::Boolean)?)),
        ExprKind::And(operands) => conditions::all(cx, scope, operands),
        ExprKind::Or(operands) => conditions::any(cx, scope, operands),
        ExprKind::Conditional { .. } => conditions::choose(cx, scope, expr),
        ExprKind::Call(call) => match &call.function {
            Class::Bundled(function) => functions::translate(cx, scope, expr, call, function),
            Class::User(name) => user_functions::call(cx, scope, expr, name, call),
        },
        _ => {
            let message = "snout cannot check this expression, so it has no translation to Spark";
            Err(Refusal::new(Blocker::Unseen("an expression that snout cannot check".into()), message))
        }
    }
}

/// The expression, cast to a type.
pub(crate) fn translate_as(cx: &mut Context<'_>, scope: &Scope, expr: &Expr, to: &Type) -> Result<Py> {
    let code = translate(cx, scope, expr)?;
    let actual = actual(cx, expr);
    cast(cx, code, &expr.ty, &actual, to)
}

/// What an expression of the plan may give when the job runs.
pub(crate) fn actual(cx: &Context<'_>, expr: &Expr) -> Actual {
    cx.contents.of(expr)
}

/// An array of the texts of a list's values. The list may have open ranges.
pub(crate) fn texts(cx: &mut Context<'_>, scope: &Scope, list: &[Expr]) -> Result<Py> {
    let is_range = |expr: &Expr| matches!(expr.kind, ExprKind::ColumnsFrom(_));
    let mut arrays = Vec::new();
    for run in list.chunk_by(|left, right| !is_range(left) && !is_range(right)) {
        if is_range(&run[0]) {
            arrays.push(translate(cx, scope, &run[0])?);
            continue;
        }
        let mut values = Vec::new();
        for expr in run {
            values.push(as_text(translate(cx, scope, expr)?, &expr.ty));
        }
        arrays.push(types::tuple_of(values, &Type::Tuple(None)));
    }
    Ok(match arrays.len() {
        0 => types::tuple_of(Vec::new(), &Type::Tuple(None)),
        1 => arrays.remove(0),
        _ => f("concat", arrays),
    })
}

fn project(cx: &mut Context<'_>, mut whole: Py, of: &Expr, columns: &[usize], result: &Type) -> Result<Py> {
    let mut ty = &of.ty;
    if ty.is_untyped() {
        ty = &Type::Tuple(None);
        let actual = actual(cx, of);
        whole = cast(cx, whole, &of.ty, &actual, ty)?;
    }
    let is_bag = matches!(ty, Type::Bag(_));
    if let ([only], false) = (columns, is_bag) {
        return convert(cx, types::field(whole, ty, *only), types::field_type(ty, *only), result);
    }
    if let (Some(fields), Some(picked), true) = (types::fields(ty), types::fields(result), is_bag) {
        let (names, wanted) = (types::field_names(fields), types::field_names(picked));
        if columns.iter().map(|index| names.get(*index)).eq(wanted.iter().map(Some)) {
            if wanted == names {
                return Ok(whole);
            }
            return Ok(pig("project", [whole].into_iter().chain(wanted.into_iter().map(Py::str))));
        }
    }
    if let ([only], true) = (columns, is_bag)
        && types::spark_type(types::field_type(ty, *only)) == types::spark_type(types::field_type(result, 0))
    {
        return Ok(types::bag_of(types::field_values(whole, ty, *only), result));
    }
    let mut pick = |row: Py| {
        let mut values = Vec::new();
        for (position, index) in columns.iter().enumerate() {
            let (from, to) = (types::field_type(ty, *index), types::field_type(result, position));
            values.push(convert(cx, types::field(row.clone(), ty, *index), from, to)?);
        }
        Ok(types::tuple_of(values, result))
    };
    if is_bag { each(whole, "row", pick) } else { with_value(whole, &mut pick) }
}

/// Changes each element of an array. The body must mention no other variable of the job.
pub(crate) fn each(array: Py, name: &str, body: impl FnOnce(Py) -> Result<Py>) -> Result<Py> {
    let changed = body(Py::name(name))?;
    Ok(if changed == Py::name(name) { array } else { f("transform", [array, Py::lambda(&[name], changed)]) })
}

/// Builds code that uses a value several times, and computes the value once.
pub(crate) fn with_value(value: Py, body: impl FnOnce(Py) -> Result<Py>) -> Result<Py> {
    if is_reference(&value) {
        return body(value);
    }
    Ok(pig("let", [value, Py::lambda(&["value"], body(Py::name("value"))?)]))
}

fn is_reference(code: &Py) -> bool {
    match code {
        Py::Name(_) => true,
        Py::Index(whole, _) | Py::Attribute(whole, _) => is_reference(whole),
        _ => code.column_name().is_some(),
    }
}

/// The receiver and the arguments, if the code is a call of the method.
fn method_call<'a>(code: &'a Py, method: &str) -> Option<(&'a Py, &'a [Py])> {
    let Py::Call(function, arguments) = code else { return None };
    let Py::Attribute(receiver, name) = &**function else { return None };
    (name == method).then_some((receiver, arguments))
}
