//! The relational operators.

mod aggregates;
mod cogroup;
mod foreach;
mod group;
mod grouped;
mod join;
mod order;
mod pushdown;
mod window;

pub(crate) use group::{group_and_generate, group_before, is_translated_with_reader};
use snout_data::{Type, Value};
use snout_plan::{Expr, Node, NodeId, Operator};

use crate::context::Context;
use crate::expression::Purpose;
use crate::finding::{Refusal, Result};
use crate::python::{BinaryOperator, Py, col, f, pig};
use crate::relation::{Relation, Row, column_names, fields_of, renamed, select};
use crate::scope::Scope;
use crate::{Blocker, expression, storage};

pub(crate) fn translate(cx: &mut Context<'_>, id: NodeId, inputs: &[Relation]) -> Result<Relation> {
    let node = &cx.plan[id];
    let frame = match &*node.operator {
        Operator::Load(load) => storage::load(cx, load)?,
        Operator::Stream(stream) => storage::stream(cx, stream, &inputs[0])?,
        Operator::Filter(condition) => {
            let condition = expression::translate(cx, &Scope::new(id, &inputs[0]), condition)?;
            return Ok(inputs[0].then("where", [condition]));
        }
        Operator::Assert { condition, message } => {
            let condition = expression::translate(cx, &Scope::new(id, &inputs[0]), condition)?;
            let arguments = [inputs[0].frame.clone(), condition].into_iter().chain(message.as_ref().map(Py::str));
            return Ok(inputs[0].with_frame(pig("require", arguments)));
        }
        Operator::Sample(share) => return sample(cx, id, share, &inputs[0]),
        Operator::Limit(count) => return order::limit(cx, id, count, &inputs[0]),
        Operator::Order { keys, comparator: None } => return order::order(cx, id, keys, &inputs[0]),
        Operator::Order { .. } => return Err(Refusal::of(Blocker::Feature("ORDER with a comparator class"))),
        Operator::Rank { keys, dense } => order::rank(cx, id, keys, *dense, &inputs[0])?,
        Operator::Foreach(foreach) => return foreach::translate(cx, id, foreach, &inputs[0]),
        Operator::Group(keyed) => return group::translate(cx, id, keyed, inputs),
        Operator::Join { inputs: keyed, strategy } => return join::join(cx, id, keyed, *strategy, inputs),
        Operator::Cross => return join::cross(cx, id, inputs),
        Operator::Union => union(cx, node, inputs)?,
        Operator::Distinct => distinct(cx, node, &inputs[0]),
        Operator::Unchecked(cause) => return Err(Refusal::unseen(cause)),
        Operator::Store(_) | Operator::Rows(_) | Operator::Native { .. } => {
            return Err(Refusal::of(Blocker::Feature(node.written.form.keyword().unwrap_or("this operator"))));
        }
    };
    Ok(Relation::of(node, frame))
}

fn sample(cx: &mut Context<'_>, id: NodeId, share: &Expr, input: &Relation) -> Result<Relation> {
    let constant = if let Some(Value::Double(share)) = expression::constant_value(share) { Some(share) } else { None };
    if constant.is_none_or(|share| share > 0.0 && share < 1.0) {
        cx.warn(None, "SAMPLE keeps random rows, so Spark keeps others than Pig");
    }
    let share = expression::translate(cx, &Scope::new(id, input), share)?;
    Ok(match share.arguments_of_f("lit") {
        Some([fraction]) if constant.is_some_and(|share| (0.0..=1.0).contains(&share)) => {
            input.then("sample", [fraction.clone()])
        }
        _ => input.then("where", [f("rand", []).binary(BinaryOperator::Less, share.or_value())]),
    })
}

fn union(cx: &mut Context<'_>, node: &Node, inputs: &[Relation]) -> Result<Py> {
    let names = column_names(node);
    let mut united: Option<Py> = None;
    for (input, id) in inputs.iter().zip(&node.inputs) {
        let (own, own_names) = (fields_of(&cx.plan[*id]), column_names(&cx.plan[*id]));
        let values = match fields_of(node) {
            Some(wanted) => input.row.converted(cx, own, wanted)?,
            None => vec![input.row.texts(cx, own)?],
        };
        let mut frame = input.frame.clone();
        if !values.iter().cloned().eq(own_names.iter().map(|name| col(name))) {
            frame = select(frame, values, &names);
        } else if united.is_none() {
            frame = renamed(frame, &own_names, &names);
        }
        united = Some(match united {
            Some(earlier) => earlier.method("union", [frame]),
            None => frame,
        });
    }
    Ok(united.expect("a UNION has inputs"))
}

fn distinct(cx: &mut Context<'_>, node: &Node, input: &Relation) -> Py {
    let (Row::Columns(columns), Some(fields)) = (&input.row, fields_of(node)) else {
        // Rows of text are compared as they are, but that may hide a difference which deserves a warning.
        expression::key(cx, col(crate::relation::FIELDS), &Type::Tuple(None), Purpose::Equality);
        return input.frame.clone().method("distinct", []);
    };
    let mut is_plain = true;
    for (column, field) in columns.iter().zip(fields) {
        is_plain &= expression::key(cx, column.clone(), &field.ty, Purpose::Equality) == *column;
    }
    if is_plain { input.frame.clone().method("distinct", []) } else { pig("distinct", [input.frame.clone()]) }
}

/// Whether an operator gives some of its input's rows, unchanged.
pub(crate) fn passes_rows_on(operator: &Operator) -> bool {
    matches!(
        operator,
        Operator::Filter(_)
            | Operator::Assert { .. }
            | Operator::Sample(_)
            | Operator::Limit(_)
            | Operator::Order { .. }
    )
}

/// Whether computing an expression twice may give two values.
fn may_vary(expr: &Expr) -> bool {
    let varies = |part: &Expr| match &part.kind {
        snout_plan::ExprKind::Call(call) => {
            !matches!(call.function, snout_plan::Class::Bundled(function) if function.is_deterministic())
        }
        _ => false,
    };
    expr.find(&varies).is_some()
}
