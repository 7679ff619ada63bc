//! Runs parts of a script for a test, on an overlay, with a plan that the test has edited.

mod likeness;

use std::collections::BTreeSet;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use jiff::tz::TimeZone;
use rustc_hash::FxHashSet;
use salsa::Setter;
use snout_analysis::{Analysis, Answers, Database, Script};
use snout_data::{Schema, Tuple, Unseen};
use snout_exec::{Collected, Stubs, Target};
use snout_paths::split_list;
use snout_plan::{Action, Class, Expr, NodeId, Operator, Plan};
use snout_project::{Buffers, Context, Finding};

use crate::dependencies::{loaded, shown, upstream};
use crate::replay::{overlay, replayed};
use crate::runnable::{called, inputs, require_runnable};
use crate::session::Session;
use crate::stopped::{Refusal, Stopped, span_of};

/// A relation with more rows than this is refused, since all of them are held in memory.
const MOST_ROWS: usize = 1_000_000;
/// How many analyses are kept.
const MOST_SUBJECTS: usize = 64;

/// All that an analysis depends on, but for the files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Subject {
    pub context: Context,
    pub text: Arc<str>,
    /// What is not to be asked, such as the output of a backtick command.
    pub answers: Answers,
}

/// Keeps analyses from one trial to the next. It takes the files not to change meanwhile.
#[derive(Default)]
pub struct Trials {
    db: Option<Database>,
    scripts: Vec<(Subject, Script)>,
}

pub struct Trial<'a> {
    session: Session<'a>,
    /// The data, and the programs of STREAMs, that have been read.
    reads: BTreeSet<PathBuf>,
    pub warnings: Vec<Finding>,
    /// The statements that a row has gone into or come out of, as indexes into [`Analysis::statements`].
    pub reached: BTreeSet<usize>,
}

/// The rows of one relation.
#[derive(Debug, Default)]
pub struct Tried {
    pub schema: Option<Schema>,
    pub rows: Vec<Tuple>,
}

impl Trials {
    /// The calling thread needs a stack of [`STACK_BYTES`](snout_project::STACK_BYTES).
    pub fn with<T, E: From<Stopped>>(
        &mut self,
        subject: &Subject,
        buffers: &Buffers,
        cancel: &Arc<AtomicBool>,
        work: impl FnOnce(&mut Trial<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        let known = self.scripts.iter().rfind(|(known, _)| known == subject).map(|(_, script)| *script);
        // Salsa never reclaims an input, so the whole database goes.
        if self.db.is_none() || known.is_none() && self.scripts.len() == MOST_SUBJECTS {
            *self = Trials { db: Some(Database::default()), scripts: vec![] };
            return self.with(subject, buffers, cancel, work);
        }
        let (db, Subject { context, text, answers }) = (self.db.take().unwrap_or_default(), subject);
        let script = known.unwrap_or_else(|| {
            Script::new(&db, context.script.clone(), text.clone(), context.settings.clone(), answers.clone())
        });
        // The tests share the cores. Without the optimiser every statement has a count of rows.
        let (threads, cancel) = (Some(NonZero::<usize>::MIN), cancel.clone());
        let execution = snout_exec::Options { overwrite: true, optimise: false, threads, cancel, ..Default::default() };
        let mut session =
            Session::new(db, script, context, buffers, overlay(context, &context.working_folder), execution);
        if known.is_none() {
            session.refresh();
            session.reach(usize::MAX)?;
            self.scripts.push((subject.clone(), script));
        }
        let on_disk = session.answers().clone();
        let mut trial = Trial { session, reads: BTreeSet::new(), warnings: vec![], reached: BTreeSet::new() };
        let result = work(&mut trial);
        // Code that was stopped has given answers that must not be kept.
        if trial.session.require_not_cancelled().is_ok() {
            let db = self.db.insert(trial.session.close());
            // The next trial must not see what this one has stored.
            if *script.answers(db) != on_disk {
                let by_code = script.answers(db).clone().into_iter().filter(|(need, _)| need.runs_code());
                script.set_answers(db).to(by_code.chain(on_disk).collect());
            }
        }
        result
    }
}

impl Trial<'_> {
    pub fn analysis(&self) -> &Analysis {
        self.session.analysis()
    }

    /// The zone of a datetime that names none, once every SET is done.
    pub fn zone(&self) -> TimeZone {
        self.session.properties_after(usize::MAX).zone().unwrap_or(TimeZone::UTC)
    }

    /// The data, imports, jars and script files that have been read.
    pub fn reads(&self) -> impl Iterator<Item = PathBuf> {
        self.reads.iter().cloned().chain(self.session.code_files())
    }

