//! The signatures of loaders and storers.

pub mod avro;
mod catalogue;
pub mod options;

use snout_data::{Field, Schema, Type};

use self::options::{CsvOptions, MultiOptions, PigStorageOptions, column_ranges, field_delimiter};
use crate::Refusal;

/// One of Pig's loader or storer classes. Two are equal when their classes are.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Storage {
    /// The full Java name.
    pub class: &'static str,
    /// One line for each constructor, such as `PigStorage(delimiter, options)`.
    pub signatures: &'static [&'static str],
    /// Markdown.
    pub documentation: &'static str,
    pub loads: bool,
    pub stores: bool,
    /// Whether it turns rows into a STREAM command's input and its output into rows.
    pub streams: bool,
    /// Whether the class comes with Pig or piggybank. One that does not needs a jar that `--strict` cannot assume.
    pub bundled: bool,
}

/// Where a loader gets a schema of its own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OwnSchema {
    None,
    Fixed(Schema),
    /// An argument spells it in Pig Latin.
    Written(String),
    /// A `.pig_schema` beside the data, or BinStorage's first row, may give one; without it there is none.
    BesideData,
    /// The data, its `.pig_schema` or a table holds it, so it is opaque where that cannot be read. Pig refuses the
    /// LOAD if it is absent.
    InData,
}

/// Finds a loader or storer as Pig does: by its class name, which may leave out the default packages.
pub fn storage(name: &str) -> Option<&'static Storage> {
    storages().find(|storage| crate::catalogue::is_named(storage.class, name))
}

pub fn storages() -> impl Iterator<Item = &'static Storage> {
    catalogue::STORAGES.iter()
}

impl Storage {
    /// The shortest name that finds it in a script.
    pub fn name(&self) -> &'static str {
        crate::catalogue::shortest_name(self.class)
    }

    /// The name without its package.
    pub fn simple_name(&self) -> &'static str {
        crate::catalogue::simple_name(self.class)
    }

    /// Checks the constructor's arguments.
    pub fn check(&self, options: &[String]) -> Result<(), Refusal> {
        self.check_count(options.len())
            .and_then(|()| self.check_values(options))
            .map_err(|message| Refusal { message, pig_error: None })
    }

    fn check_count(&self, count: usize) -> Result<(), String> {
        let fits = |signature: &&str| {
            let commas = signature.matches(',').count();
            signature.ends_with("...)") || count == if signature.ends_with("()") { 0 } else { commas + 1 }
        };
        if self.signatures.iter().any(fits) {
            return Ok(());
        }
        let (name, plural) = (self.simple_name(), if count == 1 { "" } else { "s" });
        Err(format!("{name} does not take {count} argument{plural}; write `{}`", self.signatures.join("` or `")))
    }

    fn check_values(&self, options: &[String]) -> Result<(), String> {
        match (self.simple_name(), options) {
            ("PigStorage", _) => PigStorageOptions::new(options).map(drop),
            ("PigStorageSchema" | "PigStreaming" | "IndexedStorage", [delimiter, ..]) => {
                field_delimiter(delimiter).map(drop)
            }
            ("CSVExcelStorage", _) => CsvOptions::new(options).map(drop),
            ("MyRegExLoader", [pattern]) => options::line_pattern(pattern).map(drop),
            ("MultiStorage", _) => MultiOptions::new(options).map(drop),
            ("FixedWidthLoader", [columns, _, schema]) => {
                let (columns, fields) = (column_ranges(columns)?.len(), schema.split(',').count());
                if schema.contains(['{', '[']) || schema.trim_start().rfind('(').is_some_and(|place| place > 0) {
                    return Err("FixedWidthLoader cannot read a tuple, bag or map".into());
                }
                if fields > columns {
                    return Err(format!("the schema has {fields} fields, but there are only {columns} columns"));
                }
                Ok(())
            }
            ("FixedWidthLoader" | "FixedWidthStorer", [columns, ..]) => column_ranges(columns).map(drop),
            ("AvroStorage" | "TrevniStorage", [_, flags]) if !self.class.contains("piggybank") => {
                options::avro_flags(flags).map(drop)
            }
            ("OrcStorage", [flags]) => options::orc_flags(flags).map(drop),
            _ => Ok(()),
        }
    }

    pub fn own_schema(&self, options: &[String]) -> OwnSchema {
        match (self.simple_name(), options) {
            ("PigStorage", _) => match PigStorageOptions::new(options) {
                Ok(options) if options.ignores_schema => OwnSchema::None,
                Ok(options) if options.has_schema => OwnSchema::InData,
                _ => OwnSchema::BesideData,
            },
            ("CSVExcelStorage" | "IndexedStorage" | "BinStorage" | "InterStorage", _) => OwnSchema::BesideData,
            ("JsonLoader", [schema]) | ("ParquetLoader", [schema, ..]) => OwnSchema::Written(schema.clone()),
            ("FixedWidthLoader", [_, _, schema]) => OwnSchema::Written(schema.split_whitespace().collect()),
            ("FixedWidthLoader", [columns, ..]) => {
                let count = column_ranges(columns).map_or(0, |ranges| ranges.len());
                OwnSchema::Fixed((0..count).map(|index| Field::named(format!("f{index}"), Type::Bytearray)).collect())
            }
            (
                "JsonLoader" | "PigStorageSchema" | "AvroStorage" | "TrevniStorage" | "ParquetLoader" | "OrcStorage"
                | "HCatLoader" | "HiveColumnarLoader" | "AllLoader",
                _,
            ) => OwnSchema::InData,
            _ => OwnSchema::None,
        }
    }

    /// The columns that options such as `-tagFile` put before a schema that was found beside the data.
    pub fn tag_columns(&self, options: &[String]) -> Schema {
        let name = match PigStorageOptions::new(options) {
            Ok(options) if self.name() == "PigStorage" && options.tags_file => "INPUT_FILE_NAME",
            Ok(options) if self.name() == "PigStorage" && options.tags_path => "INPUT_FILE_PATH",
            _ => return Schema::default(),
        };
        Schema::from(vec![Field::named(name, Type::Chararray)])
    }

    /// Whether a STORE runs the class itself, because only that writes the index that goes with its rows.
    pub fn stores_in_java(&self) -> bool {
        self.simple_name() == "IndexedStorage"
    }

    /// Whether its location names a table or the like, rather than files.
    pub fn uses_tables(&self) -> bool {
        matches!(
            self.simple_name(),
            "HBaseStorage" | "AccumuloStorage" | "HCatLoader" | "HCatStorer" | "DBStorage" | "Storage"
        )
    }
}
