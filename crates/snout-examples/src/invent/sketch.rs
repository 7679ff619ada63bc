//! How many rows of which inputs go into one row of a relation.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use rustc_hash::FxHashMap;
use snout_plan::{Node, NodeId, Operator, Plan};

use super::Probe;
use crate::goals::Goal;
use crate::search::NodeInput;

/// Past this many rows beyond one for each relation, a group has one row and the sides of a join share theirs.
const MOST_FURTHER_ROWS: usize = 300;
/// The same for a size that the search has asked for.
const MOST_ASKED_ROWS: usize = 10_000;

/// One row of a relation. Two paths that ask for the same number get the same row.
pub(super) type RowId = (NodeId, usize);

#[derive(Default)]
pub(super) struct Sketch {
    /// Only what would fail the job is demanded: no filter need pass, and no key match.
    pub heeds_only_failures: bool,
    /// The FILTER whose condition must be false.
    pub dropped_at: Option<NodeId>,
    /// The condition that must have a certain value, and must decide the expression that it is in.
    pub probe: Option<Probe>,
    /// The nodes that a UNION takes if one is among its inputs.
    pub route: BTreeSet<NodeId>,
    /// The input that any other UNION takes, modulo its number of inputs.
    pub branch: usize,
    /// The rows beyond the first in each group on the main path.
    pub further_members: usize,
    /// Whether groups off the main path get further members too.
    pub is_lavish: bool,
    /// The chance that the sides of a join, where they come from one relation, come from different rows of it.
    pub apart: f32,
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

    pub(super) fn resize(&mut self, node_input: NodeInput, size: usize) {
        self.sizes.insert(node_input, size);
    }

    /// Each row that the first row of the ends needs, with the numbers of the rows that it reads from each input.
    pub(super) fn rows(&self, plan: &Plan, ends: &[NodeId], random: &mut Rng) -> BTreeMap<RowId, Vec<Vec<usize>>> {
        let mut open: BTreeSet<RowId> = ends.iter().map(|end| (*end, 0)).collect();
        let (mut rows, mut last_number) = (BTreeMap::new(), 0);
        while let Some((id, number)) = open.pop_last() {
            let node = &plan[id];
            let further = (rows.len() + open.len()).saturating_sub(plan.nodes.len());
            let has_room = further < MOST_FURTHER_ROWS;
            let mut reads = Vec::new();
            for (index, &input) in node.inputs.iter().enumerate() {
                let mut size = self.size(node, (id, index), number);
                let is_asked = self.sizes.contains_key(&(id, index)) && further + size < MOST_ASKED_ROWS;
                if !has_room && !is_asked {
                    size = size.min(1);
                }
                let is_keyed = !matches!(*node.operator, Operator::Union);
                let is_apart = is_keyed && index > 0 && has_room && random.f32() < self.apart;
                // The first row that is read keeps this row's number, unless it is to be apart. The others are new rows.
                let mut numbers = Vec::new();
                for member in 0..size {
                    let is_new = member > 0 || is_apart;
                    last_number += usize::from(is_new);
                    let read = if is_new { last_number } else { number };
                    numbers.push(read);
                    open.insert((input, read));
                }
                reads.push(numbers);
            }
            open.extend(node.scalars.iter().map(|scalar| (*scalar, 0)));
            rows.insert((id, number), reads);
        }
        rows
    }

    fn size(&self, node: &Node, node_input: NodeInput, number: usize) -> usize {
        let asked = self.sizes.get(&node_input).copied();
        match *node.operator {
            Operator::Union => {
                let on_route = node.inputs.iter().position(|input| self.route.contains(input));
                (node_input.1 == on_route.unwrap_or(self.branch % node.inputs.len())).into()
            }
            Operator::Group(_) => asked.unwrap_or(if number == 0 && node_input.1 == 0 || self.is_lavish {
                1 + self.further_members
            } else {
                1
            }),
            _ => asked.unwrap_or(1),
        }
    }
}
