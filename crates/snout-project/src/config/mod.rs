//! `snout.toml`.

mod format;
mod keys;
mod levels;
mod mistakes;
mod values;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use keys::ScriptKeys;
use keys::TopLevel;
use mistakes::{explain, invalid};
use snout_analysis::SourceFile;
use snout_syntax::{Diagnostic, Span};
use values::Patterns;
pub(crate) use values::PigVersion;

use crate::{ReadError, read_text};

pub const CONFIG_FILE: &str = "snout.toml";

#[derive(Debug)]
pub(crate) struct Config {
    /// The folder of the file, which is the project's root.
    pub(crate) folder: PathBuf,
    exclude: Patterns,
    keys: ScriptKeys,
    overrides: Vec<(Patterns, ScriptKeys)>,
}

/// A mistake in a configuration file. The diagnostic's spans lie in `file`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}: {}", file.path.display(), diagnostic.message)]
pub struct ConfigError {
    pub file: SourceFile,
    pub diagnostic: Box<Diagnostic>,
}

impl Config {
    /// The configuration in this very folder, if there is one.
    pub(crate) fn read(folder: &Path) -> Result<Option<Config>, ConfigError> {
        let path: Arc<Path> = folder.join(CONFIG_FILE).into();
        let text = match read_text(&path) {
            Ok(text) => text,
            Err(ReadError::Absent) => return Ok(None),
            Err(error) => {
                let diagnostic = invalid(Span::default(), format!("`{CONFIG_FILE}` {error}")).into();
                return Err(ConfigError { file: SourceFile { path, text: "".into() }, diagnostic });
            }
        };
        tracing::info!(path = %path.display(), "read the configuration");
        let mut top: TopLevel = match toml::from_str(&text) {
            Ok(top) => top,
            Err(error) => {
                let diagnostic = explain(&text, &error).into();
                return Err(ConfigError { file: SourceFile { path, text }, diagnostic });
            }
        };
        let keys = top.take_keys();
        let mut overrides = Vec::new();
        for mut entry in top.overrides {
            let keys = entry.take_keys();
            overrides.push((entry.scripts, keys));
        }
        Ok(Some(Config { folder: folder.to_owned(), exclude: top.exclude, keys, overrides }))
    }

    pub(crate) fn excludes(&self, path: &Path) -> bool {
        self.covers(&self.exclude, path)
    }

    /// The layers of keys that apply to a script, the weakest first.
    pub(crate) fn keys_for(&self, script: &Path) -> Vec<&ScriptKeys> {
        let mut layers = vec![&self.keys];
        for (scripts, keys) in &self.overrides {
            if self.covers(scripts, script) {
                layers.push(keys);
            }
        }
        layers
    }

    fn covers(&self, patterns: &Patterns, path: &Path) -> bool {
        path.strip_prefix(&self.folder).is_ok_and(|relative| patterns.cover(relative))
    }
}

/// The JSON schema of `snout.toml`, for editors.
pub fn json_schema() -> String {
    let mut schema = schemars::generate::SchemaSettings::draft07().into_generator().into_root_schema_for::<TopLevel>();
    schema.insert("title".into(), CONFIG_FILE.into());
    format!("{:#}\n", serde_json::Value::from(schema))
}
