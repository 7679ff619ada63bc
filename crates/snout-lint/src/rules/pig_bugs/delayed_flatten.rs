//! Pig moves a FLATTEN past a CROSS or JOIN, and until then keeps the whole value in its place. See its class
//! PushDownForEachFlatten.

use snout_functions::Role;
use snout_plan::{Expr, ExprKind, Foreach, Item, NodeId, Operator};
use snout_syntax::Diagnostic;

use super::bug::{Bug, Check, EVERY_RELEASE, Optimisation};
use super::search::Search;
use super::usage::columns_read;
use crate::expressions::{called, contains};

pub(super) const BUG: Bug = Bug {
    title: "A column both whole and flattened before a JOIN or CROSS",
    releases: EVERY_RELEASE,
    ticket: None,
    optimisation: Some(Optimisation::Rule("PushDownForEachFlatten")),
    effect: "Pig moves the FLATTEN past the JOIN or CROSS, finds the same column twice, and fails with ERROR 2270.",
    remedy: "do the FLATTEN after the JOIN or CROSS",
    example: "c = LOAD 'a' AS (k:int);\nf = FOREACH a GENERATE k, b, FLATTEN(b);\nr = JOIN f BY k, c BY k;",
    twin: "c = LOAD 'a' AS (k:int);\nf = FOREACH a GENERATE k, b, FLATTEN(b);\nr = JOIN f BY x, c BY k;",
    check: Check::Node(check),
};

fn check<'a>(search: &mut Search<'a>, node: NodeId, operator: &'a Operator) {
    let analysis = search.analysis;
    if !matches!(operator, Operator::Join { .. } | Operator::Cross) || analysis.schema(node).is_none() {
        return;
    }
    let mut flattening = Vec::new();
    for (side, input) in analysis.inputs(node).enumerate() {
        if let Some(Operator::Foreach(foreach)) = analysis.operator(input)
            && foreach.items.iter().any(|item| item.flatten)
            && search.jobs.may_read_alone(node, input)
        {
            flattening.push((side, input, foreach));
        }
    }
    let [(side, input, foreach)] = flattening[..] else { return };
    let Some(item) = flattened_copy(foreach) else { return };
    let is_random = |part: &Expr| called(part).is_some_and(|(role, _)| role == Role::Random);
    if foreach.items.iter().any(|item| contains(&item.value, is_random)) {
        return;
    }
    if let Operator::Join { inputs, .. } = operator {
        let positions = analysis.item_positions(input);
        let is_whole = |column: &usize| positions.binary_search(column).is_ok_and(|item| !foreach.items[item].flatten);
        let keys = columns_read(inputs[side].keys.iter().collect(), &[]);
        if !inputs[side].required || !keys.is_some_and(|keys| keys.iter().all(is_whole)) {
            return;
        }
    }
    let message = "Pig fails with ERROR 2270 when it delays this FLATTEN, because the column is also given whole";
    let label = (node, "the FLATTEN moves past this");
    search.report_with(&BUG, input, Diagnostic::pig_bug(item.value.range, message), Some(label));
}

/// A FLATTEN of a column that another item gives whole.
fn flattened_copy(foreach: &Foreach) -> Option<&Item> {
    let is_given_whole = |value: &Expr| foreach.items.iter().any(|item| !item.flatten && item.value.kind == value.kind);
    foreach.items.iter().find(|item| {
        let is_column = matches!(item.value.kind, ExprKind::Column(_)) && item.value.ty.fields().is_some();
        item.flatten && is_column && is_given_whole(&item.value)
    })
}
