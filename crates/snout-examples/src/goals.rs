//! What good examples show of each operator. All of it can be told from counts of rows.

use std::collections::BTreeMap;
use std::sync::Arc;

use snout_plan::{JoinStrategy, KeyedInput, Node, NodeId, Operator, Plan};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Goal {
    /// A relation that was asked for has a row.
    End(NodeId),
    Row(NodeId),
    /// A GROUP or DISTINCT brings two rows together.
    Gathers(NodeId),
    SecondRow(NodeId),
    /// A FILTER drops a row.
    Drops(NodeId),
    /// The inner twin of an outer JOIN or a COGROUP has a row.
    Matches(NodeId),
    /// An outer JOIN keeps a row that its inner twin does not.
    Unmatched {
        outer: NodeId,
        inner: NodeId,
    },
}

impl Goal {
    pub(crate) fn node(self) -> NodeId {
        match self {
            Goal::End(node)
            | Goal::Row(node)
            | Goal::Gathers(node)
            | Goal::SecondRow(node)
            | Goal::Drops(node)
            | Goal::Matches(node)
            | Goal::Unmatched { outer: node, .. } => node,
        }
    }

    /// Whether a table is empty without it.
    pub(crate) fn is_essential(self) -> bool {
        matches!(self, Goal::End(_) | Goal::Row(_))
    }

    pub(crate) fn is_met(self, plan: &Plan, counts: &BTreeMap<NodeId, u64>) -> bool {
        let count = |node: &NodeId| counts.get(node).copied().unwrap_or(0);
        match self {
            Goal::End(node) | Goal::Row(node) | Goal::Matches(node) => count(&node) > 0,
            Goal::SecondRow(node) => count(&node) > 1,
            Goal::Drops(node) | Goal::Gathers(node) => count(&node) < plan[node].inputs.iter().map(count).sum(),
            Goal::Unmatched { outer, inner } => count(&outer) > count(&inner),
        }
    }
}

/// The goals in the order in which to try them. It adds the inner twins to the plan.
pub(crate) fn goals(plan: &mut Plan, nodes: &[NodeId], ends: &[NodeId]) -> Vec<Goal> {
    let mut goals: Vec<_> = ends.iter().copied().map(Goal::End).collect();
    goals.extend(nodes.iter().copied().map(Goal::Row));
    goals.extend(ends.iter().copied().map(Goal::SecondRow));
    // A row that gets as far as a late step often does for the earlier ones too.
    for &node in nodes.iter().rev() {
        match &*plan[node].operator.clone() {
            Operator::Filter(_) => goals.push(Goal::Drops(node)),
            Operator::Group(inputs) if inputs.len() > 1 => {
                goals.push(Goal::Matches(add_twin(plan, node, Operator::Group(all_required(inputs)))));
            }
            Operator::Group(_) | Operator::Distinct => goals.push(Goal::Gathers(node)),
            Operator::Join { inputs, .. } if inputs.iter().any(|input| !input.required) => {
                let inner =
                    add_twin(plan, node, Operator::Join { inputs: all_required(inputs), strategy: JoinStrategy::Hash });
                goals.extend([Goal::Matches(inner), Goal::Unmatched { outer: node, inner }]);
            }
            // Only rows with different keys show which way they are sorted.
            Operator::Order { keys, comparator: None } => {
                let by_first_key = KeyedInput { keys: vec![keys[0].key.clone()], required: false };
                goals.push(Goal::SecondRow(add_twin(plan, node, Operator::Group(vec![by_first_key]))));
            }
            _ => {}
        }
    }
    goals
}

fn all_required(inputs: &[KeyedInput]) -> Vec<KeyedInput> {
    inputs.iter().map(|input| KeyedInput { required: true, ..input.clone() }).collect()
}

/// Adds a node that reads the same inputs as another, with a different operator.
fn add_twin(plan: &mut Plan, node: NodeId, operator: Operator) -> NodeId {
    plan.nodes.push(Node { operator: Arc::new(operator), ..plan[node].clone() });
    NodeId(plan.nodes.len() as u32 - 1)
}
