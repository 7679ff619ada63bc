//! Carries a difference, or any row at all, from a relation at which it shows towards an output.
//!
//! A search for all the rows at once fails in a long script, since it only estimates what each step gives. This takes
//! a row that a run has really given, and asks only for the partners that the next steps need. It keeps the inputs
//! that get furthest, and goes on from those.

use std::collections::BTreeMap;

use fastrand::Rng;
use snout_data::Tuple;
use snout_examples::{EdgeRows, EdgeSet, Lead};
use snout_fixture::comparing::same_rows;
use snout_plan::{NodeId, Operator};

use super::datasets::Inputs;
use super::judge::Judge;
use super::model::{MadeUp, Manner, Obstacle, Outcome};
use super::stages::Stage;

/// The inputs from which it goes on.
const MOST_KEPT: usize = 10;
/// In a larger input, the calls of unseen functions are not recorded.
const LARGEST_RECORDED_INPUT: usize = 200;
/// A difference at a relation counts only if it stays in so many shuffled runs.
const SHUFFLINGS: u64 = 6;

/// A difference between the versions that has not reached the output.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stranded {
    /// The first and the last relation at which it showed, each in the old version and in the new.
    pub first: [NodeId; 2],
    pub last: [NodeId; 2],
    /// Whether it waits at a step that would pass it on if other rows suited it.
    pub needs_other_rows: bool,
}

/// An input, with the side whose LOADs it is for.
#[derive(Clone)]
pub(super) struct Trail {
    pub side: usize,
    pub set: EdgeSet,
}

struct Observed {
    trail: Trail,
    /// The rows of the side's relations.
    relations: BTreeMap<NodeId, Vec<Tuple>>,
    /// The side's nodes at which the versions differ, in order, each with the rows that do.
    differences: Vec<(NodeId, Vec<Tuple>)>,
}

impl Observed {
    fn progress(&self) -> (usize, usize) {
        (self.differences.len(), self.relations.values().filter(|rows| !rows.is_empty()).count())
    }
}

pub(super) struct Pursuit<'a> {
    judge: &'a Judge<'a>,
    made_up: &'a MadeUp,
    stages: Vec<Stage>,
    /// The best comes first.
    kept: Vec<Observed>,
    random: Rng,
    pub stranded: Option<Stranded>,
}

