//! The first rows of some relations, for an editor. Nothing on disk changes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use snout_analysis::{Analysis, Answer, Answers, Database, Script};
use snout_data::{Name, Schema, Tuple};
use snout_exec::{Progress, Summary, Target};
use snout_plan::{Action, NodeId};
use snout_project::{Buffers, Context, Finding};
use snout_udf::{Echo, Transcript};

use crate::code_inputs::files_given_to_code;
use crate::dependencies::{shown, stored};
use crate::examples::{Examples, absent_loads, illustrate};
use crate::replay::{overlay, replayed};
use crate::runnable::{require_runnable, users_code};
use crate::session::Session;
use crate::stopped::{Missing, Stopped};
use crate::trail::{Stage, collected_trail};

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
    pub illustrate: WhenToIllustrate,
    /// Every row is computed, also past the limit, so that the preview fails wherever a run would.
    pub runs_to_the_end: bool,
    /// A job that runs the user's code on a small input computes every row, so that the code need not run again.
    pub finishes_small_jobs_with_code: bool,
    /// Receives what the user's code prints.
    pub printed: Transcript,
    /// The stages of each trail get their time and remarks, as in `snout run --stats`.
    pub with_statistics: bool,
}

/// When example rows take the place of the first rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WhenToIllustrate {
    #[default]
    Never,
    /// Examples stand in for absent data. The preview still asks for a parameter in a LOAD's path, and for the data of a LOAD that has no schema.
    WithoutData,
    Always,
}

#[derive(Debug, Default)]
pub struct Preview {
    /// One for each chosen node, in order.
    pub results: Vec<Rows>,
    pub warnings: Vec<Finding>,
    /// The data, imports, jars and script files on which the rows depend.
    pub reads: BTreeSet<PathBuf>,
    /// The imports and parameter files among them. Only these are read from buffers.
    pub sources: BTreeSet<PathBuf>,
    /// This is set if any of the results are example rows.
    pub examples: Option<Examples>,
    /// Some real rows were not computed.
    pub has_stopped_early: bool,
}

#[derive(Debug)]
pub struct Rows {
    pub alias: Option<Name>,
    pub schema: Option<Schema>,
    pub rows: Vec<Tuple>,
    /// For each example row, whether it derives from a row that was made up. Otherwise it is empty.
    pub made_up: Vec<bool>,
    /// Whether these are example rows, and not the relation's own.
    pub is_example: bool,
    /// Whether the relation has more rows.
    pub truncated: bool,
    /// The path, if the chosen node is a STORE.
    pub stored: Option<String>,
    /// The statements that lead to the rows, in order.
    pub trail: Vec<Stage>,
}

impl Rows {
    fn truncate(&mut self, limit: usize) {
        self.truncated |= self.rows.len() > limit;
        self.rows.truncate(limit);
        self.made_up.truncate(limit);
    }
}

/// How much of each relation is kept and computed. See [`PreviewOptions`].
#[derive(Clone, Copy)]
struct Amount {
    limit: usize,
    runs_to_the_end: bool,
    with_statistics: bool,
    finishes_small_jobs_with_code: bool,
}

/// Computes the nodes that `choose` picks, after replaying on an overlay the STOREs and file commands behind them.
///
/// It analyses in a database of its own, so the caller holds no snapshot meanwhile. A replayed STORE can reveal a
/// schema and so renumber the nodes, which is why `choose` is asked again. A chosen STORE gives the rows that it
/// would write. The calling thread needs a stack of [`STACK_BYTES`](snout_project::STACK_BYTES).
pub fn preview(
    context: &Context,
    text: Arc<str>,
    options: PreviewOptions,
    choose: impl Fn(&Analysis) -> Vec<NodeId>,
) -> Result<Preview, Stopped> {
    let amount = Amount {
        limit: options.limit,
        runs_to_the_end: options.runs_to_the_end,
        finishes_small_jobs_with_code: options.finishes_small_jobs_with_code,
        with_statistics: options.with_statistics,
    };
    let PreviewOptions { cancel, progress, buffers, answers, illustrate: when, printed, .. } = options;
    let execution = snout_exec::Options { cancel, progress, ..Default::default() };
    let mut session = open_on_overlay(context, &buffers, text, answers, execution, printed)?;
    let replayed = replay_earlier_steps(&mut session, when, &choose)?;
    let chosen = choose(session.analysis());
    let Some(last) = chosen.iter().map(|node| session.analysis().statement_of(*node)).max() else {
        return Ok(Preview::default());
    };
    let nodes: Vec<_> = chosen.iter().map(|&node| shown(session.plan(), node)).collect();
    let skipped = session.skipped_commands(last);
    let mut found = rows_or_examples(&mut session, &nodes, when, amount)?;
    for (result, chosen) in found.results.iter_mut().zip(chosen) {
        if let Some((path, _)) = stored(&session.plan()[chosen]) {
            result.stored = Some(path.to_owned());
        }
    }
    found.warnings.splice(..0, replayed.warnings.into_iter().chain(skipped));
    found.reads.extend(replayed.reads);
    found.reads.extend(session.code_files());
    for node in session.plan().upstream(&nodes) {
        found.reads.extend(files_given_to_code(&session.files, &session.plan()[node].operator));
    }
    for answer in session.answers().values() {
        if let Answer::File(file) = answer {
            found.sources.insert(file.path.to_path_buf());
        }
    }
    Ok(found)
}

