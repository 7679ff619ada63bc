//! Pig's loaders and storers, over a real or overlay file system.

mod commands;
mod delimited;
mod files;
mod format;
mod registry;

pub use delimited::{Delimited, Tag};
pub use files::{Compression, FileError, FileSystem, InputFile, Output};
pub use format::{
    FileFormat, Folder, FolderFormat, FormatError, LineFormat, LoadSite, Loader, PartFile, RecordFormat, RowReader,
    RowWriter, StoreSite, Storer,
};
pub use registry::{loader, storer};
