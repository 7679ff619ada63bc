//! The walk from some nodes to all that they read.

use rustc_hash::FxHashSet;

use crate::{NodeId, Plan};

/// These nodes and all that they read, each once, in depth-first order. `reads` gives the nodes that one node reads.
///
/// The walk does not enter a node that is in `visited`, and adds the nodes that it returns to that set.
pub fn walk_upstream<Reads: IntoIterator<Item = NodeId>>(
    start: &[NodeId],
    visited: &mut FxHashSet<NodeId>,
    reads: impl Fn(NodeId) -> Reads,
) -> Vec<NodeId> {
    let mut found = Vec::new();
    let mut pending = start.to_vec();
    while let Some(node) = pending.pop() {
        if visited.insert(node) {
            found.push(node);
            pending.extend(reads(node));
        }
    }
    found
}

impl Plan {
    /// These nodes and all that they read as inputs or scalars. Sort the result to get the order of the script.
    pub fn upstream(&self, start: &[NodeId]) -> Vec<NodeId> {
        self.upstream_except(start, &mut FxHashSet::default())
    }

    /// Like [`Plan::upstream`], but skips the nodes in `visited` and adds the others to it.
    pub fn upstream_except(&self, start: &[NodeId], visited: &mut FxHashSet<NodeId>) -> Vec<NodeId> {
        walk_upstream(start, visited, |node| self[node].inputs.iter().chain(&self[node].scalars).copied())
    }
}
