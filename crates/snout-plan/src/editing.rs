//! Changes to the expressions of a finished plan.

use crate::{Expr, ExprKind, Nested, Operator};

impl Operator {
    /// Offers every part of every expression for a change, the parts before what holds them.
    pub fn edit_expressions(&mut self, edit: &mut dyn FnMut(&mut Expr)) {
        let mut visit = |expr: &mut Expr| expr.edit(edit);
        match self {
            Operator::Filter(only)
            | Operator::Assert { condition: only, .. }
            | Operator::Limit(only)
            | Operator::Sample(only) => visit(only),
            Operator::Foreach(foreach) => {
                foreach.locals.iter_mut().for_each(&mut visit);
                foreach.items.iter_mut().for_each(|item| visit(&mut item.value));
            }
            Operator::Group(inputs) | Operator::Join { inputs, .. } => {
                inputs.iter_mut().for_each(|input| input.keys.iter_mut().for_each(&mut visit));
            }
            Operator::Order { keys, .. } | Operator::Rank { keys, .. } => {
                keys.iter_mut().for_each(|key| visit(&mut key.key));
            }
            _ => {}
        }
    }
}

impl Expr {
    /// Offers each part for a change, and then the whole.
    pub fn edit(&mut self, edit: &mut dyn FnMut(&mut Expr)) {
        let mut visit = |expr: &mut Expr| expr.edit(edit);
        match &mut self.kind {
            ExprKind::Project { of, .. }
            | ExprKind::Lookup { of, .. }
            | ExprKind::Cast(of)
            | ExprKind::Negate(of)
            | ExprKind::IsNull(of)
            | ExprKind::Not(of) => visit(of),
            ExprKind::Arithmetic { left, right, .. }
            | ExprKind::Compare { left, right, .. }
            | ExprKind::Matches { text: left, pattern: right } => [&mut **left, right].into_iter().for_each(visit),
            ExprKind::And(operands) | ExprKind::Or(operands) => operands.iter_mut().for_each(visit),
            ExprKind::Conditional { branches, otherwise } => {
                branches.iter_mut().flat_map(|(condition, then)| [condition, then]).for_each(&mut visit);
                visit(otherwise);
            }
            ExprKind::Call(call) => call.arguments.iter_mut().for_each(visit),
            ExprKind::Nested(nested) => match &mut **nested {
                Nested::Filter { bag, condition: other } | Nested::Limit { bag, count: other } => {
                    [bag, other].into_iter().for_each(visit);
                }
                Nested::Order { bag, keys } => keys.iter_mut().map(|key| &mut key.key).chain([bag]).for_each(visit),
                Nested::Distinct(bag) => visit(bag),
                Nested::Cross(bags) => bags.iter_mut().for_each(visit),
                Nested::Foreach { bag, items } => {
                    items.iter_mut().map(|item| &mut item.value).chain([bag]).for_each(visit);
                }
            },
            ExprKind::Constant(_)
            | ExprKind::Column(_)
            | ExprKind::ColumnsFrom(_)
            | ExprKind::Local(_)
            | ExprKind::Scalar { .. }
            | ExprKind::Unchecked(_) => {}
        }
        edit(self);
    }
}
