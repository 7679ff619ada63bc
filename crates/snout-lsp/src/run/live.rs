//! A live run, in which an alias that fails or is slow must not hold up the rows of the others.
//!
//! All the aliases are computed together, because that reads each input once. If that fails or takes more than a
//! moment, they are also computed one by one, and each is delivered when it is ready.

use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Sender};
use std::thread::{self, Scope};
use std::time::Duration;

use rustc_hash::FxHashSet;
use snout_analysis::Analysis;
use snout_ide::Selected;
use snout_project::{Context, STACK_BYTES};
use tower_lsp::jsonrpc::{Error, Result};

use super::job::{Computed, Extent, RunJob};
use super::table::AnswerBuilder;
use super::{CancelOnDrop, Deliver, failure, no_thread};
use crate::worker::catch_panic;

/// How long a computation may take before the next alias starts beside it.
const PATIENCE: Duration = Duration::from_millis(200);
const MOST_AT_ONCE: usize = 8;

enum LiveEvent {
    Analysed(AliasQueue),
    AllComputed(Result<Computed>),
    OneComputed(Selected, Result<Computed>),
}

pub(super) fn answer(job: &RunJob, context: &Context, deliver: Deliver<'_>) -> Result<AnswerBuilder> {
    let (sender, events) = mpsc::channel();
    thread::scope(|scope| {
        // The scope waits for its threads, so those that are still computing must be stopped.
        let _stop = CancelOnDrop(job.preview.cancel.clone());
        let analysed = sender.clone();
        start(scope, sender.clone(), move || {
            let announce = |analysis: &Analysis, all: &[Selected]| {
                _ = analysed.send(LiveEvent::Analysed(AliasQueue::new(analysis, all)));
            };
            LiveEvent::AllComputed(catch_panic(|| job.compute(context, Extent::FirstRows, &announce)))
        })?;

        let mut answer = job.empty_answer();
        let mut queue: Option<AliasQueue> = None;
        loop {
            match events.recv_timeout(PATIENCE) {
                Ok(LiveEvent::Analysed(aliases)) => {
                    queue.get_or_insert(aliases);
                    continue;
                }
                Ok(LiveEvent::AllComputed(Ok(all))) => return Ok(job.answer_of(all, context)),
                Ok(LiveEvent::AllComputed(Err(error))) if queue.is_none() => return Err(error),
                Ok(LiveEvent::OneComputed(one, outcome)) => {
                    if let Some(queue) = &mut queue {
                        queue.finish(&one, outcome.is_ok());
                    }
                    match outcome {
                        Ok(computed) => deliver(job.add(&mut answer, computed, context)),
                        Err(error) => answer.skip(&one, explain(error, job)),
                    }
                }
                Ok(LiveEvent::AllComputed(Err(_))) | Err(_) => {}
            }
            let Some(queue) = &mut queue else { continue };
            let is_out_of_time = job.preview.cancel.load(Ordering::Relaxed);
            if !is_out_of_time && let Some(one) = queue.start_next() {
                start(scope, sender.clone(), move || {
                    let outcome = catch_panic(|| job.compute(context, Extent::Only(&one), &|_, _| {}));
                    LiveEvent::OneComputed(one, outcome)
                })?;
            } else if queue.running.is_empty() {
                if is_out_of_time {
                    answer.warn(failure::timed_out(job.time).message.into());
                }
                answer.sort_by_statement();
                return Ok(answer);
            }
        }
    })
}

fn start<'scope>(
    scope: &'scope Scope<'scope, '_>,
    events: Sender<LiveEvent>,
    work: impl FnOnce() -> LiveEvent + Send + 'scope,
) -> Result<()> {
    let builder = thread::Builder::new().name("live".into()).stack_size(STACK_BYTES);
    builder.spawn_scoped(scope, move || _ = events.send(work())).map_err(no_thread)?;
    Ok(())
}

fn explain(error: Error, job: &RunJob) -> String {
    let error = if error == Error::request_cancelled() { failure::timed_out(job.time) } else { error };
    error.message.into()
}

/// The aliases in the script's order. An alias waits while one that it reads is running, and for good if that fails.
struct AliasQueue {
    waiting: Vec<Selected>,
    running: Vec<Selected>,
    failed: FxHashSet<usize>,
    /// For each node of the plan, the indexes of the nodes that it reads.
    inputs: Vec<Vec<usize>>,
}

impl AliasQueue {
    fn new(analysis: &Analysis, aliases: &[Selected]) -> AliasQueue {
        let mut inputs = Vec::new();
        for node in analysis.nodes() {
            inputs.push(analysis.inputs(node).chain(analysis.scalars(node)).map(|input| input.0 as usize).collect());
        }
        AliasQueue { waiting: aliases.to_vec(), running: Vec::new(), failed: FxHashSet::default(), inputs }
    }

    fn start_next(&mut self) -> Option<Selected> {
        if self.running.len() >= MOST_AT_ONCE {
            return None;
        }
        let mut blocked = self.failed.clone();
        blocked.extend(self.running.iter().map(node_index));
        for (node, inputs) in self.inputs.iter().enumerate() {
            if inputs.iter().any(|input| blocked.contains(input)) {
                blocked.insert(node);
            }
        }
        let ready = self.waiting.iter().position(|one| !blocked.contains(&node_index(one)))?;
        let next = self.waiting.remove(ready);
        self.running.push(next.clone());
        Some(next)
    }

    fn finish(&mut self, one: &Selected, has_rows: bool) {
        self.running.retain(|other| other != one);
        if !has_rows {
            self.failed.insert(node_index(one));
        }
    }
}

fn node_index(selected: &Selected) -> usize {
    selected.node.0 as usize
}
