//! The columns that decide which rows an operator gives, and in what order.

use snout_data::{Type, Value};
use snout_functions::Role as FunctionRole;
use snout_plan::{Call, Expr, ExprKind, KeyedInput, Nested, Operator, SortKey};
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
    /// COUNT skips a tuple whose first field is null. See user-reports/count-skips-null-first-field.
    Counted,
}

#[derive(Debug)]
pub struct Condition {
    pub role: Role,
    /// Counted from the start of the statement. `None` for DISTINCT, which reads the whole row.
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
            Some(Operator::Order { keys, .. } | Operator::Rank { keys, .. }) => self.sort_keys(keys, &row, &mut found),
            Some(Operator::Limit(size) | Operator::Sample(size)) => self.test(Role::Size, size, &row, &mut found),
            Some(Operator::Distinct) => {
                self.row(&row, &[], Flow::Computed);
                found.push(Condition { role: Role::Distinct, range: None, reads: self.finish() });
            }
            Some(foreach @ Operator::Foreach(_)) => {
                for value in foreach.expressions() {
                    self.search(value, &row, &mut found);
                }
            }
            _ => {}
        }
        found
    }

    fn keys(&mut self, role: Role, inputs: &[KeyedInput], found: &mut Vec<Condition>) {
        let analysis = self.analysis;
        for (input, keyed) in analysis.inputs(self.node).zip(inputs) {
            for key in &keyed.keys {
                self.test(role, key, &Row::Input(input), found);
            }
        }
    }

    fn sort_keys(&mut self, keys: &[SortKey], row: &Row<'_>, found: &mut Vec<Condition>) {
        for key in keys {
            self.test(Role::SortKey, &key.key, row, found);
        }
    }

    /// Each operand of an AND is a condition of its own.
    fn test(&mut self, role: Role, expr: &Expr, row: &Row<'_>, found: &mut Vec<Condition>) {
        match &expr.kind {
            ExprKind::And(operands) => {
                for operand in operands {
                    self.test(role, operand, row, found);
                }
            }
            _ => found.push(self.condition(role, expr.range, expr, &[], row)),
        }
    }

    fn condition(&mut self, role: Role, range: TextRange, of: &Expr, path: &[Key], row: &Row<'_>) -> Condition {
        self.expr(of, path, Flow::Computed, row);
        Condition { role, range: Some(range), reads: self.finish() }
    }

    /// Looks for the nested operators in a value, and for the functions that act like them.
    fn search(&mut self, expr: &Expr, row: &Row<'_>, found: &mut Vec<Condition>) {
        match &expr.kind {
            ExprKind::Nested(nested) => return self.nested_conditions(nested, row, found),
            ExprKind::Call(call) => self.call_conditions(call, expr.range, row, found),
            _ => {}
        }
        for operand in expr.operands() {
            self.search(operand, row, found);
        }
    }

    fn nested_conditions(&mut self, nested: &Nested, row: &Row<'_>, found: &mut Vec<Condition>) {
        match nested {
            Nested::Filter { bag, condition } => self.test(Role::Filter, condition, &Row::Of(bag, row), found),
            Nested::Order { bag, keys } => self.sort_keys(keys, &Row::Of(bag, row), found),
            Nested::Limit { bag, count } => self.test(Role::Size, count, &Row::Of(bag, row), found),
            Nested::Distinct(bag) => found.push(self.condition(Role::Distinct, bag.range, bag, &[], row)),
            Nested::Foreach { bag, items } => {
                for item in items {
                    self.search(&item.value, &Row::Of(bag, row), found);
                }
            }
            Nested::Cross(_) => {}
        }
    }

    fn call_conditions(&mut self, call: &Call, range: TextRange, row: &Row<'_>, found: &mut Vec<Condition>) {
        match (call.role(), &call.arguments[..]) {
            (Some(FunctionRole::Top), [size, column, bag]) => {
                self.test(Role::Size, size, row, found);
                let path = match column.kind {
                    ExprKind::Constant(Value::Int(position @ 0..)) => vec![Key::At(position as usize)],
                    _ => Vec::new(),
                };
                found.push(self.condition(Role::SortKey, range, bag, &path, row));
            }
            // The count of a bag of one field is already traced to that field.
            (Some(FunctionRole::Count), [bag]) if may_have_several_fields(&bag.ty) => {
                found.push(self.condition(Role::Counted, range, bag, &[Key::At(0)], row));
            }
            _ => {}
        }
    }
}

fn may_have_several_fields(ty: &Type) -> bool {
    matches!(ty, Type::Bag(_)) && ty.fields().is_none_or(|fields| fields.len() > 1)
}
