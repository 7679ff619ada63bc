//! ParquetLoader and ParquetStorer.

mod assembly;
mod columns;
mod dictionary;
mod flat;
mod footer;
mod merge;
mod reader;
mod statistics;
mod values;
mod writer;

use std::panic::{AssertUnwindSafe, catch_unwind};

pub(crate) use merge::merged_schema;
use parquet::errors::ParquetError;
pub(crate) use reader::ParquetFiles;
use snout_data::Schema;
use snout_functions::storage::Format;
use writer::ParquetFolder;

use super::Typing;
use crate::registry::FormatCode;
use crate::stored_schema::SchemaRequest;
use crate::{FileError, FormatError, LoadSite, Loader, StoreSite, Storer};

pub(super) const FORMATS: &[FormatCode] =
    &[FormatCode::of(Format::Parquet).loads(loader).stores(storer).reads_schema(stored_schema)];

fn loader(site: &LoadSite<'_>) -> Result<Loader, FormatError> {
    Ok(Loader::Files(Box::new(ParquetFiles::new(site, Typing::Files))))
}

fn storer(site: &StoreSite<'_>) -> Result<Storer, FormatError> {
    Ok(Storer::Files(Box::new(ParquetFolder::new(site)?)))
}

fn stored_schema(request: &SchemaRequest<'_>) -> Result<Option<Schema>, FileError> {
    merged_schema(&request.files.inputs(request.path, request.folder)?, Typing::Files)
}

impl From<ParquetError> for FormatError {
    fn from(error: ParquetError) -> FormatError {
        match error {
            ParquetError::NYI(feature) => {
                FormatError::Unsupported(format!("snout cannot read this Parquet file: {feature}"))
            }
            ParquetError::External(cause) => match cause.downcast() {
                Ok(io_error) => FormatError::Io(*io_error),
                Err(other) => FormatError::Invalid(other.to_string()),
            },
            _ => FormatError::Invalid(error.to_string()),
        }
    }
}

/// Turns a panic into an error, because the Parquet library panics on many kinds of damaged file.
fn guarded<T>(read: impl FnOnce() -> Result<T, FormatError>) -> Result<T, FormatError> {
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Err(damaged()))
}

fn damaged() -> FormatError {
    FormatError::Invalid("the Parquet file is damaged".into())
}

fn not_parquet(cause: impl std::fmt::Display) -> FormatError {
    FormatError::Invalid(format!("it cannot be read as a Parquet file: {cause}"))
}
