//! From a path as a script writes it to a place on this machine.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use snout_paths::{is_glob, name_matcher, normalize, segments, without_file_scheme};

/// A folder that is taken literally, and a path from it that may be a glob.
pub(crate) struct Place {
    pub(crate) base: PathBuf,
    pub(crate) rest: String,
    pub(crate) mapped: bool,
}

impl Place {
    pub(crate) fn path(&self) -> PathBuf {
        normalize(&self.base.join(&self.rest))
    }
}

/// The local path of a mapping, without a last `*`.
pub(crate) fn local_root(local: &Path) -> &Path {
    local.parent().filter(|_| local.ends_with("*")).unwrap_or(local)
}

/// Applies the most particular mapping that fits. A sample that stands for many paths is only for reading.
pub(crate) fn mapped(mappings: &BTreeMap<String, PathBuf>, text: &str, reading: bool) -> Option<Place> {
    let names = segments(text);
    let fitting = mappings.iter().filter_map(|(remote, local)| {
        let pattern = segments(without_file_scheme(remote));
        let fits = |(pattern, name): (&&str, &&str)| {
            pattern == name || (is_glob(pattern) && name_matcher(pattern).is_ok_and(|glob| glob.is_match(name)))
        };
        if pattern.is_empty() || pattern.len() > names.len() || !pattern.iter().zip(&names).all(fits) {
            return None;
        }
        let literal = pattern.iter().take_while(|name| !is_glob(name)).count();
        let rest = &names[literal..];
        let is_sample = !local.ends_with("*") && !rest.is_empty() && (literal < pattern.len() || local.is_file());
        if rest.contains(&"..") || (is_sample && !reading) {
            return None;
        }
        let rest = if is_sample { String::new() } else { rest.join("/") };
        Some(((pattern.len(), literal), Place { base: local_root(local).to_owned(), rest, mapped: true }))
    });
    fitting.max_by_key(|(fit, _)| *fit).map(|(_, place)| place)
}
