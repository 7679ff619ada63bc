//! The edges of one node: each outcome of each condition, each input that may lack a key, and each key of a sort.

use snout_data::{Comparison, Type};
use snout_plan::{Expr, ExprKind, NodeId, Operator, Plan};

use super::edits::Edits;
use super::variations::{LARGEST_LIMIT_IN_FOCUS, limits};
use crate::invent::{Aim, Probe, Wish};

/// Those for the edited conditions come first, since the search may not get to all.
pub(super) fn aims_at(plan: &Plan, node: NodeId, edits: &Edits) -> Vec<Aim> {
    let mut aims = Vec::new();
    if let Operator::Group(inputs) | Operator::Join { inputs, .. } = &*plan[node].operator
        && inputs.len() > 1
    {
        for (index, input) in inputs.iter().enumerate() {
            if !input.required {
                aims.push(Aim::Lack(node, index));
            }
        }
    }
    let mut pending = plan[node].operator.expressions();
    let mut conditions = Vec::new();
    while let Some(expr) = pending.pop() {
        if !wishes_for(expr).is_empty() {
            conditions.push(expr);
        }
        pending.extend(expr.operands());
    }
    conditions.sort_by_cached_key(|condition| !edits.include(condition));
    for condition in conditions {
        for &wish in wishes_for(condition) {
            aims.push(Aim::Probe(Probe { node, condition, wish }));
        }
    }
    aims
}

/// The edges that take several rows. Only a changed node is worth them.
pub(super) fn aims_with_several_rows(plan: &Plan, node: NodeId) -> Vec<Aim> {
    let operator = &*plan[node].operator;
    match operator {
        Operator::Distinct | Operator::Group(_) => vec![Aim::Gather(node, 2)],
        Operator::Order { keys, .. } | Operator::Rank { keys, .. } => {
            (0..keys.len()).rev().map(|key| Aim::Sort(node, key)).collect()
        }
        // What is done with a group's bag shows only if it has several members.
        Operator::Foreach(_) if matches!(*plan[plan[node].inputs[0]].operator, Operator::Group(_)) => {
            let reachable = limits(operator).into_iter().filter(|limit| *limit <= LARGEST_LIMIT_IN_FOCUS);
            let sizes = [2, 3].into_iter().chain(reachable.map(|limit| limit + 1));
            sizes.map(|size| Aim::Gather(plan[node].inputs[0], size)).collect()
        }
        Operator::Limit(_) => {
            let reachable = limits(operator).into_iter().filter(|limit| *limit <= LARGEST_LIMIT_IN_FOCUS);
            reachable.map(|limit| Aim::Gather(node, limit + 1)).collect()
        }
        _ => Vec::new(),
    }
}

fn wishes_for(expr: &Expr) -> &'static [Wish] {
    use Comparison::{Equal, Greater, Less};
    match &expr.kind {
        ExprKind::And(_) | ExprKind::Or(_) | ExprKind::Not(_) | ExprKind::Constant(_) => &[],
        ExprKind::Compare { left, .. } if !left.ty.is_complex() && left.ty != Type::Boolean => {
            &[Wish::Operands(Equal), Wish::Operands(Greater), Wish::Operands(Less)]
        }
        _ if expr.ty == Type::Boolean => &[Wish::Is(true), Wish::Is(false)],
        _ => &[],
    }
}
