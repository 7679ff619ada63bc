//! The loaders and storers other than PigStorage.

pub(crate) mod avro;
pub(crate) mod binary;
pub(crate) mod csv;
mod file_set;
pub(crate) mod fixed_width;
pub(crate) mod json;
mod line_by_line;
mod line_reader;
mod lossless;
mod measure;
pub(crate) mod multi;
pub(crate) mod parquet;
pub(crate) mod text;
pub(crate) mod xml;

pub(crate) use file_set::Typing;
pub(crate) use line_by_line::whole_files;
pub(crate) use line_reader::first_line;
use snout_data::{Field, Schema, Type};

use crate::{FormatError, LoadSite};

/// Hadoop's switch for compressed output.
const COMPRESS_OUTPUT: &str = "mapreduce.output.fileoutputformat.compress";

impl LoadSite<'_> {
    fn needs(&self, column: usize) -> bool {
        self.needed.is_none_or(|needed| needed.get(column) == Some(&true))
    }

    /// The fields of the loader's own schema, each with whether it is read.
    fn own_fields(&self, loader: &str) -> Result<Vec<(Field, bool)>, FormatError> {
        let schema = self.own_schema.ok_or_else(|| FormatError::Invalid(format!("{loader} found no schema")))?;
        Ok(schema.iter().enumerate().map(|(index, field)| (field.clone(), self.needs(index))).collect())
    }
}

fn required_schema<'a>(schema: Option<&'a Schema>, storer: &str) -> Result<&'a Schema, FormatError> {
    schema.ok_or_else(|| FormatError::Invalid(format!("{storer} can store only a relation that has a schema")))
}

/// The names that fields have once Pig has printed their schema and read it again, which names the unnamed.
fn reread_names(fields: &[Field]) -> Vec<String> {
    let mut counts = [0; 4];
    let mut invent = |ty: &Type| {
        let (kind, word) = match ty {
            Type::Tuple(_) => (0, "tuple"),
            Type::Bag(_) => (1, "bag"),
            Type::Map(_) => (2, "map"),
            _ => (3, "val"),
        };
        counts[kind] += 1;
        format!("{word}_{}", counts[kind] - 1)
    };
    fields.iter().map(|field| field.name().map_or_else(|| invent(&field.ty), ToString::to_string)).collect()
}
