//! Tests a FILTER before a FLATTEN wherever Pig does, in the cases where that shows in the rows.
//!
//! A short tuple or a null under FLATTEN moves the later columns. Pig's FilterAboveForeach tests a copied column before
//! it has moved. See the conformance case releases/filter-of-a-column-that-flatten-moves.

use std::cell::Cell;

use super::{Expr, ExprOp, Foreach, Graph, Op, StageId};

/// A bound on the stages that one condition passes keeps a long chain of them from taking quadratic time.
const FURTHEST: usize = 8;

/// A condition as the input of a flattening stage would test it.
struct EarlyTest {
    condition: Expr,
    /// The stages that the condition passes, of which the last one flattens.
    passed: Vec<StageId>,
}

pub(super) fn move_before_flatten(graph: &mut Graph) {
    let mut is_shared: Vec<bool> = graph.readers().iter().map(|readers| readers.len() > 1).collect();
    for filter in 0..graph.stages.len() {
        let Op::Filter(condition) = &graph.stages[filter].op else { continue };
        let is_and = matches!(condition.kind, ExprOp::And);
        let (mut kept, mut moved) = (Vec::new(), Vec::new());
        for conjunct in if is_and { &condition.operands[..] } else { std::slice::from_ref(condition) } {
            match early_test(graph, &is_shared, graph.stages[filter].inputs[0], conjunct) {
                Some(test) => moved.push(test),
                None => kept.push(conjunct),
            }
        }
        if moved.is_empty() {
            continue;
        }
        let always = || ExprOp::Constant(snout_data::Value::Boolean(true)).into();
        let rest = Expr::all_of(kept.into_iter().cloned().collect()).unwrap_or_else(always);
        graph.stages[filter].op = Op::Filter(rest);
        for EarlyTest { condition, passed } in moved {
            let Some(&flattening) = passed.last() else { continue };
            for stage in passed {
                graph.stages[stage].counts_for = None;
            }
            let (source, statement) = (graph.stages[flattening].inputs[0], graph.stages[filter].statement);
            graph.stages[flattening].inputs[0] = graph.add(Op::Filter(condition), vec![source], statement);
            is_shared.push(false);
        }
    }
}

/// `None` unless the condition reads only copied columns, of which one comes after a FLATTEN.
fn early_test(graph: &Graph, is_shared: &[bool], mut stage: StageId, condition: &Expr) -> Option<EarlyTest> {
    let mut test = EarlyTest { condition: condition.is_movable().then(|| condition.clone())?, passed: Vec::new() };
    while test.passed.len() < FURTHEST && !is_shared[stage] {
        test.passed.push(stage);
        match &graph.stages[stage].op {
            Op::Filter(_) => {}
            Op::Foreach(foreach) => {
                let (copies, first_movable) = copied_columns(foreach)?;
                let may_have_moved = Cell::new(false);
                test.condition = test.condition.with_columns(&|index| {
                    may_have_moved.set(may_have_moved.get() || index >= first_movable);
                    copies.get(index)?.cloned()
                })?;
                if may_have_moved.get() {
                    return Some(test);
                }
            }
            _ => break,
        }
        stage = graph.stages[stage].inputs[0];
    }
    None
}

/// For each column of the schema, the input's column that it copies, and the first column that a FLATTEN may move.
fn copied_columns(foreach: &Foreach) -> Option<(Vec<Option<&Expr>>, usize)> {
    let (mut copies, mut first_movable) = (Vec::new(), usize::MAX);
    for item in &foreach.items {
        match item.kind {
            ExprOp::Flatten { width, group_input, .. } => {
                copies.extend(std::iter::repeat_n(None, width?));
                if group_input.is_none() {
                    first_movable = first_movable.min(copies.len());
                }
            }
            ExprOp::Rest(_) => return None,
            ExprOp::Column(_) => copies.push(Some(item)),
            _ => copies.push(None),
        }
    }
    Some((copies, first_movable))
}
