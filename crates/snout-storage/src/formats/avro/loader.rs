//! A LOAD with AvroStorage, which reads every file with one schema.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use snout_data::{Schema, Value};
use snout_functions::storage::avro::{AvroOptions, AvroSchema, AvroType};

use super::container::{Container, damaged};
use super::decode::Decoder;
use super::resolution::{Resolution, resolve};
use super::to_pig::pig_schema;
use super::{schema_of_data, unreadable_schema};
use crate::formats::file_set::{FileSet, OpenFile, Typing, check_types};
use crate::formats::lossless::by_name;
use crate::stand_in::partitions::{self, position_of};
use crate::{FileError, FileFormat, FileSystem, FormatError, InputFile, LoadSite, RowReader};

/// The schema that the files are read with.
struct ReaderSchema {
    avro: AvroSchema,
    pig: Schema,
    /// Where the schema is from, in words for a message.
    origin: String,
}

impl ReaderSchema {
    fn find(
        options: &AvroOptions,
        typing: Typing,
        files: &FileSystem,
        path: &str,
        folder: Option<&Path>,
    ) -> Result<Option<ReaderSchema>, FileError> {
        let (avro, origin) = match &options.schema {
            Some(given) => (given.clone(), "the given schema".to_owned()),
            None => {
                let Some((schema, file)) = schema_of_data(options, files, path, folder)? else { return Ok(None) };
                let rule = if options.piggybank { "last" } else { "newest" };
                (schema, format!("the schema of the {rule} file, {}", file.display()))
            }
        };
        let pig = pig_schema(&avro, options, typing).map_err(FileError::Invalid)?;
        Ok(Some(ReaderSchema { avro, pig, origin }))
    }

    /// Fails for data that Pig's built-in AvroStorage can DESCRIBE but not read.
    fn check_for_built_in(&self) -> Result<(), FormatError> {
        let problem = match (self.avro.illegal_name(), &self.avro[self.avro.root()]) {
            (Some(name), _) => format!("Avro does not allow the name `{name}`"),
            (None, AvroType::Record { .. } | AvroType::Array(_)) => return Ok(()),
            (None, _) => "a row is not a record or an array".to_owned(),
        };
        Err(FormatError::Invalid(format!("{problem} in {}; only piggybank's AvroStorage reads this", self.origin)))
    }
}

pub(crate) fn stored_schema(
    options: &AvroOptions,
    typing: Typing,
    files: &FileSystem,
    path: &str,
    folder: Option<&Path>,
) -> Result<Option<Schema>, FileError> {
    Ok(ReaderSchema::find(options, typing, files, path, folder)?.map(|wanted| wanted.pig))
}

pub(crate) struct AvroFiles {
    options: AvroOptions,
    set: Arc<FileSet>,
    /// It is known once the LOAD has begun, unless all its files are empty.
    wanted: Option<Arc<ReaderSchema>>,
}

impl AvroFiles {
    pub(crate) fn new(options: AvroOptions, site: &LoadSite<'_>, typing: Typing) -> Result<AvroFiles, FormatError> {
        // Piggybank uses an example only for storing.
        if let Some(file) = &options.example_file
            && !options.piggybank
        {
            return Err(unreadable_schema(file));
        }
        Ok(AvroFiles { options, set: FileSet::new(site, typing), wanted: None })
    }

    fn start(
        &self,
        wanted: &ReaderSchema,
        open_file: &OpenFile,
        bytes: Box<dyn Read + Send>,
    ) -> Result<DecodedRows, FormatError> {
        let container = Container::open(bytes)?;
        let is_needed = |column| declared_schema(&self.set, wanted).is_some() || self.set.needs(column);
        let resolution = resolve(&container.schema()?, &wanted.avro, &self.set, &is_needed, &wanted.origin);
        let mut missed = Vec::new();
        for column in &resolution.dropped {
            // A given schema leaves fields out on purpose, unless it only spells them differently.
            if self.options.schema.is_none() || position_of(column, &wanted.pig).is_some() {
                missed.push(column.as_str());
            }
        }
        if !missed.is_empty() {
            open_file.warn(format!(
                "`{}` cannot be loaded, since every file is read with {}; use a schema that has all the fields",
                missed.join("`, `"),
                wanted.origin
            ));
        }
        // Pig's AvroStorage.pushProjection builds a schema without the aliases.
        let is_pruned = !self.options.piggybank && !(0..wanted.pig.len()).all(is_needed);
        if is_pruned
            && self.set.typing == Typing::Files
            && let Some(column) = resolution.renamed.first()
        {
            open_file.warn(format!(
                "`{column}` is found by its alias, but Pig forgets aliases when a script uses only some columns, and \
                 gives the field's default or fails"
            ));
        }
        Ok(DecodedRows { container, resolution, block: Vec::new(), position: 0, rows_left: 0 })
    }
}

