//! The arguments of the two AvroStorage classes.

use serde_json::{Map, Value as Json};
use snout_data::{Behaviour, Release};

use super::AvroSchema;
use crate::storage::options::avro_flags;
use crate::storage::{Format, Storage};

#[derive(Clone, Default)]
pub struct AvroOptions {
    pub piggybank: bool,
    /// The schema to read or write with, if the script gives one.
    pub schema: Option<AvroSchema>,
    /// Why a first argument that looks like a schema is none. Pig then takes it for the name of the record.
    pub schema_error: Option<String>,
    /// A file with the schema as text.
    pub schema_file: Option<String>,
    /// Data whose schema is to be taken.
    pub example_file: Option<String>,
    pub allows_recursion: bool,
    pub skips_schema_check: bool,
    pub ignores_bad_files: bool,
    pub(super) record_name: Option<String>,
    pub(super) namespace: Option<String>,
    pub(super) replaces_colons: bool,
    pub(super) never_null: bool,
    pub(super) refuses_optional_enums: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum OptionError {
    #[error("snout cannot run AvroStorage with the option `{0}`")]
    Unsupported(String),
    #[error("{0}")]
    Invalid(String),
}

impl AvroOptions {
    /// Gives `None` for a class that is not an AvroStorage.
    pub fn of(class: &Storage, options: &[String]) -> Option<Result<AvroOptions, OptionError>> {
        match class.format {
            Some(Format::Avro | Format::PiggybankAvro) => Some(AvroOptions::new(class, options)),
            _ => None,
        }
    }

    pub fn new(class: &Storage, options: &[String]) -> Result<AvroOptions, OptionError> {
        AvroOptions::of_format(class.format.unwrap_or(Format::Avro), options)
    }

    pub fn of_format(format: Format, options: &[String]) -> Result<AvroOptions, OptionError> {
        if format == Format::PiggybankAvro { piggybank(options) } else { built_in(options) }
    }

    /// The options for storing as a release does.
    pub fn in_release(self, release: Release) -> AvroOptions {
        AvroOptions { refuses_optional_enums: !release.has(Behaviour::OptionalEnums), ..self }
    }

    /// Piggybank uses an example only for storing. See the conformance case avro/piggybank-same-is-for-storing.
    pub fn gives_schema_to_load(&self) -> bool {
        self.schema.is_some() || self.schema_file.is_some() || self.example_file.is_some() && !self.piggybank
    }

    /// The arguments that say the same, with the schema itself in place of a file that holds it.
    pub fn with_schema_inline(&self, schema: String) -> Vec<String> {
        if self.piggybank {
            let mut options = vec!["schema".to_owned(), schema];
            if self.ignores_bad_files {
                options.push("ignore_bad_files".to_owned());
            }
            if self.skips_schema_check {
                options.push("no_schema_check".to_owned());
            }
            return options;
        }
        let mut flags = Vec::new();
        if self.allows_recursion {
            flags.push("-r");
        }
        if self.replaces_colons {
            flags.push("-d");
        }
        vec![schema, flags.join(" ")]
    }
}

fn built_in(options: &[String]) -> Result<AvroOptions, OptionError> {
    let flags = avro_flags(options.get(1).map_or("", String::as_str)).map_err(OptionError::Invalid)?;
    if flags.has("schemaclass") {
        return Err(OptionError::Unsupported("-schemaclass".into()));
    }
    let mut read = AvroOptions {
        schema_file: flags.value("schemafile").map(String::from),
        example_file: flags.value("examplefile").map(String::from),
        namespace: flags.value("namespace").map(String::from),
        allows_recursion: flags.has("allowrecursive"),
        replaces_colons: flags.has("doublecolons"),
        ..AvroOptions::default()
    };
    let Some(first) = options.first().filter(|first| !first.is_empty()) else { return Ok(read) };
    match AvroSchema::parse(first) {
        Ok(schema) => read.schema = Some(schema),
        Err(cause) if first.contains(['{', '[', '"']) => read.schema_error = Some(cause),
        Err(_) => read.record_name = Some(first.clone()),
    }
    Ok(read)
}

fn is_switch(word: &str) -> bool {
    ["no_schema_check", "ignore_bad_files", "multiple_schemas"].iter().any(|name| name.eq_ignore_ascii_case(word))
}

/// The options of piggybank's class are one JSON object, or names that are each followed by a value
/// unless they are switches.
fn named_values(options: &[String]) -> Result<Map<String, Json>, String> {
    if let [only] = options
        && !is_switch(only)
    {
        let refusal = |error| format!("AvroStorage's one argument is not a JSON object: {error}");
        return serde_json::from_str(only).map_err(refusal);
    }
    let (mut values, mut words) = (Map::new(), options.iter().map(|word| word.trim()));
    while let Some(name) = words.next() {
        let value = if is_switch(name) { Some("true") } else { words.next() };
        let Some(value) = value else { return Err(format!("AvroStorage's option `{name}` needs a value")) };
        values.insert(name.to_owned(), value.into());
    }
    Ok(values)
}

fn piggybank(options: &[String]) -> Result<AvroOptions, OptionError> {
    let mut read = AvroOptions { piggybank: true, ..AvroOptions::default() };
    for (name, value) in named_values(options).map_err(OptionError::Invalid)? {
        let text = match &value {
            Json::String(text) => text.clone(),
            other => other.to_string(),
        };
        match name.to_ascii_lowercase().as_str() {
            "schema" => match AvroSchema::parse(&text) {
                Ok(schema) => read.schema = Some(schema),
                Err(cause) => return Err(OptionError::Invalid(format!("AvroStorage's schema is not valid: {cause}"))),
            },
            "schema_uri" => read.schema_file = Some(text),
            "same" => read.example_file = Some(text),
            // Only JSON can say true. See the conformance case avro/piggybank-nullable-in-a-list.
            "nullable" => read.never_null = value != true,
            "ignore_bad_files" => read.ignores_bad_files = true,
            "no_schema_check" => read.skips_schema_check = true,
            "debug" | "index" => {}
            _ => return Err(OptionError::Unsupported(name)),
        }
    }
    Ok(read)
}
