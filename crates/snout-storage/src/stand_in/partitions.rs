//! Hive's partition columns, whose values are in the names of folders such as `day=2024-01-01`.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use snout_data::{Schema, Value};
use snout_paths::{is_glob, split_list};

use crate::{FileError, FileSystem, InputFile};

/// The name of the folder for rows whose partition column is null.
const NULL_PARTITION: &str = "__HIVE_DEFAULT_PARTITION__";

/// The folders that a LOAD's path spells out. Only the folders below those are partitions.
#[derive(Default)]
pub(crate) struct Partitions(Vec<PathBuf>);

impl Partitions {
    pub(super) fn below(files: &FileSystem, path: &str, folder: Option<&Path>) -> Result<Partitions, FileError> {
        let mut bases = Vec::new();
        for written in split_list(path) {
            let source = files.source(written.trim(), folder)?;
            bases.push(source.iter().take_while(|name| !is_glob(&name.to_string_lossy())).collect());
        }
        Ok(Partitions(bases))
    }

    pub(crate) fn below_folder(folder: PathBuf) -> Partitions {
        Partitions(vec![folder])
    }

    /// Each column that a file's folders name, with its value as text that is yet to be cast.
    pub(crate) fn of(&self, file: &InputFile) -> Vec<(String, Value)> {
        let below = self.0.iter().find_map(|base| file.path.strip_prefix(base).ok());
        let mut partitions = Vec::new();
        for name in below.and_then(Path::parent).into_iter().flatten() {
            let name = name.to_string_lossy();
            let Some((column, text)) = name.split_once('=') else { continue };
            if column.is_empty() {
                continue;
            }
            let bytes: Vec<u8> = percent_decode_str(text).collect();
            let value = if text == NULL_PARTITION { Value::Null } else { Value::Bytearray(bytes[..].into()) };
            partitions.push((column.to_owned(), value));
        }
        partitions
    }

    /// The columns of all the files, outermost first.
    pub(crate) fn columns(&self, inputs: &[InputFile]) -> Vec<String> {
        let mut columns = Vec::new();
        for (column, _) in inputs.iter().flat_map(|input| self.of(input)) {
            if !columns.contains(&column) {
                columns.push(column);
            }
        }
        columns
    }
}

/// Finds a column whatever the case of its name, as Hive does.
pub(crate) fn position_of(column: &str, schema: &Schema) -> Option<usize> {
    schema.iter().position(|field| field.name().is_some_and(|name| name.eq_ignore_ascii_case(column)))
}

/// A warning for a loader that does not know partitions, unless the files themselves have those columns.
pub(crate) fn warning_if_left_out(
    files: &FileSystem,
    path: &str,
    folder: Option<&Path>,
    in_files: &Schema,
) -> Result<Option<String>, FileError> {
    let mut columns = Partitions::below(files, path, folder)?.columns(&files.inputs(path, folder)?);
    columns.retain(|column| position_of(column, in_files).is_none());
    let Some(first) = columns.first() else { return Ok(None) };
    Ok(Some(format!(
        "the folders named `{first}=…` are Hive partitions, and Pig's loader gives no column `{}` for them; load the \
         table with HCatLoader, or load one partition at a time and add its value in a FOREACH",
        columns.join("` or `")
    )))
}
