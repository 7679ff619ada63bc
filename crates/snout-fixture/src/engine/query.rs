//! Computes relations from a fixture's given rows, and judges nothing.

use snout_project::Workspace;
use snout_run::{Trial, Tried};

use super::names::{Side, resolve};
use super::{Attempt, Engine, Halt};
use crate::{Case, FixtureFile, Outcome, RunOptions, Status, Test, Word};

/// A script under the entries that a fixture has above its tests.
pub struct Query<'a> {
    engine: Engine<'a>,
    file: &'a FixtureFile,
}

impl<'a> Query<'a> {
    pub fn new(workspace: &'a Workspace, file: &'a FixtureFile, options: &'a RunOptions) -> Query<'a> {
        Query { engine: Engine::new(workspace, options), file }
    }

    /// The rows of what `key` would name under `expect`. Without a key, only the script and the given rows are checked.
    pub fn rows(&mut self, key: Option<&str>) -> (Option<Tried>, Outcome) {
        let (test, cancel) = (Test::default(), self.engine.options.cancel.clone());
        let (case, mut rows) = (Case { file: self.file, test: &test }, None);
        let mut outcome = Outcome::default();
        // As in a test, the user's code is started only if it is needed.
        for trust in [false, self.engine.workspace.options().trust] {
            (outcome, _) = self.engine.attempt(case, trust, &cancel, |attempt, trial| {
                rows = compute(attempt, trial, key)?;
                Ok(())
            });
            if outcome.status != Status::NeedsTrust {
                break;
            }
        }
        (rows, outcome)
    }
}

fn compute(attempt: &mut Attempt<'_>, trial: &mut Trial<'_>, key: Option<&str>) -> Result<Option<Tried>, Halt> {
    trial.require_accepted()?;
    let mut results = trial.run(|analysis, plan, stubs| {
        let mistakes = attempt.edit(analysis, plan, stubs);
        if !mistakes.is_empty() {
            return Err(Halt::Mistakes(mistakes));
        }
        match key {
            Some(key) => Ok(vec![resolve(analysis, &Word::unplaced(key), Side::Expected)?[0].node]),
            None => Ok(vec![]),
        }
    })?;
    Ok(results.pop())
}
