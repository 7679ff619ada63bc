//! Calls of functions. A function sees a whole batch of arguments here, in order.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use snout_data::Value;
use snout_data::batch::{Bags, Batch, Cells, Column, Span};
use snout_functions::{Aggregate, Body};

use super::{Evaluator, Scope};
use crate::fault::{Fault, Result};
use crate::graph::Call;

impl Evaluator<'_> {
    pub(super) fn call(&mut self, call: &Arc<Call>, arguments: &Batch, scope: &Scope<'_>) -> Result<Column> {
        let results = match (call.function.aggregate(), arguments.columns()) {
            (Some(aggregate), [Column::Bags(bags)]) => {
                total_each(aggregate, &call.addends(bags.rows.column(0)), bags, scope)
            }
            _ => self.body(call).and_then(|body| call_each(body, call, arguments, scope)),
        };
        results.map_err(|fault| fault.during(format_args!("{} failed", call.function.name())))
    }

    fn body(&mut self, call: &Arc<Call>) -> Result<&mut Body> {
        match self.bodies.entry(Arc::as_ptr(call)) {
            Entry::Occupied(known) => Ok(known.into_mut()),
            Entry::Vacant(slot) => {
                let body = call.body(&self.context.environment).ok_or_else(|| Fault::unsupported("it has no body"))?;
                Ok(slot.insert(body?))
            }
        }
    }
}

impl Call {
    /// What an aggregate need be given in place of a column. A count looks at most at whether a value is null.
    pub(crate) fn addends(&self, column: Column) -> Column {
        let present = Value::Boolean(true);
        match (self.function.name(), &column) {
            ("COUNT_STAR", _) | ("COUNT", Column::Tuples(_) | Column::Bags(_)) => Column::Constant(present),
            ("COUNT", Column::Chararrays(strings) | Column::Bytearrays(strings))
                if !strings.spans.contains(&Span::NULL) =>
            {
                Column::Constant(present)
            }
            _ => column,
        }
    }
}

fn total_each(aggregate: Aggregate, first: &Column, bags: &Bags, scope: &Scope<'_>) -> Result<Column> {
    let totals = scope.map(|bag| {
        let mut total = aggregate.start();
        let mut rows = bags.range(bag).map(|row| row as usize);
        match first {
            Column::Constant(value) => rows.try_for_each(|_| total.add(value))?,
            Column::Values(values) => rows.try_for_each(|row| total.add(&values[row]))?,
            _ => rows.try_for_each(|row| total.add(&first.value(row)))?,
        }
        total.finish()
    });
    Ok(totals?.into())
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
    let varying = arguments.columns().iter().enumerate().filter(|(_, column)| !matches!(column, Column::Constant(_)));
    let varying: Vec<(usize, Cells<'_>)> = varying.map(|(index, column)| (index, column.cells(scope.len()))).collect();
    if varying.is_empty() && call.function.is_deterministic() {
        return call_with(&values).map(Column::Constant).map_err(|fault| fault.at(scope.origin(0)));
    }
    let results = scope.map(|row| {
        varying.iter().for_each(|(index, cells)| cells.get(row).assign_to(&mut values[*index]));
        call_with(&values)
    });
    Ok(results?.into())
}
