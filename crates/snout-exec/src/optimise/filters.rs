//! Moves filters towards the loads, so that rows are dropped before they are cast or joined.

use std::mem;

use snout_data::{Arithmetic, Type};
use snout_storage::Condition;

use super::Counts;
use super::columns::with_reads;
use super::shape::{self, Shape};
use crate::graph::{Expr, ExprOp, Foreach, Graph, Need, Op, Purpose, Shuffle, StageId};

/// A bound on the stages that one filter passes keeps a long chain of them from taking quadratic time.
const FURTHEST: usize = 8;

pub(super) fn push_down(graph: &mut Graph, counts: Counts) {
    let shared = graph.readers().iter().map(|readers| readers.len() > 1).collect();
    let mut pusher = Pusher { shapes: shape::shapes(graph), shared, graph, counts };
    for id in 0..pusher.graph.stages.len() {
        pusher.push(id, FURTHEST);
    }
}

struct Pusher<'a> {
    graph: &'a mut Graph,
    shapes: Vec<Shape>,
    /// For each stage, whether it has several readers.
    shared: Vec<bool>,
    counts: Counts,
}

impl Pusher<'_> {
    /// Moves the stage below its input, if it is a filter, and then up to `distance` stages in all.
    fn push(&mut self, id: StageId, distance: usize) {
        let Op::Filter(condition) = &self.graph.stages[id].op else { return };
        let below = self.graph.stages[id].inputs[0];
        if distance == 0 || self.shared[below] || !condition.is_movable() {
            return;
        }
        let condition = condition.clone();
        if matches!(self.graph.stages[below].op, Op::Convert(_)) {
            self.cast_after_filter(id, below, condition);
        } else {
            self.push_conjuncts(id, below, condition, distance);
        }
    }

    /// Leaves only the casts that the condition reads before the filter, and does the others after it.
    fn cast_after_filter(&mut self, filter: StageId, convert: StageId, condition: Expr) {
        let Op::Convert(casts) = &mut self.graph.stages[convert].op else { return };
        let read = with_reads(Need::NOTHING, [&condition]);
        let mut later_casts = Vec::new();
        for (index, cast) in casts.iter_mut().enumerate() {
            later_casts.push(if read.has(index) { None } else { cast.take() });
        }
        // The filter's old stage keeps its readers, so it becomes the later casts.
        self.insert_filter(filter, 0, condition, filter);
        self.graph.stages[filter].op = Op::Convert(later_casts);
        self.graph.stages[filter].statement = self.graph.stages[convert].statement;
    }

    /// Moves each part of an AND to the input of `below` over which it can be tested.
    fn push_conjuncts(&mut self, filter: StageId, below: StageId, condition: Expr, distance: usize) {
        let conjuncts = if matches!(condition.kind, ExprOp::And) { condition.operands } else { vec![condition] };
        let mut moved = vec![Vec::new(); self.graph.stages[below].inputs.len()];
        let mut kept = Vec::new();
        for (index, conjunct) in conjuncts.into_iter().enumerate() {
            // An earlier condition may be what keeps a later one from failing.
            let may_move = index == 0 || !can_fail(&conjunct);
            match self.over_input(below, &conjunct) {
                Some((input, over_input)) if may_move => moved[input].push(over_input),
                _ => kept.push(conjunct),
            }
        }
        // The counts follow from each other only if the whole filter passes a stage that gives one row for each row.
        if self.counts == Counts::Kept && !(kept.is_empty() && keeps_row_count(&self.graph.stages[below].op)) {
            return;
        }
        for (input, conjuncts) in moved.into_iter().enumerate() {
            let Some(condition) = Expr::all_of(conjuncts) else { continue };
            self.graph.stages[below].counts_for = None;
            let inserted = self.insert_filter(below, input, condition, filter);
            self.push(inserted, distance - 1);
        }
        match Expr::all_of(kept) {
            Some(condition) => self.graph.stages[filter].op = Op::Filter(condition),
            None => self.take_place(filter, below),
        }
    }

    /// The input of a stage over which a condition on its rows can be tested instead, and the condition there.
    fn over_input(&self, id: StageId, condition: &Expr) -> Option<(usize, Expr)> {
        let stage = &self.graph.stages[id];
        match &stage.op {
            Op::Foreach(foreach) => Some((0, over_foreach_input(foreach, condition)?)),
            // Below the join, the condition also meets rows that find no partner.
            Op::Shuffle(join) if matches!(join.purpose, Purpose::Join { .. }) && !can_fail(condition) => {
                over_join_input(join, shape::of_inputs(stage, &self.shapes), condition)
            }
            _ => None,
        }
    }

    fn insert_filter(&mut self, reader: StageId, input: usize, condition: Expr, written: StageId) -> StageId {
        let source = self.graph.stages[reader].inputs[input];
        let filter = self.graph.add(Op::Filter(condition), vec![source], self.graph.stages[written].statement);
        self.graph.stages[reader].inputs[input] = filter;
        self.shapes.push(self.shapes[source].clone());
        self.shared.push(false);
        filter
    }

    /// Puts a stage where the filter that read it was.
    fn take_place(&mut self, filter: StageId, below: StageId) {
        let below = &mut self.graph.stages[below];
        let moved = (mem::take(&mut below.op), mem::take(&mut below.inputs), below.statement);
        let stage = &mut self.graph.stages[filter];
        (stage.op, stage.inputs, stage.statement) = moved;
    }
}

