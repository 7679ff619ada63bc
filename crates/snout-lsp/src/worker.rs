//! The thread that owns the documents. It does jobs in the order in which their messages came, so a request sees
//! exactly the changes that were sent before it.

use std::any::Any;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;

use salsa::{CancellationToken, Cancelled};
use tokio::sync::oneshot;
use tower_lsp::jsonrpc::{Error, Result};

use crate::session::Session;

type Job = Box<dyn FnOnce(&mut Session) + Send>;

#[derive(Clone)]
pub(crate) struct Worker {
    jobs: mpsc::Sender<Job>,
    background: Interrupt,
}

/// The jobs, until there is a session to do them in.
pub(crate) struct Queue {
    jobs: mpsc::Receiver<Job>,
    background: Interrupt,
}

pub(crate) fn channel() -> (Worker, Queue) {
    let ((sender, receiver), background) = (mpsc::channel(), Interrupt::default());
    (Worker { jobs: sender, background: background.clone() }, Queue { jobs: receiver, background })
}

impl Worker {
    /// Queues a change, and stops the analysis that nobody has asked for and that the change would outdate.
    pub(crate) fn change(&self, job: impl FnOnce(&mut Session) + Send + 'static) {
        _ = self.jobs.send(Box::new(job));
        self.background.fire();
    }

    /// Queues a question. Dropping the future, as `$/cancelRequest` does, skips the job or unwinds it.
    pub(crate) async fn ask<T: Send + 'static>(&self, job: impl Fn(&mut Session) -> T + Send + 'static) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        let interrupt = Interrupt::default();
        let own = interrupt.clone();
        _ = self.jobs.send(Box::new(move |session| {
            // An interrupt that came too late for an earlier job strikes this one, which then starts again.
            while !reply.is_closed() {
                if let Some(result) = own.attempt(session, &job) {
                    _ = reply.send(result);
                    return;
                }
            }
        }));
        let mut waiting = Waiting { answer, interrupt };
        (&mut waiting.answer).await.unwrap_or_else(|_| Err(Error::internal_error()))
    }
}

struct Waiting<T> {
    answer: oneshot::Receiver<T>,
    interrupt: Interrupt,
}

impl<T> Drop for Waiting<T> {
    fn drop(&mut self) {
        self.answer.close();
        self.interrupt.fire();
    }
}

impl Queue {
    pub(crate) fn start(self, mut session: Session) -> io::Result<()> {
        spawn("analysis", move || {
            while let Some(job) = self.next(&mut session) {
                // The panic has been printed, and a notification has nobody to answer to.
                _ = catch_unwind(AssertUnwindSafe(|| job(&mut session)));
            }
        })
    }

    /// Brings diagnostics up to date for as long as no job is waiting.
    fn next(&self, session: &mut Session) -> Option<Job> {
        loop {
            if let Ok(job) = self.jobs.try_recv() {
                return Some(job);
            }
            let Some(uri) = session.next_unreported() else {
                session.ask_for_refresh();
                return self.jobs.recv().ok();
            };
            if self.background.attempt(session, |session| session.report(&uri)).is_some() {
                session.mark_reported(&uri);
            }
        }
    }
}

/// Starts a thread with the stack that analysis needs.
pub(crate) fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    thread::Builder::new().name(name.into()).stack_size(snout_project::STACK_BYTES).spawn(work).map(drop)
}

/// Lets another thread unwind the queries of one job.
#[derive(Clone, Default)]
pub(crate) struct Interrupt(Arc<Mutex<Watch>>);

#[derive(Default)]
struct Watch {
    token: Option<CancellationToken>,
    is_fired: bool,
}

impl Interrupt {
    pub(crate) fn watch(&self, db: &dyn salsa::Database) {
        self.state().token = Some(db.cancellation_token());
    }

    /// For work outside the watched database, which must look for itself.
    pub(crate) fn is_fired(&self) -> bool {
        self.state().is_fired
    }

    fn fire(&self) {
        let mut state = self.state();
        state.is_fired = true;
        state.token.iter().for_each(CancellationToken::cancel);
    }

    fn state(&self) -> MutexGuard<'_, Watch> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `None` if the job was interrupted.
    fn attempt<T>(&self, session: &mut Session, job: impl FnOnce(&mut Session) -> T) -> Option<Result<T>> {
        session.interrupt = self.clone();
        let outcome = catch_unwind(AssertUnwindSafe(|| job(session)));
        *self.state() = Watch::default();
        match outcome {
            Err(panic) if matches!(panic.downcast_ref(), Some(Cancelled::Local)) => None,
            outcome => Some(outcome.map_err(|panic| panic_error(&*panic))),
        }
    }
}

pub(crate) fn panic_error(panic: &(dyn Any + Send)) -> Error {
    let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    let message = format!("snout has a bug: {}", cause.unwrap_or("it panicked"));
    Error { message: message.into(), ..Error::internal_error() }
}
