//! What an expression gives for a row in which some values are known to be null.

use snout_data::Value;
use snout_functions::Role;
use snout_plan::{Expr, ExprKind};

use crate::expressions::called;

/// Holds a test for the expressions that are known to be null.
#[derive(Clone, Copy)]
pub(super) struct KnownNulls<'k>(pub &'k dyn Fn(&Expr) -> bool);

impl KnownNulls<'_> {
    /// Whether an expression is null in every such row.
    pub(super) fn make_null(self, expr: &Expr) -> bool {
        if self.0(expr) {
            return true;
        }
        match &expr.kind {
            ExprKind::Constant(value) => *value == Value::Null,
            ExprKind::Cast(_)
            | ExprKind::Negate(_)
            | ExprKind::Not(_)
            | ExprKind::Lookup { .. }
            | ExprKind::Arithmetic { .. }
            | ExprKind::Compare { .. }
            | ExprKind::Matches { .. } => expr.operands().into_iter().any(|operand| self.make_null(operand)),
            ExprKind::Conditional { branches, otherwise } => {
                for (condition, then) in branches {
                    let truths = self.truths(condition);
                    if truths.may_hold && !self.make_null(then) {
                        return false;
                    }
                    if !truths.may_fail {
                        return true;
                    }
                }
                self.make_null(otherwise)
            }
            _ => matches!(called(expr), Some((Role::Concat, parts)) if parts.iter().any(|part| self.make_null(part))),
        }
    }

    /// Whether a FILTER by this condition drops every such row.
    pub(super) fn fail(self, condition: &Expr) -> bool {
        !self.truths(condition).may_hold
    }

    fn truths(self, condition: &Expr) -> Truths {
        match &condition.kind {
            ExprKind::IsNull(of) if self.make_null(of) => Truths { may_hold: true, may_fail: false },
            ExprKind::Not(of) => self.truths(of).negated(),
            ExprKind::And(operands) => Truths::of_all(operands.iter().map(|operand| self.truths(operand))),
            ExprKind::Or(operands) => {
                Truths::of_all(operands.iter().map(|operand| self.truths(operand).negated())).negated()
            }
            _ => {
                let has_value = !self.make_null(condition);
                Truths { may_hold: has_value, may_fail: has_value }
            }
        }
    }
}

/// The values that a condition may have. A null condition has neither.
#[derive(Clone, Copy)]
struct Truths {
    may_hold: bool,
    may_fail: bool,
}

impl Truths {
    fn negated(self) -> Truths {
        Truths { may_hold: self.may_fail, may_fail: self.may_hold }
    }

    fn of_all(operands: impl Iterator<Item = Truths>) -> Truths {
        let mut all = Truths { may_hold: true, may_fail: false };
        for operand in operands {
            all.may_hold &= operand.may_hold;
            all.may_fail |= operand.may_fail;
        }
        all
    }
}
