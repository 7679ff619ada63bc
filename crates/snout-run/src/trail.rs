//! How many rows each statement on the way to a relation gave.

use std::collections::BTreeMap;
use std::time::Duration;

use snout_data::Name;
use snout_exec::Collected;
use snout_exec::statistics::StepStatistics;
use snout_plan::{NodeId, Operator};
use snout_syntax::{FileId, TextRange};

use crate::session::Session;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stage {
    pub node: NodeId,
    /// A macro's own alias is spelled `macro.alias`.
    pub alias: Option<Name>,
    pub operator: &'static str,
    /// Its statement or macro call, unless that is in another file.
    pub written: Option<TextRange>,
    /// `None` where not all of them were computed.
    pub rows: Option<u64>,
    /// These two are filled in only if a preview is asked for statistics.
    pub time: Option<Duration>,
    pub remarks: Vec<String>,
}

impl Stage {
    /// `steps` is in the order of the nodes.
    pub(crate) fn add_statistics(&mut self, steps: &[StepStatistics]) {
        let Ok(index) = steps.binary_search_by_key(&self.node, |step| step.id) else { return };
        let step = &steps[index];
        (self.rows, self.time, self.remarks) = (self.rows.or(step.rows), Some(step.time), step.remarks());
    }
}

pub(crate) fn trail(session: &Session<'_>, end: NodeId, rows: impl Fn(NodeId) -> Option<u64>) -> Vec<Stage> {
    let plan = session.plan();
    let mut nodes = plan.upstream(&[end]);
    nodes.retain(|&node| node == end || plan[node].alias.is_some());
    nodes.sort_unstable();
    nodes.into_iter().map(|node| stage(session, node, rows(node))).collect()
}

/// Rows that were all collected count themselves, even where the optimiser has lost the count.
pub(crate) fn collected_trail(session: &Session<'_>, end: &Collected, counts: &BTreeMap<NodeId, u64>) -> Vec<Stage> {
    let shown = |node: NodeId| (node == end.node && !end.truncated).then_some(end.rows.len() as u64);
    trail(session, end.node, |node| shown(node).or(counts.get(&node).copied()))
}

pub(crate) fn stage(session: &Session<'_>, node: NodeId, rows: Option<u64>) -> Stage {
    let (analysis, plan) = (session.analysis(), session.plan());
    let at = analysis.placed(node).outermost_span();
    Stage {
        node,
        alias: analysis.written_alias(node),
        operator: keyword(&plan[node].operator),
        written: (at.file == FileId::SCRIPT).then_some(at.range),
        rows,
        time: None,
        remarks: Vec::new(),
    }
}

fn keyword(operator: &Operator) -> &'static str {
    match operator {
        Operator::Load(_) => "LOAD",
        Operator::Rows(_) => "ROWS",
        Operator::Store(_) => "STORE",
        Operator::Filter(_) => "FILTER",
        Operator::Assert { .. } => "ASSERT",
        Operator::Foreach(_) => "FOREACH",
        Operator::Group(_) => "GROUP",
        Operator::Join { .. } => "JOIN",
        Operator::Cross => "CROSS",
        Operator::Union => "UNION",
        Operator::Distinct => "DISTINCT",
        Operator::Order { .. } => "ORDER",
        Operator::Rank { .. } => "RANK",
        Operator::Limit(_) => "LIMIT",
        Operator::Sample(_) => "SAMPLE",
        Operator::Stream(_) => "STREAM",
        Operator::Native { .. } => "MAPREDUCE",
        Operator::Unchecked(_) => "?",
    }
}
