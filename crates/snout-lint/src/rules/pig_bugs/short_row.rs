use rustc_hash::FxHashSet;
use snout_data::{Type, Value};
use snout_plan::{Expr, ExprKind, NodeId, Operator};
use snout_syntax::Diagnostic;

use super::bug::{Bug, Check, FIXED_IN_0_18};
use super::decided::reached_operands;
use super::search::Search;
use crate::expressions::constant;

pub(super) const BUG: Bug = Bug {
    title: "A bag after FLATTEN of a null",
    releases: FIXED_IN_0_18,
    ticket: Some(5201),
    optimisation: None,
    effect: "FLATTEN of the null gives one column, so the row ends before the bag, and Pig fails the job when a FOREACH \
        reads the bag other than in a nested operator. snout returns null, as Pig does for a missing column of any other type.",
    remedy: "write a tuple of nulls in place of the null, or FILTER out those rows first",
    example: "f = FOREACH a GENERATE n, FLATTEN((k == 1 ? TOTUPLE(k, b) : null));\nr = FOREACH f GENERATE $2;",
    twin: "f = FOREACH a GENERATE n, FLATTEN((k == 1 ? TOTUPLE(k, t) : null));\nr = FOREACH f GENERATE $2;",
    check: Check::Node(check),
};

/// A run reports the short rows that the script gives no reason to expect.
fn check<'a>(search: &mut Search<'a>, node: NodeId, operator: &'a Operator) {
    let Operator::Foreach(reader) = operator else { return };
    let Some((input, Operator::Foreach(flattening))) = search.input(node) else { return };
    let key = constant_group_key(search, input);
    let Some(item) = flattening.items.iter().find(|item| item.flatten && has_null_branch(&item.value, key)) else {
        return;
    };
    let (Some(schema), Some(width @ 2..)) = (search.analysis.schema(input), item.width) else { return };
    let is_missing_bag = |column: &usize| {
        *column + width > schema.len() && schema.get(*column).is_some_and(|field| matches!(field.ty, Type::Bag(_)))
    };
    for item in &reader.items {
        if columns_outside_operators(&item.value, &reader.locals).iter().any(is_missing_bag) {
            let message = "Pig fails the job here on a row that ends before this bag";
            let label = (input, "a FLATTEN of a null makes such rows here");
            return search.report_with(&BUG, node, Diagnostic::pig_bug(item.value.range, message), Some(label));
        }
    }
}

/// A nested operator, or an alias of a projection, takes a missing bag for an empty one.
fn columns_outside_operators(value: &Expr, locals: &[Expr]) -> Vec<usize> {
    let (mut columns, mut pending, mut followed) = (Vec::new(), vec![value], FxHashSet::default());
    while let Some(expr) = pending.pop() {
        match expr.kind {
            ExprKind::Column(column) => columns.push(column),
            ExprKind::Local(local) if followed.insert(local) => pending.extend(
                locals
                    .get(local)
                    .filter(|local| !matches!(local.kind, ExprKind::Nested(_)) && !local.is_nested_projection()),
            ),
            _ => pending.extend(expr.operands()),
        }
    }
    columns
}

fn has_null_branch(expr: &Expr, first_column: Option<&Expr>) -> bool {
    matches!(expr.kind, ExprKind::Conditional { .. })
        && reached_operands(expr, first_column).into_iter().any(|value| constant(value) == Some(&Value::Null))
}

/// The key of the GROUP that a node reads, if it is a constant, as in GROUP ALL.
fn constant_group_key<'a>(search: &Search<'a>, node: NodeId) -> Option<&'a Expr> {
    let (_, Operator::Group(inputs)) = search.input(node)? else { return None };
    let [input] = &inputs[..] else { return None };
    let [key] = &input.keys[..] else { return None };
    matches!(key.kind, ExprKind::Constant(_)).then_some(key)
}
