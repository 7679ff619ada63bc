//! The columns that decide which rows an operator gives, and in what order.

use snout_data::{Type, Value};
use snout_functions::Role as FunctionRole;
use snout_plan::{Expr, ExprKind, KeyedInput, Nested, Operator};
use snout_syntax::TextRange;

use super::expressions::Row;
use super::{Flow, Flows, Key, Part};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Role {
    Filter,
    Assertion,
    JoinKey,
    GroupKey,
    SortKey,
    Distinct,
    /// The size of a LIMIT or SAMPLE.
    Size,
    /// COUNT skips a tuple whose first field is null.
    Counted,
}

#[derive(Debug)]
pub struct Condition {
    pub role: Role,
    /// Counted from the start of the statement. `None` where the operator looks at the whole row unasked.
    pub range: Option<TextRange>,
    pub reads: Vec<(Part, Flow)>,
}

impl Flows<'_> {
    /// The conditions of the node's operator and of its nested ones.
    pub fn conditions(&mut self) -> Vec<Condition> {
        let (mut found, row) = (Vec::new(), self.first_row());
        match self.analysis.operator(self.node) {
            Some(Operator::Filter(condition)) => self.test(Role::Filter, condition, &row, &mut found),
            Some(Operator::Assert { condition, .. }) => self.test(Role::Assertion, condition, &row, &mut found),
            Some(Operator::Join { inputs, .. }) => self.keys(Role::JoinKey, inputs, &mut found),
            Some(Operator::Group(inputs)) => self.keys(Role::GroupKey, inputs, &mut found),
            Some(Operator::Order { keys, .. } | Operator::Rank { keys, .. }) => {
                keys.iter().for_each(|key| self.test(Role::SortKey, &key.key, &row, &mut found))
            }
            Some(Operator::Limit(size) | Operator::Sample(size)) => self.test(Role::Size, size, &row, &mut found),
            Some(Operator::Distinct) => {
                self.row(&row, &[], Flow::Computed);
                found.push(Condition { role: Role::Distinct, range: None, reads: self.finish() });
            }
            Some(Operator::Foreach(foreach)) => {
                let values = foreach.locals.iter().chain(foreach.items.iter().map(|item| &item.value));
                values.for_each(|value| self.search(value, &row, &mut found));
            }
            _ => {}
        }
        found
    }

    fn keys(&mut self, role: Role, inputs: &[KeyedInput], found: &mut Vec<Condition>) {
        let analysis = self.analysis;
        for (input, keyed) in analysis.inputs(self.node).zip(inputs) {
            keyed.keys.iter().for_each(|key| self.test(role, key, &Row::Input(input), found));
        }
    }

    /// Each operand of an AND is a condition of its own.
    fn test(&mut self, role: Role, expr: &Expr, row: &Row<'_>, found: &mut Vec<Condition>) {
        match &expr.kind {
            ExprKind::And(operands) => operands.iter().for_each(|operand| self.test(role, operand, row, found)),
            _ => found.push(self.condition(role, expr.range, expr, &[], row)),
        }
    }

    fn condition(&mut self, role: Role, range: TextRange, of: &Expr, path: &[Key], row: &Row<'_>) -> Condition {
        self.expr(of, path, Flow::Computed, row);
        Condition { role, range: Some(range), reads: self.finish() }
    }

    /// Looks for the nested operators in a value, and for the functions that act like them.
    fn search(&mut self, expr: &Expr, row: &Row<'_>, found: &mut Vec<Condition>) {
        if let ExprKind::Nested(nested) = &expr.kind {
            return match &**nested {
                Nested::Filter { bag, condition } => self.test(Role::Filter, condition, &Row::Of(bag, row), found),
                Nested::Order { bag, keys } => {
                    keys.iter().for_each(|key| self.test(Role::SortKey, &key.key, &Row::Of(bag, row), found))
                }
                Nested::Limit { bag, count } => self.test(Role::Size, count, &Row::Of(bag, row), found),
                Nested::Distinct(bag) => found.push(self.condition(Role::Distinct, bag.range, bag, &[], row)),
                Nested::Foreach { bag, items } => {
                    items.iter().for_each(|item| self.search(&item.value, &Row::Of(bag, row), found))
                }
                Nested::Cross(_) => {}
            };
        }
        if let ExprKind::Call(call) = &expr.kind {
            // A bag of one field is counted as that field's value already.
            let is_wide = |bag: &Expr| matches!(bag.ty, Type::Bag(_)) && bag.ty.fields().is_none_or(|it| it.len() > 1);
            match (call.role(), &call.arguments[..]) {
                (Some(FunctionRole::Top), [size, column, bag]) => {
                    self.test(Role::Size, size, row, found);
                    let at = if let ExprKind::Constant(Value::Int(at)) = column.kind { Some(at) } else { None };
                    let path = Vec::from_iter(at.and_then(|at| usize::try_from(at).ok()).map(Key::At));
                    found.push(self.condition(Role::SortKey, expr.range, bag, &path, row));
                }
                (Some(FunctionRole::Count), [bag]) if is_wide(bag) => {
                    found.push(self.condition(Role::Counted, expr.range, bag, &[Key::At(0)], row))
                }
                _ => {}
            }
        }
        expr.operands().into_iter().for_each(|operand| self.search(operand, row, found));
    }
}
