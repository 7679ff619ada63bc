//! The typed plan: what a script computes, with every name resolved and every cast explicit.
//!
//! The checker writes it and the executor reads it. It is owned data, so a run holds no lock on the database.

#![cfg_attr(not(test), deny(clippy::disallowed_methods, clippy::disallowed_types))]

mod command;
mod editing;
mod expression;
mod operator;
mod step;

use std::path::Path;
use std::sync::Arc;

pub use command::*;
pub use expression::*;
pub use operator::*;
use snout_data::{Name, Schema, Tuple};
pub use step::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub u32);

/// Nodes in an order in which each comes after all that it reads.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub nodes: Vec<Node>,
    pub steps: Vec<Step>,
}

impl std::ops::Index<NodeId> for Plan {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }
}

#[derive(Clone, Debug)]
pub struct Node {
    pub operator: Arc<Operator>,
    pub inputs: Vec<NodeId>,
    /// The one-row relations that [`ExprKind::Scalar`] reads.
    pub scalars: Vec<NodeId>,
    /// Without one, rows may be of any width.
    pub schema: Option<Schema>,
    /// `None` for a step that the script does not name, such as the casts before a UNION.
    pub alias: Option<Name>,
    pub origin: Origin,
}

impl Node {
    /// Makes the node give these rows and read nothing. They are padded or cut to the schema's width, but not cast.
    pub fn give(&mut self, rows: Arc<[Tuple]>) {
        self.operator = Arc::new(Operator::Rows(rows));
        self.inputs.clear();
        self.scalars.clear();
    }
}

/// The statement that a node comes from, for messages.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    pub file: Arc<Path>,
    /// Counted from 1.
    pub line: u32,
    /// Where `cd` had moved to, if anywhere: relative paths in the statement start there.
    pub folder: Option<Arc<Path>>,
}
