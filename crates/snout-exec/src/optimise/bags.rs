//! Prepares a GROUP whose bags are built: which of them need not be in memory at once, and how sums are added.
//!
//! [`snout_plan::BagUses`] has found the calls and FLATTENs that can take a bag in parts, and lowering has marked them.

use std::sync::Arc;

use super::reductions::{first_rows, reduction};
use super::{SMALL_INPUT, sizes, tops};
use crate::graph::{BagTotal, Call, Expr, ExprOp, Fold, Graph, Held, Op, Purpose, Shuffle, StageId};
use crate::memory::Memory;

/// Rows may take this many times the size of their files, by the time that they have been flattened and grouped.
const MOST_GROWTH: u64 = 16;

/// Makes a floating sum over a GROUP of a large input add in input order, as it does where no bag is built.
pub(crate) fn add_in_input_order(graph: &mut Graph) {
    let mut has_reversed_bags: Vec<bool> = Vec::with_capacity(graph.stages.len());
    for (size, stage) in sizes(graph).into_iter().zip(&mut graph.stages) {
        let reads_reversed_bags = stage.inputs.first().is_some_and(|&input| has_reversed_bags[input]);
        if reads_reversed_bags && size >= SMALL_INPUT {
            let (locals, items) = expressions(&mut stage.op);
            for expr in locals.iter_mut().chain(items) {
                add_backwards(expr);
            }
        }
        has_reversed_bags.push(is_group(&stage.op) || reads_reversed_bags && keeps_rows_as_they_are(&stage.op));
    }
}

fn add_backwards(expr: &mut Expr) {
    if let ExprOp::Call(call) = &mut expr.kind
        && call.rounds()
        && call.group_rows.as_ref().is_some_and(|rows| rows.is_row_by_row())
    {
        *call = Arc::new(Call { adds_backwards: true, ..Call::clone(call) });
    }
    for operand in &mut expr.operands {
        add_backwards(operand);
    }
}

/// Tells each GROUP that may meet a key too large for memory which of its bags are only flattened or totalled.
pub(crate) fn spare_large_keys(graph: &mut Graph, memory: &Memory) {
    let readers = graph.readers();
    for (id, size) in sizes(graph).into_iter().enumerate() {
        if !is_group(&graph.stages[id].op) {
            continue;
        }
        let Some(chain) = chain_of_readers(graph, &readers, id) else { continue };
        if size >= SMALL_INPUT {
            for &reader in &chain {
                let (locals, items) = expressions(&mut graph.stages[reader].op);
                locals.iter_mut().chain(items).for_each(tops::limit_bags);
            }
        }
        let may_drop_rows = size >= SMALL_INPUT && chain.iter().any(|&reader| has_limit(&graph.stages[reader].op));
        if may_drop_rows || !always_fits(size, memory) {
            spare(graph, id, &chain);
        }
    }
}

fn has_limit(op: &Op) -> bool {
    let Op::Foreach(foreach) = op else { return false };
    foreach.locals.iter().chain(&foreach.items).any(|expr| expr.contains(&|kind| matches!(kind, ExprOp::Limit)))
}

fn always_fits(size: u64, memory: &Memory) -> bool {
    usize::try_from(size.saturating_mul(MOST_GROWTH)).is_ok_and(|bytes| memory.allows(bytes))
}

/// The stages after a GROUP, if its rows go through any filters to one FOREACH and nowhere else.
fn chain_of_readers(graph: &Graph, readers: &[Vec<(StageId, usize)>], group: StageId) -> Option<Vec<StageId>> {
    let mut chain = Vec::new();
    let mut last = group;
    loop {
        let [(reader, 0)] = readers[last][..] else { return None };
        chain.push(reader);
        match &graph.stages[reader].op {
            Op::Foreach(_) => return Some(chain),
            op if keeps_rows_as_they_are(op) => last = reader,
            _ => return None,
        }
    }
}

fn spare(graph: &mut Graph, group: StageId, chain: &[StageId]) {
    let mut rewriter = LargeKeyRewriter::new(graph.stages[group].inputs.len());
    let mut is_repeatable = true;
    let mut flattened_input = None;
    for &id in chain {
        let (locals, items) = expressions(&mut graph.stages[id].op);
        is_repeatable &= locals.iter().chain(&*items).all(Expr::is_repeatable);
        flattened_input = rewriter.rewrite_stage(locals, items);
    }

    let LargeKeyRewriter { mut held, totals, .. } = rewriter;
    if let Some(input) = flattened_input
        && held[input] == Held::Totalled
    {
        // Each part of the bag makes a row of the GROUP, in which the other items are computed again.
        held[input] = if is_repeatable { Held::InParts } else { Held::Whole };
        graph.stages[group].counts_for = None;
        for &filter in &chain[..chain.len() - 1] {
            graph.stages[filter].counts_for = None;
        }
    }
    if let Op::Shuffle(shuffle) = &mut graph.stages[group].op {
        if let ([Held::Totalled], [only]) = (&held[..], &totals[..]) {
            shuffle.first_rows = first_rows(only);
        }
        for (side, held) in shuffle.sides.iter_mut().zip(held) {
            side.held = held;
        }
        shuffle.totals = totals;
    }
}

