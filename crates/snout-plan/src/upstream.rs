//! The walk from some nodes to all that they read, and the step from a node to its readers.

use rustc_hash::FxHashSet;

use crate::{Node, NodeId, Plan};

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
    /// The nodes that have a node as an input, in the order of the script.
    pub fn readers(&self, node: NodeId) -> Vec<(NodeId, &Node)> {
        (0..).map(NodeId).zip(&self.nodes).filter(|(_, reader)| reader.inputs.contains(&node)).collect()
    }

    /// These nodes and all that they read as inputs or scalars. Sort the result to get the order of the script.
    pub fn upstream(&self, start: &[NodeId]) -> Vec<NodeId> {
        self.upstream_except(start, &mut FxHashSet::default())
    }

    /// Like [`Plan::upstream`], but skips the nodes in `visited` and adds the others to it.
    pub fn upstream_except(&self, start: &[NodeId], visited: &mut FxHashSet<NodeId>) -> Vec<NodeId> {
        walk_upstream(start, visited, |node| self[node].inputs.iter().chain(&self[node].scalars).copied())
    }
}
