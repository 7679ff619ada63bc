//! Pig merges two FOREACHes as if each item of the first gave one column. See its class MergeForEach.

use rustc_hash::FxHashSet;
use snout_plan::{Expr, ExprKind, Foreach, NodeId, Operator};
use snout_syntax::{Diagnostic, ast};

use super::bug::{Bug, Check, EVERY_RELEASE, Optimisation};
use super::search::Search;
use super::usage::columns_read;
use crate::expressions::contains;

pub(super) const BUG: Bug = Bug {
    title: "A FOREACH after a range without a schema",
    releases: EVERY_RELEASE,
    ticket: None,
    optimisation: Some(Optimisation::Rule("MergeForEach")),
    effect: "Pig merges the two FOREACHes and counts `$0 ..` or `*` as one column. It then crashes, or returns the whole \
        range in place of one of its columns.",
    remedy: "give the LOAD a schema, or list the columns",
    example: "u = LOAD 'a';\nf = FOREACH u GENERATE $1, $0 ..;\nr = FOREACH f GENERATE $2, $1;",
    twin: "u = LOAD 'a';\nf = FOREACH u GENERATE $1, $0, $1;\nr = FOREACH f GENERATE $2, $1;",
    check: Check::Node(check),
};

fn check<'a>(search: &mut Search<'a>, node: NodeId, operator: &'a Operator) {
    let Operator::Foreach(second) = operator else { return };
    let Some((input, Operator::Foreach(first))) = search.direct_input(node) else { return };
    if search.input(input).is_none_or(|(source, _)| search.analysis.schema(source).is_some()) {
        return;
    }
    let has_operators = search
        .block(node, operator)
        .is_some_and(|block| block.aliases.iter().any(|alias| alias.is_live && alias.is_operator()));
    if has_operators || first.items.iter().any(|item| item.flatten) || has_as(search, input) {
        return;
    }
    if let Some(at) = misread_item(search, node, first, second) {
        let message =
            "Pig crashes or returns wrong columns, because it counts a range in the FOREACH before as one column";
        let label = (input, "Pig merges this FOREACH with the next");
        search.report_with(&BUG, node, Diagnostic::pig_bug(at.range, message), Some(label));
    }
}

fn has_as(search: &Search<'_>, node: NodeId) -> bool {
    match search.analysis.syntax_of(node).map(|operator| &operator.kind) {
        Some(ast::OperatorKind::Foreach { generate, .. }) => generate.iter().any(|item| item.names.is_some()),
        _ => true,
    }
}

/// The first item of the second FOREACH that goes wrong.
fn misread_item<'a>(search: &Search<'_>, node: NodeId, first: &Foreach, second: &'a Foreach) -> Option<&'a Expr> {
    let values = || second.items.iter().map(|item| &item.value);
    let is_open_range = |part: &Expr| matches!(part.kind, ExprKind::ColumnsFrom(1..));
    // Pig crashes on a range in the second FOREACH while it checks whether to merge, and does not merge with a `*`.
    if let Some(range) = values().find_map(|value| value.find(&|part| matches!(part.kind, ExprKind::ColumnsFrom(_)))) {
        return (search.text(node, range.range) != "*").then_some(range);
    }
    let read = columns_read(values().collect(), &second.locals)?;
    let reads_one_twice = read.iter().collect::<FxHashSet<_>>().len() < read.len();
    let only_copies =
        first.items.iter().all(|item| matches!(item.value.kind, ExprKind::Column(_) | ExprKind::ColumnsFrom(_)));
    if reads_one_twice && !only_copies {
        return None;
    }
    let range = first.items.iter().position(|item| matches!(item.value.kind, ExprKind::ColumnsFrom(_)));
    let is_misread = |column: &usize| {
        range.is_some_and(|range| *column >= range)
            || first.items.get(*column).is_some_and(|item| contains(&item.value, is_open_range))
    };
    values().find(|value| columns_read(vec![value], &second.locals).is_some_and(|read| read.iter().any(is_misread)))
}
