//! Finds the parts of a condition that decided it for one row.
//!
//! The plan's expression says where each part is written, and the executor's, which has the same shape, computes it.
//! A part that calls the user's code or RANDOM is not computed again, since that could change the rest of the run.

use snout_data::batch::{Batch, Column};
use snout_plan::{self as plan, ExprForm, ExprKind, TextRange};

use super::Cause;
use super::journal::cell_text;
use crate::evaluate::{Evaluator, Scope};
use crate::graph::Expr;

/// One expression in both of its forms.
#[derive(Clone, Copy)]
pub(super) struct Paired<'e> {
    pub written: &'e plan::Expr,
    pub lowered: &'e Expr,
}

impl<'e> Paired<'e> {
    /// A constant that has been folded has none.
    pub(super) fn operands(self) -> Vec<Paired<'e>> {
        let pairs = self.written.operands().into_iter().zip(&self.lowered.operands);
        pairs.map(|(written, lowered)| Paired { written, lowered }).collect()
    }
}

/// `row` is a batch of one row, for which the condition gave `truth`.
pub(super) fn causes(
    evaluator: &mut Evaluator<'_>,
    condition: Paired<'_>,
    row: &Batch,
    truth: Option<bool>,
) -> Vec<Cause> {
    let mut search = CauseSearch { evaluator, scope: Scope::new(row, &[]), causes: Vec::new() };
    search.blame(condition, truth);
    search.causes
}

struct CauseSearch<'a, 'r> {
    evaluator: &'a mut Evaluator<'r>,
    scope: Scope<'a>,
    causes: Vec<Cause>,
}

impl CauseSearch<'_, '_> {
    fn blame(&mut self, part: Paired<'_>, truth: Option<bool>) {
        let decisive = match (&part.written.kind, part.written.form) {
            (_, ExprForm::In | ExprForm::IsNotNull) => return self.add_cause(part, truth),
            (ExprKind::Not(_), _) => return self.blame(part.operands()[0], truth.map(|truth| !truth)),
            (ExprKind::And(_), _) => false,
            (ExprKind::Or(_), _) => true,
            _ => return self.add_cause(part, truth),
        };
        if truth == Some(!decisive) {
            for operand in part.operands() {
                self.blame(operand, truth);
            }
            return;
        }
        let (mut culprits, mut untested) = (Vec::new(), Vec::new());
        for operand in part.operands() {
            match self.test(operand.lowered) {
                Some(own) if own == truth => culprits.push(operand),
                Some(_) => {}
                None => untested.push(operand),
            }
        }
        if culprits.is_empty() {
            let [only] = untested[..] else { return self.add_cause(part, truth) };
            culprits.push(only);
        }
        for culprit in culprits {
            self.blame(culprit, truth);
        }
    }

    /// Returns `None` also for a part that fails, as one may that the run has skipped.
    fn test(&mut self, part: &Expr) -> Option<Option<bool>> {
        if !part.is_repeatable() {
            return None;
        }
        self.evaluator.test(part, &self.scope).ok()?.pop()
    }

    fn value(&mut self, part: &Expr) -> Option<Column> {
        if !part.is_repeatable() || part.is_rest() {
            return None;
        }
        Some(self.evaluator.list(std::slice::from_ref(part), &self.scope).ok()?.column(0))
    }

    fn add_cause(&mut self, part: Paired<'_>, truth: Option<bool>) {
        let mut tested = part;
        if matches!(part.written.form, ExprForm::In | ExprForm::IsNotNull) {
            tested = part.operands()[0];
        }
        let mut values = Vec::new();
        for operand in tested.operands() {
            self.add_values(operand, true, &mut values);
        }
        self.causes.push(Cause { range: part.written.range, truth, values });
    }

    /// Adds the value of an operand, and those of the columns that it is computed from.
    fn add_values(&mut self, part: Paired<'_>, is_operand: bool, values: &mut Vec<(TextRange, String)>) {
        if part.written.find(&reads_data).is_none() {
            return;
        }
        if let (ExprForm::ImplicitCast, [inner]) = (part.written.form, &part.operands()[..]) {
            if let (Some(before), Some(after)) = (self.value(inner.lowered), self.value(part.lowered))
                && after.value(0).is_null()
                && !before.value(0).is_null()
            {
                let text = format!("{}, which cannot be read as {}", cell_text(&before, 0), part.written.ty.keyword());
                return values.push((inner.written.range, text));
            }
            return self.add_values(*inner, is_operand, values);
        }
        let is_field = matches!(part.written.kind, ExprKind::Project { .. } | ExprKind::Lookup { .. });
        if (is_operand || is_field || reads_data(part.written))
            && let Some(value) = self.value(part.lowered)
        {
            values.push((part.written.range, cell_text(&value, 0)));
        }
        if !is_field && !matches!(part.written.kind, ExprKind::Nested(_)) {
            for operand in part.operands() {
                self.add_values(operand, false, values);
            }
        }
    }
}

fn reads_data(expr: &plan::Expr) -> bool {
    matches!(expr.kind, ExprKind::Column(_) | ExprKind::Local(_) | ExprKind::Scalar { .. })
}
