//! Expressions.

use snout_plan::Expr;

use crate::Blocker;
use crate::context::Context;
use crate::finding::{Refusal, Result};
use crate::python::Py;
use crate::scope::Scope;

/// A Spark `Column` of the expression's type.
pub(crate) fn translate(cx: &mut Context<'_>, scope: &Scope, expr: &Expr) -> Result<Py> {
    if let Some(code) = scope.resolve(cx, expr)? {
        return Ok(code);
    }
    Err(Refusal::of(Blocker::Feature("this expression")).at(expr.range))
}
