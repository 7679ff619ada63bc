//! What of a relation's rows can matter to the steps that read them.

use std::collections::BTreeSet;

use snout_analysis::{Flow, Flows, Key};
use snout_data::{Tuple, Value};
use snout_plan::{Expr, ExprKind, NodeId, Operator};

use super::model::Model;

#[derive(Clone, Debug)]
pub(super) struct Relevance {
    /// The parts that are read. An empty path is the whole row.
    paths: BTreeSet<Vec<Key>>,
    /// Whether it matters how often a row occurs.
    pub counts_duplicates: bool,
    /// A row with a null in one of these columns is dropped on the way.
    filled_columns: BTreeSet<usize>,
}

impl Relevance {
    pub(super) fn everything() -> Relevance {
        Relevance { paths: BTreeSet::from([vec![]]), counts_duplicates: true, filled_columns: BTreeSet::new() }
    }

    /// Adds what matters to another reader.
    pub(super) fn add(&mut self, other: Relevance) {
        self.paths.extend(other.paths);
        self.counts_duplicates |= other.counts_duplicates;
        self.filled_columns = &self.filled_columns & &other.filled_columns;
    }

    /// The cells of a row that matter, unless the row does not.
    pub(super) fn view(&self, row: &Tuple) -> Option<Tuple> {
        if self.filled_columns.iter().any(|column| row.get(*column).is_none_or(Value::is_null)) {
            return None;
        }
        Some(row.iter().enumerate().filter(|(column, _)| self.reads(*column)).map(|(_, cell)| cell.clone()).collect())
    }

    fn reads(&self, column: usize) -> bool {
        self.paths.iter().any(|path| match path.first() {
            Some(Key::At(position)) => *position == column,
            Some(Key::Rows) => false,
            _ => true,
        })
    }

    /// What matters in one input of a node, if this is what matters in the node's rows.
    pub(super) fn of_input(&self, model: &Model<'_>, node: NodeId, index: usize) -> Relevance {
        let (operator, input) = (&*model.linked[node].operator, model.linked[node].inputs[index]);
        let counts_duplicates = match operator {
            Operator::Distinct => false,
            Operator::Group(inputs) => (1..=inputs.len()).any(|bag| self.reads(bag)),
            Operator::Filter(_)
            | Operator::Foreach(_)
            | Operator::Join { .. }
            | Operator::Cross
            | Operator::Union
            | Operator::Order { .. } => self.counts_duplicates,
            _ => return Relevance::everything(),
        };
        let paths = self.paths_read(model, node, input);
        Relevance { paths, counts_duplicates, filled_columns: self.filled_in_input(model, node, index) }
    }

    fn paths_read(&self, model: &Model<'_>, node: NodeId, input: NodeId) -> BTreeSet<Vec<Key>> {
        let mut flows = Flows::new(model.analysis(), node);
        let mut parts: Vec<_> = flows.conditions().into_iter().flat_map(|condition| condition.reads).collect();
        for path in &self.paths {
            parts.extend(flows.sources(path));
        }
        let mut paths: BTreeSet<_> =
            parts.into_iter().filter(|(part, _)| part.node == input).map(|(part, _)| part.path).collect();
        // A flattened bag decides how many rows there are, even if nothing reads its fields.
        if let Operator::Foreach(foreach) = &*model.linked[node].operator {
            for item in foreach.items.iter().filter(|item| item.flatten) {
                for (column, _) in model.analysis().sources_of(node, input, &item.value, &[]) {
                    paths.insert(column.path.into_iter().map(Key::At).collect());
                }
            }
        }
        paths
    }

    fn filled_in_input(&self, model: &Model<'_>, node: NodeId, index: usize) -> BTreeSet<usize> {
        let mut filled = BTreeSet::new();
        for &column in &self.filled_columns {
            let mut sources = Flows::new(model.analysis(), node).sources(&[Key::At(column)]);
            sources.retain(|(part, _)| part.node == model.linked[node].inputs[index]);
            if let [(part, Flow::Copied | Flow::Cast)] = &sources[..]
                && let [Key::At(source)] = part.path[..]
            {
                filled.insert(source);
            }
        }
        match &*model.linked[node].operator {
            Operator::Filter(condition) => filled.extend(needed_for_truth(condition)),
            // A null key matches nothing.
            Operator::Join { inputs, .. }
                if inputs.iter().enumerate().any(|(other, input)| other != index && input.required) =>
            {
                filled.extend(inputs[index].keys.iter().flat_map(needed_for_a_value));
            }
            _ => {}
        }
        filled
    }
}

/// The columns in which a null keeps a condition from being true.
fn needed_for_truth(condition: &Expr) -> BTreeSet<usize> {
    match &condition.kind {
        ExprKind::And(operands) => operands.iter().flat_map(needed_for_truth).collect(),
        ExprKind::Or(operands) => {
            operands.iter().map(needed_for_truth).reduce(|all, one| &all & &one).unwrap_or_default()
        }
        ExprKind::Not(inner) if let ExprKind::IsNull(value) = &inner.kind => needed_for_a_value(value),
        _ => needed_for_a_value(condition),
    }
}

/// The columns in which a null makes an expression null.
fn needed_for_a_value(expr: &Expr) -> BTreeSet<usize> {
    match expr.kind {
        ExprKind::Column(column) => BTreeSet::from([column]),
        ExprKind::Cast(_)
        | ExprKind::Negate(_)
        | ExprKind::Not(_)
        | ExprKind::Arithmetic { .. }
        | ExprKind::Compare { .. }
        | ExprKind::Matches { .. } => expr.operands().into_iter().flat_map(needed_for_a_value).collect(),
        _ => BTreeSet::new(),
    }
}
