//! The columns that a job needs of each relation, as Pig's class ColumnPruneHelper counts them.

use rustc_hash::{FxHashMap, FxHashSet};
use snout_analysis::Analysis;
use snout_data::Type;
use snout_plan::{Expr, ExprKind, Foreach, Nested, NodeId, Operator};

use super::bug::Optimisation;
use super::jobs::Job;

pub(super) struct Usage {
    needed: FxHashMap<NodeId, Vec<bool>>,
    /// Pig leaves out the other columns only if some LOAD has one.
    pub is_pruned: bool,
}

impl Usage {
    /// `None` unless every relation of the job has a schema that snout can see.
    pub(super) fn of(analysis: &Analysis, job: &Job) -> Option<Usage> {
        let mut nodes = analysis.upstream(&job.outputs);
        nodes.sort();
        let mut usage = Usage { needed: FxHashMap::default(), is_pruned: false };
        for &node in &nodes {
            let width = match analysis.operator(node)? {
                Operator::Store(_) => 0,
                _ => analysis.schema(node).filter(|schema| schema.unseen_columns().is_none())?.len(),
            };
            usage.needed.insert(node, vec![false; width]);
        }
        for &output in &job.outputs {
            usage.need_all(output);
        }
        for &node in nodes.iter().rev() {
            usage.pass_to_inputs(analysis, node, analysis.operator(node)?)?;
        }
        usage.is_pruned &= !Optimisation::COLUMN_PRUNING.is_off(analysis, job.step);
        Some(usage)
    }

    /// For each column of a node, whether the job needs it.
    pub(super) fn needed(&self, node: NodeId) -> &[bool] {
        self.needed.get(&node).map_or(&[], Vec::as_slice)
    }

    pub(super) fn needs(&self, node: NodeId, column: usize) -> bool {
        self.needed(node).get(column) == Some(&true)
    }

    /// The columns of one input that a node reads, or passes on to a reader that needs them.
    pub(super) fn read_by(&self, analysis: &Analysis, node: NodeId, input: usize) -> Option<Vec<usize>> {
        let widths: Vec<usize> = analysis.inputs(node).map(|input| self.needed(input).len()).collect();
        let Some(&width) = widths.get(input) else { return Some(Vec::new()) };
        let passed_from = |start: usize| (0..width).filter(move |column| self.needs(node, start + column));
        let offset: usize = widths[..input].iter().sum();
        let operator = analysis.operator(node)?;
        let (mut columns, keys): (Vec<usize>, Vec<&Expr>) = match operator {
            Operator::Foreach(foreach) => return self.read_by_foreach(analysis, node, foreach),
            Operator::Group(inputs) => {
                let whole_bag = if self.needs(node, input + 1) { 0..width } else { 0..0 };
                (whole_bag.collect(), inputs.get(input)?.keys.iter().collect())
            }
            Operator::Join { inputs, .. } => (passed_from(offset).collect(), inputs.get(input)?.keys.iter().collect()),
            Operator::Cross => (passed_from(offset).collect(), Vec::new()),
            Operator::Rank { .. } => (passed_from(1).collect(), operator.expressions()),
            Operator::Filter(_)
            | Operator::Assert { .. }
            | Operator::Order { .. }
            | Operator::Limit(_)
            | Operator::Sample(_)
            | Operator::Union => (passed_from(0).collect(), operator.expressions()),
            _ => ((0..width).collect(), Vec::new()),
        };
        columns.extend(columns_read(keys, &[])?);
        Some(columns)
    }

    fn read_by_foreach(&self, analysis: &Analysis, node: NodeId, foreach: &Foreach) -> Option<Vec<usize>> {
        let mut computed = Vec::new();
        for (item, &position) in foreach.items.iter().zip(analysis.item_positions(node)) {
            // A FLATTEN decides how many rows there are, but Pig overlooks that for a map.
            let is_kept = item.flatten && !matches!(item.value.ty, Type::Map(_));
            let mut columns = position..position + item.width.unwrap_or(1);
            if is_kept || columns.any(|column| self.needs(node, column)) {
                computed.push(&item.value);
            }
        }
        columns_read(computed, &foreach.locals)
    }

    fn pass_to_inputs(&mut self, analysis: &Analysis, node: NodeId, operator: &Operator) -> Option<()> {
        if let Operator::Load(_) = operator {
            self.is_pruned |= self.needed(node).contains(&false);
        }
        for (index, input) in analysis.inputs(node).enumerate() {
            let mut columns = self.read_by(analysis, node, index)?;
            if columns.is_empty() && matches!(operator, Operator::Foreach(_) | Operator::Group(_) | Operator::Cross) {
                columns.push(0);
            }
            let needed = self.needed.get_mut(&input)?;
            for column in columns {
                *needed.get_mut(column)? = true;
            }
        }
        for scalar in analysis.scalars(node) {
            self.need_all(scalar);
        }
        Some(())
    }

    fn need_all(&mut self, node: NodeId) {
        self.needed.entry(node).or_default().fill(true);
    }
}

/// The row's columns that some expressions read, also through nested aliases. `None` if a part is unchecked.
pub(super) fn columns_read<'a>(values: Vec<&'a Expr>, locals: &'a [Expr]) -> Option<Vec<usize>> {
    columns_read_through(values, locals, Expr::operands)
}

/// The same as [`columns_read`], looking only at some operands of each expression.
pub(super) fn columns_read_through<'a>(
    mut pending: Vec<&'a Expr>,
    locals: &'a [Expr],
    operands: impl Fn(&'a Expr) -> Vec<&'a Expr>,
) -> Option<Vec<usize>> {
    let (mut columns, mut followed) = (Vec::new(), FxHashSet::default());
    while let Some(expr) = pending.pop() {
        match &expr.kind {
            ExprKind::Column(column) => columns.push(*column),
            ExprKind::Local(local) if followed.insert(*local) => pending.push(locals.get(*local)?),
            ExprKind::Unchecked(_) => return None,
            ExprKind::Nested(nested) => pending.extend(bags_of(nested)),
            _ => pending.extend(operands(expr)),
        }
    }
    Some(columns)
}

/// The bags that a nested operator reads.
pub(super) fn bags_of(nested: &Nested) -> &[Expr] {
    match nested {
        Nested::Filter { bag, .. }
        | Nested::Order { bag, .. }
        | Nested::Distinct(bag)
        | Nested::Limit { bag, .. }
        | Nested::Foreach { bag, .. } => std::slice::from_ref(bag),
        Nested::Cross(bags) => bags,
    }
}
