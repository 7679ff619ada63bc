//! The paths and parameter names in a `snout.toml`, for the edits that follow a move or a rename.

use std::ops::Range;
use std::path::Path;

use globset::GlobBuilder;
use snout_analysis::SourceFile;
use snout_syntax::{TextRange, TextSize};
use toml::Spanned;
use toml::de::{DeTable, DeValue};
use toml_writer::{ToTomlValue, TomlStringBuilder};

use super::Moves;

/// The keys under `params` with this name, at the top level and in overrides.
pub fn parameter_keys(config: &str, name: &str) -> Vec<TextRange> {
    let (top, _) = DeTable::parse_recoverable(config);
    let mut keys = Vec::new();
    for layer in layers(top.get_ref()) {
        for key in table_at(layer, "params").into_iter().flat_map(DeTable::keys) {
            if key.get_ref() == name
                && let Some(quote) = config[key.span()].find(name)
            {
                keys.push(TextRange::at(range(key.span()).start() + TextSize::new(quote as u32), TextSize::of(name)));
            }
        }
    }
    keys
}

impl Moves {
    /// The edits after which a configuration names the same files.
    pub fn follow_in_configuration(&self, config: &SourceFile) -> Vec<(TextRange, String)> {
        const PATH_KEYS: [&str; 6] =
            ["working-folder", "param-files", "import-paths", "class-path", "mappings", "exclude"];
        let (top, _) = DeTable::parse_recoverable(&config.text);
        let mut edits = Vec::new();
        for layer in layers(top.get_ref()) {
            let mut paths = Vec::from_iter(PATH_KEYS.iter().filter_map(|key| layer.get(*key)).flat_map(strings));
            for value in table_at(layer, "params").into_iter().flat_map(DeTable::values) {
                match value.get_ref() {
                    DeValue::String(text) => {
                        let new = self.follow_parameter(text, &config.path);
                        edits.extend(new.map(|new| (range(value.span()), quoted(&new))));
                    }
                    _ => paths.extend(strings(value)),
                }
            }
            for (at, path) in paths {
                edits.extend(self.follow(path, &config.path).map(|new| (at, quoted(&new))));
            }
            for (at, glob) in ["scripts", "launchers"].iter().filter_map(|key| layer.get(*key)).flat_map(strings) {
                match self.follow(glob, &config.path) {
                    Some(new) => edits.push((at, quoted(&new))),
                    None => {
                        edits.extend(self.leavers(glob, &config.path).map(|more| (TextRange::empty(at.end()), more)))
                    }
                }
            }
        }
        edits.sort_by_key(|(at, _)| at.start());
        edits
    }

    /// More entries for a list of globs, for the files that one glob will no longer cover.
    fn leavers(&self, glob: &str, config: &Path) -> Option<String> {
        let glob = GlobBuilder::new(glob.trim_start_matches("./").trim_matches('/')).literal_separator(true).build();
        let (glob, folder) = (glob.ok()?.compile_matcher(), config.parent()?);
        let is_covered = |path: &Path| path.ancestors().any(|above| glob.is_match(above));
        let mut entries = String::new();
        for (old, new) in &self.as_given {
            if let (Ok(old), Ok(new)) = (old.strip_prefix(folder), new.strip_prefix(folder))
                && is_covered(old)
                && !is_covered(new)
            {
                entries += &format!(", {}", quoted(&new.to_str()?.replace(std::path::MAIN_SEPARATOR, "/")));
            }
        }
        (!entries.is_empty()).then_some(entries)
    }
}

/// The top level and each override.
fn layers<'a, 'i>(top: &'a DeTable<'i>) -> Vec<&'a DeTable<'i>> {
    let mut layers = vec![top];
    if let Some(overrides) = top.get("override").and_then(|value| value.get_ref().as_array()) {
        layers.extend(overrides.iter().filter_map(|entry| entry.get_ref().as_table()));
    }
    layers
}

fn table_at<'a, 'i>(layer: &'a DeTable<'i>, key: &str) -> Option<&'a DeTable<'i>> {
    layer.get(key)?.get_ref().as_table()
}

/// The strings in a value, at any depth.
fn strings<'a>(value: &'a Spanned<DeValue<'_>>) -> Vec<(TextRange, &'a str)> {
    match value.get_ref() {
        DeValue::String(text) => vec![(range(value.span()), text)],
        DeValue::Array(items) => items.iter().flat_map(strings).collect(),
        DeValue::Table(table) => table.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

fn quoted(text: &str) -> String {
    TomlStringBuilder::new(text).as_basic().to_toml_value()
}

fn range(bytes: Range<usize>) -> TextRange {
    TextRange::new(TextSize::new(bytes.start as u32), TextSize::new(bytes.end as u32))
}
