//! Calls of functions. A function sees a whole batch of arguments here, in order.

use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::Arc;

use snout_data::Value;
use snout_data::batch::{Bags, Batch, Cells, Column};
use snout_functions::{Accumulators, Aggregate, Body, ColumnBody, Failure};

use super::{Evaluator, Remembered, Scope};
use crate::fault::{Fault, Result};
use crate::graph::Call;
use crate::mishap::Mishap;
use crate::pig_bugs::{self, Met};

/// A function made ready for one call site.
pub(super) struct Bodies {
    by_row: Body,
    by_column: Option<ColumnBody>,
}

impl Evaluator<'_> {
    pub(super) fn call(&mut self, call: &Arc<Call>, arguments: &Batch, scope: &Scope<'_>) -> Result<Column> {
        let results = match (call.function.aggregate(), arguments.columns()) {
            (Some(aggregate), [Column::Bags(bags)]) => total_each(call, aggregate, bags, scope)?,
            _ => {
                let (bodies, remembered) = self.bodies(call)?;
                match only_variable_texts(call, arguments) {
                    Some(texts) if remembered.is_useful() => remembered.results(texts, scope.len(), |rows| {
                        bodies.call(call, &arguments.take(rows), &scope.select(rows))
                    })?,
                    _ => bodies.call(call, arguments, scope)?,
                }
            }
        };
        if let Some(met) = pig_bugs::in_call(call, arguments, &results, self.context.release) {
            self.observe(Mishap::PigBug(met.bug), met.count, scope.origin(met.first_row));
        }
        Ok(results)
    }

    /// Notes a bug that rows of the stage's own batch meet, if they meet one.
    pub(crate) fn observe_pig_bug(&mut self, met: Option<Met>) {
        if let Some(Met { bug, count, first_row }) = met {
            self.observe(Mishap::PigBug(bug), count, first_row as u32);
        }
    }

    fn bodies(&mut self, call: &Arc<Call>) -> Result<&mut (Bodies, Remembered)> {
        match self.bodies.entry(Arc::as_ptr(call)) {
            Entry::Occupied(known) => Ok(known.into_mut()),
            Entry::Vacant(slot) => {
                let Some(body) = call.body(&self.context.environment) else {
                    return Err(Fault::unsupported("it has no body"));
                };
                let by_column = call.function.column_body(&call.site(&self.context.environment));
                Ok(slot.insert((Bodies { by_row: body?, by_column }, Remembered::new(call.function))))
            }
        }
    }
}

impl Call {
    /// Adds the first field of each tuple of a bag to a group's total.
    #[inline]
    pub(crate) fn add(
        &self,
        totals: &mut Accumulators,
        group: u32,
        first: &Column,
        rows: Range<u32>,
    ) -> Result<(), Failure> {
        let pairs = rows.map(|row| (row, group));
        if self.adds_backwards { totals.add(first, pairs.rev()) } else { totals.add(first, pairs) }
    }
}

fn total_each(call: &Call, aggregate: Aggregate, bags: &Bags, scope: &Scope<'_>) -> Result<Column> {
    let (first, mut totals) = (bags.rows.column(0), Accumulators::new(aggregate, bags.len()));
    scope.map(|bag| call.add(&mut totals, bag as u32, &first, bags.range(bag)))?;
    Ok(totals.results(0..bags.len()))
}

/// The argument that is not a constant of the script, if there is just one and it has chararrays.
fn only_variable_texts<'a>(call: &Call, arguments: &'a Batch) -> Option<&'a Column> {
    // A column may be constant in one batch and not in the next, so the batch does not tell.
    let mut variables = call.constants.iter().zip(arguments.columns()).filter(|(constant, _)| constant.is_none());
    match (variables.next(), variables.next()) {
        (Some((_, texts @ Column::Chararrays(_))), None) if call.fields.is_some() && !arguments.is_ragged() => {
            Some(texts)
        }
        _ => None,
    }
}

impl Bodies {
    fn call(&mut self, call: &Call, arguments: &Batch, scope: &Scope<'_>) -> Result<Column> {
        // After a failure the rows are gone through one at a time, which finds the row and describes it.
        if !arguments.columns().iter().all(|column| matches!(column, Column::Constant(_)))
            && let Some(Ok(results)) = self.by_column.as_mut().map(|body| body(arguments))
        {
            return Ok(results);
        }
        call_each(&mut self.by_row, call, arguments, scope)
    }
}

fn call_each(body: &mut Body, call: &Call, arguments: &Batch, scope: &Scope<'_>) -> Result<Column> {
    let mut call_with = |values: &[Value]| {
        body(values).map_err(|failure| Fault::from(failure).with_value(&Value::Tuple(values.into())))
    };
    if arguments.is_ragged() {
        return Ok(scope.map(|row| call_with(&arguments.row(row).collect::<Vec<_>>()))?.into());
    }
    if let [Column::Values(values)] = arguments.columns() {
        return Ok(scope.map(|row| call_with(&values[row..=row]))?.into());
    }
    let mut values: Vec<Value> = arguments.row(0).collect();
    let mut varying: Vec<(usize, Cells<'_>)> = Vec::new();
    for (index, column) in arguments.columns().iter().enumerate() {
        if !matches!(column, Column::Constant(_)) {
            varying.push((index, column.cells(scope.len())));
        }
    }
    if varying.is_empty() && call.function.is_deterministic() {
        return call_with(&values).map(Column::Constant).map_err(|fault| fault.at(scope.origin(0)));
    }
    let call_on = |row: usize| {
        for (index, cells) in &varying {
            cells.get(row).assign_to(&mut values[*index]);
        }
        call_with(&values)
    };
    Ok(scope.map(call_on)?.into())
}
