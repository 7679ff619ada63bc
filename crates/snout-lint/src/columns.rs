//! Where a column's values come from.

use snout_analysis::{Column, Flow};
use snout_functions::storage::StorageFacts;
use snout_plan::{Expr, NodeId, Operator};

use crate::context::Context;
use crate::walk::ExprScope;

/// How many nodes a rule looks through, so that a long script costs no more for each statement than a short one.
pub(crate) const REACH: usize = 50;

impl<'a> Context<'a> {
    /// The input's column that an expression copies or casts. With a `path`, the field at that path inside it.
    pub(crate) fn column(&self, scope: &ExprScope<'_>, expr: &Expr, path: &[usize]) -> Option<Column> {
        only_copy(self.analysis.sources_of(scope.node, scope.input?, expr, path))
    }

    /// The column, and then each earlier column that it is a copy or cast of.
    pub(crate) fn history(&self, column: Column) -> impl Iterator<Item = Column> {
        std::iter::successors(Some(column), |column| only_copy(self.analysis.sources(column))).take(REACH)
    }

    /// The column of a LOAD that an expression copies or casts, and the facts about the loader.
    pub(crate) fn loaded(&self, scope: &ExprScope<'_>, expr: &Expr) -> Option<(Column, StorageFacts<'a>)> {
        let origin = self.history(self.column(scope, expr, &[])?).last()?;
        let Operator::Load(load) = self.analysis.operator(origin.node)? else { return None };
        Some((origin, load.loader.facts()))
    }

    /// The outer JOIN that fills a column with nulls, unless a later FILTER has looked at that side of the JOIN.
    pub(crate) fn outer_join_of(&self, column: Column) -> Option<NodeId> {
        let mut history = self.history(column).peekable();
        let mut filters = Vec::new();
        while let Some(Column { node, .. }) = history.next() {
            match self.analysis.operator(node)? {
                Operator::Filter(condition) => filters.push((node, condition)),
                Operator::Join { inputs, .. } => {
                    let side = history.peek()?.node;
                    let index = self.analysis.inputs(node).position(|input| input == side)?;
                    if inputs.get(index)?.required {
                        continue;
                    }
                    let is_filtered = filters.iter().any(|(filter, test)| self.reads_from(*filter, test, side));
                    return (!is_filtered).then_some(node);
                }
                _ => {}
            }
        }
        None
    }

    /// Whether a FILTER's condition reads a column that comes from a relation.
    fn reads_from(&self, filter: NodeId, condition: &Expr, relation: NodeId) -> bool {
        let Some(input) = self.analysis.inputs(filter).next() else { return false };
        for (column, _) in self.analysis.sources_of(filter, input, condition, &[]) {
            if self.history(column).any(|earlier| earlier.node == relation) {
                return true;
            }
        }
        false
    }
}

fn only_copy(mut sources: Vec<(Column, Flow)>) -> Option<Column> {
    let (column, flow) = sources.pop()?;
    (sources.is_empty() && flow != Flow::Computed).then_some(column)
}
