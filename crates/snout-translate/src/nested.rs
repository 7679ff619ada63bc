//! The operators of a nested block, as functions of arrays.

use snout_data::{Field, Type, Value};
use snout_functions::Role;
use snout_plan::{Call, Class, Expr, Item, Nested, SortKey, TextRange};

use crate::context::Context;
use crate::expression::Purpose;
use crate::facts::{Order, RowFacts};
use crate::finding::{Refusal, Result};
use crate::generate::{self, Part};
use crate::python::{Py, f, pig};
use crate::relation::Row;
use crate::scope::{Scope, transform};
use crate::{Blocker, expression, types};

pub(crate) fn translate(cx: &mut Context<'_>, scope: &Scope, expr: &Expr, operator: &Nested) -> Result<Py> {
    match operator {
        Nested::Filter { bag, condition } => {
            let (tuples, (parameter, inside)) = (tuples(cx, scope, bag)?, scope.inside(&bag.ty));
            let condition = expression::translate(cx, &inside, condition)?;
            Ok(f("filter", [tuples.or_name(), Py::lambda(&[&parameter], condition)]))
        }
        Nested::Order { bag, keys } => order(cx, scope, bag, keys),
        Nested::Distinct(bag) => {
            let mut arguments = vec![tuples(cx, scope, bag)?];
            let parameter = scope.parameter(0);
            let key = expression::key(cx, Py::name(&parameter), &types::row_type(&bag.ty), Purpose::Equality);
            if key != Py::name(&parameter) {
                arguments.push(Py::lambda(&[&parameter], key));
            }
            Ok(pig("unique_tuples", arguments))
        }
        Nested::Limit { bag, count } => {
            warn_of_limit(cx, Some(expr.range), &facts_of(cx, scope, bag), count);
            let tuples = tuples(cx, scope, bag)?;
            if is_beyond_int(count) {
                return Ok(tuples);
            }
            let count = match expression::translate(cx, scope, count)?.or_value_of_any_type() {
                Ok(count) => count,
                Err(column) => column.method("cast", [Py::str("int")]),
            };
            Ok(f("slice", [tuples.or_name(), Py::int(1), count]))
        }
        Nested::Cross(bags) => cross(cx, scope, bags, &expr.ty),
        Nested::Foreach { bag, items } => foreach(cx, scope, bag, items, &expr.ty),
    }
}

/// The bag that an operator reads. A null counts as an empty bag.
pub(crate) fn tuples(cx: &mut Context<'_>, scope: &Scope, bag: &Expr) -> Result<Py> {
    if !matches!(bag.ty, Type::Bag(_)) {
        return Err(Refusal::of(Blocker::Feature("a nested operator on a value that is not a bag")).at(bag.range));
    }
    let code = expression::translate(cx, scope, bag)?;
    Ok(if generate::is_whole(cx, scope, bag) { code } else { f("coalesce", [code.or_name(), f("array", [])]) })
}

fn order(cx: &mut Context<'_>, scope: &Scope, bag: &Expr, keys: &[SortKey]) -> Result<Py> {
    let (mut arguments, (parameter, inside)) = (vec![tuples(cx, scope, bag)?], scope.inside(&bag.ty));
    for key in keys {
        arguments.push(match sort_key(cx, &inside, &key.key)? {
            Py::Index(tuple, name) if *tuple == Py::name(&parameter) => *name,
            computed => Py::lambda(&[&parameter], computed),
        });
    }
    let ascending = keys.iter().map(|key| Py::bool(!key.descending));
    if keys.iter().all(|key| key.descending) {
        arguments.push(Py::keyword("ascending", Py::bool(false)));
    } else if keys.iter().any(|key| key.descending) {
        arguments.push(Py::keyword("ascending", Py::list(ascending)));
    }
    Ok(pig("sort_tuples", arguments))
}

/// The value by which Spark sorts as Pig does.
pub(crate) fn sort_key(cx: &mut Context<'_>, scope: &Scope, key: &Expr) -> Result<Py> {
    let value = expression::translate(cx, scope, key)?;
    Ok(expression::key(cx, value, &key_type(key), Purpose::Order))
}

/// An open range counts as one key, a tuple with no schema.
pub(crate) fn key_type(key: &Expr) -> Type {
    if matches!(key.kind, snout_plan::ExprKind::ColumnsFrom(_)) { Type::Tuple(None) } else { key.ty.clone() }
}

