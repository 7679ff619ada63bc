//! Pushes the rows of one source through the stages that stream, on all threads, until they reach sinks.

use std::iter::{Enumerate, Peekable, once};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use snout_data::Value;
use snout_data::batch::Batch;
use snout_plan::Plan;

use crate::context::{Context, STACK_BYTES};
use crate::evaluate::{Evaluator, Observation, Scope, true_rows};
use crate::fault::{Fault, Result};
use crate::graph::{Expr, ExprOp, Graph, Op, Purpose, Shuffle, StageId};
use crate::hosted::Pace;
use crate::mishap::{Mishap, excerpt};
use crate::notes::{Notes, Position};
use crate::pig_bugs;
use crate::sinks::{Delivery, JoinTable, Sink};
use crate::statistics::{Meters, StageTimer};
use crate::task::{Batches, Rows, Task, TaskSource};
use crate::trace::Tracer;

/// What a stage does with the rows that reach it. The first pipeline that reaches the stage settles it.
#[derive(Default)]
pub(crate) enum Role<'r> {
    #[default]
    Unreached,
    Streams,
    Probes(JoinTable<'r>),
    Holds {
        sink: Box<dyn Sink<'r> + 'r>,
        /// The turns that earlier pipelines have taken.
        turns: usize,
    },
}

pub(crate) struct Pipeline<'p, 'r> {
    pub context: &'r Context<'r>,
    pub plan: &'r Plan,
    pub graph: &'r Graph,
    pub readers: &'p [Vec<(StageId, usize)>],
    pub roles: &'p [Role<'r>],
    pub source: StageId,
    /// The sinks that the rows reach.
    pub sinks: &'p [StageId],
    /// Whether every row must be read, whatever the sinks want.
    pub reads_all: bool,
    /// Whether a trace or a function of the user's must see the rows in order.
    pub is_serial: bool,
    /// It is there if the calls of such functions can share variables.
    pub pace: Option<Arc<Pace>>,
    pub meters: Option<&'p Meters>,
    pub tracer: Option<&'p Tracer<'r>>,
}

/// What the threads did.
#[derive(Default)]
pub(crate) struct Report {
    pub tasks: usize,
    pub counts: FxHashMap<StageId, u64>,
    pub notes: Notes,
    /// The failure that comes first in input order.
    pub failure: Option<Failure>,
    pub stopped_early: bool,
}

pub(crate) struct Failure {
    pub stage: StageId,
    pub position: Position,
    pub fault: Fault,
}

struct Tasks<'r> {
    source: Mutex<Peekable<Enumerate<TaskSource<'r>>>>,
    stopped: AtomicBool,
}

