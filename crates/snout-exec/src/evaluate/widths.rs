//! Finds the rows in which FLATTEN gives another number of columns than the schema says.
//!
//! Pig joins the items of a GENERATE end to end, so the later columns move. See the conformance cases
//! `reports/flatten-short-tuple-shifts-columns` and `reports/flatten-null-bag-shifts-columns`.

use std::ops::Range;

use snout_data::Value;
use snout_data::batch::Batch;

use super::{Evaluator, Scope};
use crate::graph::{Expr, ExprOp};
use crate::mishap::{FlattenedWidth, Mishap, excerpt};
use crate::product::Factor;

/// The rows of a factor that go wrong in one way.
struct Misfits {
    count: usize,
    first_parent: usize,
    first_row: usize,
}

impl Evaluator<'_> {
    /// There is one factor for each item.
    pub(super) fn check_widths(&mut self, items: &[Expr], factors: &[Factor], scope: &Scope<'_>) {
        // The column at which the current item starts, as long as that is certain.
        let mut column = scope.is_outermost().then_some(0);
        for (index, item) in items.iter().enumerate() {
            let width = match item.kind {
                ExprOp::Flatten { width, .. } => width,
                ExprOp::Rest(_) => None,
                _ => Some(1),
            };
            let rows = &factors[index].rows;
            if let Some(expected) = width
                && (rows.is_ragged() || rows.columns().len() != expected)
            {
                self.report_misfits(factors, index, expected, column, scope);
            }
            column = column.zip(width).map(|(start, width)| start + width);
        }
    }

    fn report_misfits(
        &mut self,
        factors: &[Factor],
        index: usize,
        expected: usize,
        column: Option<usize>,
        scope: &Scope<'_>,
    ) {
        let (rows, is_last) = (&factors[index].rows, index + 1 == factors.len());
        let (mut tuples, mut nulls) = (None, None);
        for parent in 0..scope.len() {
            for row in rows_of(&factors[index], parent) {
                let width = rows.width(row);
                // In the last place nothing moves, and only a value beyond the schema is lost.
                if width == expected || (is_last && !has_values_from(rows, row, expected)) {
                    continue;
                }
                let copies = copies_of_row(factors, index, parent);
                if copies > 0 {
                    let misfits = if width == 1 && !has_values_from(rows, row, 0) { &mut nulls } else { &mut tuples };
                    let misfits = misfits.get_or_insert(Misfits { count: 0, first_parent: parent, first_row: row });
                    misfits.count = misfits.count.saturating_add(copies);
                }
            }
        }
        for (misfits, is_null) in [(tuples, false), (nulls, true)] {
            let Some(Misfits { count, first_parent, first_row }) = misfits else { continue };
            let tuple = (!is_null).then(|| excerpt(&Value::Tuple(rows.row(first_row).collect())));
            let width = FlattenedWidth { expected, found: rows.width(first_row), tuple, column, is_last };
            self.observe(Mishap::FlattenedWidth(width), count, scope.origin(first_parent));
        }
    }
}

/// How many generated rows hold one row of the factor at `index`.
fn copies_of_row(factors: &[Factor], index: usize, parent: usize) -> usize {
    let mut copies = 1usize;
    for (other_index, other) in factors.iter().enumerate() {
        if other_index != index {
            copies = copies.saturating_mul(rows_of(other, parent).len());
        }
    }
    copies
}

fn rows_of(factor: &Factor, parent: usize) -> Range<usize> {
    match &factor.ranges {
        Some(ranges) => ranges[parent].start as usize..ranges[parent].end as usize,
        None => parent..parent + 1,
    }
}

fn has_values_from(rows: &Batch, row: usize, first: usize) -> bool {
    let columns = rows.columns().get(first..rows.width(row)).unwrap_or_default();
    columns.iter().any(|column| !matches!(column.value(row), Value::Null))
}
