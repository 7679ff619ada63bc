use rustc_hash::FxHashSet;
use snout_plan::{Expr, ExprForm, ExprKind, NodeId, Operator};
use snout_syntax::{Diagnostic, TextRange};

use super::bug::{Bug, Check, ONLY_IN_0_17};
use super::jobs::JobId;
use super::missed_cast::MissedCast;
use super::search::Search;
use super::shown::Read;

pub(super) const BUG: Bug = Bug {
    title: "An AS with two readers",
    releases: ONLY_IN_0_17,
    ticket: Some(5404),
    optimisation: None,
    effect: "Pig casts to the type in an AS for only one reader of the relation, so the example returns `(2.0,2)`. \
        snout returns `(2.0,2.0)`. Two STOREs that run together are two readers, and one SPLIT is one. \
        There is no warning where the reader's own casts give the same result, as in `v * 0.5`.",
    remedy: "write the cast, as in `(double)k AS v`",
    example: "f = FOREACH a GENERATE k AS v:double;\nx = FILTER f BY v > 1;\ny = FILTER f BY v > 1;\nr = CROSS x, y;",
    twin: "f = FOREACH a GENERATE (double)k AS v;\nx = FILTER f BY v > 1;\ny = FILTER f BY v > 1;\nr = CROSS x, y;",
    check: Check::Node(check),
};

/// A cast that an AS asks for, and the column that it gives.
struct AsCast<'a> {
    column: usize,
    cast: &'a Expr,
}

fn check<'a>(search: &mut Search<'a>, node: NodeId, operator: &'a Operator) {
    let Operator::Foreach(foreach) = operator else { return };
    let mut casts = Vec::new();
    for (item, &column) in foreach.items.iter().zip(search.analysis.item_positions(node)) {
        if item.value.form == ExprForm::AsCast {
            casts.push(AsCast { column, cast: &item.value });
        }
    }
    if casts.is_empty() {
        return;
    }
    for job in search.jobs.sharing(node) {
        let uncast_readers = later_readers(search, node, job);
        for &reader in &uncast_readers {
            let is_missed = |AsCast { column, cast }: &&AsCast<'_>| {
                let ExprKind::Cast(of) = &cast.kind else { return true };
                let missed = MissedCast { from: &of.ty, to: &cast.ty, is_alone: casts.len() == 1 };
                shows(search, job, reader, node, *column, &missed, uncast_readers.len())
            };
            let Some(missed) = casts.iter().find(is_missed) else {
                continue;
            };
            let message = "Pig casts this value for only one of the relation's readers, and the others get it uncast";
            let mut finding = Diagnostic::pig_bug(missed.cast.range, message);
            if search.analysis.generating_node(node) == node
                && let Some(edits) = written_casts(search, node, &casts)
            {
                finding = finding.fix_all("write the casts", edits).safe();
            }
            return search.report_with(&BUG, node, finding, Some((reader, "this reader gets the uncast value")));
        }
    }
}

/// All readers but the one that Pig connects first.
fn later_readers(search: &Search<'_>, node: NodeId, job: JobId) -> Vec<NodeId> {
    let analysis = search.analysis;
    let mut readers: Vec<NodeId> = search.jobs.readers(node, job).collect();
    let is_branch = |reader: NodeId| analysis.form(reader).is_split_branch();
    // A branch is two steps from its relation, since the SPLIT is an operator too.
    let order = search.jobs.order_of_connection(analysis, job);
    let place =
        |reader: NodeId| order.get(&reader).map(|&(depth, turn)| (depth + usize::from(is_branch(reader)), turn));
    // All scalars read one STORE, which Pig connects last. See its class ScalarVisitor.
    let operators = readers.iter().copied().filter(|reader| analysis.inputs(*reader).any(|input| input == node));
    let Some(first) = operators.min_by_key(|reader| place(*reader)) else { return Vec::new() };
    readers.sort_by_key(|reader| place(*reader));
    readers.retain(|&reader| {
        let is_of_same_split = is_branch(reader) && analysis.statement_of(reader) == analysis.statement_of(first);
        reader != first && !is_of_same_split
    });
    readers
}

/// Whether the job's results depend on the type in which a reader gets a column. This follows the column's copies.
fn shows(
    search: &mut Search<'_>,
    job: JobId,
    reader: NodeId,
    node: NodeId,
    column: usize,
    missed: &MissedCast<'_>,
    uncast: usize,
) -> bool {
    let (analysis, reads) = (search.analysis, search.shown_reads(job));
    // A UNION makes up for the cast if one of its inputs has the wider type.
    let casts_again = |union: NodeId| missed.widens() && analysis.inputs(union).count() > uncast;
    let (mut pending, mut followed) = (vec![(reader, node, column)], FxHashSet::default());
    while let Some(step @ (reader, source, column)) = pending.pop() {
        let is_shown = |reads: &FxHashSet<Read>| {
            let mut own = reads.iter().filter(|read| (read.reader, read.source, read.column) == step);
            reads.contains(&Read { reader, source, column, union: None })
                || own.any(|read| !read.union.is_some_and(casts_again))
        };
        if !followed.insert(step) || !reads.as_deref().is_none_or(is_shown) {
            continue;
        }
        let Some(copies) = missed.copies_in(analysis, reader, source, column) else { return true };
        for copy in copies {
            if search.jobs.get(job).outputs.contains(&reader) {
                return true;
            }
            pending.extend(search.jobs.readers(reader, job).map(|next| (next, reader, copy)));
        }
    }
    false
}

fn written_casts(search: &Search<'_>, node: NodeId, casts: &[AsCast<'_>]) -> Option<Vec<(TextRange, String)>> {
    let mut edits = Vec::new();
    for AsCast { cast, .. } in casts {
        let ExprKind::Cast(value) = &cast.kind else { return None };
        if cast.ty.is_complex() || !value.is_written() {
            return None;
        }
        let (ty, text) = (cast.ty.keyword(), search.text(node, value.range));
        let is_one_term = matches!(value.kind, ExprKind::Column(_) | ExprKind::Call(_) | ExprKind::Project { .. });
        edits.push((value.range, if is_one_term { format!("({ty}){text}") } else { format!("({ty})({text})") }));
    }
    Some(edits)
}
