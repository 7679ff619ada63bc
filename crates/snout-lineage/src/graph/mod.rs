//! The data flow of one script: a node for each written operator, and an edge for each relation that it reads.

mod build;
mod groups;
mod labels;

use snout_analysis::Analysis;
use snout_data::{Name, Schema};
use snout_plan::{Form, NodeId};

pub(crate) use self::groups::Group;
use crate::SourcePosition;

#[derive(Debug, Default)]
pub struct Graph {
    /// Each node comes after all that it reads.
    pub(crate) nodes: Vec<Node>,
    pub(crate) edges: Vec<Edge>,
    /// Each group comes after the one that holds it.
    pub(crate) groups: Vec<Group>,
    /// For each node of the plan, its index in `nodes`.
    drawn: Vec<Option<usize>>,
}

#[derive(Debug)]
pub(crate) struct Node {
    /// The alias or operator, with a number if it is repeated, as in `sales#2`. Most edits do not change it.
    pub id: String,
    pub alias: Option<Name>,
    /// The names that statements such as `b = a;` give the node.
    pub other_aliases: Vec<Name>,
    /// `None` for a DUMP.
    pub form: Option<Form>,
    /// The operator's name as it is shown.
    pub operator: String,
    /// The operator's path, condition or keys.
    pub detail: Option<String>,
    pub schema: Option<Schema>,
    pub at: SourcePosition,
    /// The line of the script's own statement or macro call.
    pub script_line: Option<u32>,
    pub group: Option<usize>,
    pub error: Option<String>,
    /// The node of the plan. For a DUMP, this is the node that it prints.
    pub plan: NodeId,
    pub kind: NodeKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NodeKind {
    Load,
    Transform,
    Store,
    Dump,
    /// A stand-in for a relation that snout cannot see.
    Unseen,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Edge {
    pub from: usize,
    pub to: usize,
    pub kind: EdgeKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum EdgeKind {
    Rows,
    Scalar,
    /// From a STORE to a LOAD of the same data.
    Stored,
    /// An unreadable statement, or a call of an unseen macro, names the relation.
    Possible,
}

impl Graph {
    pub fn of(analysis: &Analysis) -> Graph {
        build::graph(analysis)
    }

    /// The index of a plan's node in the graph. A helper node, and a node in a macro that nothing calls, have none.
    pub(crate) fn drawn(&self, node: NodeId) -> Option<usize> {
        self.drawn[node.0 as usize]
    }
}

impl Node {
    pub(crate) fn aliases(&self) -> impl Iterator<Item = &str> {
        self.alias.iter().chain(&self.other_aliases).map(Name::as_str)
    }
}
