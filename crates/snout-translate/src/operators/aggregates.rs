//! The aggregates of a group's bag that Spark can compute without building the bag.

use rustc_hash::FxHashSet;
use snout_data::{Field, Type};
use snout_functions::{AggregateOperation, Role};
use snout_plan::{BagAggregate, BagReading, BagStep, Expr, ExprKind, Nested, NodeId, Operator};

use crate::context::Context;
use crate::expression::Purpose;
use crate::finding::Result;
use crate::python::{BinaryOperator, Py, f, lit};
use crate::relation::{Relation, Row, fields_of};
use crate::scope::Scope;
use crate::{expression, functions, types};

/// An aggregate call, and the Spark aggregate for it.
pub(super) struct Computed<'p> {
    pub call: &'p Expr,
    /// An index into the group's inputs.
    pub input: usize,
    pub code: Py,
    /// A name for its column, such as `sum_price`.
    pub name: String,
    /// Its value for an empty bag, unless that is null.
    pub when_empty: Option<Py>,
}

/// What some readers need of a group's bags.
#[derive(Default)]
pub(super) struct Needs<'p> {
    pub computed: Vec<Computed<'p>>,
    /// The inputs whose bags must be built.
    pub whole_bags: FxHashSet<usize>,
}

impl Needs<'_> {
    pub(super) fn reads(&self, input: usize) -> bool {
        self.whole_bags.contains(&input) || self.computed.iter().any(|computed| computed.input == input)
    }
}

/// The search through the expressions of one reader.
pub(super) struct Search<'s> {
    group: NodeId,
    reader: NodeId,
    inputs: &'s [Relation],
    /// The reader gets every group, and its scalars are at hand.
    is_direct: bool,
    /// The window that the aggregates are computed over, if the rows are not grouped.
    window: Option<Py>,
    seen_locals: FxHashSet<usize>,
}

/// The tuples of a bag, as values over the rows of the group's input.
struct Tuples {
    row: Row,
    fields: Option<Vec<Field>>,
    /// Which rows are in the bag.
    condition: Option<Py>,
    is_distinct: bool,
}

impl<'s> Search<'s> {
    pub(super) fn new(group: NodeId, reader: NodeId, inputs: &'s [Relation], is_direct: bool) -> Search<'s> {
        Search { group, reader, inputs, is_direct, window: None, seen_locals: FxHashSet::default() }
    }

    pub(super) fn over(self, window: Py) -> Search<'s> {
        Search { window: Some(window), ..self }
    }

    /// Adds what an expression over the group's row needs.
    pub(super) fn read<'p>(&mut self, cx: &mut Context<'p>, expr: &'p Expr, needs: &mut Needs<'p>) {
        if let Some(computed) = self.compute(cx, expr) {
            return needs.computed.push(computed);
        }
        let mut operands = expr.operands();
        match &expr.kind {
            ExprKind::Column(column) => needs.whole_bags.extend(column.checked_sub(1)),
            ExprKind::Local(index) if self.seen_locals.insert(*index) => {
                if let Operator::Foreach(foreach) = &*cx.plan[self.reader].operator {
                    operands.push(&foreach.locals[*index]);
                }
            }
            // The other operands are over the bag's tuples, and reach the row only through nested aliases.
            ExprKind::Nested(nested) if !matches!(**nested, Nested::Limit { .. } | Nested::Cross(_)) => {
                for inner in operands.split_off(1) {
                    add_locals(inner, &mut operands);
                }
            }
            _ => {}
        }
        for operand in operands {
            self.read(cx, operand, needs);
        }
    }

    /// An aggregate that is refused here is left to the reader, which then reports it.
    fn compute<'p>(&self, cx: &mut Context<'p>, expr: &'p Expr) -> Option<Computed<'p>> {
        let Some(BagReading::Aggregated(aggregate)) = cx.bag_uses.reading_at(self.reader, expr).cloned() else {
            return None;
        };
        if aggregate.argument.source.group != self.group || !(self.is_direct || is_harmless(&aggregate)) {
            return None;
        }
        let node = cx.node.replace(self.reader);
        let computed = self.translate(cx, &aggregate);
        cx.node = node;
        computed.ok()?
    }

    fn translate<'p>(&self, cx: &mut Context<'p>, aggregate: &BagAggregate<'p>) -> Result<Option<Computed<'p>>> {
        let Some(tuples) = self.tuples(cx, aggregate)? else { return Ok(None) };
        let (call, input, first) = (aggregate.call, aggregate.argument.source.input, tuples.row.column(0));
        let operation = aggregate.function.aggregate().map_or(AggregateOperation::CountAll, |it| it.operation);
        let word = match operation {
            AggregateOperation::Count | AggregateOperation::CountAll => "count",
            AggregateOperation::Sum => "sum",
            AggregateOperation::Average => "avg",
            AggregateOperation::Minimum => "min",
            AggregateOperation::Maximum => "max",
        };
        let name = match first.own_name() {
            Some(column) if word != "count" => format!("{word}_{}", column.trim_start_matches('_')),
            _ => word.to_owned(),
        };
        let code = match (operation, tuples.is_distinct) {
            (AggregateOperation::CountAll, false) => {
                let count = tuples.condition.map_or_else(|| f("count", [Py::str("*")]), |test| f("count_if", [test]));
                self.window.iter().fold(count, |count, window| count.method("over", [window.clone()]))
            }
            (_, true) if self.window.is_some() => return Ok(None),
            (AggregateOperation::Count | AggregateOperation::CountAll, true) => {
                tuples.count_distinct(cx, operation == AggregateOperation::Count)
            }
            (AggregateOperation::Sum | AggregateOperation::Average, true) => return Ok(None),
            _ => {
                let value = only_if(tuples.condition, first);
                functions::aggregate(cx, call, aggregate.function, value, self.window.as_ref())?
            }
        };
        Ok(Some(if aggregate.function.role == Some(Role::IsEmpty) {
            let code = code.binary(BinaryOperator::Equal, Py::int(0));
            Computed { call, input, code, name: "is_empty".to_owned(), when_empty: Some(Py::bool(true)) }
        } else {
            Computed { call, input, code, name, when_empty: (word == "count").then(|| Py::int(0)) }
        }))
    }

    fn tuples(&self, cx: &mut Context<'_>, aggregate: &BagAggregate<'_>) -> Result<Option<Tuples>> {
        let index = aggregate.argument.source.input;
        let scope = Scope::new(self.reader, &self.inputs[index]);
        let fields = fields_of(&cx.plan[cx.plan[self.group].inputs[index]]).map(<[Field]>::to_vec);
        let mut tuples = Tuples { row: scope.row.clone(), fields, condition: None, is_distinct: false };
        for step in &aggregate.argument.steps {
            let inside = scope.over(tuples.row.clone());
            match *step {
                BagStep::Filter(condition) => {
                    let condition = expression::translate(cx, &inside, condition)?;
                    tuples.condition = Some(and(tuples.condition, condition));
                }
                BagStep::Project([0]) if tuples.fields.as_ref().is_some_and(|fields| fields.len() == 1) => {}
                BagStep::Project(_) | BagStep::Generate(_) if tuples.is_distinct => return Ok(None),
                BagStep::Project(columns) => {
                    tuples.fields = Some(columns.iter().map(|column| Field::unnamed(tuples.ty(*column))).collect());
                    tuples.row = Row::Columns(columns.iter().map(|column| tuples.row.column(*column)).collect());
                }
                BagStep::Generate(items) => {
                    let mut values = Vec::new();
                    for item in items {
                        values.push(expression::translate(cx, &inside, &item.value)?);
                    }
                    tuples.fields = Some(items.iter().map(|item| Field::unnamed(item.value.ty.clone())).collect());
                    tuples.row = Row::Columns(values);
                }
                BagStep::Distinct { .. } => tuples.is_distinct = true,
            }
        }
        Ok(Some(tuples))
    }
}

