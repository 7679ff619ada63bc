//! JOIN and CROSS.
//!
//! Each input's columns get their final names before the join. The condition can then name them without ambiguity,
//! even where two inputs come from one relation. Where the inputs have nothing in common, and no reader
//! needs those names, a column is told from its namesake as `orders["id"]`.

use snout_data::Type;
use snout_plan::{Expr, JoinStrategy, KeyedInput, NodeId};

use super::may_vary;
use crate::context::Context;
use crate::expression::Purpose;
use crate::finding::{Refusal, Result};
use crate::generate::{self, Part};
use crate::nested::key_type;
use crate::python::{BinaryOperator, Py, col, f, pig};
use crate::relation::{ColumnNames, FIELDS, Relation, Row, column_names, count_names, fields_of, named, renamed};
use crate::scope::Scope;
use crate::{Blocker, expression, naming, types};

pub(super) fn join(
    cx: &mut Context<'_>,
    id: NodeId,
    keyed: &[KeyedInput],
    strategy: JoinStrategy,
    inputs: &[Relation],
) -> Result<Relation> {
    let computes_keys = keyed.iter().flat_map(|input| &input.keys).any(may_vary);
    let mut sides = if computes_keys { renamed_sides(cx, id, inputs) } else { sides(cx, id, inputs) };
    let (mut keys, mut computed) = (Vec::new(), Vec::new());
    for (index, (side, input)) in sides.iter_mut().zip(keyed).enumerate() {
        if !input.required && matches!(side.row, Row::Texts(_)) {
            return Err(Refusal::of(Blocker::Feature("an outer JOIN of a relation with no schema")));
        }
        if let ([only], false) = (&input.keys[..], keyed.iter().all(|input| input.required)) {
            super::group::warn_of_null_tuple(cx, id, index, only);
        }
        let mut own = comparable_keys(cx, &Scope::new(id, side), &input.keys)?;
        // Spark allows neither a random value nor a Python function in every join condition.
        if input.keys.iter().any(may_vary) {
            for key in &mut own {
                let name = format!("_key{}", computed.len() + 1);
                *side = side.then("withColumn", [Py::str(&name), std::mem::replace(key, col(&name))]);
                computed.push(Py::str(name));
            }
        }
        keys.push(own);
    }
    if keys.iter().any(|own| own.len() != keys[0].len()) {
        return Err(Refusal::of(Blocker::Feature("a JOIN of keys that have different shapes")));
    }

    let mut frame = sides[0].frame.clone();
    for index in 1..sides.len() {
        let mut other = sides[index].frame.clone();
        if strategy == JoinStrategy::Replicated {
            other = f("broadcast", [other]);
        }
        let pairs = keys[0].iter().cloned().zip(keys[index].iter().cloned());
        let tests = pairs.map(|(left, right)| left.binary(BinaryOperator::Equal, right));
        let condition = tests.reduce(|earlier, test| earlier.binary(BinaryOperator::And, test));
        let kind = join_kind(keyed[0].required, keyed[index].required);
        frame = frame.method("join", [other].into_iter().chain(condition).chain(kind));
    }
    if !computed.is_empty() {
        frame = frame.method("drop", computed);
    }
    finish(cx, id, frame, sides)
}

/// The last argument of `join`, which an inner join does not need. A required side is never filled with nulls.
pub(super) fn join_kind(is_left_required: bool, is_right_required: bool) -> Option<Py> {
    match (is_left_required, is_right_required) {
        (true, true) => None,
        (true, false) => Some(Py::str("left")),
        (false, true) => Some(Py::str("right")),
        (false, false) => Some(Py::str("full")),
    }
}

