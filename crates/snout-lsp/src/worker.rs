//! The thread that owns the documents. It does a document's jobs in the order in which their messages came, so a request
//! sees exactly the changes that were sent before it. A slow analysis is set aside while other documents have jobs.

use std::any::Any;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use salsa::{CancellationToken, Cancelled};
use tokio::sync::oneshot;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::Url;

use crate::backlog::{Backlog, Purpose, Topic};
use crate::session::Session;

/// How long the work on one document may hold up that on others.
const PATIENCE: Duration = Duration::from_millis(100);

struct Job {
    /// The function returns whether the job is over, and is called again after an interrupt.
    work: Box<dyn FnMut(&mut Session) -> bool + Send>,
    interrupt: Interrupt,
    /// The log's record of the message that asked for the job.
    span: tracing::Span,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    has_jobs: Condvar,
    /// Wakes the thread that interrupts slow work.
    may_be_held_up: Condvar,
    /// Stops the analysis that nobody has asked for.
    background: Interrupt,
}

#[derive(Default)]
struct State {
    backlog: Backlog<Job>,
    running: Option<Running>,
}

/// The work that is under way on one document.
struct Running {
    document: Url,
    since: Instant,
    interrupt: Interrupt,
    /// Whether another document is waiting for its diagnostics.
    delays_diagnostics: bool,
}

#[derive(Clone)]
pub(crate) struct Worker {
    shared: Arc<Shared>,
    document: Option<Url>,
}

/// The jobs, until there is a session to do them in.
pub(crate) struct Queue(Arc<Shared>);

pub(crate) fn channel() -> (Worker, Queue) {
    let shared = Arc::<Shared>::default();
    (Worker { shared: shared.clone(), document: None }, Queue(shared))
}

impl Worker {
    /// A handle for jobs that concern one document.
    pub(crate) fn about(&self, document: &Url) -> Worker {
        Worker { shared: self.shared.clone(), document: Some(document.clone()) }
    }

    /// Queues a change, and stops the analysis that nobody has asked for and that the change would outdate.
    pub(crate) fn change(&self, job: impl FnOnce(&mut Session) + Send + 'static) {
        let mut job = Some(job);
        let work = move |session: &mut Session| {
            let Some(job) = job.take() else { return true };
            let started = Instant::now();
            match catch_unwind(AssertUnwindSafe(|| job(session))) {
                Ok(()) => tracing::debug!(elapsed = ?started.elapsed(), "applied a change"),
                // A notification gets no answer, so the panic is only logged.
                Err(panic) => _ = panic_error(&*panic),
            }
            true
        };
        self.push(Purpose::Change, Box::new(work), Interrupt::default());
        self.shared.background.fire();
    }

    /// Queues a question. Dropping the future, as `$/cancelRequest` does, skips the job or unwinds it.
    pub(crate) async fn ask<T: Send + 'static>(&self, job: impl Fn(&mut Session) -> T + Send + 'static) -> Result<T> {
        self.wait_for(Purpose::Question, job).await
    }

    /// Ends the session once every earlier job is over, however slow.
    pub(crate) async fn shut_down(&self) -> Result<()> {
        self.wait_for(Purpose::Shutdown, |session| session.expansion = None).await
    }

    async fn wait_for<T: Send + 'static>(
        &self,
        purpose: Purpose,
        job: impl Fn(&mut Session) -> T + Send + 'static,
    ) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        let interrupt = Interrupt::default();
        let (own, mut reply) = (interrupt.clone(), Some(reply));
        let work = move |session: &mut Session| {
            let Some(sender) = reply.take() else { return true };
            if sender.is_closed() {
                return true;
            }
            match own.attempt(session, &job) {
                Some(result) => _ = sender.send(result),
                None => reply = Some(sender),
            }
            reply.is_none()
        };
        self.push(purpose, Box::new(work), interrupt.clone());
        let mut waiting = Waiting { answer, interrupt };
        (&mut waiting.answer).await.unwrap_or(Err(Error::internal_error()))
    }

    fn push(&self, purpose: Purpose, work: Box<dyn FnMut(&mut Session) -> bool + Send>, interrupt: Interrupt) {
        let job = Job { work, interrupt, span: tracing::Span::current() };
        let mut state = self.shared.state();
        state.backlog.push(Topic { document: self.document.clone(), purpose }, job);
        self.shared.wake_if_held_up(&state);
        drop(state);
        self.shared.has_jobs.notify_one();
    }
}

/// Dropping it interrupts the job whose answer is awaited.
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
        let (shared, watched) = (self.0.clone(), self.0);
        spawn("patience", move || watched.interrupt_slow_work())?;
        spawn("analysis", move || {
            loop {
                shared.do_next(&mut session);
            }
        })
    }
}

