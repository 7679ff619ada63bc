//! Why a host gave no answer.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// Something that the code needs is missing here, such as Java. Pig might well accept the script.
    Unavailable,
    /// Pig would refuse the script or fail the job.
    Failed,
    Cancelled,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: ErrorKind,
    /// The cause, followed by a line for each frame of the user's own code.
    pub message: String,
    pub pig_error: Option<u16>,
    /// The row of the batch that was being worked on.
    pub row: Option<usize>,
}

impl Error {
    fn new(kind: ErrorKind, message: String) -> Error {
        Error { kind, message, pig_error: None, row: None }
    }

    pub(crate) fn unavailable(message: impl Into<String>) -> Error {
        Error::new(ErrorKind::Unavailable, message.into())
    }

    pub(crate) fn failed(message: impl Into<String>) -> Error {
        Error::new(ErrorKind::Failed, message.into())
    }

    pub(crate) fn cancelled() -> Error {
        Error::new(ErrorKind::Cancelled, "cancelled".into())
    }

    pub(crate) fn in_registration(self, path: &str) -> Error {
        Error { message: format!("REGISTER of `{path}` fails: {}", self.message), ..self }
    }

    /// Names the function, class or command that the error belongs to.
    pub(crate) fn of(self, name: &str) -> Error {
        let verb = if self.kind == ErrorKind::Failed { "failed" } else { "cannot be run" };
        Error { message: format!("`{name}` {verb}: {}", self.message), ..self }
    }
}

/// [`Error::of`] for a result.
pub(crate) trait Blame {
    fn blame(self, name: &str) -> Self;
}

impl<T> Blame for Result<T, Error> {
    fn blame(self, name: &str) -> Self {
        self.map_err(|error| error.of(name))
    }
}
