//! Computes the totals of a GROUP as its rows arrive, so that no bag is built.
//!
//! [`snout_plan::BagUses`] has found the calls that only aggregate a bag, and lowering has marked them.

use std::sync::Arc;

use snout_data::{Comparison, Type};
use snout_functions::Role;
use snout_plan::NodeId;

use super::shape::{self, Shape};
use super::{Counts, SMALL_INPUT, sizes};
use crate::graph::{
    Aggregation, Call, Expr, ExprOp, Foreach, Graph, GroupRows, Op, Purpose, RowChange, Shuffle, StageId, Total,
};
use crate::memory::Memory;

pub(super) fn total_before_shuffle(graph: &mut Graph, memory: &Memory, counts: Counts) {
    let shapes = shape::shapes(graph);
    for (id, size) in sizes(graph).into_iter().enumerate() {
        let stage = &mut graph.stages[id];
        let Some(&input) = stage.inputs.first() else { continue };
        let row = &shapes[input];
        match &mut stage.op {
            Op::Filter(condition) => count_instead_of_size(condition, row, &[]),
            Op::Foreach(foreach) => {
                let locals = shape::of_locals(foreach, row);
                for expr in foreach.locals.iter_mut().chain(&mut foreach.items) {
                    count_instead_of_size(expr, row, &locals);
                }
                replace_group_by_totals(graph, id, size, memory, counts);
            }
            _ => {}
        }
    }
}

/// SIZE and IsEmpty of a bag need none of its fields, so they become COUNT_STAR where the bag cannot be null.
fn count_instead_of_size(expr: &mut Expr, row: &Shape, locals: &[Shape]) {
    let outer_count = expr.outer_count();
    for operand in &mut expr.operands[..outer_count] {
        count_instead_of_size(operand, row, locals);
    }
    let (ExprOp::Call(call), [bag]) = (&expr.kind, &expr.operands[..]) else { return };
    let Some(role @ (Role::BagSize | Role::IsEmpty)) = call.function.role else { return };
    if !matches!(shape::of_value(bag, row, locals), Shape::Bag(_)) {
        return;
    }
    let count = Call { group_rows: call.group_rows.clone(), ..Call::new(Role::CountStar.function(), Type::Long) };
    let count = ExprOp::Call(Arc::new(count)).of([bag.clone()]);
    *expr = match role {
        Role::IsEmpty => ExprOp::Compare(Comparison::Equal).of([count, Expr::long(0)]),
        _ => count,
    };
}

/// Makes a FOREACH read keys and totals instead of its GROUP, if it needs nothing else and that is faster.
fn replace_group_by_totals(graph: &mut Graph, foreach_id: StageId, size: u64, memory: &Memory, counts: Counts) {
    let foreach_stage = &graph.stages[foreach_id];
    let Op::Foreach(foreach) = &foreach_stage.op else { return };
    let input = foreach_stage.inputs[0];
    let reader = if matches!(graph.stages[input].op, Op::Wait) { input } else { foreach_id };
    let group = &graph.stages[graph.stages[reader].inputs[0]];
    let Op::Shuffle(Shuffle { purpose: Purpose::Group { .. }, sides, .. }) = &group.op else { return };
    let [side] = &sides[..] else { return };
    if !side.keys.iter().all(Expr::is_repeatable) {
        return;
    }
    let mut totals = Totals { keys: side.keys.clone(), ..Totals::default() };
    let Some(over_totals) = totals.rewrite_foreach(foreach) else { return };
    if totals.are_better_from_bags(size, memory) {
        return;
    }
    if counts == Counts::Kept {
        totals.count_rows_last();
    }

    let foreach_statement = foreach_stage.statement;
    let counts_for = group.counts_for;
    let rows = totals.add_argument_stages(graph, group.inputs[0], group.statement);
    let aggregation = Aggregation { keys: first_columns(totals.keys.len()), totals: totals.totals };
    let aggregate = graph.add(Op::Aggregate(aggregation), vec![rows], foreach_statement);
    graph.stages[aggregate].counts_for = counts_for;
    graph.stages[reader].inputs[0] = aggregate;
    graph.stages[foreach_id].op = Op::Foreach(over_totals);
}

pub(super) fn first_columns(count: usize) -> Vec<Expr> {
    (0..count).map(Expr::column).collect()
}

