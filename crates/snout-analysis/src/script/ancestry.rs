//! Facts that depend on everything upstream of a node. Each is computed once, from the facts of the node's inputs.

use smallvec::SmallVec;
use snout_plan::{Expr, ExprKind, JoinStrategy, Nested, NodeId, Operator};

use crate::Analysis;

/// The facts of each node, up to the last one that was asked about. Most scripts never ask.
#[derive(Default)]
pub(super) struct Ancestry(Vec<Heritage>);

/// Each field is about the node itself and the nodes upstream of it.
#[derive(Clone, Copy)]
pub(super) struct Heritage {
    /// If this node has no schema, the node at which the schema was lost or was never given.
    pub schema_lost_at: Option<NodeId>,
    /// Every such node is a LOAD whose data is unseen, and so may have a stored schema after all.
    pub may_have_stored_schema: bool,
    /// An operator after which Pig allows no merge join. See its class MapSideMergeValidator.
    pub unsorted_at: Option<NodeId>,
    /// The LOAD that feeds this node row by row, if its loader is neither indexed nor collectable.
    pub plain_load: Option<NodeId>,
}

impl Ancestry {
    pub(super) fn of(&mut self, analysis: &Analysis, node: NodeId) -> Heritage {
        for next in self.0.len() as u32..=node.0 {
            self.0.push(self.inherited(analysis, NodeId(next)));
        }
        self.0[node.0 as usize]
    }

    fn inherited(&self, analysis: &Analysis, node: NodeId) -> Heritage {
        let inputs: SmallVec<[Heritage; 2]> = analysis.inputs(node).map(|input| self.0[input.0 as usize]).collect();
        let (schema_lost_at, may_have_stored_schema) = lost_schema(analysis, node, &inputs);
        let unsorted_at = match analysis.operator(node) {
            None | Some(Operator::Load(_) | Operator::Unchecked(_)) => None,
            Some(Operator::Order { keys, .. }) if keys.iter().all(|key| !key.descending) => None,
            Some(operator) if keeps_order(operator) => inputs.iter().rev().find_map(|input| input.unsorted_at),
            Some(_) => Some(node),
        };
        let plain_load = match (analysis.operator(node), inputs.first()) {
            (Some(Operator::Filter(_) | Operator::Foreach(_)), Some(input)) => input.plain_load,
            (Some(Operator::Load(load)), _) if load.loader.facts().lacks_key_access => Some(node),
            _ => None,
        };
        Heritage { schema_lost_at, may_have_stored_schema, unsorted_at, plain_load }
    }
}

/// Computes [`Heritage::schema_lost_at`] and [`Heritage::may_have_stored_schema`].
fn lost_schema(analysis: &Analysis, node: NodeId, inputs: &[Heritage]) -> (Option<NodeId>, bool) {
    if analysis.schema(node).is_some() {
        return (None, false);
    }
    let mut lost_at = None;
    let mut may_have_stored_schema = true;
    for input in inputs {
        if input.schema_lost_at.is_some() {
            lost_at = input.schema_lost_at;
            may_have_stored_schema &= input.may_have_stored_schema;
        }
    }
    if lost_at.is_some() {
        return (lost_at, may_have_stored_schema);
    }
    (Some(node), analysis.made(node).is_some_and(|made| made.data_unseen))
}

fn keeps_order(operator: &Operator) -> bool {
    match operator {
        Operator::Foreach(foreach) => !foreach.locals.iter().any(is_distinct_or_limit),
        Operator::Join { strategy, .. } => *strategy == JoinStrategy::Replicated,
        _ => matches!(operator, Operator::Filter(_) | Operator::Assert { .. } | Operator::Sample(_)),
    }
}

fn is_distinct_or_limit(local: &Expr) -> bool {
    let ExprKind::Nested(nested) = &local.kind else { return false };
    matches!(**nested, Nested::Distinct(_) | Nested::Limit { .. })
}
