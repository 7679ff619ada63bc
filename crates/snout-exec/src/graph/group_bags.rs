//! What the plan's analysis of bags has found, in the executor's own expressions.
//!
//! Lowering attaches these to aggregate calls, so the facts stay with a call wherever the optimiser moves it.

use std::sync::Arc;

use snout_plan::{BagStep, DerivedBag};

use super::lower_expression::Lowering;
use super::{Call, Expr, ExprOp};

/// A [`DerivedBag`] whose expressions depend on nothing but one tuple.
pub(crate) struct GroupRows {
    /// Which input of the GROUP the tuples come from.
    pub input: usize,
    pub changes: Vec<RowChange>,
}

/// A lowered [`BagStep`].
pub(crate) enum RowChange {
    Filter(Expr),
    Generate(Vec<Expr>),
    Distinct { id: usize },
}

impl GroupRows {
    /// Returns `None` if a step reads a scalar or calls Java, which the executor does only where the script says so.
    pub(super) fn lower(derived: &DerivedBag<'_>, lowering: Lowering<'_>) -> Option<GroupRows> {
        // The calls are registered when the bag itself is lowered.
        let lowering = Lowering { schema: None, hosted: &Default::default(), ..lowering };
        let mut changes = Vec::new();
        for bag_step in &derived.steps {
            let change = match *bag_step {
                BagStep::Filter(condition) => RowChange::Filter(lowering.expression(condition).ok()?),
                BagStep::Project(columns) => RowChange::Generate(columns.iter().copied().map(Expr::column).collect()),
                BagStep::Generate(items) => RowChange::Generate(lowering.items(items).ok()?),
                BagStep::Distinct { id } => RowChange::Distinct { id },
            };
            if !change.expressions().iter().all(Expr::is_movable) {
                return None;
            }
            changes.push(change);
        }
        Some(GroupRows { input: derived.source.input, changes })
    }

    /// Whether each tuple comes from one row by itself, so that the bag can be computed a part at a time.
    pub(crate) fn is_row_by_row(&self) -> bool {
        !self.changes.iter().any(|change| matches!(change, RowChange::Distinct { .. }))
    }

    /// The bag as an expression over a row of the GROUP, without nested aliases.
    pub(crate) fn to_expr(&self) -> Expr {
        let mut bag = Expr::column(1 + self.input);
        for change in &self.changes {
            let op = match change {
                RowChange::Filter(_) => ExprOp::Filter,
                RowChange::Generate(_) => ExprOp::Foreach,
                RowChange::Distinct { .. } => ExprOp::Distinct,
            };
            bag = op.of([bag]);
            bag.operands.extend_from_slice(change.expressions());
        }
        bag
    }
}

impl RowChange {
    fn expressions(&self) -> &[Expr] {
        match self {
            RowChange::Filter(condition) => std::slice::from_ref(condition),
            RowChange::Generate(items) => items,
            RowChange::Distinct { .. } => &[],
        }
    }
}

impl ExprOp {
    /// Whether this is an aggregate or a FLATTEN that can take a group's bag in parts.
    pub(crate) fn reads_group_rows(&self) -> bool {
        match self {
            ExprOp::Call(call) => call.group_rows.is_some(),
            ExprOp::Flatten { group_input, .. } => group_input.is_some(),
            _ => false,
        }
    }

    /// Makes the optimiser leave the bag as the script computes it.
    pub(crate) fn forget_group_rows(&mut self) {
        match self {
            ExprOp::Call(call) => *call = Arc::new(Call { group_rows: None, ..Call::clone(call) }),
            ExprOp::Flatten { group_input, .. } => *group_input = None,
            _ => {}
        }
    }
}