/// A session in which a STORE or a file command changes nothing on disk.
pub(crate) fn open_on_overlay<'a>(
    context: &'a Context,
    buffers: &'a Buffers,
    text: Arc<str>,
    answers: Answers,
    execution: snout_exec::Options,
    printed: Transcript,
) -> Result<Session<'a>, Stopped> {
    let execution = snout_exec::Options { overwrite: true, ..execution };
    let db = Database::default();
    let script = Script::new(&db, context.script.clone(), text, context.settings.clone(), answers);
    let mut session =
        Session::new(db, script, context, buffers, overlay(context, &context.working_folder), execution).refreshed();
    session.echo = Echo::Into(printed);
    session.reach(usize::MAX)?;
    Ok(session)
}

/// Does the STOREs and file commands that the chosen nodes depend on. The result has only warnings and reads.
pub(crate) fn replay_earlier_steps(
    session: &mut Session<'_>,
    when: WhenToIllustrate,
    choose: &impl Fn(&Analysis) -> Vec<NodeId>,
) -> Result<Preview, Stopped> {
    session.find_working_folder(&choose(session.analysis()));
    let mut done = Preview::default();
    let mut has_skipped_a_store = false;
    for index in replayed(session, &choose(session.analysis())) {
        let Some(step) = session.reach(index)? else { break };
        if let Action::Sink(node) = step.action {
            // A LOAD of this output will find it absent, and get example rows in turn.
            if lack_data(session, when, &[node])[0] {
                has_skipped_a_store = true;
                continue;
            }
            session.use_properties_of(node);
        }
        match session.replay(&step) {
            Ok((inputs, warnings)) => {
                done.reads.extend(inputs.into_iter().map(|file| file.path));
                done.warnings.extend(warnings);
            }
            Err(Stopped::Failed(_)) if has_skipped_a_store && matches!(step.action, Action::Command(_)) => {}
            Err(stopped) => return Err(stopped),
        }
    }
    Ok(done)
}

/// A result for each node, in order: its first rows, or example rows where `when` asks for them.
fn rows_or_examples(
    session: &mut Session<'_>,
    nodes: &[NodeId],
    when: WhenToIllustrate,
    amount: Amount,
) -> Result<Preview, Stopped> {
    let needs_examples = match when {
        WhenToIllustrate::Always => vec![true; nodes.len()],
        _ => lack_data(session, when, nodes),
    };
    let (mut real_nodes, mut example_nodes) = (Vec::new(), Vec::new());
    for (node, needs_examples) in nodes.iter().zip(&needs_examples) {
        if *needs_examples { example_nodes.push(*node) } else { real_nodes.push(*node) }
    }
    let mut found = first_rows(session, &real_nodes, amount)?;
    let Some(&last_example) = example_nodes.last() else { return Ok(found) };

    session.use_properties_of(last_example);
    let illustrated = illustrate(session, &example_nodes)?;
    let mut real = std::mem::take(&mut found.results).into_iter();
    let mut examples = illustrated.results.into_iter();
    for needs_examples in needs_examples {
        found.results.extend(if needs_examples { examples.next() } else { real.next() });
    }
    for result in &mut found.results {
        result.truncate(amount.limit);
    }
    found.warnings.extend(illustrated.warnings);
    found.reads.extend(illustrated.reads);
    found.examples = Some(illustrated.examples);
    Ok(found)
}

/// What a node lacks. A node lacks the greatest of what its inputs lack.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Lack {
    Nothing,
    /// Data that may be made up.
    Data,
    /// Something that the user must be asked for.
    Answer,
}

