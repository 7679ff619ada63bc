//! Pig's loaders and storers, over a real or overlay file system.

mod commands;
mod fields;
mod files;
mod first_lines;
mod format;
mod formats;
mod lines;
mod marks;
mod portion;
mod registry;
mod row;
mod saved;
mod schema_file;
mod stand_in;
mod stored_schema;
mod type_codes;

pub use fields::Fields;
pub use files::{
    Compression, Confinement, FileError, FileSystem, InputFile, JobProperties, Output, Overwrite, Protection,
    private_temp_dir, private_temp_dir_in, resolve, resolve_parent,
};
pub use first_lines::first_lines;
pub use format::{
    ColumnLayout, FileFormat, Folder, FolderFormat, FormatError, LineFormat, LoadSite, Loader, MangledRows, Parsed,
    PartFile, RecordFormat, RowReader, RowWriter, StoreSite, Storer,
};
pub use formats::{Delimited, Tag};
pub use lines::{Block, Blocks, Lines, NOT_UTF_8};
pub use portion::{Condition, Portion, Portions, Sharing};
pub use registry::{loader, storer};
pub use row::Row;
pub use saved::{ChosenLoader, SavedOutput, SavedRows};
pub use schema_file::write_schema_files;
pub use stored_schema::stored_schema;
