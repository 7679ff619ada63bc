//! What depends on all the nodes before a node. Each is worked out once, from the same of the node's inputs.

use snout_plan::{ExprKind, JoinStrategy, Nested, NodeId, Operator};

use crate::Analysis;

/// For the nodes up to the last that was asked about. Most scripts never ask.
#[derive(Default)]
pub(super) struct Ancestry(Vec<Heritage>);

/// Each field speaks of the node itself and of those before it.
#[derive(Clone, Copy)]
pub(super) struct Heritage {
    /// A node that has no schema although its inputs have, if that leaves this one without.
    pub schema_lost_at: Option<NodeId>,
    /// Each such node is a LOAD whose data we cannot see.
    pub may_have_stored_schema: bool,
    /// An operator that a merge cannot follow.
    pub unsorted_at: Option<NodeId>,
    /// The LOAD that feeds it row by row, if that reads plain text, which is neither indexed nor collectable.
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
        let inputs = || analysis.inputs(node).map(|input| self.0[input.0 as usize]);
        let schemaless = || inputs().filter(|input| input.schema_lost_at.is_some());
        let (schema_lost_at, may_have_stored_schema) = match schemaless().last() {
            _ if analysis.schema(node).is_some() => (None, false),
            Some(last) => (last.schema_lost_at, schemaless().all(|input| input.may_have_stored_schema)),
            None => (Some(node), analysis.made(analysis.linked(node)).is_some_and(|made| made.data_unseen)),
        };
        let unsorted_at = match analysis.operator(node) {
            None | Some(Operator::Load(_) | Operator::Unchecked(_)) => None,
            Some(Operator::Order { keys, .. }) if keys.iter().all(|key| !key.descending) => None,
            Some(operator) if keeps_order(operator) => inputs().filter_map(|input| input.unsorted_at).last(),
            Some(_) => Some(node),
        };
        let plain_load = match analysis.operator(node) {
            Some(Operator::Filter(_) | Operator::Foreach(_)) => inputs().next().and_then(|input| input.plain_load),
            Some(Operator::Load(load)) if load.loader.facts().lacks_key_access => Some(node),
            _ => None,
        };
        Heritage { schema_lost_at, may_have_stored_schema, unsorted_at, plain_load }
    }
}

fn keeps_order(operator: &Operator) -> bool {
    match operator {
        Operator::Foreach(foreach) => !foreach.locals.iter().any(|local| {
            matches!(&local.kind, ExprKind::Nested(nested) if matches!(**nested, Nested::Distinct(_) | Nested::Limit { .. }))
        }),
        Operator::Join { strategy, .. } => *strategy == JoinStrategy::Replicated,
        _ => matches!(operator, Operator::Filter(_) | Operator::Assert { .. } | Operator::Sample(_)),
    }
}
