//! Why a run or preview ended early, in the form in which a check reports.

use std::io;

use snout_analysis::Analysis;
use snout_exec::{ErrorKind, Notice};
use snout_plan::{NodeId, Step};
use snout_project::Finding;
use snout_storage::FileError;
use snout_syntax::{Code, Diagnostic, Span};

#[derive(Debug)]
pub enum Stopped {
    /// Pig would stop here too.
    Failed(Vec<Finding>),
    /// The script needs something that snout cannot run.
    Unsupported(Vec<Finding>),
    /// A preview would have to run the user's code.
    NeedsTrust(Vec<Finding>),
    /// A preview lacks something that the user can supply.
    Needs(Missing, Box<Finding>),
    Cancelled,
    /// The reader of a DUMP went away. A run takes this as the end of that DUMP, and goes on.
    ClosedPipe,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Missing {
    Parameter(String),
    /// A LOAD's path, as a key of `[mappings]` would spell it.
    Input(String),
}

/// What stops a run, before it has been given a span.
pub(crate) enum Refusal {
    Failed(String),
    Unsupported(String),
    NeedsTrust(String),
}

impl Refusal {
    pub(crate) fn at(self, analysis: &Analysis, step: &Step) -> Stopped {
        self.at_span(analysis, step.span, None)
    }

    pub(crate) fn at_span(self, analysis: &Analysis, at: Span, note: Option<&str>) -> Stopped {
        let (stop, code, message): (fn(_) -> _, _, _) = match self {
            Refusal::Failed(message) => (Stopped::Failed, Code::JobFailed, message),
            Refusal::Unsupported(message) => (Stopped::Unsupported, Code::CannotRun, message),
            Refusal::NeedsTrust(message) => (Stopped::NeedsTrust, Code::NeedsTrust, message),
        };
        let mut lines = message.lines().map(str::trim);
        let diagnostic = Diagnostic::error(code, at, lines.next().unwrap_or_default());
        let diagnostic = lines.chain(note).fold(diagnostic, Diagnostic::note);
        stop(vec![Finding::new(analysis, diagnostic)])
    }
}

const OVERWRITE: &str = "remove it first with `rmf`, or pass `--overwrite`";
const USE_PIG: &str = "`snout run --engine pig` hands the script to your own Pig";

impl Stopped {
    pub(crate) fn by_diagnostic(analysis: &Analysis, index: usize) -> Stopped {
        Stopped::by_faults(analysis, analysis.diagnostics.get(index))
    }

    pub(crate) fn by_faults<'a>(
        analysis: &'a Analysis,
        faults: impl IntoIterator<Item = &'a Diagnostic<Span>>,
    ) -> Stopped {
        // A jar that cannot be read is the likely reason for a missing class.
        let jars = analysis.diagnostics.iter().filter(|found| found.code == Code::UnreadableCode);
        Stopped::Failed(Finding::of(analysis, jars.chain(faults)))
    }

    pub(crate) fn by_job(analysis: &Analysis, fallback: Span, error: snout_exec::Error) -> Stopped {
        let at = error.statement.as_ref().map_or(fallback, |statement| span_of(analysis, statement.node));
        let message = error.to_string();
        match error.kind {
            ErrorKind::Cancelled => Stopped::Cancelled,
            ErrorKind::ClosedPipe => Stopped::ClosedPipe,
            ErrorKind::NeedsTrust => Refusal::NeedsTrust(message).at_span(analysis, at, None),
            ErrorKind::Unsupported => {
                // Code that could not be asked for its schema is the reason why what follows it cannot run.
                let unchecked = analysis.diagnostics.iter().find(|found| found.code == Code::UserCodeUnchecked);
                match unchecked {
                    Some(cause) => Refusal::Unsupported(cause.message.clone()).at_span(analysis, cause.at, None),
                    None => Refusal::Unsupported(message).at_span(analysis, at, Some(USE_PIG)),
                }
            }
            ErrorKind::OutputExists => Refusal::Failed(message).at_span(analysis, at, Some(OVERWRITE)),
            ErrorKind::Failed => Refusal::Failed(message).at_span(analysis, at, None),
        }
    }

    pub(crate) fn by_file(analysis: &Analysis, step: &Step, error: &FileError) -> Stopped {
        let is_store = matches!(step.action, snout_plan::Action::Sink(_));
        let note = match error {
            FileError::Exists(_) if is_store => Some(OVERWRITE),
            FileError::Protected(_) => Some("pass `--unconfined` if the script does mean this machine's files"),
            _ => None,
        };
        let refusal = if error.is_unsupported() { Refusal::Unsupported } else { Refusal::Failed };
        refusal(error.to_string()).at_span(analysis, step.span, note)
    }

    pub(crate) fn by_output(analysis: &Analysis, step: &Step, error: &io::Error) -> Stopped {
        Refusal::Failed(format!("cannot write to standard output: {error}")).at(analysis, step)
    }
}

pub(crate) fn warning(analysis: &Analysis, notice: &Notice) -> Finding {
    let code = notice.kind.code();
    Finding::new(analysis, Diagnostic::warning(code, span_of(analysis, notice.statement.node), notice.to_string()))
}

/// The statement that makes a node.
pub(crate) fn span_of(analysis: &Analysis, node: NodeId) -> Span {
    analysis.placed(node).span()
}
