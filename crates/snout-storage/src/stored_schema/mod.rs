//! The schema that is kept in or beside a LOAD's data.

pub(crate) mod beside_data;

use std::path::Path;

use snout_data::Schema;
use snout_functions::storage::Storage;
use snout_plan::{Class, StorageCall};

use crate::registry::read_schema;
use crate::stand_in::Sample;
use crate::{FileError, FileSystem, FormatError, InputFile};

/// The most that is read of any file.
pub(crate) const MOST_BYTES: u64 = 16 << 20;

/// The LOAD whose schema a format is asked to read.
pub(crate) struct SchemaRequest<'a> {
    pub(crate) class: &'a Storage,
    pub(crate) options: &'a [String],
    pub(crate) files: &'a FileSystem,
    pub(crate) path: &'a str,
    pub(crate) folder: Option<&'a Path>,
}

/// Reads the schema that a loader would find. It is `None` where the data is there and has no schema, and
/// [`FileError::is_absent`] tells that the data is not there. Only regular files are opened.
pub fn stored_schema(
    files: &FileSystem,
    path: &str,
    folder: Option<&Path>,
    loader: &StorageCall,
) -> Result<Option<Schema>, FileError> {
    let call = files.stand_in_loader(loader, path, folder)?;
    let Class::Bundled(class) = call.class else { return Ok(None) };
    let sample = Sample::of_options(&call.options);
    let is_sample = sample.is_some() || call.class != loader.class;
    tracing::debug!(loader = class.name(), is_sample, "reading a stored schema");
    let schema = match sample {
        Some(sample) => sample.schema(files, path, folder)?,
        None => read_schema(&SchemaRequest { class, options: &call.options, files, path, folder })?,
    };
    // The real table has a schema, whether or not its sample has.
    if schema.is_none() && is_sample {
        return Err(FileError::Unsupported(format!("the sample for `{path}` has no schema")));
    }
    Ok(schema)
}

impl From<FormatError> for FileError {
    fn from(error: FormatError) -> FileError {
        match error {
            FormatError::Unsupported(message) => FileError::Unsupported(message),
            _ => FileError::Invalid(error.to_string()),
        }
    }
}

impl From<FileError> for FormatError {
    fn from(error: FileError) -> FormatError {
        if error.is_unsupported() {
            FormatError::Unsupported(error.to_string())
        } else {
            FormatError::Invalid(error.to_string())
        }
    }
}

/// For `map_err`, to name the file that a schema could not be read from.
pub(crate) fn in_file(file: &InputFile) -> impl FnOnce(FormatError) -> FileError {
    move |error| FileError::Invalid(format!("{}: {error}", file.path.display()))
}

pub(crate) fn from_first_file<T>(
    files: &FileSystem,
    path: &str,
    folder: Option<&Path>,
    read: impl Fn(&InputFile) -> Result<Option<T>, FormatError>,
) -> Result<Option<T>, FileError> {
    for file in files.each_input(path, folder)? {
        let file = file?;
        if file.size > 0 {
            return read(&file).map_err(in_file(&file));
        }
    }
    Ok(None)
}

impl FileSystem {
    pub(crate) fn small_text(&self, path: &Path) -> Result<String, FileError> {
        let file = self.regular_file(path)?;
        if file.size > MOST_BYTES {
            return Err(FileError::Invalid(format!(
                "{} is larger than the limit of {} MiB",
                path.display(),
                MOST_BYTES >> 20
            )));
        }
        let bytes = std::fs::read(&file.physical).map_err(FileError::at(path))?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}
