//! A LOAD with AvroStorage, which reads every file with one schema.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use snout_data::Schema;
use snout_functions::storage::avro::{AvroOptions, AvroSchema, AvroType};

use super::container::Container;
use super::resolution::resolve;
use super::rows::{AvroPortions, AvroReader, Decoding};
use super::to_pig::pig_schema;
use super::{schema_of_data, unreadable_schema};
use crate::formats::file_set::{FileSet, OpenFile, Typing};
use crate::stand_in::partitions::{self, position_of};
use crate::{
    FileError, FileFormat, FileSystem, FormatError, InputFile, LoadSite, Portion, Portions, RowReader, Sharing,
};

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

    fn start(&self, open_file: &OpenFile, bytes: Box<dyn Read + Send>) -> Result<(Container, Decoding), FormatError> {
        let Some(wanted) = &self.wanted else { return Err(FormatError::Invalid("AvroStorage found no schema".into())) };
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
        let arrangement = declared_schema(&self.set, wanted).map(|declared| (wanted.pig.clone(), declared.clone()));
        Ok((container, Decoding { resolution, arrangement }))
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
        let mut reader = AvroReader::new(OpenFile::new(&self.set, file), self.options.ignores_bad_files);
        if file.size > 0 {
            match self.start(&reader.open_file, bytes) {
                Ok((container, decoding)) => reader.start(Box::new(container), Arc::new(decoding)),
                Err(fault) => reader.give_up(fault)?,
            }
        }
        Ok(Box::new(reader))
    }

    /// A fault that is ignored drops the rest of its file, so the blocks are then read in order.
    fn can_be_shared(&self) -> bool {
        !self.options.ignores_bad_files && !self.set.may_narrow()
    }

    fn portions(
        &self,
        file: &InputFile,
        bytes: Box<dyn Read + Send>,
        sharing: Sharing<'_>,
    ) -> Result<Portions, FormatError> {
        if file.size == 0 {
            return Ok(Box::new(std::iter::once(Ok(Portion { reader: self.open(file, bytes)?, skipped_rows: 0 }))));
        }
        let open_file = OpenFile::new(&self.set, file);
        let (container, decoding) = self.start(&open_file, bytes)?;
        Ok(Box::new(AvroPortions::new(open_file, container, decoding, sharing.task_bytes)))
    }
}
