//! The entries of a valid `snout.toml` that have no effect, because no file matches them.

use std::cell::LazyCell;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use snout_analysis::nearest;
use snout_syntax::{Code, Diagnostic};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::mistakes::span_of;
use super::{Config, Patterns, local_path};
use crate::launch::ProjectFiles;
use crate::user_code::{children, jars_of_entry};
use crate::{Finding, has_script_name, read_text};

type Entry<'a> = Spanned<DeValue<'a>>;

pub(super) fn unmatched_entries(config: &Config) -> Vec<Finding> {
    let Ok(document) = DeTable::parse(&config.source.text) else { return Vec::new() };
    let top = document.get_ref();
    let mut search = Search { config, found: Vec::new() };
    search.paths_of_layer(top);
    for (pattern, range) in strings(top.get("launchers")) {
        if !snout_paths::is_glob(pattern) {
            search.expect_path(pattern, range);
        } else if !matches_a_file(config, config.files.all(), pattern, |_| true) {
            search.report(range, format!("`{pattern}` matches no file"));
        }
    }
    // An excluded script still gets its override when it is named, or opened in an editor.
    let unexcluded = LazyCell::new(|| ProjectFiles::new(config.folder.clone(), Patterns::default()).all().to_vec());
    for layer in items(top.get("override")).iter().filter_map(|entry| entry.get_ref().as_table()) {
        search.paths_of_layer(layer);
        for (pattern, range) in strings(layer.get("scripts")) {
            let is_matched = config.folder.join(pattern).is_file()
                || matches_a_file(config, config.files.all(), pattern, has_script_name)
                || matches_a_file(config, &unexcluded, pattern, has_script_name);
            if !is_matched {
                search.report(range, format!("`{pattern}` matches no script, so this override does not apply to any"));
            }
        }
    }
    search.found.sort_by_key(|diagnostic| diagnostic.at.range.start());
    let files = Arc::from([config.source.clone()]);
    search.found.into_iter().map(|diagnostic| Finding { diagnostic, files: Arc::clone(&files) }).collect()
}

struct Search<'a> {
    config: &'a Config,
    found: Vec<Diagnostic>,
}

impl Search<'_> {
    /// A mapping is left alone, since a run may yet create its target.
    fn paths_of_layer(&mut self, layer: &DeTable<'_>) {
        for (entry, range) in strings(layer.get("class-path")) {
            match jars_of_entry(&self.local(entry)) {
                Some(jars) if jars.is_empty() => self.report(range, format!("`{entry}` matches no jar")),
                Some(_) => {}
                None => self.expect_path(entry, range),
            }
        }
        for (path, range) in [strings(layer.get("import-paths")), strings(layer.get("working-folder"))].concat() {
            self.expect_path(path, range);
        }
        let parameters = layer.get("params").and_then(|params| params.get_ref().as_table());
        for (name, value) in parameters.into_iter().flatten() {
            for (path, range) in strings(value.get_ref().get("file")) {
                if let Err(error) = read_text(&self.local(path)) {
                    self.report(range, format!("`{path}` {error}, so `{}` gets no value here", name.get_ref()));
                }
            }
        }
    }

    fn expect_path(&mut self, written: &str, range: Range<usize>) {
        let path = self.local(written);
        if path.exists() {
            return;
        }
        let mut diagnostic = warning(range, format!("`{written}` does not exist"));
        let siblings = children(path.parent().unwrap_or(&path));
        let names = siblings.iter().filter_map(|sibling| sibling.file_name()?.to_str());
        if let Some(meant) = nearest(&path.file_name().unwrap_or_default().to_string_lossy(), names) {
            diagnostic = diagnostic.note(format!("its folder has `{meant}`"));
        }
        self.found.push(diagnostic);
    }

    fn local(&self, written: &str) -> PathBuf {
        local_path(&self.config.folder, Path::new(written))
    }

    fn report(&mut self, range: Range<usize>, message: String) {
        self.found.push(warning(range, message));
    }
}

fn warning(range: Range<usize>, message: String) -> Diagnostic {
    Diagnostic::warning(Code::UnmatchedSetting, span_of(range), message)
}

/// Whether a pattern matches a file itself, or a folder that holds a wanted file.
fn matches_a_file(config: &Config, files: &[PathBuf], pattern: &str, is_wanted: fn(&Path) -> bool) -> bool {
    let Ok(patterns) = Patterns::try_from(vec![pattern.to_owned()]) else { return true };
    for file in files {
        if let Ok(relative) = file.strip_prefix(&config.folder)
            && (patterns.match_itself(relative) || is_wanted(file) && patterns.cover(relative))
        {
            return true;
        }
    }
    false
}

/// The items of an array, or else the value alone.
fn items<'a, 'i>(value: Option<&'a Entry<'i>>) -> &'a [Entry<'i>] {
    match value {
        Some(value) => value.get_ref().as_array().map_or(std::slice::from_ref(value), |array| &array[..]),
        None => &[],
    }
}

fn strings<'a>(value: Option<&'a Entry<'_>>) -> Vec<(&'a str, Range<usize>)> {
    items(value).iter().filter_map(|item| Some((item.get_ref().as_str()?, item.span()))).collect()
}
