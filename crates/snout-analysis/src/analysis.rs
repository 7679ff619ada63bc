//! All that is known of one script.

use std::sync::Arc;

use snout_data::{Hidden, Name, Schema};
use snout_plan::{NodeId, Origin, Plan};
use snout_syntax::{Diagnostic, Span};

use crate::{Need, SourceFile};

#[derive(Debug, Default)]
pub struct Analysis {
    /// Indexed by [`snout_syntax::FileId`]. A `-p` flag is a file too, with the path `<command line>`.
    pub files: Vec<SourceFile>,
    pub diagnostics: Vec<Diagnostic>,
    /// Every need that was looked up, answered or not.
    pub needs: Vec<Need>,
    /// What could not be seen, each cause once, with the first place where it mattered.
    pub hidden: Vec<(Arc<Hidden>, Span)>,
    /// The last definition of each of the script's aliases, in the order of those definitions.
    pub relations: Vec<(Name, NodeId)>,
    /// What running the script does, in order.
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub action: Action,
    pub origin: Origin,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Action {
    /// A STORE, which waits for the next barrier.
    Sink(NodeId),
    Dump(NodeId),
    /// Prints the line, unless the relation has faults.
    Describe {
        node: NodeId,
        line: String,
    },
    /// Without a node, it explains the pending STOREs.
    Explain {
        node: Option<NodeId>,
        flags: Vec<Name>,
        out: Option<Name>,
    },
    Illustrate(Option<NodeId>),
    Set {
        key: Option<Name>,
        value: Option<Name>,
    },
    Register(Registration),
    /// A file command, `cd`, `sh` or another of Grunt's, with its keyword in lower case.
    Command {
        keyword: Name,
        words: Vec<Name>,
    },
    /// Runs the pending STOREs, as Pig does around `exec`.
    Barrier,
    /// Pig stops here, for the diagnostic with this index.
    Fail(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Registration {
    pub path: String,
    pub language: Option<Name>,
    pub namespace: Option<Name>,
}

impl Analysis {
    pub fn schema(&self, _node: NodeId) -> Option<&Schema> {
        todo!()
    }

    /// A relation's line in the spelling of Pig's DESCRIBE.
    pub fn describe(&self, _alias: &str, _node: NodeId) -> String {
        todo!()
    }

    /// The owned plan of the whole script, in which node ids keep their meaning.
    pub fn plan(&self) -> Plan {
        todo!()
    }

    /// The mistakes in these nodes and in all that they read. They stop a run only if it needs the nodes.
    pub fn faults(&self, _nodes: &[NodeId]) -> Vec<&Diagnostic> {
        todo!()
    }
}
