//! Computes expressions a column at a time. What each operator does to a value is `snout-data`'s business.

mod calls;
mod casts;
mod conditions;
mod generate;
mod nested;
mod overflow;
mod paced;
mod remembered;
mod scope;
mod unmatched;
mod widths;

use std::borrow::Cow;
use std::sync::Arc;

pub(crate) use conditions::true_rows;
pub(crate) use nested::row_count;
use remembered::Remembered;
use rustc_hash::FxHashMap;
pub(crate) use scope::Scope;
use snout_data::batch::{Batch, Column, Numbers};
use snout_data::{Arithmetic, BagBuilder, Type, Value};

use crate::context::Context;
use crate::fault::{Fault, Result};
use crate::graph::{Call, Expr, ExprOp};
use crate::hosted::{HostedCall, Pace};
use crate::mishap::Mishap;
use crate::pig_bugs;

/// Computes expressions on one thread. It keeps the function bodies and patterns that it has prepared.
pub(crate) struct Evaluator<'r> {
    context: &'r Context<'r>,
    bodies: FxHashMap<*const Call, (calls::Bodies, Remembered)>,
    patterns: conditions::Patterns,
    pub observed: Observed,
    /// Whether the rows are the first of their source, which are worth a closer look.
    pub is_in_first_task: bool,
    pub pace: Option<Arc<Pace>>,
}

/// What has been seen in the data since the caller last emptied this.
#[derive(Default)]
pub(crate) struct Observed {
    pub mishaps: Vec<Observation>,
    /// The patterns that matched something.
    pub matched: Vec<String>,
}

/// A mishap in some rows of one batch.
pub(crate) struct Observation {
    pub mishap: Mishap,
    pub count: u64,
    pub first_row: u32,
}

impl<'r> Evaluator<'r> {
    pub(crate) fn new(context: &'r Context<'r>) -> Evaluator<'r> {
        Evaluator {
            context,
            bodies: FxHashMap::default(),
            patterns: conditions::Patterns::default(),
            observed: Observed::default(),
            is_in_first_task: false,
            pace: None,
        }
    }

    pub(crate) fn observe(&mut self, mishap: Mishap, count: usize, first_row: u32) {
        self.observed.mishaps.push(Observation { mishap, count: count as u64, first_row });
    }

    /// The value of an expression that reads no column.
    pub(crate) fn constant(&mut self, expr: &Expr) -> Result<Value> {
        Ok(self.column(expr, &Scope::new(&Batch::new(1, Vec::new()), &[]))?.value(0))
    }

    /// A row of values for each row. Only [`ExprOp::Rest`] gives other than one value.
    pub(crate) fn list(&mut self, list: &[Expr], scope: &Scope<'_>) -> Result<Batch> {
        let mut parts = Vec::with_capacity(list.len());
        for expr in list {
            parts.push(self.part(expr, scope)?);
        }
        Ok(Batch::beside(scope.len(), parts))
    }

    fn part(&mut self, expr: &Expr, scope: &Scope<'_>) -> Result<Batch> {
        match expr.kind {
            ExprOp::Rest(first) => Ok(scope.columns_from(first)),
            _ => Ok(Batch::new(scope.len(), vec![self.column(expr, scope)?])),
        }
    }

    fn column(&mut self, expr: &Expr, scope: &Scope<'_>) -> Result<Column> {
        let operands = &expr.operands[..];
        if scope.len() == 0 {
            return Ok(Column::NULL);
        }
        match &expr.kind {
            ExprOp::Constant(value) => Ok(Column::Constant(value.clone())),
            ExprOp::Column(index) => Ok(scope.column(*index)),
            ExprOp::Local(index) => self.local(*index, scope),
            ExprOp::Scalar { slot, column } => Ok(Column::Constant(self.context.scalar(*slot, *column))),
            ExprOp::Rest(first) => Ok(Column::Tuples(Arc::new(scope.columns_from(*first)))),
            ExprOp::Tuple | ExprOp::Flatten { .. } => Ok(Column::Tuples(Arc::new(self.list(operands, scope)?))),
            ExprOp::Field(index) => Ok(fields(&self.column(&operands[0], scope)?, &[*index], scope)?.column(0)),
            ExprOp::Fields(columns) => {
                Ok(Column::Tuples(Arc::new(fields(&self.column(&operands[0], scope)?, columns, scope)?)))
            }
            ExprOp::Project { columns, empties_null: true } => {
                project(&self.bags(&operands[0], scope)?.into(), columns, scope)
            }
            ExprOp::Project { columns, .. } => project(&self.column(&operands[0], scope)?, columns, scope),
            ExprOp::Lookup(key) => each(&self.column(&operands[0], scope)?, scope, |map| match map {
                Value::Map(map) => Ok(key.as_ref().and_then(|key| map.get(key)).cloned().unwrap_or_default()),
                other => null_or_mismatch(other, "map"),
            }),
            ExprOp::Cast(cast) => {
                let operand = self.column(&operands[0], scope)?;
                self.cast(cast, operand, casts::Asked::ByExpression, scope)
            }
            ExprOp::Negate => each(&self.column(&operands[0], scope)?, scope, |number| Ok(number.negate()?)),
            ExprOp::Arithmetic(operator) => {
                let (left, right) = (self.column(&operands[0], scope)?, self.column(&operands[1], scope)?);
                self.arithmetic(*operator, &left, &right, scope)
            }
            ExprOp::Compare(_) | ExprOp::Matches | ExprOp::IsNull | ExprOp::Not | ExprOp::And | ExprOp::Or => {
                Ok(self.test(expr, scope)?.into_iter().map(|truth| truth.map_or(Value::Null, Value::Boolean)).collect())
            }
            ExprOp::Conditional => self.conditional(operands, scope),
            ExprOp::Hosted(call) => self.hosted_call(call, operands, scope),
            ExprOp::Call(call) => {
                let arguments = self.list(operands, scope)?;
                self.checked_call(call, &arguments, scope)
            }
            ExprOp::Filter | ExprOp::Order(_) | ExprOp::Foreach | ExprOp::Distinct | ExprOp::Limit | ExprOp::Cross => {
                Ok(self.nested(expr, scope)?.into())
            }
        }
    }

    fn arithmetic(&mut self, operator: Arithmetic, left: &Column, right: &Column, scope: &Scope<'_>) -> Result<Column> {
        self.check_arithmetic(operator, [left, right], scope);
        if let Some([left, right]) = numbers_of_one_kind(left, right, scope.len()) {
            let results = left.apply(operator, &right).map_err(|(row, error)| Fault::from(error).at(scope.origin(row)));
            return Ok(results?.into());
        }
        let release = self.context.release;
        if let Column::Constant(right) = right {
            return each(left, scope, |left| Ok(operator.apply_in(release, left, right)?));
        }
        let (left, right) = (left.values(scope.len()), right.values(scope.len()));
        Ok(scope.map(|row| operator.apply_in(release, &left[row], &right[row]))?.into())
    }

    fn hosted_call(&mut self, call: &HostedCall, operands: &[Expr], scope: &Scope<'_>) -> Result<Column> {
        let arguments = self.list(operands, scope)?;
        let mut results = call.call(&arguments);
        if let Err(Fault { row: Some(row), .. }) = &mut results {
            *row = scope.origin(*row as usize);
        }
        if let Ok(results) = &results
            && let Some(met) = pig_bugs::in_hosted_call(call, &arguments, results)
        {
            self.observe(Mishap::PigBug(met.bug), met.count, scope.origin(met.first_row));
        }
        results
    }

    fn checked_call(&mut self, call: &Arc<Call>, arguments: &Batch, scope: &Scope<'_>) -> Result<Column> {
        let results = self.call(call, arguments, scope)?;
        self.check_extraction(call, arguments, &results, scope);
        if call.result == Type::DateTime {
            self.check_zones(&results, scope);
        }
        Ok(results)
    }

    fn check_zones(&mut self, datetimes: &Column, scope: &Scope<'_>) {
        if let Some(warning) = snout_data::zone_warning(&datetimes.values(scope.len())) {
            self.observe(Mishap::OutdatedZone(warning), 1, scope.origin(0));
        }
    }

    fn local(&mut self, index: usize, scope: &Scope<'_>) -> Result<Column> {
        if let Some(known) = scope.known_local(index) {
            return Ok(known);
        }
        let column = match scope.outside() {
            Some((outer, owners)) => self.local(index, outer)?.take(&owners),
            None => self.column(&scope.locals[index], scope)?,
        };
        scope.computed.borrow_mut().insert(index, column.clone());
        Ok(column)
    }
}

