//! Where the value of an expression comes from, and whether it can be null.

use snout_analysis::Analysis;
use snout_data::Type;
use snout_functions::Role;
use snout_plan::{Expr, ExprKind, Foreach, Item, NodeId, Operator};

use crate::columns::REACH;
use crate::expressions::{conjuncts, constant_text, contains, uncast};
use crate::items::item_of;

/// The functions that give a value whatever their arguments are.
const NEVER_NULL: [Role; 5] = [Role::ToTuple, Role::ToBag, Role::ToMap, Role::CubeDimensions, Role::RollupDimensions];

/// The expression that made a value, or the tuple or bag that the value was taken out of.
pub(super) fn maker<'a>(analysis: &'a Analysis, mut node: NodeId, mut expr: &'a Expr) -> &'a Expr {
    for _ in 0..REACH {
        match (&expr.kind, analysis.operator(node)) {
            (ExprKind::Project { of, .. }, _) => expr = of,
            (ExprKind::Local(index), Some(Operator::Foreach(foreach))) => expr = &foreach.locals[*index],
            (ExprKind::Column(column), _) => {
                let Some((input, foreach)) = last_foreach(analysis, node) else { break };
                let Some(item) = item_of(analysis, input, foreach, *column) else { break };
                (node, expr) = (input, &item.value);
            }
            _ => break,
        }
    }
    expr
}

/// The expression that made a column of a node's input.
pub(super) fn column_maker(analysis: &Analysis, node: NodeId, column: usize) -> Option<&Expr> {
    let (input, foreach) = last_foreach(analysis, node)?;
    Some(maker(analysis, input, &item_of(analysis, input, foreach, column)?.value))
}

/// The FOREACH whose rows a node reads, through the operators that only choose and order rows.
fn last_foreach(analysis: &Analysis, mut node: NodeId) -> Option<(NodeId, &Foreach)> {
    for _ in 0..REACH {
        node = analysis.inputs(node).next()?;
        match analysis.operator(node)? {
            Operator::Foreach(foreach) => return Some((node, foreach)),
            operator if keeps_rows(operator) => {}
            _ => break,
        }
    }
    None
}

/// Whether each row that an operator gives is one of its input's.
pub(super) fn keeps_rows(operator: &Operator) -> bool {
    matches!(
        operator,
        Operator::Filter(_)
            | Operator::Assert { .. }
            | Operator::Order { .. }
            | Operator::Limit(_)
            | Operator::Sample(_)
            | Operator::Distinct
    )
}

/// Looks for a reason why a value could be null.
pub(super) struct NullSearch<'a> {
    analysis: &'a Analysis,
    /// How many more expressions and columns may be looked at. Past that, a value is taken to be possibly null.
    budget: usize,
}