/// The loader's own schema where that is not the files', because snout.toml declares it.
fn declared_schema<'a>(set: &'a FileSet, wanted: &ReaderSchema) -> Option<&'a Schema> {
    set.own_schema.as_ref().filter(|own| **own != wanted.pig)
}

impl FileFormat for AvroFiles {
    fn begin(&mut self, files: &FileSystem, path: &str, folder: Option<&Path>) -> Result<Vec<String>, FormatError> {
        let Some(wanted) = ReaderSchema::find(&self.options, self.set.typing, files, path, folder)? else {
            return Ok(Vec::new());
        };
        let mut warnings = Vec::new();
        if self.set.typing == Typing::Files {
            if !self.options.piggybank {
                wanted.check_for_built_in()?;
            }
            warnings.extend(partitions::warning_if_left_out(files, path, folder, &wanted.pig)?);
        }
        if let Some(cause) = &self.options.schema_error {
            warnings.push(format!("AvroStorage ignores the given schema, as in Pig, because {cause}"));
        }
        self.wanted = Some(Arc::new(wanted));
        Ok(warnings)
    }

    fn open(&self, file: &InputFile, bytes: Box<dyn Read + Send>) -> Result<Box<dyn RowReader>, FormatError> {
        let (open_file, ignores_faults) = (OpenFile::new(&self.set, file), self.options.ignores_bad_files);
        let mut reader = AvroReader { open_file, rows: None, arrangement: None, ignores_faults };
        if file.size == 0 {
            return Ok(Box::new(reader));
        }
        let Some(wanted) = &self.wanted else {
            reader.give_up(FormatError::Invalid("AvroStorage found no schema".into()))?;
            return Ok(Box::new(reader));
        };
        match self.start(wanted, &reader.open_file, bytes) {
            Ok(rows) => reader.rows = Some(rows),
            Err(fault) => reader.give_up(fault)?,
        }
        if let Some(declared) = declared_schema(&self.set, wanted) {
            reader.arrangement = Some((wanted.pig.clone(), declared.clone()));
        }
        Ok(Box::new(reader))
    }
}

struct AvroReader {
    open_file: OpenFile,
    rows: Option<DecodedRows>,
    /// The schema that the rows are decoded in and the one that they are given in, if those differ.
    arrangement: Option<(Schema, Schema)>,
    ignores_faults: bool,
}

struct DecodedRows {
    container: Container,
    resolution: Resolution,
    block: Vec<u8>,
    position: usize,
    rows_left: u64,
}

impl DecodedRows {
    fn read(&mut self, open_file: &OpenFile, row: &mut Vec<Value>) -> Result<bool, FormatError> {
        while self.rows_left == 0 {
            if self.position < self.block.len() {
                return Err(damaged("a block has more bytes than its rows"));
            }
            let Some((rows, block)) = self.container.next_block()? else { return Ok(false) };
            (self.rows_left, self.block, self.position) = (rows, block, 0);
        }
        let mut decoder = Decoder::new(&self.resolution.readings, &open_file.set.zone, &self.block[self.position..]);
        decoder.row(row)?;
        self.position = self.block.len() - decoder.bytes.len();
        self.rows_left -= 1;
        Ok(true)
    }
}

impl AvroReader {
    fn give_up(&mut self, fault: FormatError) -> Result<(), FormatError> {
        if !self.ignores_faults || !matches!(fault, FormatError::Invalid(_)) {
            return Err(fault);
        }
        self.open_file.warn(format!("the remaining rows are skipped, as `ignore_bad_files` allows, because {fault}"));
        self.rows = None;
        Ok(())
    }
}

impl RowReader for AvroReader {
    fn read(&mut self, row: &mut Vec<Value>) -> Result<bool, FormatError> {
        let Some(rows) = &mut self.rows else { return Ok(false) };
        match rows.read(&self.open_file, row) {
            Ok(true) => {}
            Ok(false) => return Ok(false),
            Err(fault) => {
                row.clear();
                self.give_up(fault)?;
                return Ok(false);
            }
        }
        // This waits for the first row, since a file without rows agrees with any other.
        for (column, measure) in rows.resolution.measures.drain(..) {
            self.open_file.agree_on_measure(&column, measure)?;
        }
        if let Some((decoded, declared)) = &self.arrangement {
            *row = by_name(row, decoded, declared);
            check_types(row, declared)?;
        }
        self.open_file.warn_of_narrowing(row);
        Ok(true)
    }

    fn loss(&self) -> Option<String> {
        self.open_file.take_warnings()
    }
}
