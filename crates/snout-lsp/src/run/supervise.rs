//! Keeps a run off the threads that serve typing, reports its progress, and ends it when time is up.

use std::convert::Infallible;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use tokio::sync::mpsc::unbounded_channel;
use tower_lsp::Client;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;

use super::job::Job;
use super::table::Answer;
use super::{failure, no_thread};
use crate::worker::{self, panic_error};

const TICK: Duration = Duration::from_millis(200);
/// How long a run that is out of time gets to hand over what it has. A backtick command may never notice.
const GRACE: Duration = Duration::from_secs(2);

enum Event {
    Tick,
    Done(Result<Answer>),
}

pub(crate) struct CancelOnDrop(pub Arc<AtomicBool>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Dropping the future, as `$/cancelRequest` does, ends the run.
pub(super) async fn run(
    job: Job,
    client: &Client,
    token: Option<ProgressToken>,
    running: mpsc::Sender<Infallible>,
) -> Result<Answer> {
    let (cancel, progress, allowed) =
        (CancelOnDrop(job.preview.cancel.clone()), job.preview.progress.clone(), job.time);
    let impatient = CancelOnDrop(job.impatient.clone());
    let (done, mut events) = unbounded_channel();
    let ticks = done.clone();
    let work = move || {
        let answer = catch_unwind(AssertUnwindSafe(|| job.answer())).unwrap_or_else(|panic| Err(panic_error(&*panic)));
        _ = done.send(Event::Done(answer));
        drop(running);
    };
    let clock = move || {
        std::thread::sleep(TICK.min(allowed));
        while ticks.send(Event::Tick).is_ok() {
            std::thread::sleep(TICK);
        }
    };
    worker::spawn("run", work).and_then(|()| worker::spawn("clock", clock)).map_err(no_thread)?;

    let tell = async |value| {
        if let Some(token) = token.clone() {
            let value = ProgressParamsValue::WorkDone(value);
            client.send_notification::<notification::Progress>(ProgressParams { token, value }).await;
        }
    };
    tell(WorkDoneProgress::Begin(WorkDoneProgressBegin { title: "Running".into(), ..Default::default() })).await;
    let started = Instant::now();
    let answer = loop {
        let event = events.recv().await;
        impatient.0.store(started.elapsed() >= allowed / 3, Ordering::Relaxed);
        match event {
            Some(Event::Done(Err(error))) if error == Error::request_cancelled() => {
                break Err(failure::timed_out(allowed));
            }
            Some(Event::Done(answer)) => break answer,
            Some(Event::Tick) if started.elapsed() >= allowed + GRACE => break Err(failure::timed_out(allowed)),
            Some(Event::Tick) if started.elapsed() >= allowed => cancel.0.store(true, Ordering::Relaxed),
            Some(Event::Tick) => tell(report(progress.bytes_done(), progress.bytes_total())).await,
            None => break Err(Error::internal_error()),
        }
    };
    tell(WorkDoneProgress::End(WorkDoneProgressEnd::default())).await;
    answer
}

fn report(done: u64, total: u64) -> WorkDoneProgress {
    let megabytes = |bytes: u64| bytes as f64 / 1e6;
    WorkDoneProgress::Report(WorkDoneProgressReport {
        message: (total >= 100_000).then(|| format!("read {:.1} of {:.1} MB", megabytes(done), megabytes(total))),
        percentage: (done * 100).checked_div(total).map(|share| share as u32),
        cancellable: None,
    })
}
