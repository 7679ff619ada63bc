//! One attempt at one test: choose the nodes that it is about, compute them, and collect the outcome.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use jiff::tz::TimeZone;
use snout_analysis::Analysis;
use snout_plan::{NodeId, Step};
use snout_project::{Finding, Workspace};
use snout_run::{Stopped, Trial, Tried};
use snout_syntax::Code;

use super::Halt;
use super::giving::delimiter;
use super::names::{Side, resolve};
use super::snippets::Snippets;
use super::subject::CALL_FILE;
use crate::coverage::Probes;
use crate::format::invalid;
use crate::values::{ValueReader, columns, first_unseen};
use crate::{Case, Mistake, Outcome, Relation, RunOptions, Setup, Word};

pub(super) struct Attempt<'a> {
    pub(super) workspace: &'a Workspace,
    pub(super) options: &'a RunOptions,
    pub(super) snippets: &'a mut Snippets,
    pub(super) case: Case<'a>,
    /// The test's keys on top of its file's.
    pub(super) setup: Arc<Setup>,
    pub(super) reader: ValueReader,
    pub(super) probes: Probes,
    /// The LOAD statements that have been given rows.
    pub(super) given_loads: Vec<usize>,
    /// A stub sets this when it fails a job because it has no case for its arguments.
    pub(super) stub_had_no_case: Arc<AtomicBool>,
    pub(super) outcome: Outcome,
}

