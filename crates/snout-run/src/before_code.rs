//! How far a script can be followed without running the user's code.

use rustc_hash::FxHashSet;
use snout_analysis::Analysis;
use snout_plan::NodeId;
use snout_project::Context;

use crate::dependencies::{Footprint, loaded, stored};
use crate::replay::overlay;
use crate::runnable::needs_trust;

/// The last aliases on the way to `ends` that need no trust, in order.
pub fn relations_before_users_code(context: &Context, analysis: &Analysis, ends: &[NodeId]) -> Vec<NodeId> {
    let plan = analysis.plan();
    let files = overlay(context, &context.working_folder);
    let mut out_of_reach = FxHashSet::default();
    let mut unwritten = Footprint::new(&files);
    for (id, node) in analysis.nodes().zip(&plan.nodes) {
        let follows_code = node.inputs.iter().chain(&node.scalars).any(|input| out_of_reach.contains(input))
            || loaded(node).is_some_and(|(path, folder)| unwritten.is_reached_by(path, folder));
        if follows_code || needs_trust(analysis, &plan, id) {
            out_of_reach.insert(id);
            if let Some((path, folder)) = stored(node) {
                unwritten.add_stored(path, folder);
            }
        }
    }

    let mut candidates = plan.upstream(ends);
    candidates.sort_unstable();
    let (mut last, mut covered) = (Vec::new(), FxHashSet::default());
    for node in candidates.into_iter().rev() {
        if plan[node].alias.is_some() && !out_of_reach.contains(&node) && !covered.contains(&node) {
            plan.upstream_except(&[node], &mut covered);
            last.push(node);
        }
    }
    last.reverse();
    last
}
