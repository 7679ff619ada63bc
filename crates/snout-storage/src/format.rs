//! What the executor needs from a loader or a storer.
//!
//! A format turns bytes into rows and back. The executor finds and opens the files, cuts them into lines, pads or
//! cuts each row to the LOAD's schema, casts it, and commits the output.

pub(crate) mod separators;

use std::io::{Read, Write};
use std::path::Path;

pub use separators::MangledRows;
use snout_data::batch::{Batch, BatchBuilder};
use snout_data::{Schema, Value};
use snout_functions::storage::PIG_STORAGE;

use crate::{
    Compression, Delimited, FileSystem, InputFile, JobProperties, Lines, Output, Portion, Portions, Row, Sharing,
};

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
    pub release: snout_data::Release,
}

/// What is fixed about a STORE before any row is seen.
#[derive(Clone, Copy, Debug)]
pub struct StoreSite<'a> {
    pub options: &'a [String],
    pub schema: Option<&'a Schema>,
    pub release: snout_data::Release,
}

pub enum Loader {
    /// PigStorage, whose lines are cut into columns a block at a time.
    Delimited(Delimited),
    /// Each line stands alone, so all cores share a file.
    Lines(Box<dyn LineFormat>),
    /// The format reads the file itself.
    Files(Box<dyn FileFormat>),
}

/// How a text format cuts a line into columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ColumnLayout {
    /// The simple name of a loader that takes a delimiter, for advice.
    pub loader: &'static str,
    pub delimiter: u8,
    pub skips_header: bool,
}

/// What became of a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parsed {
    Row,
    /// It gave a row, but not the one that was meant. [`LineFormat::misreading`] says why.
    MisreadRow,
    /// It gave no row, as the script asked.
    Skipped,
    /// It gave no row, though it was meant to. [`LineFormat::misreading`] says why.
    Lost,
}

impl Parsed {
    pub fn is_row(self) -> bool {
        matches!(self, Parsed::Row | Parsed::MisreadRow)
    }
}

pub trait LineFormat: Send + Sync {
    /// The executor calls this before it parses any line, so that a format can read the header of the first file.
    fn begin(&mut self, _files: &[InputFile]) -> Result<(), FormatError> {
        Ok(())
    }

    /// Fills the empty `row` from a line without its ending. A line that gives no row leaves it empty.
    fn parse(&self, line: &[u8], row: &mut Row<'_>) -> Result<Parsed, FormatError>;

    fn columns(&self) -> Option<ColumnLayout> {
        None
    }

    /// The delimiter with which [`Fields::find_quoted`](crate::Fields::find_quoted) gives what parsing these lines does.
    fn quoted_delimiter(&self, _lines: &Lines) -> Option<u8> {
        None
    }

    /// The format for the later files, if only the first file that has lines is read with this one.
    fn for_later_files(&self) -> Option<&dyn LineFormat> {
        None
    }

    /// The pattern that a line must match, if the script gave one.
    fn pattern(&self) -> Option<&str> {
        None
    }

    /// Why a line was misread or lost. The text completes a sentence such as "line 3 ...".
    fn misreading(&self, _line: &[u8]) -> Option<String> {
        None
    }
}

pub trait FileFormat: Send + Sync {
    /// The executor calls this before it opens any file, so that a format can choose the schema that all the files
    /// share. It returns warnings about the files.
    fn begin(&mut self, _files: &FileSystem, _path: &str, _folder: Option<&Path>) -> Result<Vec<String>, FormatError> {
        Ok(Vec::new())
    }

    /// `bytes` are the file's contents, decompressed.
    fn open(&self, file: &InputFile, bytes: Box<dyn Read + Send>) -> Result<Box<dyn RowReader>, FormatError>;

    /// Whether the executor should ask for [`FileFormat::portions`], rather than read each file in one go.
    fn can_be_shared(&self) -> bool {
        false
    }

    /// As [`FileFormat::open`], but the readers of the portions can work at the same time.
    fn portions(
        &self,
        file: &InputFile,
        bytes: Box<dyn Read + Send>,
        _sharing: Sharing<'_>,
    ) -> Result<Portions, FormatError> {
        Ok(Box::new(std::iter::once(Ok(Portion { reader: self.open(file, bytes)?, skipped_rows: 0 }))))
    }

    /// Whether it reads its files as lines of text.
    fn reads_text(&self) -> bool {
        false
    }

    fn columns(&self) -> Option<ColumnLayout> {
        None
    }

    /// Why files that are not empty may give no rows at all, and the remedy.
    fn why_no_rows(&self) -> Option<String> {
        None
    }
}

pub trait RowReader: Send {
    /// Fills the empty `row`, or gives `false` at the end of the file.
    fn read(&mut self, row: &mut Vec<Value>) -> Result<bool, FormatError>;

    /// The next rows, or none at the end. A caller uses either this or [`RowReader::read`].
    fn read_batch(&mut self, most_rows: usize) -> Result<Batch, FormatError> {
        let (mut rows, mut row) = (BatchBuilder::default(), Vec::new());
        while rows.len() < most_rows && self.read(&mut row)? {
            rows.push_row(row.drain(..));
        }
        Ok(rows.finish())
    }

    /// The line on which the last row began, counted from 1, in a format that has lines.
    fn line(&self) -> Option<u64> {
        None
    }

    /// A warning about data that was dropped or changed, as it is in Pig. The executor asks after each batch of rows.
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

impl Loader {
    pub fn columns(&self) -> Option<ColumnLayout> {
        match self {
            Loader::Delimited(format) => {
                Some(ColumnLayout { loader: PIG_STORAGE.name(), delimiter: format.delimiter, skips_header: false })
            }
            Loader::Lines(format) => format.columns(),
            Loader::Files(format) => format.columns(),
        }
    }
}

impl Storer {
    /// The rows that will not load back as they are. `written` is their text, if it is at hand.
    pub fn mangled(&self, rows: &Batch, written: Option<&[u8]>) -> Option<MangledRows> {
        match self {
            Storer::Delimited(format) => separators::with_separators(rows, format.delimiter, written),
            Storer::Records(format) => format.mangled(rows, written),
            Storer::Files(format) => format.mangled(rows),
        }
    }
}

/// The output folder of a STORE, which appears only once all of it is written.
pub trait Folder: Send + JobProperties {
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

    /// See [`Storer::mangled`].
    fn mangled(&self, _rows: &Batch, _written: Option<&[u8]>) -> Option<MangledRows> {
        None
    }

    /// Writes what goes beside the part file, such as a schema.
    fn finish(&self, _folder: &mut dyn Folder) -> Result<(), FormatError> {
        Ok(())
    }
}

pub trait FolderFormat: Send + Sync {
    /// `part` is the name that Pig would give to the part file, such as `part-m-00000`.
    fn create(&self, folder: &mut dyn Folder, part: &str) -> Result<Box<dyn RowWriter>, FormatError>;

    /// See [`Storer::mangled`].
    fn mangled(&self, _rows: &Batch) -> Option<MangledRows> {
        None
    }
}

pub trait RowWriter: Send {
    fn write(&mut self, row: &[Value], folder: &mut dyn Folder) -> Result<(), FormatError>;

    fn finish(self: Box<Self>, folder: &mut dyn Folder) -> Result<(), FormatError>;
}
