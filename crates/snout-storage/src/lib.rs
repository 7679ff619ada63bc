//! Pig's loaders and storers, over a real or overlay file system.

mod delimited;
mod format;
mod registry;

pub use delimited::{Delimited, Tag};
pub use format::{
    FileFormat, Folder, FolderFormat, FormatError, LineFormat, LoadSite, Loader, PartFile, RecordFormat, RowReader,
    RowWriter, StoreSite, Storer,
};
pub use registry::{loader, storer};

/// The files that a run sees.
#[derive(Debug, Default)]
pub struct FileSystem {}
