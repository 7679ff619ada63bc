//! Moves filters towards the loads, so that rows are dropped before they are cast or joined.

use std::mem;

use super::columns::with_reads;
use super::shape::{self, Shape};
use crate::graph::{Expr, Graph, Kind, Need, Op, Purpose, StepId};

/// A bound on the steps that one filter passes keeps a long chain of them from taking quadratic time.
const FURTHEST: usize = 8;

pub(super) fn push_down(graph: &mut Graph) {
    let shared = graph.readers().iter().map(|readers| readers.len() > 1).collect();
    let mut pusher = Pusher { shapes: shape::shapes(graph), shared, graph };
    (0..pusher.graph.steps.len()).for_each(|id| pusher.push(id, FURTHEST));
}

struct Pusher<'a> {
    graph: &'a mut Graph,
    shapes: Vec<Shape>,
    shared: Vec<bool>,
}

impl Pusher<'_> {
    fn push(&mut self, id: StepId, distance: usize) {
        let Op::Filter(condition) = &self.graph.steps[id].op else { return };
        let below = self.graph.steps[id].inputs[0];
        if distance == 0 || self.shared[below] || !condition.is_movable() {
            return;
        }
        let condition = condition.clone();
        if let Op::Convert(casts) = &mut self.graph.steps[below].op {
            let read = with_reads(Need::NOTHING, [&condition]);
            let later = casts.iter_mut().enumerate().map(|(index, cast)| cast.take_if(|_| !read.has(index))).collect();
            let statement = self.graph.steps[below].statement;
            self.insert_filter(id, 0, condition, id);
            (self.graph.steps[id].op, self.graph.steps[id].statement) = (Op::Convert(later), statement);
            return;
        }
        let conjuncts = if matches!(condition.kind, Kind::And) { condition.operands } else { vec![condition] };
        let mut moved = vec![Vec::new(); self.graph.steps[below].inputs.len()];
        let mut kept = Vec::new();
        for conjunct in conjuncts {
            // An earlier condition may be what keeps a later one from failing.
            let guarded = !kept.is_empty() || moved.iter().any(|moved| !moved.is_empty());
            match self.over_input(below, &conjunct).filter(|_| !(guarded && can_fail(&conjunct))) {
                Some((input, conjunct)) => moved[input].push(conjunct),
                None => kept.push(conjunct),
            }
        }
        for (input, conjuncts) in moved.into_iter().enumerate() {
            let Some(condition) = Expr::all_of(conjuncts) else { continue };
            self.graph.steps[below].counts_for = None;
            let filter = self.insert_filter(below, input, condition, id);
            self.push(filter, distance - 1);
        }
        match Expr::all_of(kept) {
            Some(condition) => self.graph.steps[id].op = Op::Filter(condition),
            None => self.take_place(id, below),
        }
    }

    /// The input of a step over which a condition on its rows can be tested instead, and the condition there.
    fn over_input(&self, id: StepId, condition: &Expr) -> Option<(usize, Expr)> {
        let step = &self.graph.steps[id];
        match &step.op {
            Op::Foreach(foreach) => {
                let placed =
                    foreach.items.iter().take_while(|item| !matches!(item.kind, Kind::Flatten { .. } | Kind::Rest(_)));
                let placed: Vec<&Expr> = placed.collect();
                let drops_rows = foreach.items.iter().any(|item| matches!(item.kind, Kind::Flatten { .. }));
                let copied = |index: usize| {
                    placed.get(index).copied().filter(|item| matches!(item.kind, Kind::Column(_))).cloned()
                };
                Some((0, condition.with_columns(&copied).filter(|_| !(drops_rows && can_fail(condition)))?))
            }
            // Below the join the condition also meets rows that find no partner.
            Op::Shuffle(shuffle) if matches!(shuffle.purpose, Purpose::Join { .. }) && !can_fail(condition) => {
                let inputs = step.inputs.iter().map(|&input| self.shapes[input].clone()).collect();
                let mut start = 0;
                for (input, part) in shape::of_join_parts(shuffle, inputs).iter().enumerate() {
                    let columns = start..start + part.width()?;
                    let own = |index| columns.contains(&index).then(|| Expr::column(index - start));
                    if let Some(condition) = condition.with_columns(&own).filter(|_| shuffle.sides[input].required) {
                        return Some((input, condition));
                    }
                    start = columns.end;
                }
                None
            }
            _ => None,
        }
    }

    fn insert_filter(&mut self, reader: StepId, input: usize, condition: Expr, written: StepId) -> StepId {
        let source = self.graph.steps[reader].inputs[input];
        let filter = self.graph.add(Op::Filter(condition), vec![source], self.graph.steps[written].statement);
        self.graph.steps[reader].inputs[input] = filter;
        self.shapes.push(self.shapes[source].clone());
        self.shared.push(false);
        filter
    }

    /// Puts a step where the filter that read it was.
    fn take_place(&mut self, filter: StepId, below: StepId) {
        let below = &mut self.graph.steps[below];
        let moved = (mem::take(&mut below.op), mem::take(&mut below.inputs), below.statement);
        let step = &mut self.graph.steps[filter];
        (step.op, step.inputs, step.statement) = moved;
    }
}

fn can_fail(condition: &Expr) -> bool {
    use snout_data::Arithmetic::Remainder;
    condition.contains(&|kind| match kind {
        Kind::Cast(cast) => !matches!(cast.to.numeric_rank(), Some(0..=3)) && cast.to != snout_data::Type::Chararray,
        _ => matches!(kind, Kind::Call(_) | Kind::Arithmetic(Remainder)),
    })
}