/// The parts of a condition that compare a column with a constant, up to the first part that could fail the job.
pub(crate) fn comparisons(condition: &Expr) -> Vec<Condition> {
    let mut found = Vec::new();
    let mut unseen = if condition.is_movable() { vec![condition] } else { Vec::new() };
    while let Some(part) = unseen.pop() {
        match (&part.kind, &part.operands[..]) {
            (ExprOp::And, operands) => unseen.extend(operands.iter().rev()),
            _ if can_fail(part) => break,
            (&ExprOp::Compare(comparison), [left, right]) => {
                if let (&ExprOp::Column(column), ExprOp::Constant(constant)) = (&left.kind, &right.kind) {
                    found.push(Condition { column, comparison, constant: constant.clone() });
                }
            }
            _ => {}
        }
    }
    found
}

fn keeps_row_count(op: &Op) -> bool {
    matches!(op, Op::Foreach(foreach) if !foreach.items.iter().any(Expr::is_flatten))
}

/// A condition can be tested before a FOREACH if it reads only columns that the FOREACH copies.
fn over_foreach_input(foreach: &Foreach, condition: &Expr) -> Option<Expr> {
    let drops_rows = foreach.items.iter().any(Expr::is_flatten);
    if drops_rows && can_fail(condition) {
        return None;
    }
    let mut copies = Vec::new();
    for item in &foreach.items {
        match item.kind {
            // The positions of the later columns are not certain.
            ExprOp::Flatten { .. } | ExprOp::Rest(_) => break,
            ExprOp::Column(_) => copies.push(Some(item)),
            _ => copies.push(None),
        }
    }
    condition.with_columns(&|index| copies.get(index)?.cloned())
}

/// A condition can be tested before a join if it reads only one input, which is never filled with nulls.
fn over_join_input(join: &Shuffle, inputs: Vec<Shape>, condition: &Expr) -> Option<(usize, Expr)> {
    let mut start = 0;
    for (input, part) in shape::of_join_parts(join, inputs).iter().enumerate() {
        let end = start + part.width()?;
        let own_column = |index| if (start..end).contains(&index) { Some(Expr::column(index - start)) } else { None };
        if join.sides[input].required
            && let Some(condition) = condition.with_columns(&own_column)
        {
            return Some((input, condition));
        }
        start = end;
    }
    None
}

fn can_fail(condition: &Expr) -> bool {
    condition.contains(&op_can_fail)
}

fn op_can_fail(op: &ExprOp) -> bool {
    match op {
        ExprOp::Cast(cast) => !matches!(cast.to, Type::Int | Type::Long | Type::Float | Type::Double | Type::Chararray),
        ExprOp::Call(_) | ExprOp::Arithmetic(Arithmetic::Remainder) => true,
        _ => false,
    }
}
