//! The `snout.run` command: the first rows of some relations. See docs/running.md.

pub(crate) mod failure;
mod fingerprint;
mod job;
mod lenses;
mod live;
mod ranks;
mod supervise;
mod table;
mod unsaved;

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::io;
use std::path::PathBuf;
use std::sync::mpsc;

use serde::Deserialize;
use serde_json::Value;
use tower_lsp::Client;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{ExecuteCommandParams, MessageType, ProgressToken, Range, Url};

use self::job::RunJob;
pub(crate) use self::job::run_context;
pub(crate) use self::lenses::{PreviewLenses, lenses};
pub(crate) use self::supervise::CancelOnDrop;
use crate::fixtures::apart;
use crate::worker::Worker;

pub(crate) const COMMAND: &str = "snout.run";
pub(crate) const COMMANDS: [&str; 2] = [COMMAND, fingerprint::COMMAND];

/// Sends the client some results before the run is over.
type Deliver<'a> = &'a dyn Fn(Value);

#[derive(Clone, Deserialize)]
struct RunArgument {
    uri: Url,
    range: Option<Range>,
    alias: Option<String>,
    #[serde(default)]
    show: Show,
    #[serde(default)]
    examples: WhenExamples,
    limit: Option<usize>,
    seconds: Option<f64>,
    #[serde(default, deserialize_with = "crate::settings::lenient_parameters")]
    params: BTreeMap<String, String>,
    #[serde(default)]
    inputs: BTreeMap<String, PathBuf>,
    #[serde(default)]
    trust: bool,
    #[serde(default)]
    expand: bool,
    #[serde(default)]
    stats: bool,
    #[serde(default)]
    message: bool,
    #[serde(default)]
    unsaved: Vec<PathBuf>,
    #[serde(rename = "partialResultToken")]
    partial_result_token: Option<ProgressToken>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Show {
    /// What the statements in the range define, store or show.
    #[default]
    Selection,
    /// What the script stores and dumps.
    Outputs,
    /// Every alias that can be computed as things stand.
    Live,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
enum WhenExamples {
    Never,
    #[default]
    WithoutData,
    Always,
}

pub(crate) async fn execute(
    worker: &Worker,
    client: &Client,
    params: ExecuteCommandParams,
    running: mpsc::Sender<Infallible>,
) -> Result<Value> {
    let command = params.command;
    let argument: RunArgument = serde_json::from_value(params.arguments.into_iter().next().unwrap_or_default())
        .map_err(|cause| Error::invalid_params(format!("{command} takes one argument, {{uri, range}}: {cause}")))?;
    let wants_message = argument.message;
    let job = worker.ask(move |session| RunJob::new(session, argument.clone())).await??;
    if command == fingerprint::COMMAND {
        return apart(running, move || Ok(fingerprint::answer(&job))).await;
    }
    let answer = supervise::run(job, client, params.work_done_progress_params.work_done_token, running).await?;
    if wants_message {
        client.show_message(MessageType::INFO, answer.to_string()).await;
    }
    serde_json::to_value(answer).map_err(|_| Error::internal_error())
}

pub(crate) fn no_thread(cause: io::Error) -> Error {
    Error { message: format!("cannot start a thread: {cause}").into(), ..Error::internal_error() }
}
