//! Rewrites a graph into one that gives the same rows in the same order, with less work.

mod aggregates;
mod bags;
mod columns;
mod cubes;
mod filters;
mod order;
mod reductions;
mod shape;
mod tops;
mod unions;

pub(crate) use bags::add_in_input_order;
pub(crate) use filters::comparisons;

use snout_storage::InputFile;

use crate::context::Context;
use crate::graph::{Graph, Load, Op};
use crate::memory::Memory;

/// Below this many bytes of input, a rewrite gains too little to justify leaving Pig's order of rows or of summing.
const SMALL_INPUT: u64 = 64 << 10;

/// The size that is assumed for a LOAD whose files have not been looked for, as in EXPLAIN.
const ASSUMED_INPUT: u64 = 1 << 30;

/// The assumed ratio between a file's contents and its compressed size.
const COMPRESSION_RATIO: u64 = 4;

/// Whether the rewrites must leave the rows of every statement and of every key countable.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Counts {
    Kept,
    MayBeLost,
}

/// Optimises a graph whose files have been found.
pub(crate) fn optimise_job(graph: &mut Graph, context: &Context<'_>) {
    // A trace tells what each statement does as it is written.
    if context.options.trace.is_some() {
        return;
    }
    let counts = if context.options.statistics.is_some() { Counts::Kept } else { Counts::MayBeLost };
    rewrite(graph, &context.memory, counts);
    bags::spare_large_keys(graph, &context.memory);
}

pub(crate) fn optimise(graph: &mut Graph, memory: &Memory) {
    rewrite(graph, memory, Counts::MayBeLost);
}

fn rewrite(graph: &mut Graph, memory: &Memory, counts: Counts) {
    aggregates::total_before_shuffle(graph, memory, counts);
    graph.arrange();
    cubes::total_before_repeating(graph);
    graph.arrange();
    unions::join_chains(graph);
    graph.arrange();
    filters::push_down(graph, counts);
    graph.arrange();
    for pass in [order::stream_joins, order::limit_sorts] {
        pass(graph);
        graph.arrange();
    }
    columns::prune(graph, counts);
    drop_idle_casts(graph);
    graph.arrange();
}

/// Removes the stages in which pruning has left nothing to cast.
fn drop_idle_casts(graph: &mut Graph) {
    for (id, readers) in graph.readers().into_iter().enumerate() {
        let stage = &graph.stages[id];
        let is_idle = matches!(&stage.op, Op::Convert(casts) if casts.iter().all(Option::is_none));
        if is_idle && graph.stages[stage.inputs[0]].counts_for.is_none() {
            let (input, counts_for) = (stage.inputs[0], stage.counts_for);
            graph.stages[input].counts_for = counts_for;
            for (reader, index) in readers {
                graph.stages[reader].inputs[index] = input;
            }
        }
    }
}

/// For each stage, a guess at the bytes that it gives, from the sizes of the files.
fn sizes(graph: &Graph) -> Vec<u64> {
    let mut sizes: Vec<u64> = Vec::with_capacity(graph.stages.len());
    for stage in &graph.stages {
        let inputs = stage.inputs.iter().map(|&input| sizes[input]).fold(0, u64::saturating_add);
        sizes.push(match &stage.op {
            Op::Load(Load { files: None, .. }) => ASSUMED_INPUT,
            Op::Load(load) => load.files().iter().map(uncompressed_size).sum(),
            Op::Scalar(_) => 0,
            Op::Limit(_) | Op::Aggregate(_) => inputs / 8,
            _ => inputs,
        });
    }
    sizes
}

fn uncompressed_size(file: &InputFile) -> u64 {
    if file.compression.is_some() { file.size * COMPRESSION_RATIO } else { file.size }
}
