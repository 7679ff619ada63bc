//! Takes a script from barrier to barrier: analyse, execute what is pending, look at the files again, and go on.

mod commands;
mod early_refusals;
mod outputs;
mod printer;
mod rehearsal;

use std::io::{self, Write};
use std::sync::Arc;

use rustc_hash::FxHashSet;
use snout_analysis::{Analysis, Answers, Database, Script, Settings};
use snout_data::Schema;
use snout_exec::{Collected, Stored, Summary, Target};
use snout_plan::{Action, NodeId, Step};
use snout_project::{Buffers, Context, Finding};
use snout_storage::Confinement;
use snout_syntax::Diagnostic;

use self::printer::Printer;
pub use self::rehearsal::rehearse;
use crate::dependencies;
use crate::session::Session;
use crate::stopped::Stopped;

#[derive(Clone, Debug, Default)]
pub struct RunOptions {
    /// What the script can SET, such as the time zone, is filled in by the run.
    pub execution: snout_exec::Options,
    /// Files outside the project may be deleted, moved and overwritten, and a STORE may replace any folder but an input.
    pub unconfined: bool,
    /// Each STORE runs at once, as under Pig's `-no_multiquery`.
    pub store_at_once: bool,
}

/// Receives what a run prints. The bytes that are written to it are Pig's standard output.
pub trait Console: Write + Send {
    /// Tells what a batch stored, and what Pig would have kept quiet about.
    fn report(&mut self, stored: &[Stored], warnings: &[Finding]);

    /// The columns that a table must fit in, if there is a limit.
    fn width(&self) -> Option<usize> {
        None
    }

    /// How many rows a DUMP hands to [`Console::show`]. Without a limit, a DUMP writes every row as Pig does.
    fn rows_to_show(&self) -> Option<usize> {
        None
    }

    fn show(&mut self, _schema: Option<&Schema>, _first: &Collected) -> io::Result<()> {
        Ok(())
    }

    /// Tells what the run turns to next.
    fn begin(&mut self, _work: Work) {}
}

/// The kinds of work whose failures have different exit statuses in Pig.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Work {
    Storing,
    Command,
    #[default]
    Other,
}

/// If `false`, a DUMP writes its rows as Pig does even where the console would show a table.
const DUMP_TABLE: &str = "snout.dump.table";

/// Runs a script as `pig -x local` does. The calling thread needs a stack of [`STACK_BYTES`](snout_project::STACK_BYTES).
pub fn run(context: &Context, text: Arc<str>, options: &RunOptions, console: &mut dyn Console) -> Result<(), Stopped> {
    run_whole(&mut open_for_running(context, &Buffers::default(), text, options), options, console)
}

pub(crate) fn run_whole(
    session: &mut Session<'_>,
    options: &RunOptions,
    console: &mut dyn Console,
) -> Result<(), Stopped> {
    session.reach(0)?;
    early_refusals::check(session)?;
    Run::new(session, options.store_at_once, console).all_steps(0)
}

pub(crate) fn open_for_running<'a>(
    context: &'a Context,
    buffers: &'a Buffers,
    text: Arc<str>,
    options: &RunOptions,
) -> Session<'a> {
    let confinement = if options.unconfined { Confinement::None } else { context.confinement.clone() };
    let files = context.files(&context.working_folder).with_confinement(confinement);
    // In a run, an unset parameter or an absent file is an error, as it is in Pig.
    let settings = Settings { strict: true, known_storage_is_present: true, lints: false, ..context.settings.clone() };
    let db = Database::default();
    let script = Script::new(&db, context.script.clone(), text, settings, Answers::default());
    Session::new(db, script, context, buffers, files, options.execution.clone()).refreshed()
}

/// Runs the steps from `first` on as Grunt's prompt does, with each STORE at once. `known` warnings are not shown.
pub(crate) fn run_from(
    session: &mut Session<'_>,
    first: usize,
    known: FxHashSet<Diagnostic>,
    console: &mut dyn Console,
) -> Result<(), Stopped> {
    let mut run = Run { warned: known, ..Run::new(session, true, console) };
    run.warn_about_values();
    run.all_steps(first)
}

/// The warnings that analysis has about the rows that the script will give.
pub(crate) fn warnings_about_rows(analysis: &Analysis) -> Vec<Diagnostic> {
    let mut warnings: Vec<Diagnostic> = analysis.warnings_about_values().cloned().collect();
    warnings.extend(snout_lint::pig_bug_warnings(analysis));
    warnings
}

struct Run<'r, 'a> {
    session: &'r mut Session<'a>,
    out: Printer<'r>,
    /// The steps of the STOREs that wait for a barrier. Node ids would not outlast a new analysis.
    pending: Vec<usize>,
    /// The pending STOREs of each script that has called another with `exec`.
    callers_pending: Vec<Vec<usize>>,
    store_at_once: bool,
    /// Each job that reads an input meets the same bad values in it, and each warning is shown only once.
    warned: FxHashSet<Diagnostic>,
    /// The revision of the analysis whose warnings have been reported.
    warned_revision: Option<usize>,
}

impl<'r, 'a> Run<'r, 'a> {
    fn new(session: &'r mut Session<'a>, store_at_once: bool, console: &'r mut dyn Console) -> Run<'r, 'a> {
        Run {
            session,
            out: Printer { console, is_closed: false },
            pending: vec![],
            callers_pending: vec![],
            store_at_once,
            warned: FxHashSet::default(),
            warned_revision: None,
        }
    }

