//! Looks at real rows without changing a file, for `snout show` and `snout trace`.

mod journeys;

use std::io;
use std::sync::Arc;

pub use journeys::{Journey, JourneyStep, Traced};
use snout_analysis::{Analysis, Answers};
use snout_data::batch::Batch;
use snout_exec::trace::Trace;
use snout_exec::{Collected, Summary, Target};
use snout_plan::{Expr, NodeId, Operator, Plan, Step};
use snout_project::{Buffers, Context, Finding};
use snout_udf::Transcript;

use crate::dependencies::shown;
use crate::preview::{WhenToIllustrate, open_on_overlay, replay_earlier_steps};
use crate::runnable::require_runnable;
use crate::session::Session;
use crate::stopped::Stopped;

/// A script whose earlier STOREs and file commands have been done on an overlay.
pub struct Inspection<'a> {
    session: Session<'a>,
    pub warnings: Vec<Finding>,
}

impl<'a> Inspection<'a> {
    /// Prepares to compute the nodes that `choose` picks. A STORE can reveal a schema and so renumber the nodes, so
    /// choose again from [`Inspection::analysis`]. The thread needs a stack of [`STACK_BYTES`](snout_project::STACK_BYTES).
    pub fn open(
        context: &'a Context,
        buffers: &'a Buffers,
        text: Arc<str>,
        execution: snout_exec::Options,
        printed: Transcript,
        choose: impl Fn(&Analysis) -> Vec<NodeId>,
    ) -> Result<Inspection<'a>, Stopped> {
        let mut session = open_on_overlay(context, buffers, text, Answers::default(), execution, printed)?;
        let mut warnings = replay_earlier_steps(&mut session, WhenToIllustrate::Never, &choose)?.warnings;
        let (analysis, chosen) = (session.analysis(), choose(session.analysis()));
        if let Some(last) = session.due_statements(&chosen).into_iter().max() {
            warnings.extend(session.skipped_commands(last));
        }
        let statements: Vec<_> =
            analysis.upstream(&chosen).into_iter().map(|node| analysis.placed(node).span()).collect();
        let about_chosen = analysis.warnings_about_values().filter(|warning| {
            statements.iter().any(|span| span.file == warning.at.file && span.range.contains_range(warning.at.range))
        });
        warnings.extend(Finding::of(analysis, about_chosen));
        Ok(Inspection { session, warnings })
    }

    pub fn analysis(&self) -> &Analysis {
        self.session.analysis()
    }

    /// Reads no more of the inputs than it must.
    pub fn first_rows(&mut self, node: NodeId, limit: usize) -> Result<Collected, Stopped> {
        Ok(self.execute(vec![Target::Collect { node, limit }])?.collected.remove(0))
    }

    /// Hands over the rows in order as they are computed, so they need not fit in memory.
    pub fn all_rows(
        &mut self,
        node: NodeId,
        visit: &mut (dyn FnMut(&Batch) -> io::Result<()> + Send),
    ) -> Result<(), Stopped> {
        self.execute(vec![Target::Visit { node, visit }]).map(drop)
    }

    /// Follows the first rows of `start` that meet a condition. Open the inspection for the [`trace_ends`].
    pub fn trace(&mut self, start: NodeId, condition: Option<Expr>, most_rows: usize) -> Result<Traced, Stopped> {
        let (plan, ends) = (self.session.plan(), trace_ends(self.analysis(), start));
        let targets = ends.iter().map(|&end| Target::Run(shown(plan, end))).collect();
        let trace = Arc::new(Trace::new(start, condition, most_rows));
        self.session.execution.trace = Some(trace.clone());
        let result = self.execute(targets);
        self.session.execution.trace = None;
        result?;
        Ok(journeys::tell(&self.session, start, trace.take_journeys()))
    }

    fn execute(&mut self, targets: Vec<Target<'_>>) -> Result<Summary, Stopped> {
        let nodes: Vec<NodeId> = targets.iter().map(Target::node).collect();
        if let Some(&last) = nodes.iter().max() {
            self.session.use_properties_of(last);
        }
        require_runnable(&self.session, self.session.plan(), &nodes)?;
        let summary = self.session.execute(targets)?;
        self.warnings.extend(self.session.warnings(&summary));
        Ok(summary)
    }
}

/// The nodes to which a trace runs: the STOREs and DUMPs that read `start`, or else every relation that does.
pub fn trace_ends(analysis: &Analysis, start: NodeId) -> Vec<NodeId> {
    let reached = downstream(&analysis.plan(), start);
    let mut outputs: Vec<NodeId> = analysis.steps.iter().filter_map(Step::output).collect();
    // An ASSERT that fails for another row should not keep this one from being followed.
    outputs.retain(|&node| {
        reached.binary_search(&node).is_ok() && !matches!(analysis.operator(node), Some(Operator::Assert { .. }))
    });
    if outputs.is_empty() { reached } else { outputs }
}

/// A node and all that read it, in order.
fn downstream(plan: &Plan, start: NodeId) -> Vec<NodeId> {
    let mut reached = vec![start];
    for (id, node) in (0..).map(NodeId).zip(&plan.nodes) {
        if node.inputs.iter().chain(&node.scalars).any(|input| reached.binary_search(input).is_ok()) {
            reached.push(id);
        }
    }
    reached
}
