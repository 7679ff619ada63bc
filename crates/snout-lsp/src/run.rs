//! The `snout.run` command: the first rows of the selected relations.

use std::cell::RefCell;
use std::convert::Infallible;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};

use serde::Deserialize;
use serde_json::{Value, json};
use snout_analysis::Analysis;
use snout_ide::selected_relations;
use snout_project::{Finding, Options, PreviewOptions, ReadError, Rows, Stopped, Workspace, preview};
use snout_syntax::{FileId, TextRange, TextSize};
use tokio::sync::oneshot;
use tower_lsp::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp::lsp_types::{Range, Url};

use crate::lines::{Encoding, Lines};
use crate::session::Session;
use crate::worker::{self, Worker, panic_error};

pub(crate) const COMMAND: &str = "snout.run";
const DEFAULT_ROWS: usize = 100;
const MOST_ROWS: usize = 10_000;
/// The protocol's code for a valid request that could not be carried out.
const REQUEST_FAILED: i64 = -32803;

#[derive(Deserialize)]
struct Argument {
    uri: Url,
    range: Option<Range>,
    limit: Option<usize>,
}

/// All that a run needs, copied so that typing can go on.
struct Run {
    script: Arc<Path>,
    text: Arc<str>,
    selection: TextRange,
    options: Options,
    preview: PreviewOptions,
}

struct CancelOnDrop(Arc<AtomicBool>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

pub(crate) async fn execute(
    worker: &Worker,
    arguments: Vec<Value>,
    running: mpsc::Sender<Infallible>,
) -> Result<Value> {
    let argument: Argument = serde_json::from_value(arguments.into_iter().next().unwrap_or_default())
        .map_err(|cause| Error::invalid_params(format!("{COMMAND} takes one argument, {{uri, range}}: {cause}")))?;
    let run = worker.ask(move |session| Run::new(session, &argument)).await??;
    let _cancel = CancelOnDrop(run.preview.cancel.clone());
    let (reply, answer) = oneshot::channel();
    let work = move || {
        _ = reply
            .send(catch_unwind(AssertUnwindSafe(|| run.results())).unwrap_or_else(|panic| Err(panic_error(&*panic))));
        drop(running);
    };
    worker::spawn("run", work).map_err(no_thread)?;
    answer.await.unwrap_or_else(|_| Err(Error::internal_error()))
}

pub(crate) fn no_thread(cause: io::Error) -> Error {
    Error { message: format!("cannot start a thread: {cause}").into(), ..Error::internal_error() }
}

impl Run {
    fn new(session: &Session, argument: &Argument) -> Result<Run> {
        let not_open = || Error::invalid_params(format!("{} is not open", argument.uri));
        let document = session.document(&argument.uri).ok_or_else(not_open)?;
        if document.is_too_large() {
            return Err(failure("failed", format!("the script {}", ReadError::TooLarge)));
        }
        let all = TextRange::up_to(TextSize::of(document.lines.text()));
        // Files are looked at afresh, since not every client says when they change.
        let outputs = document.script.answers(&document.db).iter().filter(|(need, _)| need.runs_code());
        Ok(Run {
            script: document.context.script.clone(),
            text: document.text().clone(),
            selection: argument.range.map_or(all, |range| document.lines.offsets(range)),
            options: session.profile.options.clone(),
            preview: PreviewOptions {
                limit: argument.limit.unwrap_or(DEFAULT_ROWS).min(MOST_ROWS),
                buffers: session.buffers.clone(),
                answers: outputs.map(|(need, answer)| (need.clone(), answer.clone())).collect(),
                ..PreviewOptions::default()
            },
        })
    }

    fn results(self) -> Result<Value> {
        let context =
            Workspace::new(self.options).context(&self.script).map_err(|error| failed("failed", &[error.into()]))?;
        let chosen = RefCell::default();
        let choose = |analysis: &Analysis| {
            let selected = selected_relations(analysis, self.selection);
            let nodes = selected.iter().map(|selected| selected.node).collect();
            chosen.replace((selected, errors_in(analysis, self.selection)));
            nodes
        };
        let found = preview(&context, self.text, self.preview, choose).map_err(|stopped| match stopped {
            Stopped::Failed(findings) => failed("failed", &findings),
            Stopped::Unsupported(findings) => failed("unsupported", &findings),
            Stopped::NeedsTrust(findings) => {
                failure("needsTrust", format!("{}\nTurn on the server's trust option to allow it.", lines(&findings)))
            }
            Stopped::Cancelled | Stopped::ClosedPipe => Error::request_cancelled(),
        })?;
        let (selected, errors) = chosen.into_inner();
        if selected.is_empty() && !errors.is_empty() {
            return Err(failed("failed", &errors));
        }
        // After `b = a;` the relation's own name is still `a`, and that of `@` is not written.
        let results = selected.iter().zip(&found.results).map(|(selected, rows)| {
            result(rows.alias.as_ref().filter(|_| selected.alias == "@").unwrap_or(&selected.alias), rows)
        });
        let warnings: Vec<String> = found.warnings.iter().map(line).collect();
        Ok(json!({ "results": results.collect::<Vec<_>>(), "warnings": warnings }))
    }
}

fn errors_in(analysis: &Analysis, selection: TextRange) -> Vec<Finding> {
    let errors = analysis.diagnostics.iter().filter(|found| found.is_error() && found.at.file == FileId::SCRIPT);
    Finding::of(analysis, errors.filter(|found| found.at.range.intersect(selection).is_some()))
}

fn result(alias: &str, found: &Rows) -> Value {
    let cell = |value: &snout_data::Value| {
        let mut text = Vec::new();
        value.write_text(&mut text);
        (!value.is_null()).then(|| String::from_utf8_lossy(&text).into_owned())
    };
    let column = |field: &snout_data::Field| json!({ "name": field.name().map(|name| name.as_str()), "type": field.ty.to_string() });
    json!({
        "alias": alias,
        "schema": found.schema.as_ref().map(ToString::to_string),
        "columns": found.schema.as_ref().map(|schema| schema.iter().map(column).collect::<Vec<_>>()),
        "rows": found.rows.iter().map(|row| row.iter().map(cell).collect()).collect::<Vec<Vec<_>>>(),
        "truncated": found.truncated,
    })
}

fn failure(reason: &str, message: String) -> Error {
    Error {
        code: ErrorCode::ServerError(REQUEST_FAILED),
        message: message.into(),
        data: Some(json!({ "reason": reason })),
    }
}

fn failed(reason: &str, findings: &[Finding]) -> Error {
    failure(reason, lines(findings))
}

fn lines(findings: &[Finding]) -> String {
    findings.iter().map(line).collect::<Vec<_>>().join("\n")
}

fn line(finding: &Finding) -> String {
    let found = &finding.diagnostic;
    let file = finding.file(found.at.file);
    let number = Lines::new(file.text.to_string(), Encoding::Utf8).position(found.at.range.start()).line + 1;
    let notes: String = found.notes.iter().map(|note| format!("; {note}")).collect();
    format!("{}:{number}: {}{notes}", file.path.file_name().unwrap_or_default().display(), found.message)
}
