//! The edges of one node: each outcome of each condition, and each input that may lack a key.

use snout_data::{Comparison, Type};
use snout_plan::{Expr, ExprKind, NodeId, Operator, Plan};

use crate::invent::{Aim, Probe, Wish};

pub(super) fn aims_at(plan: &Plan, node: NodeId) -> Vec<Aim> {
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
    while let Some(expr) = pending.pop() {
        for &wish in wishes_for(expr) {
            aims.push(Aim::Probe(Probe { node, condition: expr, wish }));
        }
        pending.extend(expr.operands());
    }
    aims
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