/// `None` for two constants, whose result is better computed once.
fn numbers_of_one_kind<'a>(left: &'a Column, right: &'a Column, len: usize) -> Option<[Cow<'a, Numbers>; 2]> {
    if let (Column::Constant(_), Column::Constant(_)) = (left, right) {
        return None;
    }
    let (left, right) = (left.numbers(len)?, right.numbers(len)?);
    (left.kind == right.kind).then_some([left, right])
}

/// Applies a function to each value, or just once to a constant.
#[inline]
fn each(column: &Column, scope: &Scope<'_>, mut apply: impl FnMut(&Value) -> Result<Value>) -> Result<Column> {
    if let Column::Constant(value) = column {
        return apply(value).map(Column::Constant).map_err(|fault| fault.at(scope.origin(0)));
    }
    let values = column.values(scope.len());
    Ok(scope.map(|row| apply(&values[row]))?.into())
}

fn null_or_mismatch(value: &Value, wanted: &str) -> Result<Value> {
    match value {
        Value::Null => Ok(Value::Null),
        _ => Err(Fault::new(format!("expected a {wanted} and found a {}", value.type_name())).with_value(value)),
    }
}

fn pick(rows: &Batch, columns: &[usize]) -> Batch {
    Batch::new(rows.len(), columns.iter().map(|&index| rows.column(index)).collect())
}

fn fields(tuples: &Column, columns: &[usize], scope: &Scope<'_>) -> Result<Batch> {
    if let Column::Tuples(tuples) = tuples {
        return Ok(pick(tuples, columns));
    }
    let mut picked = Vec::with_capacity(columns.len());
    for &index in columns {
        picked.push(each(tuples, scope, |tuple| match tuple {
            Value::Tuple(tuple) => Ok(tuple.get(index).cloned().unwrap_or_default()),
            other => null_or_mismatch(other, "tuple"),
        })?);
    }
    Ok(Batch::new(scope.len(), picked))
}

fn project(bags: &Column, columns: &[usize], scope: &Scope<'_>) -> Result<Column> {
    if let Column::Bags(bags) = bags {
        return Ok(bags.with_rows(pick(&bags.rows, columns)).into());
    }
    each(bags, scope, |bag| {
        let Value::Bag(bag) = bag else { return null_or_mismatch(bag, "bag") };
        let mut projected = BagBuilder::default();
        for row in bag.rows() {
            projected.push(columns.iter().map(|&index| row.get(index).cloned().unwrap_or_default()));
        }
        Ok(Value::Bag(projected.finish()))
    })
}
