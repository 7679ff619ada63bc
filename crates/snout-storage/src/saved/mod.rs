//! Reads a job's output without a script, whether Pig or Spark wrote it.

mod commas;
mod header;
mod named_json;
mod quoted_csv;
mod recognise;
mod rows;

use std::path::{Path, PathBuf};

use jiff::tz::TimeZone;
use recognise::{SavedFormat, recognise};
pub use rows::SavedRows;
use snout_data::{Field, Schema, Type};
use snout_functions::storage::avro::AvroOptions;
use snout_functions::storage::{BIN_STORAGE, OwnSchema};
use snout_plan::{Class, StorageCall};

use crate::formats::avro::{self, AvroFiles};
use crate::formats::parquet::{self, ParquetFiles};
use crate::formats::{Typing, split_at, whole_files};
use crate::stand_in::partitions::{Partitions, position_of};
use crate::stored_schema::beside_data;
use crate::{FileError, FileFormat, FileSystem, InputFile, LoadSite, Loader, loader, stored_schema};

/// The path of an output, from the working folder of its file system.
const HERE: &str = ".";

/// A loader that the user has named, with the schema from its AS clause or its arguments.
#[derive(Clone, Debug)]
pub struct ChosenLoader {
    pub call: StorageCall,
    pub schema: Option<Schema>,
}

/// A file or an output folder whose format is known.
pub struct SavedOutput {
    /// The format in words, such as `CSV with a header`.
    pub description: String,
    /// A column whose type the format does not keep is a bytearray.
    pub schema: Option<Schema>,
    /// Whether its cells are text, in which null and the empty string look the same.
    pub is_text: bool,
    /// What may have been misread.
    pub warnings: Vec<String>,
    found: FoundFiles,
    /// It is `None` where the user has chosen the loader.
    recognised: Option<SavedFormat>,
    format: Box<dyn FileFormat>,
    has_header: bool,
    partition_columns: Vec<String>,
}

struct FoundFiles {
    files: FileSystem,
    path: String,
    inputs: Vec<InputFile>,
    partitions: Partitions,
}

impl FoundFiles {
    /// The path is taken literally, although it may have characters that are special in a LOAD.
    fn at(output: &Path) -> Result<FoundFiles, FileError> {
        let real: PathBuf = match dunce::canonicalize(output) {
            Ok(real) => real,
            Err(_) if !output.exists() => return Err(FileError::Missing(output.display().to_string())),
            Err(error) => return Err(FileError::at(output)(error)),
        };
        if real.is_dir() {
            let files = FileSystem::real(&real);
            let (inputs, partitions) = (files.inputs(HERE, None)?, Partitions::below_folder(real));
            return Ok(FoundFiles { files, path: HERE.into(), inputs, partitions });
        }
        let files = FileSystem::real(real.parent().unwrap_or(&real));
        let inputs = vec![files.regular_file(&real)?];
        let path = literal_path(&real.file_name().unwrap_or_default().to_string_lossy());
        Ok(FoundFiles { files, path, inputs, partitions: Partitions::default() })
    }

    fn schema_beside_data(&self) -> Result<Option<Schema>, FileError> {
        match self.inputs.first() {
            Some(first) => beside_data::schema_of_file(&self.files, first),
            None => Ok(None),
        }
    }
}

impl SavedOutput {
    /// Opens two outputs that are to be compared. Each may tell how the other is laid out.
    ///
    /// A loader is not used for Avro or Parquet, unless each output has a loader of its own.
    pub fn open_both(paths: [&Path; 2], loaders: &[ChosenLoader]) -> Result<[SavedOutput; 2], FileError> {
        let mut outputs = [SavedOutput::open(paths[0], loaders, 0)?, SavedOutput::open(paths[1], loaders, 1)?];
        for side in 0..2 {
            // The same lines in another order must be cut in the same way.
            if let (Some(SavedFormat::Lines), Some(format @ SavedFormat::Text(_))) =
                (outputs[side].recognised, outputs[1 - side].recognised)
            {
                outputs[side] = SavedOutput::of_format(FoundFiles::at(paths[side])?, format)?;
            }
        }
        header::find_headers(&mut outputs)?;
        named_json::settle_columns(&mut outputs)?;
        for output in &mut outputs {
            output.add_partition_columns();
        }
        Ok(outputs)
    }

    fn open(path: &Path, loaders: &[ChosenLoader], side: usize) -> Result<SavedOutput, FileError> {
        let found = FoundFiles::at(path)?;
        let recognised = recognise(&found.inputs);
        match (loaders, &recognised) {
            ([], _) | ([_], Ok(SavedFormat::Avro | SavedFormat::Parquet)) => SavedOutput::of_format(found, recognised?),
            _ => SavedOutput::of_loader(found, &loaders[side.min(loaders.len() - 1)]),
        }
    }

