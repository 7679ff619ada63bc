//! Computes the totals of a GROUP as its rows arrive, so that no bag is built.

use snout_data::{Comparison, Type};

use super::shape::{self, Shape};
use super::{SMALL_INPUT, sizes};
use crate::graph::{Aggregation, Call, Expr, Foreach, Graph, Kind, Op, Purpose, Shuffle, StepId, Total};

pub(super) fn total_before_shuffle(graph: &mut Graph) {
    let (shapes, sizes) = (shape::shapes(graph), sizes(graph));
    for id in 0..graph.steps.len() {
        let step = &mut graph.steps[id];
        let Some(row) = step.inputs.first().and_then(|&input| shapes.get(input)) else { continue };
        match &mut step.op {
            Op::Filter(condition) => count_instead_of_size(condition, row),
            Op::Foreach(foreach) => {
                foreach.locals.iter_mut().chain(&mut foreach.items).for_each(|expr| count_instead_of_size(expr, row));
                rewrite(graph, id, sizes[id] < SMALL_INPUT);
            }
            _ => {}
        }
    }
}

/// SIZE and IsEmpty of a bag need none of its fields.
fn count_instead_of_size(expr: &mut Expr, row: &Shape) {
    let outer = expr.outer_count();
    expr.operands[..outer].iter_mut().for_each(|operand| count_instead_of_size(operand, row));
    let (Kind::Call(call), [bag]) = (&expr.kind, &expr.operands[..]) else { return };
    let name = call.function.name();
    if matches!(name, "IsEmpty" | "BagSize")
        && matches!(shape::of_value(bag, row, &[]), Shape::Bag(_))
        && let Some(count) = Call::bundled("COUNT_STAR", Type::Long)
    {
        let count = Kind::Call(count).of([bag.clone()]);
        *expr = if name == "IsEmpty" { Kind::Compare(Comparison::Equal).of([count, Expr::long(0)]) } else { count };
    }
}

fn rewrite(graph: &mut Graph, id: StepId, small: bool) -> Option<()> {
    let Op::Foreach(foreach) = &graph.steps[id].op else { return None };
    let input = graph.steps[id].inputs[0];
    let reader = if matches!(graph.steps[input].op, Op::Wait) { input } else { id };
    let group = &graph.steps[graph.steps[reader].inputs[0]];
    let Op::Shuffle(Shuffle { purpose: Purpose::Group { .. }, sides, .. }) = &group.op else { return None };
    let [side] = &sides[..] else { return None };
    let is_random = |kind: &Kind| matches!(kind, Kind::Call(call) if !call.function.is_deterministic());
    if side.keys.iter().any(|key| key.contains(&is_random)) {
        return None;
    }
    let key_count = side.keys.len();
    let mut totals = Totals { locals: &foreach.locals, key_count, columns: side.keys.clone(), ..Totals::default() };
    for local in &foreach.locals {
        let rewritten = totals.rewrite(local);
        totals.rewritten.push(rewritten);
    }
    let items: Vec<Expr> = foreach.items.iter().map(|item| totals.rewrite(item)).collect::<Option<_>>()?;
    let Totals { rewritten, columns, totals, .. } = totals;
    if small && totals.iter().any(|total| total.call.rounds()) {
        return None;
    }
    let (rows, statement, counts_for) = (group.inputs.clone(), group.statement, group.counts_for);
    let own = graph.steps[id].statement;
    let arguments = graph.add(Op::Foreach(Foreach { locals: Vec::new(), items: columns }), rows, statement);
    let aggregation = Aggregation { keys: (0..key_count).map(Expr::column).collect(), totals };
    let aggregate = graph.add(Op::Aggregate(aggregation), vec![arguments], own);
    graph.steps[aggregate].counts_for = counts_for;
    graph.steps[reader].inputs[0] = aggregate;
    let locals = rewritten.into_iter().map(|local| local.unwrap_or(Expr::NULL)).collect();
    graph.steps[id].op = Op::Foreach(Foreach { locals, items });
    Some(())
}

