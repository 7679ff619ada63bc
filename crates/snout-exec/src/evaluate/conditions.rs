//! Conditions, which are true, false or null. An operand is computed only for the rows that it can still decide.

use rustc_hash::FxHashMap;
use snout_data::batch::{Cell, Column, ColumnBuilder};
use snout_data::{Comparison, Value, ValueError, compare_text};
use snout_functions::regex::{MatchesPattern, keeps_pattern_constant};

use super::{Evaluator, Scope, null_or_mismatch, numbers_of_one_kind};
use crate::fault::Result;
use crate::graph::{Expr, ExprOp};

/// Patterns that come from the data could otherwise fill the memory.
const MOST_PATTERNS: usize = 1024;

/// The compiled patterns of MATCHES. The same text can mean something else when it is a constant.
#[derive(Default)]
pub(super) struct Patterns {
    constant: FxHashMap<String, MatchesPattern>,
    computed: FxHashMap<String, MatchesPattern>,
}

type Truth = Option<bool>;

pub(crate) fn true_rows(truths: &[Truth]) -> Vec<u32> {
    rows_where(0..truths.len() as u32, truths, |truth| truth == Some(true))
}

/// The loop has no branch, since which rows pass cannot be predicted.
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
            ExprOp::Compare(operator) => {
                let (left, right) = (self.column(&operands[0], scope)?, self.column(&operands[1], scope)?);
                if let Some([left, right]) = numbers_of_one_kind(&left, &right, len) {
                    return Ok(left.compare(&right, |order| operator.holds(order)));
                }
                let (left, right) = (left.cells(len), right.cells(len));
                scope.map(|row| compare(operator, left.get(row), right.get(row)))
            }
            ExprOp::Matches => {
                let (texts, patterns) = (self.column(&operands[0], scope)?, self.column(&operands[1], scope)?);
                let (text, pattern) = (texts.cells(len), patterns.cells(len));
                let is_constant = is_folded(&operands[1], scope.locals);
                let truths = scope.map(|row| self.matches(text.get(row), pattern.get(row), is_constant))?;
                self.check_matches(&operands[1], &texts, &truths, scope);
                Ok(truths)
            }
            ExprOp::IsNull => Ok(match self.column(&operands[0], scope)? {
                Column::Tuples(_) | Column::Bags(_) => vec![Some(false); len],
                column => {
                    let cells = column.cells(len);
                    (0..len).map(|row| Some(cells.get(row).is_null())).collect()
                }
            }),
            ExprOp::Not => {
                Ok(self.test(&operands[0], scope)?.into_iter().map(|truth| truth.map(|truth| !truth)).collect())
            }
            ExprOp::And => self.connect(operands, false, scope),
            ExprOp::Or => self.connect(operands, true, scope),
            _ => {
                let column = self.column(expr, scope)?;
                let values = column.values(len);
                scope.map(|row| match &values[row] {
                    Value::Boolean(truth) => Ok(Some(*truth)),
                    other => null_or_mismatch(other, "boolean").and(Ok(None)),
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
        // For each row, its branch and its place among the rows of that branch. A null condition leads to the first.
        let mut sources = vec![(0, 0); scope.len()];
        let mut branches = vec![(Column::NULL, 1)];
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
            for (&row, place) in chosen.iter().zip(0u32..) {
                sources[row as usize] = (branches.len() as u32, place);
            }
            branches.push((values, chosen.len()));
        }
        let branches: Vec<_> = branches.iter().map(|(values, len)| values.cells(*len)).collect();
        let mut results = ColumnBuilder::default();
        for (branch, place) in sources {
            results.push_cell(branches[branch as usize].get(place as usize));
        }
        Ok(results.finish())
    }

    fn matches(&mut self, text: Cell<'_>, pattern: Cell<'_>, is_constant: bool) -> Result<Truth> {
        let (Cell::Chararray(text), Cell::Chararray(pattern)) = (text, pattern) else {
            let odd = if matches!(text, Cell::Chararray(_)) { pattern } else { text };
            return null_or_mismatch(&odd.to_value(), "chararray").and(Ok(None));
        };
        let compiled = if is_constant { &mut self.patterns.constant } else { &mut self.patterns.computed };
        if let Some(known) = compiled.get(pattern) {
            return Ok(Some(known.matches(text)?));
        }
        if compiled.len() == MOST_PATTERNS {
            compiled.clear();
        }
        let new = compiled.entry(pattern.to_owned()).or_insert(MatchesPattern::new(pattern, is_constant)?);
        Ok(Some(new.matches(text)?))
    }
}

/// Whether Pig turns an expression into a constant before the job starts. See its class ConstantCalculator, and the
/// conformance case matches/which-patterns-are-constant.
fn is_folded(expr: &Expr, locals: &[Expr]) -> bool {
    let has_constant_operands = || expr.operands.iter().all(|operand| is_folded(operand, locals));
    match &expr.kind {
        ExprOp::Local(index) => is_folded(&locals[*index], locals),
        ExprOp::Column(_) | ExprOp::Rest(_) | ExprOp::Scalar { .. } | ExprOp::Hosted(_) => false,
        ExprOp::Call(call) => keeps_pattern_constant(call.function) && has_constant_operands(),
        _ => has_constant_operands(),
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
