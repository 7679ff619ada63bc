//! Leaves out the columns that nothing reads, through joins and bags too.
//!
//! A column that is left out keeps its place and holds null, which costs nothing, so no expression is renumbered.

use std::sync::Arc;

use snout_functions::{Aggregate, AggregateOperation};

use super::Counts;
use super::shape::{self, Shape};
use crate::graph::{Aggregation, Cast, Expr, ExprOp, Foreach, Graph, Need, Op, Purpose, Shuffle};

pub(super) fn prune(graph: &mut Graph, counts: Counts) {
    let shapes = shape::shapes(graph);
    let mut needs = vec![Need::NOTHING; graph.stages.len()];
    for (id, stage) in graph.stages.iter_mut().enumerate().rev() {
        let mut need = std::mem::replace(&mut needs[id], Need::NOTHING);
        // The statistics read the last total.
        if let (Counts::Kept, Op::Aggregate(Aggregation { keys, totals })) = (counts, &stage.op) {
            need.add(keys.len() + totals.len() - 1, &Need::All);
        }
        let inputs = shape::of_inputs(stage, &shapes);
        for (&input, need) in stage.inputs.iter().zip(prune_op(&mut stage.op, need, inputs)) {
            needs[input].merge(&need);
        }
    }
}

/// Drops the work that `need` does not ask for, and returns what the stage needs of each input.
fn prune_op(op: &mut Op, need: Need, inputs: Vec<Shape>) -> Vec<Need> {
    match op {
        Op::Load(load) => {
            load.needed = need;
            Vec::new()
        }
        Op::Convert(casts) => vec![prune_casts(casts, need)],
        Op::Filter(condition) => vec![with_reads(need, [&*condition])],
        Op::Foreach(foreach) => vec![prune_foreach(foreach, &need, &inputs[0])],
        Op::Union | Op::Wait | Op::Limit(_) => vec![need; inputs.len()],
        Op::Shuffle(shuffle) => prune_shuffle(shuffle, &need, inputs),
        Op::Aggregate(aggregation) => vec![read_by_aggregation(aggregation, &need)],
        Op::Discard | Op::UserLoad { .. } | Op::Rows { .. } => Vec::new(),
        Op::Stream { .. } => vec![Need::All],
        // An ASSERT that fails shows the whole row.
        Op::Assert(..) | Op::Scalar(_) | Op::Store(_) | Op::Dump(_) | Op::Collect => vec![Need::All],
    }
}

fn prune_casts(casts: &mut [Option<Arc<Cast>>], mut need: Need) -> Need {
    for (index, cast) in casts.iter_mut().enumerate() {
        if !need.has(index) {
            *cast = None;
        } else if cast.is_some() {
            // A cast reads all of its value, even if only a part of the result is needed.
            need.add(index, &Need::All);
        }
    }
    need
}

fn read_by_aggregation(aggregation: &Aggregation, need: &Need) -> Need {
    let mut row = with_reads(Need::NOTHING, &aggregation.keys);
    for (index, total) in aggregation.totals.iter().enumerate() {
        if !need.has(aggregation.keys.len() + index) {
            continue;
        }
        row.add(total.column, &read_of_each_value(total.aggregate));
        if let Some(condition) = total.only_where {
            row.add(condition, &Need::All);
        }
    }
    row
}

fn read_of_each_value(aggregate: Aggregate) -> Need {
    if aggregate.operation == AggregateOperation::Count { Need::NOTHING } else { Need::All }
}

fn prune_shuffle(shuffle: &mut Shuffle, need: &Need, inputs: Vec<Shape>) -> Vec<Need> {
    let stored: Vec<Need> = match &mut shuffle.purpose {
        Purpose::Group { gives_key } => {
            *gives_key = need.has(0);
            (1..=inputs.len()).map(|bag| need.field(bag).cloned().unwrap_or(Need::NOTHING)).collect()
        }
        Purpose::Join { .. } => share(need, &shape::of_join_parts(shuffle, inputs)),
        Purpose::Order { .. } => vec![need.clone()],
        Purpose::Rank { .. } => vec![need.part(1, None)],
    };
    let mut read = Vec::new();
    for (side, stored) in shuffle.sides.iter_mut().zip(stored) {
        read.push(with_reads(stored.clone(), &side.keys));
        side.stored = stored;
    }
    read
}

