//! The order of the job's statements.
//!
//! It is the script's, but for one thing. Pig reads a LOAD's files when a job needs them, and Spark lists them when the
//! DataFrame is made. So a LOAD, and what depends on it, is made after any step that may change its files.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use snout_plan::{Action, Command, FileEffect, NodeId, Operator, Origin, Plan, Step};

use crate::Outline;
use crate::usage::Usage;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Task {
    /// Spark would answer a second LOAD of the same path from its cache.
    ClearCache,
    Node(NodeId),
    /// An index into the plan's steps.
    Step(usize),
    /// The step before it was the last to need this cached node.
    Release(NodeId),
}

/// Each task, with the index of the step that it comes before.
pub(crate) fn tasks(plan: &Plan, outline: &Outline, usage: &Usage) -> Vec<(usize, Task)> {
    let steps = steps_in_order(plan);
    let mut reached = Vec::new();
    for &index in &steps {
        reached.push(plan.steps[index].statement.max(reached.last().copied().unwrap_or(0)));
    }
    let loads = Loads::of(plan);

    // A slot is a position in `steps`. The tasks of a slot come before its step.
    let mut tasks: Vec<(usize, Task)> = Vec::new();
    let mut slots: FxHashMap<NodeId, usize> = FxHashMap::default();
    let mut made: FxHashSet<NodeId> = FxHashSet::default();
    let mut earliest: FxHashMap<NodeId, usize> = FxHashMap::default();
    let mut stale: FxHashSet<NodeId> = FxHashSet::default();
    for (slot, &index) in steps.iter().enumerate() {
        let step = &plan.steps[index];
        let mut nodes = plan.upstream_except(step.output().as_slice(), &mut made);
        nodes.sort();
        for id in nodes {
            let written = reached.partition_point(|statement| *statement < outline.statement_of_node[id.0 as usize]);
            let inputs = plan[id].inputs.iter().chain(&plan[id].scalars).map(|input| slots[input]);
            let own = inputs.chain(earliest.get(&id).copied()).fold(written, usize::max).min(slot);
            slots.insert(id, own);
            tasks.push((own, Task::Node(id)));
            if stale.remove(&id) {
                tasks.push((own, Task::ClearCache));
            }
        }
        tasks.push((slot, Task::Step(index)));
        for load in loads.changed_by(plan, step) {
            earliest.insert(load, slot + 1);
            if forget(load, plan, &mut made).into_iter().any(|id| usage.is_shared(id)) {
                stale.insert(load);
            }
        }
    }
    let mut needed_later = FxHashSet::default();
    for (slot, &index) in steps.iter().enumerate().rev() {
        let needed = plan.upstream_except(plan.steps[index].output().as_slice(), &mut needed_later);
        tasks.extend(needed.into_iter().filter(|id| usage.is_shared(*id)).map(|id| (slot, Task::Release(id))));
    }
    tasks.sort();
    tasks.dedup();
    tasks.into_iter().map(|(slot, task)| (steps[slot], task)).collect()
}

/// Removes a node and all that depends on it from those that are made, and returns what it removed.
fn forget(id: NodeId, plan: &Plan, made: &mut FxHashSet<NodeId>) -> FxHashSet<NodeId> {
    let mut forgotten = FxHashSet::default();
    if !made.remove(&id) {
        return forgotten;
    }
    forgotten.insert(id);
    for later in (id.0 + 1..plan.nodes.len() as u32).map(NodeId) {
        let mut read = plan[later].inputs.iter().chain(&plan[later].scalars);
        if read.any(|input| forgotten.contains(input)) && made.remove(&later) {
            forgotten.insert(later);
        }
    }
    forgotten
}

/// The indexes of the steps. The STOREs that are pending at an `exec` of a script wait until that script has run.
fn steps_in_order(plan: &Plan) -> Vec<usize> {
    let (mut order, mut waiting): (Vec<usize>, Vec<Vec<usize>>) = Default::default();
    let mut batch_start = 0;
    for (index, step) in plan.steps.iter().enumerate() {
        if let Action::Call = step.action {
            let is_store = |index: &usize| matches!(plan.steps[*index].action, Action::Sink(_));
            let (stores, others): (Vec<_>, Vec<_>) = order.drain(batch_start..).partition(is_store);
            order.extend(others);
            waiting.push(stores);
        }
        order.push(index);
        if step.is_barrier() {
            batch_start = order.len();
        }
        if let Action::Return = step.action {
            order.extend(waiting.pop().unwrap_or_default());
        }
    }
    order.extend(waiting.into_iter().rev().flatten());
    order
}