/// The values that must all be equal for two rows to match. A tuple with a null in it matches nothing.
fn comparable_keys(cx: &mut Context<'_>, scope: &Scope, keys: &[Expr]) -> Result<Vec<Py>> {
    let mut comparable = Vec::new();
    for key in keys {
        let (value, ty) = (expression::translate(cx, scope, key)?, key_type(key));
        match (&ty, types::fields(&ty), keys.len()) {
            (Type::Tuple(_), Some(fields), 1) => {
                for (index, field) in fields.iter().enumerate() {
                    let part = Row::of_tuple(&value, &ty).column(index);
                    comparable.push(expression::key(cx, part, &field.ty, Purpose::Equality));
                }
            }
            (Type::Tuple(_), None, 1) => {
                comparable.push(expression::key(cx, pig("without_nulls", [value]), &ty, Purpose::Equality));
            }
            _ => comparable.push(expression::key(cx, value, &ty, Purpose::Equality)),
        }
    }
    Ok(comparable)
}

pub(super) fn cross(cx: &mut Context<'_>, id: NodeId, inputs: &[Relation]) -> Result<Relation> {
    let sides = sides(cx, id, inputs);
    let mut frame = sides[0].frame.clone();
    for side in &sides[1..] {
        frame = frame.method("crossJoin", [side.frame.clone()]);
    }
    finish(cx, id, frame, sides)
}

/// The inputs, with rows that can be read after the join.
fn sides(cx: &Context<'_>, id: NodeId, inputs: &[Relation]) -> Vec<Relation> {
    let sources = &cx.plan[id].inputs;
    // Spark cannot tell apart the columns of two DataFrames that come from one.
    let are_unrelated = sources.iter().filter(|source| cx.usage.has_shared_source(**source)).count() < 2;
    let are_variables = inputs.iter().all(|input| matches!((&input.frame, &input.row), (Py::Name(_), Row::Columns(_))));
    if !are_unrelated || !are_variables || !naming::is_free(cx, id) {
        return renamed_sides(cx, id, inputs);
    }
    let names: Vec<Vec<String>> = sources.iter().map(|source| column_names(&cx.plan[*source])).collect();
    let counts = count_names(names.iter().flatten().map(String::as_str));
    let mut sides = Vec::new();
    for (input, names) in inputs.iter().zip(&names) {
        let column = |name: &String| match counts[&name.to_ascii_lowercase()] {
            1 => col(name),
            _ => input.frame.clone().index(Py::str(name)),
        };
        sides.push(Relation::new(input.frame.clone(), Row::Columns(names.iter().map(column).collect())));
    }
    sides
}

/// The inputs, with columns whose names differ from those of the other inputs.
fn renamed_sides(cx: &Context<'_>, id: NodeId, inputs: &[Relation]) -> Vec<Relation> {
    let node = &cx.plan[id];
    let mut final_names = fields_of(node).map(|fields| types::field_names(fields).into_iter());
    let (mut taken, mut sides) = (ColumnNames::default(), Vec::new());
    for (input, source) in inputs.iter().zip(&node.inputs) {
        let source = &cx.plan[*source];
        let (own, mut names) = (column_names(source), Vec::new());
        for name in &own {
            names.push(final_names.as_mut().and_then(Iterator::next).unwrap_or_else(|| taken.take(name)));
        }
        sides.push(Relation::new(renamed(input.frame.clone(), &own, &names), Row::named(source, &names)));
    }
    sides
}

/// If any input has no schema, the rows are joined end to end into one array.
fn finish(cx: &mut Context<'_>, id: NodeId, frame: Py, sides: Vec<Relation>) -> Result<Relation> {
    let node = &cx.plan[id];
    if fields_of(node).is_some() {
        let mut columns = Vec::new();
        for side in sides {
            let Row::Columns(own) = side.row else { return Ok(Relation::of(node, frame)) };
            columns.extend(own);
        }
        return Ok(Relation::plain(frame, Row::Columns(columns)));
    }
    let mut parts = Vec::new();
    for (side, source) in sides.into_iter().zip(&node.inputs) {
        parts.push(Part { row: side.row, fields: fields_of(&cx.plan[*source]).map(<[_]>::to_vec), width: None });
    }
    let texts = generate::joined(cx, parts, None)?.texts(cx, None)?;
    Ok(Relation::of(node, frame.method("select", [named(texts, FIELDS)])))
}
