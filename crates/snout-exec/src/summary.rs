//! What a run did, and what Pig would have kept quiet about.

use std::collections::BTreeMap;
use std::fmt;

use snout_data::Tuple;
use snout_diagnostic::Code;
use snout_plan::NodeId;

use crate::Statement;
use crate::mishap::{Occurrences, counted};

#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// One for each [`Target::Collect`](crate::Target::Collect), in order.
    pub collected: Vec<Collected>,
    pub stored: Vec<Stored>,
    /// In the order of their statements.
    pub notices: Vec<Notice>,
    /// The rows that each node gave. One that a LIMIT stopped early, or that the optimiser bypassed, is left out.
    pub row_counts: BTreeMap<NodeId, u64>,
    /// The bytes that were written to temporary files to keep within the memory budget.
    pub spilled_bytes: u64,
}

#[derive(Clone, Debug)]
pub struct Collected {
    pub node: NodeId,
    pub rows: Vec<Tuple>,
    /// Whether the node has more rows.
    pub truncated: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stored {
    pub node: NodeId,
    /// As the script spells it.
    pub path: String,
    pub rows: u64,
}

/// Something that is allowed, but is often a mistake. Its text leaves out the statement.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    pub statement: Statement,
    pub kind: NoticeKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NoticeKind {
    Mishap(Occurrences),
    /// Pig reads the file otherwise than its author meant. The text says how.
    MisreadFile(String),
    FilterKeptNothing {
        rows_in: u64,
    },
    /// A warning that is worded where it arises.
    Other {
        code: Code,
        message: String,
    },
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            NoticeKind::Mishap(occurrences) => occurrences.fmt(f),
            NoticeKind::MisreadFile(message) | NoticeKind::Other { message, .. } => f.write_str(message),
            NoticeKind::FilterKeptNothing { rows_in } => {
                write!(f, "the condition was true for none of {}", counted(*rows_in, "row"))
            }
        }
    }
}

impl NoticeKind {
    /// The name under which `snout explain` describes it.
    pub fn code(&self) -> Code {
        match self {
            NoticeKind::Mishap(occurrences) => occurrences.mishap.code(),
            NoticeKind::MisreadFile(_) => Code::MisreadFile,
            NoticeKind::FilterKeptNothing { .. } => Code::FilterKeptNothing,
            NoticeKind::Other { code, .. } => *code,
        }
    }
}
