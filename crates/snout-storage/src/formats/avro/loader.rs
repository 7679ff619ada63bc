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
use crate::formats::file_set::{FileSet, Member, Typing, check_types};
use crate::formats::lossless::by_name;
use crate::stand_in::partitions::{self, position_of};
use crate::{FileError, FileFormat, FileSystem, FormatError, InputFile, LoadSite, RowReader};

/// The schema that the files are read with.
struct Wanted {
    avro: AvroSchema,
    pig: Schema,
    /// Where it is from, in words for a message.
    origin: String,
}

impl Wanted {
    fn find(
        options: &AvroOptions,
        typing: Typing,
        files: &FileSystem,
        path: &str,
        folder: Option<&Path>,
    ) -> Result<Option<Wanted>, FileError> {
        let (avro, origin) = match &options.schema {
            Some(given) => (given.clone(), "the given schema".to_owned()),
            None => {
                let Some((schema, file)) = schema_of_data(options, files, path, folder)? else { return Ok(None) };
                let rule = if options.piggybank { "last" } else { "newest" };
                (schema, format!("the schema of the {rule} file, {}", file.display()))
            }
        };
        let pig = pig_schema(&avro, options, typing).map_err(FileError::Invalid)?;
        Ok(Some(Wanted { avro, pig, origin }))
    }

    /// Pig's built-in class describes such data, but its job fails.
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
    Ok(Wanted::find(options, typing, files, path, folder)?.map(|wanted| wanted.pig))
}

pub(crate) struct AvroFiles {
    options: AvroOptions,
    set: Arc<FileSet>,
    /// It is known once the LOAD has begun, unless all its files are empty.
    wanted: Option<Arc<Wanted>>,
}

impl AvroFiles {
    pub(crate) fn new(options: AvroOptions, site: &LoadSite<'_>, typing: Typing) -> Result<AvroFiles, FormatError> {
        // Piggybank uses an example only for storing.
        if let Some(file) = options.example_file.as_ref().filter(|_| !options.piggybank) {
            return Err(unreadable_schema(file));
        }
        Ok(AvroFiles { options, set: FileSet::new(site, typing), wanted: None })
    }

    fn start(&self, wanted: &Wanted, member: &Member, bytes: Box<dyn Read + Send>) -> Result<Rows, FormatError> {
        let container = Container::open(bytes)?;
        let is_needed = |column| declared_schema(&self.set, wanted).is_some() || self.set.needs(column);
        let resolution = resolve(&container.schema()?, &wanted.avro, &self.set, &is_needed, &wanted.origin);
        // A given schema leaves fields out on purpose, unless it only spells them differently.
        let is_missed = |column: &&String| self.options.schema.is_none() || position_of(column, &wanted.pig).is_some();
        let missed: Vec<_> = resolution.dropped.iter().filter(is_missed).map(String::as_str).collect();
        if !missed.is_empty() {
            member.warn(format!(
                "`{}` cannot be loaded, since every file is read with {}; use a schema that has all the fields",
                missed.join("`, `"),
                wanted.origin
            ));
        }
        // Pig's AvroStorage.pushProjection builds a schema without the aliases.
        let is_pruned = !self.options.piggybank && !(0..wanted.pig.len()).all(is_needed);
        if let Some(column) = resolution.renamed.first().filter(|_| is_pruned && self.set.typing == Typing::Files) {
            member.warn(format!(
                "`{column}` is found by its alias, but Pig forgets aliases when a script uses only some columns, and \
                 gives the field's default or fails"
            ));
        }
        Ok(Rows { container, resolution, block: Vec::new(), position: 0, rows_left: 0 })
    }
}

/// The loader's own schema where that is not the files', because snout.toml declares it.
fn declared_schema<'a>(set: &'a FileSet, wanted: &Wanted) -> Option<&'a Schema> {
    set.own_schema.as_ref().filter(|own| **own != wanted.pig)
}

impl FileFormat for AvroFiles {
    fn begin(&mut self, files: &FileSystem, path: &str, folder: Option<&Path>) -> Result<Vec<String>, FormatError> {
        let Some(wanted) = Wanted::find(&self.options, self.set.typing, files, path, folder)? else {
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
        let (member, ignores_faults) = (Member::new(&self.set, file), self.options.ignores_bad_files);
        let mut reader = AvroReader { member, rows: None, arrangement: None, ignores_faults };
        if file.size == 0 {
            return Ok(Box::new(reader));
        }
        let no_schema = || FormatError::Invalid("AvroStorage found no schema".into());
        match self.wanted.as_ref().ok_or_else(no_schema).and_then(|wanted| self.start(wanted, &reader.member, bytes)) {
            Ok(rows) => reader.rows = Some(rows),
            Err(fault) => reader.give_up(fault)?,
        }
        if let Some(wanted) = &self.wanted {
            reader.arrangement = declared_schema(&self.set, wanted).map(|own| (wanted.pig.clone(), own.clone()));
        }
        Ok(Box::new(reader))
    }
}

struct AvroReader {
    member: Member,
    rows: Option<Rows>,
    /// The schema that the rows are decoded in and the one that they are given in, if those differ.
    arrangement: Option<(Schema, Schema)>,
    ignores_faults: bool,
}

struct Rows {
    container: Container,
    resolution: Resolution,
    block: Vec<u8>,
    position: usize,
    rows_left: u64,
}

impl Rows {
    fn read(&mut self, member: &Member, row: &mut Vec<Value>) -> Result<bool, FormatError> {
        while self.rows_left == 0 {
            if self.position < self.block.len() {
                return Err(damaged("a block has more bytes than its rows"));
            }
            let Some((rows, block)) = self.container.next_block()? else { return Ok(false) };
            (self.rows_left, self.block, self.position) = (rows, block, 0);
        }
        let mut decoder = Decoder::new(&self.resolution.readings, &member.set.zone, &self.block[self.position..]);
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
        self.member.warn(format!("the remaining rows are skipped, as `ignore_bad_files` allows, because {fault}"));
        self.rows = None;
        Ok(())
    }
}

impl RowReader for AvroReader {
    fn read(&mut self, row: &mut Vec<Value>) -> Result<bool, FormatError> {
        let Some(rows) = &mut self.rows else { return Ok(false) };
        match rows.read(&self.member, row) {
            Ok(true) => {}
            Ok(false) => return Ok(false),
            Err(fault) => {
                row.clear();
                return self.give_up(fault).map(|()| false);
            }
        }
        // This waits for the first row, since a file without rows agrees with any other.
        for (column, measure) in rows.resolution.measures.drain(..) {
            self.member.agree_on_measure(&column, measure)?;
        }
        if let Some((decoded, declared)) = &self.arrangement {
            *row = by_name(row, decoded, declared);
            check_types(row, declared)?;
        }
        self.member.set.check_declared_types(row)?;
        Ok(true)
    }

    fn loss(&self) -> Option<String> {
        self.member.take_warnings()
    }
}
