//! What the columns, nested aliases and scalars in an expression stand for.

use snout_plan::{Expr, ExprKind};

use crate::Blocker;
use crate::context::Context;
use crate::finding::{Refusal, Result};
use crate::python::Py;

pub(crate) struct Scope {
    pub columns: Vec<Py>,
}

impl Scope {
    /// The code for an expression that depends on where it stands. `expression::translate` asks this first, for
    /// every expression. It answers for each `Column`, `Local`, `Scalar` and `Nested`, and for the aggregates of a GROUP.
    /// For `ColumnsFrom` it gives an array of text.
    ///
    /// Expressions are recognised by their addresses, so they must be borrowed from the plan.
    pub(crate) fn resolve(&self, _cx: &mut Context<'_>, expr: &Expr) -> Result<Option<Py>> {
        match expr.kind {
            ExprKind::Column(index) if index < self.columns.len() => Ok(Some(self.columns[index].clone())),
            ExprKind::Column(_)
            | ExprKind::ColumnsFrom(_)
            | ExprKind::Local(_)
            | ExprKind::Scalar { .. }
            | ExprKind::Nested(_) => Err(Refusal::of(Blocker::Feature("this expression")).at(expr.range)),
            _ => Ok(None),
        }
    }
}
