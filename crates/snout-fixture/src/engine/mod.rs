//! Takes one test through its stages: have the script analysed, edit its plan, run that, and judge the rows.

mod giving;
mod judging;
pub(crate) mod names;
mod snippets;
pub(crate) mod stubs;
mod subject;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use jiff::tz::TimeZone;
use names::{Side, resolve};
use snippets::Snippets;
use snout_analysis::Analysis;
use snout_plan::NodeId;
use snout_project::{Finding, Workspace};
use snout_run::{Missing, Stopped, Subject, Trial, Trials};
use snout_syntax::Code;

use crate::coverage::Probes;
use crate::format::{invalid, key_text};
use crate::values::{Reader, columns};
use crate::{Case, Failure, Mistake, Outcome, Rows, RunOptions, Setup, Status, Word};

/// The code of a mistake that may go away once the user's code has been asked.
const NEEDS_TRUST: Code = Code::NeedsTrust;

/// What one thread keeps from test to test.
pub(crate) struct Engine<'a> {
    workspace: &'a Workspace,
    options: &'a RunOptions,
    trials: Trials,
    snippets: Snippets,
}

/// One attempt at one test.
struct Job<'a> {
    workspace: &'a Workspace,
    options: &'a RunOptions,
    snippets: &'a mut Snippets,
    case: Case<'a>,
    /// The test's keys on top of its file's.
    setup: Arc<Setup>,
    reader: Reader,
    probes: Probes,
    /// The LOAD statements that have been given rows.
    given_loads: Vec<usize>,
    outcome: Outcome,
}

/// What ends a test before its rows are judged.
enum Halt {
    Mistakes(Vec<Mistake>),
    Misconfigured(Box<Finding>),
    Stopped(Stopped),
}

impl From<Mistake> for Halt {
    fn from(mistake: Mistake) -> Halt {
        Halt::Mistakes(vec![mistake])
    }
}

impl From<Stopped> for Halt {
    fn from(stopped: Stopped) -> Halt {
        Halt::Stopped(stopped)
    }
}

impl Case<'_> {
    pub(crate) fn failure(&self, mistake: &Mistake) -> Failure {
        Failure { finding: self.file.finding(mistake), at: mistake.at, diff: None }
    }

    fn expects_nothing(&self) -> Option<Mistake> {
        let mistake = invalid(self.test.name.at, "this test expects nothing");
        let note = "add `expect.ALIAS = […]` or `fails`, or have `snout test --update` record what the script gives";
        (self.test.expect.is_empty() && self.test.fails.is_none()).then(|| mistake.note(note))
    }
}

