//! Values that are checked as they are read, so that an error has their place in the file.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use snout_data::{Release, UnknownRelease};

use crate::absolute;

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

/// A parameter's value, or the file that holds it.
#[derive(Debug, Deserialize)]
#[serde(try_from = "toml::Value")]
pub(crate) enum ParameterValue {
    Text(String),
    File(PathBuf),
}

impl TryFrom<toml::Value> for ParameterValue {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<ParameterValue, Self::Error> {
        let toml::Value::Table(table) = value else { return Ok(ParameterValue::Text(Scalar::try_from(value)?.0)) };
        match table.get("file") {
            Some(toml::Value::String(path)) if table.len() == 1 => Ok(ParameterValue::File(path.into())),
            _ => {
                Err("a parameter is a string, an integer, a boolean or `{ file = \"PATH\" }`, and its name has no dots")
            }
        }
    }
}

impl JsonSchema for ParameterValue {
    fn schema_name() -> Cow<'static, str> {
        "ParameterValue".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let file = json_schema!({
            "type": "object",
            "properties": { "file": { "type": "string", "description": "The file whose content is the value." } },
            "required": ["file"],
            "additionalProperties": false,
        });
        json_schema!({ "anyOf": [generator.subschema_for::<Scalar>(), file] })
    }
}

/// A file's content as `$(cat FILE)` gives it, whichever system the file was saved on.
pub(crate) fn as_parameter_value(content: &str) -> String {
    content.trim_start_matches('\u{feff}').replace("\r\n", "\n").trim_end_matches('\n').to_owned()
}

/// Where a path in `snout.toml` leads. A first `~` is the user's home folder.
pub(crate) fn local_path(root: &Path, written: &Path) -> PathBuf {
    match (written.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => absolute(&home.join(rest)),
        _ => absolute(&root.join(written)),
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
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<String>")]
pub(crate) struct Patterns {
    written: Vec<String>,
    #[schemars(skip)]
    set: GlobSet,
}

impl TryFrom<Vec<String>> for Patterns {
    type Error = globset::Error;

    fn try_from(patterns: Vec<String>) -> Result<Patterns, globset::Error> {
        let mut set = GlobSet::builder();
        for pattern in &patterns {
            set.add(
                GlobBuilder::new(pattern.trim_start_matches("./").trim_matches('/')).literal_separator(true).build()?,
            );
        }
        Ok(Patterns { set: set.build()?, written: patterns })
    }
}

impl Patterns {
    pub(crate) fn cover(&self, relative: &Path) -> bool {
        relative.ancestors().any(|path| !path.as_os_str().is_empty() && self.match_itself(path))
    }

    pub(crate) fn match_itself(&self, relative: &Path) -> bool {
        self.set.is_match(relative)
    }

    pub(crate) fn written(&self) -> &[String] {
        &self.written
    }
}