    fn all_steps(&mut self, mut index: usize) -> Result<(), Stopped> {
        while let Some(step) = self.session.reach(index)? {
            self.warn_about_values();
            if step.is_barrier() && !self.pending.is_empty() {
                // What is stored may change this very step, so it is looked up again.
                self.flush()?;
                self.session.refresh();
                continue;
            }
            self.session.pass(&step);
            self.step(index, &step)?;
            index += 1;
        }
        self.flush()
    }

    fn step(&mut self, index: usize, step: &Step) -> Result<(), Stopped> {
        match &step.action {
            Action::Sink(_) => {
                self.pending.push(index);
                if self.store_at_once || !self.session.properties.of_job().is_multiquery() {
                    self.flush()?;
                    self.session.refresh();
                }
            }
            Action::Dump(node) => self.dump(step, *node)?,
            Action::Describe { node, line } => self.describe(step, *node, line)?,
            Action::Explain { node, out, .. } => {
                let nodes = match node {
                    Some(node) => vec![*node],
                    None => self.pending_nodes(),
                };
                self.explain(step, &nodes, out.as_deref())?;
            }
            Action::Set { key: Some(key), value: Some(value) } => self.session.properties.set(key, value),
            Action::Set { key, .. } => {
                for line in self.session.properties.show(key.as_deref()) {
                    self.print(step, &line)?;
                }
            }
            Action::Command(command) => self.during(Work::Command, |run| run.command(step, command))?,
            Action::Illustrate(node) => self.illustrate(step, *node)?,
            Action::Fail(diagnostic) => return Err(Stopped::by_diagnostic(self.session.analysis(), *diagnostic)),
            Action::Call => self.callers_pending.push(std::mem::take(&mut self.pending)),
            Action::Return => self.pending = self.callers_pending.pop().unwrap_or_default(),
            Action::Register(_) | Action::Barrier => {}
        }
        Ok(())
    }

    /// After a failure, the console still knows the work that failed.
    fn during<T>(&mut self, work: Work, action: impl FnOnce(&mut Self) -> Result<T, Stopped>) -> Result<T, Stopped> {
        self.out.console.begin(work);
        let result = action(self)?;
        self.out.console.begin(Work::Other);
        Ok(result)
    }

    fn dump(&mut self, step: &Step, node: NodeId) -> Result<(), Stopped> {
        self.session.require_sound(&[node])?;
        if let Some(limit) = self.out.console.rows_to_show()
            && self.session.properties.of_job().get(DUMP_TABLE) != Some("false")
        {
            let summary = self.session.execute(vec![Target::Collect { node, limit }])?;
            let analysis = self.session.analysis();
            let shown = self.out.console.show(analysis.schema(node), &summary.collected[0]);
            shown.map_err(|error| Stopped::by_output(analysis, step, &error))?;
            self.report(&summary);
            return Ok(());
        }
        if !self.out.is_closed {
            // The executor writes to the console itself, so that it stops as soon as nobody reads.
            match self.session.execute(vec![Target::Dump { node, out: self.out.console }]) {
                Ok(summary) => self.report(&summary),
                Err(Stopped::ClosedPipe) => self.out.is_closed = true,
                Err(stopped) => return Err(stopped),
            }
        }
        Ok(())
    }

    /// Reports what analysis knows to spoil the rows. A backtick or a STORE may have revealed more of it.
    fn warn_about_values(&mut self) {
        if self.warned_revision.replace(self.session.revision()) == Some(self.session.revision()) {
            return;
        }
        let analysis = self.session.analysis();
        let mut warnings = Finding::of(analysis, &warnings_about_rows(analysis));
        warnings.retain(|warning| self.warned.insert(warning.diagnostic.clone()));
        if !warnings.is_empty() {
            self.out.console.report(&[], &warnings);
        }
    }

    fn report(&mut self, summary: &Summary) {
        let mut warnings = self.session.warnings(summary);
        warnings.retain(|warning| self.warned.insert(warning.diagnostic.clone()));
        self.out.console.report(&summary.stored, &warnings);
    }

    fn pending_steps(&self) -> impl Iterator<Item = &Step> {
        self.pending.iter().filter_map(|index| self.session.analysis().steps.get(*index))
    }

    fn pending_nodes(&self) -> Vec<NodeId> {
        self.pending_steps().filter_map(Step::output).collect()
    }

    /// Runs the pending sinks together, except that a LOAD waits for the STORE that it reads.
    fn flush(&mut self) -> Result<(), Stopped> {
        let nodes = self.pending_nodes();
        if nodes.is_empty() {
            return Ok(());
        }
        self.session.require_sound(&nodes)?;
        let mut steps = self.pending_steps().cloned().collect::<Vec<_>>().into_iter();
        for wave in dependencies::waves(self.session.plan(), &nodes, &self.session.files) {
            let steps: Vec<Step> = steps.by_ref().take(wave.len()).collect();
            outputs::check(self.session, &steps)?;
            let targets = wave.into_iter().map(Target::Run).collect();
            let summary = self.during(Work::Storing, |run| run.session.execute(targets))?;
            self.report(&summary);
        }
        self.pending.clear();
        Ok(())
    }

    fn print(&mut self, step: &Step, line: &str) -> Result<(), Stopped> {
        writeln!(self.out, "{line}").map_err(|error| Stopped::by_output(self.session.analysis(), step, &error))
    }
}
