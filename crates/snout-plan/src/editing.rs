//! Changes to the expressions of a finished plan.

use crate::{Expr, ExprKind, Item, Nested, Operator, SortKey};

impl Operator {
    /// Calls `edit` on every part of every expression. The parts of an expression come before the expression itself.
    pub fn edit_expressions(&mut self, edit: &mut dyn FnMut(&mut Expr)) {
        match self {
            Operator::Filter(only)
            | Operator::Assert { condition: only, .. }
            | Operator::Limit(only)
            | Operator::Sample(only) => only.edit(edit),
            Operator::Foreach(foreach) => {
                edit_all(&mut foreach.locals, edit);
                edit_items(&mut foreach.items, edit);
            }
            Operator::Group(inputs) | Operator::Join { inputs, .. } => {
                for input in inputs {
                    edit_all(&mut input.keys, edit);
                }
            }
            Operator::Order { keys, .. } | Operator::Rank { keys, .. } => edit_sort_keys(keys, edit),
            _ => {}
        }
    }
}

impl Expr {
    /// Calls `edit` on each part, and then on the whole.
    pub fn edit(&mut self, edit: &mut dyn FnMut(&mut Expr)) {
        match &mut self.kind {
            ExprKind::Project { of, .. }
            | ExprKind::Lookup { of, .. }
            | ExprKind::Cast(of)
            | ExprKind::Negate(of)
            | ExprKind::IsNull(of)
            | ExprKind::Not(of) => of.edit(edit),
            ExprKind::Arithmetic { left, right, .. }
            | ExprKind::Compare { left, right, .. }
            | ExprKind::Matches { text: left, pattern: right } => {
                left.edit(edit);
                right.edit(edit);
            }
            ExprKind::And(operands) | ExprKind::Or(operands) => edit_all(operands, edit),
            ExprKind::Conditional { branches, otherwise } => {
                for (condition, then) in branches {
                    condition.edit(edit);
                    then.edit(edit);
                }
                otherwise.edit(edit);
            }
            ExprKind::Call(call) => edit_all(&mut call.arguments, edit),
            ExprKind::Nested(nested) => edit_nested(nested, edit),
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

fn edit_nested(nested: &mut Nested, edit: &mut dyn FnMut(&mut Expr)) {
    match nested {
        Nested::Filter { bag, condition: other } | Nested::Limit { bag, count: other } => {
            bag.edit(edit);
            other.edit(edit);
        }
        Nested::Order { bag, keys } => {
            edit_sort_keys(keys, edit);
            bag.edit(edit);
        }
        Nested::Distinct(bag) => bag.edit(edit),
        Nested::Cross(bags) => edit_all(bags, edit),
        Nested::Foreach { bag, items } => {
            edit_items(items, edit);
            bag.edit(edit);
        }
    }
}

fn edit_all(exprs: &mut [Expr], edit: &mut dyn FnMut(&mut Expr)) {
    for expr in exprs {
        expr.edit(edit);
    }
}

fn edit_items(items: &mut [Item], edit: &mut dyn FnMut(&mut Expr)) {
    for item in items {
        item.value.edit(edit);
    }
}

fn edit_sort_keys(keys: &mut [SortKey], edit: &mut dyn FnMut(&mut Expr)) {
    for key in keys {
        key.key.edit(edit);
    }
}
