//! The items of a GENERATE, and FLATTEN.

use std::sync::Arc;

use snout_data::batch::{Batch, BatchBuilder, Column, ColumnBuilder, Span, Strings};
use snout_data::{Behaviour, Value};
use snout_functions::Delimiters;

use super::{Evaluator, Scope};
use crate::fault::Result;
use crate::graph::{Expr, ExprOp};
use crate::product::Factor;

impl Evaluator<'_> {
    /// What each item adds to the rows.
    pub(crate) fn generate(&mut self, items: &[Expr], scope: &Scope<'_>) -> Result<Vec<Factor>> {
        let mut factors = Vec::with_capacity(items.len());
        for item in items {
            factors.push(match item.kind {
                ExprOp::Flatten { null_width, .. } => self.flatten(&item.operands[0], null_width, scope)?,
                _ => Factor::one_each(self.part(item, scope)?),
            });
        }
        self.check_widths(items, &factors, scope);
        Ok(factors)
    }

    fn flatten(&mut self, expr: &Expr, null_width: usize, scope: &Scope<'_>) -> Result<Factor> {
        let spreads_maps = self.context.release.has(Behaviour::FlattenOfMap);
        let (ExprOp::Call(call), 1..) = (&expr.kind, scope.len()) else {
            return Ok(flatten(self.column(expr, scope)?, scope.len(), null_width, spreads_maps));
        };
        let arguments = self.list(&expr.operands, scope)?;
        if let Some(delimiters) = call.function.delimiters(&call.constants)
            && null_width == 1
            && arguments.columns().len() == call.constants.len()
            && let Column::Chararrays(texts) = in_one_buffer(arguments.column(0))
        {
            return Ok(words(&texts, &delimiters));
        }
        Ok(flatten(self.checked_call(call, &arguments, scope)?, scope.len(), null_width, spreads_maps))
    }
}

fn in_one_buffer(column: Column) -> Column {
    let Column::Values(values) = &column else { return column };
    let mut builder = ColumnBuilder::default();
    for value in values.iter() {
        builder.push_cell(value.into());
    }
    builder.finish()
}

/// FLATTEN of TOKENIZE, with each word left where it is in the text.
fn words(texts: &Strings, delimiters: &Delimiters) -> Factor {
    let mut spans = Vec::with_capacity(texts.spans.len() * 8);
    let mut ranges = Vec::with_capacity(texts.spans.len());
    for text in &texts.spans {
        let first = spans.len() as u32;
        match texts.buffer.bytes().get(text.range()) {
            Some(bytes) => delimiters.each_word(bytes, |word| {
                spans.push(Span { start: text.start + word.start as u32, end: text.start + word.end as u32 });
            }),
            None => spans.push(Span::NULL),
        }
        ranges.push(first..spans.len() as u32);
    }
    let len = spans.len();
    let words = Column::Chararrays(Arc::new(Strings { buffer: texts.buffer.clone(), spans }));
    Factor { rows: Batch::new(len, vec![words]), ranges: Some(ranges), padding: 0 }
}

fn flatten(column: Column, len: usize, null_width: usize, spreads_maps: bool) -> Factor {
    match &column {
        Column::Tuples(tuples) => return Factor::one_each(Batch::clone(tuples)),
        Column::Bags(bags) => return Factor::of_bags(bags),
        Column::Numbers(_) | Column::Chararrays(_) | Column::Bytearrays(_) if null_width == 1 => {
            return Factor::one_each(Batch::new(len, vec![column]));
        }
        _ => {}
    }
    let mut rows = BatchBuilder::default();
    let mut ranges = Vec::with_capacity(len);
    for value in column.values(len).iter() {
        let start = rows.len() as u32;
        match value {
            Value::Tuple(tuple) => rows.push_row(tuple.iter().cloned()),
            Value::Bag(bag) => {
                for row in bag.rows() {
                    rows.push_row(row.iter().cloned());
                }
            }
            Value::Map(map) if spreads_maps => {
                for (key, value) in map.in_java_order() {
                    rows.push_row([Value::Chararray(key.clone()), value.clone()]);
                }
            }
            // See the conformance case reports/flatten-null-bag-shifts-columns.
            Value::Null => rows.push_row(std::iter::repeat_n(Value::Null, null_width)),
            other => rows.push_row([other.clone()]),
        }
        ranges.push(start..rows.len() as u32);
    }
    let ranges = ranges.iter().any(|range| range.len() != 1).then_some(ranges);
    Factor { rows: rows.finish(), ranges, padding: 0 }
}
