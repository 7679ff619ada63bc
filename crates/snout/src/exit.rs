//! How a command ends.

use std::io;
use std::process::ExitCode;

use snout_project::{ConfigError, DiscoveryError, Finding};
use snout_run::Stopped;
use snout_spark::Verdict;

use crate::render;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Status(pub(crate) u8);

impl Status {
    pub(crate) const FINE: Status = Status(0);
    /// An error was found, or a job failed.
    pub(crate) const FAILED: Status = Status(1);
    /// Wrong usage or configuration.
    pub(crate) const USAGE: Status = Status(2);
    /// The script needs something that snout cannot run.
    pub(crate) const UNSUPPORTED: Status = Status(3);
    /// What shells give for Ctrl-C.
    pub(crate) const INTERRUPTED: Status = Status(130);

    pub(crate) fn of(findings: &[Finding]) -> Status {
        if findings.iter().any(|finding| finding.diagnostic.is_error()) { Status::FAILED } else { Status::FINE }
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> ExitCode {
        ExitCode::from(status.0)
    }
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Status {
        match verdict {
            Verdict::Translated => Status::FINE,
            Verdict::Rejected => Status::FAILED,
            Verdict::Refused => Status::UNSUPPORTED,
        }
    }
}

pub(crate) type Outcome = Result<Status, Stop>;

/// What ends a command early.
#[derive(Debug)]
pub(crate) enum Stop {
    Message(Status, String),
    Findings(Status, Vec<Finding>),
}

impl Stop {
    pub(crate) fn usage(message: impl Into<String>) -> Stop {
        Stop::Message(Status::USAGE, message.into())
    }

    pub(crate) fn report(self) -> Status {
        match self {
            Stop::Message(status, message) => {
                render::error(&message);
                status
            }
            Stop::Findings(status, findings) => {
                render::to_stderr(&findings);
                status
            }
        }
    }
}

impl From<ConfigError> for Stop {
    fn from(error: ConfigError) -> Stop {
        Stop::Findings(Status::USAGE, vec![error.into()])
    }
}

impl From<Stopped> for Stop {
    fn from(stopped: Stopped) -> Stop {
        match stopped {
            Stopped::Failed(findings) => Stop::Findings(Status::FAILED, findings),
            Stopped::Needs(_, finding) => Stop::Findings(Status::FAILED, vec![*finding]),
            Stopped::Unsupported(findings) => Stop::Findings(Status::UNSUPPORTED, findings),
            Stopped::NeedsTrust(mut findings) => {
                for finding in &mut findings {
                    finding.diagnostic.notes.push("pass `--trust` to allow it".into());
                }
                Stop::Findings(Status::UNSUPPORTED, findings)
            }
            Stopped::Cancelled | Stopped::ClosedPipe => {
                Stop::Message(Status::INTERRUPTED, "interrupted; no unfinished output was kept".into())
            }
        }
    }
}

impl From<DiscoveryError> for Stop {
    fn from(error: DiscoveryError) -> Stop {
        match error {
            DiscoveryError::Config(error) => error.into(),
            DiscoveryError::Unreadable(path, error) => Stop::usage(format!("`{}` {error}", render::path(&path))),
            other => Stop::usage(other.to_string()),
        }
    }
}

/// A reader that has seen enough, as `head` has, is no failure.
pub(crate) fn written(result: io::Result<()>) -> Result<(), Stop> {
    match result {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Stop::Message(Status::FAILED, format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}
