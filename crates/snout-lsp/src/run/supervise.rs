//! Keeps a run off the threads that serve typing, reports its progress, and ends it when time is up.

use std::convert::Infallible;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tokio::sync::mpsc::unbounded_channel;
use tower_lsp::Client;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;

use super::job::RunJob;
use super::table::RunAnswer;
use super::{failure, no_thread};
use crate::worker::{self, catch_panic};

const TICK: Duration = Duration::from_millis(200);
/// How long a run that is out of time gets to hand over what it has. A backtick command may never notice.
const GRACE: Duration = Duration::from_secs(2);

enum RunEvent {
    Tick,
    Partial(Value),
    Done(Result<RunAnswer>),
}

enum PartialResults {}

impl notification::Notification for PartialResults {
    type Params = Value;
    const METHOD: &str = "snout/partialResults";
}

pub(crate) struct CancelOnDrop(pub Arc<AtomicBool>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Dropping the future, as `$/cancelRequest` does, ends the run.
pub(super) async fn run(
    job: RunJob,
    client: &Client,
    token: Option<ProgressToken>,
    running: mpsc::Sender<Infallible>,
) -> Result<RunAnswer> {
    let (cancel, progress, allowed) =
        (CancelOnDrop(job.preview.cancel.clone()), job.preview.progress.clone(), job.time);
    let partial_token = job.argument.partial_result_token.clone();
    let (done, mut events) = unbounded_channel();
    let ticks = done.clone();
    let work = move || {
        let deliver = |results| _ = done.send(RunEvent::Partial(results));
        _ = done.send(RunEvent::Done(catch_panic(|| job.answer(&deliver))));
        drop(running);
    };
    let clock = move || {
        std::thread::sleep(TICK.min(allowed));
        while ticks.send(RunEvent::Tick).is_ok() {
            std::thread::sleep(TICK);
        }
    };
    worker::spawn("run", work).map_err(no_thread)?;
    worker::spawn("clock", clock).map_err(no_thread)?;

    let tell = async |value| {
        if let Some(token) = token.clone() {
            let value = ProgressParamsValue::WorkDone(value);
            client.send_notification::<notification::Progress>(ProgressParams { token, value }).await;
        }
    };
    tell(WorkDoneProgress::Begin(WorkDoneProgressBegin { title: "Running".into(), ..Default::default() })).await;
    let started = Instant::now();
    let answer = loop {
        match events.recv().await {
            Some(RunEvent::Partial(results)) => {
                if let Some(token) = &partial_token {
                    client.send_notification::<PartialResults>(json!({ "token": token, "results": results })).await;
                }
            }
            Some(RunEvent::Done(Err(error))) if error == Error::request_cancelled() => {
                break Err(failure::timed_out(allowed));
            }
            Some(RunEvent::Done(answer)) => break answer,
            Some(RunEvent::Tick) if started.elapsed() >= allowed + GRACE => break Err(failure::timed_out(allowed)),
            Some(RunEvent::Tick) if started.elapsed() >= allowed => cancel.0.store(true, Ordering::Relaxed),
            Some(RunEvent::Tick) => tell(report(progress.bytes_done(), progress.bytes_total())).await,
            None => break Err(Error::internal_error()),
        }
    };
    log_outcome(&answer, started.elapsed(), progress.bytes_done());
    tell(WorkDoneProgress::End(WorkDoneProgressEnd::default())).await;
    answer
}

fn log_outcome(answer: &Result<RunAnswer>, elapsed: Duration, bytes_read: u64) {
    match answer {
        Ok(_) => tracing::info!(?elapsed, bytes_read, "finished a preview"),
        Err(error) => {
            let reason = error.data.as_ref().and_then(|data| data["reason"].as_str());
            tracing::info!(?elapsed, bytes_read, reason, "a preview stopped");
        }
    }
}

fn report(done: u64, total: u64) -> WorkDoneProgress {
    let megabytes = |bytes: u64| bytes as f64 / 1e6;
    WorkDoneProgress::Report(WorkDoneProgressReport {
        message: (total >= 100_000).then(|| format!("read {:.1} of {:.1} MB", megabytes(done), megabytes(total))),
        percentage: (done * 100).checked_div(total).map(|share| share as u32),
        cancellable: None,
    })
}
