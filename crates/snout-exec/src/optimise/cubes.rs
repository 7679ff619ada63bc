//! Totals the rows of a CUBE or ROLLUP by their dimensions before each is repeated for every combination.

use std::sync::Arc;

use snout_data::Type;
use snout_functions::Role;

use super::aggregates::first_columns;
use super::{SMALL_INPUT, sizes};
use crate::graph::{Aggregation, Call, Expr, ExprOp, Foreach, Graph, Op, StageId, Total};

pub(super) fn total_before_repeating(graph: &mut Graph) {
    let sizes = sizes(graph);
    for id in 0..sizes.len() {
        if let Some(rewrite) = Rewrite::of(graph, id)
            && sizes[rewrite.input] >= SMALL_INPUT
        {
            rewrite.apply(graph, id);
        }
    }
}

/// Where a column of the repeated rows comes from.
enum Source<'g> {
    /// Its position among the dimensions.
    Dimension(usize),
    Other(&'g Expr),
}

struct Rewrite {
    /// The stage whose rows are repeated.
    input: StageId,
    /// Over a row of the input: the dimensions, and then what is totalled.
    dimensions: Vec<Expr>,
    arguments: Vec<Expr>,
    first_totals: Vec<Total>,
    /// Over a row of dimensions and first totals: the FLATTENs, and then those totals.
    repeating: Vec<Expr>,
    last: Aggregation,
}

impl Rewrite {
    /// `None` unless the stage totals repeated rows, in a way that gives the same result when it is done in two steps.
    fn of(graph: &Graph, id: StageId) -> Option<Rewrite> {
        let Op::Aggregate(aggregation) = &graph.stages[id].op else { return None };
        let preparing = &graph.stages[graph.stages[id].inputs[0]];
        let prepared = plain_items(&preparing.op)?;
        let repeating = &graph.stages[preparing.inputs[0]];
        let mut rewrite = Rewrite {
            input: *repeating.inputs.first()?,
            dimensions: Vec::new(),
            arguments: Vec::new(),
            first_totals: Vec::new(),
            repeating: Vec::new(),
            last: Aggregation { keys: Vec::new(), totals: Vec::new() },
        };
        let sources = rewrite.add_dimensions(plain_items(&repeating.op)?)?;
        if rewrite.dimensions.is_empty() || !prepared.iter().all(Expr::is_movable) {
            return None;
        }
        let over_dimensions = |index: usize| match sources.get(index)? {
            Source::Dimension(position) => Some(Expr::column(*position)),
            Source::Other(_) => None,
        };
        for key in &aggregation.keys {
            let key = key.with_columns(&|index| prepared.get(index).cloned())?;
            rewrite.last.keys.push(key.with_columns(&over_dimensions)?);
        }
        let over_input = |index: usize| match sources.get(index)? {
            Source::Dimension(_) => None,
            Source::Other(item) => Some(Expr::clone(item)),
        };
        for total in &aggregation.totals {
            rewrite.add_total(total, |column| prepared.get(column)?.with_columns(&over_input))?;
        }
        Some(rewrite)
    }

    fn add_dimensions<'g>(&mut self, items: &'g [Expr]) -> Option<Vec<Source<'g>>> {
        let mut sources = Vec::new();
        for item in items {
            if item.is_movable() {
                sources.push(Source::Other(item));
                continue;
            }
            let [call] = &item.operands[..] else { return None };
            if !item.is_flatten() || !repeats_plain_dimensions(call) {
                return None;
            }
            let positions = self.dimensions.len()..self.dimensions.len() + call.operands.len();
            sources.extend(positions.clone().map(Source::Dimension));
            self.dimensions.extend_from_slice(&call.operands);
            self.repeating.push(item.kind.clone().of([call.kind.clone().of(positions.map(Expr::column))]));
        }
        Some(sources)
    }

    fn add_total(&mut self, total: &Total, over_input: impl Fn(usize) -> Option<Expr>) -> Option<()> {
        let function = total.call.function.of_parts()?;
        let column = self.add_argument(over_input(total.column)?);
        let only_where = match total.only_where {
            Some(condition) => Some(self.add_argument(over_input(condition)?)),
            None => None,
        };
        let result = self.dimensions.len() + self.first_totals.len();
        self.first_totals.push(Total { column, only_where, ..total.clone() });
        self.repeating.push(Expr::column(result));
        let call = Arc::new(Call::new(function, total.call.result.clone()));
        self.last.totals.push(Total { call, aggregate: function.aggregate()?, column: result, only_where: None });
        Some(())
    }

    fn add_argument(&mut self, argument: Expr) -> usize {
        self.arguments.push(argument);
        self.dimensions.len() + self.arguments.len() - 1
    }

    fn apply(self, graph: &mut Graph, id: StageId) {
        let statement = graph.stages[graph.stages[id].inputs[0]].statement;
        let keys = first_columns(self.dimensions.len());
        let rows = graph.add(Op::generate([self.dimensions, self.arguments].concat()), vec![self.input], statement);
        let first = Op::Aggregate(Aggregation { keys, totals: self.first_totals });
        let totals = graph.add(first, vec![rows], statement);
        let repeated = graph.add(Op::generate(self.repeating), vec![totals], statement);
        (graph.stages[id].op, graph.stages[id].inputs) = (Op::Aggregate(self.last), vec![repeated]);
    }
}

fn plain_items(op: &Op) -> Option<&[Expr]> {
    match op {
        Op::Foreach(Foreach { locals, items }) if locals.is_empty() => Some(items),
        _ => None,
    }
}

/// Equal values of other types can differ, as 1.0 and 1.00 do, and a group shows the first that it meets.
fn repeats_plain_dimensions(expr: &Expr) -> bool {
    let ExprOp::Call(call) = &expr.kind else { return false };
    let Some(fields) = &call.fields else { return false };
    matches!(call.function.role, Some(Role::CubeDimensions | Role::RollupDimensions))
        && expr.is_movable()
        && !expr.operands.is_empty()
        && fields.iter().all(|field| matches!(field.ty, Type::Chararray | Type::Bytearray | Type::Int | Type::Long))
}
