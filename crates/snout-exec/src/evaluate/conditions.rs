//! Conditions, which are true, false or null. An operand is computed only for the rows that it can still decide.

use snout_data::batch::{Cell, Column};
use snout_data::{Comparison, Value, ValueError, compare_text};
use snout_functions::regex::JavaRegex;

use super::{Evaluator, Scope, null_or_mismatch};
use crate::fault::Result;
use crate::graph::{Expr, Kind};

/// Patterns that come from the data could otherwise fill the memory.
const MOST_PATTERNS: usize = 1024;

pub(super) type Patterns = rustc_hash::FxHashMap<String, JavaRegex>;

type Truth = Option<bool>;

pub(crate) fn true_rows(truths: &[Truth]) -> Vec<u32> {
    rows_where(0..truths.len() as u32, truths, |truth| truth == Some(true))
}

/// It has no branch, since which rows pass cannot be predicted.
fn rows_where(rows: impl Iterator<Item = u32>, truths: &[Truth], keep: impl Fn(Truth) -> bool) -> Vec<u32> {
    let (mut kept, mut count) = (vec![0; truths.len()], 0);
    for (row, &truth) in rows.zip(truths) {
        kept[count] = row;
        count += usize::from(keep(truth));
    }
    kept.truncate(count);
    kept
}

impl Evaluator<'_> {
    pub(crate) fn test(&mut self, expr: &Expr, scope: &Scope<'_>) -> Result<Vec<Truth>> {
        let (operands, len) = (&expr.operands[..], scope.len());
        match expr.kind {
            Kind::Compare(operator) => {
                let (left, right) = (self.column(&operands[0], scope)?, self.column(&operands[1], scope)?);
                if let (Column::Values(left), Column::Constant(right)) = (&left, &right) {
                    return scope.map(|row| operator.apply(&left[row], right));
                }
                let (left, right) = (left.cells(len), right.cells(len));
                scope.map(|row| compare(operator, left.get(row), right.get(row)))
            }
            Kind::Matches => {
                let (text, pattern) = (self.column(&operands[0], scope)?, self.column(&operands[1], scope)?);
                let (text, pattern) = (text.cells(len), pattern.cells(len));
                scope.map(|row| self.matches(text.get(row), pattern.get(row)))
            }
            Kind::IsNull => Ok(match self.column(&operands[0], scope)? {
                Column::Tuples(_) | Column::Bags(_) => vec![Some(false); len],
                column => {
                    let cells = column.cells(len);
                    (0..len).map(|row| Some(cells.get(row).is_null())).collect()
                }
            }),
            Kind::Not => {
                Ok(self.test(&operands[0], scope)?.into_iter().map(|truth| truth.map(|truth| !truth)).collect())
            }
            Kind::And => self.connect(operands, false, scope),
            Kind::Or => self.connect(operands, true, scope),
            _ => {
                let column = self.column(expr, scope)?;
                let values = column.values(len);
                scope.map(|row| match &values[row] {
                    Value::Boolean(truth) => Ok(Some(*truth)),
                    other => null_or_mismatch(other, "boolean").map(|_| None),
                })
            }
        }
    }

    /// AND, where false is `decisive`, or OR, where true is.
    fn connect(&mut self, operands: &[Expr], decisive: bool, scope: &Scope<'_>) -> Result<Vec<Truth>> {
        let undecided = |truth| truth != Some(decisive);
        let mut results = self.test(&operands[0], scope)?;
        let mut open = rows_where(0.., &results, undecided);
        for operand in &operands[1..] {
            let truths = self.test(operand, &scope.select(&open))?;
            for (&row, &truth) in open.iter().zip(&truths) {
                let result = &mut results[row as usize];
                *result = if truth == Some(!decisive) { *result } else { truth };
            }
            open = rows_where(open.into_iter(), &truths, undecided);
        }
        Ok(results)
    }

    pub(super) fn conditional(&mut self, operands: &[Expr], scope: &Scope<'_>) -> Result<Column> {
        let mut results = vec![Value::Null; scope.len()];
        let mut open: Vec<u32> = (0..scope.len() as u32).collect();
        for branch in operands.chunks(2) {
            let chosen = if let [condition, _] = branch {
                let truths = self.test(condition, &scope.select(&open))?;
                let chosen = rows_where(open.iter().copied(), &truths, |truth| truth == Some(true));
                open = rows_where(open.into_iter(), &truths, |truth| truth == Some(false));
                chosen
            } else {
                std::mem::take(&mut open)
            };
            let values = self.column(&branch[branch.len() - 1], &scope.select(&chosen))?;
            if chosen.len() == scope.len() {
                return Ok(values);
            }
            chosen.iter().enumerate().for_each(|(index, &row)| results[row as usize] = values.value(index));
        }
        Ok(results.into())
    }

    fn matches(&mut self, text: Cell<'_>, pattern: Cell<'_>) -> Result<Truth> {
        let (Cell::Chararray(text), Cell::Chararray(pattern)) = (text, pattern) else {
            let odd = if matches!(text, Cell::Chararray(_)) { pattern } else { text };
            return null_or_mismatch(&odd.to_value(), "chararray").map(|_| None);
        };
        if let Some(regex) = self.patterns.get(pattern) {
            return Ok(Some(regex.matches_whole(text)?));
        }
        if self.patterns.len() == MOST_PATTERNS {
            self.patterns.clear();
        }
        let regex = self.patterns.entry(pattern.to_owned()).or_insert(JavaRegex::new(pattern)?);
        Ok(Some(regex.matches_whole(text)?))
    }
}

#[inline]
fn compare(operator: Comparison, left: Cell<'_>, right: Cell<'_>) -> Result<Truth, ValueError> {
    match (left, right) {
        (Cell::Chararray(left), Cell::Chararray(right)) => Ok(Some(match operator {
            Comparison::Equal => left == right,
            Comparison::NotEqual => left != right,
            _ => operator.holds(compare_text(left, right)),
        })),
        (Cell::Other(left), Cell::Other(right)) => operator.apply(left, right),
        _ => operator.apply(&left.to_value(), &right.to_value()),
    }
}
