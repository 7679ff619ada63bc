//! Why a run ended without its results.

use std::fmt;
use std::path::PathBuf;

use snout_data::Name;
use snout_plan::{Node, NodeId, Origin};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The script needs something that snout cannot run. No work was started.
    Unsupported,
    /// The plan needs the user's code, and there are no hosts to run it.
    NeedsTrust,
    /// A STORE's output is already there. No work was started.
    OutputExists,
    /// The job failed, as it would in Pig.
    Failed,
    Cancelled,
    /// The reader of a DUMP went away.
    ClosedPipe,
}

/// The statement that an error or a notice is about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statement {
    pub node: NodeId,
    pub origin: Origin,
    pub alias: Option<Name>,
}

/// A place in the data.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InputLine {
    pub file: PathBuf,
    /// Counted from 1.
    pub line: u64,
    pub unit: LineUnit,
}

/// What the number of an [`InputLine`] counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineUnit {
    Line,
    /// The rows of a format without lines, or the records of a text that has another record delimiter.
    Record,
}

/// Its text is the message, the input line and the row; the caller says where the statement is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    pub statement: Option<Box<Statement>>,
    /// Known until the row has passed through a GROUP, JOIN or sort.
    pub input: Option<Box<InputLine>>,
    /// The values that were being worked on, as Pig prints them, cut short if they are long.
    pub value: Option<String>,
}

impl Statement {
    pub(crate) fn new(id: NodeId, node: &Node) -> Statement {
        Statement { node: id, origin: node.origin.clone(), alias: node.alias.clone() }
    }
}

impl std::error::Error for Error {}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The lines after the first are the frames of the user's code.
        let (cause, frames) = self.message.split_at(self.message.find('\n').unwrap_or(self.message.len()));
        f.write_str(cause)?;
        if let Some(value) = &self.value {
            write!(f, ", for {value}")?;
        }
        if let Some(input) = &self.input {
            write!(f, ", at {input}")?;
        }
        f.write_str(frames)
    }
}

impl fmt::Display for InputLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unit = if self.unit == LineUnit::Line { "line" } else { "record" };
        write!(f, "{unit} {} of {}", self.line, self.file.display())
    }
}
