//! The items of a GENERATE, and FLATTEN.

use snout_data::Value;
use snout_data::batch::{Batch, BatchBuilder, Column};

use super::{Evaluator, Scope};
use crate::fault::Result;
use crate::graph::{Expr, Kind};
use crate::product::Factor;

impl Evaluator<'_> {
    /// What each item adds to the rows.
    pub(crate) fn generate(&mut self, items: &[Expr], scope: &Scope<'_>) -> Result<Vec<Factor>> {
        let factor = |item: &Expr| match item.kind {
            Kind::Flatten => Ok(flatten(self.column(&item.operands[0], scope)?, scope.len())),
            _ => self.part(item, scope).map(Factor::one_each),
        };
        items.iter().map(factor).collect()
    }
}

fn flatten(column: Column, len: usize) -> Factor {
    match &column {
        Column::Tuples(tuples) => return Factor::one_each(Batch::clone(tuples)),
        Column::Bags(bags) => return Factor::of_bags(bags),
        Column::Chararrays(_) | Column::Bytearrays(_) => return Factor::one_each(Batch::new(len, vec![column])),
        Column::Constant(_) | Column::Values(_) => {}
    }
    let mut rows = BatchBuilder::default();
    let mut ranges = Vec::with_capacity(len);
    for value in column.values(len).iter() {
        let start = rows.len() as u32;
        match value {
            Value::Tuple(tuple) => rows.push_row(tuple.iter().cloned()),
            Value::Bag(bag) => bag.rows().for_each(|row| rows.push_row(row.iter().cloned())),
            Value::Map(map) => {
                for (key, value) in map.in_java_order() {
                    rows.push_row([Value::Chararray(key.clone()), value.clone()]);
                }
            }
            // A null gives one cell, whatever the schema says.
            other => rows.push_row([other.clone()]),
        }
        ranges.push(start..rows.len() as u32);
    }
    let ranges = ranges.iter().any(|range| range.len() != 1).then_some(ranges);
    Factor { rows: rows.finish(), ranges, padding: 0 }
}
