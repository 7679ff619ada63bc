//! Calls of functions. A function sees a whole batch of arguments here, in order.

use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::Arc;

use snout_data::Value;
use snout_data::batch::{Bags, Batch, Cell, Cells, Column, Span};
use snout_functions::{Accumulator, Aggregate, Body, Failure, Role};

use super::{Evaluator, Remembered, Scope};
use crate::fault::{Fault, Result};
use crate::graph::Call;
use crate::mishap::Mishap;
use crate::pig_bugs::{self, Met};

impl Evaluator<'_> {
    pub(super) fn call(&mut self, call: &Arc<Call>, arguments: &Batch, scope: &Scope<'_>) -> Result<Column> {
        let results = match (call.function.aggregate(), arguments.columns()) {
            (Some(aggregate), [Column::Bags(bags)]) => total_each(call, aggregate, bags, scope)?,
            _ => {
                let (body, remembered) = self.body(call)?;
                call_each(body, remembered, call, arguments, scope)?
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

    fn body(&mut self, call: &Arc<Call>) -> Result<&mut (Body, Remembered)> {
        match self.bodies.entry(Arc::as_ptr(call)) {
            Entry::Occupied(known) => Ok(known.into_mut()),
            Entry::Vacant(slot) => {
                let Some(body) = call.body(&self.context.environment) else {
                    return Err(Fault::unsupported("it has no body"));
                };
                Ok(slot.insert((body?, Remembered::new(call.function))))
            }
        }
    }
}

impl Call {
    /// A cheaper column that gives an aggregate the same result. A count looks at most at whether a value is null.
    pub(crate) fn addends(&self, column: Column) -> Column {
        let counts_every_row = match (self.function.role, &column) {
            (Some(Role::CountStar), _) | (Some(Role::Count), Column::Tuples(_) | Column::Bags(_)) => true,
            (Some(Role::Count), Column::Chararrays(strings) | Column::Bytearrays(strings)) => {
                !strings.spans.contains(&Span::NULL)
            }
            _ => false,
        };
        if counts_every_row { Column::Constant(Value::Boolean(true)) } else { column }
    }

    /// Adds some rows of a column to an aggregate's total.
    #[inline]
    pub(crate) fn add(&self, total: &mut Accumulator, column: &Column, rows: Range<u32>) -> Result<(), Failure> {
        let mut add = |row: u32| match column {
            Column::Constant(value) => total.add(value),
            Column::Values(values) => total.add(&values[row as usize]),
            _ => total.add(&column.value(row as usize)),
        };
        if self.adds_backwards { rows.rev().try_for_each(&mut add) } else { rows.into_iter().try_for_each(&mut add) }
    }
}

fn total_each(call: &Call, aggregate: Aggregate, bags: &Bags, scope: &Scope<'_>) -> Result<Column> {
    let first = call.addends(bags.rows.column(0));
    let totals = scope.map(|bag| {
        let mut total = aggregate.start();
        call.add(&mut total, &first, bags.range(bag))?;
        total.finish()
    });
    Ok(totals?.into())
}

fn call_each(
    body: &mut Body,
    remembered: &mut Remembered,
    call: &Call,
    arguments: &Batch,
    scope: &Scope<'_>,
) -> Result<Column> {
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
    let mut call_on = |row: usize| {
        for (index, cells) in &varying {
            cells.get(row).assign_to(&mut values[*index]);
        }
        call_with(&values)
    };
    // A column may be constant in one batch and not in the next, so the others must be constants of the script.
    let has_one_variable = call.constants.iter().filter(|constant| constant.is_none()).count() == 1;
    let results = match &varying[..] {
        [(_, texts @ Cells::Chararrays(..))] if remembered.is_useful() && has_one_variable && call.fields.is_some() => {
            scope.map(|row| match texts.get(row) {
                Cell::Chararray(text) => remembered.get_or(text, || call_on(row)),
                _ => call_on(row),
            })
        }
        _ => scope.map(call_on),
    };
    Ok(results?.into())
}
