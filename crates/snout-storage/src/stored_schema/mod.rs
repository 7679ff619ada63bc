//! The schema that is kept in or beside a LOAD's data.

mod beside_data;

use std::path::Path;

use snout_data::Schema;
use snout_plan::{Class, StorageCall};

use crate::formats::avro::{self, AvroOptions};
use crate::formats::{binary, csv, parquet};
use crate::{FileError, FileSystem, FormatError, InputFile};

/// The most that is read of any file.
pub(crate) const MOST_BYTES: u64 = 16 << 20;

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
    let is_sample = call.class != loader.class;
    let schema = match class.simple_name() {
        "BinStorage" => from_first_file(files, path, folder, |file| binary::first_row_schema(file, MOST_BYTES)),
        "ParquetLoader" => from_first_file(files, path, folder, |file| parquet::file_schema(file).map(Some)),
        "AvroStorage" => {
            let options = AvroOptions::new(class, &call.options)?;
            match &options.schema {
                Some(schema) => Ok(Some(options.pig_schema(schema)?)),
                None => from_first_file(files, path, folder, |file| {
                    options.pig_schema(&avro::file_schema(file, MOST_BYTES)?).map(Some)
                }),
            }
        }
        "CSVExcelStorage" if is_sample => from_first_file(files, path, folder, csv::header_schema),
        "PigStorage" | "PigStorageSchema" | "CSVExcelStorage" | "IndexedStorage" | "JsonLoader" => {
            beside_data::schema(files, path, folder, class, &call.options)
        }
        name => Err(FileError::Unsupported(format!("snout cannot read the schema that {name} finds"))),
    };
    // The real table has a schema, whether or not its sample has.
    match schema? {
        None if is_sample => Err(FileError::Unsupported(format!("the sample for `{path}` has no schema"))),
        schema => Ok(schema),
    }
}

impl From<FormatError> for FileError {
    fn from(error: FormatError) -> FileError {
        match error {
            FormatError::Unsupported(message) => FileError::Unsupported(message),
            _ => FileError::Invalid(error.to_string()),
        }
    }
}

pub(crate) fn from_first_file<T>(
    files: &FileSystem,
    path: &str,
    folder: Option<&Path>,
    read: impl Fn(&InputFile) -> Result<Option<T>, FormatError>,
) -> Result<Option<T>, FileError> {
    let mut filled = files.each_input(path, folder)?.filter(|file| !file.as_ref().is_ok_and(|file| file.size == 0));
    let Some(file) = filled.next().transpose()? else { return Ok(None) };
    read(&file).map_err(|error| FileError::Invalid(format!("{}: {error}", file.path.display())))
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