/// The LOADs that the job needs, by the parts of their paths. Two paths overlap only if one has the last part of the other.
#[derive(Default)]
struct Loads {
    paths: Vec<(NodeId, Vec<String>)>,
    /// Indexes into `paths`. An empty path has an empty last part.
    by_part: FxHashMap<String, Vec<usize>>,
    by_last_part: FxHashMap<String, Vec<usize>>,
}

impl Loads {
    fn of(plan: &Plan) -> Loads {
        let mut loads = Loads::default();
        for id in plan.upstream(&crate::usage::outputs(plan)) {
            let Operator::Load(load) = &*plan[id].operator else { continue };
            for path in load.path.split(',') {
                let (parts, index) = (known_folders(path, &plan[id].origin), loads.paths.len());
                for part in &parts {
                    loads.by_part.entry(part.clone()).or_default().push(index);
                }
                loads.by_last_part.entry(parts.last().cloned().unwrap_or_default()).or_default().push(index);
                loads.paths.push((id, parts));
            }
        }
        loads
    }

    /// Those whose files a step may change.
    fn changed_by(&self, plan: &Plan, step: &Step) -> Vec<NodeId> {
        let changed = match &step.action {
            Action::Sink(id) if let Operator::Store(store) = &*plan[*id].operator => vec![store.path.as_str()],
            Action::Command(Command::Files(command)) if command.effect() != FileEffect::Reads => command.paths(),
            Action::Command(Command::Shell(_)) => vec!["*"],
            _ => Vec::new(),
        };
        let mut loads = Vec::new();
        for path in changed {
            let parts = known_folders(path, &step.origin);
            let mut candidates: Vec<usize> = match parts.last() {
                Some(last) => self.by_part.get(last).cloned().unwrap_or_default(),
                None => (0..self.paths.len()).collect(),
            };
            for part in parts.iter().map(String::as_str).chain([""]) {
                candidates.extend(self.by_last_part.get(part).into_iter().flatten());
            }
            let candidates = candidates.into_iter().map(|index| &self.paths[index]);
            loads.extend(candidates.filter(|(_, read)| may_overlap(read, &parts)).map(|(id, _)| *id));
        }
        loads.sort();
        loads.dedup();
        loads
    }
}

/// The parts of a path, up to the first that is a glob or `..`.
fn known_folders(path: &str, origin: &Origin) -> Vec<String> {
    let path = path.split_once(':').map_or(path, |(_, after_scheme)| after_scheme);
    // The placeholder of an unset parameter is a name like any other, and not a glob.
    let path = path.replace("${", "$");
    let path = origin.folder.as_deref().unwrap_or(Path::new("")).join(path.trim());
    let mut parts = Vec::new();
    for part in path.to_string_lossy().split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." {
            return Vec::new();
        }
        if part.contains(['*', '?', '[', '{']) {
            break;
        }
        parts.push(part.to_owned());
    }
    parts
}

/// Either path may be relative, so it may start at any part of the other.
fn may_overlap(a: &[String], b: &[String]) -> bool {
    let continues =
        |a: &[String], b: &[String]| (0..a.len()).any(|start| a[start..].iter().zip(b).all(|(a, b)| a == b));
    a.is_empty() || b.is_empty() || continues(a, b) || continues(b, a)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_overlap_if_one_may_lie_in_the_other() {
        let origin = Origin { file: Path::new("job.pig").into(), line: 1, folder: None };
        let overlap = |a: &str, b: &str| may_overlap(&known_folders(a, &origin), &known_folders(b, &origin));
        assert!(overlap("logs", "./logs/today"));
        assert!(overlap("hdfs://host/user/ann/logs", "logs/today"));
        assert!(overlap("logs/*/part", "logs/today"));
        assert!(overlap("../logs", "out"));
        assert!(!overlap("logs/today", "logs/yesterday"));
        assert!(!overlap("orders.csv", "out"));
        assert!(overlap("${OUT}/daily", "${OUT}"));
        assert!(!overlap("${IN}", "${OUT}/daily"));
    }
}
