//! What ends a test before its rows are judged, and the outcome that follows from it.

use snout_project::Finding;
use snout_run::{Missing, Stopped};
use snout_syntax::{Code, Diagnostic};

use super::{Attempt, NEEDS_TRUST};
use crate::format::key_text;
use crate::{Failure, Mistake, Status};

pub(super) enum Halt {
    Mistakes(Vec<Mistake>),
    Misconfigured(Box<Finding>),
    /// A stub was called with arguments for which it has no case. That is the fixture's fault, not the script's.
    StubHasNoCase(Vec<Finding>),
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

impl Attempt<'_> {
    pub(super) fn halt(&mut self, halt: Halt) {
        match halt {
            Halt::Mistakes(mistakes) => {
                for mistake in &mistakes {
                    self.outcome.failures.push(self.case.failure(mistake));
                }
                let needs_trust = mistakes.iter().all(|mistake| mistake.code == NEEDS_TRUST);
                self.outcome.status = if needs_trust { Status::NeedsTrust } else { Status::Invalid };
            }
            Halt::Misconfigured(finding) => self.end_with(Status::Misconfigured, vec![*finding]),
            Halt::StubHasNoCase(findings) => self.end_with(Status::Invalid, findings),
            Halt::Stopped(Stopped::Failed(mut findings)) => {
                for Finding { diagnostic, .. } in &mut findings {
                    // An unknown field is only a warning where the data may have a schema of its own.
                    if diagnostic.code == Code::UnknownField && !diagnostic.is_error() {
                        diagnostic.notes.push("if it has, write that as `schema` beside the given rows".into());
                    }
                }
                self.end_with(Status::Failed, findings);
            }
            Halt::Stopped(Stopped::Unsupported(findings)) => self.end_with(Status::Unsupported, findings),
            Halt::Stopped(Stopped::NeedsTrust(findings)) => self.end_with(Status::NeedsTrust, findings),
            Halt::Stopped(Stopped::Needs(missing, mut finding)) => {
                ask_test_for(missing, &mut finding.diagnostic);
                self.end_with(Status::Invalid, vec![*finding]);
            }
            Halt::Stopped(Stopped::Cancelled | Stopped::ClosedPipe) => {
                let seconds = self.case.time_limit(self.options).as_secs_f64();
                let message = format!("this test was stopped at its time limit of {seconds} s");
                let mistake = Mistake::error(Code::TimedOut, self.case.test.name.at, message);
                self.fail(&mistake.note("`timeout = SECONDS` sets another"), None);
            }
        }
    }

    fn end_with(&mut self, status: Status, findings: Vec<Finding>) {
        for finding in findings {
            self.outcome.failures.push(Failure { finding, at: self.case.test.name.at, diff: None });
        }
        self.outcome.status = status;
    }
}

/// Replaces the advice for a preview with that for a test.
fn ask_test_for(missing: Missing, diagnostic: &mut Diagnostic) {
    match missing {
        Missing::Parameter(name) => {
            diagnostic.message = format!("the parameter `{name}` has no value");
            diagnostic.notes.push(format!("set it in the test, as in `params.{} = \"…\"`", key_text(&name)));
        }
        Missing::Input(path) => {
            diagnostic.message = format!("the test gives no rows for `{path}`, and it is not on this machine");
            diagnostic.notes.push("put rows for this alias, or for a later one, under `given`".into());
        }
    }
}