    /// A warning for each command, such as `sh`, that a run would execute and a test does not.
    pub fn skipped_commands(&self) -> Vec<Finding> {
        self.session.skipped_commands(usize::MAX)
    }

    /// The local files and folders that the script's LOADs name, whether or not the test gives rows in their place.
    pub fn loaded_paths(&self) -> Vec<PathBuf> {
        let (plan, mut found) = (self.analysis().plan(), vec![]);
        for working_folder in self.session.context.data_folders() {
            let files = overlay(self.session.context, working_folder);
            for (paths, folder) in plan.nodes.iter().filter_map(loaded) {
                for path in split_list(paths) {
                    found.extend(files.glob(path, folder, true).unwrap_or_default());
                }
            }
        }
        found
    }

    /// Refuses a script that Pig would refuse, wherever its mistake is.
    pub fn require_accepted(&self) -> Result<(), Stopped> {
        let (analysis, mut outputs) = (self.analysis(), vec![]);
        for step in &analysis.steps {
            match step.action {
                Action::Fail(diagnostic) => return Err(Stopped::by_diagnostic(analysis, diagnostic)),
                Action::Sink(node) | Action::Dump(node) | Action::Describe { node, .. } => outputs.push(node),
                _ => {}
            }
        }
        let errors: Vec<_> = analysis.faults(&outputs).into_iter().filter(|fault| fault.is_error()).collect();
        if errors.is_empty() { Ok(()) } else { Err(Stopped::by_faults(analysis, errors)) }
    }

    /// Gives all the rows of the nodes that `edit` chooses, or for a STORE those that it would write.
    ///
    /// The STOREs and file commands that they depend on are done first. One of those can reveal a schema and so
    /// change the plan, which `edit` then gets again.
    pub fn run<E: From<Stopped>>(
        &mut self,
        mut edit: impl FnMut(&Analysis, &mut Plan, &mut Stubs) -> Result<Vec<NodeId>, E>,
    ) -> Result<Vec<Tried>, E> {
        let mut chosen = self.session.edit_plan(&mut edit)?;
        self.session.find_working_folder(&chosen);
        let mut edit_again = |session: &mut Session<'_>, chosen: &mut Vec<NodeId>| -> Result<(), E> {
            if !session.has_plan() {
                *chosen = session.edit_plan(&mut edit)?;
            }
            Ok(())
        };
        edit_again(&mut self.session, &mut chosen)?;
        let mut results: Vec<Option<Tried>> = chosen.iter().map(|_| None).collect();
        for index in replayed(&self.session, &chosen) {
            let Some(step) = self.analysis().steps.get(index).cloned() else { break };
            // Each job gets its properties when it starts.
            if matches!(step.action, Action::Set { .. }) {
                continue;
            }
            // The step may remove or replace what an earlier relation reads.
            self.collect(&chosen, step.statement, &mut results)?;
            if let Action::Sink(node) = step.action {
                self.session.use_properties_of(node);
                self.execute(vec![Target::Run(node)])?;
                self.session.refresh();
            } else {
                self.session.replay(&step)?;
            }
            edit_again(&mut self.session, &mut chosen)?;
        }
        self.collect(&chosen, usize::MAX, &mut results)?;
        let results: Vec<Tried> = results.into_iter().flatten().collect();
        self.session.require_distinct_outputs()?;
        self.session.rehearse_stores(&chosen, &results)?;
        Ok(results)
    }

    /// Computes the chosen nodes up to a statement that have no result yet.
    fn collect(&mut self, chosen: &[NodeId], last: usize, results: &mut [Option<Tried>]) -> Result<(), Stopped> {
        let due_statements = self.session.due_statements(chosen);
        let is_due = |(index, _): &(usize, NodeId)| results[*index].is_none() && due_statements[*index] <= last;
        for (sets, indexes) in self.session.jobs(chosen.iter().copied().enumerate().filter(is_due)) {
            self.session.properties = self.session.properties_after(sets);
            let plan = self.session.plan();
            let target = |index: &usize| Target::Collect { node: shown(plan, chosen[*index]), limit: MOST_ROWS };
            let targets = indexes.iter().map(target).collect();
            for (Collected { node, rows, truncated }, index) in self.execute(targets)?.into_iter().zip(indexes) {
                if truncated {
                    let refusal = Refusal::Unsupported(format!("a test can compare no more than {MOST_ROWS} rows"));
                    return Err(refusal.at_span(self.analysis(), span_of(self.analysis(), node), None));
                }
                results[index] = Some(Tried { schema: self.session.plan()[node].schema.clone(), rows });
            }
        }
        Ok(())
    }

    fn execute(&mut self, targets: Vec<Target<'_>>) -> Result<Vec<Collected>, Stopped> {
        let (session, nodes) = (&self.session, targets.iter().map(Target::node).collect::<Vec<_>>());
        let (analysis, plan) = (session.analysis(), session.plan());
        let mut needed = upstream(plan, &nodes, &mut FxHashSet::default());
        needed.sort_unstable();
        let files = match require_runnable(session, plan, &nodes) {
            Err(Stopped::Unsupported(_)) if let Some(unseen) = unseen(session, &needed) => return Err(unseen),
            Err(Stopped::NeedsTrust(_)) | Ok(_) if let Some(absent) = absent_code(session, &needed) => {
                return Err(absent);
            }
            files => files?,
        };
        self.reads.extend(files.into_iter().map(|file| file.path));
        for node in &needed {
            if let Operator::Stream(stream) = &*plan[*node].operator {
                let words = stream.command.split_whitespace().chain(stream.ship.iter().map(String::as_str));
                self.reads
                    .extend(words.map(|word| session.files.working_folder().join(word)).filter(|path| path.is_file()));
            }
        }
        let summary = session.execute(targets)?;
        self.warnings.extend(session.warnings(&summary));

        // A count is absent only where a LIMIT has had enough.
        let has_rows = |node: &NodeId| needed.binary_search(node).is_ok() && summary.row_counts.get(node) != Some(&0);
        for (id, node) in (0..).map(NodeId).zip(&plan.nodes) {
            let is_reached = match *node.operator {
                Operator::Rows(_) => false,
                Operator::Store(_) => node.inputs.iter().any(has_rows),
                _ => has_rows(&id) || needed.binary_search(&id).is_ok() && node.inputs.iter().any(has_rows),
            };
            self.reached.extend(is_reached.then(|| analysis.statement_of(id)));
        }
        Ok(summary.collected)
    }
}