impl Shared {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Jobs come before diagnostics that nobody has asked for, and slow documents come after all others.
    fn do_next(&self, session: &mut Session) {
        let mut state = self.state();
        if let Some((topic, job)) = state.backlog.take_quick() {
            self.do_job(state, session, topic, job);
        } else if let Some(uri) = session.next_unreported(|uri| !state.backlog.slow.contains(uri)) {
            self.report(state, session, &uri);
        } else if let Some((topic, job)) = state.backlog.take_oldest() {
            self.do_job(state, session, topic, job);
        } else if let Some(uri) = session.next_unreported(|_| true) {
            self.report(state, session, &uri);
        } else {
            session.ask_for_refresh();
            drop(self.has_jobs.wait(state));
        }
    }

    fn do_job(&self, mut state: MutexGuard<'_, State>, session: &mut Session, topic: Topic, mut job: Job) {
        if let Some(document) = &topic.document
            && topic.purpose == Purpose::Question
        {
            self.begin(&mut state, document, &job.interrupt, false);
        }
        drop(state);
        let entered = job.span.enter();
        let is_over = (job.work)(session);
        drop(entered);
        let mut state = self.state();
        state.end(is_over);
        if !is_over {
            state.backlog.put_back(topic, job);
        }
    }

    fn report(&self, mut state: MutexGuard<'_, State>, session: &mut Session, uri: &Url) {
        let other = session.next_unreported(|other| other != uri && !state.backlog.slow.contains(other));
        self.begin(&mut state, uri, &self.background, other.is_some());
        drop(state);
        let started = Instant::now();
        let is_over = self.background.attempt(session, |session| session.report(uri)).is_some();
        tracing::debug!(%uri, elapsed = ?started.elapsed(), was_interrupted = !is_over, "checked a document");
        self.state().end(is_over);
        if is_over {
            session.mark_reported(uri);
        }
    }

    fn begin(&self, state: &mut State, document: &Url, interrupt: &Interrupt, delays_diagnostics: bool) {
        let (document, interrupt) = (document.clone(), interrupt.clone());
        state.running = Some(Running { document, since: Instant::now(), interrupt, delays_diagnostics });
        self.wake_if_held_up(state);
    }

    fn wake_if_held_up(&self, state: &State) {
        if state.holding_up().is_some() {
            self.may_be_held_up.notify_one();
        }
    }

    /// Salsa keeps the statements that an interrupted analysis has finished, so little of its work is lost.
    fn interrupt_slow_work(&self) {
        let mut state = self.state();
        loop {
            let Some(running) = state.holding_up() else {
                state = self.may_be_held_up.wait(state).unwrap_or_else(PoisonError::into_inner);
                continue;
            };
            if running.since.elapsed() >= PATIENCE {
                running.interrupt.fire();
                let document = running.document.clone();
                state.backlog.slow.insert(document);
            }
            drop(state);
            thread::sleep(PATIENCE / 4);
            state = self.state();
        }
    }
}

impl State {
    /// The work that is under way, if other documents are waiting for it.
    fn holding_up(&self) -> Option<&Running> {
        let running = self.running.as_ref()?;
        (running.delays_diagnostics || self.backlog.is_held_up_by(&running.document)).then_some(running)
    }

    fn end(&mut self, is_over: bool) {
        if let Some(running) = self.running.take()
            && is_over
        {
            self.backlog.slow.remove(&running.document);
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

    /// Work outside the watched database is not unwound, and must poll this.
    pub(crate) fn is_fired(&self) -> bool {
        self.state().is_fired
    }

    /// Ends the job if polling work has been cut short, so that a partial result is never the answer.
    pub(crate) fn unwind_if_fired(&self) {
        if self.is_fired() {
            std::panic::resume_unwind(Box::new(Cancelled::Local));
        }
    }

    fn fire(&self) {
        let mut state = self.state();
        state.is_fired = true;
        if let Some(token) = &state.token {
            token.cancel();
        }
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
            Ok(answer) => Some(Ok(answer)),
            Err(panic) if matches!(panic.downcast_ref(), Some(Cancelled::Local)) => None,
            Err(panic) => Some(Err(panic_error(&*panic))),
        }
    }
}

/// Makes a panic cost only the request that met it.
pub(crate) fn catch_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => result,
        Err(panic) => Err(panic_error(&*panic)),
    }
}

/// Logs a panic, and gives the error with which to answer the request.
///
/// Rust's panic hook has already printed the panic's message and source line to standard error.
pub(crate) fn panic_error(panic: &(dyn Any + Send)) -> Error {
    tracing::error!(thread = thread::current().name(), "recovered from a panic");
    let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    let message = format!("snout has a bug: {}", cause.unwrap_or("it panicked"));
    Error { message: message.into(), ..Error::internal_error() }
}
