//! Computes the totals of a GROUP as its rows arrive, so that no bag is built.

use snout_data::{Comparison, Type};
use snout_plan::NodeId;

use super::shape::{self, Shape};
use super::{SMALL_INPUT, sizes};
use crate::graph::{Aggregation, Call, Expr, Foreach, Graph, Kind, Op, Purpose, Shuffle, StepId, Total};
use crate::memory::Memory;

pub(super) fn total_before_shuffle(graph: &mut Graph, memory: &Memory) {
    let (shapes, sizes) = (shape::shapes(graph), sizes(graph));
    for (id, &size) in sizes.iter().enumerate() {
        let step = &mut graph.steps[id];
        let Some(row) = step.inputs.first().map(|&input| &shapes[input]) else { continue };
        match &mut step.op {
            Op::Filter(condition) => count_instead_of_size(condition, row, &[]),
            Op::Foreach(foreach) => {
                let locals = shape::of_locals(foreach, row);
                let exprs = foreach.locals.iter_mut().chain(&mut foreach.items);
                exprs.for_each(|expr| count_instead_of_size(expr, row, &locals));
                rewrite(graph, id, size, memory);
            }
            _ => {}
        }
    }
}

/// SIZE and IsEmpty of a bag need none of its fields.
fn count_instead_of_size(expr: &mut Expr, row: &Shape, locals: &[Shape]) {
    let outer = expr.outer_count();
    expr.operands[..outer].iter_mut().for_each(|operand| count_instead_of_size(operand, row, locals));
    let (Kind::Call(call), [bag]) = (&expr.kind, &expr.operands[..]) else { return };
    let name = call.function.name();
    if matches!(name, "IsEmpty" | "BagSize")
        && matches!(shape::of_value(bag, row, locals), Shape::Bag(_))
        && let Some(count) = Call::bundled("COUNT_STAR", Type::Long)
    {
        let count = Kind::Call(count).of([bag.clone()]);
        *expr = if name == "IsEmpty" { Kind::Compare(Comparison::Equal).of([count, Expr::long(0)]) } else { count };
    }
}

fn rewrite(graph: &mut Graph, id: StepId, size: u64, memory: &Memory) -> Option<()> {
    let Op::Foreach(foreach) = &graph.steps[id].op else { return None };
    let input = graph.steps[id].inputs[0];
    let reader = if matches!(graph.steps[input].op, Op::Wait) { input } else { id };
    let group = &graph.steps[graph.steps[reader].inputs[0]];
    let Op::Shuffle(Shuffle { purpose: Purpose::Group { .. }, sides, .. }) = &group.op else { return None };
    let [side] = &sides[..] else { return None };
    side.keys.iter().all(Expr::is_repeatable).then_some(())?;
    let mut found = Totals { locals: &foreach.locals, keys: &side.keys, ..Totals::default() };
    for local in &foreach.locals {
        let rewritten = found.rewrite(local);
        found.rewritten.push(rewritten);
    }
    let items: Vec<Expr> = foreach.items.iter().map(|item| found.rewrite(item)).collect::<Option<_>>()?;
    let Totals { rewritten, distincts, arguments, totals, .. } = found;
    let has_one_group = side.keys.iter().all(|key| matches!(key.kind, Kind::Constant(_)));
    // A nested DISTINCT is faster on bags, as long as those are many and fit in memory.
    let bags_are_faster = !distincts.is_empty() && !has_one_group && memory.allows(size.try_into().ok()?);
    if bags_are_faster || (size < SMALL_INPUT && totals.iter().any(|total| total.call.rounds())) {
        return None;
    }
    let (rows, statement, counts_for) = (group.inputs[0], group.statement, group.counts_for);
    let (keys, own) = (side.keys.clone(), graph.steps[id].statement);
    let aggregation = Aggregation { keys: columns(keys.len()), totals };
    let distincts = distincts.into_iter().map(|(_, row)| row).collect();
    let rows = add_arguments(graph, rows, statement, keys, distincts, &arguments);
    let aggregate = graph.add(Op::Aggregate(aggregation), vec![rows], own);
    graph.steps[aggregate].counts_for = counts_for;
    graph.steps[reader].inputs[0] = aggregate;
    let locals = rewritten.into_iter().map(|local| local.unwrap_or(Expr::NULL)).collect();
    graph.steps[id].op = Op::Foreach(Foreach { locals, items });
    Some(())
}