/// Divides what is needed of a row among the parts that it is made of.
fn share(need: &Need, parts: &[Shape]) -> Vec<Need> {
    let mut shares = Vec::new();
    let mut earliest_start = 0;
    let mut is_start_certain = true;
    for part in parts {
        let width = part.width();
        if is_start_certain {
            shares.push(need.part(earliest_start, width));
        } else if need.part(earliest_start, None) == Need::NOTHING {
            shares.push(Need::NOTHING);
        } else {
            // After a part whose width varies, any cell may land in a needed column.
            shares.push(Need::All);
        }
        earliest_start += width.unwrap_or(0);
        is_start_certain &= width.is_some();
    }
    shares
}

fn prune_foreach(foreach: &mut Foreach, need: &Need, input: &Shape) -> Need {
    let parts = share(need, &shape::of_items(foreach, input));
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

/// Works out what expressions read of their row.
struct Reads {
    /// What is needed of each local. It is `None` for one that nothing reads.
    locals: Vec<Option<Need>>,
}

impl Reads {
    fn items(&mut self, items: &mut [Expr], parts: &[Need], row: &mut Need) {
        for (item, part) in items.iter_mut().zip(parts) {
            match (&item.kind, part.field(0)) {
                (ExprOp::Flatten { .. }, _) => self.value(&item.operands[0], part, row),
                (ExprOp::Rest(first), _) => match part {
                    Need::Fields(fields) => {
                        for (index, need) in fields {
                            row.add(first + index, need);
                        }
                    }
                    Need::All => *row = Need::All,
                },
                (_, Some(need)) => self.value(item, need, row),
                (_, None) => *item = Expr::NULL,
            }
        }
    }

    fn whole<'a>(&mut self, exprs: impl IntoIterator<Item = &'a Expr>, row: &mut Need) {
        for expr in exprs {
            self.value(expr, &Need::All, row);
        }
    }

    /// Adds to `row` what it takes to compute the part `need` of an expression.
    fn value(&mut self, expr: &Expr, need: &Need, row: &mut Need) {
        let operands = &expr.operands[..];
        let of_first_operand = match &expr.kind {
            ExprOp::Column(index) => return row.add(*index, need),
            ExprOp::Rest(_) => return *row = Need::All,
            ExprOp::Local(index) => return self.locals[*index].get_or_insert(Need::NOTHING).merge(need),
            ExprOp::Field(index) => Need::only(*index, need.clone()),
            ExprOp::Fields(columns) | ExprOp::Project { columns, .. } => {
                let mut fields = Need::NOTHING;
                for (place, &column) in columns.iter().enumerate() {
                    if let Some(need) = need.field(place) {
                        fields.add(column, need);
                    }
                }
                fields
            }
            ExprOp::Filter | ExprOp::Order(_) | ExprOp::Foreach => {
                let mut fields = if matches!(expr.kind, ExprOp::Foreach) { Need::NOTHING } else { need.clone() };
                self.whole(&operands[1..], &mut fields);
                fields
            }
            ExprOp::IsNull => Need::NOTHING,
            ExprOp::Limit => {
                self.whole(&operands[1..], row);
                need.clone()
            }
            ExprOp::Call(call)
                if operands.len() == 1
                    && let Some(aggregate) = call.function.aggregate() =>
            {
                if aggregate.reads_values() {
                    Need::only(0, read_of_each_value(aggregate))
                } else {
                    Need::NOTHING
                }
            }
            _ => return self.whole(operands, row),
        };
        self.value(&operands[0], &of_first_operand, row);
    }
}
