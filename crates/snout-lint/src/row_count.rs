//! Whether a relation has at most one row.

use snout_analysis::Column;
use snout_data::{Comparison, Type};
use snout_functions::Role;
use snout_plan::{Expr, ExprKind, Foreach, Nested, NodeId, Operator};

use crate::columns::REACH;
use crate::context::Context;
use crate::expressions::{are_constant_keys, called, conjuncts, constant, constant_number, operand_beside, uncast};

impl Context<'_> {
    /// Whether a relation certainly has at most one row. Returns `None` if that depends on something unseen.
    pub(crate) fn has_one_row(&self, node: NodeId) -> Option<bool> {
        let mut budget = REACH;
        self.has_one_row_within(node, &mut budget)
    }

    fn has_one_row_within(&self, node: NodeId, budget: &mut usize) -> Option<bool> {
        *budget = budget.checked_sub(1)?;
        match self.analysis.operator(node)? {
            // A file of one column that is read as a scalar is usually a total that an earlier job stored.
            Operator::Load(_) if self.analysis.schema(node).is_some_and(|row| row.len() == 1) => return None,
            Operator::Load(_) | Operator::Union => return Some(false),
            Operator::Unchecked(_) | Operator::Stream(_) | Operator::Native { .. } => return None,
            Operator::Group(inputs) if are_constant_keys(inputs) => return Some(true),
            Operator::Limit(count) if constant_number(count)? <= 1.0 => return Some(true),
            Operator::Filter(condition) if self.picks_one_row(node, condition) => return Some(true),
            Operator::Foreach(foreach) if multiplies_rows(foreach)? => return Some(false),
            _ => {}
        }
        for input in self.analysis.inputs(node) {
            if !self.has_one_row_within(input, budget)? {
                return Some(false);
            }
        }
        Some(true)
    }

    /// Whether a FILTER asks for one value of a column whose values are unique.
    fn picks_one_row(&self, filter: NodeId, condition: &Expr) -> bool {
        for test in conjuncts(condition) {
            if let ExprKind::Compare { operator: Comparison::Equal, left, right } = &test.kind
                && let Some(key) = operand_beside(left, right, is_same_for_all_rows)
                && let Some(key) = self.column(&self.scope(filter), key, &[])
                && self.history(key).any(|column| self.is_unique(&column))
            {
                return true;
            }
        }
        false
    }

    /// Whether a column is a GROUP's whole key, or a row number.
    fn is_unique(&self, column: &Column) -> bool {
        match self.analysis.operator(column.node) {
            Some(Operator::Group(_)) => column.path == [0],
            Some(Operator::Rank { keys, .. }) => keys.is_empty() && column.path == [0],
            _ => false,
        }
    }
}

fn is_same_for_all_rows(expr: &Expr) -> bool {
    constant(expr).is_some() || matches!(uncast(expr).kind, ExprKind::Scalar { .. } | ExprKind::Unchecked(_))
}

/// Whether a FLATTEN may make several rows from one. Returns `None` if it flattens a value of an unseen type.
fn multiplies_rows(foreach: &Foreach) -> Option<bool> {
    for item in &foreach.items {
        if !item.flatten {
            continue;
        }
        if item.value.ty.unseen_cause().is_some() {
            return None;
        }
        if matches!(item.value.ty, Type::Bag(_) | Type::Map(_)) && !has_one_tuple(&item.value, &foreach.locals) {
            return Some(true);
        }
    }
    Some(false)
}

fn has_one_tuple(bag: &Expr, locals: &[Expr]) -> bool {
    let count = match (&bag.kind, called(bag)) {
        (ExprKind::Local(index), _) => return has_one_tuple(&locals[*index], locals),
        (ExprKind::Project { of, .. }, _) => return has_one_tuple(of, locals),
        (ExprKind::Nested(nested), _) if let Nested::Limit { count, .. } = &**nested => count,
        (_, Some((Role::Top, [count, ..]))) => count,
        _ => return false,
    };
    constant_number(count) == Some(1.0)
}