/// Adds the steps that give rows of keys and arguments. Each source's rows have null for the others' arguments.
fn add_arguments(
    graph: &mut Graph,
    rows: StepId,
    statement: NodeId,
    keys: Vec<Expr>,
    distincts: Vec<Vec<Expr>>,
    arguments: &[(Source, Expr)],
) -> StepId {
    let mut add = |op, inputs| graph.add(op, inputs, statement);
    let generate = |items| Op::Foreach(Foreach { locals: Vec::new(), items });
    let mut sources = Vec::new();
    if distincts.is_empty() || arguments.iter().any(|(source, _)| source.is_none()) {
        sources.push((None, rows, keys.clone()));
    }
    for (index, row) in distincts.into_iter().enumerate() {
        let distinct = Op::Aggregate(Aggregation { keys: columns(row.len()), totals: Vec::new() });
        let repeated = add(generate(row), vec![rows]);
        sources.push((Some(index), add(distinct, vec![repeated]), columns(keys.len())));
    }
    let parts = sources.into_iter().map(|(source, rows, mut items)| {
        items
            .extend(arguments.iter().map(|(own, argument)| if *own == source { argument.clone() } else { Expr::NULL }));
        add(generate(items), vec![rows])
    });
    let parts: Vec<StepId> = parts.collect();
    if let [only] = parts[..] { only } else { add(Op::Union, parts) }
}

fn columns(count: usize) -> Vec<Expr> {
    (0..count).map(Expr::column).collect()
}

/// The rows of the group, or those that one of its nested DISTINCTs leaves.
type Source = Option<usize>;

#[derive(Default)]
struct Totals<'a> {
    locals: &'a [Expr],
    keys: &'a [Expr],
    /// Each local over the row of keys and totals, unless it needs the bag itself.
    rewritten: Vec<Option<Expr>>,
    /// Each nested DISTINCT, and the row that stands for it: the keys, whether it is in the bag, and the fields.
    distincts: Vec<(&'a Expr, Vec<Expr>)>,
    /// What follows the keys in the rows that are added up.
    arguments: Vec<(Source, Expr)>,
    totals: Vec<Total>,
}

/// A bag that has at most one tuple for each row of its source.
#[derive(Default)]
struct RowByRow {
    source: Source,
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

    fn condition(&self) -> Option<Expr> {
        Expr::all_of(self.conditions.clone())
    }

    /// Keeps a field from being computed for a row that is not in the bag.
    fn guarded(&self, field: Expr) -> Expr {
        match self.condition() {
            Some(condition) if !field.operands.is_empty() => Kind::Conditional.of([condition, field, Expr::NULL]),
            _ => field,
        }
    }
}

impl<'a> Totals<'a> {
    fn rewrite(&mut self, expr: &'a Expr) -> Option<Expr> {
        match (&expr.kind, &expr.operands[..]) {
            (Kind::Column(0), _) if self.keys.len() == 1 => return Some(Expr::column(0)),
            (Kind::Column(0), _) => return Some(Kind::Tuple.of(columns(self.keys.len()))),
            (Kind::Column(_) | Kind::Rest(_), _) => return None,
            (Kind::Local(index), _) => return self.rewritten[*index].as_ref().map(|_| expr.clone()),
            (Kind::Call(call), [bag]) => {
                if let Some(aggregate) = call.function.aggregate()
                    && let Some(bag) = self.row_by_row(bag)
                {
                    // COUNT_STAR becomes COUNT of a constant, so that every total skips other sources' nulls.
                    let first = if aggregate.reads_values() { bag.over_row(&Expr::column(0))? } else { Expr::TRUE };
                    let column = self.add_argument(bag.source, bag.guarded(first));
                    let only_where = bag.condition().map(|condition| self.add_argument(bag.source, condition));
                    let call =
                        if aggregate.reads_values() { call.clone() } else { Call::bundled("COUNT", Type::Long)? };
                    self.totals.push(Total { aggregate: call.function.aggregate()?, call, column, only_where });
                    return Some(Expr::column(self.keys.len() + self.totals.len() - 1));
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

    fn add_argument(&mut self, source: Source, argument: Expr) -> usize {
        self.arguments.push((source, argument));
        self.keys.len() + self.arguments.len() - 1
    }

    fn row_by_row(&mut self, bag: &'a Expr) -> Option<RowByRow> {
        let items = match &bag.kind {
            Kind::Column(1) => return Some(RowByRow::default()),
            Kind::Local(index) => return self.row_by_row(&self.locals[*index]),
            Kind::Distinct => return self.distinct(bag),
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

    fn distinct(&mut self, bag: &'a Expr) -> Option<RowByRow> {
        let rows = self.row_by_row(&bag.operands[0]).filter(|rows| rows.source.is_none())?;
        let fields = rows.fields.as_ref()?.iter().map(|field| rows.guarded(field.clone()));
        let row: Vec<Expr> =
            self.keys.iter().cloned().chain([rows.condition().unwrap_or(Expr::TRUE)]).chain(fields).collect();
        let fields = (self.keys.len() + 1..row.len()).map(Expr::column).collect();
        let source = self.distincts.iter().position(|(known, _)| std::ptr::eq(*known, bag)).unwrap_or_else(|| {
            self.distincts.push((bag, row));
            self.distincts.len() - 1
        });
        Some(RowByRow { source: Some(source), fields: Some(fields), conditions: vec![Expr::column(self.keys.len())] })
    }
}
