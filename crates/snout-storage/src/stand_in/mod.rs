//! The call that is run in place of the one that a script makes.

mod rehearsal;

use std::path::Path;
use std::sync::Arc;

use snout_functions::storage::{Storage, storage};
use snout_plan::{Class, Load, Operator, Plan, StorageCall, Store};

use crate::formats::avro::{self, AvroOptions};
use crate::stored_schema::{MOST_BYTES, from_first_file};
use crate::{FileError, FileSystem};

const CSV: &str = "org.apache.pig.piggybank.storage.CSVExcelStorage";

/// Whether snout reads the class's input only through a sample in another format.
pub(crate) fn needs_sample(class: &Storage) -> bool {
    let names = ["OrcStorage", "TrevniStorage", "SequenceFileLoader", "HiveColumnarLoader", "AllLoader"];
    class.uses_tables() || names.contains(&class.simple_name())
}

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
                    .with_schema_files(&store.storer, folder)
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
        if !matches!(call.class, Class::Bundled(class) if needs_sample(class)) || !self.is_mapped(path, folder) {
            return self.with_schema_files(call, folder);
        }
        let Some(sample) = self.each_input(path, folder)?.next().transpose()? else { return Ok(call.clone()) };
        let plain = if sample.compression.is_some() { sample.path.with_extension("") } else { sample.path };
        let with_header = |delimiter| vec![delimiter, "YES_MULTILINE", "NOCHANGE", "SKIP_INPUT_HEADER"];
        let (class, options) = match plain.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("avro") => ("AvroStorage", Vec::new()),
            Some("parquet") => ("ParquetLoader", Vec::new()),
            Some("json" | "jsonl") => ("JsonLoader", Vec::new()),
            Some("csv") => (CSV, with_header(",")),
            Some("tsv" | "txt" | "") => ("PigStorage", Vec::new()),
            _ => {
                let endings = ".avro, .parquet, .json, .csv, .tsv or .txt";
                return Err(FileError::Unsupported(format!("the sample for `{path}` must end in {endings}")));
            }
        };
        let options = options.into_iter().map(String::from).collect();
        Ok(StorageCall { class: storage(class).map_or_else(|| call.class.clone(), Class::Bundled), options })
    }

    /// The same loader or storer, with a schema that its options name by a file's path written out in them.
    fn with_schema_files(&self, call: &StorageCall, folder: Option<&Path>) -> Result<StorageCall, FileError> {
        let options = match call.class {
            Class::Bundled(class) if class.simple_name() == "AvroStorage" => {
                AvroOptions::new(class, &call.options).ok()
            }
            _ => None,
        };
        let Some(options) = options else { return Ok(call.clone()) };
        let schema = match (&options.schema_file, &options.example_file) {
            (Some(file), _) => match self.source(file, folder)? {
                path if self.exists(&path) => self.small_text(&path)?,
                _ => return Err(FileError::Missing(file.clone())),
            },
            (None, Some(data)) => {
                let text = |schema| serde_json::to_string(&schema).ok();
                let schema = from_first_file(self, data, folder, |file| avro::file_schema(file, MOST_BYTES).map(text))?;
                schema.ok_or_else(|| FileError::NoMatch(data.clone()))?
            }
            (None, None) => return Ok(call.clone()),
        };
        Ok(StorageCall { class: call.class.clone(), options: options.inline(schema) })
    }
}
