//! The code of each loader and storer, and the parts that several of them share.

pub(crate) mod avro;
mod binary;
pub(crate) mod csv;
mod delimited;
mod file_set;
mod fixed_width;
mod header;
mod json;
mod line_by_line;
mod line_reader;
mod lossless;
mod measure;
mod multi;
pub(crate) mod parquet;
mod text;
mod xml;

pub use delimited::{Delimited, Tag};
pub(crate) use file_set::Typing;
pub(crate) use line_by_line::{split_at, whole_files};
pub(crate) use line_reader::LineReader;
use line_reader::first_line;
use snout_data::{Field, Schema, reread_names};

use crate::registry::FormatCode;
use crate::{FormatError, LoadSite};

pub(crate) const ALL_FORMATS: &[&[FormatCode]] = &[
    avro::FORMATS,
    binary::FORMATS,
    csv::FORMATS,
    delimited::FORMATS,
    fixed_width::FORMATS,
    json::FORMATS,
    multi::FORMATS,
    parquet::FORMATS,
    text::FORMATS,
    xml::FORMATS,
];

/// Hadoop's switch for compressed output.
const COMPRESS_OUTPUT: &str = "mapreduce.output.fileoutputformat.compress";

impl LoadSite<'_> {
    fn needs(&self, column: usize) -> bool {
        self.needed.is_none_or(|needed| needed.get(column) == Some(&true))
    }

    /// The fields of the loader's own schema, each with whether it is read.
    fn own_fields(&self, loader: &str) -> Result<Vec<(Field, bool)>, FormatError> {
        let Some(schema) = self.own_schema else {
            return Err(FormatError::Invalid(format!("{loader} found no schema")));
        };
        Ok(schema.iter().enumerate().map(|(index, field)| (field.clone(), self.needs(index))).collect())
    }
}

/// One of a constructor's arguments, which is empty if it is left out.
fn argument(options: &[String], index: usize) -> &str {
    options.get(index).map_or("", String::as_str)
}

fn required_schema<'a>(schema: Option<&'a Schema>, storer: &str) -> Result<&'a Schema, FormatError> {
    schema.ok_or_else(|| FormatError::Invalid(format!("{storer} can store only a relation that has a schema")))
}
