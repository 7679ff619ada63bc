//! Takes one test through its stages: have the script analysed, edit its plan, run that, and judge the rows.

mod attempt;
mod giving;
mod halt;
mod judging;
pub(crate) mod names;
pub(crate) mod query;
pub(crate) mod renaming;
pub(crate) mod resolved;
mod snippets;
mod stubs;
mod subject;
pub(crate) mod uses;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use attempt::Attempt;
use halt::Halt;
use snippets::Snippets;
use snout_analysis::Analysis;
use snout_project::Workspace;
use snout_run::{Stopped, Trial, Trials};
use snout_syntax::Code;

use crate::{Case, Failure, Mistake, Outcome, Rows, RunOptions, Status};

/// The code of a mistake that may go away once the user's code has been asked.
const NEEDS_TRUST: Code = Code::NeedsTrust;

/// What one thread keeps from test to test.
pub(crate) struct Engine<'a> {
    workspace: &'a Workspace,
    options: &'a RunOptions,
    trials: Trials,
    snippets: Snippets,
}

impl Case<'_> {
    pub(crate) fn failure(&self, mistake: &Mistake) -> Failure {
        Failure { finding: self.file.finding(mistake), at: mistake.at, diff: None }
    }
}

impl<'a> Engine<'a> {
    pub(crate) fn new(workspace: &'a Workspace, options: &'a RunOptions) -> Engine<'a> {
        Engine { workspace, options, trials: Trials::default(), snippets: Snippets::default() }
    }

    /// A test is first tried without trust, so that the user's code is started only if the test needs it.
    pub(crate) fn run(&mut self, case: Case<'_>, cancel: &Arc<AtomicBool>) -> Outcome {
        let (outcome, _) = self.attempt(case, false, cancel, |attempt, trial| attempt.run(trial));
        if outcome.status != Status::NeedsTrust || !self.workspace.options().trust {
            return outcome;
        }
        tracing::debug!(fixture = %case.file.source.path.display(), "trying a test again with the user's code");
        let (mut outcome, _) = self.attempt(case, true, cancel, |attempt, trial| attempt.run(trial));
        if outcome.status == Status::NeedsTrust {
            outcome.status = Status::Invalid;
        }
        outcome
    }

    /// What is wrong with a test, as far as that shows without running anything.
    pub(crate) fn check(&mut self, case: Case<'_>, reads: &mut BTreeSet<PathBuf>) -> Vec<Mistake> {
        let (outcome, mut mistakes) = self.attempt(case, false, &Arc::default(), |attempt, trial| {
            Err(Halt::Mistakes(attempt.check(trial.analysis())))
        });
        reads.extend(outcome.reads);
        mistakes.retain(|mistake| mistake.code != NEEDS_TRUST);
        mistakes
    }

    /// The files and folders that a test reads, as far as that shows without running anything.
    pub(crate) fn inputs(&mut self, case: Case<'_>) -> BTreeSet<PathBuf> {
        let (outcome, _) = self.attempt(case, false, &Arc::default(), |attempt, trial| {
            // This opens the row files of `given` and of the stubs.
            attempt.edit(trial.analysis(), &mut trial.analysis().plan(), &mut Default::default());
            for path in trial.loaded_paths() {
                // A path such as `.`, which holds the fixture itself, only fills a parameter whose rows are given.
                if !case.file.source.path.starts_with(&path) {
                    attempt.outcome.reads.insert(path);
                }
            }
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

    /// Lends the analysis that a test would have, or the nearest to it that the test's mistakes allow.
    pub(crate) fn analysed<T>(&mut self, case: Case<'_>, look: impl FnOnce(&Analysis) -> T) -> Option<T> {
        let mut attempt = Attempt::new(self.workspace, self.options, &mut self.snippets, case);
        let cancel = Arc::default();
        let mut subject = attempt.plain_subject(false).ok()?;
        _ = attempt.arrange(&mut self.trials, &cancel, &mut subject);
        self.trials
            .with(&subject, &self.options.buffers, &cancel, |trial| Ok::<_, Stopped>(look(trial.analysis())))
            .ok()
    }

    /// Returns the outcome, and those of its failures that are mistakes in the fixture.
    fn attempt(
        &mut self,
        case: Case<'_>,
        trust: bool,
        cancel: &Arc<AtomicBool>,
        work: impl FnOnce(&mut Attempt<'_>, &mut Trial<'_>) -> Result<(), Halt>,
    ) -> (Outcome, Vec<Mistake>) {
        let mut attempt = Attempt::new(self.workspace, self.options, &mut self.snippets, case);
        attempt.outcome.reads.extend(case.file.script());
        for path in &attempt.setup.param_files {
            attempt.outcome.reads.insert(case.file.beside(&path.value));
        }
        let mut mistakes = Vec::new();
        if let Err(halt) = in_trial(&mut attempt, &mut self.trials, trust, cancel, work) {
            if let Halt::Mistakes(found) = &halt {
                mistakes.clone_from(found);
            }
            attempt.halt(halt);
        }
        (attempt.outcome, mistakes)
    }
}

/// Has the script analysed as the test needs it, and does the work on that analysis.
fn in_trial(
    attempt: &mut Attempt<'_>,
    trials: &mut Trials,
    trust: bool,
    cancel: &Arc<AtomicBool>,
    work: impl FnOnce(&mut Attempt<'_>, &mut Trial<'_>) -> Result<(), Halt>,
) -> Result<(), Halt> {
    let Case { file, test } = attempt.case;
    let mistakes: Vec<_> = file.fixture.mistakes.iter().chain(&test.mistakes).cloned().collect();
    if !mistakes.is_empty() {
        return Err(Halt::Mistakes(mistakes));
    }
    let mut subject = attempt.plain_subject(trust)?;
    attempt.arrange(trials, cancel, &mut subject)?;
    trials.with(&subject, &attempt.options.buffers, cancel, |trial| {
        attempt.reader.zone = trial.zone();
        let result = work(attempt, trial);
        attempt.collect_from(trial);
        result
    })
}
