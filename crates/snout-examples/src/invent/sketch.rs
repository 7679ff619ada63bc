//! How many rows of which inputs go into one row of a relation.

use std::collections::BTreeSet;

use fastrand::Rng;
use rustc_hash::FxHashMap;
use snout_plan::NodeId;

use super::Probe;
use super::layout::Path;
use crate::goals::Goal;
use crate::search::{MOST_MEMBERS, NodeInput};

#[derive(Clone, Default)]
pub(super) struct Sketch {
    /// Only what would fail the job is demanded: no filter need pass, and no key match.
    pub heeds_only_failures: bool,
    /// The FILTER whose condition must be false.
    pub dropped_at: Option<NodeId>,
    /// The condition that must have a certain value, and must decide the expression that it is in.
    pub probe: Option<Probe>,
    /// The sort that reads two rows, and the index of the key that must tell them apart.
    pub deciding_key: Option<(NodeId, usize)>,
    /// The relation whose pool is the one row that is to be carried on. Other pools are then used only by chance.
    pub lead: Option<NodeId>,
    /// The nodes that a UNION takes if one is among its inputs.
    pub route: BTreeSet<NodeId>,
    /// The input that any other UNION takes, modulo its number of inputs.
    pub branch: usize,
    /// The inputs that single rows of a UNION take, whatever the route.
    pub branches: FxHashMap<(NodeId, Path), usize>,
    /// Whether a group over a UNION has a member from each of its inputs.
    pub mixes_branches: bool,
    /// The rows beyond the first in each group on the main path.
    pub further_members: usize,
    /// Whether groups off the main path get further members too.
    pub is_lavish: bool,
    /// The chance that the sides of a join, where they come from one relation, come from different rows of it.
    pub apart: f32,
    /// Whether each FILTER reads a row of its own, since two seldom pass the same.
    pub is_apart_at_filters: bool,
    /// The side of a join that the further members of a group should have to themselves. They share the other sides
    /// with the first member, because n rows on each side would give n² members.
    pub own_side: Option<usize>,
    /// Whether large groups are filled with [copies](Sketch::copies).
    pub may_copy: bool,
    pub sizes: FxHashMap<NodeInput, usize>,
}

impl Sketch {
    /// The first attempts are the likeliest, and the rest are left to chance.
    pub(super) fn varied(goal: Goal, attempt: usize, random: &mut Rng) -> Sketch {
        let (further_members, apart) = match attempt {
            0 => (matches!(goal, Goal::End(_)).into(), 0.0),
            1 => (0, 1.0),
            2 => (0, 0.0),
            _ => (random.usize(0..3), random.f32()),
        };
        Sketch { branch: attempt, further_members, apart, is_lavish: attempt > 2 && random.bool(), ..Sketch::default() }
    }

    /// The same for rows that are aimed at an edge.
    pub(super) fn aimed(attempt: usize, random: &mut Rng) -> Sketch {
        let plain = Sketch { branch: attempt, own_side: Some(0), may_copy: true, ..Sketch::default() };
        match attempt {
            0 => plain,
            1 => Sketch { is_apart_at_filters: true, mixes_branches: true, ..plain },
            2 => Sketch { apart: 1.0, ..plain },
            _ => Sketch {
                mixes_branches: random.bool(),
                further_members: [0, 0, 1, 2][random.usize(..4)],
                is_lavish: random.u8(..4) == 0,
                apart: [0.0, random.f32(), 1.0][random.usize(..3)],
                is_apart_at_filters: random.bool(),
                own_side: [None, Some(0), Some(1)][random.usize(..3)],
                ..plain
            },
        }
    }

    pub(super) fn resize(&mut self, node_input: NodeInput, size: usize) {
        self.sizes.insert(node_input, size);
    }

    /// The members of a group, or the rows of a LIMIT, that are made from the second and have no terms of their own.
    pub(super) fn copies(&self, node_input: NodeInput) -> usize {
        match self.sizes.get(&node_input) {
            Some(&size) if self.may_copy && size > MOST_MEMBERS => size - 2,
            _ => 0,
        }
    }
}
