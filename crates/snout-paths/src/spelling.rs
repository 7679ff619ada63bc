//! Schemes, separators and `..` in a written path.

use std::path::{Component, Path, PathBuf, is_separator};

/// Resolves `..` by the text alone, as Hadoop does.
pub fn normalize(path: &Path) -> PathBuf {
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
    let Some((scheme, rest)) = split_scheme(text) else { return text };
    if !scheme.eq_ignore_ascii_case("file") {
        return text;
    }
    let path = rest.strip_prefix("//localhost").or(rest.strip_prefix("//")).unwrap_or(rest);
    // On Windows a drive letter follows the slash.
    match path.strip_prefix('/') {
        Some(with_drive) if Path::new(with_drive).is_absolute() => with_drive,
        _ => path,
    }
}

/// One spelling for a written path, so that `./out`, `out/` and `out` are equal.
pub fn comparable(text: &str) -> PathBuf {
    PathBuf::from(segments(without_file_scheme(text)).join("/"))
}

/// The path as Hadoop prints it.
pub fn file_uri(path: &Path) -> String {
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
