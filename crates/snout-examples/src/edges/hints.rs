//! What a script expects of the results of unseen functions, going by what it does with them.

use std::collections::BTreeMap;

use jiff::tz::TimeZone;
use snout_data::{Comparison, DateTime, MILLIS_PER_DAY, Name, Text, Type, Value};
use snout_functions::Role;
use snout_plan::{Class, Expr, ExprKind, Node, Operator, Plan};

use crate::search::Functions;

/// Days in January, February and December 2024.
const DAYS: [i64; 3] = [19_730, 19_768, 20_088];

/// Where a value comes from.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Source {
    Function(Name),
    /// An entry of any map.
    Key(Text),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Hints {
    /// Values that pass the script's conditions, or that its functions can read.
    pub values: BTreeMap<Source, Vec<Value>>,
    /// The tuple, bag or map that the script takes a value for.
    pub types: BTreeMap<Source, Type>,
}

impl Hints {
    pub(super) fn add_plan(&mut self, plan: &Plan) {
        for node in &plan.nodes {
            let mut pending = node.operator.expressions();
            while let Some(expr) = pending.pop() {
                self.add_expression(plan, node, expr);
                // A value that must not be null needs no hint.
                if !matches!(&expr.kind, ExprKind::Not(inner) if matches!(inner.kind, ExprKind::IsNull(_))) {
                    pending.extend(expr.operands());
                }
            }
            for (column, field) in node.schema.iter().flat_map(|schema| schema.iter()).enumerate() {
                if field.ty.is_complex()
                    && let Some(source) = source_of_column(plan, node, column)
                {
                    self.types.insert(source, field.ty.clone());
                }
            }
        }
    }

    fn add_expression(&mut self, plan: &Plan, node: &Node, expr: &Expr) {
        let (operand, values) = match &expr.kind {
            ExprKind::IsNull(operand) => (&**operand, vec![Value::Null]),
            ExprKind::Compare { operator: Comparison::Equal, left, right } => match (&left.kind, &right.kind) {
                (_, ExprKind::Constant(value)) => (&**left, vec![value.clone()]),
                (ExprKind::Constant(value), _) => (&**right, vec![value.clone()]),
                _ => return,
            },
            ExprKind::Call(call)
                if matches!(call.role(), Some(Role::ToDateWithPattern | Role::CustomFormatToIso))
                    && let [text, Expr { kind: ExprKind::Constant(pattern), .. }, ..] = &call.arguments[..] =>
            {
                (text, dates_in(pattern))
            }
            _ => return,
        };
        if let Some(source) = source_of(plan, node, operand) {
            self.values.entry(source).or_default().extend(values);
        }
    }
}

fn dates_in(pattern: &Value) -> Vec<Value> {
    let (functions, mut dates) = (Functions::new(TimeZone::UTC), Vec::new());
    for day in DAYS {
        let date = Value::DateTime(DateTime { millis: day * MILLIS_PER_DAY, zone: TimeZone::UTC });
        dates.extend(functions.builtin(Role::ToString, &[date, pattern.clone()]));
    }
    dates
}

/// Follows a value back through the statements that pass it on unchanged.
fn source_of<'p>(plan: &'p Plan, mut node: &'p Node, mut expr: &'p Expr) -> Option<Source> {
    loop {
        match &expr.kind {
            ExprKind::Cast(inner) => expr = inner,
            ExprKind::Lookup { key: Some(key), .. } => return Some(Source::Key(key.clone())),
            ExprKind::Call(call) if let Class::User(name) = &call.function => {
                return Some(Source::Function(name.clone()));
            }
            ExprKind::Column(column) => (node, expr) = definition(plan, &plan[*node.inputs.first()?], *column)?,
            _ => return None,
        }
    }
}

fn source_of_column(plan: &Plan, node: &Node, column: usize) -> Option<Source> {
    if !matches!(*node.operator, Operator::Foreach(_)) {
        return None;
    }
    let (node, expr) = definition(plan, node, column)?;
    source_of(plan, node, expr)
}

/// The FOREACH and the expression that compute a column.
fn definition<'p>(plan: &'p Plan, mut node: &'p Node, mut column: usize) -> Option<(&'p Node, &'p Expr)> {
    while matches!(
        *node.operator,
        Operator::Filter(_) | Operator::Distinct | Operator::Order { .. } | Operator::Limit(_)
    ) {
        node = &plan[*node.inputs.first()?];
    }
    let Operator::Foreach(foreach) = &*node.operator else { return None };
    for item in &foreach.items {
        match column.checked_sub(item.width?) {
            Some(later) => column = later,
            None if item.flatten => return None,
            None => return Some((node, &item.value)),
        }
    }
    None
}
