//! Where each column's values come from, one operator at a time. Lints, rename and lineage all follow this.

mod conditions;
mod expressions;
mod layout;
mod operators;
mod unseen;

use std::sync::Arc;

pub use conditions::{Condition, Role};
pub(crate) use layout::Layout;
pub use operators::Flows;
use snout_data::{Field, Name};
use snout_plan::{Expr, NodeId};

use self::expressions::Row;
use crate::Analysis;
use crate::infer::Made;

/// A column of a relation, or a field inside one. A path steps from a bag straight to a field of its tuples.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Column {
    pub node: NodeId,
    /// An empty path is the whole row.
    pub path: Vec<usize>,
}

/// Like a [`Column`], but it can also stand for what no schema lists.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Part {
    pub node: NodeId,
    pub path: Vec<Key>,
}

/// One step into a row, tuple or bag.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Key {
    At(usize),
    /// One of the columns that we cannot see, as the script writes it.
    Named(Name),
    /// The columns from here to the end of a row that has no schema.
    From(usize),
    /// How many rows there are, whatever is in them.
    Rows,
}

/// What becomes of a value on its way. Where two follow each other, the greater describes both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Flow {
    Copied,
    Cast,
    Computed,
    /// Whether it goes this way depends on something unseen. [`Analysis::sources`] reports this as `Computed`.
    Possible,
}

impl Analysis {
    /// `None` for a whole row, and where the schema does not reach.
    pub fn field(&self, column: &Column) -> Option<&Field> {
        let (first, rest) = column.path.split_first()?;
        let mut field = self.schema(column.node)?.get(*first)?;
        for index in rest {
            field = field.ty.fields()?.get(*index)?;
        }
        Some(field)
    }

    /// The columns of a node's inputs and scalars from which one of its own is made. A LOAD's has none.
    pub fn sources(&self, column: &Column) -> Vec<(Column, Flow)> {
        columns(Flows::of_seen(self, column.node).sources(&keys(&column.path)))
    }

    /// The columns that an expression of a node reads from the row of `input`, and from the node's scalars.
    pub fn sources_of(&self, node: NodeId, input: NodeId, expr: &Expr, path: &[usize]) -> Vec<(Column, Flow)> {
        let mut flows = Flows::of_seen(self, node);
        flows.expr(expr, &keys(path), Flow::Copied, &Row::Input(input));
        columns(flows.finish())
    }

    /// For each item of a FOREACH, the position of its first column. It is empty without a schema.
    pub fn item_positions(&self, node: NodeId) -> &[usize] {
        match self.item_layout(node) {
            Some(layout) => layout.starts(),
            None => &[],
        }
    }

    fn item_layout(&self, node: NodeId) -> Option<&Arc<Layout>> {
        let linked = self.linked(node);
        let checked = self.statements[linked.statement].checked.as_ref()?;
        let layout = |made: &Made| Arc::new(Layout::new(made.widths.iter().copied().map(Some)));
        checked.layouts.get_or_init(|| checked.made.iter().map(layout).collect()).get(linked.made?)
    }
}

fn keys(path: &[usize]) -> Vec<Key> {
    path.iter().copied().map(Key::At).collect()
}

/// A part that no schema lists becomes the column that holds it.
fn columns(parts: Vec<(Part, Flow)>) -> Vec<(Column, Flow)> {
    let mut columns = Vec::with_capacity(parts.len());
    for (part, flow) in parts {
        let path: Vec<usize> = part.path.iter().map_while(position).collect();
        let flow = if path.len() < part.path.len() { Flow::Computed } else { flow.min(Flow::Computed) };
        columns.push((Column { node: part.node, path }, flow));
    }
    columns.sort();
    columns.dedup();
    columns
}

fn position(key: &Key) -> Option<usize> {
    if let Key::At(position) = key { Some(*position) } else { None }
}

fn joined(first: Key, rest: &[Key]) -> Vec<Key> {
    std::iter::once(first).chain(rest.iter().cloned()).collect()
}
