//! The first rows of some relations, for an editor. Nothing on disk changes.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rustc_hash::FxHashSet;
use snout_analysis::{Action, Analysis, Answers, Database, Placed, Script, Step};
use snout_data::{Hidden, Name, Schema, Tuple};
use snout_exec::Target;
use snout_plan::{NodeId, Operator};
use snout_storage::FileSystem;

use super::commands::Kind;
use super::dependencies::{Footprint, loaded, stored, upstream};
use super::session::Session;
use super::stopped::{Refusal, Stopped};
use crate::{Buffers, Context, Finding};

#[derive(Clone, Debug, Default)]
pub struct PreviewOptions {
    /// The most rows that are given for each relation.
    pub limit: usize,
    /// Setting it ends the preview with [`Stopped::Cancelled`].
    pub cancel: Arc<AtomicBool>,
    pub buffers: Buffers,
    /// What the caller's database knows already, so that no backtick command runs again.
    pub answers: Answers,
}

#[derive(Debug, Default)]
pub struct Preview {
    /// One for each chosen node, in order.
    pub results: Vec<Rows>,
    pub warnings: Vec<Finding>,
}

#[derive(Debug)]
pub struct Rows {
    pub alias: Option<Name>,
    pub schema: Option<Schema>,
    pub rows: Vec<Tuple>,
    /// Whether the relation has more rows.
    pub truncated: bool,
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
    let PreviewOptions { limit, cancel, buffers, answers } = options;
    let overlay = |folder| FileSystem::overlay(folder).with_mappings(context.mappings.clone());
    let execution = snout_exec::Options { overwrite: true, cancel, ..Default::default() };
    let db = Database::default();
    let script = Script::new(&db, context.script.clone(), text, context.settings.clone(), answers);
    let mut session = Session::open(db, script, context, &buffers, overlay(&*context.working_folder), execution);
    session.reach(usize::MAX)?;
    let chosen = choose(session.analysis());
    if let Some(files) = likeliest(&session, &chosen, context.data_folders().map(overlay)) {
        session.files = files;
        session.refresh();
    }

    let mut warnings = vec![];
    for step in replayed(&session, &choose(session.analysis())) {
        let Some(step) = session.reach(step)? else { break };
        match &step.action {
            Action::Set { key: Some(key), value: Some(value) } => session.properties.set(key, value),
            Action::Command { keyword, words } => session.file_command(&step, keyword, words, &mut io::sink())?,
            Action::Sink(node) => {
                require_runnable(&session, &[*node])?;
                let summary = session.execute(vec![Target::Run(*node)])?;
                warnings.extend(session.warnings(&summary));
                session.refresh();
            }
            _ => {}
        }
    }

    let plan = session.plan();
    let shown = |node: NodeId| stored(&plan[node]).and(plan[node].inputs.first().copied()).unwrap_or(node);
    let nodes: Vec<_> = choose(session.analysis()).into_iter().map(shown).collect();
    if nodes.is_empty() {
        return Ok(Preview::default());
    }
    require_runnable(&session, &nodes)?;
    let summary = session.execute(nodes.iter().map(|&node| Target::Collect { node, limit }).collect())?;
    warnings.extend(session.warnings(&summary));
    let results = summary.collected.into_iter().map(|found| {
        let node = &plan[found.node];
        Rows { alias: node.alias.clone(), schema: node.schema.clone(), rows: found.rows, truncated: found.truncated }
    });
    Ok(Preview { results: results.collect(), warnings })
}

/// The first of the working folders from which the most inputs are found.
fn likeliest(
    session: &Session<'_>,
    chosen: &[NodeId],
    candidates: impl Iterator<Item = FileSystem>,
) -> Option<FileSystem> {
    // What the chosen nodes read may itself be stored from other inputs, so all earlier LOADs have a say.
    let earlier = &session.plan().nodes[..=chosen.iter().max()?.0 as usize];
    let loads: FxHashSet<_> = earlier.iter().filter_map(loaded).collect();
    candidates.min_by_key(|files| loads.iter().filter(|(path, folder)| files.inputs(path, *folder).is_err()).count())
}

