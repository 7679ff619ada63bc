//! Pig moves a FILTER above a COGROUP, and puts each input's key in place of every column that it reads. It takes only
//! the first column of a key that is computed or cast. See its class PushUpFilter.

use snout_data::Type;
use snout_plan::{Expr, ExprKind, KeyedInput, NodeId, Operator};
use snout_syntax::Diagnostic;

use super::bug::{Bug, Check, EVERY_RELEASE, Optimisation};
use super::search::Search;
use super::secondary_key::is_cogroup;
use super::usage::columns_read;
use crate::columns::REACH;
use crate::expressions::contains;

pub(super) const BUG: Bug = Bug {
    title: "A FILTER after a COGROUP",
    releases: EVERY_RELEASE,
    ticket: None,
    optimisation: Some(Optimisation::Rule("PushUpFilter")),
    effect: "Pig applies the FILTER to each input, but to the column in the key and not to the key itself. If a key is \
        computed, or is cast to the type of another, Pig returns wrong rows or fails the job. A test of a bag, such as \
        `c IS NOT NULL`, is applied to the key too.",
    remedy: "compute and cast the keys in a FOREACH before the COGROUP, and test bags with IsEmpty",
    example: "c = LOAD 'a' AS (k:int);\ng = COGROUP c BY k + 1, a BY n;\nr = FILTER g BY group > 1;",
    twin: "c = LOAD 'a' AS (k:int);\ng = COGROUP c BY k, a BY n;\nr = FILTER g BY group > 1;",
    check: Check::NodesFrom(is_cogroup, check),
};

fn check<'a>(search: &mut Search<'a>, node: NodeId, operator: &'a Operator) {
    for test in search.movable_tests(node, operator) {
        let Some((cogroup, inputs, columns)) = destination(search, node, test) else { continue };
        let is_function = |part: &Expr| matches!(part.kind, ExprKind::Call(_) | ExprKind::Scalar { .. });
        if columns.is_empty() || contains(test, is_function) {
            continue;
        }
        let message = if columns.iter().any(|column| *column > 0) {
            "Pig moves this test above the COGROUP, and applies it to the key in place of the bag"
        } else if inputs.iter().any(|input| changes_the_test(&input.keys[0], test)) {
            "Pig moves this test above the COGROUP, and applies it to a key's column before that is computed or cast"
        } else {
            continue;
        };
        let label = (cogroup, "the test moves above this");
        return search.report_with(&BUG, node, Diagnostic::pig_bug(test.range, message), Some(label));
    }
}

/// The COGROUP with one key up to which Pig moves a test, and the columns that the test reads there.
fn destination<'a>(search: &Search<'a>, filter: NodeId, test: &Expr) -> Option<(NodeId, &'a [KeyedInput], Vec<usize>)> {
    let (mut node, mut foreaches) = (filter, Vec::new());
    for _ in 0..REACH {
        let (input, operator) = search.direct_input(node)?;
        match operator {
            Operator::Filter(_) | Operator::Assert { .. } | Operator::Order { .. } | Operator::Distinct => {}
            Operator::Foreach(foreach) => foreaches.push((input, foreach)),
            Operator::Group(inputs) if inputs.len() > 1 && inputs.iter().all(|input| input.keys.len() == 1) => {
                let mut columns = columns_read(vec![test], &[])?;
                for (node, foreach) in foreaches {
                    for column in &mut columns {
                        let item = &foreach.items[search.analysis.item_positions(node).binary_search(column).ok()?];
                        let (ExprKind::Column(copied), false) = (&item.value.kind, item.flatten) else { return None };
                        *column = *copied;
                    }
                }
                return Some((input, inputs, columns));
            }
            _ => return None,
        }
        node = input;
    }
    None
}

fn changes_the_test(key: &Expr, test: &Expr) -> bool {
    match &key.kind {
        ExprKind::Column(_) | ExprKind::Constant(_) => false,
        // A wider number is null where the column is, and gives the same result in another cast.
        ExprKind::Cast(of) if matches!(of.kind, ExprKind::Column(_)) && of.ty != Type::Bytearray => needs_type(test),
        _ => true,
    }
}

/// Whether a test reads a column other than in a cast or a null test.
fn needs_type(test: &Expr) -> bool {
    match &test.kind {
        ExprKind::Column(_) => true,
        ExprKind::Cast(of) | ExprKind::IsNull(of) if matches!(of.kind, ExprKind::Column(_)) => false,
        _ => test.operands().into_iter().any(needs_type),
    }
}
