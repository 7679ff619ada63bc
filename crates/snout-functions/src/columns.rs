//! Bodies that take a whole batch of arguments, so that text goes from buffer to buffer without becoming a value.

use smallvec::SmallVec;
use snout_data::Value;
use snout_data::batch::{Batch, Cell, Column, ColumnBuilder, Number, NumberKind};

use crate::Failure;
use crate::call::{Outcome, null_or_failure};

/// As a [`Body`](crate::Body), but it gives a result for each row of arguments, or else the first failure.
pub type ColumnBody = Box<dyn FnMut(&Batch) -> ColumnOutcome + Send>;

pub(crate) type ColumnOutcome = Result<Column, Failure>;

/// `body` adds one result to the column for each row.
#[inline(always)]
pub(crate) fn each_row(
    arguments: &Batch,
    mut body: impl FnMut(&[Cell<'_>], &mut ColumnBuilder) -> Result<(), Failure>,
) -> ColumnOutcome {
    let (columns, mut results) = (arguments.cells(), ColumnBuilder::default());
    let mut cells = vec![Cell::Other(&Value::Null); columns.len()];
    for row in 0..arguments.len() {
        for (cell, column) in cells.iter_mut().zip(&columns) {
            *cell = column.get(row);
        }
        body(&cells[..arguments.width(row)], &mut results)?;
    }
    Ok(results.finish())
}

/// For a function of one chararray that gives null for a null and fails on another type.
#[inline(always)]
pub(crate) fn each_text(arguments: &Batch, body: impl Fn(&str, &mut ColumnBuilder)) -> ColumnOutcome {
    each_row(arguments, |cells, results| {
        match cells {
            [Cell::Chararray(text), ..] => body(text, results),
            _ => results.push_value(null_or_failure_of(cells)?),
        }
        Ok(())
    })
}

/// As [`null_or_failure`].
#[cold]
pub(crate) fn null_or_failure_of(cells: &[Cell<'_>]) -> Outcome {
    null_or_failure(&cells.iter().map(|cell| cell.to_value()).collect::<SmallVec<[Value; 4]>>())
}

#[inline(always)]
pub(crate) fn int_of(cell: Cell<'_>) -> Option<i32> {
    match cell {
        Cell::Number(Number { kind: NumberKind::Int, word }) => Some(word as i32),
        _ => None,
    }
}

/// Calls a body with one row of arguments.
pub(crate) fn on_one_row(body: &mut ColumnBody, arguments: &[Value]) -> Outcome {
    Ok(body(&Batch::new(1, arguments.iter().cloned().map(Column::Constant).collect()))?.value(0))
}
