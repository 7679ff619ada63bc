//! PigStorage in 0.16 does not cut a line to the width of its `.pig_schema`. See `applySchema` in that class.

use snout_data::Release;
use snout_plan::{NodeId, Operator, Plan};

use crate::graph::Load;

/// PIG-5231.
const RELEASES: &[Release] = &[Release::V0_16];

/// Whether Pig's loader returns the fields that come after those of the schema.
pub(crate) fn loads_extra_fields(load: &Load) -> bool {
    RELEASES.contains(&load.release.modelled()) && load.written.own_schema.is_some() && load.written.declared.is_none()
}

/// Whether a relation's whole rows reach an output or an operator that passes on more than the columns that it names.
pub(crate) fn shows_whole_rows(plan: &Plan, relation: NodeId) -> bool {
    let mut pending = vec![relation];
    while let Some(node) = pending.pop() {
        let readers = plan.readers(node);
        if readers.is_empty() {
            return true;
        }
        for (id, reader) in readers {
            match &*reader.operator {
                Operator::Foreach(_) => {}
                Operator::Filter(_) | Operator::Limit(_) | Operator::Sample(_) | Operator::Order { .. } => {
                    pending.push(id);
                }
                _ => return true,
            }
        }
    }
    false
}
