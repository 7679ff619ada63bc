//! Keeps Spark from computing an expression that may fail for rows that Pig has dropped by then.
//!
//! Spark moves a filter through the FOREACH that computes its column, and then ahead of a JOIN or FLATTEN.

use snout_data::{Arithmetic, Type};
use snout_functions::Role;
use snout_plan::{Class, Expr, ExprKind, Foreach, NodeId, Operator};

use super::foreach::gives_one_row;
use super::passes_rows_on;
use crate::context::Context;
use crate::expression::constant_value;
use crate::generate;

pub(super) fn must_be_stopped(cx: &Context<'_>, id: NodeId, foreach: &Foreach) -> bool {
    let has_risky_alias = foreach.locals.iter().any(may_fail);
    let mut risky_columns = Vec::new();
    for item in &foreach.items {
        let is_risky = has_risky_alias || may_fail(&item.value);
        risky_columns.extend(std::iter::repeat_n(is_risky, generate::width(item).unwrap_or(1)));
    }
    risky_columns.contains(&true)
        && is_filtered_later(cx, id, &risky_columns)
        && follows_dropped_rows(cx, cx.plan[id].inputs[0])
}

fn may_fail(expr: &Expr) -> bool {
    let fails = |part: &Expr| match &part.kind {
        ExprKind::Arithmetic { operator: Arithmetic::Remainder, right, .. } => constant_value(right).is_none(),
        ExprKind::Call(call) => {
            let Class::Bundled(function) = call.function else { return true };
            let reads = |ty: Type| call.arguments.iter().any(|argument| argument.ty == ty);
            let parses_a_date = matches!(function.role, Some(Role::ToDateIso | Role::ToDateWithPattern))
                || function.simple_name().starts_with("ISO");
            parses_a_date || (part.ty.is_number() && reads(Type::Bytearray) && function.role != Some(Role::Size))
        }
        _ => false,
    };
    expr.find(&fails).is_some()
}

/// A JOIN counts, because Spark filters out its null keys. Once the columns are rearranged, any of them may be risky.
fn is_filtered_later(cx: &Context<'_>, mut id: NodeId, risky_columns: &[bool]) -> bool {
    let is_risky = |expr: &Expr| matches!(expr.kind, ExprKind::Column(at) if risky_columns.get(at) != Some(&false));
    let mut is_rearranged = false;
    while let ([reader], false) = (cx.usage.readers(id), cx.usage.is_shared(id)) {
        let operator = &*cx.plan[*reader].operator;
        let reads_one = is_rearranged || operator.expressions().iter().any(|expr| expr.find(&is_risky).is_some());
        match operator {
            Operator::Filter(_) | Operator::Join { .. } if reads_one => return true,
            Operator::Limit(_) | Operator::Rank { .. } | Operator::Stream(_) => return false,
            _ => is_rearranged |= !passes_rows_on(operator),
        }
        id = *reader;
    }
    false
}

/// No filter moves ahead of a cached relation.
fn follows_dropped_rows(cx: &Context<'_>, id: NodeId) -> bool {
    let mut pending = vec![id];
    while let Some(id) = pending.pop() {
        match &*cx.plan[id].operator {
            _ if cx.usage.is_shared(id) => {}
            Operator::Join { .. } | Operator::Cross => return true,
            Operator::Group(inputs) if inputs.len() > 1 => return true,
            Operator::Foreach(foreach) if !foreach.items.iter().all(gives_one_row) => return true,
            Operator::Limit(_) | Operator::Rank { .. } | Operator::Stream(_) => {}
            _ => pending.extend(&cx.plan[id].inputs),
        }
    }
    false
}
