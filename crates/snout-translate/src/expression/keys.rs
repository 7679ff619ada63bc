//! The values by which Spark compares, groups and sorts as Pig does.

use snout_data::Type;
use snout_plan::{Expr, ExprKind, Nested, Node, Operator, SortKey};

use super::{actual, convert};
use crate::context::Context;
use crate::python::{Py, pig};
use crate::storage::exact_type;
use crate::types;
use crate::untyped::Actual;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    Equality,
    Order,
}

/// The code to group, join, sort or remove duplicates by, for a key of the current node.
pub(crate) fn key(cx: &mut Context<'_>, code: Py, ty: &Type, purpose: Purpose) -> Py {
    let Some(node) = cx.current_node() else { return value_key(code, ty, purpose) };
    if !types::contains(ty, &Type::is_untyped) {
        return value_key(code, ty, purpose);
    }
    if purpose == Purpose::Equality {
        if !compared_values(cx, node).iter().all(Actual::is_uniform) {
            cx.warn(None, "Pig keeps untyped keys of different types apart; on Spark, keys with equal text are equal");
        }
        return value_key(code, ty, purpose);
    }
    let mut keys = Vec::new();
    sort_keys(node, &mut keys);
    let held = Actual::any_of(keys.into_iter().filter(|key| key.ty == *ty).map(|key| actual(cx, key)));
    if let Some(only) = held.only_type()
        && let Ok(typed) = convert(cx, code.clone(), ty, only)
    {
        return value_key(typed, only, purpose);
    }
    if !sorts_as_text(&held, ty) {
        cx.warn(None, "Pig sorts this untyped key by the values that it really holds; Spark sorts it by their text");
    }
    if ty.is_complex() && held.is_all(&|ty| *ty != Type::Bytearray) {
        return pig("key", [code, types::argument(ty)]);
    }
    value_key(code, ty, purpose)
}

/// Whether each untyped place holds only bytes, or only chararrays.
fn sorts_as_text(held: &Actual, ty: &Type) -> bool {
    match (ty, types::fields(ty)) {
        (Type::Tuple(_), Some(fields)) => {
            fields.iter().enumerate().all(|(index, field)| sorts_as_text(&held.field(index), &field.ty))
        }
        _ if !types::contains(ty, &Type::is_untyped) => true,
        _ => held.is_uniform() && held.is_all(&|ty| matches!(ty, Type::Bytearray | Type::Chararray)),
    }
}

/// What a node tests for equality, with one entry for each key.
fn compared_values(cx: &Context<'_>, node: &Node) -> Vec<Actual> {
    match &*node.operator {
        Operator::Group(inputs) | Operator::Join { inputs, .. } => {
            let of_all_inputs = |index: usize| {
                Actual::any_of(inputs.iter().filter_map(|input| input.keys.get(index)).map(|key| actual(cx, key)))
            };
            (0..inputs.first().map_or(0, |input| input.keys.len())).map(of_all_inputs).collect()
        }
        Operator::Distinct => cx.contents.inputs(node),
        _ => Vec::new(),
    }
}

fn sort_keys<'a>(node: &'a Node, found: &mut Vec<&'a Expr>) {
    let mut add = |keys: &'a [SortKey]| found.extend(keys.iter().map(|key| &key.key));
    if let Operator::Order { keys, .. } | Operator::Rank { keys, .. } = &*node.operator {
        add(keys);
    }
    let mut open = node.operator.expressions();
    while let Some(expr) = open.pop() {
        if let ExprKind::Nested(nested) = &expr.kind
            && let Nested::Order { keys, .. } = &**nested
        {
            add(keys);
        }
        open.extend(expr.operands());
    }
}

/// The key of a value whose untyped places hold bytes.
pub(crate) fn value_key(code: Py, ty: &Type, purpose: Purpose) -> Py {
    let needs_key = |ty: &Type| match ty {
        Type::Float | Type::Double | Type::DateTime | Type::BigDecimal | Type::Bag(_) | Type::Map(_) => true,
        Type::Chararray => purpose == Purpose::Order,
        Type::Tuple(_) => purpose == Purpose::Order && types::fields(ty).is_none(),
        _ => false,
    };
    match ty {
        _ if !types::contains(ty, &needs_key) => code,
        Type::Float | Type::Double => pig("signed", [code]),
        Type::DateTime => pig("to_millis", [code]),
        Type::BigDecimal => pig("bigdecimal_key", [code]),
        Type::Chararray => pig("utf16", [code.or_value()]),
        _ => pig("key", [code, Py::str(exact_type(ty))]),
    }
}
