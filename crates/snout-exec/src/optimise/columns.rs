//! Leaves out the columns that nothing reads, through joins and bags too.
//!
//! A column that is left out keeps its place and holds null, which costs nothing, so no expression is renumbered.

use super::shape::{self, Shape};
use crate::graph::{Expr, Foreach, Graph, Kind, Need, Op, Purpose, Shuffle};

pub(super) fn prune(graph: &mut Graph) {
    let shapes = shape::shapes(graph);
    let mut needs = vec![Need::NOTHING; graph.steps.len()];
    for (id, step) in graph.steps.iter_mut().enumerate().rev() {
        let need = std::mem::replace(&mut needs[id], Need::NOTHING);
        let inputs = step.inputs.iter().map(|&input| shapes[input].clone()).collect();
        for (&input, need) in step.inputs.iter().zip(prune_op(&mut step.op, need, inputs)) {
            needs[input].merge(&need);
        }
    }
}

/// Gives what the step needs of each input.
fn prune_op(op: &mut Op, need: Need, inputs: Vec<Shape>) -> Vec<Need> {
    match op {
        Op::Load(load) => {
            load.needed = need;
            Vec::new()
        }
        Op::Convert(casts) => {
            casts.iter_mut().enumerate().filter(|(index, _)| !need.has(*index)).for_each(|(_, cast)| *cast = None);
            let mut whole = need;
            casts
                .iter()
                .enumerate()
                .filter(|(_, cast)| cast.is_some())
                .for_each(|(index, _)| whole.add(index, &Need::All));
            vec![whole]
        }
        Op::Filter(condition) => vec![with_reads(need, [&*condition])],
        Op::Foreach(foreach) => vec![prune_foreach(foreach, &need, &inputs[0])],
        Op::Union | Op::Wait | Op::Limit(_) => vec![need; inputs.len()],
        Op::Shuffle(shuffle) => prune_shuffle(shuffle, &need, inputs),
        Op::Aggregate(aggregation) => {
            let mut row = with_reads(Need::NOTHING, &aggregation.keys);
            for (total, place) in aggregation.totals.iter().zip(aggregation.keys.len()..) {
                let columns = [total.column].into_iter().chain(total.only_where);
                columns.filter(|_| need.has(place)).for_each(|column| row.add(column, &Need::All));
            }
            vec![row]
        }
        Op::Discard | Op::UserLoad { .. } | Op::Rows { .. } => Vec::new(),
        Op::Stream { .. } => vec![Need::All],
        // An ASSERT that fails shows the whole row.
        Op::Assert(..) | Op::Scalar(_) | Op::Store(_) | Op::Dump(_) | Op::Collect => vec![Need::All],
    }
}

fn prune_shuffle(shuffle: &mut Shuffle, need: &Need, inputs: Vec<Shape>) -> Vec<Need> {
    let stored: Vec<Need> = match &mut shuffle.purpose {
        Purpose::Group { gives_key } => {
            *gives_key = need.has(0);
            (1..=inputs.len()).map(|bag| need.field(bag).cloned().unwrap_or(Need::NOTHING)).collect()
        }
        Purpose::Join { .. } => share(need, shape::of_join_parts(shuffle, inputs).iter().map(Shape::width)),
        Purpose::Order { .. } => vec![need.clone()],
        Purpose::Rank { .. } => vec![need.part(1, None)],
    };
    shuffle.sides.iter_mut().zip(stored).for_each(|(side, stored)| side.stored = stored);
    shuffle.sides.iter().map(|side| with_reads(side.stored.clone(), &side.keys)).collect()
}

/// Divides what is needed of a row among its parts. After one of unknown width, a cell may end up anywhere later.
fn share(need: &Need, widths: impl Iterator<Item = Option<usize>>) -> Vec<Need> {
    let (mut start, mut certain) = (0, true);
    let parts = widths.map(|width| {
        let part = need.part(start, width.filter(|_| certain));
        let part = if certain || part == Need::NOTHING { part } else { Need::All };
        start += width.unwrap_or(0);
        certain &= width.is_some();
        part
    });
    parts.collect()
}

fn prune_foreach(foreach: &mut Foreach, need: &Need, input: &Shape) -> Need {
    let parts = share(need, shape::of_items(foreach, input).iter().map(Shape::width));
    let mut reads = Reads { locals: vec![None; foreach.locals.len()] };
    let mut row = Need::NOTHING;
    reads.items(&mut foreach.items, &parts, &mut row);
    for (index, local) in foreach.locals.iter_mut().enumerate().rev() {
        match reads.locals[index].take() {
            Some(need) => reads.value(local, &need, &mut row),
            None => *local = Expr::NULL,
        }
    }
    row
}

/// Adds the columns that some expressions read.
pub(super) fn with_reads<'a>(mut row: Need, exprs: impl IntoIterator<Item = &'a Expr>) -> Need {
    Reads { locals: Vec::new() }.whole(exprs, &mut row);
    row
}

struct Reads {
    locals: Vec<Option<Need>>,
}

impl Reads {
    fn items(&mut self, items: &mut [Expr], parts: &[Need], row: &mut Need) {
        for (item, part) in items.iter_mut().zip(parts) {
            match (&item.kind, part.field(0)) {
                (Kind::Flatten { .. }, _) => self.value(&item.operands[0], part, row),
                (Kind::Rest(first), _) => match part {
                    Need::Fields(fields) => fields.iter().for_each(|(index, need)| row.add(first + index, need)),
                    Need::All => *row = Need::All,
                },
                (_, Some(need)) => self.value(item, need, row),
                (_, None) => *item = Expr::NULL,
            }
        }
    }

    fn whole<'a>(&mut self, exprs: impl IntoIterator<Item = &'a Expr>, row: &mut Need) {
        exprs.into_iter().for_each(|expr| self.value(expr, &Need::All, row));
    }

    /// Adds to `row` what it takes to compute the part `need` of an expression.
    fn value(&mut self, expr: &Expr, need: &Need, row: &mut Need) {
        let operands = &expr.operands[..];
        let of_first = match &expr.kind {
            Kind::Column(index) => return row.add(*index, need),
            Kind::Rest(_) => return *row = Need::All,
            Kind::Local(index) => return self.locals[*index].get_or_insert(Need::NOTHING).merge(need),
            Kind::Field(index) => Need::only(*index, need.clone()),
            Kind::Fields(columns) | Kind::Project(columns) => {
                let mut fields = Need::NOTHING;
                for (place, &column) in columns.iter().enumerate() {
                    need.field(place).into_iter().for_each(|need| fields.add(column, need));
                }
                fields
            }
            Kind::Filter | Kind::Order(_) | Kind::Foreach => {
                let mut fields = if matches!(expr.kind, Kind::Foreach) { Need::NOTHING } else { need.clone() };
                self.whole(&operands[1..], &mut fields);
                fields
            }
            Kind::Limit => {
                self.whole(&operands[1..], row);
                need.clone()
            }
            Kind::Call(call)
                if operands.len() == 1
                    && let Some(aggregate) = call.function.aggregate() =>
            {
                if aggregate.reads_values() {
                    Need::only(0, Need::All)
                } else {
                    Need::NOTHING
                }
            }
            _ => return self.whole(operands, row),
        };
        self.value(&operands[0], &of_first, row);
    }
}
