//! How the readers of a GROUP use its bags, which decides what need not be in memory and how sums are added.

use std::sync::Arc;

use super::{SMALL_INPUT, sizes};
use crate::graph::{BagTotal, Call, Expr, Graph, Held, Kind, Op, Purpose, Shuffle, StepId};
use crate::memory::Memory;

/// Rows may take this many times the size of their files, by the time that they have been flattened and grouped.
const MOST_GROWTH: u64 = 16;

/// Makes a floating sum over a GROUP of a large input add in input order, as it does where no bag is built.
pub(crate) fn add_in_input_order(graph: &mut Graph) {
    let mut has_reversed_bags: Vec<bool> = Vec::with_capacity(graph.steps.len());
    for (size, step) in sizes(graph).into_iter().zip(&mut graph.steps) {
        let of_input = step.inputs.first().is_some_and(|&input| has_reversed_bags[input]);
        if of_input && size >= SMALL_INPUT {
            let (locals, exprs) = expressions(&mut step.op);
            let written = locals.to_vec();
            locals.iter_mut().chain(exprs).for_each(|expr| add_backwards(expr, &written));
        }
        has_reversed_bags.push(is_group(&step.op) || (of_input && matches!(step.op, Op::Wait | Op::Filter(_))));
    }
}

fn add_backwards(expr: &mut Expr, locals: &[Expr]) {
    let is_total = total_of(expr, locals).is_some();
    if let (Kind::Call(call), true) = (&mut expr.kind, is_total)
        && call.rounds()
    {
        *call = Arc::new(Call { adds_backwards: true, ..Call::clone(call) });
    }
    let outer = expr.outer_count();
    expr.operands[..outer].iter_mut().for_each(|operand| add_backwards(operand, locals));
}

/// Tells each GROUP that may meet a key too large for memory which of its bags are only flattened or totalled.
pub(crate) fn spare_large_keys(graph: &mut Graph, memory: &Memory) {
    let readers = graph.readers();
    for (id, size) in sizes(graph).into_iter().enumerate() {
        let fits = || usize::try_from(size.saturating_mul(MOST_GROWTH)).is_ok_and(|bytes| memory.allows(bytes));
        if !is_group(&graph.steps[id].op) || fits() {
            continue;
        }
        let mut chain = vec![id];
        while let [(reader, 0)] = readers[chain[chain.len() - 1]][..] {
            chain.push(reader);
            match graph.steps[reader].op {
                Op::Wait | Op::Filter(_) => continue,
                Op::Foreach(_) => spare(graph, &chain),
                _ => {}
            }
            break;
        }
    }
}

/// The chain is a GROUP, any filters, and a FOREACH.
fn spare(graph: &mut Graph, chain: &[StepId]) {
    let mut uses = Uses { held: vec![Held::Totalled; graph.steps[chain[0]].inputs.len()], ..Uses::default() };
    let mut is_repeatable = true;
    for &id in &chain[1..] {
        let (locals, exprs) = expressions(&mut graph.steps[id].op);
        is_repeatable &= locals.iter().chain(&*exprs).all(Expr::is_repeatable);
        uses.step(locals, exprs);
    }
    let Uses { mut held, flattened, totals, .. } = uses;
    if let Some(input) = flattened.filter(|&input| held[input] == Held::Totalled) {
        // Each part of the bag makes a row of the GROUP, in which the other items are computed again.
        held[input] = if is_repeatable { Held::InParts } else { Held::Whole };
        chain[..chain.len() - 1].iter().for_each(|&id| graph.steps[id].counts_for = None);
    }
    if let Op::Shuffle(shuffle) = &mut graph.steps[chain[0]].op {
        shuffle.sides.iter_mut().zip(held).for_each(|(side, held)| side.held = held);
        shuffle.totals = totals;
    }
}

fn is_group(op: &Op) -> bool {
    matches!(op, Op::Shuffle(Shuffle { purpose: Purpose::Group { .. }, .. }))
}

/// The locals of a FOREACH or FILTER, and its items or condition.
fn expressions(op: &mut Op) -> (&mut [Expr], &mut [Expr]) {
    match op {
        Op::Foreach(foreach) => (&mut foreach.locals, &mut foreach.items),
        Op::Filter(condition) => (&mut [], std::slice::from_mut(condition)),
        _ => (&mut [], &mut []),
    }
}

/// For a bag whose tuples each come from one row of an input: that input, and the bag without locals.
fn row_by_row(bag: &Expr, locals: &[Expr]) -> Option<(usize, Expr)> {
    match (&bag.kind, &bag.operands[..]) {
        (Kind::Column(column @ 1..), _) => Some((column - 1, bag.clone())),
        (Kind::Local(index), _) => row_by_row(&locals[*index], locals),
        (Kind::Filter | Kind::Project(_) | Kind::Foreach, [source, inner @ ..])
            if inner.iter().all(Expr::is_movable) =>
        {
            let (input, source) = row_by_row(source, locals)?;
            Some((input, bag.kind.clone().of([source].into_iter().chain(inner.iter().cloned()))))
        }
        _ => None,
    }
}

fn total_of(expr: &Expr, locals: &[Expr]) -> Option<BagTotal> {
    let (Kind::Call(call), [bag]) = (&expr.kind, &expr.operands[..]) else { return None };
    let (aggregate, (input, bag)) = (call.function.aggregate()?, row_by_row(bag, locals)?);
    Some(BagTotal { call: call.clone(), aggregate, input, bag })
}

#[derive(Default)]
struct Uses {
    held: Vec<Held>,
    /// The input whose bag is the first to multiply the rows.
    flattened: Option<usize>,
    totals: Vec<BagTotal>,
    /// Those of the step in hand as they were written, and whether each is used other than row by row.
    locals: Vec<Expr>,
    is_read: Vec<bool>,
}

impl Uses {
    fn step(&mut self, locals: &mut [Expr], items: &mut [Expr]) {
        (self.locals, self.is_read) = (locals.to_vec(), vec![false; locals.len()]);
        let multiplies = |item: &Expr| {
            matches!(item.kind, Kind::Flatten { .. }) && !matches!(item.operands[0].kind, Kind::Column(0))
        };
        let first = items.iter().position(multiplies);
        self.flattened = first.and_then(|first| Some(row_by_row(&items[first].operands[0], locals)?.0));
        let divided = first.filter(|_| self.flattened.is_some());
        items
            .iter_mut()
            .enumerate()
            .filter(|(index, _)| Some(*index) != divided)
            .for_each(|(_, item)| self.visit(item, true));
        for (index, local) in locals.iter_mut().enumerate().rev() {
            if self.is_read[index] {
                self.visit(local, true);
            }
        }
    }

    fn visit(&mut self, expr: &mut Expr, over_group: bool) {
        if over_group && let Some(total) = total_of(expr, &self.locals) {
            // Only the row of a large key has a tuple of totals after its bags.
            let totals = || Expr::column(1 + self.held.len());
            let known = Kind::Field(self.totals.len()).of([totals()]);
            *expr = Kind::Conditional.of([Kind::IsNull.of([totals()]), expr.clone(), known]);
            return self.totals.push(total);
        }
        match expr.kind {
            Kind::Column(column @ 1..) if over_group => self.held[column - 1] = Held::Whole,
            Kind::Local(index) => self.is_read[index] = true,
            _ => {}
        }
        let outer = expr.outer_count();
        expr.operands
            .iter_mut()
            .enumerate()
            .for_each(|(index, operand)| self.visit(operand, over_group && index < outer));
    }
}