impl<'a> Engine<'a> {
    pub(crate) fn new(workspace: &'a Workspace, options: &'a RunOptions) -> Engine<'a> {
        Engine { workspace, options, trials: Trials::default(), snippets: Snippets::default() }
    }

    /// The user's code is started only by a test that has failed for want of it.
    pub(crate) fn run(&mut self, case: Case<'_>, cancel: &Arc<AtomicBool>) -> Outcome {
        let mut attempt = |trust| self.attempt(case, trust, cancel, |job, trial| job.run(trial)).0;
        match attempt(false) {
            outcome if outcome.status != Status::NeedsTrust || !self.workspace.options().trust => outcome,
            _ => match self.attempt(case, true, cancel, |job, trial| job.run(trial)).0 {
                outcome if outcome.status == Status::NeedsTrust => Outcome { status: Status::Invalid, ..outcome },
                outcome => outcome,
            },
        }
    }

    /// What is wrong with a test, as far as that shows without running anything.
    pub(crate) fn check(&mut self, case: Case<'_>, reads: &mut BTreeSet<PathBuf>) -> Vec<Mistake> {
        let (outcome, mut mistakes) = self.attempt(case, false, &Arc::default(), |job, trial| job.check(trial));
        reads.extend(outcome.reads);
        mistakes.retain(|mistake| mistake.code != NEEDS_TRUST);
        mistakes
    }

    /// The files and folders that a test takes in, as far as that shows without running anything.
    pub(crate) fn inputs(&mut self, case: Case<'_>) -> BTreeSet<PathBuf> {
        let (outcome, _) = self.attempt(case, false, &Arc::default(), |job, trial| {
            // This opens the row files of `given` and of the stubs.
            job.edit(trial.analysis(), &mut trial.analysis().plan(), &mut Default::default());
            // A path such as `.`, which holds the fixture itself, only fills a parameter whose rows are given.
            let is_data = |path: &PathBuf| !case.file.source.path.starts_with(path);
            job.outcome.reads.extend(trial.loaded_paths().into_iter().filter(is_data));
            Ok(())
        });
        let mut inputs = outcome.reads;
        // A test with a mistake does not get as far as opening its files.
        for given in case.test.setup.given.iter().chain(&case.file.fixture.shared.given) {
            if let Some(Rows::File(named)) = &given.rows {
                inputs.insert(case.file.beside(&named.path.value));
            }
        }
        inputs
    }

    /// Lends the analysis that a test would have, or the nearest to it that its mistakes allow.
    pub(crate) fn analysed<T>(&mut self, case: Case<'_>, look: impl FnOnce(&Analysis) -> T) -> Option<T> {
        let (mut job, trials) = self.job(case);
        let (cancel, mut subject) = (Arc::default(), job.plain_subject(false).ok()?);
        _ = job.arrange(trials, &cancel, &mut subject);
        trials.with(&subject, &job.options.buffers, &cancel, |trial| Ok::<_, Stopped>(look(trial.analysis()))).ok()
    }

    fn job<'j>(&'j mut self, case: Case<'j>) -> (Job<'j>, &'j mut Trials) {
        let job = Job {
            workspace: self.workspace,
            options: self.options,
            snippets: &mut self.snippets,
            case,
            setup: case.test.setup.over(&case.file.fixture.shared).into(),
            reader: Reader { zone: TimeZone::UTC },
            probes: Probes::default(),
            given_loads: vec![],
            outcome: Outcome::default(),
        };
        (job, &mut self.trials)
    }

    /// Gives the outcome, and the mistakes in the fixture that it holds.
    fn attempt(
        &mut self,
        case: Case<'_>,
        trust: bool,
        cancel: &Arc<AtomicBool>,
        work: impl FnOnce(&mut Job<'_>, &mut Trial<'_>) -> Result<(), Halt>,
    ) -> (Outcome, Vec<Mistake>) {
        let (mut job, trials) = self.job(case);
        let parameter_files = job.setup.param_files.iter().map(|path| case.file.beside(&path.value));
        job.outcome.reads.extend(parameter_files.chain(case.file.script()));
        let written: Vec<_> = case.file.fixture.mistakes.iter().chain(&case.test.mistakes).cloned().collect();
        let subject = if written.is_empty() { job.plain_subject(trust) } else { Err(Halt::Mistakes(written)) };
        let result = subject.and_then(|mut subject| {
            job.arrange(trials, cancel, &mut subject)?;
            trials.with(&subject, &job.options.buffers, cancel, |trial| {
                job.reader.zone = trial.zone();
                let result = work(&mut job, trial);
                job.take_stock(trial);
                result
            })
        });
        let mistakes = if let Err(Halt::Mistakes(mistakes)) = &result { mistakes.clone() } else { vec![] };
        result.unwrap_or_else(|halt| job.halt(halt));
        (job.outcome, mistakes)
    }
}

