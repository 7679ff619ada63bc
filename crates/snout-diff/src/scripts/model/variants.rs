//! A plan with nodes added: LIMITs that keep joins from growing without bound, and sorts that shuffle rows.

use std::sync::Arc;

use snout_data::{Type, Value};
use snout_exec::Summary;
use snout_functions::Role;
use snout_plan::{Expr, ExprKind, Nested, Node, NodeId, Operator, Plan, SortKey};

use super::made_up::constant;
use super::{Given, is_sorted};

pub(super) struct Variant {
    pub plan: Plan,
    /// For each node of the original plan, the node that has its operator, and the last node that was added after it.
    ids: Vec<(NodeId, NodeId)>,
    /// For each node, the one of the original plan that it was made for.
    origins: Vec<NodeId>,
    bounds: Vec<NodeId>,
}

impl Variant {
    pub(super) fn plain(plan: &Plan) -> Variant {
        Variant::new(plan, None)
    }

    /// Wherever Pig leaves an order undefined, the rows are sorted by a random number.
    pub(super) fn shuffled(plan: &Plan, random_number: &Expr) -> Variant {
        Variant::new(plan, Some(&[SortKey { key: random_number.clone(), descending: false }]))
    }

    fn new(original: &Plan, shuffle: Option<&[SortKey]>) -> Variant {
        let mut plan = original.clone();
        plan.nodes.clear();
        plan.steps.clear();
        let mut variant = Variant { plan, ids: Vec::new(), origins: Vec::new(), bounds: Vec::new() };
        for node in &original.nodes {
            let mut copy = node.clone();
            for read in copy.inputs.iter_mut().chain(&mut copy.scalars) {
                *read = variant.id_of(*read);
            }
            if let Some(keys) = shuffle {
                shuffle_bags(Arc::make_mut(&mut copy.operator), keys);
                for (input, written) in copy.inputs.iter_mut().zip(&node.inputs) {
                    if forgets_order(&node.operator) && is_sorted(original, *written) {
                        *input = variant.add_after(*input, sort(keys));
                    }
                }
            }
            let own = variant.add(copy);
            let mut last = own;
            if matches!(*node.operator, Operator::Join { .. } | Operator::Cross) {
                last = variant.add_after(last, limit(0));
                variant.bounds.push(last);
            }
            if let Some(keys) = shuffle.filter(|_| gives_any_order(&node.operator)) {
                last = variant.add_after(last, sort(keys));
            }
            variant.ids.push((own, last));
        }
        variant
    }

    fn add(&mut self, node: Node) -> NodeId {
        self.plan.nodes.push(node);
        self.origins.push(NodeId(self.ids.len() as u32));
        NodeId(self.plan.nodes.len() as u32 - 1)
    }

    fn add_after(&mut self, input: NodeId, operator: Operator) -> NodeId {
        let read = &self.plan[input];
        self.add(Node { inputs: vec![input], ..Node::unwritten(operator, read.schema.clone(), read.origin.clone()) })
    }

    /// The node that gives the rows of one in the original plan.
    pub(super) fn id_of(&self, original: NodeId) -> NodeId {
        self.ids[original.0 as usize].1
    }

    pub(super) fn origin_of(&self, node: NodeId) -> NodeId {
        self.origins[node.0 as usize]
    }

    pub(super) fn prepare(&mut self, given: &Given, most_rows: usize) {
        for (load, rows) in given {
            self.plan.nodes[self.ids[load.0 as usize].0.0 as usize].give(rows.clone());
        }
        let bound = Arc::new(limit(most_rows));
        for node in &self.bounds {
            self.plan.nodes[node.0 as usize].operator = bound.clone();
        }
    }

    pub(super) fn was_cut_short(&self, summary: &Summary, most_rows: usize) -> bool {
        // A bound has no count if a later LIMIT has had enough of its rows, and then nothing is missing.
        let is_full = |bound: &NodeId| summary.row_counts.get(bound).is_some_and(|count| *count >= most_rows as u64);
        self.bounds.iter().any(is_full) || summary.collected.iter().any(|collected| collected.truncated)
    }
}

fn limit(count: usize) -> Operator {
    Operator::Limit(constant(Value::Long(count as i64), Type::Long))
}

fn sort(keys: &[SortKey]) -> Operator {
    Operator::Order { keys: keys.to_vec(), comparator: None }
}

fn gives_any_order(operator: &Operator) -> bool {
    use Operator::*;
    matches!(operator, Load(_) | Group(_) | Join { .. } | Cross | Union | Distinct)
}

/// Whether the order of the input's rows is lost, although it would show in snout's bags or ties.
fn forgets_order(operator: &Operator) -> bool {
    match operator {
        Operator::Group(_) => true,
        Operator::Order { keys, .. } | Operator::Rank { keys, .. } => !keys.is_empty(),
        _ => false,
    }
}

/// Shuffles the bags that an expression makes in no defined order.
fn shuffle_bags(operator: &mut Operator, keys: &[SortKey]) {
    operator.edit_expressions(&mut |expr| {
        let has_any_order = match &expr.kind {
            ExprKind::Nested(nested) => matches!(**nested, Nested::Distinct(_) | Nested::Cross(_)),
            ExprKind::Call(call) => call.role() == Some(Role::Top),
            _ => false,
        };
        if has_any_order {
            expr.kind = ExprKind::Nested(Nested::Order { bag: expr.clone(), keys: keys.to_vec() }.into());
        }
    });
}
