//! The local files that stand for a table, and the schema that they give it.

use std::path::Path;

use snout_data::{Field, Schema, Type};
use snout_functions::storage::avro::AvroOptions;
use snout_functions::storage::{Storage, storage};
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

const ENDINGS: [(&str, SampleFormat); 8] = [
    ("avro", SampleFormat::Avro),
    ("parquet", SampleFormat::Parquet),
    ("json", SampleFormat::Json),
    ("jsonl", SampleFormat::Json),
    ("csv", SampleFormat::Csv),
    ("tsv", SampleFormat::Text),
    ("txt", SampleFormat::Text),
    ("", SampleFormat::Text),
];

fn ending_of(file: &InputFile) -> String {
    let plain = if file.compression.is_some() { file.path.with_extension("") } else { file.path.clone() };
    plain.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

impl SampleFormat {
    fn of(ending: &str) -> Option<SampleFormat> {
        ENDINGS.into_iter().find(|(known, _)| *known == ending).map(|(_, format)| format)
    }

    /// The loader that reads files of this format, with its arguments.
    pub(super) fn loader(self) -> (&'static Storage, Vec<String>) {
        let (class, options): (_, &[&str]) = match self {
            SampleFormat::Avro => ("AvroStorage", &[]),
            SampleFormat::Parquet => ("ParquetLoader", &[]),
            SampleFormat::Json => ("JsonLoader", &[]),
            SampleFormat::Csv => (
                "org.apache.pig.piggybank.storage.CSVExcelStorage",
                &[",", "YES_MULTILINE", "NOCHANGE", "SKIP_INPUT_HEADER"],
            ),
            SampleFormat::Text => ("PigStorage", &[]),
        };
        let class = storage(class).expect("these loaders are in the catalogue");
        (class, options.iter().map(ToString::to_string).collect())
    }
}

pub(crate) struct Sample {
    pub(super) format: SampleFormat,
    /// The columns that follow those in the files.
    pub(super) partition_columns: Vec<String>,
}

/// Whether the class gives a Hive table's partition columns.
fn knows_partitions(class: &Storage) -> bool {
    matches!(class.simple_name(), "HCatLoader" | "HiveColumnarLoader" | "AllLoader")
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
        let Some(first) = inputs.iter().find(|input| input.size > 0).or(inputs.first()) else { return Ok(None) };
        let ending = ending_of(first);
        let Some(format) = SampleFormat::of(&ending) else {
            let endings = ".avro, .parquet, .json, .csv, .tsv or .txt";
            return Err(FileError::Unsupported(format!("the sample for `{path}` must end in {endings}")));
        };
        let partition_columns = Partitions::below(files, path, folder)?.columns(&inputs);
        // Plain lines need nothing of ours, so all cores can share them.
        if matches!(format, SampleFormat::Json | SampleFormat::Text)
            && partition_columns.is_empty()
            && check_alike(format, &inputs).is_ok()
        {
            let (class, options) = format.loader();
            return Ok(Some(StorageCall { class: Class::Bundled(class), options }));
        }
        let mut options = vec![MARK.to_owned(), ending];
        if knows_partitions(class) {
            options.extend(partition_columns);
        }
        Ok(Some(StorageCall { class: Class::Bundled(class), options }))
    }

    /// The sample behind arguments that [`Sample::call`] has made.
    pub(crate) fn of_options(options: &[String]) -> Option<Sample> {
        let [mark, ending, partition_columns @ ..] = options else { return None };
        let format = SampleFormat::of(ending).filter(|_| mark == MARK)?;
        Some(Sample { format, partition_columns: partition_columns.to_vec() })
    }

    pub(crate) fn schema(
        &self,
        files: &FileSystem,
        path: &str,
        folder: Option<&Path>,
    ) -> Result<Option<Schema>, FileError> {
        let inputs = files.inputs(path, folder)?;
        check_alike(self.format, &inputs)?;
        let Some(first) = inputs.iter().find(|input| input.size > 0).or(inputs.first()) else { return Ok(None) };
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
        for column in self.partition_columns.iter().filter(|column| position_of(column, &in_files).is_none()) {
            // Only the metastore knows the type, and most partition columns are strings.
            fields.push(Field::named(column, Type::Chararray));
        }
        Ok(Some(fields.into()))
    }
}

/// Fails if the files of a sample cannot all be read as the first is.
pub(super) fn check_alike(format: SampleFormat, inputs: &[InputFile]) -> Result<(), FileError> {
    let mut filled = inputs.iter().filter(|input| input.size > 0);
    let Some(first) = filled.next() else { return Ok(()) };
    let header_of = |file| if format == SampleFormat::Csv { csv::header_schema(file).ok().flatten() } else { None };
    let first_header = header_of(first);
    for other in filled {
        // A file without a known ending, such as Hive's `000000_0`, is taken to be like the first.
        let ending = ending_of(other);
        let difference = if !ending.is_empty() && SampleFormat::of(&ending).is_some_and(|own| own != format) {
            "formats"
        } else if first_header.as_ref().zip(header_of(other)).is_some_and(|(first, own)| is_other_header(first, &own)) {
            "headers"
        } else {
            continue;
        };
        let (first, other) = (first.path.display(), other.path.display());
        return Err(FileError::Invalid(format!("{first} and {other} are one sample, but have different {difference}")));
    }
    Ok(())
}

/// A line that names none of the columns is a row, in a file without a header.
fn is_other_header(header: &Schema, line: &Schema) -> bool {
    let mut names = line.iter().filter_map(Field::name).filter(|name| !name.is_empty());
    header != line && names.any(|name| position_of(name, header).is_some())
}
