//! Which relations Pig compiles together. Many of its bugs need two readers of a relation in one job.

use std::cell::OnceCell;
use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use snout_analysis::Analysis;
use snout_plan::{Action, NodeId};

use super::bug::Optimisation;

/// A bit for each job. In a script with more jobs than bits, those that are 64 apart count as one.
type JobSet = u64;
const MOST_JOBS: usize = JobSet::BITS as usize;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct JobId(usize);

/// The STOREs before a barrier, or a DUMP.
pub(super) struct Job {
    pub outputs: Vec<NodeId>,
    /// The step at which Pig starts it.
    pub step: usize,
    order: OnceCell<ConnectionOrder>,
}

/// For each node of a job, its distance from a STORE and its turn in a breadth-first search.
type ConnectionOrder = FxHashMap<NodeId, (usize, usize)>;

impl Job {
    fn new(outputs: Vec<NodeId>, step: usize) -> Job {
        Job { outputs, step, order: OnceCell::new() }
    }

    fn connection_order(&self, analysis: &Analysis) -> ConnectionOrder {
        let mut pending: VecDeque<(NodeId, usize)> = self.outputs.iter().map(|node| (*node, 0)).collect();
        let mut order = FxHashMap::default();
        while let Some((node, depth)) = pending.pop_front() {
            if !order.contains_key(&node) {
                order.insert(node, (depth, order.len()));
                pending.extend(analysis.inputs(node).chain(analysis.scalars(node)).map(|input| (input, depth + 1)));
            }
        }
        order
    }
}

pub(super) struct Jobs {
    jobs: Vec<Job>,
    /// For each node, the jobs that need it.
    needing: Vec<JobSet>,
    /// For each node, the jobs in which it has several readers.
    sharing: Vec<JobSet>,
    /// For each node, the nodes that a job needs and that read it as an input or a scalar, from last to first.
    readers: Vec<SmallVec<[NodeId; 2]>>,
}

impl Jobs {
    pub(super) fn new(analysis: &Analysis) -> Jobs {
        let count = analysis.nodes().len();
        let mut jobs = Jobs {
            jobs: Vec::new(),
            needing: vec![0; count],
            sharing: vec![0; count],
            readers: vec![SmallVec::new(); count],
        };
        for (index, job) in batches(analysis).into_iter().enumerate() {
            for output in &job.outputs {
                jobs.needing[output.0 as usize] |= 1 << (index % MOST_JOBS);
            }
            match jobs.jobs.get_mut(index % MOST_JOBS) {
                Some(earlier) => earlier.outputs.extend(job.outputs),
                None => jobs.jobs.push(job),
            }
        }
        for node in analysis.nodes().rev() {
            let needing = jobs.needing[node.0 as usize];
            if needing == 0 {
                continue;
            }
            for read in analysis.inputs(node).chain(analysis.scalars(node)) {
                let read = read.0 as usize;
                jobs.sharing[read] |= jobs.needing[read] & needing;
                jobs.needing[read] |= needing;
                jobs.readers[read].push(node);
            }
        }
        jobs
    }

    pub(super) fn get(&self, job: JobId) -> &Job {
        &self.jobs[job.0]
    }

    pub(super) fn is_needed(&self, node: NodeId) -> bool {
        self.needing[node.0 as usize] != 0
    }

    pub(super) fn needing(&self, node: NodeId) -> impl Iterator<Item = JobId> + use<> {
        members(self.needing[node.0 as usize])
    }

    /// The jobs in which a node has several readers.
    pub(super) fn sharing(&self, node: NodeId) -> impl Iterator<Item = JobId> + use<> {
        members(self.sharing[node.0 as usize])
    }

    /// Whether `reader` is the only reader of `node` in some job.
    pub(super) fn may_read_alone(&self, reader: NodeId, node: NodeId) -> bool {
        self.needing[reader.0 as usize] & !self.sharing[node.0 as usize] != 0
    }

    /// Whether `node` has another reader in some job that needs `reader`.
    pub(super) fn may_share(&self, reader: NodeId, node: NodeId) -> bool {
        self.needing[reader.0 as usize] & self.sharing[node.0 as usize] != 0
    }

    /// In the order of the script.
    pub(super) fn readers(&self, node: NodeId, job: JobId) -> impl Iterator<Item = NodeId> {
        let is_in_job = move |reader: &NodeId| self.needing[reader.0 as usize] >> job.0 & 1 == 1;
        self.readers[node.0 as usize].iter().rev().copied().filter(is_in_job)
    }

    /// Pig builds a job's plan backwards from its STOREs. See `buildPlan` in its class PigServer.
    pub(super) fn order_of_connection(&self, analysis: &Analysis, job: JobId) -> &ConnectionOrder {
        let job = self.get(job);
        job.order.get_or_init(|| job.connection_order(analysis))
    }

    pub(super) fn only_reader(&self, node: NodeId, job: JobId) -> Option<NodeId> {
        let mut readers = self.readers(node, job);
        let first = readers.next()?;
        readers.next().is_none().then_some(first)
    }
}

fn members(set: JobSet) -> impl Iterator<Item = JobId> {
    let bits = JobSet::BITS - set.leading_zeros();
    (set.trailing_zeros()..bits).filter(move |bit| set >> bit & 1 == 1).map(|bit| JobId(bit as usize))
}

fn batches(analysis: &Analysis) -> Vec<Job> {
    let multiquery = Optimisation::MULTIQUERY;
    let mut stores_at_once = multiquery.is_off(analysis, 0);
    let (mut jobs, mut pending) = (Vec::new(), Vec::new());
    for (step, action) in analysis.steps.iter().enumerate() {
        if action.is_barrier() && !pending.is_empty() {
            jobs.push(Job::new(std::mem::take(&mut pending), step));
        }
        match &action.action {
            Action::Sink(node) if !stores_at_once => pending.push(*node),
            Action::Sink(node) | Action::Dump(node) => jobs.push(Job::new(vec![*node], step)),
            Action::Set { key: Some(key), value: Some(value) } if key == multiquery.key() => {
                stores_at_once = multiquery.is_off_under(value);
            }
            _ => {}
        }
    }
    if !pending.is_empty() {
        jobs.push(Job::new(pending, analysis.steps.len()));
    }
    if jobs.is_empty() { future_dumps(analysis) } else { jobs }
}

/// A script without an output is still being written, so each relation that nothing reads may get a DUMP.
fn future_dumps(analysis: &Analysis) -> Vec<Job> {
    let mut is_read = vec![false; analysis.nodes().len()];
    let mut jobs = Vec::new();
    for node in analysis.nodes().rev() {
        if !is_read[node.0 as usize] && !analysis.placed(node).is_speculative {
            jobs.push(Job::new(vec![node], analysis.steps.len()));
        }
        for read in analysis.inputs(node).chain(analysis.scalars(node)) {
            is_read[read.0 as usize] = true;
        }
    }
    jobs
}
