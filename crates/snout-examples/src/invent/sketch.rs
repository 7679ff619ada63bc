//! How many rows of which inputs go into one row of a relation.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use rustc_hash::FxHashMap;
use snout_plan::{NodeId, Operator, Plan};

use crate::goals::Goal;
use crate::search::Site;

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
    /// The input that each UNION takes, counted round.
    pub branch: usize,
    /// The rows beyond the first in each group on the main path.
    pub further_members: usize,
    /// Groups off the main path get them too.
    pub is_lavish: bool,
    /// The chance that the sides of a join, where they come from one relation, come from different rows of it.
    pub apart: f32,
    pub sizes: FxHashMap<Site, usize>,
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

    pub(super) fn resize(&mut self, site: Site, size: usize) {
        self.sizes.insert(site, size);
    }

    /// Each row that the first row of the ends needs, with the numbers of the rows that it reads from each input.
    pub(super) fn rows(&self, plan: &Plan, ends: &[NodeId], random: &mut Rng) -> BTreeMap<RowId, Vec<Vec<usize>>> {
        let mut open: BTreeSet<RowId> = ends.iter().map(|end| (*end, 0)).collect();
        let (mut rows, mut last_number) = (BTreeMap::new(), 0);
        while let Some((id, number)) = open.pop_last() {
            let node = &plan[id];
            let further = (rows.len() + open.len()).saturating_sub(plan.nodes.len());
            let has_room = further < MOST_FURTHER_ROWS;
            let mut read = |input: usize| {
                let size = self.size(&node.operator, (id, input), number, node.inputs.len());
                let is_keyed = !matches!(*node.operator, Operator::Union);
                let is_apart = is_keyed && input > 0 && has_room && random.f32() < self.apart;
                let member = |member: usize| {
                    last_number += usize::from(member > 0 || is_apart);
                    if member > 0 || is_apart { last_number } else { number }
                };
                let may_grow = has_room || self.sizes.contains_key(&(id, input)) && further + size < MOST_ASKED_ROWS;
                (0..if may_grow { size } else { size.min(1) }).map(member).collect::<Vec<_>>()
            };
            let reads: Vec<_> = (0..node.inputs.len()).map(&mut read).collect();
            for (input, numbers) in node.inputs.iter().zip(&reads) {
                open.extend(numbers.iter().map(|number| (*input, *number)));
            }
            open.extend(node.scalars.iter().map(|scalar| (*scalar, 0)));
            rows.insert((id, number), reads);
        }
        rows
    }

    fn size(&self, operator: &Operator, site: Site, number: usize, inputs: usize) -> usize {
        let asked = self.sizes.get(&site).copied();
        match operator {
            Operator::Union => (site.1 == self.branch % inputs).into(),
            Operator::Group(_) => {
                asked.unwrap_or(if number == 0 && site.1 == 0 || self.is_lavish { 1 + self.further_members } else { 1 })
            }
            _ => asked.unwrap_or(1),
        }
    }
}
