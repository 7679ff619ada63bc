//! Takes a script from barrier to barrier: analyse, execute what is pending, look at the files again, and go on.

mod commands;
mod early_refusals;
mod outputs;
mod printer;

use std::io::Write;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use snout_analysis::{Answers, Database, Script, Settings};
use snout_exec::{Stored, Summary, Target};
use snout_plan::{Action, NodeId, Step};
use snout_project::{Buffers, Context, Finding};
use snout_storage::Confinement;
use snout_syntax::Diagnostic;

use self::printer::Printer;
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
}

/// Runs a script as `pig -x local` does. The calling thread needs a stack of [`STACK_BYTES`](snout_project::STACK_BYTES).
pub fn run(context: &Context, text: Arc<str>, options: &RunOptions, console: &mut dyn Console) -> Result<(), Stopped> {
    let confinement = if options.unconfined { Confinement::None } else { context.confinement.clone() };
    let files = context.files(&context.working_folder).with_confinement(confinement);
    // In a run, an unset parameter or an absent file is an error, as it is in Pig.
    let settings = Settings { strict: true, known_storage_is_present: true, lints: false, ..context.settings.clone() };
    let (db, buffers) = (Database::default(), Buffers::default());
    let script = Script::new(&db, context.script.clone(), text, settings, Answers::default());
    let mut session = Session::new(db, script, context, &buffers, files, options.execution.clone()).refreshed();
    session.reach(0)?;
    let mut run = Run {
        session,
        out: Printer { console, is_closed: false },
        pending: vec![],
        callers_pending: vec![],
        store_at_once: options.store_at_once,
        warned: FxHashSet::default(),
        warned_revision: None,
    };
    early_refusals::check(&run.session)?;
    run.all_steps()
}

struct Run<'a> {
    session: Session<'a>,
    out: Printer<'a>,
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

impl Run<'_> {
    fn all_steps(&mut self) -> Result<(), Stopped> {
        let mut index = 0;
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
            Action::Dump(node) => self.dump(*node)?,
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
            Action::Command(command) => self.command(step, command)?,
            Action::Illustrate(node) => self.illustrate(step, *node)?,
            Action::Fail(diagnostic) => return Err(Stopped::by_diagnostic(self.session.analysis(), *diagnostic)),
            Action::Call => self.callers_pending.push(std::mem::take(&mut self.pending)),
            Action::Return => self.pending = self.callers_pending.pop().unwrap_or_default(),
            Action::Register(_) | Action::Barrier => {}
        }
        Ok(())
    }

    fn dump(&mut self, node: NodeId) -> Result<(), Stopped> {
        self.session.require_sound(&[node])?;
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
        let bugs = snout_lint::pig_bug_warnings(analysis);
        let mut warnings = Finding::of(analysis, analysis.warnings_about_values().chain(&bugs));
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
            outputs::check(&self.session, &steps)?;
            let summary = self.session.execute(wave.into_iter().map(Target::Run).collect())?;
            self.report(&summary);
        }
        self.pending.clear();
        Ok(())
    }

    fn print(&mut self, step: &Step, line: &str) -> Result<(), Stopped> {
        writeln!(self.out, "{line}").map_err(|error| Stopped::by_output(self.session.analysis(), step, &error))
    }
}