fn is_group(op: &Op) -> bool {
    matches!(op, Op::Shuffle(Shuffle { purpose: Purpose::Group { .. }, .. }))
}

fn keeps_rows_as_they_are(op: &Op) -> bool {
    matches!(op, Op::Wait | Op::Filter(_))
}

/// The locals of a FOREACH or FILTER, and its items or condition.
fn expressions(op: &mut Op) -> (&mut [Expr], &mut [Expr]) {
    match op {
        Op::Foreach(foreach) => (&mut foreach.locals, &mut foreach.items),
        Op::Filter(condition) => (&mut [], std::slice::from_mut(condition)),
        _ => (&mut [], &mut []),
    }
}

/// Makes the marked aggregates read the totals that a GROUP computes for a large key.
///
/// A bag that any expression still reads after that has to be held whole. This is decided on the optimised graph,
/// which no longer has the items that nothing reads.
struct LargeKeyRewriter {
    /// For each input of the GROUP.
    held: Vec<Held>,
    totals: Vec<BagTotal>,
    /// For each local of the current stage, whether an expression still reads it.
    is_local_read: Vec<bool>,
    /// The locals of the current stage as they were written.
    locals: Vec<Expr>,
}

impl LargeKeyRewriter {
    fn new(input_count: usize) -> LargeKeyRewriter {
        let (totals, is_local_read, locals) = Default::default();
        LargeKeyRewriter { held: vec![Held::Totalled; input_count], totals, is_local_read, locals }
    }

    /// Returns the input whose bag this stage can flatten a part at a time.
    fn rewrite_stage(&mut self, locals: &mut [Expr], items: &mut [Expr]) -> Option<usize> {
        (self.is_local_read, self.locals) = (vec![false; locals.len()], locals.to_vec());
        // Only the first FLATTEN varies slowly enough that dividing its bag keeps the order of the rows.
        let first_flatten = items.iter().position(multiplies_rows);
        let mut flattened_input = None;
        for (index, item) in items.iter_mut().enumerate() {
            match item.kind {
                ExprOp::Flatten { group_input: Some(input), .. } if first_flatten == Some(index) => {
                    flattened_input = Some(input);
                }
                _ => self.rewrite(item, true),
            }
        }
        for (index, local) in locals.iter_mut().enumerate().rev() {
            if self.is_local_read[index] {
                self.rewrite(local, true);
            }
        }
        flattened_input
    }

    /// `is_over_group` is false inside a nested operator, where a column is a field of a bag's tuple.
    fn rewrite(&mut self, expr: &mut Expr, is_over_group: bool) {
        let reduced = || if is_over_group { reduction(expr, &self.locals) } else { None };
        if let Some(total) = total_in_parts(expr).or_else(reduced) {
            // Only the row of a large key has a tuple of totals after its bags.
            let totals = Expr::column(1 + self.held.len());
            let is_small_key = ExprOp::IsNull.of([totals.clone()]);
            let known_total = ExprOp::Field(self.totals.len()).of([totals]);
            *expr = ExprOp::Conditional.of([is_small_key, expr.clone(), known_total]);
            self.totals.push(total);
            return;
        }
        match expr.kind {
            ExprOp::Column(column @ 1..) if is_over_group => self.held[column - 1] = Held::Whole,
            ExprOp::Rest(_) if is_over_group => self.held.fill(Held::Whole),
            ExprOp::Local(index) => self.is_local_read[index] = true,
            _ => {}
        }
        let outer_count = expr.outer_count();
        for (index, operand) in expr.operands.iter_mut().enumerate() {
            self.rewrite(operand, is_over_group && index < outer_count);
        }
    }
}

/// Whether an item is a FLATTEN of anything but the group's key.
fn multiplies_rows(item: &Expr) -> bool {
    item.is_flatten() && !matches!(item.operands[0].kind, ExprOp::Column(0))
}

fn total_in_parts(expr: &Expr) -> Option<BagTotal> {
    let ExprOp::Call(call) = &expr.kind else { return None };
    let rows = call.group_rows.as_ref()?;
    if !rows.is_row_by_row() {
        return None;
    }
    let fold = Fold::Aggregate(call.clone(), call.function.aggregate()?);
    Some(BagTotal { input: rows.input, bag: rows.to_expr(), fold })
}