impl<'r> Pipeline<'_, 'r> {
    pub(crate) fn run(&self, source: TaskSource<'r>) -> Report {
        let timer = self.timer(self.source);
        let mut source = source.enumerate().peekable();
        let first = source.next();
        let has_several = first.is_some() && source.peek().is_some();
        drop(timer);
        let helpers = if has_several && !self.is_serial { self.context.threads() - 1 } else { 0 };
        let tasks = Tasks { source: Mutex::new(source), stopped: AtomicBool::new(false) };
        let mut report = thread::scope(|scope| {
            let mut started = Vec::new();
            for _ in 0..helpers {
                // If a thread cannot be started, the others do its share.
                started.extend(
                    thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || self.work(None, &tasks)),
                );
            }
            let mut report = self.work(first, &tasks);
            for helper in started {
                match helper.join() {
                    Ok(other) => report.merge(other),
                    Err(panic) => std::panic::resume_unwind(panic),
                }
            }
            report
        });
        if self.is_satisfied() {
            // How far the threads got past the last row that was wanted, and what they met there, is a matter of timing.
            report.stopped_early |= report.failure.take().is_some() || has_several;
        }
        report
    }

    /// Each sink, with the number of turns that earlier pipelines have taken in it.
    fn held(&self) -> impl Iterator<Item = (StageId, &dyn Sink<'r>, usize)> {
        self.sinks.iter().filter_map(|&id| match &self.roles[id] {
            Role::Holds { sink, turns } => Some((id, &**sink as &dyn Sink<'r>, *turns)),
            _ => None,
        })
    }

    fn timer(&self, stage: StageId) -> Option<StageTimer<'_>> {
        Some(self.meters?.time(stage))
    }

    fn is_satisfied(&self) -> bool {
        !self.reads_all && self.held().all(|(_, sink, _)| sink.is_satisfied())
    }

    fn next_task(&self, tasks: &Tasks<'r>) -> Option<(usize, Task<'r>)> {
        if tasks.stopped.load(Ordering::Relaxed) || self.is_satisfied() {
            return None;
        }
        let mut source = tasks.source.lock();
        let _timer = self.timer(self.source);
        source.next()
    }

    /// Runs `first`, and then other tasks until none is left or one fails.
    fn work(&self, mut first: Option<(usize, Task<'r>)>, tasks: &Tasks<'r>) -> Report {
        let _cancel_scope = self.context.cancel_scope();
        let mut worker = Worker { pipeline: self, evaluator: Evaluator::new(self.context), report: Report::default() };
        worker.evaluator.pace = self.pace.clone();
        while let Some((number, task)) = first.take().or_else(|| self.next_task(tasks)) {
            worker.report.tasks = number + 1;
            worker.report.notes.task = number;
            worker.evaluator.is_in_first_task = number == 0;
            let unfinished = Unfinished { pipeline: self, tasks, number };
            if let Err(mut failure) = worker.run(task) {
                // A search that was cancelled fails like any other, so the cancellation has to win here.
                if let Err(cancelled) = self.context.check_cancelled() {
                    failure.fault = cancelled;
                }
                return Report { failure: Some(failure), ..worker.report };
            }
            std::mem::forget(unfinished);
        }
        worker.report
    }
}

/// Keeps other threads from waiting for a task that failed or panicked.
struct Unfinished<'a, 'r> {
    pipeline: &'a Pipeline<'a, 'r>,
    tasks: &'a Tasks<'r>,
    number: usize,
}

impl Drop for Unfinished<'_, '_> {
    fn drop(&mut self) {
        self.tasks.stopped.store(true, Ordering::Relaxed);
        for (_, sink, earlier) in self.pipeline.held() {
            for turns in sink.turns() {
                turns.abandon(earlier + self.number);
            }
        }
    }
}

impl Report {
    fn merge(&mut self, other: Report) {
        self.tasks = self.tasks.max(other.tasks);
        for (stage, count) in other.counts {
            *self.counts.entry(stage).or_default() += count;
        }
        self.notes.merge(other.notes);
        if let Some(failure) = other.failure
            && self.failure.as_ref().is_none_or(|known| failure.position < known.position)
        {
            self.failure = Some(failure);
        }
        self.stopped_early |= other.stopped_early;
    }
}

struct Worker<'p, 'r> {
    pipeline: &'p Pipeline<'p, 'r>,
    evaluator: Evaluator<'r>,
    report: Report,
}

/// Work that is yet to be done for a task. A stack of it stands in for recursion, which a long script would overflow.
enum Pending {
    /// Rows that a stage has yet to pass to its readers.
    From(StageId, Batches),
    /// Rows on their way into one input of a stage.
    To(StageId, usize, Rows),
}

impl<'r> Worker<'_, 'r> {
    fn run(&mut self, task: Task<'r>) -> Result<(), Failure> {
        let pipeline = self.pipeline;
        let timer = pipeline.timer(pipeline.source);
        let batches = task(&mut self.report.notes).map_err(|fault| self.failure(pipeline.source, fault.row, fault))?;
        drop(timer);
        let mut stack = vec![self.leaving(pipeline.source, batches)];
        while let Some(pending) = stack.pop() {
            match pending {
                Pending::From(stage, mut batches) => {
                    pipeline.context.check_cancelled().map_err(|fault| self.failure(stage, None, fault))?;
                    let _timer = pipeline.timer(stage);
                    let Some(rows) = batches.next() else { continue };
                    if pipeline.is_satisfied() {
                        self.report.stopped_early = true;
                        break;
                    }
                    if batches.size_hint().1 != Some(0) {
                        stack.push(Pending::From(stage, batches));
                    }
                    let rows = self.observed(stage, rows).map_err(|fault| self.failure(stage, None, fault))?;
                    self.pass_on(stage, &rows, &mut stack);
                }
                Pending::To(stage, input, rows) => self.feed(stage, input, &rows, &mut stack)?,
            }
        }
        self.end_turns()
    }

    fn leaving(&self, stage: StageId, batches: Batches) -> Pending {
        match &self.pipeline.pace {
            Some(pace) => Pending::From(stage, pace.cut(stage, batches)),
            None => Pending::From(stage, batches),
        }
    }

    fn failure(&self, stage: StageId, line: Option<u32>, fault: Fault) -> Failure {
        Failure { stage, position: Position { task: self.report.notes.task, line }, fault }
    }

    /// Shows the rows that a stage gives to whatever traces, counts or watches them.
    fn observed(&self, id: StageId, mut rows: Rows) -> Result<Rows> {
        let (pipeline, stage) = (self.pipeline, &self.pipeline.graph.stages[id]);
        if let Some(tracer) = pipeline.tracer {
            rows = tracer.leave(id, rows)?;
        }
        if let Some(meters) = pipeline.meters {
            meters.add_output(id, &stage.op, &rows.batch);
        }
        if let (Some(watcher), Some(node)) = (&pipeline.context.options.watcher, stage.counts_for) {
            watcher.0(pipeline.plan, node, &rows.batch);
        }
        Ok(rows)
    }

    /// The rows as a stage is to hold or join them.
    fn entering(&self, stage: StageId, input: usize, keys: &Batch, rows: &Rows) -> Rows {
        match self.pipeline.tracer {
            Some(tracer) => tracer.enter(stage, input, keys, rows),
            None => rows.clone(),
        }
    }

    fn pass_on(&mut self, stage: StageId, rows: &Rows, stack: &mut Vec<Pending>) {
        *self.report.counts.entry(stage).or_default() += rows.batch.len() as u64;
        if rows.batch.is_empty() {
            return;
        }
        for &(reader, input) in self.pipeline.readers[stage].iter().rev() {
            stack.push(Pending::To(reader, input, rows.clone()));
        }
    }

    fn feed(&mut self, stage: StageId, input: usize, rows: &Rows, stack: &mut Vec<Pending>) -> Result<(), Failure> {
        if let Some(parts) = parts_that_fit(&self.pipeline.graph.stages[stage].op, rows) {
            for part in parts.into_iter().rev() {
                stack.push(Pending::To(stage, input, part));
            }
            return Ok(());
        }
        let _timer = self.pipeline.timer(stage);
        let result = self.apply(stage, input, rows);
        self.take_notes(stage, rows);
        if let Some(pace) = &self.pipeline.pace {
            pace.check_after(stage).map_err(|fault| self.failure(stage, None, fault))?;
        }
        match result {
            Ok(Some(batches)) => stack.push(self.leaving(stage, batches)),
            Ok(None) => {}
            Err(fault) => return Err(self.failure(stage, fault.row.and_then(|row| rows.line(row)), fault)),
        }
        Ok(())
    }

    /// Tells every sink that the current task has no more rows for it.
    fn end_turns(&self) -> Result<(), Failure> {
        for (stage, sink, earlier) in self.pipeline.held() {
            let _timer = self.pipeline.timer(stage);
            for turns in sink.turns() {
                turns.end(earlier + self.report.notes.task).map_err(|fault| self.failure(stage, None, fault))?;
            }
        }
        Ok(())
    }
    /// Moves what was observed while a stage worked on these rows into the notes.
    fn take_notes(&mut self, stage: StageId, rows: &Rows) {
        let (statement, notes) = (self.pipeline.graph.stages[stage].statement, &mut self.report.notes);
        for Observation { mishap, count, first_row } in self.evaluator.observed.mishaps.drain(..) {
            notes.add(statement, mishap, count, rows.line(first_row));
        }
        for pattern in self.evaluator.observed.matched.drain(..) {
            notes.matched.insert((statement, pattern));
        }
    }

    /// A JOIN puts its inputs' rows end to end, so only the last may have rows of another width than its schema.
    fn check_joined_widths(&mut self, op: &Op, input: usize, rows: &Batch) {
        let Op::Shuffle(Shuffle { purpose: Purpose::Join { .. }, sides, .. }) = op else { return };
        let expected = sides[input].padding;
        if input + 1 == sides.len() || expected == 0 || (!rows.is_ragged() && rows.columns().len() == expected) {
            return;
        }
        let mut misfits = (0..rows.len()).filter(|&row| rows.width(row) != expected);
        if let Some(first) = misfits.next() {
            let mishap = Mishap::JoinedWidth { expected, found: rows.width(first) };
            self.evaluator.observe(mishap, 1 + misfits.count(), first as u32);
        }
    }

    fn apply(&mut self, stage: StageId, input: usize, rows: &Rows) -> Result<Option<Batches>> {
        let (op, scope) = (&self.pipeline.graph.stages[stage].op, Scope::new(&rows.batch, &[]));
        let one = |rows| Ok(Some(Box::new(once(rows)) as Batches));
        self.check_joined_widths(op, input, &rows.batch);
        let (plan, planned) = (self.pipeline.plan, &self.pipeline.graph.stages[stage]);
        self.evaluator.observe_pig_bug(pig_bugs::in_rows(plan, planned, input, &rows.batch));
        match (&self.pipeline.roles[stage], op) {
            (Role::Holds { sink, turns }, _) => {
                let keys = self.evaluator.list(keys(op, input), &scope)?;
                self.evaluator.observe_pig_bug(pig_bugs::in_keys(plan, planned, &keys));
                let (turn, file) = (turns + self.report.notes.task, self.report.notes.file());
                let rows = self.entering(stage, input, &keys, rows).batch;
                let delivery = Delivery { turn, input, file, keys, rows };
                if let Some(mangled) = sink.push_and_check(delivery)? {
                    let mishap = Mishap::Unloadable { value: excerpt(&mangled.first_value), fate: mangled.fate };
                    self.evaluator.observe(mishap, mangled.count as usize, mangled.first_row);
                }
                Ok(None)
            }
            (Role::Probes(table), _) => {
                let keys = self.evaluator.list(keys(op, input), &scope)?;
                table.join(&keys, self.entering(stage, input, &keys, rows)).map(Some)
            }
            (_, Op::Convert(casts)) => one(Rows { batch: self.evaluator.convert(casts, &rows.batch)?, ..rows.clone() }),
            (_, Op::Filter(condition)) => {
                let truths = self.evaluator.test(condition, &scope)?;
                let kept = true_rows(&truths);
                if let Some(meters) = self.pipeline.meters {
                    meters.add_truths(stage, &truths, kept.len());
                }
                if let Some(tracer) = self.pipeline.tracer {
                    tracer.filter(stage, condition, rows, &truths);
                }
                one(rows.derive(rows.batch.take(&kept), &kept))
            }
            (_, Op::Assert(condition, message)) => {
                match self.evaluator.test(condition, &scope)?.iter().position(|&truth| truth != Some(true)) {
                    Some(row) => Err(violation(message.as_deref(), &rows.batch, row)),
                    None => one(rows.clone()),
                }
            }
            (_, Op::Foreach(foreach)) => {
                let factors = self.evaluator.generate(&foreach.items, &Scope::new(&rows.batch, &foreach.locals))?;
                Ok(Some(match self.pipeline.tracer {
                    Some(tracer) => tracer.expand(stage, foreach, rows, factors),
                    None => rows.clone().expand(factors),
                }))
            }
            _ => one(rows.clone()),
        }
    }
}

