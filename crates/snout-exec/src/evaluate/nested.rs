//! The operators of a nested block, each applied to all the bags of a batch at once.

use std::ops::Range;

use snout_data::Value;
use snout_data::batch::{Bags, BatchBuilder, Column};

use super::{Evaluator, Scope, null_or_mismatch};
use crate::encoding::{KeyForm, Keys};
use crate::fault::{Fault, Result};
use crate::graph::{Expr, ExprOp};
use crate::product::{Factor, Product};
use crate::sort::{STARTS_GROUP, SortEntry, sort_entries};

impl Evaluator<'_> {
    pub(super) fn nested(&mut self, expr: &Expr, scope: &Scope<'_>) -> Result<Bags> {
        if let Some(bag) = self.nested_in_pigs_order(expr, scope)? {
            return Ok(bag);
        }
        let bags = self.bags(&expr.operands[0], scope)?;
        self.apply_nested(expr, &bags, scope)
    }

    /// `bags` takes the place of the operator's first operand.
    pub(super) fn apply_nested(&mut self, expr: &Expr, bags: &Bags, scope: &Scope<'_>) -> Result<Bags> {
        let (others, inside) = (&expr.operands[1..], scope.inside(bags));
        let memory = &self.context.memory;
        match &expr.kind {
            ExprOp::Filter => {
                let truths = self.test(&others[0], &inside)?;
                Ok(bags.rearranged(bags.ranges().map(|rows| rows.filter(|&row| truths[row as usize] == Some(true)))))
            }
            ExprOp::Order(descending) => {
                let form = KeyForm { descending, ..KeyForm::default() };
                Ok(sorted(bags, &Keys::new(&self.list(others, &inside)?, form, 0), false))
            }
            ExprOp::Distinct => {
                Ok(sorted(bags, &Keys::new(&bags.rows, KeyForm { with_width: true, ..KeyForm::default() }, 0), true))
            }
            ExprOp::Limit => {
                let counts = self.column(&others[0], scope)?;
                let counts = scope.map(|row| row_count(&counts.value(row)))?;
                Ok(bags.rearranged(bags.ranges().zip(counts).map(|(rows, count)| rows.take(count))))
            }
            ExprOp::Foreach => {
                let product = Product::new(bags.rows.len(), self.generate(others, &inside)?);
                let of_each_row = product.into_bags(false, memory)?;
                let offsets: Vec<u32> = bags.offsets.iter().map(|&row| of_each_row.offsets[row as usize]).collect();
                Ok(Bags { offsets: offsets.into(), rows: of_each_row.rows })
            }
            _ => {
                let mut factors = vec![Factor::of_bags(bags)];
                for other in others {
                    factors.push(Factor::of_bags(&self.bags(other, scope)?));
                }
                Product::new(scope.len(), factors).into_bags(true, memory)
            }
        }
    }

    /// A nested operator takes a null bag as an empty one. See the conformance case
    /// row-order/nested-operators-on-a-null-bag.
    pub(crate) fn bags(&mut self, expr: &Expr, scope: &Scope<'_>) -> Result<Bags> {
        let column = self.column(expr, scope)?;
        if let Column::Bags(bags) = &column {
            return Ok(Bags::clone(bags));
        }
        let (values, mut rows) = (column.values(scope.len()), BatchBuilder::default());
        let mut offsets = scope.map(|row| {
            match &values[row] {
                Value::Bag(bag) => {
                    for tuple in bag.rows() {
                        rows.push_row(tuple.iter().cloned());
                    }
                }
                Value::Tuple(tuple) => rows.push_row(tuple.iter().cloned()),
                other => drop(null_or_mismatch(other, "bag")?),
            }
            Ok::<_, Fault>(rows.len() as u32)
        })?;
        offsets.insert(0, 0);
        Ok(Bags { offsets: offsets.into(), rows: rows.finish() })
    }
}

/// The count of a LIMIT.
pub(crate) fn row_count(count: &Value) -> Result<usize> {
    let count = match count {
        Value::Long(count) => *count,
        Value::Int(count) => i64::from(*count),
        other => return Err(Fault::new(format!("the count of a LIMIT is {}, not a long", other.type_name()))),
    };
    count.try_into().map_err(|_| Fault::new(format!("the count of a LIMIT is {count}, which is negative")))
}

/// Sorts each bag, leaving ties in their order or keeping only the first of them.
fn sorted(bags: &Bags, keys: &Keys, distinct: bool) -> Bags {
    let mut entries: Vec<SortEntry> = (0..keys.len()).map(|row| SortEntry::new(keys.get(row), row as u64)).collect();
    let indices = |rows: Range<u32>| rows.start as usize..rows.end as usize;
    for rows in bags.ranges() {
        sort_entries(&mut entries[indices(rows)], keys, false);
    }
    let kept = |entry: &&SortEntry| !distinct || entry.window == STARTS_GROUP;
    bags.rearranged(
        bags.ranges().map(|rows| entries[indices(rows)].iter().filter(kept).map(|entry| entry.place as u32)),
    )
}
