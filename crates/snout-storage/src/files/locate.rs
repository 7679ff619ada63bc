//! From a path as a script writes it to a path on this machine.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use snout_paths::{is_glob, name_matcher, normalize, segments, without_file_scheme};

/// A folder that is taken literally, and a path from it that may be a glob.
pub(crate) struct LocalPattern {
    pub(crate) base: PathBuf,
    pub(crate) rest: String,
    /// Whether one of the project's mappings led here.
    pub(crate) mapped: bool,
}

impl LocalPattern {
    pub(crate) fn path(&self) -> PathBuf {
        normalize(&self.base.join(&self.rest))
    }
}

/// The local path of a mapping, without a last `*`.
pub(crate) fn local_root(local: &Path) -> &Path {
    match local.parent() {
        Some(parent) if local.ends_with("*") => parent,
        _ => local,
    }
}

/// Applies the most specific mapping that fits. A sample that stands for many paths is only for reading.
pub(crate) fn mapped(mappings: &BTreeMap<String, PathBuf>, text: &str, reading: bool) -> Option<LocalPattern> {
    let names = segments(text);
    let mut best = None;
    let mut best_specificity = (0, 0);
    for (remote, local) in mappings {
        let pattern = segments(without_file_scheme(remote));
        if !is_prefix(&pattern, &names) {
            continue;
        }
        let literal = pattern.iter().take_while(|name| !is_glob(name)).count();
        let rest = &names[literal..];
        let is_sample = !local.ends_with("*") && !rest.is_empty() && (literal < pattern.len() || local.is_file());
        if rest.contains(&"..") || (is_sample && !reading) {
            continue;
        }
        // A longer pattern wins, and then one with more names before its first wildcard.
        let specificity = (pattern.len(), literal);
        if specificity >= best_specificity {
            let rest = if is_sample { String::new() } else { rest.join("/") };
            best = Some(LocalPattern { base: local_root(local).to_owned(), rest, mapped: true });
            best_specificity = specificity;
        }
    }
    best
}

/// Whether a path starts with the names of a mapping's pattern, which may be globs.
fn is_prefix(pattern: &[&str], names: &[&str]) -> bool {
    if pattern.is_empty() || pattern.len() > names.len() {
        return false;
    }
    pattern.iter().zip(names).all(|(pattern, name)| matches_name(pattern, name))
}

fn matches_name(pattern: &str, name: &str) -> bool {
    pattern == name || (is_glob(pattern) && name_matcher(pattern).is_ok_and(|glob| glob.is_match(name)))
}
