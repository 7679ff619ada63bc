//! One spelling for each path or table, in which a parameter without a value is a symbol that equals only itself.

use std::path::Path;

use snout_paths::{expand_braces, segments, split_list, split_scheme};
use snout_syntax::ast::{UNWRITTEN, placeholder_in};

use super::End;

/// A placeholder's bytes move into Unicode's private area, where no glob takes them for braces or matches a part.
const PRIVATE: u32 = 0xE000;

/// What kind of thing a LOAD or STORE names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    Files,
    Hive,
    HBase,
    Accumulo,
    /// The name means nothing, as with DBStorage.
    Nowhere,
}

/// The root, such as a bucket or the working folder, and then each name below it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Location {
    pub root: String,
    pub names: Vec<String>,
}

impl Space {
    pub(super) fn of(class: &str) -> Space {
        match class {
            "HCatLoader" | "HCatStorer" => Space::Hive,
            "HBaseStorage" => Space::HBase,
            "AccumuloStorage" => Space::Accumulo,
            "DBStorage" => Space::Nowhere,
            _ => Space::Files,
        }
    }
}

/// The paths in a LOAD's list.
pub(crate) fn entries(path: &str, space: Space) -> Vec<&str> {
    if space == Space::Files { split_list(path) } else { vec![path] }
}

impl Location {
    /// Where a STORE writes. `base` stands for the folder in which the script is started.
    pub(crate) fn written(path: &str, end: &End, base: &str) -> Option<Location> {
        let table = |root: &str, name: &str| Some(Location { root: root.to_owned(), names: vec![name.to_owned()] });
        let path = &symbolic(path)?;
        match end.space {
            Space::Files => Location::file(path, end.folder.as_deref().and_then(symbolic).as_deref(), base),
            Space::Hive => {
                let name = path.to_ascii_lowercase();
                table("hive", name.strip_prefix("default.").unwrap_or(&name))
            }
            Space::HBase => table("hbase", path.trim_start_matches("hbase://")),
            Space::Accumulo => table("accumulo", path.trim_start_matches("accumulo://").split('?').next()?),
            Space::Nowhere => None,
        }
    }

    /// The globs that one entry of a LOAD's list stands for.
    pub(crate) fn read(entry: &str, end: &End, base: &str) -> Vec<Location> {
        match end.space {
            Space::Files => Location::files(entry, end.folder.as_deref(), base),
            _ => Vec::from_iter(Location::written(entry, end, base)),
        }
    }

    pub(super) fn files(glob: &str, folder: Option<&str>, base: &str) -> Vec<Location> {
        let (globs, folder) = (symbolic(glob).and_then(|glob| expand_braces(&glob).ok()), folder.and_then(symbolic));
        globs.iter().flatten().filter_map(|glob| Location::file(glob, folder.as_deref(), base)).collect()
    }

    /// Whether it is one parameter and nothing else, such as `$OUTPUT`.
    pub(crate) fn is_bare(&self) -> bool {
        matches!(&self.names[..], [only] if self.root == "$" && only.chars().all(is_symbol))
    }

    fn file(path: &str, folder: Option<&str>, base: &str) -> Option<Location> {
        let has_root = Path::new(path).has_root();
        let is_relative = split_scheme(path).is_none() && !has_root && !path.starts_with(is_symbol);
        if let Some(folder) = folder.filter(|_| is_relative) {
            return Location::file(&format!("{folder}/{path}"), None, base);
        }
        let (root, rest) = match split_scheme(path) {
            Some((scheme, rest)) => {
                let after = rest.strip_prefix("//").map(|rest| rest.split_once('/').unwrap_or((rest, "")));
                let (host, rest) = after.unwrap_or(("", rest));
                (Some(root(&scheme.to_ascii_lowercase(), host)), rest)
            }
            None => (has_root.then(|| "/".to_owned()), path),
        };
        let names: Vec<String> = segments(rest).into_iter().filter(|it| !it.is_empty()).map(str::to_owned).collect();
        let symbols = |text: &str| text.chars().filter(|letter| is_symbol(*letter)).count();
        // A `..` after a parameter leads to a place that depends on its value.
        if names.iter().map(|name| symbols(name)).sum::<usize>() < symbols(rest) {
            return None;
        }
        let is_symbolic = names.first()?.starts_with(is_symbol);
        Some(Location {
            root: root.unwrap_or_else(|| if is_symbolic { "$".into() } else { format!(".{base}") }),
            names,
        })
    }
}

fn root(scheme: &str, host: &str) -> String {
    match (scheme, host) {
        ("hdfs", "") => "/".to_owned(),
        ("s3a" | "s3n", _) => format!("s3://{host}"),
        _ => format!("{scheme}://{host}"),
    }
}

pub(super) fn is_symbol(letter: char) -> bool {
    (PRIVATE..PRIVATE + 0x100).contains(&u32::from(letter))
}

/// `None` for a path that the author has yet to write.
fn symbolic(mut text: &str) -> Option<String> {
    let mut encoded = String::new();
    while let Some(name) = placeholder_in(text) {
        if name.starts_with(UNWRITTEN) {
            return None;
        }
        let (before, rest) = text.split_at(text.find("${")?);
        let (placeholder, after) = rest.split_at(name.len() + "${}".len());
        encoded.push_str(before);
        encoded.extend(placeholder.bytes().filter_map(|byte| char::from_u32(PRIVATE + u32::from(byte))));
        text = after;
    }
    Some(encoded + text)
}
