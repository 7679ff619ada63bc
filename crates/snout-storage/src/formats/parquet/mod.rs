//! ParquetLoader and ParquetStorer.

mod assembly;
mod columns;
mod footer;
mod merge;
mod reader;
mod values;
mod writer;

use std::panic::{AssertUnwindSafe, catch_unwind};

pub(crate) use merge::merged_schema;
use parquet::errors::ParquetError;
pub(crate) use reader::ParquetFiles;
pub(crate) use writer::ParquetFolder;

use crate::FormatError;

impl From<ParquetError> for FormatError {
    fn from(error: ParquetError) -> FormatError {
        match error {
            ParquetError::NYI(feature) => {
                FormatError::Unsupported(format!("snout cannot read this Parquet file: {feature}"))
            }
            ParquetError::External(cause) => {
                cause.downcast().map_or_else(|other| FormatError::Invalid(other.to_string()), |io| FormatError::Io(*io))
            }
            _ => FormatError::Invalid(error.to_string()),
        }
    }
}

/// The library asserts much of what a damaged file can get wrong.
fn guarded<T>(read: impl FnOnce() -> Result<T, FormatError>) -> Result<T, FormatError> {
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Err(damaged()))
}

fn damaged() -> FormatError {
    FormatError::Invalid("the Parquet file is damaged".into())
}

fn not_parquet(cause: impl std::fmt::Display) -> FormatError {
    FormatError::Invalid(format!("it cannot be read as a Parquet file: {cause}"))
}
