//! Joins a long chain of UNIONs into one, so that each input's rows do not pass through all the later ones.

use std::mem;

use crate::graph::{Graph, Op};

/// Shorter chains stay as they are, which keeps the count of each UNION's rows.
const LONGEST_CHAIN: usize = 8;

pub(super) fn join_chains(graph: &mut Graph) {
    let readers = graph.readers();
    let mut depths = vec![0; graph.steps.len()];
    for id in 0..graph.steps.len() {
        if !matches!(graph.steps[id].op, Op::Union) {
            continue;
        }
        let mut inputs = Vec::new();
        for input in mem::take(&mut graph.steps[id].inputs) {
            depths[id] = depths[id].max(depths[input] + 1);
            if depths[input] >= LONGEST_CHAIN && readers[input].len() == 1 {
                inputs.extend(mem::take(&mut graph.steps[input].inputs));
            } else {
                inputs.push(input);
            }
        }
        graph.steps[id].inputs = inputs;
    }
}
