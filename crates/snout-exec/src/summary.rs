//! What a run did, and what Pig would have kept quiet about.

use std::collections::BTreeMap;
use std::fmt;

use snout_data::{Name, Tuple, Type};
use snout_plan::NodeId;

use crate::{InputLine, Statement};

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
    /// Values that became null because they could not be cast.
    NulledByCast {
        field: Option<Name>,
        ty: Type,
        count: u64,
        first: String,
        at: Option<InputLine>,
    },
    /// Rows with fewer fields than the schema.
    ShortRows {
        count: u64,
        expected: usize,
        first: InputLine,
    },
    /// The first line of a file has the columns' names.
    LikelyHeader {
        at: InputLine,
    },
    /// No line holds the delimiter, though the schema has several columns.
    LikelyWrongDelimiter {
        used: char,
        likely: Option<char>,
    },
    /// Pig reads the file otherwise than its author meant. The text says how.
    MisreadFile(String),
    FilterKeptNothing {
        rows_in: u64,
    },
    /// A warning that is worded where it arises. `code` has an entry in docs/diagnostics.md.
    Other {
        code: &'static str,
        message: String,
    },
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            NoticeKind::NulledByCast { field, ty, count, first, at } => {
                write!(f, "{}", counted(*count, "value"))?;
                if let Some(field) = field {
                    write!(f, " of `{field}`")?;
                }
                write!(f, " could not be read as {} and became null; the first is `{first}`", ty.keyword())?;
                at.iter().try_for_each(|at| write!(f, ", at {at}"))
            }
            NoticeKind::ShortRows { count, expected, first } => {
                write!(f, "{} had fewer than {expected} fields; the first is {first}", counted(*count, "row"))
            }
            NoticeKind::LikelyHeader { at } => write!(f, "{at} looks like a header, and was loaded as a row"),
            NoticeKind::LikelyWrongDelimiter { used, likely } => {
                write!(f, "no line holds the delimiter {used:?}, so only the first column has values")?;
                likely.iter().try_for_each(|likely| write!(f, "; try `USING PigStorage({likely:?})`"))
            }
            NoticeKind::MisreadFile(message) | NoticeKind::Other { message, .. } => f.write_str(message),
            NoticeKind::FilterKeptNothing { rows_in } => {
                write!(f, "the condition was true for none of {}", counted(*rows_in, "row"))
            }
        }
    }
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
