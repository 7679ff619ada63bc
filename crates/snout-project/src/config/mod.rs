//! `snout.toml`.

mod format;
mod keys;
mod levels;
mod values;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use keys::ScriptKeys;
use keys::TopLevel;
use snout_analysis::{SourceFile, nearest};
use snout_syntax::{Code, Diagnostic, FileId, Span, TextRange, TextSize};
use values::Patterns;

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
        let mut top: TopLevel = toml::from_str(&text).map_err(|error| ConfigError {
            file: SourceFile { path, text: text.clone() },
            diagnostic: explain(&error).into(),
        })?;
        let keys = top.take_keys();
        let overrides = top.overrides.into_iter().map(|mut entry| {
            let keys = entry.take_keys();
            (entry.scripts, keys)
        });
        Ok(Some(Config { folder: folder.to_owned(), exclude: top.exclude, keys, overrides: overrides.collect() }))
    }

    pub(crate) fn excludes(&self, path: &Path) -> bool {
        self.covers(&self.exclude, path)
    }

    /// All that applies to a script, the weakest first.
    pub(crate) fn keys_for(&self, script: &Path) -> impl Iterator<Item = &ScriptKeys> {
        let matching = self.overrides.iter().filter(|(scripts, _)| self.covers(scripts, script));
        std::iter::once(&self.keys).chain(matching.map(|(_, keys)| keys))
    }

    fn covers(&self, patterns: &Patterns, path: &Path) -> bool {
        path.strip_prefix(&self.folder).is_ok_and(|relative| patterns.cover(relative))
    }
}

fn invalid(at: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Code::InvalidConfiguration, at, message)
}

fn explain(error: &toml::de::Error) -> Diagnostic {
    let bytes = error.span().unwrap_or_default();
    let range = TextRange::new(TextSize::new(bytes.start as u32), TextSize::new(bytes.end as u32));
    let at = Span { file: FileId::SCRIPT, range };
    if let Some(name) = error.message().strip_prefix(levels::UNKNOWN_RULE) {
        let diagnostic = invalid(at, error.message());
        return match nearest(name.trim_matches('`'), snout_lint::names()) {
            Some(meant) => diagnostic.fix(format!("write `{meant}`"), at, meant),
            None => diagnostic.note("a rule's name is shown in brackets in each of its findings"),
        };
    }
    // Serde gives the unknown key and the known ones only in this sentence.
    let unknown = error.message().strip_prefix("unknown field `").and_then(|rest| rest.rsplit_once("`, expected"));
    let Some((key, expected)) = unknown else {
        return invalid(at, error.message().replacen("missing field", "missing key", 1));
    };
    let known: Vec<&str> = expected.split('`').skip(1).step_by(2).collect();
    let diagnostic = invalid(at, format!("unknown key `{key}`"));
    if key == "trust" {
        return diagnostic.note("trust never comes from a file: pass `--trust`, or grant it in the editor");
    }
    match nearest(key, known.iter().copied()) {
        Some(meant) => diagnostic.fix(format!("write `{meant}`"), at, meant),
        None => diagnostic.note(format!("the keys here are `{}`", known.join("`, `"))),
    }
}

/// The JSON schema of `snout.toml`, for editors.
pub fn json_schema() -> String {
    let mut schema = schemars::generate::SchemaSettings::draft07().into_generator().into_root_schema_for::<TopLevel>();
    schema.insert("title".into(), CONFIG_FILE.into());
    format!("{:#}\n", serde_json::Value::from(schema))
}
