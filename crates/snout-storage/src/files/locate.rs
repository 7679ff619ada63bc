//! From a path as a script writes it to a place on this machine.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf, is_separator};

use super::glob::{is_glob, name_matcher};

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

/// Resolves `..` by the text alone, as Hadoop does.
pub(crate) fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(normal.pop()),
            _ => normal.push(component),
        }
    }
    normal
}

/// The scheme of a URI, and what follows its colon. One letter is a drive, not a scheme.
pub fn split_scheme(text: &str) -> Option<(&str, &str)> {
    let (scheme, rest) = text.split_once(':')?;
    let spelled_right = scheme.chars().all(|letter| letter.is_ascii_alphanumeric() || "+-.".contains(letter));
    (scheme.len() > 1 && spelled_right && rest.starts_with('/')).then_some((scheme, rest))
}

/// The path in a `file:` URI, or else the text itself.
pub fn without_file_scheme(text: &str) -> &str {
    let Some((_, rest)) = split_scheme(text).filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file")) else {
        return text;
    };
    let path = rest.strip_prefix("//localhost").or_else(|| rest.strip_prefix("//")).unwrap_or(rest);
    // On Windows a drive letter follows the slash.
    path.strip_prefix('/').filter(|drive| Path::new(drive).is_absolute()).unwrap_or(path)
}

/// The path as Hadoop prints it.
pub(crate) fn file_uri(path: &Path) -> String {
    let text = path.display().to_string().replace(std::path::MAIN_SEPARATOR, "/");
    format!("file:/{}", text.trim_start_matches('/'))
}

/// The names in a written path, with `..` resolved. An absolute path begins with an empty one.
pub fn segments(text: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for (index, name) in text.split(is_separator).enumerate() {
        match name {
            "" | "." if index > 0 || name == "." => {}
            ".." if names.last().is_some_and(|last| !matches!(*last, "" | "..")) => drop(names.pop()),
            _ => names.push(name),
        }
    }
    names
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