/// The rows over which an aggregate's argument is computed.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum ArgumentRows {
    #[default]
    GroupInput,
    /// The rows that a nested DISTINCT leaves. The number is an index into [`Totals::distincts`].
    Distinct(usize),
}

struct NestedDistinct {
    id: usize,
    /// What is made distinct: the group's keys, whether the row is in the bag, and the bag's fields.
    row: Vec<Expr>,
}

/// The totals that one FOREACH needs of its GROUP.
#[derive(Default)]
struct Totals {
    keys: Vec<Expr>,
    /// For each local of the FOREACH, whether it can be computed from the keys and totals.
    is_local_rewritten: Vec<bool>,
    distincts: Vec<NestedDistinct>,
    /// What follows the keys in the rows that are added up.
    arguments: Vec<(ArgumentRows, Expr)>,
    totals: Vec<Total>,
}

/// A bag, described by what each of some rows adds to it.
#[derive(Default)]
struct TuplePerRow {
    rows: ArgumentRows,
    /// The fields of the row's tuple. `None` stands for the row itself.
    fields: Option<Vec<Expr>>,
    /// The row adds its tuple only if all of these hold.
    conditions: Vec<Expr>,
}

impl TuplePerRow {
    /// Turns an expression over the bag's tuple into one over the row.
    fn over_row(&self, expr: &Expr) -> Option<Expr> {
        let Some(fields) = &self.fields else { return Some(expr.clone()) };
        expr.with_columns(&|index| Some(fields.get(index).cloned().unwrap_or(Expr::NULL)))
    }

    fn condition(&self) -> Option<Expr> {
        Expr::all_of(self.conditions.clone())
    }

    /// Keeps a field from being computed for a row that is not in the bag.
    fn guarded(&self, field: Expr) -> Expr {
        match self.condition() {
            Some(condition) if !field.operands.is_empty() => ExprOp::Conditional.of([condition, field, Expr::NULL]),
            _ => field,
        }
    }
}

impl Totals {
    /// The same FOREACH over a row of keys and totals. Returns `None` if an item needs the bag itself.
    fn rewrite_foreach(&mut self, foreach: &Foreach) -> Option<Foreach> {
        let mut rewritten = Foreach::default();
        for local in &foreach.locals {
            let local = self.rewrite(local);
            self.is_local_rewritten.push(local.is_some());
            rewritten.locals.push(local.unwrap_or(Expr::NULL));
        }
        for item in &foreach.items {
            rewritten.items.push(self.rewrite(item)?);
        }
        Some(rewritten)
    }

    fn rewrite(&mut self, expr: &Expr) -> Option<Expr> {
        match &expr.kind {
            ExprOp::Column(0) if self.keys.len() == 1 => return Some(Expr::column(0)),
            ExprOp::Column(0) => return Some(ExprOp::Tuple.of(first_columns(self.keys.len()))),
            ExprOp::Column(_) | ExprOp::Rest(_) => return None,
            ExprOp::Local(index) if !self.is_local_rewritten[*index] => return None,
            ExprOp::Call(call) if let Some(rows) = &call.group_rows => return self.add_total(call, rows),
            _ => {}
        }
        let (outer, inner) = expr.operands.split_at(expr.outer_count());
        if inner.iter().any(Expr::reads_local) {
            return None;
        }
        let mut operands = Vec::new();
        for operand in outer {
            operands.push(self.rewrite(operand)?);
        }
        operands.extend_from_slice(inner);
        Some(expr.kind.clone().of(operands))
    }

    /// Returns the column that will hold the call's result.
    fn add_total(&mut self, call: &Arc<Call>, rows: &GroupRows) -> Option<Expr> {
        let reads_values = call.function.aggregate()?.reads_values();
        let bag = self.tuple_per_row(rows)?;
        let (call, argument) = if reads_values {
            (call.clone(), bag.over_row(&Expr::column(0))?)
        } else {
            // COUNT_STAR becomes COUNT of a constant, so that it skips the rows that belong to a DISTINCT's totals.
            (Arc::new(Call::new(Role::Count.function(), Type::Long)), Expr::TRUE)
        };
        let column = self.add_argument(bag.rows, bag.guarded(argument));
        let only_where = bag.condition().map(|condition| self.add_argument(bag.rows, condition));
        self.totals.push(Total { aggregate: call.function.aggregate()?, call, column, only_where });
        Some(Expr::column(self.keys.len() + self.totals.len() - 1))
    }

