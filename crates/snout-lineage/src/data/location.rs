//! One spelling for each path or table. An unset parameter becomes a symbol that equals only itself.

use std::path::Path;

use snout_functions::storage::Target;
use snout_paths::{expand_braces, segments, split_list, split_scheme};
use snout_syntax::ast::{UNWRITTEN, placeholders};

use super::Endpoint;

/// A placeholder's bytes are moved to Unicode's private use area, so that no glob reads them as braces or matches
/// only a part of them.
const PRIVATE_USE_START: u32 = 0xE000;

/// The root of a path that starts with an unset parameter.
const SYMBOLIC_ROOT: &str = "$";

/// The root, such as a bucket or the working folder, and then each name below it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Location {
    pub root: String,
    pub names: Vec<String>,
}

/// The paths in a LOAD's comma-separated list.
pub(crate) fn entries(path: &str, target: Target) -> Vec<&str> {
    if target == Target::Files { split_list(path) } else { vec![path] }
}

impl Location {
    /// Where a STORE writes. `base` stands for the folder in which the script is started.
    pub(crate) fn written(path: &str, endpoint: &Endpoint, base: &str) -> Option<Location> {
        let path = &with_symbols(path)?;
        match endpoint.target {
            Target::Files | Target::Memory => {
                Location::file(path, endpoint.folder.as_deref().and_then(with_symbols).as_deref(), base)
            }
            Target::HiveTable => {
                let name = path.to_ascii_lowercase();
                Some(Location::table("hive", name.strip_prefix("default.").unwrap_or(&name)))
            }
            Target::HBaseTable => Some(Location::table("hbase", path.trim_start_matches("hbase://"))),
            Target::AccumuloTable => {
                let name = path.trim_start_matches("accumulo://").split('?').next()?;
                Some(Location::table("accumulo", name))
            }
            Target::Nothing => None,
        }
    }

    /// The globs that one entry of a LOAD's list stands for.
    pub(crate) fn read(entry: &str, endpoint: &Endpoint, base: &str) -> Vec<Location> {
        match endpoint.target {
            Target::Files => Location::files(entry, endpoint.folder.as_deref(), base),
            _ => Vec::from_iter(Location::written(entry, endpoint, base)),
        }
    }

    /// One glob for each alternative in the braces of a glob.
    pub(super) fn files(glob: &str, folder: Option<&str>, base: &str) -> Vec<Location> {
        let Some(glob) = with_symbols(glob) else { return Vec::new() };
        let folder = folder.and_then(with_symbols);
        let mut locations = Vec::new();
        for alternative in expand_braces(&glob).unwrap_or_default() {
            locations.extend(Location::file(&alternative, folder.as_deref(), base));
        }
        locations
    }

    /// Whether the path is one parameter and nothing else, such as `$OUTPUT`.
    pub(crate) fn is_bare_parameter(&self) -> bool {
        matches!(&self.names[..], [only] if self.root == SYMBOLIC_ROOT && only.chars().all(is_symbol))
    }

    fn table(system: &str, name: &str) -> Location {
        Location { root: system.to_owned(), names: vec![name.to_owned()] }
    }

    fn file(path: &str, folder: Option<&str>, base: &str) -> Option<Location> {
        let (root, rest) = split_root(path);
        if let Some(folder) = folder
            && root.is_none()
            && !path.starts_with(is_symbol)
        {
            return Location::file(&format!("{folder}/{path}"), None, base);
        }
        let mut names = Vec::new();
        let mut symbols_kept = 0;
        for name in segments(rest) {
            if !name.is_empty() {
                symbols_kept += name.matches(is_symbol).count();
                names.push(name.to_owned());
            }
        }
        // A `..` has removed a parameter, so the location depends on the parameter's value.
        if symbols_kept < rest.matches(is_symbol).count() {
            return None;
        }
        let starts_with_parameter = names.first()?.starts_with(is_symbol);
        let root = match root {
            Some(root) => root,
            None if starts_with_parameter => SYMBOLIC_ROOT.to_owned(),
            None => format!(".{base}"),
        };
        Some(Location { root, names })
    }
}

/// The file system of an absolute path, in one spelling, and the rest of the path.
fn split_root(path: &str) -> (Option<String>, &str) {
    let Some((scheme, after_scheme)) = split_scheme(path) else {
        return (Path::new(path).has_root().then_some("/".to_owned()), path);
    };
    let (host, rest) = match after_scheme.strip_prefix("//") {
        Some(from_host) => from_host.split_once('/').unwrap_or((from_host, "")),
        None => ("", after_scheme),
    };
    let root = match (scheme.to_ascii_lowercase().as_str(), host) {
        ("hdfs", "") => "/".to_owned(),
        ("s3a" | "s3n", _) => format!("s3://{host}"),
        (scheme, _) => format!("{scheme}://{host}"),
    };
    (Some(root), rest)
}

pub(super) fn is_symbol(letter: char) -> bool {
    (PRIVATE_USE_START..PRIVATE_USE_START + 0x100).contains(&u32::from(letter))
}

/// Turns each placeholder into a symbol. Returns `None` for a path that the author has yet to write.
fn with_symbols(text: &str) -> Option<String> {
    let mut encoded = String::new();
    let mut copied = 0;
    for placeholder in placeholders(text) {
        if placeholder.name.starts_with(UNWRITTEN) {
            return None;
        }
        encoded.push_str(&text[copied..placeholder.range.start]);
        copied = placeholder.range.end;
        for byte in text[placeholder.range].bytes() {
            encoded.extend(char::from_u32(PRIVATE_USE_START + u32::from(byte)));
        }
    }
    Some(encoded + &text[copied..])
}
