//! Finds the first relation at which two versions part, for one input.

use snout_data::Schema;
use snout_fixture::comparing::same_rows;
use snout_plan::NodeId;

use super::aspects::projected;
use super::datasets::Inputs;
use super::judge::Judge;
use super::model::{Manner, Model, Obstacle, Outcome};
use super::pairing::pair_up;
use super::steps::Steps;

/// Walks back from the output for as long as some pair of inputs differs, and gives the old node and the new.
///
/// An earlier difference that a later statement makes up for is passed over in this way.
pub(super) fn parting(judge: &Judge<'_>, steps: &Steps, inputs: &Inputs) -> Result<[NodeId; 2], Obstacle> {
    let given = [0, 1].map(|side| judge.datasets.given(side, inputs));
    let mut pair = judge.outputs.map(|output| output.relation);
    'walk: loop {
        for earlier in earlier_pairs(judge.models, pair).into_iter().filter(|earlier| !steps.are_same(*earlier)) {
            let run =
                |side: usize| judge.models[side].run(&given[side], &inputs.results, &[earlier[side]], Manner::Plain);
            if differ(judge.models, earlier, [&run(0)?[0], &run(1)?[0]]) {
                pair = earlier;
                continue 'walk;
            }
        }
        return Ok(pair);
    }
}

/// The nearest relations before a pair that have one name in both versions, or else one kind of operator.
fn earlier_pairs(models: [&Model<'_>; 2], pair: [NodeId; 2]) -> Vec<[NodeId; 2]> {
    let alias = |side: usize, node: &NodeId| &models[side].plan[*node].written_alias;
    let upstream = [0, 1].map(|side| models[side].plan.upstream(&[pair[side]]));
    let is_shared = |side: usize, node: &NodeId| {
        alias(side, node).is_some()
            && upstream[1 - side][1..].iter().any(|other| alias(1 - side, other) == alias(side, node))
    };
    let namesakes = [0, 1].map(|side| nearest(models[side], pair[side], |node| is_shared(side, node)));
    let named = [0, 1].map(|side| nearest(models[side], pair[side], |node| alias(side, node).is_some()));
    let is_same_form = |old: &NodeId, new: &NodeId| {
        models[0].plan[*old].written.form.keyword() == models[1].plan[*new].written.form.keyword()
    };
    let is_renamed = |old: &NodeId, new: &NodeId| !is_shared(0, old) && !is_shared(1, new) && is_same_form(old, new);

    let mut pairs = pair_up(&named[0], &named[1], &[&is_renamed]);
    pairs.extend(pair_up(&namesakes[0], &namesakes[1], &[&|old, new| alias(0, old) == alias(1, new)]));
    pairs.into_iter().filter_map(|[old, new]| Some([old?, new?])).collect()
}

/// The nodes behind one that pass a test, without looking behind those.
fn nearest(model: &Model<'_>, node: NodeId, passes: impl Fn(&NodeId) -> bool) -> Vec<NodeId> {
    let mut found = snout_plan::walk_upstream(&[node], &mut Default::default(), |other| {
        let reads = model.plan[other].inputs.iter().chain(&model.plan[other].scalars).copied();
        if other != node && passes(&other) { vec![] } else { reads.collect() }
    });
    found.retain(|other| *other != node && passes(other));
    found.sort_unstable();
    found
}

fn differ(models: [&Model<'_>; 2], pair: [NodeId; 2], outcomes: [&Outcome; 2]) -> bool {
    let [Some(old), Some(new)] = outcomes.map(Outcome::rows) else {
        return outcomes[0].rows().is_some() != outcomes[1].rows().is_some();
    };
    let is_ordered = models[0].sorting(pair[0]).is_sorted;
    match [0, 1].map(|side| models[side].plan[pair[side]].schema.as_ref()) {
        // A column that only one version has is no reason why the others differ.
        [Some(old_schema), Some(new_schema)] if old_schema.len() != new_schema.len() => {
            let (old_columns, new_columns) = shared_columns(old_schema, new_schema);
            !same_rows(&projected(old, &old_columns), &projected(new, &new_columns), is_ordered)
        }
        _ => !same_rows(old, new, is_ordered),
    }
}

fn shared_columns(old: &Schema, new: &Schema) -> (Vec<usize>, Vec<usize>) {
    let in_new =
        |index: usize| new.iter().position(|field| field.name().is_some() && field.name() == old[index].name());
    (0..old.len()).filter_map(|index| Some((index, in_new(index)?))).unzip()
}