/// The indexes of the earlier steps that the chosen nodes depend on, in order.
fn replayed(session: &Session<'_>, chosen: &[NodeId]) -> Vec<usize> {
    let (analysis, plan) = (session.analysis(), session.plan());
    let last = chosen.iter().map(|node| analysis.statement_of(*node)).max().unwrap_or_default();
    let (mut read, mut seen) = (Footprint::new(session.files.working_folder()), FxHashSet::default());
    let mut follow = |nodes: &[NodeId], read: &mut Footprint<'_>| {
        upstream(plan, nodes, &mut seen)
            .into_iter()
            .filter_map(|node| loaded(&plan[node]))
            .for_each(|(path, folder)| read.add(path, folder));
    };
    follow(chosen, &mut read);

    let mut wanted = |Step { action, origin, .. }: &Step| match action {
        Action::Set { .. } => true,
        Action::Sink(node) if stored(&plan[*node]).is_some_and(|(path, folder)| read.touches(path, folder)) => {
            follow(&[*node], &mut read);
            true
        }
        Action::Command { keyword, words } if Kind::of(keyword) == Kind::Files && changes_files(keyword, words) => {
            let paths = || words.iter().filter(|word| !word.starts_with('-'));
            let folder = origin.folder.as_deref();
            // What is moved or copied into a path that is read is itself read.
            paths().any(|path| read.touches(path, folder)) && {
                paths().for_each(|path| read.add(path, folder));
                true
            }
        }
        _ => false,
    };
    let earlier = analysis.steps.iter().enumerate().filter(|(_, step)| step.statement < last);
    let mut steps: Vec<_> = earlier.rev().filter(|(_, step)| wanted(step)).map(|(index, _)| index).collect();
    steps.reverse();
    steps
}

fn changes_files(keyword: &str, words: &[Name]) -> bool {
    let command = words.first().filter(|_| keyword == "fs").map_or(keyword, |word| word.trim_start_matches('-'));
    !["cat", "cd", "count", "du", "ls", "lsr", "pwd", "stat", "tail", "test", "text"].contains(&command)
}

/// Unlike a run, a preview minds only the gaps, mistakes and user's code in the statements that it needs.
fn require_runnable(session: &Session<'_>, nodes: &[NodeId]) -> Result<(), Stopped> {
    session.require_sound(nodes)?;
    let analysis = session.analysis();
    for node in upstream(session.plan(), nodes, &mut FxHashSet::default()) {
        let statement = &analysis.statements[analysis.statement_of(node)];
        let refusal = match analysis.gap_in(statement.text()).as_deref() {
            Some(Hidden::Command(line)) => {
                Refusal::NeedsTrust(format!("this needs the output of the command `{line}`"))
            }
            Some(Hidden::Parameter(name)) => {
                Refusal::Failed(format!("the parameter `{name}` has no value; set it under `[params]` in snout.toml"))
            }
            Some(_) => Refusal::Failed("this template must be filled in before the statement can run".into()),
            None => match users_code(statement, &session.plan()[node].operator).filter(|_| !session.context.trust) {
                Some(code) => Refusal::NeedsTrust(format!("this would run `{code}`")),
                None => continue,
            },
        };
        return Err(refusal.at_span(analysis, statement.span(), None));
    }
    Ok(())
}

/// The command or class of the user's that a node would run.
fn users_code<'a>(statement: &'a Placed, operator: &'a Operator) -> Option<&'a str> {
    if let Operator::Stream(stream) = operator {
        return Some(&stream.command);
    }
    statement.checked.as_ref()?.references.iter().find_map(|reference| match &reference.target {
        snout_analysis::Target::UserFunction(class) | snout_analysis::Target::UserStorage(class) => {
            Some(class.as_str())
        }
        _ => None,
    })
}
