//! Pig runs the GROUPs of one relation in one reducer, which stops reading a STREAM early. See its class PODemux.

use snout_plan::{NodeId, Operator};
use snout_syntax::Diagnostic;

use super::block::Block;
use super::bug::{Bug, Check, FIXED_IN_0_18, Optimisation};
use super::combiner::is_combined;
use super::jobs::JobId;
use super::search::Search;
use super::secondary_key::sorted_by_shuffle;
use crate::columns::REACH;

pub(super) const BUG: Bug = Bug {
    title: "STREAM after one of two GROUPs",
    releases: FIXED_IN_0_18,
    ticket: Some(4548),
    optimisation: Some(Optimisation::MULTIQUERY),
    effect: "If one job groups a relation twice, with or without a SPLIT, Pig loses most rows of a STREAM that follows \
        one of the GROUPs.",
    remedy: "put `exec;` between the two STOREs",
    example: "SPLIT a INTO big IF n > 4, small OTHERWISE;\ng = GROUP big BY k;\nh = GROUP small BY n;\n\
        s = STREAM h THROUGH `cut -f1`;\nSTORE g INTO 'big';\nSTORE s INTO 'small';",
    twin: "SPLIT a INTO big IF n > 4, small OTHERWISE;\ng = GROUP big BY k;\nh = GROUP small BY n;\n\
        s = STREAM h THROUGH `cut -f1`;\nSTORE g INTO 'big';\nexec;\nSTORE s INTO 'small';",
    check: Check::Node(check),
};

fn check<'a>(search: &mut Search<'a>, node: NodeId, operator: &'a Operator) {
    let Operator::Stream(_) = operator else { return };
    let Some(group) = earlier_in_task(search, node).last().filter(|group| is_plain_group(search, *group)) else {
        return;
    };
    for job in search.jobs.needing(node) {
        let Some(own) = combines(search, group, job) else { continue };
        let Some(source) = earlier_in_task(search, group).last() else { continue };
        let mut others = groups_in_task(search, source, job);
        others.retain(|other| *other != group && combines(search, *other, job) == Some(own));
        if let Some(&other) = others.first() {
            let message = "Pig loses rows of this STREAM, because its GROUP shares a reducer with another";
            let finding = Diagnostic::pig_bug(search.analysis.written(node).keyword, message);
            return search.report_with(&BUG, node, finding, Some((other, "this is the other GROUP")));
        }
    }
}

fn works_row_by_row(search: &Search<'_>, node: NodeId) -> bool {
    matches!(
        search.analysis.operator(node),
        Some(
            Operator::Filter(_)
                | Operator::Foreach(_)
                | Operator::Sample(_)
                | Operator::Assert { .. }
                | Operator::Stream(_)
        )
    )
}

fn is_plain_group(search: &Search<'_>, node: NodeId) -> bool {
    matches!(search.analysis.operator(node), Some(Operator::Group(inputs)) if inputs.len() == 1)
}

/// The nodes before this one, back to the LOAD or the shuffle with which its task starts.
fn earlier_in_task(search: &Search<'_>, node: NodeId) -> impl Iterator<Item = NodeId> {
    let input = |node: NodeId| search.analysis.inputs(node).next();
    std::iter::successors(input(node), move |&node| input(node).filter(|_| works_row_by_row(search, node))).take(REACH)
}

/// The GROUPs in which the task that starts at a node ends.
fn groups_in_task(search: &Search<'_>, source: NodeId, job: JobId) -> Vec<NodeId> {
    let (mut groups, mut pending) = (Vec::new(), vec![source]);
    while let Some(node) = pending.pop() {
        for reader in search.jobs.readers(node, job) {
            if search.analysis.inputs(reader).next() != Some(node) {
                continue;
            }
            if is_plain_group(search, reader) {
                groups.push(reader);
            } else if works_row_by_row(search, reader) {
                pending.push(reader);
            }
        }
    }
    groups
}

/// Whether a GROUP has a combiner, since Pig merges only GROUPs that agree on that. `None` if it is not certain, or if
/// the GROUP has a secondary key, with which it runs alone. See Pig's class MultiQueryOptimizer.
fn combines(search: &Search<'_>, group: NodeId, job: JobId) -> Option<bool> {
    let analysis = search.analysis;
    let Some(reader) = search.jobs.only_reader(group, job) else { return Some(false) };
    let operator = analysis.operator(reader)?;
    if let (Operator::Foreach(foreach), Operator::Group(inputs)) = (operator, analysis.operator(group)?)
        && sorted_by_shuffle(search, reader, &Block::new(analysis, reader, foreach)?, inputs).is_some()
    {
        return None;
    }
    if search.is_on(Optimisation::COMBINER, group) { is_combined(operator) } else { Some(false) }
}