/// A function or loader that is known not to be here, so that starting Java would not help.
fn absent_code(session: &Session<'_>, needed: &[NodeId]) -> Option<Stopped> {
    let analysis = session.analysis();
    let is_hidden = |cause: Unseen| analysis.unseen.iter().any(|(known, _)| **known == cause);
    // The command may give the path of a jar.
    if analysis.unseen.iter().any(|(cause, _)| matches!(**cause, Unseen::Command(_))) {
        return None;
    }
    needed.iter().find_map(|&node| {
        let operator = &*session.plan()[node].operator;
        let absent = |expr: &Expr| called(expr).cloned().filter(|name| is_hidden(Unseen::Function(name.clone())));
        let (name, remedy) = match operator {
            Operator::Load(load) if let Class::User(name) = &load.loader.class => {
                is_hidden(Unseen::Loader(name.clone()))
                    .then(|| (name.clone(), "put its rows under `given`".to_owned()))?
            }
            _ => {
                let mut expressions = operator.expressions().into_iter();
                let name = expressions.find_map(|expr| absent(expr.find(&|part| absent(part).is_some())?))?;
                (name.clone(), format!("write a stub for it, such as `stub.\"{name}\" = {{ returns = … }}`"))
            }
        };
        let refusal = Refusal::Unsupported(format!("`{name}` is not on this machine"));
        Some(refusal.at_span(analysis, span_of(analysis, node), Some(&remedy)))
    })
}

/// The likely cause of a statement that could not be checked.
fn unseen(session: &Session<'_>, needed: &[NodeId]) -> Option<Stopped> {
    let (analysis, plan) = (session.analysis(), session.plan());
    let mut loads = needed.iter().filter_map(|&node| Some((node, loaded(&plan[node])?)));
    let absent_data = || loads.find_map(|(node, (path, folder))| inputs(session, node, path, folder).err());
    absent_code(session, needed).or_else(absent_data).or_else(|| {
        let (node, cause) = needed.iter().find_map(|&node| match &*plan[node].operator {
            Operator::Unchecked(cause) => Some((node, cause)),
            operator => {
                let is_unknown = |part: &Expr| part.kind.is_unchecked();
                Some((
                    node,
                    &**operator.expressions().into_iter().find_map(|expr| expr.find(&is_unknown))?.ty.unseen_cause()?,
                ))
            }
        })?;
        let (what, name, remedy) = match cause {
            Unseen::Function(name) => ("the result of", name, "write a stub for it, with a `schema`"),
            Unseen::Data(name) | Unseen::Loader(name) => ("the columns of", name, "give its rows with a `schema`"),
            Unseen::File(name) | Unseen::Macro(name) => ("what is in", name, "give this relation rows with a `schema`"),
            _ => return None,
        };
        let refusal = Refusal::Unsupported(format!("this needs {what} `{name}`, which snout cannot see"));
        Some(refusal.at_span(analysis, span_of(analysis, node), Some(remedy)))
    })
}
