//! Joins a long chain of UNIONs into one, so that each input's rows do not pass through all the later ones.

use std::mem;

use crate::graph::{Graph, Op};

/// Shorter chains stay as they are, which keeps the count of each UNION's rows.
const LONGEST_CHAIN: usize = 8;

pub(super) fn join_chains(graph: &mut Graph) {
    let readers = graph.readers();
    let mut depths = vec![0; graph.stages.len()];
    for id in 0..graph.stages.len() {
        if !matches!(graph.stages[id].op, Op::Union) {
            continue;
        }
        let mut inputs = Vec::new();
        for input in mem::take(&mut graph.stages[id].inputs) {
            depths[id] = depths[id].max(depths[input] + 1);
            if depths[input] >= LONGEST_CHAIN && readers[input].len() == 1 {
                inputs.extend(mem::take(&mut graph.stages[input].inputs));
            } else {
                inputs.push(input);
            }
        }
        graph.stages[id].inputs = inputs;
    }
}
