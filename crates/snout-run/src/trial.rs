//! Runs parts of a script for a test, on an overlay, with a plan that the test has edited.

mod likeness;
mod repeating;
mod unseen;

use std::collections::BTreeSet;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use jiff::tz::TimeZone;
use salsa::Setter;
use snout_analysis::{Analysis, Answers, Database, Script};
use snout_data::{Schema, Tuple};
use snout_exec::{Collected, Stubs, Summary, Target};
use snout_functions::properties::TIME_ZONE;
use snout_paths::split_list;
use snout_plan::{Action, NodeId, Operator, Plan};
use snout_project::{Buffers, Context, Finding};

use self::unseen::{absent_code, unseen_cause};
use crate::dependencies::{loaded, shown};
use crate::properties::zone_named;
use crate::replay::{overlay, replayed};
use crate::runnable::require_runnable;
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
    /// Answers that are fixed in advance, such as the output of a backtick command.
    pub answers: Answers,
}

/// Keeps analyses from one trial to the next. It assumes that the files do not change meanwhile.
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
        let script = match known {
            Some(script) => script,
            None => Script::new(&db, context.script.clone(), text.clone(), context.settings.clone(), answers.clone()),
        };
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

    /// Shows the rows of every node that the trial computes from now on to a watcher.
    pub fn watch_rows(&mut self, watcher: snout_exec::RowWatcher) {
        self.session.execution.watcher = Some(watcher);
    }

    /// The zone of a datetime that names none, once every SET is done.
    pub fn zone(&self) -> TimeZone {
        zone_named(self.analysis().property_at_step(TIME_ZONE, usize::MAX)).unwrap_or(TimeZone::UTC)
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
        self.edit_if_changed(&mut edit, &mut chosen)?;
        let mut results: Vec<Option<Tried>> = Vec::new();
        results.resize_with(chosen.len(), Option::default);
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
            self.edit_if_changed(&mut edit, &mut chosen)?;
        }
        self.collect(&chosen, usize::MAX, &mut results)?;
        let results: Vec<Tried> = results.into_iter().flatten().collect();
        self.session.require_distinct_outputs()?;
        self.session.rehearse_stores(&chosen, &results)?;
        Ok(results)
    }

    /// Edits the plan again if the analysis has changed, which discards the earlier edits.
    fn edit_if_changed<E>(
        &mut self,
        edit: impl FnOnce(&Analysis, &mut Plan, &mut Stubs) -> Result<Vec<NodeId>, E>,
        chosen: &mut Vec<NodeId>,
    ) -> Result<(), E> {
        if !self.session.has_plan() {
            *chosen = self.session.edit_plan(edit)?;
        }
        Ok(())
    }

    /// Computes those chosen nodes that have no result yet and are due by the statement `last`.
    fn collect(&mut self, chosen: &[NodeId], last: usize, results: &mut [Option<Tried>]) -> Result<(), Stopped> {
        let mut due = Vec::new();
        for (index, statement) in self.session.due_statements(chosen).into_iter().enumerate() {
            if results[index].is_none() && statement <= last {
                due.push((index, chosen[index]));
            }
        }
        for (sets, indexes) in self.session.jobs(due) {
            self.session.properties = self.session.properties_after(sets);
            let mut targets = Vec::new();
            for index in &indexes {
                targets.push(Target::Collect { node: shown(self.session.plan(), chosen[*index]), limit: MOST_ROWS });
            }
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
        let session = &self.session;
        let nodes: Vec<_> = targets.iter().map(Target::node).collect();
        let mut needed = session.plan().upstream(&nodes);
        needed.sort_unstable();
        let files = match require_runnable(session, session.plan(), &nodes) {
            Err(Stopped::Unsupported(_)) if let Some(cause) = unseen_cause(session, &needed) => return Err(cause),
            Err(Stopped::NeedsTrust(_)) | Ok(_) if let Some(absent) = absent_code(session, &needed) => {
                return Err(absent);
            }
            files => files?,
        };
        self.reads.extend(files.into_iter().map(|file| file.path));
        self.note_stream_files(&needed);
        let summary = self.session.execute(targets)?;
        self.warnings.extend(self.session.warnings(&summary));
        self.note_reached_statements(&needed, &summary);
        Ok(summary.collected)
    }

    /// Notes the files that the commands of STREAMs name or ship.
    fn note_stream_files(&mut self, needed: &[NodeId]) {
        for node in needed {
            let Operator::Stream(stream) = &*self.session.plan()[*node].operator else { continue };
            for word in stream.command.split_whitespace().chain(stream.ship.iter().map(String::as_str)) {
                let path = self.session.files.working_folder().join(word);
                if path.is_file() {
                    self.reads.insert(path);
                }
            }
        }
    }

    /// `needed` holds the nodes of the job, sorted.
    fn note_reached_statements(&mut self, needed: &[NodeId], summary: &Summary) {
        // A node lacks a count only where a LIMIT has had enough of its rows.
        let has_rows = |node: &NodeId| needed.binary_search(node).is_ok() && summary.row_counts.get(node) != Some(&0);
        for (id, node) in (0..).map(NodeId).zip(&self.session.plan().nodes) {
            let is_reached = match *node.operator {
                Operator::Rows(_) => false,
                Operator::Store(_) => node.inputs.iter().any(has_rows),
                _ => has_rows(&id) || needed.binary_search(&id).is_ok() && node.inputs.iter().any(has_rows),
            };
            if is_reached {
                self.reached.insert(self.session.analysis().statement_of(id));
            }
        }
    }
}
