//! The arguments of the two AvroStorage classes.

use apache_avro::Schema as AvroSchema;
use serde_json::{Map, Value as Json};
use snout_functions::storage::Storage;
use snout_functions::storage::options::avro_flags;

use crate::FormatError;

#[derive(Clone, Default)]
pub(crate) struct AvroOptions {
    pub(super) piggybank: bool,
    /// The schema to read or write with, if the script gives one.
    pub(crate) schema: Option<AvroSchema>,
    /// A file with the schema as text.
    pub(crate) schema_file: Option<String>,
    /// Data whose schema is to be taken.
    pub(crate) example_file: Option<String>,
    pub(super) record_name: Option<String>,
    pub(super) namespace: Option<String>,
    pub(super) allows_recursion: bool,
    pub(super) replaces_colons: bool,
    pub(super) never_null: bool,
    pub(super) ignores_bad_files: bool,
}

impl AvroOptions {
    pub(crate) fn new(class: &Storage, options: &[String]) -> Result<AvroOptions, FormatError> {
        if class.class.contains("piggybank") { piggybank(options) } else { built_in(options) }
    }

    /// The options of a call that is run, whose schema file should have been read by then.
    pub(crate) fn ready(class: &Storage, options: &[String]) -> Result<AvroOptions, FormatError> {
        let options = AvroOptions::new(class, options)?;
        match options.schema_file.as_ref().or(options.example_file.as_ref()) {
            Some(file) => Err(FormatError::Invalid(format!("AvroStorage cannot read a schema from `{file}`"))),
            None => Ok(options),
        }
    }

    /// The arguments that say the same, with the schema itself in place of a file that holds it.
    pub(crate) fn inline(&self, schema: String) -> Vec<String> {
        let switches = [(self.ignores_bad_files, "ignore_bad_files"), (self.allows_recursion, "-r")];
        let switches = switches.into_iter().filter(|(on, _)| *on).map(|(_, word)| word.to_owned());
        self.piggybank.then(|| "schema".to_owned()).into_iter().chain([schema]).chain(switches).collect()
    }
}

fn unsupported(option: &str) -> FormatError {
    FormatError::Unsupported(format!("snout cannot run AvroStorage with the option `{option}`"))
}

fn built_in(options: &[String]) -> Result<AvroOptions, FormatError> {
    let flags = avro_flags(options.get(1).map_or("", String::as_str)).map_err(FormatError::Invalid)?;
    if flags.has("schemaclass") {
        return Err(unsupported("-schemaclass"));
    }
    let first = options.first().filter(|first| !first.is_empty());
    let is_schema = first.is_some_and(|first| first.trim_start().starts_with(['{', '[', '"']));
    Ok(AvroOptions {
        schema: first.filter(|_| is_schema).map(|text| AvroSchema::parse_str(text)).transpose()?,
        schema_file: flags.value("schemafile").map(String::from),
        example_file: flags.value("examplefile").map(String::from),
        record_name: first.filter(|_| !is_schema).cloned(),
        namespace: flags.value("namespace").map(String::from),
        allows_recursion: flags.has("allowrecursive"),
        replaces_colons: flags.has("doublecolons"),
        ..AvroOptions::default()
    })
}

/// Its options are one JSON object, or names that are each followed by a value unless they are switches.
fn named_values(options: &[String]) -> Result<Map<String, Json>, FormatError> {
    let is_switch = |word: &str| {
        ["no_schema_check", "ignore_bad_files", "multiple_schemas"].iter().any(|name| name.eq_ignore_ascii_case(word))
    };
    if let [only] = options
        && !is_switch(only)
    {
        let refusal = |error| FormatError::Invalid(format!("AvroStorage's one argument is not a JSON object: {error}"));
        return serde_json::from_str(only).map_err(refusal);
    }
    let mut words = options.iter().map(|word| word.trim());
    std::iter::from_fn(|| {
        let name = words.next()?;
        let value = if is_switch(name) { Some("true") } else { words.next() };
        let missing = || FormatError::Invalid(format!("AvroStorage's option `{name}` needs a value"));
        Some(value.map(|value| (name.to_owned(), value.into())).ok_or_else(missing))
    })
    .collect()
}

fn piggybank(options: &[String]) -> Result<AvroOptions, FormatError> {
    let mut read = AvroOptions { piggybank: true, ..AvroOptions::default() };
    for (name, value) in named_values(options)? {
        let text = value.as_str().map_or_else(|| value.to_string(), String::from);
        match name.to_ascii_lowercase().as_str() {
            "schema" => read.schema = Some(AvroSchema::parse_str(&text)?),
            "schema_uri" => read.schema_file = Some(text),
            "same" => read.example_file = Some(text),
            "nullable" => read.never_null = !text.eq_ignore_ascii_case("true"),
            "ignore_bad_files" => read.ignores_bad_files = true,
            "no_schema_check" | "debug" | "index" => {}
            _ => return Err(unsupported(&name)),
        }
    }
    Ok(read)
}
