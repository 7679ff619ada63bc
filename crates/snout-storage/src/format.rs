//! What the executor needs from a loader or a storer.
//!
//! A format turns bytes into rows and back. The executor finds and opens the files, cuts them into lines, pads or
//! cuts each row to the LOAD's schema, casts it, and commits the output.

use std::io::{Read, Write};
use std::path::Path;

use snout_data::{Schema, Value};

use crate::{Compression, Delimited, FileSystem, InputFile, Output};

/// Why a format cannot go on. The executor adds the statement, the file and the line.
#[derive(Debug, thiserror::Error)]
pub enum FormatError {
    /// The class, or this use of it, is one that snout cannot run.
    #[error("{0}")]
    Unsupported(String),
    /// The options or the data fail the job.
    #[error("{0}")]
    Invalid(String),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// What is fixed about a LOAD before any file is opened.
#[derive(Clone, Copy, Debug)]
pub struct LoadSite<'a> {
    pub options: &'a [String],
    /// The loader's own schema, if it has one.
    pub own_schema: Option<&'a Schema>,
    /// The schema of the LOAD, with its AS clause applied.
    pub schema: Option<&'a Schema>,
    /// Whether each column is read, or `None` if all are. A loader may give null for one that is not, in its place.
    pub needed: Option<&'a [bool]>,
    pub zone: &'a jiff::tz::TimeZone,
}

/// What is fixed about a STORE before any row is seen.
#[derive(Clone, Copy, Debug)]
pub struct StoreSite<'a> {
    pub options: &'a [String],
    pub schema: Option<&'a Schema>,
}

pub enum Loader {
    /// PigStorage, whose lines are cut into columns a block at a time.
    Delimited(Delimited),
    /// Each line stands alone, so all cores share a file.
    Lines(Box<dyn LineFormat>),
    /// A file is read from its start to its end.
    Files(Box<dyn FileFormat>),
}

pub trait LineFormat: Send + Sync {
    /// Is shown the LOAD's files before any line, since a header is known by the first line of the first file.
    fn begin(&mut self, _files: &[InputFile]) -> Result<(), FormatError> {
        Ok(())
    }

    /// Fills the empty `row` from a line without its ending, or gives `false` to skip the line.
    fn parse(&self, line: &[u8], row: &mut Vec<Value>) -> Result<bool, FormatError>;

    /// How a line is read otherwise than it was meant, in words that go on from the line's place.
    fn misreading(&self, _line: &[u8]) -> Option<String> {
        None
    }
}

pub trait FileFormat: Send + Sync {
    /// Is shown the LOAD's path before any file is opened, since all its files share one schema. Gives warnings about
    /// them.
    fn begin(&mut self, _files: &FileSystem, _path: &str, _folder: Option<&Path>) -> Result<Vec<String>, FormatError> {
        Ok(Vec::new())
    }

    /// `bytes` are the file's contents, decompressed.
    fn open(&self, file: &InputFile, bytes: Box<dyn Read + Send>) -> Result<Box<dyn RowReader>, FormatError>;
}

pub trait RowReader: Send {
    /// Fills the empty `row`, or gives `false` at the end of the file.
    fn read(&mut self, row: &mut Vec<Value>) -> Result<bool, FormatError>;

    /// At the end of the file, what Pig too would have left out without a word.
    fn loss(&self) -> Option<String> {
        None
    }
}

pub enum Storer {
    /// PigStorage, which is written a block at a time.
    Delimited(Delimited),
    /// Each row is written without regard to the others, so all cores share the work.
    Records(Box<dyn RecordFormat>),
    /// One writer sees every row, in order.
    Files(Box<dyn FolderFormat>),
}

/// The output folder of a STORE, which appears only once all of it is written.
pub trait Folder: Send {
    /// Makes a file, and the folders above it, at a path inside the folder. Its ending chooses the compression.
    fn create(&mut self, name: &str) -> std::io::Result<Box<dyn PartFile>>;
}

/// One file of a [`Folder`].
pub trait PartFile: Write + Send {
    /// Writes what is still buffered, so that a full disk is an error.
    fn finish(self: Box<Self>) -> std::io::Result<()>;
}

pub trait RecordFormat: Send + Sync {
    /// What the part file is compressed with.
    fn compression(&self, output: &Output) -> Option<Compression> {
        output.requested_compression()
    }

    /// What comes before the first row of the part file, if there is a row.
    fn header(&self) -> Vec<u8> {
        Vec::new()
    }

    /// Appends one row, with its line ending.
    fn write(&self, row: &[Value], out: &mut Vec<u8>) -> Result<(), FormatError>;

    /// Writes what goes beside the part file, such as a schema.
    fn finish(&self, _folder: &mut dyn Folder) -> Result<(), FormatError> {
        Ok(())
    }
}

pub trait FolderFormat: Send + Sync {
    /// `part` is the name that Pig would give to the part file, such as `part-m-00000`.
    fn create(&self, folder: &mut dyn Folder, part: &str) -> Result<Box<dyn RowWriter>, FormatError>;
}

pub trait RowWriter: Send {
    fn write(&mut self, row: &[Value], folder: &mut dyn Folder) -> Result<(), FormatError>;

    fn finish(self: Box<Self>, folder: &mut dyn Folder) -> Result<(), FormatError>;
}