impl<'a> Attempt<'a> {
    pub(super) fn new(
        workspace: &'a Workspace,
        options: &'a RunOptions,
        snippets: &'a mut Snippets,
        case: Case<'a>,
    ) -> Attempt<'a> {
        Attempt {
            workspace,
            options,
            snippets,
            case,
            setup: case.test.setup.over(&case.file.fixture.shared).into(),
            reader: ValueReader { zone: TimeZone::UTC },
            probes: Probes::default(),
            given_loads: vec![],
            stub_had_no_case: Arc::default(),
            outcome: Outcome::default(),
        }
    }

    pub(super) fn side(&self) -> Side {
        if self.setup.call.is_some() { Side::GivenToMacro } else { Side::Given }
    }

    pub(super) fn run(&mut self, trial: &mut Trial<'_>) -> Result<(), Halt> {
        if self.options.coverage {
            trial.watch_rows(self.probes.column_watcher());
        }
        let test = self.case.test;
        if let Some(fails) = &test.fails {
            return self.run_to_failure(trial, fails);
        }
        if let Some(mistake) = self.expects_nothing() {
            if self.options.update {
                let results = self.compute(trial, None)?;
                let nodes = self.outputs(trial.analysis());
                self.record(trial.analysis(), &nodes, &results);
            }
            return Err(mistake.into());
        }
        let results = self.compute(trial, None)?;
        let nodes = self.chosen(trial.analysis(), &mut vec![]);
        for ((expect, node), tried) in test.expect.iter().zip(nodes).zip(&results) {
            self.judge(expect, trial.analysis(), node, tried);
        }
        Ok(())
    }

    /// Each output is computed alone, so that an output which lacks its data does not mask the failure of another.
    fn run_to_failure(&mut self, trial: &mut Trial<'_>, wanted: &Word) -> Result<(), Halt> {
        let mut first_obstacle = None;
        for index in 0..self.chosen(trial.analysis(), &mut vec![]).len().max(1) {
            let Err(halt) = self.compute(trial, Some(index)) else { continue };
            match &halt {
                Halt::Stopped(Stopped::Failed(findings)) => {
                    if findings.iter().any(|finding| says(finding, &wanted.value)) {
                        return Ok(());
                    }
                    let message = format!("the script fails, but does not say `{}`", wanted.value);
                    self.fail(&Mistake::error(Code::WrongFailure, wanted.at, message), None);
                    return Err(halt);
                }
                // A missing input or parameter is the expected failure only if the test names it.
                Halt::Stopped(Stopped::Needs(_, finding))
                    if !wanted.value.is_empty() && says(finding, &wanted.value) =>
                {
                    return Ok(());
                }
                Halt::Stopped(Stopped::Needs(..) | Stopped::Unsupported(_)) => {
                    first_obstacle.get_or_insert(halt);
                }
                _ => return Err(halt),
            }
        }
        if let Some(obstacle) = first_obstacle {
            return Err(obstacle);
        }
        self.fail(&Mistake::error(Code::NoFailure, wanted.at, "the script does not fail"), None);
        Ok(())
    }

    /// Computes the chosen nodes, or just the one with this index.
    fn compute(&mut self, trial: &mut Trial<'_>, only: Option<usize>) -> Result<Vec<Tried>, Halt> {
        trial.require_accepted()?;
        self.stub_had_no_case.store(false, Relaxed);
        let result = trial.run(|analysis, plan, stubs| {
            let mut mistakes = self.edit(analysis, plan, stubs);
            let chosen = self.chosen(analysis, &mut mistakes);
            if !mistakes.is_empty() {
                return Err(Halt::Mistakes(mistakes));
            }
            match only {
                Some(index) => Ok(Vec::from_iter(chosen.get(index).copied())),
                None => Ok(chosen),
            }
        });
        match result {
            Err(Halt::Stopped(Stopped::Failed(findings))) if self.stub_had_no_case.load(Relaxed) => {
                Err(Halt::StubHasNoCase(findings))
            }
            result => result,
        }
    }

    /// The node of each expectation, or else the outputs of the script or macro.
    fn chosen(&self, analysis: &Analysis, mistakes: &mut Vec<Mistake>) -> Vec<NodeId> {
        if self.case.test.expect.is_empty() {
            return self.outputs(analysis);
        }
        let mut nodes = Vec::new();
        for expect in &self.case.test.expect {
            match resolve(analysis, &expect.key, Side::Expected) {
                Ok(found) => nodes.push(found[0].node),
                Err(mistake) => mistakes.push(mistake),
            }
        }
        nodes
    }

    /// What the script or macro stores and dumps. If that is nothing, it is the macro's relations, or those of the
    /// script's relations that nothing reads.
    fn outputs(&self, analysis: &Analysis) -> Vec<NodeId> {
        let start = call_under_test(analysis).unwrap_or(0);
        let is_under_test = |node: &NodeId| analysis.statement_of(*node) >= start;
        let outputs: Vec<_> = analysis.steps.iter().filter_map(Step::output).filter(is_under_test).collect();
        if !outputs.is_empty() {
            return outputs;
        }
        let mut relations = Vec::new();
        for (_, node) in &analysis.relations {
            if is_under_test(node) && (self.setup.call.is_some() || !is_read(analysis, *node)) {
                relations.push(*node);
            }
        }
        relations
    }

    fn expects_nothing(&self) -> Option<Mistake> {
        let test = self.case.test;
        if !test.expect.is_empty() || test.fails.is_some() {
            return None;
        }
        let note = "add `expect.ALIAS = […]` or `fails`, or have `snout test --update` record what the script gives";
        Some(invalid(test.name.at, "this test expects nothing").note(note))
    }

    /// The mistakes that show without running anything.
    pub(super) fn check(&mut self, analysis: &Analysis) -> Vec<Mistake> {
        let mut mistakes = self.edit(analysis, &mut analysis.plan(), &mut Default::default());
        mistakes.extend(self.expects_nothing());
        mistakes.extend(self.unused_parameters(analysis));
        for expect in &self.case.test.expect {
            match self.mistakes_in_rows(analysis, expect) {
                Ok(in_rows) => mistakes.extend(in_rows),
                Err(mistake) => mistakes.push(mistake),
            }
        }
        mistakes
    }

    /// Fails if the relation or the row file cannot be found.
    fn mistakes_in_rows(&mut self, analysis: &Analysis, expect: &Relation) -> Result<Vec<Mistake>, Mistake> {
        let node = resolve(analysis, &expect.key, Side::Expected)?[0].node;
        let Some(rows) = &expect.rows else { return Ok(vec![]) };
        let columns = columns(analysis.schema(node));
        let read = self.read(rows, columns, delimiter(analysis, node))?;
        match columns {
            Some(columns) if first_unseen(columns).is_none() => Ok(read.into_mistakes()),
            // The columns may be known only once the script has stored something.
            _ => Ok(vec![]),
        }
    }

    /// Adds the trial's files, warnings and coverage to the outcome.
    pub(super) fn collect_from(&mut self, trial: &mut Trial<'_>) {
        self.outcome.reads.extend(trial.reads());
        if self.options.update {
            self.outcome.update.inputs.extend(trial.reads());
        }
        self.outcome.skipped_commands = trial.skipped_commands();
        for unused in self.unused_parameters(trial.analysis()) {
            self.outcome.warnings.push(self.case.file.finding(&unused));
        }
        self.outcome.warnings.append(&mut trial.warnings);
        if self.options.coverage {
            trial.reached.extend(&self.given_loads);
            self.outcome.coverage = std::mem::take(&mut self.probes).coverage(trial.analysis(), &trial.reached);
        }
    }
}

/// The index of the statement that a test has added to call its macro.
fn call_under_test(analysis: &Analysis) -> Option<usize> {
    analysis.statements.iter().rposition(|placed| {
        placed.call.is_none() && analysis.files[placed.span().file.0 as usize].path.as_os_str() == CALL_FILE
    })
}

fn is_read(analysis: &Analysis, node: NodeId) -> bool {
    analysis.nodes().any(|reader| analysis.inputs(reader).any(|input| input == node))
}

/// Whether the text of a test's `fails` is a finding's code or Pig's error number, or is in its message or notes.
fn says(finding: &Finding, text: &str) -> bool {
    let diagnostic = &finding.diagnostic;
    diagnostic.code.name() == text
        || diagnostic.pig_error.is_some_and(|number| format!("ERROR {number}") == text)
        || diagnostic.message.contains(text)
        || diagnostic.notes.iter().any(|note| note.contains(text))
}
