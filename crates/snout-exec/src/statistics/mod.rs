//! What each step of a script did, for `snout run --stats`. See docs/explaining-runs.md.

mod advice;
mod census;
mod heaviest;
mod meters;
mod probed;
mod remarks;
mod steps;
pub(crate) mod wording;

use std::time::Duration;

pub(crate) use census::{KeyCensus, LargeKeyCount};
pub(crate) use meters::{Meters, StageTimer};
use parking_lot::Mutex;
pub(crate) use probed::ProbeCounts;
use rustc_hash::FxHashMap;
use snout_data::{Name, Tuple};
use snout_diagnostic::Span;
use snout_plan::{Node, NodeId};

pub use wording::{counted_rows, grouped_digits, input_name, written_input};

/// Collects the steps of every job whose [`Options`](crate::Options) have it.
#[derive(Debug, Default)]
pub struct Statistics(Mutex<Collected>);

#[derive(Debug, Default)]
struct Collected {
    steps: Vec<StepStatistics>,
    /// The index of each operator's latest entry.
    latest: FxHashMap<(NodeId, Span), usize>,
}

/// One operator as the script writes it. Each count is exact, or else `None`.
#[derive(Clone, Debug)]
pub struct StepStatistics {
    pub id: NodeId,
    pub node: Node,
    pub inputs: Vec<InputRows>,
    pub rows: Option<u64>,
    /// Summed over all threads and jobs.
    pub time: Duration,
    /// How many jobs computed the step. The counts are those of one.
    pub jobs: usize,
    /// In a FILTER or SPLIT, the rows whose condition was null.
    pub null_conditions: Option<u64>,
    /// In a GROUP or JOIN.
    pub keys: Option<KeyStatistics>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InputRows {
    pub name: Name,
    pub rows: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeyStatistics {
    /// For each input of a JOIN.
    pub unmatched: Vec<UnmatchedRows>,
    /// The heaviest first. Those of a JOIN leave out null keys, which are in `unmatched`.
    pub heaviest: Vec<HeavyKey>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnmatchedRows {
    pub null_key: u64,
    /// Rows whose key is not null, and is missing from another input.
    pub no_partner: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HeavyKey {
    pub key: Tuple,
    /// For each input.
    pub rows: Vec<u64>,
}

impl Statistics {
    /// In the order of the script.
    pub fn steps(&self) -> Vec<StepStatistics> {
        let mut steps = self.0.lock().steps.clone();
        steps.sort_by_key(|step| step.id);
        steps
    }

    /// A step that an earlier job has computed is listed again only if its counts differ.
    pub(crate) fn add(&self, step: StepStatistics) {
        let Collected { steps, latest } = &mut *self.0.lock();
        let identity = (step.id, step.node.span);
        match latest.get(&identity) {
            Some(&index) if steps[index].agrees_with(&step) => steps[index].absorb(step),
            _ => {
                latest.insert(identity, steps.len());
                steps.push(step);
            }
        }
    }
}

impl StepStatistics {
    /// The rows of all inputs together.
    pub fn rows_in(&self) -> Option<u64> {
        self.inputs.iter().map(|input| input.rows).sum()
    }

    fn agrees_with(&self, other: &StepStatistics) -> bool {
        self.inputs.iter().zip(&other.inputs).all(|(own, other)| agree(&own.rows, &other.rows))
            && agree(&self.rows, &other.rows)
            && agree(&self.null_conditions, &other.null_conditions)
            && agree(&self.keys, &other.keys)
    }

    fn absorb(&mut self, other: StepStatistics) {
        for (own, other) in self.inputs.iter_mut().zip(other.inputs) {
            own.rows = own.rows.or(other.rows);
        }
        self.rows = self.rows.or(other.rows);
        self.null_conditions = self.null_conditions.or(other.null_conditions);
        self.keys = self.keys.take().or(other.keys);
        self.time += other.time;
        self.jobs += other.jobs;
    }
}

fn agree<T: PartialEq>(one: &Option<T>, other: &Option<T>) -> bool {
    one.is_none() || other.is_none() || one == other
}