impl Tuples {
    fn ty(&self, column: usize) -> Type {
        self.fields.as_ref().and_then(|fields| fields.get(column)).map_or(Type::Bytearray, |field| field.ty.clone())
    }

    /// COUNT skips the tuples whose first field is null.
    fn count_distinct(self, cx: &mut Context<'_>, skips_nulls: bool) -> Py {
        let mut keys = Vec::new();
        match &self.row {
            Row::Texts(texts) => keys.push(expression::key(cx, texts.clone(), &Type::Tuple(None), Purpose::Equality)),
            Row::Columns(columns) => {
                for (index, column) in columns.iter().enumerate() {
                    keys.push(expression::key(cx, column.clone(), &self.ty(index), Purpose::Equality));
                }
            }
        }
        let first = self.row.column(0);
        let counted = match &keys[..] {
            [only] if skips_nulls && *only == first => only_if(self.condition, first),
            _ => {
                let is_counted = skips_nulls.then(|| and(self.condition.clone(), first.method("isNotNull", [])));
                only_if(is_counted.or(self.condition), f("struct", keys.into_iter().map(Py::or_name)))
            }
        };
        f("count_distinct", [counted.or_name()])
    }
}

/// Whether an aggregate can be computed early, and for groups that its reader never gets. It must not fail on them.
fn is_harmless(aggregate: &BagAggregate<'_>) -> bool {
    let ExprKind::Call(call) = &aggregate.call.kind else { return false };
    let reads_numbers = aggregate.function.aggregate().is_some_and(|aggregate| {
        !matches!(aggregate.operation, AggregateOperation::Count | AggregateOperation::CountAll)
    });
    let is_risky = |part: &Expr| matches!(part.kind, ExprKind::Scalar { .. } | ExprKind::Call(_));
    let has_risky_step = aggregate.argument.steps.iter().any(|step| match step {
        BagStep::Filter(condition) => condition.find(&is_risky).is_some(),
        BagStep::Generate(items) => items.iter().any(|item| item.value.find(&is_risky).is_some()),
        BagStep::Project(_) | BagStep::Distinct { .. } => false,
    });
    let parses_text = reads_numbers && types::field_type(&call.arguments[0].ty, 0).is_untyped();
    !parses_text && !has_risky_step
}

fn add_locals<'p>(expr: &'p Expr, locals: &mut Vec<&'p Expr>) {
    if let ExprKind::Local(_) = expr.kind {
        locals.push(expr);
    }
    for operand in expr.operands() {
        add_locals(operand, locals);
    }
}

fn and(earlier: Option<Py>, condition: Py) -> Py {
    match earlier {
        Some(earlier) => earlier.binary(BinaryOperator::And, condition),
        None => condition,
    }
}

fn only_if(condition: Option<Py>, value: Py) -> Py {
    match condition {
        Some(condition) => f("when", [condition, value]),
        None => value,
    }
}

impl Computed<'_> {
    /// The value of its column, where the group may have no row of its input.
    pub(super) fn or_empty(&self, column: Py) -> Py {
        match &self.when_empty {
            Some(value) => f("coalesce", [column.or_name(), lit(value.clone())]),
            None => column,
        }
    }
}