impl<'a> Pursuit<'a> {
    pub(super) fn new(judge: &'a Judge<'a>, made_up: &'a MadeUp, stages: Vec<Stage>) -> Pursuit<'a> {
        Pursuit { judge, made_up, stages, kept: Vec::new(), random: Rng::with_seed(0), stranded: None }
    }

    pub(super) fn is_full(&self) -> bool {
        self.kept.len() == MOST_KEPT
    }

    pub(super) fn is_empty(&self) -> bool {
        self.kept.is_empty()
    }

    /// Keeps an input if the versions differ right after an edit.
    pub(super) fn consider(&mut self, trail: &Trail) -> Result<(), Obstacle> {
        let output = self.judge.outputs[1].relation;
        let edited: Vec<_> = self.stages.iter().filter(|stage| stage.is_edited && stage.nodes[1] != output).collect();
        if edited.is_empty() {
            return Ok(());
        }
        let inputs = self.judge.datasets.made_up(trail.side, &trail.set);
        let run = |side| self.run(side, &inputs, &Vec::from_iter(edited.iter().map(|stage| stage.nodes[side])));
        let (old, new, mut differs) = (run(0)?, run(1)?, false);
        for stage in edited {
            let (Some(old), Some(new)) = (old.get(&stage.nodes[0]), new.get(&stage.nodes[1])) else { continue };
            differs |= !stage.differing_rows([old, new]).is_empty();
            let has_same_width = old.first().zip(new.first()).is_none_or(|(old, new)| old.len() == new.len());
            if self.stranded.is_none() && has_same_width && !same_rows(old, new, false) {
                self.stranded = Some(Stranded { first: stage.nodes, last: stage.nodes, needs_other_rows: false });
            }
        }
        if differs {
            self.observe(trail.clone())?;
        }
        Ok(())
    }

    /// Runs both versions, and keeps the input if it is among the best.
    pub(super) fn observe(&mut self, mut trail: Trail) -> Result<(), Obstacle> {
        let inputs = self.judge.datasets.made_up(trail.side, &trail.set);
        let run = |side: usize| {
            if side != trail.side {
                return self.run(side, &inputs, &Vec::from_iter(self.stages.iter().map(|stage| stage.nodes[side])));
            }
            self.run(side, &inputs, &self.judge.models[side].plan.upstream(&[self.judge.outputs[side].relation]))
        };
        let mut relations = if inputs.row_count() <= LARGEST_RECORDED_INPUT {
            // The results must stay as they were when further rows bring further calls.
            let (relations, calls) = self.made_up.recording(|| Ok([run(0)?, run(1)?]));
            trail.set.results.calls = Vec::from_iter(calls.into_iter().map(|made_up| made_up.call)).into();
            relations?
        } else {
            [run(0)?, run(1)?]
        };
        let (mut differences, mut differing) = (Vec::new(), Vec::new());
        for (index, stage) in self.stages.iter().enumerate() {
            let [Some(old), Some(new)] = [0, 1].map(|side| relations[side].get(&stage.nodes[side])) else { continue };
            let rows = stage.differing_rows([old, new]);
            if !rows.is_empty() {
                differences.push((stage.nodes[trail.side], rows));
                differing.push(index);
            }
        }
        self.note_stranded(&inputs, &differing, &relations)?;
        let observed = Observed { relations: std::mem::take(&mut relations[trail.side]), trail, differences };
        // Among equals the newest comes first, so that the inputs keep changing, unless they only grow.
        let rank = |observed: &Observed| {
            (observed.progress(), std::cmp::Reverse(observed.trail.set.row_count().max(8).ilog2()))
        };
        let place = self.kept.partition_point(|kept| rank(kept) > rank(&observed));
        self.kept.insert(place, observed);
        self.kept.truncate(MOST_KEPT);
        Ok(())
    }

    /// An input that may get further than one of those that were kept.
    pub(super) fn next_trail(&mut self, generators: &mut [EdgeRows<'_>; 2]) -> Trail {
        let random = &mut self.random;
        let observed = &self.kept[random.usize(..self.kept.len()).min(random.usize(..self.kept.len()))];
        let Trail { side, set } = &observed.trail;
        if random.bool()
            && let Some((node, row)) = lead(self.judge, observed, random)
        {
            let lead = Lead { node, row, end: self.judge.outputs[*side].relation, relations: &observed.relations };
            if let Some(set) = generators[*side].carried(set, &lead) {
                return Trail { side: *side, set };
            }
        }
        Trail { side: *side, set: generators[*side].nudged(set.clone()) }
    }

    /// The rows of those nodes that do not fail.
    fn run(&self, side: usize, inputs: &Inputs, nodes: &[NodeId]) -> Result<BTreeMap<NodeId, Vec<Tuple>>, Obstacle> {
        let (model, mut relations) = (self.judge.models[side], BTreeMap::new());
        let outcomes = model.run(&self.judge.datasets.given(side, inputs), &inputs.results, nodes, Manner::Plain)?;
        for (node, outcome) in nodes.iter().zip(outcomes) {
            if let Outcome::Rows(rows) = outcome {
                relations.insert(*node, rows);
            }
        }
        Ok(relations)
    }

    /// `differing` are the indexes of the stages at which the versions differ.
    fn note_stranded(
        &mut self,
        inputs: &Inputs,
        differing: &[usize],
        relations: &[BTreeMap<NodeId, Vec<Tuple>>; 2],
    ) -> Result<(), Obstacle> {
        let stages = Vec::from_iter(differing.iter().map(|index| &self.stages[*index]));
        let (Some(first), Some(last)) = (stages.first(), stages.last()) else { return Ok(()) };
        let needs_other_rows = stages.iter().any(|stage| stage.needs_other_rows);
        let worth = |stranded: Stranded| (stranded.needs_other_rows, stranded.last[1]);
        let stranded = Stranded { first: first.nodes, last: last.nodes, needs_other_rows };
        if self.stranded.is_some_and(|known| worth(known) >= worth(stranded)) {
            return Ok(());
        }
        for round in 0..2 * SHUFFLINGS {
            let side = round as usize % 2;
            let (given, node) = (self.judge.datasets.given(side, inputs), last.nodes[side]);
            let shuffled = self.judge.models[side].run(&given, &inputs.results, &[node], Manner::Shuffled(round))?;
            if shuffled[0].rows().is_none_or(|rows| !last.differing_rows([rows, &relations[side][&node]]).is_empty()) {
                return Ok(());
            }
        }
        self.stranded = Some(stranded);
        Ok(())
    }
}

/// A row that differs, or else one that has got stuck. It is most often from the last relation that has one.
fn lead<'o>(judge: &Judge<'_>, observed: &'o Observed, random: &mut Rng) -> Option<(NodeId, &'o Tuple)> {
    let plan = &judge.models[observed.trail.side].plan;
    let rows_of = |node: &NodeId| observed.relations.get(node).map_or(&[][..], Vec::as_slice);
    let mut leads: Vec<_> = observed.differences.iter().map(|(node, rows)| (*node, &rows[..])).collect();
    if leads.is_empty() {
        let empty = observed.relations.keys().filter(|node| rows_of(node).is_empty());
        let stuck = empty.flat_map(|node| &plan[*node].inputs).filter(|input| !rows_of(input).is_empty());
        let mut nodes = plan.upstream(&[*random.choice(Vec::from_iter(stuck))?]);
        nodes.sort_unstable();
        leads = nodes.iter().map(|node| (*node, rows_of(node))).filter(|(_, rows)| !rows.is_empty()).collect();
    }
    // A group's row is closed to further members, so the row before it is the better lead.
    leads.retain(|(node, _)| !matches!(*plan[*node].operator, Operator::Group(_)));
    while leads.len() > 1 && random.u8(..3) == 0 {
        leads.pop();
    }
    let (node, rows) = leads.pop()?;
    Some((node, random.choice(rows)?))
}
