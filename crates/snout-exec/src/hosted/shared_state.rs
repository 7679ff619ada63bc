//! Pig takes one row through all of a task's functions before the next, which shows where they share variables.
//!
//! A call for each row is many times slower than a call for each batch, so it goes on past a trial only if a variable
//! has changed meanwhile. See the conformance case java-contracts/functions-that-share-a-counter.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use rustc_hash::FxHashSet;

use super::HostedCall;
use crate::fault::{Fault, Result};
use crate::graph::{Graph, StageId};
use crate::task::{Batches, Rows};
use crate::{ErrorKind, Options};

const TRIAL_ROWS: usize = 1000;

/// The property that makes the trial last to the end.
const ROW_BY_ROW: &str = "snout.udf.rowbyrow";

/// How many rows at a time go through a pipeline whose calls can share variables. Such a pipeline has one thread.
pub(crate) struct Pace {
    calls: Vec<Arc<HostedCall>>,
    /// The stages that make the calls.
    callers: FxHashSet<StageId>,
    /// The stages whose rows must leave one at a time.
    cut_after: FxHashSet<StageId>,
    rows_seen: AtomicUsize,
    stays_row_by_row: AtomicBool,
}

impl Pace {
    /// Returns `None` unless two of a pipeline's calls can share variables.
    pub(crate) fn of(
        calls: &[Arc<HostedCall>],
        graph: &Graph,
        readers: &[Vec<(StageId, usize)>],
        options: &Options,
    ) -> Result<Option<Arc<Pace>>> {
        let calls = sharing_calls(calls);
        if calls.is_empty() {
            return Ok(None);
        }
        for call in &calls {
            call.watch_variables()?;
        }
        let statements: FxHashSet<_> = calls.iter().map(|call| call.statement).collect();
        let mut callers = FxHashSet::default();
        let mut cut_after = FxHashSet::default();
        let mut leads_to_a_call = vec![false; graph.stages.len()];
        // A stage's readers come after it.
        for (id, stage) in graph.stages.iter().enumerate().rev() {
            let branches = readers[id].iter().filter(|(reader, _)| leads_to_a_call[*reader]).count();
            if branches > 1 || readers[id].iter().any(|(reader, _)| callers.contains(reader)) {
                cut_after.insert(id);
            }
            if statements.contains(&stage.statement) {
                callers.insert(id);
            }
            leads_to_a_call[id] = branches > 0 || callers.contains(&id);
        }
        let is_asked_for = options.properties.get(ROW_BY_ROW).is_some_and(|value| value.eq_ignore_ascii_case("true"));
        let (rows_seen, stays_row_by_row) = (AtomicUsize::new(0), AtomicBool::new(is_asked_for));
        Ok(Some(Arc::new(Pace { calls, callers, cut_after, rows_seen, stays_row_by_row })))
    }

    fn changed_call(&self) -> Option<&HostedCall> {
        self.calls.iter().map(Arc::as_ref).find(|call| call.has_changed_variables())
    }

    /// Takes the next part off the front of some rows: one row, or after the trial perhaps all.
    pub(crate) fn next_part(&self, left: &mut Range<u32>) -> Option<Vec<u32>> {
        if left.start == left.end {
            return None;
        }
        let seen = self.rows_seen.fetch_add(1, Relaxed);
        if seen == TRIAL_ROWS && self.changed_call().is_some() {
            self.stays_row_by_row.store(true, Relaxed);
        }
        let count = if seen < TRIAL_ROWS || self.stays_row_by_row.load(Relaxed) { 1 } else { left.len() };
        Some(left.take(count).collect())
    }

    /// Cuts a stage's batches into parts, if they are about to reach the calls.
    pub(crate) fn cut(self: &Arc<Pace>, stage: StageId, batches: Batches) -> Batches {
        if !self.cut_after.contains(&stage) {
            return batches;
        }
        let pace = self.clone();
        Box::new(batches.flat_map(move |rows| pace.clone().parts(rows)))
    }

    fn parts(self: Arc<Pace>, rows: Rows) -> impl Iterator<Item = Rows> {
        let mut left = 0..rows.batch.len() as u32;
        std::iter::from_fn(move || {
            let part = self.next_part(&mut left)?;
            Some(rows.derive(rows.batch.take(&part), &part))
        })
    }

    /// Refuses what a stage has just computed, if the first change of a variable has come in a whole batch.
    pub(crate) fn check_after(&self, stage: StageId) -> Result<()> {
        let is_in_batches = self.rows_seen.load(Relaxed) > TRIAL_ROWS && !self.stays_row_by_row.load(Relaxed);
        if !is_in_batches || !self.callers.contains(&stage) || self.changed_call().is_none() {
            return Ok(());
        }
        let mut names: Vec<String> = self.calls.iter().map(|call| format!("`{}`", call.name)).collect();
        names.dedup();
        let message = format!(
            "a variable that the calls of {} share first changed after row {TRIAL_ROWS}, when snout was no longer \
             calling them in Pig's order; add `SET {ROW_BY_ROW} true;` to keep that order for all rows",
            names.join(" and ")
        );
        Err(Fault::of_kind(ErrorKind::Unsupported, message))
    }
}

/// The calls that run in the same engine as another call.
fn sharing_calls(calls: &[Arc<HostedCall>]) -> Vec<Arc<HostedCall>> {
    let engines: Vec<_> = calls.iter().map(|call| call.facts().engine).collect();
    let mut sharing = Vec::new();
    for (call, engine) in calls.iter().zip(&engines) {
        if engine.is_some() && engines.iter().filter(|other| *other == engine).count() > 1 {
            sharing.push(call.clone());
        }
    }
    sharing
}
