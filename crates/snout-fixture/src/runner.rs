//! Runs tests on all cores, ends those that take too long, and reports them in their order.

use std::collections::BTreeMap;
use std::io;
use std::num::NonZero;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use snout_project::{Buffers, STACK_BYTES, Workspace};
use snout_syntax::Code;

use crate::engine::Engine;
use crate::{FixtureFile, Mistake, Outcome, Status, Test};

const USUAL_TIMEOUT: Duration = Duration::from_secs(60);
/// How often the clock and the caller's wish to stop are looked at.
const TICK: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, Debug)]
pub struct Case<'a> {
    pub file: &'a FixtureFile,
    pub test: &'a Test,
}

#[derive(Clone, Debug, Default)]
pub struct RunOptions {
    /// `None` is one for each core.
    pub jobs: Option<NonZero<usize>>,
    /// The time limit of a test whose fixture sets none.
    pub timeout: Option<Duration>,
    pub coverage: bool,
    /// Whether each outcome says what would make its test pass.
    pub update: bool,
    pub buffers: Buffers,
    /// Setting it ends the run, and no more tests are reported.
    pub cancel: Arc<AtomicBool>,
}

impl Case<'_> {
    pub(crate) fn time_limit(&self, options: &RunOptions) -> Duration {
        self.test.setup.timeout.or(self.file.fixture.shared.timeout).or(options.timeout).unwrap_or(USUAL_TIMEOUT)
    }
}

enum Event {
    Started(usize, Arc<AtomicBool>),
    Ended(usize, Box<Outcome>),
}

/// Gives `report` each case's outcome, in the order of the cases, until it says to stop. Trust is the workspace's.
pub fn run<'a>(
    workspace: &Workspace,
    cases: &[Case<'a>],
    options: &RunOptions,
    report: impl FnMut(Case<'a>, Outcome) -> ControlFlow<()>,
) -> io::Result<()> {
    let cores = thread::available_parallelism().ok();
    let jobs = options.jobs.or(cores).map_or(1, NonZero::get).min(cases.len());
    tracing::info!(tests = cases.len(), threads = jobs, "running tests");
    let next = AtomicUsize::new(0);
    let (sender, events) = mpsc::channel();
    thread::scope(|scope| {
        for started in 0..jobs {
            let (next, sender) = (&next, sender.clone());
            let worker = move || work(workspace, cases, options, next, &sender);
            let spawned = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, worker);
            // One thread is enough to run all the tests.
            if started == 0 {
                spawned?;
            }
        }
        drop(sender);
        supervise(cases, options, &next, &events, report);
        Ok(())
    })
}

/// Reports outcomes in order and cancels overdue tests, until the workers have ended. `next` is the index of the next
/// case that a worker takes.
fn supervise<'a>(
    cases: &[Case<'a>],
    options: &RunOptions,
    next: &AtomicUsize,
    events: &Receiver<Event>,
    mut report: impl FnMut(Case<'a>, Outcome) -> ControlFlow<()>,
) {
    let (mut running, mut ended) = (BTreeMap::new(), BTreeMap::new());
    let mut reported = 0;
    let mut is_stopped = false;
    loop {
        match events.recv_timeout(TICK) {
            Ok(Event::Started(index, cancel)) => {
                running.insert(index, (Instant::now() + cases[index].time_limit(options), cancel));
            }
            Ok(Event::Ended(index, outcome)) => {
                running.remove(&index);
                ended.insert(index, *outcome);
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
        is_stopped |= options.cancel.load(Relaxed);
        while !is_stopped && let Some(outcome) = ended.remove(&reported) {
            is_stopped = report(cases[reported], outcome).is_break();
            reported += 1;
        }
        if is_stopped {
            next.store(cases.len(), Relaxed);
        }
        for (deadline, cancel) in running.values() {
            if is_stopped || *deadline <= Instant::now() {
                cancel.store(true, Relaxed);
            }
        }
    }
}

fn work(workspace: &Workspace, cases: &[Case<'_>], options: &RunOptions, next: &AtomicUsize, events: &Sender<Event>) {
    let mut engine = Engine::new(workspace, options);
    loop {
        let (index, cancel) = (next.fetch_add(1, Relaxed), Arc::<AtomicBool>::default());
        let Some(&case) = cases.get(index) else { return };
        _ = events.send(Event::Started(index, cancel.clone()));
        let started = Instant::now();
        // One test that trips a bug must not cost the results of all the others.
        let mut outcome = match catch_unwind(AssertUnwindSafe(|| engine.run(case, &cancel))) {
            Ok(outcome) => outcome,
            Err(_) => crashed(case),
        };
        outcome.time = started.elapsed();
        let fixture = case.file.source.path.display();
        tracing::debug!(%fixture, index, status = ?outcome.status, elapsed = ?outcome.time, "finished a test");
        _ = events.send(Event::Ended(index, outcome.into()));
    }
}

fn crashed(case: Case<'_>) -> Outcome {
    let message = "snout failed while it ran this test; this is a fault in snout, not in the test";
    let failures = vec![case.failure(&Mistake::error(Code::CannotRun, case.test.name.at, message))];
    Outcome { status: Status::Unsupported, failures, ..Outcome::default() }
}
