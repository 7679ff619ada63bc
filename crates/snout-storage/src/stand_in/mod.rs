//! The call that is run in place of the one that a script makes.

pub(crate) mod partitions;
mod rehearsal;
mod sample;
mod table;

use std::path::Path;
use std::sync::Arc;

pub(crate) use sample::{Sample, ending_of};
use snout_functions::storage::avro::{AvroOptions, AvroSchema};
use snout_plan::{Class, Load, Operator, Plan, StorageCall, Store};
pub(crate) use table::TableFiles;

use crate::formats::avro::schema_of_data;
use crate::{FileError, FileSystem};

impl FileSystem {
    /// Makes a plan ready for these files: samples stand in for tables, and schema files are read. A call for which
    /// that fails stays as it is, to be refused if it is run.
    pub fn with_stand_ins(&self, mut plan: Plan) -> Plan {
        for node in &mut plan.nodes {
            let folder = node.origin.folder.as_deref();
            let operator = match &*node.operator {
                Operator::Load(load) => self
                    .stand_in_loader(&load.loader, &load.path, folder)
                    .map(|loader| Operator::Load(Load { loader, ..load.clone() })),
                Operator::Store(store) => self
                    .stand_in_storer(&store.storer, folder)
                    .map(|storer| Operator::Store(Store { storer, ..store.clone() })),
                _ => continue,
            };
            if let Ok(operator) = operator {
                node.operator = Arc::new(operator);
            }
        }
        plan
    }

    /// The loader to run for a LOAD. Where a table or an ORC file is mapped to a sample, the sample's ending picks it.
    pub(crate) fn stand_in_loader(
        &self,
        call: &StorageCall,
        path: &str,
        folder: Option<&Path>,
    ) -> Result<StorageCall, FileError> {
        let Class::Bundled(class) = call.class else { return Ok(call.clone()) };
        if class.reads_sample && self.is_mapped(path, folder) {
            return Ok(Sample::call(class, self, path, folder)?.unwrap_or_else(|| call.clone()));
        }
        let Some(Ok(mut options)) = AvroOptions::of(class, &call.options) else { return Ok(call.clone()) };
        // See the conformance case avro/piggybank-same-is-for-storing.
        if options.piggybank {
            options.example_file = None;
        }
        let Some((file, text)) = self.named_schema(&options, folder)? else { return Ok(call.clone()) };
        // AvroStorage would take a faulty schema in its argument for the name of a record, so it is refused here.
        if let Err(cause) = AvroSchema::parse(&text) {
            return Err(FileError::Invalid(format!("the schema in `{file}` is not valid: {cause}")));
        }
        Ok(StorageCall { class: call.class.clone(), options: options.with_schema_inline(text) })
    }

    /// The storer to run for a STORE. If its options name a schema file, the file's text takes the place of its path.
    fn stand_in_storer(&self, call: &StorageCall, folder: Option<&Path>) -> Result<StorageCall, FileError> {
        if let Class::Bundled(class) = call.class
            && let Some(Ok(options)) = AvroOptions::of(class, &call.options)
            && let Some((_, text)) = self.named_schema(&options, folder)?
        {
            return Ok(StorageCall { class: call.class.clone(), options: options.with_schema_inline(text) });
        }
        Ok(call.clone())
    }

    /// The file that AvroStorage is told to take its schema from, if any, and the schema's text.
    fn named_schema(
        &self,
        options: &AvroOptions,
        folder: Option<&Path>,
    ) -> Result<Option<(String, String)>, FileError> {
        if let Some(file) = &options.schema_file {
            let path = self.source(file, folder)?;
            if !self.exists(&path) {
                return Err(FileError::Missing(file.clone()));
            }
            return Ok(Some((file.clone(), self.small_text(&path)?)));
        }
        let Some(data) = &options.example_file else { return Ok(None) };
        let Some((schema, _)) = schema_of_data(options, self, data, folder)? else {
            return Err(FileError::NoMatch(data.clone()));
        };
        Ok(Some((data.clone(), schema.text())))
    }
}
