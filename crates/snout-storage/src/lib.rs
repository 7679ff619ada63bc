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

pub use delimited::*;
pub use fields::Fields;
pub use files::{
    Compression, Confinement, FileError, FileSystem, InputFile, JobProperties, Output, Overwrite, Protection,
    private_temp_dir, private_temp_dir_in, resolve, resolve_parent,
};
pub use first_lines::first_lines;
pub use format::*;
pub use lines::*;
pub use registry::{loader, storer};
pub use schema_file::write_schema_files;
pub use snout_paths::without_file_scheme;
pub use stored_schema::stored_schema;