    /// Adds a last total that no item reads, from which the statistics learn how many rows each key has.
    fn count_rows_last(&mut self) {
        let call = Arc::new(Call::new(Role::Count.function(), Type::Long));
        let aggregate = call.function.aggregate().expect("COUNT is an aggregate");
        let column = self.add_argument(ArgumentRows::GroupInput, Expr::TRUE);
        self.totals.push(Total { aggregate, call, column, only_where: None });
    }

    fn add_argument(&mut self, rows: ArgumentRows, argument: Expr) -> usize {
        self.arguments.push((rows, argument));
        self.keys.len() + self.arguments.len() - 1
    }

    fn tuple_per_row(&mut self, rows: &GroupRows) -> Option<TuplePerRow> {
        let mut bag = TuplePerRow::default();
        for change in &rows.changes {
            match change {
                RowChange::Filter(condition) => bag.conditions.push(bag.over_row(condition)?),
                RowChange::Generate(items) => {
                    let mut fields = Vec::new();
                    for item in items {
                        fields.push(bag.over_row(item)?);
                    }
                    bag.fields = Some(fields);
                }
                RowChange::Distinct { id } => bag = self.after_distinct(&bag, *id)?,
            }
        }
        Some(bag)
    }

    /// Returns `None` for a DISTINCT of whole rows, whose width is not certain, and for a second DISTINCT.
    fn after_distinct(&mut self, bag: &TuplePerRow, id: usize) -> Option<TuplePerRow> {
        if bag.rows != ArgumentRows::GroupInput {
            return None;
        }
        let mut row = self.keys.clone();
        let is_in_bag = Expr::column(row.len());
        row.push(bag.condition().unwrap_or(Expr::TRUE));
        let mut fields = Vec::new();
        for field in bag.fields.as_ref()? {
            fields.push(Expr::column(row.len()));
            row.push(bag.guarded(field.clone()));
        }
        let index = self.distincts.iter().position(|known| known.id == id).unwrap_or(self.distincts.len());
        if index == self.distincts.len() {
            self.distincts.push(NestedDistinct { id, row });
        }
        Some(TuplePerRow { rows: ArgumentRows::Distinct(index), fields: Some(fields), conditions: vec![is_in_bag] })
    }

    fn are_better_from_bags(&self, size: u64, memory: &Memory) -> bool {
        // A small input is added in the order of Pig's bags, so that the last digits agree.
        if size < SMALL_INPUT && self.totals.iter().any(|total| total.call.rounds()) {
            return true;
        }
        // A nested DISTINCT is faster on bags, as long as there are many and they fit in memory.
        let has_one_group = self.keys.iter().all(|key| matches!(key.kind, ExprOp::Constant(_)));
        !self.distincts.is_empty() && !has_one_group && memory.allows(size.try_into().unwrap_or(usize::MAX))
    }

    /// Adds the stages that turn the GROUP's input into rows of keys and arguments, and returns the last one.
    fn add_argument_stages(&self, graph: &mut Graph, input: StageId, statement: NodeId) -> StageId {
        let mut parts = Vec::new();
        let reads_input = self.arguments.iter().any(|(rows, _)| *rows == ArgumentRows::GroupInput);
        if self.distincts.is_empty() || reads_input {
            let items = self.keys_and_arguments(self.keys.clone(), ArgumentRows::GroupInput);
            parts.push(graph.add(Op::generate(items), vec![input], statement));
        }
        for (index, NestedDistinct { row, .. }) in self.distincts.iter().enumerate() {
            let with_repeats = graph.add(Op::generate(row.clone()), vec![input], statement);
            let distinct = Op::Aggregate(Aggregation { keys: first_columns(row.len()), totals: Vec::new() });
            let without_repeats = graph.add(distinct, vec![with_repeats], statement);
            let items = self.keys_and_arguments(first_columns(self.keys.len()), ArgumentRows::Distinct(index));
            parts.push(graph.add(Op::generate(items), vec![without_repeats], statement));
        }
        match parts[..] {
            [only] => only,
            _ => graph.add(Op::Union, parts, statement),
        }
    }

    /// An argument that is computed over other rows is null in these, and every aggregate skips nulls.
    fn keys_and_arguments(&self, keys: Vec<Expr>, rows: ArgumentRows) -> Vec<Expr> {
        let mut items = keys;
        for (own_rows, argument) in &self.arguments {
            items.push(if *own_rows == rows { argument.clone() } else { Expr::NULL });
        }
        items
    }
}
