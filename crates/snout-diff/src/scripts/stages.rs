//! The relations between the last edits and an output. Both versions get from those to the output by the same steps.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use snout_data::Tuple;
use snout_fixture::comparing::same_rows;
use snout_plan::{NodeId, Operator};

use super::model::Model;
use super::relevance::Relevance;
use super::steps::Steps;

pub(super) struct Stage {
    /// The relation in the old version and in the new.
    pub nodes: [NodeId; 2],
    pub is_edited: bool,
    /// Whether it follows all the edits, and the next step passes a difference on only if other rows suit it.
    pub needs_other_rows: bool,
    relevance: Relevance,
}

/// They are in the order of the new version.
pub(super) fn stages(models: [&Model<'_>; 2], steps: &Steps, outputs: [NodeId; 2]) -> Vec<Stage> {
    let (mut stages, mut waiting) = (Vec::new(), BTreeSet::new());
    // The new node comes first in a key, so that a relation is taken after all its readers.
    let mut open = BTreeMap::from([([outputs[1], outputs[0]], Relevance::everything())]);
    while let Some(([new, old], relevance)) = open.pop_last() {
        if !steps.is_changed(0, old) && !steps.is_changed(1, new) {
            continue;
        }
        let is_edited = !steps.have_same_operator([old, new]);
        let (old_node, new_node) = (&models[0].linked[old], &models[1].linked[new]);
        let reads = [old_node, new_node].map(|node| node.inputs.iter().chain(&node.scalars).copied());
        let [old_reads, new_reads] = reads;
        for (index, (old_read, new_read)) in old_reads.zip(new_reads).enumerate().filter(|_| !is_edited) {
            let is_scalar = index >= new_node.inputs.len();
            let read = if is_scalar { Relevance::everything() } else { relevance.of_input(models[1], new, index) };
            open.entry([new_read, old_read]).and_modify(|known| known.add(read.clone())).or_insert(read);
            if is_scalar || looks_at_other_rows(&new_node.operator) {
                waiting.insert([old_read, new_read]);
            }
        }
        stages.push(Stage { nodes: [old, new], is_edited, needs_other_rows: waiting.contains(&[old, new]), relevance });
    }
    // An edit on one way to the output may make up for an edit on another.
    let edits: Vec<_> = stages.iter().filter(|stage| stage.is_edited).map(|stage| stage.nodes[1]).collect();
    for stage in stages.iter_mut().filter(|stage| stage.needs_other_rows) {
        let upstream = models[1].plan.upstream(&[stage.nodes[1]]);
        stage.needs_other_rows = edits.iter().all(|edit| upstream.contains(edit));
    }
    stages.reverse();
    stages
}

fn looks_at_other_rows(operator: &Operator) -> bool {
    match operator {
        Operator::Group(inputs) => inputs.len() > 1,
        _ => matches!(operator, Operator::Join { .. } | Operator::Cross | Operator::Limit(_)),
    }
}

impl Stage {
    /// The rows of either version that the other lacks, as far as later steps can tell.
    pub(super) fn differing_rows(&self, rows: [&[Tuple]; 2]) -> Vec<Tuple> {
        let mut views: [Vec<Tuple>; 2] = Default::default();
        let mut counts = FxHashMap::<Tuple, [usize; 2]>::default();
        for side in 0..2 {
            for view in rows[side].iter().filter_map(|row| self.relevance.view(row)) {
                let count = &mut counts.entry(view.clone()).or_default()[side];
                if *count == 0 || self.relevance.counts_duplicates {
                    *count += 1;
                    views[side].push(view);
                }
            }
        }
        if same_rows(&views[0], &views[1], false) {
            return Vec::new();
        }
        let differs = |row: &&Tuple| self.relevance.view(row).is_some_and(|view| counts[&view][0] != counts[&view][1]);
        rows.into_iter().flatten().filter(differs).cloned().collect()
    }
}
