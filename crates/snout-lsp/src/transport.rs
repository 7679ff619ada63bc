//! Carries messages between the client's streams and tower-lsp's service.

use std::future::poll_fn;
use std::io::{self, BufRead, Write};
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use futures::{FutureExt, SinkExt, StreamExt};
use serde::Serialize;
use snout_data::Release;
use tokio::runtime::{self, Handle};
use tokio::sync::oneshot;
use tower::Service;
use tower_lsp::LspService;
use tower_lsp::jsonrpc::{Error, Id, Request, Response};
use tracing::Instrument;

use crate::decode::{Incoming, decode};
use crate::framing::{self, Frame};
use crate::long_answers::LongAnswer;
use crate::server::Server;
use crate::worker::{self, panic_error};

/// How long cancelled runs get to remove their temporary files.
const GRACE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    AfterShutdown,
    /// The client left without asking for a shutdown, for which the protocol wants exit status 1.
    Abrupt,
}

/// Serves one client until it says `exit` or closes the input. A `release` wins over that of any `snout.toml`.
pub fn serve(
    mut input: impl BufRead,
    output: impl Write + Send + 'static,
    release: Option<Release>,
) -> io::Result<Ending> {
    let runtime = runtime::Builder::new_current_thread().build()?;
    let tasks = runtime.handle().clone();
    let (finish, finished) = oneshot::channel::<()>();
    let writer = thread::Builder::new().name("protocol".into()).spawn(move || _ = runtime.block_on(finished))?;

    let (worker, queue) = worker::channel();
    let (running, all_runs_ended) = mpsc::channel();
    let service = LspService::build(|client| Server::new(client, worker, queue, tasks.clone(), running, release));
    #[cfg(debug_assertions)]
    let service = service.custom_method("snout/panic", Server::panic);
    let (service, socket) = service.finish();
    let (mut to_client, mut replies) = socket.split();
    let outlet = Outlet(Arc::new(Mutex::new(output)));
    let mut connection = Connection { service, tasks: tasks.clone(), outlet: outlet.clone(), ending: Ending::Abrupt };
    tasks.spawn(async move {
        while let Some(message) = to_client.next().await {
            outlet.send(&message);
        }
    });

    loop {
        let message = match framing::read(&mut input)? {
            Frame::Body(body) => decode(&body),
            Frame::Malformed(cause) => Err((Id::Null, Error { message: cause.into(), ..Error::parse_error() })),
            Frame::End => break,
        };
        match message {
            // tower-lsp would go on reading until the input is closed.
            Ok(Incoming::Request(request)) if request.method() == "exit" => break,
            // tower-lsp ignores these like the notifications with this prefix, and the client would wait for ever.
            Ok(Incoming::Request(request)) if request.method().starts_with("$/") && request.id().is_some() => {
                let refusal = request.id().map(|id| Response::from_error(id.clone(), Error::method_not_found()));
                connection.answer(async { refusal }, LongAnswer::default());
            }
            Ok(Incoming::Request(request)) => connection.start(request),
            Ok(Incoming::Reply(reply)) => _ = replies.send(reply).now_or_never(),
            Err((id, error)) => {
                tracing::warn!(%id, code = %error.code, "refused a malformed message");
                connection.answer(async { Some(Response::from_error(id, error)) }, LongAnswer::default());
            }
        }
    }

    // Tasks run in order, so the answers that are ready are written first. Dropping the rest cancels them.
    tasks.spawn(async { drop(finish) });
    _ = writer.join();
    let ending = connection.ending;
    tracing::info!(?ending, "the client has left");
    drop(connection);
    _ = all_runs_ended.recv_timeout(GRACE);
    Ok(ending)
}

#[derive(Clone)]
struct Outlet(Arc<Mutex<dyn Write + Send>>);

impl Outlet {
    fn send(&self, message: &impl Serialize) {
        if let Ok(json) = serde_json::to_vec(message) {
            self.write(&[&json]);
        }
    }

    fn respond(&self, response: &Response, long: &LongAnswer) {
        let (Some(result), true) = (long.json(), response.is_ok()) else { return self.send(response) };
        let id = serde_json::json!(response.id()).to_string();
        self.write(&[br#"{"jsonrpc":"2.0","result":"#, result, br#","id":"#, id.as_bytes(), b"}"]);
    }

    fn write(&self, body: &[&[u8]]) {
        // A client that no longer reads is going away, and the end of its input will say so.
        _ = framing::write(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner), body);
    }
}

struct Connection {
    service: LspService<Server>,
    tasks: Handle,
    outlet: Outlet,
    ending: Ending,
}

impl Connection {
    /// Runs a handler up to its first `await` before the next message is read, so that changes keep their order. What
    /// is left becomes a task, and since tasks are not limited in number, slow requests hold up no others.
    fn start(&mut self, request: Request) {
        let (id, is_shutdown) = (request.id().cloned(), request.method() == "shutdown");
        // All that is logged for this message, on any thread, names the message.
        let span =
            tracing::error_span!("message", method = request.method(), id = id.as_ref().map(ToString::to_string));
        let started = Instant::now();
        if !matches!(poll_fn(|context| self.service.poll_ready(context)).now_or_never(), Some(Ok(()))) {
            return;
        }
        let long = LongAnswer::default();
        let handler = AssertUnwindSafe(Box::pin(long.receiving(self.service.call(request)))).catch_unwind();
        let handler = handler.map(move |outcome| {
            let response = match outcome {
                Ok(response) => response.ok().flatten(),
                Err(panic) => {
                    let error = panic_error(&*panic);
                    id.map(|id| Response::from_error(id, error))
                }
            };
            log_outcome(response.as_ref(), started.elapsed());
            response
        });
        let mut handler = handler.instrument(span);
        // A client that sends `exit` without waiting still gets the answers to its earlier requests.
        let finished =
            if is_shutdown { Some(self.tasks.block_on(&mut handler)) } else { (&mut handler).now_or_never() };
        match finished {
            Some(Some(response)) => {
                if is_shutdown && response.is_ok() {
                    self.ending = Ending::AfterShutdown;
                }
                self.answer(async { Some(response) }, long);
            }
            Some(None) => {}
            None => self.answer(handler, long),
        }
    }

    /// The reading thread never writes, because it could then wait for a client that is itself waiting to write.
    fn answer(&self, response: impl Future<Output = Option<Response>> + Send + 'static, long: LongAnswer) {
        let outlet = self.outlet.clone();
        self.tasks.spawn(async move {
            if let Some(response) = response.await {
                outlet.respond(&response, &long);
            }
        });
    }
}

fn log_outcome(response: Option<&Response>, elapsed: Duration) {
    match response.map(Response::error) {
        None => tracing::debug!(?elapsed, "accepted a notification"),
        Some(None) => tracing::debug!(?elapsed, "answered a request"),
        Some(Some(error)) => tracing::debug!(?elapsed, code = %error.code, "answered a request with an error"),
    }
}