impl<'a> NullSearch<'a> {
    pub(super) fn new(analysis: &'a Analysis) -> NullSearch<'a> {
        NullSearch { analysis, budget: 4 * REACH }
    }

    /// A function is taken to give null only for a null argument, or for a pattern that does not match.
    pub(super) fn may_be_null(&mut self, node: NodeId, input: NodeId, expr: &Expr) -> bool {
        let Some(budget) = self.budget.checked_sub(1) else { return true };
        self.budget = budget;
        match &expr.kind {
            ExprKind::Constant(value) => value.is_null(),
            ExprKind::Column(column) => self.column_may_be_null(input, *column),
            ExprKind::Local(index) => match self.analysis.operator(node) {
                Some(Operator::Foreach(foreach)) => self.may_be_null(node, input, &foreach.locals[*index]),
                _ => true,
            },
            ExprKind::Project { of, .. } if matches!(of.ty, Type::Bag(_)) => self.may_be_null(node, input, of),
            ExprKind::Cast(of) if of.ty != Type::Bytearray || expr.ty == Type::Chararray => {
                self.may_be_null(node, input, of)
            }
            ExprKind::Call(call) => match call.role() {
                Some(role) if NEVER_NULL.contains(&role) => false,
                Some(Role::RegexExtractAll) => !is_known_to_match(self.analysis, input, &call.arguments),
                Some(Role::RegexExtract) => true,
                _ => call.arguments.iter().any(|argument| self.may_be_null(node, input, argument)),
            },
            ExprKind::Conditional { branches, otherwise } => {
                let is_guarded = |value: &Expr| branches.iter().any(|(condition, _)| tests_for_null(condition, value));
                let mut values = branches.iter().map(|(_, value)| value).chain([&**otherwise]);
                values.any(|value| !is_guarded(value) && self.may_be_null(node, input, value))
            }
            ExprKind::Nested(_) | ExprKind::ColumnsFrom(_) | ExprKind::Unchecked(_) => false,
            _ => true,
        }
    }

    fn column_may_be_null(&mut self, node: NodeId, column: usize) -> bool {
        let Some(budget) = self.budget.checked_sub(1) else { return true };
        self.budget = budget;
        let analysis = self.analysis;
        let (Some(operator), first) = (analysis.operator(node), analysis.inputs(node).next()) else { return true };
        match (operator, first) {
            (Operator::Load(load), _) => !load.loader.facts().reads_whole_lines,
            (Operator::Filter(condition), _) if refuses_null(condition, column) => false,
            (Operator::Group(inputs), Some(input)) => match &inputs[0].keys[..] {
                [key] if column == 0 => self.may_be_null(node, input, key),
                _ => false,
            },
            (Operator::Foreach(foreach), Some(input)) => match item_of(analysis, node, foreach, column) {
                Some(item) if !item.flatten => self.may_be_null(node, input, &item.value),
                Some(item) => self.flattened_column_may_be_null(node, foreach, item, column),
                None => true,
            },
            (Operator::Union, _) => analysis.inputs(node).any(|input| self.column_may_be_null(input, column)),
            (Operator::Join { .. } | Operator::Cross, _) => self.joined_column_may_be_null(node, operator, column),
            (_, Some(input)) if keeps_rows(operator) => self.column_may_be_null(input, column),
            _ => true,
        }
    }

    /// Follows a column that FLATTEN takes out of a GROUP's bag back into the grouped relation.
    fn flattened_column_may_be_null(&mut self, node: NodeId, foreach: &Foreach, item: &Item, column: usize) -> bool {
        let analysis = self.analysis;
        let ExprKind::Column(bag @ 1..) = item.value.kind else { return true };
        let Some(group) = analysis.inputs(node).next() else { return true };
        let (Some(Operator::Group(_)), Some(grouped)) = (analysis.operator(group), analysis.inputs(group).nth(bag - 1))
        else {
            return true;
        };
        let index = foreach.items.iter().position(|other| std::ptr::eq(other, item));
        match index.and_then(|index| analysis.item_positions(node).get(index)) {
            Some(start) => self.column_may_be_null(grouped, column - start),
            None => true,
        }
    }

    fn joined_column_may_be_null(&mut self, node: NodeId, operator: &Operator, mut column: usize) -> bool {
        let analysis = self.analysis;
        for (index, input) in analysis.inputs(node).enumerate() {
            let Some(schema) = analysis.schema(input) else { break };
            if column < schema.len() {
                let is_padded = matches!(operator, Operator::Join { inputs, .. } if !inputs[index].required);
                return is_padded || self.column_may_be_null(input, column);
            }
            column -= schema.len();
        }
        true
    }
}

/// Whether the FILTER that gives the rows has tested the same column with MATCHES and the same pattern.
fn is_known_to_match(analysis: &Analysis, input: NodeId, arguments: &[Expr]) -> bool {
    let (Some(Operator::Filter(condition)), [text, pattern]) = (analysis.operator(input), arguments) else {
        return false;
    };
    let (ExprKind::Column(_), Some(pattern)) = (&uncast(text).kind, constant_text(pattern)) else { return false };
    conjuncts(condition).into_iter().any(|test| {
        matches!(&test.kind, ExprKind::Matches { text: tested, pattern: used }
            if uncast(tested).kind == uncast(text).kind && constant_text(used) == Some(pattern))
    })
}

fn tests_for_null(condition: &Expr, value: &Expr) -> bool {
    let is_same = |other: &Expr| match (&uncast(other).kind, &uncast(value).kind) {
        (ExprKind::Column(left), ExprKind::Column(right)) | (ExprKind::Local(left), ExprKind::Local(right)) => {
            left == right
        }
        (ExprKind::Call(left), ExprKind::Call(right)) => left.function == right.function,
        _ => false,
    };
    contains(condition, |part| matches!(&part.kind, ExprKind::IsNull(tested) if is_same(tested)))
}

/// Whether a condition is not true where a column is null. Nearly every test of a null is null.
fn refuses_null(condition: &Expr, column: usize) -> bool {
    for test in conjuncts(condition) {
        let reads_it = contains(test, |part| part.kind == ExprKind::Column(column));
        let allows_null = match &test.kind {
            ExprKind::Not(tested) if matches!(tested.kind, ExprKind::IsNull(_)) => false,
            _ => contains(test, |part| matches!(part.kind, ExprKind::IsNull(_) | ExprKind::Or(_))),
        };
        if reads_it && !allows_null {
            return true;
        }
    }
    false
}
