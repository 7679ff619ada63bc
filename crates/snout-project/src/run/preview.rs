//! The first rows of some relations, for an editor. Nothing on disk changes.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use snout_analysis::{Analysis, Answers, Database, Script};
use snout_data::{Name, Schema, Tuple};
use snout_exec::{Progress, Summary, Target};
use snout_plan::NodeId;

use super::dependencies::stored;
use super::replay::{overlay, replayed};
use super::runnable::require_runnable;
use super::session::Session;
use super::stopped::Stopped;
use super::trail::{Stage, trail};
use crate::{Buffers, Context, Finding};

/// Up to this many bytes of input, every statement is run as it is written, so that each has a count of rows.
const SMALL_INPUT: u64 = 1 << 20;

#[derive(Clone, Debug, Default)]
pub struct PreviewOptions {
    /// The most rows that are given for each relation.
    pub limit: usize,
    /// Setting it ends the preview with [`Stopped::Cancelled`].
    pub cancel: Arc<AtomicBool>,
    pub progress: Arc<Progress>,
    pub buffers: Buffers,
    /// What the caller's database knows already, so that no backtick command runs again.
    pub answers: Answers,
}

#[derive(Debug, Default)]
pub struct Preview {
    /// One for each chosen node, in order.
    pub results: Vec<Rows>,
    pub warnings: Vec<Finding>,
    /// The data, imports, jars and script files on which the rows depend.
    pub reads: BTreeSet<PathBuf>,
}

#[derive(Debug)]
pub struct Rows {
    pub alias: Option<Name>,
    pub schema: Option<Schema>,
    pub rows: Vec<Tuple>,
    /// Whether the relation has more rows.
    pub truncated: bool,
    /// The path, if the chosen node is a STORE.
    pub stored: Option<String>,
    /// The statements that lead to the rows, in order.
    pub trail: Vec<Stage>,
}

/// Computes the nodes that `choose` picks, after replaying on an overlay the STOREs and file commands behind them.
///
/// It analyses in a database of its own, so the caller holds no snapshot meanwhile. A replayed STORE can reveal a
/// schema and so renumber the nodes, which is why `choose` is asked again. A chosen STORE gives the rows that it
/// would write. The calling thread needs a stack of [`STACK_BYTES`](crate::STACK_BYTES).
pub fn preview(
    context: &Context,
    text: Arc<str>,
    options: PreviewOptions,
    choose: impl Fn(&Analysis) -> Vec<NodeId>,
) -> Result<Preview, Stopped> {
    let PreviewOptions { limit, cancel, progress, buffers, answers } = options;
    let execution = snout_exec::Options { overwrite: true, cancel, progress, ..Default::default() };
    let db = Database::default();
    let script = Script::new(&db, context.script.clone(), text, context.settings.clone(), answers);
    let mut session =
        Session::open(db, script, context, &buffers, overlay(context, &context.working_folder), execution);
    session.reach(usize::MAX)?;
    session.find_working_folder(&choose(session.analysis()));

    let (mut warnings, mut reads) = (vec![], BTreeSet::new());
    for step in replayed(&session, &choose(session.analysis())) {
        let Some(step) = session.reach(step)? else { break };
        let (inputs, told) = session.replay(&step)?;
        reads.extend(inputs.into_iter().map(|file| file.path));
        warnings.extend(told);
    }

    let (plan, chosen) = (session.plan(), choose(session.analysis()));
    let shown = |&node: &NodeId| stored(&plan[node]).and(plan[node].inputs.first().copied()).unwrap_or(node);
    let nodes: Vec<_> = chosen.iter().map(shown).collect();
    if nodes.is_empty() {
        return Ok(Preview::default());
    }
    let inputs = require_runnable(&session, &nodes)?;
    let is_small = inputs.iter().map(|file| file.size).sum::<u64>() <= SMALL_INPUT;
    let summary = collect(&mut session, &nodes, limit, is_small)?;
    warnings.extend(session.warnings(&summary));
    reads.extend(inputs.into_iter().map(|file| file.path).chain(session.code_files()));

    let plan = session.plan();
    let results = summary.collected.into_iter().zip(chosen).map(|(found, chosen)| Rows {
        alias: plan[found.node].alias.clone(),
        schema: plan[found.node].schema.clone(),
        stored: stored(&plan[chosen]).map(|(path, _)| path.to_owned()),
        trail: trail(&session, &found, &summary.row_counts),
        rows: found.rows,
        truncated: found.truncated,
    });
    Ok(Preview { results: results.collect(), warnings, reads })
}

/// The optimiser bypasses statements, and so loses their counts. An empty result is computed again without it, since
/// only the counts can explain that.
fn collect(session: &mut Session<'_>, nodes: &[NodeId], limit: usize, is_small: bool) -> Result<Summary, Stopped> {
    let targets = || nodes.iter().map(|&node| Target::Collect { node, limit }).collect();
    session.execution.optimise = !is_small;
    let summary = session.execute(targets())?;
    let mut empty = summary.collected.iter().filter(|found| found.rows.is_empty() && !found.truncated);
    if is_small || empty.all(|found| trail(session, found, &summary.row_counts).iter().all(|one| one.rows.is_some())) {
        return Ok(summary);
    }
    session.execution.optimise = false;
    // The rows are known, so running out of time here costs only the counts.
    Ok(session.execute(targets()).unwrap_or(summary))
}
