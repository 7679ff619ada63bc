//! `snout.toml`.

mod findings;
mod format;
mod keys;
mod levels;
mod mistakes;
mod values;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub(crate) use keys::ScriptKeys;
use keys::TopLevel;
pub(crate) use mistakes::span_of;
use mistakes::{explain, invalid};
use snout_analysis::SourceFile;
use snout_syntax::{Diagnostic, Span};
pub(crate) use values::{ParameterValue, Patterns, PigVersion, as_parameter_value, local_path};

use crate::launch::{Launches, ProjectFiles};
use crate::{Finding, ReadError, read_text};

pub const CONFIG_FILE: &str = "snout.toml";

#[derive(Debug)]
pub(crate) struct Config {
    /// The folder of the file, which is the project's root.
    pub(crate) folder: PathBuf,
    pub(crate) source: SourceFile,
    pub(crate) files: ProjectFiles,
    exclude: Patterns,
    launchers: Patterns,
    keys: ScriptKeys,
    overrides: Vec<(Patterns, ScriptKeys)>,
    launches: OnceLock<Launches>,
    unmatched: OnceLock<Vec<Finding>>,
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
        Config::of_text(folder, text).map(Some)
    }

    pub(crate) fn of_text(folder: &Path, text: Arc<str>) -> Result<Config, ConfigError> {
        let source = SourceFile { path: folder.join(CONFIG_FILE).into(), text };
        let mut top: TopLevel = match toml::from_str(&source.text) {
            Ok(top) => top,
            Err(error) => return Err(ConfigError { diagnostic: explain(&source.text, &error).into(), file: source }),
        };
        let keys = top.take_keys();
        let mut overrides = Vec::new();
        for mut entry in top.overrides {
            let keys = entry.take_keys();
            overrides.push((entry.scripts, keys));
        }
        Ok(Config {
            folder: folder.to_owned(),
            source,
            files: ProjectFiles::new(folder.to_owned(), top.exclude.clone()),
            exclude: top.exclude,
            launchers: top.launchers,
            keys,
            overrides,
            launches: OnceLock::new(),
            unmatched: OnceLock::new(),
        })
    }

    pub(crate) fn launches(&self) -> &Launches {
        self.launches.get_or_init(|| Launches::read(&self.files, &self.launchers))
    }

    /// The entries that have no effect, and what could not be followed in the launchers.
    pub(crate) fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.unmatched.get_or_init(|| findings::unmatched_entries(self)).iter().chain(&self.launches().findings)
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
