//! ParquetLoader and ParquetStorer.

mod reader;
mod writer;

use parquet::errors::ParquetError;
pub(crate) use reader::{ParquetFiles, file_schema};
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