/// Cuts rows into smaller batches, if a FOREACH calls a function whose results for all of them would fill the memory.
fn parts_that_fit(op: &Op, rows: &Rows) -> Option<Vec<Rows>> {
    let Op::Foreach(foreach) = op else { return None };
    let most = foreach.locals.iter().chain(&foreach.items).filter_map(most_rows_at_once).min()?;
    if rows.batch.len() <= most {
        return None;
    }
    let all: Vec<u32> = (0..rows.batch.len() as u32).collect();
    Some(all.chunks(most).map(|part| rows.derive(rows.batch.take(part), part)).collect())
}

fn most_rows_at_once(expr: &Expr) -> Option<usize> {
    let own =
        if let ExprOp::Call(call) = &expr.kind { call.function.most_rows_at_once(expr.operands.len()) } else { None };
    expr.operands.iter().filter_map(most_rows_at_once).chain(own).min()
}

fn keys(op: &Op, input: usize) -> &[Expr] {
    match op {
        Op::Shuffle(shuffle) => &shuffle.sides[input].keys,
        Op::Aggregate(aggregation) => &aggregation.keys,
        _ => &[],
    }
}

fn violation(message: Option<&str>, rows: &Batch, row: usize) -> Fault {
    let message = match message {
        Some(message) => format!("Assertion violated: {message}"),
        None => "Assertion violated".into(),
    };
    Fault::new(message).with_value(&Value::Tuple(rows.row(row).collect())).at(row as u32)
}
