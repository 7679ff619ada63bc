//! The local files that stand for a table, and the schema that they give it.

use std::path::Path;

use snout_data::{Field, Schema, Type};
use snout_functions::storage::avro::AvroOptions;
use snout_functions::storage::{AVRO_STORAGE, CSV_EXCEL_STORAGE, JSON_LOADER, PARQUET_LOADER, PIG_STORAGE, Storage};
use snout_plan::{Class, StorageCall};

use super::partitions::{Partitions, position_of};
use crate::formats::{Typing, avro, csv, parquet};
use crate::stored_schema::{beside_data, in_file};
use crate::{FileError, FileSystem, InputFile};

/// The first argument of a call that reads a sample. No script can write it.
const MARK: &str = "\0sample";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SampleFormat {
    Avro,
    Parquet,
    Json,
    Csv,
    Text,
}

/// The first file that is not empty, or else the first file.
fn first_with_data(inputs: &[InputFile]) -> Option<&InputFile> {
    inputs.iter().find(|input| input.size > 0).or(inputs.first())
}

/// A file's ending in lower case, without that of its compression.
pub(crate) fn ending_of(file: &InputFile) -> String {
    let plain = if file.compression.is_some() { file.path.with_extension("") } else { file.path.clone() };
    plain.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

impl SampleFormat {
    fn of(ending: &str) -> Option<SampleFormat> {
        match ending {
            "avro" => Some(SampleFormat::Avro),
            "parquet" => Some(SampleFormat::Parquet),
            "json" | "jsonl" => Some(SampleFormat::Json),
            "csv" => Some(SampleFormat::Csv),
            "tsv" | "txt" | "" => Some(SampleFormat::Text),
            _ => None,
        }
    }

    /// The loader that reads files of this format, with its arguments.
    pub(super) fn loader(self) -> (&'static Storage, Vec<String>) {
        let (class, options): (_, &[&str]) = match self {
            SampleFormat::Avro => (&AVRO_STORAGE, &[]),
            SampleFormat::Parquet => (&PARQUET_LOADER, &[]),
            SampleFormat::Json => (&JSON_LOADER, &[]),
            SampleFormat::Csv => (&CSV_EXCEL_STORAGE, &[",", "YES_MULTILINE", "NOCHANGE", "SKIP_INPUT_HEADER"]),
            SampleFormat::Text => (&PIG_STORAGE, &[]),
        };
        (class, options.iter().map(ToString::to_string).collect())
    }
}

pub(crate) struct Sample {
    pub(super) format: SampleFormat,
    /// The columns that follow those in the files.
    pub(super) partition_columns: Vec<String>,
}

impl Sample {
    /// The call that reads the sample at a path in place of `class`, unless the sample has no file.
    pub(super) fn call(
        class: &'static Storage,
        files: &FileSystem,
        path: &str,
        folder: Option<&Path>,
    ) -> Result<Option<StorageCall>, FileError> {
        let inputs = files.inputs(path, folder)?;
        let Some(first) = first_with_data(&inputs) else { return Ok(None) };
        let ending = ending_of(first);
        let Some(format) = SampleFormat::of(&ending) else {
            let endings = ".avro, .parquet, .json, .csv, .tsv or .txt";
            return Err(FileError::Unsupported(format!("the sample for `{path}` must end in {endings}")));
        };
        let partition_columns = Partitions::below(files, path, folder)?.columns(&inputs);
        // The ordinary loader is enough for plain lines without partitions, and it can use all cores.
        if matches!(format, SampleFormat::Json | SampleFormat::Text)
            && partition_columns.is_empty()
            && check_alike(format, &inputs).is_ok()
        {
            let (class, options) = format.loader();
            return Ok(Some(StorageCall { class: Class::Bundled(class), options }));
        }
        let mut options = vec![MARK.to_owned(), ending];
        if class.facts(&[]).adds_partition_columns {
            options.extend(partition_columns);
        }
        Ok(Some(StorageCall { class: Class::Bundled(class), options }))
    }

    /// The sample behind arguments that [`Sample::call`] has made.
    pub(crate) fn of_options(options: &[String]) -> Option<Sample> {
        let [mark, ending, partition_columns @ ..] = options else { return None };
        if mark != MARK {
            return None;
        }
        Some(Sample { format: SampleFormat::of(ending)?, partition_columns: partition_columns.to_vec() })
    }

    pub(crate) fn schema(
        &self,
        files: &FileSystem,
        path: &str,
        folder: Option<&Path>,
    ) -> Result<Option<Schema>, FileError> {
        let inputs = files.inputs(path, folder)?;
        check_alike(self.format, &inputs)?;
        let Some(first) = first_with_data(&inputs) else { return Ok(None) };
        let in_files = match self.format {
            SampleFormat::Avro => avro::stored_schema(&AvroOptions::default(), Typing::Table, files, path, folder)?,
            SampleFormat::Parquet => parquet::merged_schema(&inputs, Typing::Table)?,
            SampleFormat::Csv => csv::header_schema(first).map_err(in_file(first))?,
            SampleFormat::Json | SampleFormat::Text => match beside_data::schema(files, path, folder, true)? {
                None => beside_data::schema_of_file(files, first)?,
                schema => schema,
            },
        };
        let Some(in_files) = in_files else { return Ok(None) };
        let mut fields = in_files.to_vec();
        for column in &self.partition_columns {
            if position_of(column, &in_files).is_none() {
                // Only the metastore knows the type, and most partition columns are strings.
                fields.push(Field::named(column, Type::Chararray));
            }
        }
        Ok(Some(fields.into()))
    }
}

/// Fails if the files of a sample cannot all be read as the first is.
pub(super) fn check_alike(format: SampleFormat, inputs: &[InputFile]) -> Result<(), FileError> {
    let mut filled = inputs.iter().filter(|input| input.size > 0);
    let Some(first) = filled.next() else { return Ok(()) };
    let header = if format == SampleFormat::Csv { csv::header_schema(first).ok().flatten() } else { None };
    for other in filled {
        let difference = if has_other_format(other, format) {
            "formats"
        } else if let Some(header) = &header
            && has_other_header(other, header)
        {
            "headers"
        } else {
            continue;
        };
        let (first, other) = (first.path.display(), other.path.display());
        return Err(FileError::Invalid(format!("{first} and {other} are one sample, but have different {difference}")));
    }
    Ok(())
}

/// A file without a known ending, such as Hive's `000000_0`, is taken to have the sample's format.
fn has_other_format(file: &InputFile, format: SampleFormat) -> bool {
    let ending = ending_of(file);
    !ending.is_empty() && SampleFormat::of(&ending).is_some_and(|own| own != format)
}

/// A first line that names none of the columns is a row, in a file without a header.
fn has_other_header(file: &InputFile, header: &Schema) -> bool {
    let Ok(Some(first_line)) = csv::header_schema(file) else { return false };
    let mut names = first_line.iter().filter_map(Field::name);
    *header != first_line && names.any(|name| !name.is_empty() && position_of(name, header).is_some())
}
