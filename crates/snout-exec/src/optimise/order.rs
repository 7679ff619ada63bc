//! Avoids sorting rows whose order nobody sees.

use snout_data::Value;

use super::{SMALL_INPUT, sizes};
use crate::graph::{Expr, Graph, Kind, Op, Purpose, Shuffle};

/// Streams the largest input of a JOIN past the others where only totals are read from it, and that of any large CROSS.
pub(super) fn stream_joins(graph: &mut Graph) {
    let sizes = sizes(graph);
    let mut order_shows = vec![false; graph.steps.len()];
    for (id, step) in graph.steps.iter_mut().enumerate().rev() {
        let shows = match &mut step.op {
            Op::Aggregate(aggregation) => aggregation.totals.iter().any(|total| total.call.rounds()),
            Op::Convert(_) | Op::Filter(_) | Op::Foreach(_) | Op::Union | Op::Wait => order_shows[id],
            Op::Shuffle(Shuffle {
                purpose: Purpose::Join { streamed: streamed @ None },
                sides,
                needs_sorted_inputs: false,
                ..
            }) => {
                let is_large_cross = sides[0].keys.is_empty() && sizes[id] >= SMALL_INPUT;
                if !order_shows[id] || is_large_cross {
                    let candidates = (0..sides.len()).rev().filter(|&input| sides[input].required);
                    *streamed = candidates.max_by_key(|&input| sizes[step.inputs[input]]);
                }
                order_shows[id]
            }
            _ => true,
        };
        step.inputs.iter().for_each(|&input| order_shows[input] |= shows);
    }
}

/// Tells each ORDER how many of its rows are read.
pub(super) fn limit_sorts(graph: &mut Graph) {
    let mut rows_read = vec![0; graph.steps.len()];
    for (id, step) in graph.steps.iter_mut().enumerate().rev() {
        let read = match &mut step.op {
            Op::Limit(Expr { kind: Kind::Constant(Value::Long(count)), .. }) => {
                usize::try_from(*count).unwrap_or(usize::MAX)
            }
            Op::Foreach(foreach) if !foreach.items.iter().any(|item| matches!(item.kind, Kind::Flatten { .. })) => {
                rows_read[id]
            }
            Op::Shuffle(Shuffle { purpose: Purpose::Order { limit }, .. }) if rows_read[id] < usize::MAX => {
                *limit = Some(rows_read[id]);
                usize::MAX
            }
            _ => usize::MAX,
        };
        if rows_read[id] < usize::MAX && matches!(step.op, Op::Foreach(_) | Op::Shuffle(_)) {
            step.counts_for = None;
        }
        step.inputs.iter().for_each(|&input| rows_read[input] = rows_read[input].max(read));
    }
}
