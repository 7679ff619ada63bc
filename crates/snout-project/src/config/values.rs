//! Values that are checked as they are read, so that an error has their place in the file.

use std::borrow::Cow;
use std::path::Path;

use globset::{GlobBuilder, GlobSet};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use snout_data::{Release, UnknownRelease};

/// Text, a whole number or a boolean, in the spelling that Pig gets.
#[derive(Debug, Deserialize)]
#[serde(try_from = "toml::Value")]
pub(crate) struct Scalar(pub(crate) String);

impl TryFrom<toml::Value> for Scalar {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Scalar, Self::Error> {
        match value {
            toml::Value::String(text) => Ok(Scalar(text)),
            toml::Value::Integer(number) => Ok(Scalar(number.to_string())),
            toml::Value::Boolean(truth) => Ok(Scalar(truth.to_string())),
            toml::Value::Table(_) => Err("a name with dots needs quotes around it, as in \"udf.import.list\""),
            // TOML would not keep the spelling of 1.50 or of a date.
            _ => Err("put this value in quotes, so that Pig gets it exactly as it is written"),
        }
    }
}

impl JsonSchema for Scalar {
    fn schema_name() -> Cow<'static, str> {
        "Scalar".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["string", "integer", "boolean"] })
    }
}

/// A release of Pig, such as `"0.16"`. It may be written without quotes.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "toml::Value")]
pub(crate) struct PigVersion(pub(crate) Release);

impl TryFrom<toml::Value> for PigVersion {
    type Error = UnknownRelease;

    fn try_from(value: toml::Value) -> Result<PigVersion, UnknownRelease> {
        let written = match value {
            toml::Value::String(text) => text,
            toml::Value::Float(number) => number.to_string(),
            toml::Value::Integer(number) => number.to_string(),
            other => other.type_str().to_owned(),
        };
        written.parse().map(PigVersion)
    }
}

impl JsonSchema for PigVersion {
    fn schema_name() -> Cow<'static, str> {
        "PigVersion".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["string", "number"], "examples": Release::ALL.map(Release::name) })
    }
}

/// Fields in Pig Latin, such as `name:chararray, age:int`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub(crate) struct SchemaText(pub(crate) String);

impl TryFrom<String> for SchemaText {
    type Error = String;

    fn try_from(text: String) -> Result<SchemaText, String> {
        match snout_syntax::parse_schema(&text) {
            Ok(_) => Ok(SchemaText(text)),
            Err(fault) => Err(format!("this is not a Pig schema: {}", fault.message)),
        }
    }
}

/// Globs, in which `*` stays within one name and `**` crosses folders. One that matches a folder covers all in it.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<String>")]
pub(crate) struct Patterns(#[schemars(with = "Vec<String>")] GlobSet);

impl TryFrom<Vec<String>> for Patterns {
    type Error = globset::Error;

    fn try_from(patterns: Vec<String>) -> Result<Patterns, globset::Error> {
        let mut set = GlobSet::builder();
        for pattern in &patterns {
            set.add(
                GlobBuilder::new(pattern.trim_start_matches("./").trim_matches('/')).literal_separator(true).build()?,
            );
        }
        set.build().map(Patterns)
    }
}

impl Patterns {
    pub(crate) fn cover(&self, relative: &Path) -> bool {
        relative.ancestors().any(|path| !path.as_os_str().is_empty() && self.0.is_match(path))
    }
}