#[derive(Default)]
struct Totals<'a> {
    locals: &'a [Expr],
    /// Each local over the row of keys and totals, unless it needs the bag itself.
    rewritten: Vec<Option<Expr>>,
    key_count: usize,
    /// What is computed from each row before it is added: the keys, and then the totals' arguments.
    columns: Vec<Expr>,
    totals: Vec<Total>,
}

/// A bag that has at most one tuple for each row of the group.
#[derive(Default)]
struct RowByRow {
    /// `None` for the row itself.
    fields: Option<Vec<Expr>>,
    conditions: Vec<Expr>,
}

impl RowByRow {
    fn over_row(&self, expr: &Expr) -> Option<Expr> {
        expr.is_movable().then_some(())?;
        let Some(fields) = &self.fields else { return Some(expr.clone()) };
        expr.with_columns(&|index| Some(fields.get(index).cloned().unwrap_or(Expr::NULL)))
    }
}

impl Totals<'_> {
    fn rewrite(&mut self, expr: &Expr) -> Option<Expr> {
        match (&expr.kind, &expr.operands[..]) {
            (Kind::Column(0), _) if self.key_count == 1 => return Some(Expr::column(0)),
            (Kind::Column(0), _) => return Some(Kind::Tuple.of((0..self.key_count).map(Expr::column))),
            (Kind::Column(_) | Kind::Rest(_), _) => return None,
            (Kind::Local(index), _) => return self.rewritten[*index].as_ref().map(|_| expr.clone()),
            (Kind::Call(call), [bag]) => {
                if let (Some(aggregate), Some(bag)) = (call.function.aggregate(), self.row_by_row(bag)) {
                    let first = if aggregate.reads_values() { bag.over_row(&Expr::column(0))? } else { Expr::NULL };
                    let condition = Expr::all_of(bag.conditions);
                    let column = self.add_column(match &condition {
                        Some(condition) if !first.operands.is_empty() => {
                            Kind::Conditional.of([condition.clone(), first, Expr::NULL])
                        }
                        _ => first,
                    });
                    let only_where = condition.map(|condition| self.add_column(condition));
                    self.totals.push(Total { call: call.clone(), aggregate, column, only_where });
                    return Some(Expr::column(self.key_count + self.totals.len() - 1));
                }
            }
            _ => {}
        }
        let (outer, inner) = expr.operands.split_at(expr.outer_count());
        if inner.iter().any(|operand| operand.contains(&|kind| matches!(kind, Kind::Local(_)))) {
            return None;
        }
        let outer: Vec<Expr> = outer.iter().map(|operand| self.rewrite(operand)).collect::<Option<_>>()?;
        Some(expr.kind.clone().of(outer.into_iter().chain(inner.iter().cloned())))
    }

    fn add_column(&mut self, expr: Expr) -> usize {
        self.columns.push(expr);
        self.columns.len() - 1
    }

    fn row_by_row(&self, bag: &Expr) -> Option<RowByRow> {
        let items = match &bag.kind {
            Kind::Column(1) => return Some(RowByRow::default()),
            Kind::Local(index) => return self.row_by_row(&self.locals[*index]),
            Kind::Filter => {
                let mut rows = self.row_by_row(&bag.operands[0])?;
                let condition = rows.over_row(&bag.operands[1])?;
                rows.conditions.push(condition);
                return Some(rows);
            }
            Kind::Project(columns) => columns.iter().copied().map(Expr::column).collect(),
            Kind::Foreach => bag.operands[1..].to_vec(),
            _ => return None,
        };
        let rows = self.row_by_row(&bag.operands[0])?;
        let fields = items.iter().map(|item| rows.over_row(item)).collect::<Option<_>>()?;
        Some(RowByRow { fields: Some(fields), ..rows })
    }
}