    fn of_format(found: FoundFiles, format: SavedFormat) -> Result<SavedOutput, FileError> {
        let schema = match format {
            SavedFormat::Avro => {
                avro::stored_schema(&AvroOptions::default(), Typing::Table, &found.files, &found.path, None)?
            }
            SavedFormat::Parquet => parquet::merged_schema(&found.inputs, Typing::Table)?,
            _ => found.schema_beside_data()?,
        };
        let site = load_site(&[], schema.as_ref());
        let reader: Box<dyn FileFormat> = match format {
            SavedFormat::Avro => Box::new(AvroFiles::new(AvroOptions::default(), &site, Typing::Table)?),
            SavedFormat::Parquet => Box::new(ParquetFiles::new(&site, Typing::Table)),
            SavedFormat::Binary => whole_files(loader(&BIN_STORAGE, &site)?),
            SavedFormat::Json => Box::new(named_json::NamedJson::default()),
            SavedFormat::Csv(delimiter) => Box::new(quoted_csv::QuotedCsv(delimiter)),
            SavedFormat::Text(b',') => whole_files(Loader::Lines(Box::new(commas::CommasOutsideBrackets))),
            SavedFormat::Text(delimiter) => split_at(delimiter),
            SavedFormat::Lines => split_at(b'\t'),
        };
        let is_text = matches!(format, SavedFormat::Csv(_) | SavedFormat::Text(_) | SavedFormat::Lines);
        let output = SavedOutput::new(found, reader, schema, format.to_string())?;
        Ok(SavedOutput { is_text, recognised: Some(format), ..output })
    }

    fn of_loader(found: FoundFiles, chosen: &ChosenLoader) -> Result<SavedOutput, FileError> {
        let call = found.files.stand_in_loader(&chosen.call, &found.path, None)?;
        let Class::Bundled(class) = call.class else {
            return Err(FileError::Unsupported("outputs can be read only with a loader that comes with Pig".into()));
        };
        let schema = match &chosen.schema {
            Some(schema) if schema.unseen_columns().is_none() => Some(schema.clone()),
            _ if matches!(class.own_schema(&call.options), OwnSchema::BesideData | OwnSchema::InData) => {
                stored_schema(&found.files, &found.path, None, &call)?
            }
            _ => None,
        };
        let mut made = loader(class, &load_site(&call.options, schema.as_ref()))?;
        if let Loader::Lines(format) = &mut made {
            format.begin(&found.inputs)?;
        }
        let is_text = made.columns().is_some();
        let output = SavedOutput::new(found, whole_files(made), schema, class.simple_name().to_owned())?;
        Ok(SavedOutput { is_text, ..output })
    }

    fn new(
        found: FoundFiles,
        mut format: Box<dyn FileFormat>,
        schema: Option<Schema>,
        description: String,
    ) -> Result<SavedOutput, FileError> {
        let warnings = format.begin(&found.files, &found.path, None)?;
        let partition_columns = Vec::new();
        Ok(SavedOutput {
            description,
            schema,
            is_text: false,
            warnings,
            found,
            recognised: None,
            format,
            has_header: false,
            partition_columns,
        })
    }

    /// Spark leaves the columns of `partitionBy` out of the files, and writes them in the names of folders.
    fn add_partition_columns(&mut self) {
        self.partition_columns = self.found.partitions.columns(&self.found.inputs);
        let Some(schema) = &self.schema else { return };
        self.partition_columns.retain(|column| position_of(column, schema).is_none());
        let added = self.partition_columns.iter().map(|column| Field::named(column, Type::Bytearray));
        self.schema = Some(schema.iter().cloned().chain(added).collect::<Vec<_>>().into());
    }

    /// The bytes of its files on disk.
    pub fn size(&self) -> u64 {
        self.found.inputs.iter().map(|input| input.size).sum()
    }
}

/// The path of a LOAD that reads just the file with this name, in the working folder.
fn literal_path(name: &str) -> String {
    let mut path = String::from("./");
    for letter in name.chars() {
        if "*?[]{},\\".contains(letter) {
            path.push('\\');
        }
        path.push(letter);
    }
    path
}

fn load_site<'a>(options: &'a [String], schema: Option<&'a Schema>) -> LoadSite<'a> {
    static UTC: TimeZone = TimeZone::UTC;
    LoadSite { options, own_schema: schema, schema, needed: None, zone: &UTC, release: Default::default() }
}
