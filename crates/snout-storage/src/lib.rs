//! Pig's loaders and storers, over a real or overlay file system.

mod commands;
mod delimited;
mod fields;
mod files;
mod first_lines;
mod format;
mod formats;
mod lines;
mod registry;
mod schema_file;
mod stand_in;
mod stored_schema;
mod type_codes;

pub use delimited::{Delimited, Tag};
pub use fields::Fields;
pub use files::{Compression, FileError, FileSystem, InputFile, Output, spelling, without_file_scheme};
pub use first_lines::first_lines;
pub use format::{
    FileFormat, Folder, FolderFormat, FormatError, LineFormat, LoadSite, Loader, PartFile, RecordFormat, RowReader,
    RowWriter, StoreSite, Storer,
};
pub use lines::{Block, Blocks};
pub use registry::{loader, storer};
pub use schema_file::write_schema_files;
pub use stored_schema::stored_schema;
