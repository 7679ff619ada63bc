//! What the statements before tell of a column's values and a relation's rows.

use snout_analysis::{Column, Flow};
use snout_data::{Field, Type};
use snout_plan::{Class, Expr, ExprKind, Load, Nested, NodeId, Operator};

use crate::context::{Context, Site};
use crate::expressions::{called, conjuncts, constant, constant_number, uncast};

/// How far back a question looks, so that a long script costs no more for each statement than a short one.
pub(crate) const REACH: usize = 50;

impl<'a> Context<'a> {
    /// The one column of the input that an expression is, or that is at `path` inside it.
    pub(crate) fn column(&self, site: &Site<'_>, expr: &Expr, path: &[usize]) -> Option<Column> {
        only_copy(self.analysis.sources_of(site.node, site.input?, expr, path))
    }

    /// The column, and the columns before it that it is a copy or cast of.
    pub(crate) fn history(&self, column: Column) -> impl Iterator<Item = Column> {
        std::iter::successors(Some(column), |column| only_copy(self.analysis.sources(column))).take(REACH)
    }

    pub(crate) fn field(&self, column: &Column) -> Option<&'a Field> {
        self.analysis.field(column)
    }

    /// The LOAD that an expression's value comes straight from, and its loader's name.
    pub(crate) fn loaded(&self, site: &Site<'_>, expr: &Expr) -> Option<(Column, &'static str)> {
        let first = self.history(self.column(site, expr, &[])?).last()?;
        let Operator::Load(Load { loader, .. }) = self.analysis.operator(first.node)? else { return None };
        let Class::Bundled(loader) = loader.class else { return None };
        Some((first, loader.simple_name()))
    }

    pub(crate) fn may_follow_outer_join(&self, node: NodeId) -> bool {
        self.first_outer_join.is_some_and(|first| first < node)
    }

    /// The outer JOIN that fills a column with nulls, unless a FILTER since then has looked at that side.
    pub(crate) fn outer_join_of(&self, column: Column) -> Option<NodeId> {
        let mut history = self.history(column).peekable();
        let mut filters = Vec::new();
        while let Some(column) = history.next() {
            match self.analysis.operator(column.node)? {
                Operator::Filter(condition) => filters.push((column.node, condition)),
                Operator::Join { inputs, .. } => {
                    let side = history.peek()?.node;
                    let (_, keyed) = self.analysis.inputs(column.node).zip(inputs).find(|(input, _)| *input == side)?;
                    if !keyed.required {
                        let is_guarded =
                            filters.iter().any(|(filter, condition)| self.reads_from(*filter, condition, side));
                        return (!is_guarded).then_some(column.node);
                    }
                }
                _ => {}
            }
        }
        None
    }

    /// Whether a FILTER's condition reads a column that comes from a relation.
    fn reads_from(&self, filter: NodeId, condition: &Expr, relation: NodeId) -> bool {
        let sources =
            self.analysis.inputs(filter).flat_map(|input| self.analysis.sources_of(filter, input, condition, &[]));
        sources.flat_map(|(column, _)| self.history(column)).any(|column| column.node == relation)
    }

    /// Whether a relation surely has at most one row. `None` where it depends on what we cannot see.
    pub(crate) fn has_one_row(&self, node: NodeId) -> Option<bool> {
        self.has_one_row_within(node, &mut { REACH })
    }

    fn has_one_row_within(&self, node: NodeId, steps: &mut usize) -> Option<bool> {
        *steps = steps.checked_sub(1)?;
        let is_one = match self.analysis.operator(node)? {
            // A file of one column that is read as a scalar is a total that an earlier job stored.
            Operator::Load(_) if self.analysis.schema(node).is_some_and(|row| row.len() == 1) => return None,
            Operator::Load(_) | Operator::Union => return Some(false),
            Operator::Unchecked(_) | Operator::Stream(_) | Operator::Native { .. } => return None,
            Operator::Group(inputs) => inputs.iter().flat_map(|input| &input.keys).all(|key| constant(key).is_some()),
            Operator::Limit(count) => constant_number(count)? <= 1.0,
            Operator::Filter(condition) => self.picks_one_group(node, condition),
            Operator::Foreach(foreach) => {
                for item in foreach.items.iter().filter(|item| item.flatten) {
                    if item.value.ty.unseen_cause().is_some() {
                        return None;
                    }
                    if matches!(item.value.ty, Type::Bag(_) | Type::Map(_))
                        && !has_one_tuple(&item.value, &foreach.locals)
                    {
                        return Some(false);
                    }
                }
                false
            }
            _ => false,
        };
        if is_one {
            return Some(true);
        }
        self.analysis.inputs(node).try_fold(true, |all, input| Some(all && self.has_one_row_within(input, steps)?))
    }

    /// Whether a FILTER asks for one value of a GROUP's only key, or of a row number.
    fn picks_one_group(&self, filter: NodeId, condition: &Expr) -> bool {
        let site = Site::new(filter, self.analysis.inputs(filter).next());
        let is_unique = |column: Column| match self.analysis.operator(column.node) {
            Some(Operator::Group(_)) => column.path == [0],
            Some(Operator::Rank { keys, .. }) => keys.is_empty() && column.path == [0],
            _ => false,
        };
        conjuncts(condition).into_iter().any(|test| {
            let ExprKind::Compare { operator: snout_data::Comparison::Equal, left, right } = &test.kind else {
                return false;
            };
            let is_fixed = |side: &Expr| {
                constant(side).is_some()
                    || matches!(uncast(side).kind, ExprKind::Scalar { .. } | ExprKind::Unchecked(_))
            };
            let key = [(left, right), (right, left)].into_iter().find(|(_, other)| is_fixed(other));
            key.and_then(|(key, _)| self.column(&site, key, &[])).is_some_and(|key| self.history(key).any(is_unique))
        })
    }
}

fn only_copy(mut sources: Vec<(Column, Flow)>) -> Option<Column> {
    let (column, flow) = sources.pop()?;
    (sources.is_empty() && flow != Flow::Computed).then_some(column)
}

fn has_one_tuple(bag: &Expr, locals: &[Expr]) -> bool {
    let is_one = |count: &Expr| constant_number(count) == Some(1.0);
    match &bag.kind {
        ExprKind::Local(index) => has_one_tuple(&locals[*index], locals),
        ExprKind::Project { of, .. } => has_one_tuple(of, locals),
        ExprKind::Nested(nested) => matches!(&**nested, Nested::Limit { count, .. } if is_one(count)),
        _ => matches!(called(bag), Some(("TOP", [count, ..])) if is_one(count)),
    }
}
