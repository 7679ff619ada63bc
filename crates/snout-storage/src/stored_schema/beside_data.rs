//! The `.pig_schema` that a LOAD takes its schema from.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use snout_data::Schema;
use snout_functions::storage::OwnSchema;
use snout_paths::split_list;

use super::SchemaRequest;
use crate::schema_file::{self, SCHEMA_FILE};
use crate::{FileError, FileSystem, InputFile};

/// The schema of a loader that looks for `.pig_schema`.
pub(crate) fn pig_schema_file(request: &SchemaRequest<'_>) -> Result<Option<Schema>, FileError> {
    let is_required = request.class.own_schema(request.options) != OwnSchema::BesideData;
    schema(request.files, request.path, request.folder, is_required)
}

/// Pig ignores a broken file unless the schema `is_required`. See Pig's `JsonMetadata.getSchema`.
pub(crate) fn schema(
    files: &FileSystem,
    path: &str,
    folder: Option<&Path>,
    is_required: bool,
) -> Result<Option<Schema>, FileError> {
    let Some(file) = chosen_file(files, path, folder)? else { return Ok(None) };
    match parse(&file, &files.small_text(&file)?) {
        Err(_) if !is_required => Ok(None),
        schema => schema.map(Some),
    }
}

/// The schema in the folder of one data file.
pub(crate) fn schema_of_file(files: &FileSystem, data: &InputFile) -> Result<Option<Schema>, FileError> {
    let file = data.path.with_file_name(SCHEMA_FILE);
    if files.exists(&file) { parse(&file, &files.small_text(&file)?).map(Some) } else { Ok(None) }
}

fn parse(file: &Path, text: &str) -> Result<Schema, FileError> {
    schema_file::parse(text).map_err(|error| FileError::Invalid(format!("{} is not a schema: {error}", file.display())))
}

/// Pig's JsonMetadata takes any one of the files, by a hash of its absolute path. snout takes the first.
fn chosen_file(files: &FileSystem, path: &str, folder: Option<&Path>) -> Result<Option<PathBuf>, FileError> {
    let mut matches = Vec::new();
    for written in split_list(path) {
        matches.extend(files.glob(written.trim(), folder, true)?);
    }
    if matches.is_empty() {
        return Err(FileError::Missing(path.to_owned()));
    }
    for data in matches {
        let file = if files.is_folder(&data) { data.join(SCHEMA_FILE) } else { data.with_file_name(SCHEMA_FILE) };
        if files.exists(&file) {
            return Ok(Some(file));
        }
    }
    Ok(None)
}

impl FileSystem {
    /// A warning for a LOAD that has taken its schema from one `.pig_schema`, while some of its `inputs` have another.
    pub fn schema_file_conflict(&self, path: &str, folder: Option<&Path>, inputs: &[InputFile]) -> Option<String> {
        let chosen_file = chosen_file(self, path, folder).ok()??;
        let chosen = self.valid_schema(&chosen_file)?;
        let mut other_files = BTreeSet::new();
        for input in inputs {
            if input.size > 0 {
                other_files.insert(input.path.with_file_name(SCHEMA_FILE));
            }
        }
        for other_file in other_files {
            let Some(other) = self.valid_schema(&other_file) else { continue };
            if other != chosen {
                return Some(format!(
                    "all files are read by position as {chosen}, from {}, but {} says {other}; Pig also uses just one \
                     of the schemas, so load the folders separately and combine them with UNION ONSCHEMA",
                    chosen_file.display(),
                    other_file.display()
                ));
            }
        }
        None
    }

    fn valid_schema(&self, file: &Path) -> Option<Schema> {
        schema_file::parse(&self.small_text(file).ok()?).ok()
    }
}
