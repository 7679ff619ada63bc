//! What running a script does, in order.

use snout_data::Name;
use snout_diagnostic::Span;

use crate::{Command, NodeId, Origin, ParameterisedText};

/// One thing that running a script does.
#[derive(Clone, Debug)]
pub struct Step {
    pub action: Action,
    pub origin: Origin,
    pub span: Span,
    /// The index of its statement in the script's analysis.
    pub statement: usize,
    /// How many of the analysis's needs had been looked up when it was reached.
    pub needs: usize,
    /// The words that come from parameters, wholly or in part. Only the steps of a [`Plan`](crate::Plan) have them.
    pub parameterised_texts: Vec<ParameterisedText>,
}

#[derive(Clone, Debug)]
pub enum Action {
    /// A STORE, which waits for the next barrier.
    Sink(NodeId),
    Dump(NodeId),
    /// Prints the line, unless the relation has faults that are errors.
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
    Command(Command),
    /// Runs the pending STOREs, as a bare `exec` does.
    Barrier,
    /// The start of a script that `exec` calls. The caller's pending STOREs wait until after it.
    Call,
    /// The end of that script, where its own pending STOREs run.
    Return,
    /// Pig stops here, for the diagnostic with this index.
    Fail(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Registration {
    pub path: String,
    pub language: Option<Name>,
    pub namespace: Option<Name>,
}

impl Step {
    /// The node that it stores or dumps.
    pub fn output(&self) -> Option<NodeId> {
        if let Action::Sink(node) | Action::Dump(node) = self.action { Some(node) } else { None }
    }

    /// Whether Pig runs the pending STOREs before it.
    pub fn is_barrier(&self) -> bool {
        matches!(
            self.action,
            Action::Dump(_) | Action::Barrier | Action::Return | Action::Command(Command::Files(_) | Command::Shell(_))
        )
    }
}

impl Registration {
    /// Piggybank's classes are built in, so its jar need not be there.
    pub fn is_piggybank(&self) -> bool {
        let name = self.path.rsplit(['/', '\\']).next().unwrap_or_default().to_ascii_lowercase();
        name.starts_with("piggybank") && name.ends_with(".jar") || self.path.contains("org.apache.pig:piggybank")
    }
}
