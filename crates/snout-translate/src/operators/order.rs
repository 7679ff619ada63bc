//! ORDER, LIMIT and RANK.

use snout_data::Type;
use snout_plan::{Expr, Form, NodeId, Operator, SortKey};

use super::foreach::gives_one_row;
use crate::context::Context;
use crate::facts::Order;
use crate::finding::{Refusal, Result};
use crate::nested::{is_beyond_int, sort_key, warn_of_limit};
use crate::python::{Py, Statement, f, pig};
use crate::relation::{FIELDS, Relation, Row, column_names, fields_of, named, renamed};
use crate::scope::Scope;
use crate::{Blocker, expression};

pub(super) fn order(cx: &mut Context<'_>, id: NodeId, keys: &[SortKey], input: &Relation) -> Result<Relation> {
    if let [only] = keys {
        super::group::warn_of_null_tuple(cx, id, 0, &only.key);
    }
    let scope = Scope::new(id, input);
    let directed = relation_keys(cx, &scope, keys)?;
    let is_lone_text = matches!(keys, [only] if only.key.ty == Type::Chararray);
    if is_lone_text || !directed.iter().any(calls_helper) {
        return Ok(input.then("orderBy", directed));
    }
    let mut arguments = vec![input.frame.clone()];
    for SortKey { key, .. } in keys {
        let value = expression::translate(cx, &scope, key)?;
        // The helper knows a column's order from its type in Spark, which does not tell bytes from text.
        let is_known = value.column_name().is_some() && !key.ty.is_untyped() && !key.ty.is_complex();
        arguments.push(if is_known { value.or_name() } else { sort_key(cx, &scope, key)? });
    }
    if keys.iter().any(|key| key.descending) {
        let each = Py::list(keys.iter().map(|key| Py::bool(!key.descending)));
        let is_mixed = keys.iter().any(|key| !key.descending);
        arguments.push(Py::keyword("ascending", if is_mixed { each } else { Py::bool(false) }));
    }
    Ok(input.with_frame(pig("order_by", arguments)))
}

fn calls_helper(code: &Py) -> bool {
    let mut found = false;
    code.each_variable(&mut |name| found |= name == "pig");
    found
}

/// Pig sorts a relation by one chararray in the order of its UTF-8 bytes, as Spark does.
fn relation_keys(cx: &mut Context<'_>, scope: &Scope, keys: &[SortKey]) -> Result<Vec<Py>> {
    match keys {
        [only] if only.key.ty == Type::Chararray => {
            Ok(vec![directed(expression::translate(cx, scope, &only.key)?, only.descending)])
        }
        _ => sort_keys(cx, scope, keys, Some(cx.plan[scope.node].inputs[0])),
    }
}

/// The arguments of `orderBy`. Spark puts nulls where Pig does: first, or last in descending order.
/// `source` is the relation whose rows the keys are computed from, if there is one.
pub(super) fn sort_keys(
    cx: &mut Context<'_>,
    scope: &Scope,
    keys: &[SortKey],
    source: Option<NodeId>,
) -> Result<Vec<Py>> {
    let mut arguments = Vec::new();
    for SortKey { key, descending } in keys {
        let is_plain = key.ty == Type::Double && source.is_some_and(|source| cx.facts.of_key(source, key).has_one_zero);
        let code = if is_plain { expression::translate(cx, scope, key)? } else { sort_key(cx, scope, key)? };
        arguments.push(directed(code, *descending));
    }
    Ok(arguments)
}

fn directed(key: Py, descending: bool) -> Py {
    match key.column_name() {
        Some(name) if descending => f("desc", [Py::str(name)]),
        _ if descending => key.method("desc", []),
        _ => key.or_name(),
    }
}

pub(super) fn limit(cx: &mut Context<'_>, id: NodeId, count: &Expr, input: &Relation) -> Result<Relation> {
    let source = cx.plan[id].inputs[0];
    let rows = cx.facts[source].rows.clone();
    warn_of_limit(cx, None, &rows, count);
    if is_beyond_int(count) {
        return Err(Refusal::of(Blocker::Feature("a LIMIT of more than 2147483647 rows")));
    }
    let count = expression::translate(cx, &Scope::new(id, input), count)?.or_value_of_any_type();
    let is_sorted = matches!(rows.order, Order::Sorted | Order::Tied);
    Ok(match count {
        Ok(count) if !is_sorted || follows_sort(cx, source) => input.then("limit", [count]),
        Ok(count) | Err(count) => input.with_frame(pig("first_rows", [input.frame.clone(), count])),
    })
}

/// Whether Spark sees the sort before a LIMIT. Otherwise its `limit` may take rows from any partition.
///
/// Spark looks through one projection, and moves a filter ahead of the sort. It does not always merge two projections.
fn follows_sort(cx: &Context<'_>, mut id: NodeId) -> bool {
    let limited = id;
    while !cx.usage.is_shared(id) {
        let node = &cx.plan[id];
        let is_one_projection = id == limited || node.written.form == Form::ForeachBeforeCasts;
        match &*node.operator {
            Operator::Order { .. } => return true,
            Operator::Foreach(foreach) if is_one_projection && foreach.items.iter().all(gives_one_row) => {}
            Operator::Filter(_) if !matches!(*cx.plan[node.inputs[0]].operator, Operator::Foreach(_)) => {}
            _ => return false,
        }
        if node.operator.expressions().into_iter().any(super::may_vary) {
            return false;
        }
        id = node.inputs[0];
    }
    false
}

/// The job stops if a path that was taken for one file turns out to be a folder, whose files have no fixed order.
fn require_one_file(cx: &mut Context<'_>, mut id: NodeId) {
    while let [input] = cx.plan[id].inputs[..]
        && cx.facts[input].rows.order == Order::Given
    {
        id = input;
    }
    if let Operator::Load(load) = &*cx.plan[id].operator {
        cx.emit(Statement::Expression(pig("require_one_file", [Py::name("spark"), Py::str(&load.path)])));
    }
}

pub(super) fn rank(cx: &mut Context<'_>, id: NodeId, keys: &[SortKey], dense: bool, input: &Relation) -> Result<Py> {
    let node = &cx.plan[id];
    let source = node.inputs[0];
    let (function, order) = if keys.is_empty() {
        let rows = &cx.facts[source].rows;
        if rows.order <= Order::Tied && !rows.are_alike() {
            cx.warn(None, "RANK without BY numbers the rows as they come, and Spark may give them in another order");
        } else if rows.order == Order::Given {
            require_one_file(cx, source);
        }
        ("row_number", vec![f("monotonically_increasing_id", [])])
    } else {
        (if dense { "dense_rank" } else { "rank" }, relation_keys(cx, &Scope::new(id, input), keys)?)
    };
    let window = Py::name("Window").method("orderBy", order);
    let number = f(function, []).method("over", [window]);
    let names = column_names(node);
    let own_names = column_names(&cx.plan[source]);
    let frame = input.frame.clone();
    if fields_of(node).is_none() {
        let number = f("array", [number.method("cast", [Py::str("string")])]);
        let texts = input.row.texts(cx, fields_of(&cx.plan[source]))?;
        return Ok(frame.method("select", [named(f("concat", [number, texts.or_name()]), FIELDS)]));
    }
    let number = number.method("cast", [Py::str("long")]);
    if let Row::Texts(_) = input.row {
        return Ok(frame.method("select", [named(number, &names[0])]));
    }
    let ranked = frame.method("select", [named(number, &names[0]), Py::str("*")]);
    Ok(renamed(ranked, &[&names[..1], &own_names].concat(), &names))
}