fn cross(cx: &mut Context<'_>, scope: &Scope, bags: &[Expr], ty: &Type) -> Result<Py> {
    let (mut arrays, mut parts) = (Vec::new(), Vec::new());
    for (level, bag) in bags.iter().enumerate() {
        arrays.push(tuples(cx, scope, bag)?);
        let fields = types::fields(&bag.ty).map(<[Field]>::to_vec);
        let row = Row::of_tuple(&Py::name(scope.parameter(level)), &bag.ty);
        parts.push(Part { row, width: fields.as_ref().map(Vec::len), fields });
    }
    product(cx, scope, arrays, parts, ty)
}

fn foreach(cx: &mut Context<'_>, scope: &Scope, bag: &Expr, items: &[Item], ty: &Type) -> Result<Py> {
    let (mut arrays, mut parts) = (vec![tuples(cx, scope, bag)?], Vec::new());
    let (_, inside) = scope.inside(&bag.ty);
    generate::warn_of_widths(cx, &inside, items, true);
    for item in items {
        parts.push(generate::part(cx, &inside, item, &mut |source| {
            arrays.push(source.elements());
            Py::name(scope.parameter(arrays.len() - 1))
        })?);
    }
    product(cx, scope, arrays, parts, ty)
}

/// A bag with a tuple for each combination of the arrays' elements.
fn product(cx: &mut Context<'_>, scope: &Scope, arrays: Vec<Py>, parts: Vec<Part>, ty: &Type) -> Result<Py> {
    let mut code = match generate::joined(cx, parts, types::fields(ty))? {
        Row::Columns(values) => types::tuple_of(values, ty),
        Row::Texts(texts) => texts,
    };
    let innermost = arrays.len() - 1;
    for (level, array) in arrays.into_iter().enumerate().rev() {
        code = transform(array, &scope.parameter(level), code);
        if level < innermost {
            code = f("flatten", [code]);
        }
    }
    Ok(code)
}

pub(crate) fn facts_of(cx: &Context<'_>, scope: &Scope, bag: &Expr) -> RowFacts {
    if scope.is_outermost() { cx.facts.of_value(cx.plan, scope.node, bag).rows } else { RowFacts::default() }
}

/// Whether the count of a LIMIT is too large for Spark, which takes an int.
pub(crate) fn is_beyond_int(count: &Expr) -> bool {
    matches!(expression::constant_value(count), Some(Value::Long(count)) if i32::try_from(count).is_err())
}

/// Warns of a LIMIT whose rows depend on an order that Pig leaves undefined. `range` is that of a nested one.
pub(crate) fn warn_of_limit(cx: &mut Context<'_>, range: Option<TextRange>, rows: &RowFacts, count: &Expr) {
    if rows.are_alike() || matches!(expression::constant_value(count), Some(Value::Long(0) | Value::Int(0))) {
        return;
    }
    match rows.order {
        Order::Sorted => {}
        Order::Given if range.is_some() => {}
        Order::Tied => {
            cx.warn(range, "where rows tie at this LIMIT, Spark may keep others than Pig; add sort keys to break ties");
        }
        _ => cx.warn(range, "without an ORDER before this LIMIT, Spark may keep other rows than Pig"),
    }
}

/// Warns of a call whose result shows the order of a bag, where Pig leaves that order undefined.
pub(crate) fn warn_of_order(cx: &mut Context<'_>, scope: &Scope, expr: &Expr, call: &Call) {
    let name = match &call.function {
        Class::Bundled(function) => function.name(),
        Class::User(name) => name,
    };
    let reads_order =
        matches!(name, "BagToString" | "BagToTuple" | "Over" | "Stitch") || call.role() == Some(Role::ToMap);
    let is_users = matches!(call.function, Class::User(_));
    if !reads_order && !is_users {
        return;
    }
    for bag in call.arguments.iter().filter(|argument| matches!(argument.ty, Type::Bag(_))) {
        let rows = facts_of(cx, scope, bag);
        let message = match rows.order {
            _ if rows.are_alike() => continue,
            Order::Given | Order::Sorted => continue,
            Order::Tied => format!("`{name}` may get the tuples that tie in another order on Spark than on Pig"),
            Order::Undefined => format!("`{name}` gets this bag in another order on Spark; sort it if that matters"),
        };
        return cx.warn(Some(expr.range), message);
    }
}