/// For each node, whether it lacks data that may be made up, and nothing else.
fn lack_data(session: &Session<'_>, when: WhenToIllustrate, nodes: &[NodeId]) -> Vec<bool> {
    if when == WhenToIllustrate::Never {
        return vec![false; nodes.len()];
    }
    let absent = absent_loads(session, nodes);
    let mut lacks = Vec::<Lack>::new();
    for (id, node) in (0..).map(NodeId).zip(&session.plan().nodes) {
        let mut lack = match absent.get(&id) {
            None => Lack::Nothing,
            Some(_) if when == WhenToIllustrate::Always => Lack::Data,
            Some(Missing::Input(_)) if node.schema.is_some() => Lack::Data,
            Some(_) => Lack::Answer,
        };
        for input in node.inputs.iter().chain(&node.scalars) {
            lack = lack.max(lacks[input.0 as usize]);
        }
        lacks.push(lack);
    }
    nodes.iter().map(|node| lacks[node.0 as usize] == Lack::Data).collect()
}

/// Computes each node under the properties that it has in a run.
fn first_rows(session: &mut Session<'_>, nodes: &[NodeId], amount: Amount) -> Result<Preview, Stopped> {
    let (mut all, mut results) = (Preview::default(), BTreeMap::new());
    for (sets, indexes) in session.jobs(nodes.iter().copied().enumerate()) {
        session.properties = session.properties_after(sets);
        let job: Vec<_> = indexes.iter().map(|index| nodes[*index]).collect();
        let found = first_rows_of_job(session, &job, amount)?;
        results.extend(indexes.into_iter().zip(found.results));
        all.warnings.extend(found.warnings);
        all.reads.extend(found.reads);
        all.has_stopped_early |= found.has_stopped_early;
    }
    Ok(Preview { results: results.into_values().collect(), ..all })
}

fn first_rows_of_job(session: &mut Session<'_>, nodes: &[NodeId], mut amount: Amount) -> Result<Preview, Stopped> {
    let inputs = require_runnable(session, session.plan(), nodes)?;
    let is_small = inputs.iter().map(|file| file.size).sum::<u64>() <= SMALL_INPUT;
    if is_small && amount.finishes_small_jobs_with_code {
        let runs_code = |node| users_code(session.analysis(), session.plan(), node).is_some();
        amount.runs_to_the_end |= session.plan().upstream(nodes).into_iter().any(runs_code);
    }
    session.execution.statistics = amount.with_statistics.then(Arc::default);
    let summary = collect(session, nodes, amount, is_small)?;
    let steps = session.execution.statistics.take().map(|statistics| statistics.steps()).unwrap_or_default();
    let has_stopped_early = !amount.runs_to_the_end && summary.collected.iter().any(|found| found.truncated);
    let (plan, warnings) = (session.plan(), session.warnings(&summary));
    let results = summary.collected.into_iter().map(|found| Rows {
        alias: plan[found.node].alias.clone(),
        schema: plan[found.node].schema.clone(),
        stored: None,
        trail: collected_trail(session, &found, &summary.row_counts),
        rows: found.rows,
        made_up: Vec::new(),
        is_example: false,
        truncated: found.truncated,
    });
    let reads = inputs.into_iter().map(|file| file.path).collect();
    let mut results: Vec<Rows> = results.collect();
    for stage in results.iter_mut().flat_map(|result| &mut result.trail) {
        stage.add_statistics(&steps);
    }
    Ok(Preview { results, warnings, reads, has_stopped_early, ..Preview::default() })
}

/// The optimiser bypasses statements, and so loses their counts. An empty result is computed again without it, since
/// only the counts can explain that.
fn collect(session: &mut Session<'_>, nodes: &[NodeId], amount: Amount, is_small: bool) -> Result<Summary, Stopped> {
    let targets = || {
        let mut targets: Vec<_> = nodes.iter().map(|&node| Target::Collect { node, limit: amount.limit }).collect();
        if amount.runs_to_the_end {
            targets.extend(nodes.iter().copied().map(Target::Run));
        }
        targets
    };
    session.execution.optimise = !is_small;
    let summary = session.execute(targets())?;
    if is_small || !has_unexplained_empty_result(session, &summary) {
        return Ok(summary);
    }
    session.execution.optimise = false;
    // The user's code has printed its output once already.
    let echo = std::mem::take(&mut session.echo);
    let counted = session.execute(targets());
    session.echo = echo;
    // The rows are known, so running out of time here costs only the counts.
    Ok(counted.unwrap_or(summary))
}

fn has_unexplained_empty_result(session: &Session<'_>, summary: &Summary) -> bool {
    for found in &summary.collected {
        let is_empty = found.rows.is_empty() && !found.truncated;
        if is_empty && collected_trail(session, found, &summary.row_counts).iter().any(|stage| stage.rows.is_none()) {
            return true;
        }
    }
    false
}
