//! Avoids sorting rows whose order nobody sees.

use snout_data::Value;

use super::{SMALL_INPUT, sizes};
use crate::graph::{Expr, ExprOp, Graph, Op, Purpose, Shuffle, StageId};

/// Streams the largest input of a JOIN past the others where only totals are read from it, and that of any large CROSS.
pub(super) fn stream_joins(graph: &mut Graph) {
    let sizes = sizes(graph);
    let mut order_shows = vec![false; graph.stages.len()];
    for (id, stage) in graph.stages.iter_mut().enumerate().rev() {
        let input_order_shows = match &mut stage.op {
            Op::Aggregate(aggregation) => aggregation.totals.iter().any(|total| total.call.rounds()),
            Op::Convert(_) | Op::Filter(_) | Op::Foreach(_) | Op::Union | Op::Wait => order_shows[id],
            Op::Shuffle(join) if is_sorted_by_choice(join) => {
                let is_large_cross = join.sides[0].keys.is_empty() && sizes[id] >= SMALL_INPUT;
                if !order_shows[id] || is_large_cross {
                    join.purpose = Purpose::Join { streamed: largest_required_input(join, &stage.inputs, &sizes) };
                }
                order_shows[id]
            }
            _ => true,
        };
        for &input in &stage.inputs {
            order_shows[input] |= input_order_shows;
        }
    }
}

/// Whether this is a join for which the script has asked for neither streaming nor merging.
fn is_sorted_by_choice(shuffle: &Shuffle) -> bool {
    shuffle.purpose == Purpose::Join { streamed: None } && !shuffle.needs_sorted_inputs
}

/// Of inputs of the same size, the first is chosen.
fn largest_required_input(join: &Shuffle, inputs: &[StageId], sizes: &[u64]) -> Option<usize> {
    let required = (0..inputs.len()).rev().filter(|&index| join.sides[index].required);
    required.max_by_key(|&index| sizes[inputs[index]])
}

/// Tells each ORDER how many of its rows are read.
pub(super) fn limit_sorts(graph: &mut Graph) {
    // `usize::MAX` stands for all the rows.
    let mut rows_read = vec![0; graph.stages.len()];
    for (id, stage) in graph.stages.iter_mut().enumerate().rev() {
        let read = match &mut stage.op {
            Op::Limit(Expr { kind: ExprOp::Constant(Value::Long(count)), .. }) => {
                usize::try_from(*count).unwrap_or(usize::MAX)
            }
            Op::Foreach(foreach) if !foreach.items.iter().any(Expr::is_flatten) => rows_read[id],
            Op::Shuffle(Shuffle { purpose: Purpose::Order { limit }, .. }) if rows_read[id] < usize::MAX => {
                *limit = Some(rows_read[id]);
                usize::MAX
            }
            _ => usize::MAX,
        };
        let may_give_fewer = match &stage.op {
            Op::Foreach(foreach) => !foreach.items.iter().any(Expr::is_flatten),
            Op::Shuffle(shuffle) => matches!(shuffle.purpose, Purpose::Order { .. }),
            _ => false,
        };
        if rows_read[id] < usize::MAX && may_give_fewer {
            stage.counts_for = None;
        }
        for &input in &stage.inputs {
            rows_read[input] = rows_read[input].max(read);
        }
    }
}
