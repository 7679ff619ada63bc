//! The typed plan: what a script computes, with every name resolved and every cast explicit.
//!
//! The checker writes it and the executor reads it. It is owned data, so a run holds no lock on the database.

#![cfg_attr(not(test), deny(clippy::disallowed_methods, clippy::disallowed_types))]

mod bag_uses;
mod command;
mod editing;
mod expression;
mod operator;
mod parameters;
mod step;
mod upstream;
mod written;

use std::path::Path;
use std::sync::Arc;

pub use bag_uses::*;
pub use command::*;
pub use expression::*;
pub use operator::*;
pub use parameters::*;
pub use snout_data::Release;
use snout_data::{Name, Schema, Tuple};
use snout_diagnostic::Span;
pub use step::*;
pub use upstream::walk_upstream;
pub use written::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub u32);

/// Nodes in an order in which each comes after all that it reads.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub nodes: Vec<Node>,
    pub steps: Vec<Step>,
    /// The release of Pig whose rows the plan must give.
    pub release: Release,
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
    /// Pig's name for the relation. `None` if the script does not name it, as with the casts before a UNION.
    pub alias: Option<Name>,
    pub origin: Origin,
    /// Where the operator is written. For a node from a macro, that is in the macro's body.
    pub span: Span,
    pub written: Arc<Written>,
    /// The alias to show to the user. A macro's own alias is `NAME.ALIAS` here, and `macro_NAME_ALIAS_0` in `alias`.
    pub written_alias: Option<Name>,
    /// The macro calls that the node comes from, the innermost first.
    pub macro_calls: Vec<MacroCall>,
    /// The constants, paths and options that come from parameters, wholly or in part.
    pub parameterised_texts: Vec<ParameterisedText>,
}

impl Node {
    /// A node that no script writes, and that reads nothing.
    pub fn unwritten(operator: Operator, schema: Option<Schema>, origin: Origin) -> Node {
        Node {
            operator: Arc::new(operator),
            inputs: Vec::new(),
            scalars: Vec::new(),
            schema,
            alias: None,
            origin,
            span: Span::default(),
            written: Arc::new(Written::stand_in()),
            written_alias: None,
            macro_calls: Vec::new(),
            parameterised_texts: Vec::new(),
        }
    }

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
