//! An error on its way up from a row, before its statement and input line are known.

use std::io;

use snout_data::{Value, ValueError};
use snout_functions::Failure;
use snout_plan::{NodeId, Plan};
use snout_storage::{FileError, FormatError};

use crate::{Error, ErrorKind, Statement};

pub(crate) type Result<T, E = Fault> = std::result::Result<T, E>;

const LONGEST_QUOTE: usize = 200;

#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub kind: ErrorKind,
    pub message: String,
    /// An index into the batch.
    pub row: Option<u32>,
    pub value: Option<String>,
}

impl Fault {
    pub(crate) fn of_kind(kind: ErrorKind, message: impl Into<String>) -> Fault {
        Fault { kind, message: message.into(), row: None, value: None }
    }

    pub(crate) fn new(message: impl Into<String>) -> Fault {
        Fault::of_kind(ErrorKind::Failed, message)
    }

    pub(crate) fn unsupported(message: impl Into<String>) -> Fault {
        Fault::of_kind(ErrorKind::Unsupported, message)
    }

    pub(crate) fn at(self, row: u32) -> Fault {
        Fault { row: Some(row), ..self }
    }

    pub(crate) fn with_value(self, value: &Value) -> Fault {
        Fault { value: Some(quote(value)), ..self }
    }

    /// Says what was being done.
    pub(crate) fn during(self, activity: impl std::fmt::Display) -> Fault {
        Fault { message: format!("{activity}: {}", self.message), ..self }
    }

    pub(crate) fn into_error(self, plan: &Plan, node: NodeId) -> Error {
        let statement = Some(Box::new(Statement::new(node, &plan[node])));
        Error { kind: self.kind, message: self.message, statement, input: None, value: self.value }
    }
}

/// A value as Pig prints it, cut short if it is long.
pub(crate) fn quote(value: &Value) -> String {
    let mut text = value.to_string();
    if let Some((cut, _)) = text.char_indices().nth(LONGEST_QUOTE) {
        text.replace_range(cut.., "...");
    }
    text
}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Fault {
        Fault::new(failure.0)
    }
}

impl From<ValueError> for Fault {
    fn from(error: ValueError) -> Fault {
        Fault::new(error.0)
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Fault {
        let closed = error.kind() == io::ErrorKind::BrokenPipe;
        Fault::of_kind(if closed { ErrorKind::ClosedPipe } else { ErrorKind::Failed }, error.to_string())
    }
}

impl From<FormatError> for Fault {
    fn from(error: FormatError) -> Fault {
        match error {
            FormatError::Unsupported(message) => Fault::unsupported(message),
            FormatError::Invalid(message) => Fault::new(message),
            FormatError::Io(error) => error.into(),
        }
    }
}

impl From<FileError> for Fault {
    fn from(error: FileError) -> Fault {
        let kind = match error {
            FileError::Exists(_) => ErrorKind::OutputExists,
            _ if error.is_unsupported() => ErrorKind::Unsupported,
            _ => ErrorKind::Failed,
        };
        Fault::of_kind(kind, error.to_string())
    }
}
