//! The columns that no test row gave a value. A statement can be reached and still be untested for such a column.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use snout_data::batch::{Batch, Column};
use snout_exec::statistics::{input_name, written_input};
use snout_plan::{NodeId, Plan};
use snout_syntax::TextSize;

/// The columns of each relation that has had rows.
#[derive(Clone, Debug, Default)]
pub(super) struct SeenColumns(BTreeMap<RelationId, SeenRelation>);

/// It stays the same from one test to the next, which a node's id does not.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct RelationId {
    file: Arc<Path>,
    start: TextSize,
    alias: String,
}

#[derive(Clone, Debug, Default)]
struct SeenRelation {
    inputs: BTreeSet<RelationId>,
    /// Each column's name, and whether it has had a value.
    columns: Vec<(String, bool)>,
}

impl RelationId {
    fn of(plan: &Plan, id: NodeId) -> RelationId {
        let node = &plan[id];
        RelationId {
            file: node.origin.file.clone(),
            start: node.span.range.start(),
            alias: input_name(plan, id).to_string(),
        }
    }
}

impl SeenRelation {
    fn add(&mut self, position: usize, name: String, has_value: bool) {
        // The calls of a macro may give its relations different columns.
        let known = match self.columns.get(position) {
            Some((own, _)) if *own == name => Some(position),
            _ => self.columns.iter().position(|(own, _)| *own == name),
        };
        match known {
            Some(index) => self.columns[index].1 |= has_value,
            None => self.columns.push((name, has_value)),
        }
    }

    fn null_columns(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().filter(|(_, has_value)| !has_value).map(|(name, _)| name.as_str())
    }
}

impl SeenColumns {
    pub(super) fn add_rows(&mut self, plan: &Plan, id: NodeId, rows: &Batch) {
        let node = &plan[id];
        if rows.is_empty() || node.written.form.is_helper() {
            return;
        }
        let relation = self.0.entry(RelationId::of(plan, id)).or_default();
        relation.inputs.extend(node.inputs.iter().map(|input| RelationId::of(plan, written_input(plan, *input))));
        let fields = node.schema.as_deref().unwrap_or_default();
        for position in 0..fields.len().max(rows.columns().len()) {
            let name = match fields.get(position).and_then(|field| field.name()) {
                Some(name) => name.to_string(),
                None => format!("${position}"),
            };
            relation.add(position, name, has_value(&rows.column(position), rows.len()));
        }
    }

    pub(super) fn merge(&mut self, other: SeenColumns) {
        for (id, other) in other.0 {
            let relation = self.0.entry(id).or_default();
            relation.inputs.extend(other.inputs);
            for (position, (name, has_value)) in other.columns.into_iter().enumerate() {
                relation.add(position, name, has_value);
            }
        }
    }

    /// A column is named where it first appears, and not again in each relation that passes it on.
    pub(super) fn always_null(&self, file: &Path) -> Vec<(TextSize, String)> {
        let mut found = Vec::new();
        for (id, relation) in self.0.iter().filter(|(id, _)| *id.file == *file) {
            let inputs = relation.inputs.iter().filter_map(|input| self.0.get(input));
            let inherited: BTreeSet<&str> = inputs.flat_map(SeenRelation::null_columns).map(without_prefix).collect();
            let own = relation.null_columns().filter(|name| !inherited.contains(without_prefix(name)));
            let columns: Vec<&str> = own.collect();
            if !columns.is_empty() {
                let verb = if columns.len() == 1 { "is" } else { "are" };
                found
                    .push((id.start, format!("`{}` {verb} null in every row of `{}`", columns.join("`, `"), id.alias)));
            }
        }
        found
    }
}

fn without_prefix(name: &str) -> &str {
    name.rsplit("::").next().unwrap_or(name)
}

fn has_value(column: &Column, rows: usize) -> bool {
    if matches!(column, Column::Tuples(_) | Column::Bags(_)) {
        return true;
    }
    let cells = column.cells(rows);
    (0..rows).any(|row| !cells.get(row).is_null())
}
