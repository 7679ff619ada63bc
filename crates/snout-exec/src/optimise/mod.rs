//! Rewrites a graph into one that gives the same rows in the same order, with less work.

mod aggregates;
mod bags;
mod columns;
mod filters;
mod order;
mod shape;
mod unions;

pub(crate) use bags::{add_in_input_order, spare_large_keys};

use crate::graph::{Graph, Load, Op};
use crate::memory::Memory;

/// Below this many bytes of input, rewrites that would part from Pig's order of rows or of summing gain nothing.
const SMALL_INPUT: u64 = 64 << 10;

pub(crate) fn optimise(graph: &mut Graph, memory: &Memory) {
    aggregates::total_before_shuffle(graph, memory);
    graph.arrange();
    for pass in [unions::join_chains, filters::push_down, order::stream_joins, order::limit_sorts] {
        pass(graph);
        graph.arrange();
    }
    columns::prune(graph);
    drop_idle_casts(graph);
    graph.arrange();
}

fn drop_idle_casts(graph: &mut Graph) {
    for (id, readers) in graph.readers().into_iter().enumerate() {
        let step = &graph.steps[id];
        let is_idle = matches!(&step.op, Op::Convert(casts) if casts.iter().all(Option::is_none));
        if is_idle && graph.steps[step.inputs[0]].counts_for.is_none() {
            let (input, counts_for) = (step.inputs[0], step.counts_for);
            graph.steps[input].counts_for = counts_for;
            readers.into_iter().for_each(|(reader, index)| graph.steps[reader].inputs[index] = input);
        }
    }
}

/// For each step, a guess at the bytes that it gives, from the sizes of the files.
fn sizes(graph: &Graph) -> Vec<u64> {
    let mut sizes: Vec<u64> = Vec::with_capacity(graph.steps.len());
    for step in &graph.steps {
        let inputs = step.inputs.iter().map(|&input| sizes[input]).fold(0, u64::saturating_add);
        sizes.push(match &step.op {
            Op::Load(Load { files: None, .. }) => 1 << 30,
            Op::Load(load) => {
                load.files().iter().map(|file| file.size * if file.compression.is_some() { 4 } else { 1 }).sum()
            }
            Op::Scalar(_) => 0,
            Op::Limit(_) | Op::Aggregate(_) => inputs / 8,
            _ => inputs,
        });
    }
    sizes
}