impl Job<'_> {
    fn side(&self) -> Side {
        if self.setup.call.is_some() { Side::GivenToMacro } else { Side::Given }
    }

    /// Each stage needs the analysis of the one before. Where a stage changes nothing, that is kept.
    fn arrange(&mut self, trials: &mut Trials, cancel: &Arc<AtomicBool>, subject: &mut Subject) -> Result<(), Halt> {
        let buffers = &self.options.buffers;
        if let Some(call) = self.setup.call.clone() {
            trials.with(&subject.clone(), buffers, cancel, |trial| self.add_call(trial.analysis(), &call, subject))?;
        }
        trials.with(&subject.clone(), buffers, cancel, |trial| self.add_replacements(trial.analysis(), subject))
    }

    /// The node of each expectation, or else the outputs of the script or macro.
    fn chosen(&self, analysis: &Analysis, mistakes: &mut Vec<Mistake>) -> Vec<NodeId> {
        let expected = self.case.test.expect.iter().map(|expect| resolve(analysis, &expect.key, Side::Expected));
        if expected.len() > 0 {
            return expected
                .filter_map(|found| Some(found.map_err(|mistake| mistakes.push(mistake)).ok()?[0].node))
                .collect();
        }
        let is_call = |placed: &snout_analysis::Placed| {
            analysis.files[placed.span().file.0 as usize].path.as_os_str() == subject::CALL_FILE
        };
        let start =
            analysis.statements.iter().rposition(|placed| placed.call.is_none() && is_call(placed)).unwrap_or(0);
        let is_late = |node: &NodeId| analysis.statement_of(*node) >= start;
        let outputs: Vec<_> = names::outputs(analysis).into_iter().filter(is_late).collect();
        let relations = || analysis.relations.iter().map(|(_, node)| *node).filter(is_late);
        match outputs.is_empty() {
            false => outputs,
            true if self.setup.call.is_some() => relations().collect(),
            true => relations()
                .filter(|node| analysis.nodes().all(|reader| analysis.inputs(reader).all(|it| it != *node)))
                .collect(),
        }
    }

    /// Computes the chosen nodes, or just the one with this index.
    fn compute(&mut self, trial: &mut Trial<'_>, only: Option<usize>) -> Result<Vec<snout_run::Tried>, Halt> {
        trial.require_accepted()?;
        trial.run(|analysis, plan, stubs| {
            let mut mistakes = self.edit(analysis, plan, stubs);
            let chosen = self.chosen(analysis, &mut mistakes).into_iter().enumerate();
            let chosen = chosen.filter(|(index, _)| only.is_none_or(|only| only == *index)).map(|(_, node)| node);
            if mistakes.is_empty() { Ok(chosen.collect()) } else { Err(Halt::Mistakes(mistakes)) }
        })
    }

    fn run(&mut self, trial: &mut Trial<'_>) -> Result<(), Halt> {
        let (test, idle) = (self.case.test, self.case.expects_nothing());
        if let Some(fails) = &test.fails {
            return self.run_to_failure(trial, fails);
        }
        if let Some(idle) = idle.clone().filter(|_| !self.options.update) {
            return Err(idle.into());
        }
        let results = self.compute(trial, None)?;
        let nodes = self.chosen(trial.analysis(), &mut vec![]);
        if let Some(idle) = idle {
            self.record(trial.analysis(), &nodes, &results);
            return Err(idle.into());
        }
        for ((expect, node), tried) in test.expect.iter().zip(nodes).zip(&results) {
            self.judge(expect, trial.analysis(), node, tried);
        }
        Ok(())
    }

    /// Each output is computed alone, so that one which lacks its data does not hide the failure of another.
    fn run_to_failure(&mut self, trial: &mut Trial<'_>, wanted: &Word) -> Result<(), Halt> {
        let mut obstacle = None;
        for index in 0..self.chosen(trial.analysis(), &mut vec![]).len().max(1) {
            let Err(halt) = self.compute(trial, Some(index)) else { continue };
            match &halt {
                Halt::Stopped(Stopped::Failed(findings)) if !is_stubs_fault(findings) => {
                    if findings.iter().any(|finding| says(finding, &wanted.value)) {
                        return Ok(());
                    }
                    let message = format!("the script fails, but does not say `{}`", wanted.value);
                    self.fail(&Mistake::error(Code::WrongFailure, wanted.at, message), None);
                    return Err(halt);
                }
                // What the test has left out is the expected failure only if the test says so.
                Halt::Stopped(Stopped::Needs(_, finding))
                    if !wanted.value.is_empty() && says(finding, &wanted.value) =>
                {
                    return Ok(());
                }
                Halt::Stopped(Stopped::Needs(..) | Stopped::Unsupported(_)) => obstacle = obstacle.or(Some(halt)),
                _ => return Err(halt),
            }
        }
        obstacle.map_or(Ok(()), Err)?;
        self.fail(&Mistake::error(Code::NoFailure, wanted.at, "the script does not fail"), None);
        Ok(())
    }

    fn check(&mut self, trial: &mut Trial<'_>) -> Result<(), Halt> {
        let analysis = trial.analysis();
        let mut mistakes = self.edit(analysis, &mut analysis.plan(), &mut Default::default());
        mistakes.extend(self.case.expects_nothing().into_iter().chain(self.unused_parameters(analysis)));
        for expect in &self.case.test.expect {
            let read = resolve(analysis, &expect.key, Side::Expected).and_then(|found| {
                let (schema, delimiter) = (analysis.schema(found[0].node), giving::delimiter(analysis, found[0].node));
                // The columns may be known only once the script has stored something.
                let read = expect.rows.as_ref().map(|rows| self.read(rows, columns(schema), delimiter)).transpose()?;
                Ok(read.filter(|_| {
                    columns(schema).is_some_and(|all| all.iter().all(|it| it.ty.unseen_within().is_none()))
                }))
            });
            match read {
                Ok(read) => {
                    mistakes.extend(read.into_iter().flat_map(|read| read.mistakes).map(|(_, mistake)| mistake))
                }
                Err(mistake) => mistakes.push(mistake),
            }
        }
        Err(Halt::Mistakes(mistakes))
    }

    fn take_stock(&mut self, trial: &mut Trial<'_>) {
        self.outcome.reads.extend(trial.reads());
        if self.options.update {
            self.outcome.update.inputs.extend(trial.reads());
        }
        self.outcome.skipped_commands = trial.skipped_commands();
        let unused = self.unused_parameters(trial.analysis());
        self.outcome
            .warnings
            .extend(unused.iter().map(|unused| self.case.file.finding(unused)).chain(trial.warnings.drain(..)));
        if self.options.coverage {
            trial.reached.extend(&self.given_loads);
            self.outcome.coverage = std::mem::take(&mut self.probes).coverage(trial.analysis(), &trial.reached);
        }
    }

    fn halt(&mut self, halt: Halt) {
        let (status, findings) = match halt {
            Halt::Mistakes(mistakes) => {
                self.outcome.failures.extend(mistakes.iter().map(|mistake| self.case.failure(mistake)));
                let needs_trust = mistakes.iter().all(|mistake| mistake.code == NEEDS_TRUST);
                (if needs_trust { Status::NeedsTrust } else { Status::Invalid }, vec![])
            }
            Halt::Misconfigured(finding) => (Status::Misconfigured, vec![*finding]),
            Halt::Stopped(Stopped::Failed(findings)) if is_stubs_fault(&findings) => (Status::Invalid, findings),
            Halt::Stopped(Stopped::Failed(mut findings)) => {
                // It is only a warning where the data may have a schema of its own.
                let said = findings.iter_mut().map(|finding| &mut finding.diagnostic);
                for said in said.filter(|said| said.code == Code::UnknownField && !said.is_error()) {
                    said.notes.push("if it has, write that as `schema` beside the given rows".into());
                }
                (Status::Failed, findings)
            }
            Halt::Stopped(Stopped::Unsupported(findings)) => (Status::Unsupported, findings),
            Halt::Stopped(Stopped::NeedsTrust(findings)) => (Status::NeedsTrust, findings),
            Halt::Stopped(Stopped::Needs(missing, mut finding)) => {
                let said = &mut finding.diagnostic;
                match missing {
                    Missing::Parameter(name) => {
                        said.message = format!("the parameter `{name}` has no value");
                        said.notes.push(format!("set it in the test, as in `params.{} = \"…\"`", key_text(&name)));
                    }
                    Missing::Input(path) => {
                        said.message = format!("the test gives no rows for `{path}`, and it is not on this machine");
                        said.notes.push("put rows for this alias, or for a later one, under `given`".into());
                    }
                }
                (Status::Invalid, vec![*finding])
            }
            Halt::Stopped(Stopped::Cancelled | Stopped::ClosedPipe) => {
                let seconds = self.case.time_limit(self.options).as_secs_f64();
                let message = format!("this test was stopped at its time limit of {seconds} s");
                let mistake = Mistake::error(Code::TimedOut, self.case.test.name.at, message);
                return self.fail(&mistake.note("`timeout = SECONDS` sets another"), None);
            }
        };
        let at = self.case.test.name.at;
        self.outcome.failures.extend(findings.into_iter().map(|finding| Failure { finding, at, diff: None }));
        self.outcome.status = status;
    }
}

fn is_stubs_fault(findings: &[Finding]) -> bool {
    findings.iter().any(|finding| finding.diagnostic.message.starts_with(stubs::NO_CASE))
}

/// Whether the text is in a finding's message, notes, code or Pig's error number.
fn says(finding: &Finding, text: &str) -> bool {
    let said = &finding.diagnostic;
    let number = said.pig_error.map(|number| format!("ERROR {number}"));
    said.code.name() == text
        || number.as_deref() == Some(text)
        || [&said.message].into_iter().chain(&said.notes).any(|line| line.contains(text))
}
