//! What is measured at each stage while a job runs. Threads add to it once for each batch.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use snout_data::batch::Batch;
use snout_plan::{NodeId, Operator, Plan};

use super::KeyCensus;
use crate::graph::{Graph, Op, Stage, StageId};

pub(crate) struct Meters {
    pub(super) readings: Vec<Mutex<Reading>>,
    pub(super) censuses: Vec<Option<Arc<KeyCensus>>>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Reading {
    pub time: Duration,
    /// The rows that a filter has tested, and those whose condition was true or null.
    pub tested: u64,
    pub kept: u64,
    pub nulls: u64,
}

/// Adds the time until it is dropped to a stage.
pub(crate) struct StageTimer<'m> {
    reading: &'m Mutex<Reading>,
    started: Instant,
}

impl Drop for StageTimer<'_> {
    fn drop(&mut self) {
        self.reading.lock().time += self.started.elapsed();
    }
}

impl Meters {
    pub(crate) fn new(plan: &Plan, graph: &Graph) -> Meters {
        let readings = graph.stages.iter().map(|_| Mutex::default()).collect();
        Meters { readings, censuses: graph.stages.iter().map(|stage| new_census(plan, stage).map(Arc::new)).collect() }
    }

    pub(crate) fn time(&self, stage: StageId) -> StageTimer<'_> {
        StageTimer { reading: &self.readings[stage], started: Instant::now() }
    }

    pub(crate) fn census(&self, stage: StageId) -> Option<Arc<KeyCensus>> {
        self.censuses[stage].clone()
    }

    pub(crate) fn add_truths(&self, stage: StageId, truths: &[Option<bool>], kept: usize) {
        let nulls = truths.iter().filter(|truth| truth.is_none()).count();
        let mut reading = self.readings[stage].lock();
        reading.tested += truths.len() as u64;
        reading.kept += kept as u64;
        reading.nulls += nulls as u64;
    }

    /// Sees the rows that a stage gives.
    pub(crate) fn add_output(&self, stage: StageId, op: &Op, rows: &Batch) {
        if let (Op::Aggregate(_), Some(census)) = (op, &self.censuses[stage]) {
            census.add_totals(rows);
        }
    }
}

/// The node whose work a stage does. An aggregate names the FOREACH in its messages, but stands for the GROUP.
pub(super) fn worked_for(stage: &Stage) -> NodeId {
    match (&stage.op, stage.counts_for) {
        (Op::Aggregate(_), Some(group)) => group,
        _ => stage.statement,
    }
}

fn new_census(plan: &Plan, stage: &Stage) -> Option<KeyCensus> {
    let key_width = match &stage.op {
        Op::Shuffle(shuffle) => shuffle.sides[0].keys.len(),
        Op::Aggregate(aggregation) if stage.counts_for.is_some() => aggregation.keys.len(),
        _ => return None,
    };
    match &*plan[worked_for(stage)].operator {
        Operator::Group(inputs) => Some(KeyCensus::new(inputs, key_width, false)),
        Operator::Join { inputs, .. } => Some(KeyCensus::new(inputs, key_width, true)),
        _ => None,
    }
}
