//! Why a run gave no rows, in words for the user and as data for the editor.

use std::time::Duration;

use serde_json::{Value, json};
use snout_project::Finding;
use snout_run::{Missing, Stopped};
use snout_syntax::LineIndex;
use tower_lsp::jsonrpc::{Error, ErrorCode};

/// The protocol's code for a valid request that could not be carried out.
pub(crate) const REQUEST_FAILED: ErrorCode = ErrorCode::ServerError(-32803);

pub(crate) fn stopped(stopped: Stopped) -> Error {
    match stopped {
        Stopped::Failed(findings) => failed(lines(&findings)),
        Stopped::Unsupported(findings) => failure(lines(&findings), json!({ "reason": "unsupported" })),
        Stopped::NeedsTrust(findings) => {
            failure(format!("{}, which needs trust", lines(&findings)), json!({ "reason": "needsTrust" }))
        }
        Stopped::Needs(missing, finding) => failure(line(&finding), remedy(&missing)),
        Stopped::Cancelled | Stopped::ClosedPipe => Error::request_cancelled(),
    }
}

/// Trust is withheld from a live run until `files` are saved.
pub(super) fn needs_saving(findings: &[Finding], files: &str) -> Error {
    failure(format!("{}; save {files} to see these rows", lines(findings)), json!({ "reason": "needsSaving" }))
}

/// What the user's code printed before it failed often tells why.
pub(super) fn with_printed(mut error: Error, printed: String) -> Error {
    if let Some(data) = &mut error.data
        && !printed.is_empty()
    {
        data["printed"] = printed.into();
    }
    error
}

pub(super) fn remedy(missing: &Missing) -> Value {
    match missing {
        Missing::Parameter(name) => json!({ "reason": "needsParameter", "name": name }),
        Missing::Input(path) => json!({ "reason": "needsInput", "name": path }),
    }
}

pub(crate) fn failed(message: String) -> Error {
    failure(message, json!({ "reason": "failed" }))
}

pub(super) fn timed_out(allowed: Duration) -> Error {
    let message = format!("the run was stopped at its time limit of {} s", allowed.as_secs_f64());
    failure(message, json!({ "reason": "timedOut" }))
}

fn failure(message: String, data: Value) -> Error {
    Error { code: REQUEST_FAILED, message: message.into(), data: Some(data) }
}

fn lines(findings: &[Finding]) -> String {
    findings.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// A finding in one line, as in `job.pig:3: the message; a note`.
pub(crate) fn line(finding: &Finding) -> String {
    let found = &finding.diagnostic;
    let file = finding.file(found.at.file);
    let number = LineIndex::new(&file.text).line(found.at.range.start()) + 1;
    let notes: String = found.notes.iter().map(|note| format!("; {note}")).collect();
    format!("{}:{number}: {}{notes}", file.path.file_name().unwrap_or_default().display(), found.message)
}
