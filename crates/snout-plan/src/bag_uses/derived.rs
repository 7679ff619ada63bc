//! Bags that a nested block derives from a group's bag, and that can be computed from the group's input instead.

use std::collections::BTreeSet;

use super::GroupBag;
use crate::{Class, Expr, ExprKind, Item, Nested};

/// A group's bag after some steps. Without steps it is the bag itself.
#[derive(Clone, Debug)]
pub struct DerivedBag<'p> {
    pub source: GroupBag,
    /// In the order in which they apply.
    pub steps: Vec<BagStep<'p>>,
}

/// One step of a [`DerivedBag`].
///
/// Its expressions are over one tuple of the step before. They may read the reader's scalars, but no nested alias,
/// and they call only deterministic functions that come with Pig. So they can be computed early, and more than once.
#[derive(Clone, Copy, Debug)]
pub enum BagStep<'p> {
    Filter(&'p Expr),
    Project(&'p [usize]),
    /// A nested FOREACH. Each item gives exactly one field.
    Generate(&'p [Item]),
    /// Within one reader, the steps that have the same `id` are the same DISTINCT of the script.
    Distinct {
        id: usize,
    },
}

impl DerivedBag<'_> {
    /// The columns of the group's input from which one field of this bag's tuples is computed.
    pub fn columns_behind(&self, field: usize) -> BTreeSet<usize> {
        let mut fields = BTreeSet::from([field]);
        for step in self.steps.iter().rev() {
            let mut earlier = BTreeSet::new();
            for &field in &fields {
                match step {
                    BagStep::Filter(_) | BagStep::Distinct { .. } => _ = earlier.insert(field),
                    BagStep::Project(columns) => earlier.extend(columns.get(field)),
                    BagStep::Generate(items) => {
                        if let Some(item) = items.get(field) {
                            add_columns_read(&item.value, &mut earlier);
                        }
                    }
                }
            }
            fields = earlier;
        }
        fields
    }
}

fn add_columns_read(expr: &Expr, columns: &mut BTreeSet<usize>) {
    if let ExprKind::Column(index) = expr.kind {
        columns.insert(index);
    }
    let mut operands = expr.operands();
    operands.truncate(operands_over_same_row(expr));
    for operand in operands {
        add_columns_read(operand, columns);
    }
}

/// How many of an expression's first operands are over its own row. The others are over the tuples of a bag.
pub(super) fn operands_over_same_row(expr: &Expr) -> usize {
    let ExprKind::Nested(nested) = &expr.kind else { return usize::MAX };
    match **nested {
        Nested::Filter { .. } | Nested::Order { .. } | Nested::Foreach { .. } => 1,
        Nested::Distinct(_) | Nested::Limit { .. } | Nested::Cross(_) => usize::MAX,
    }
}

/// Whether an expression over a bag's tuple may be part of a [`BagStep`].
pub(super) fn can_be_computed_early(expr: &Expr) -> bool {
    expr.find(&is_tied_to_its_block).is_none()
}

fn is_tied_to_its_block(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Local(_) | ExprKind::ColumnsFrom(_) | ExprKind::Unchecked(_) => true,
        ExprKind::Call(call) => !matches!(call.function, Class::Bundled(function) if function.is_deterministic()),
        _ => false,
    }
}
