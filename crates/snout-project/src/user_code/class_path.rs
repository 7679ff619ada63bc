//! From paths to jars and folders of classes, and from those to a class.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;
use snout_analysis::{Answer, Jar, JarContents, SourceFile};
use snout_signatures::{ClassNames, JavaClass};
use snout_udf::FileStamp;

use super::jar::{Table, read_limited};
use crate::answer::{first_present, read};
use crate::{Context, absolute};

const MAX_FOLDER_ENTRIES: usize = 200_000;

impl Context {
    /// A folder stands for the classes below it and the jars in it. Pig ships any other file without looking inside.
    pub(crate) fn registered_jars(&self, path: &str, moved_to: Option<&Path>) -> Answer {
        let found = match self.locate(path, moved_to) {
            Ok(found) => found,
            Err(answer) => return answer,
        };
        let mut paths = Vec::new();
        for path in found {
            paths.extend(jars_in(&path));
            if path.is_dir() || is_jar(&path) {
                paths.push(path);
            }
        }
        jars(paths)
    }

    /// The configuration's class path, and then `PIG_CLASSPATH`.
    pub(crate) fn class_path_jars(&self) -> Answer {
        let variable = std::env::var_os("PIG_CLASSPATH").unwrap_or_default();
        let mut paths = Vec::new();
        for entry in self.class_path.iter().cloned().chain(std::env::split_paths(&variable)) {
            match jars_of_entry(&entry) {
                Some(jars) => paths.extend(jars),
                None if entry.as_os_str().is_empty() => {}
                None => paths.push(entry),
            }
        }
        jars(paths)
    }
}

/// As in Java, a last `*` in an entry of a class path stands for a folder's jars. Any other entry gives `None`.
pub(crate) fn jars_of_entry(entry: &Path) -> Option<Vec<PathBuf>> {
    let is_wildcard = entry.ends_with("*") || entry.ends_with("*.jar");
    entry.parent().filter(|_| is_wildcard).map(jars_in)
}

fn is_jar(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("jar"))
}

fn jars_in(folder: &Path) -> Vec<PathBuf> {
    let mut jars = super::children(folder);
    jars.retain(|file| is_jar(file));
    jars.sort();
    jars
}

/// Each jar is followed by those that its manifest names. Java ignores a path that does not exist.
fn jars(mut pending: Vec<PathBuf>) -> Answer {
    pending.reverse();
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    while let Some(path) = pending.pop() {
        let path = absolute(&path);
        let Ok(real_path) = path.canonicalize() else { continue };
        if !seen.insert(real_path) {
            continue;
        }
        if path.is_dir() {
            found.push(class_folder(&path));
        } else if path.is_file() {
            let table = Table::of(&path);
            for companion in table.companions.iter().rev() {
                let other = path.with_file_name(companion);
                if is_jar(&other) {
                    pending.push(other);
                }
            }
            found.push(table.jar.clone());
        }
    }
    Answer::Jars(found.into())
}

fn class_folder(folder: &Path) -> Jar {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(false).hidden(true).sort_by_file_name(Ord::cmp);
    let (mut names, mut files) = (ClassNames::default(), Vec::new());
    for (count, entry) in walk.build().flatten().enumerate() {
        if count == MAX_FOLDER_ENTRIES {
            let cause = format!("is not read, as it holds more than the limit of {MAX_FOLDER_ENTRIES} files");
            return Jar {
                path: folder.into(),
                stamp: FileStamp::digest([folder]),
                contents: JarContents::Unread(cause.into()),
            };
        }
        let parts = entry.path().strip_prefix(folder).into_iter().flatten().map(|part| part.to_string_lossy());
        if entry.path().is_file() && names.add_path(&parts.collect::<Vec<_>>().join("/")) {
            files.push(entry.into_path());
        }
    }
    Jar {
        path: folder.into(),
        stamp: FileStamp::digest(files),
        contents: JarContents::Classes(Arc::new(names.sorted())),
    }
}

pub(crate) fn read_class(name: &str, jars: &[Jar]) -> Answer {
    let bytes = match class_bytes(name, jars) {
        Ok(bytes) => bytes,
        Err(error) => return Answer::Failed(error.to_string().into()),
    };
    match JavaClass::read(&bytes, &mut |other| class_bytes(other, jars).ok()) {
        Ok(class) if class.name == name => Answer::Class(Arc::new(class)),
        Ok(class) => Answer::Failed(format!("it holds `{}` instead", class.name).into()),
        Err(cause) => Answer::Failed(cause.into()),
    }
}

/// A macro file from the first jar or folder that holds it, as Java's `getResourceAsStream` finds it.
pub(crate) fn read_resource(name: &str, jars: &[Jar]) -> Answer {
    first_present(jars, |jar| resource_in(jar, name))
}

fn resource_in(jar: &Jar, name: &str) -> Answer {
    if jar.classes().is_none() {
        return Answer::Absent;
    }
    if jar.path.is_dir() {
        return read(jar.path.join(name), &Default::default());
    }
    match super::jar::file_bytes(&jar.path, name) {
        Ok(Some(bytes)) => Answer::File(SourceFile::in_jar(&jar.path, name, &String::from_utf8_lossy(&bytes))),
        Ok(None) => Answer::Absent,
        Err(error) => Answer::Failed(format!("in `{}`, {error}", jar.path.display()).into()),
    }
}

fn class_bytes(class: &str, jars: &[Jar]) -> io::Result<Vec<u8>> {
    for jar in jars {
        let Some(names) = jar.classes() else { continue };
        if names.position(class).is_none() {
            continue;
        }
        if !jar.path.is_dir() {
            return Table::of(&jar.path).class_bytes(class);
        }
        let relative: PathBuf = class.split('.').collect();
        return read_limited(File::open(jar.path.join(relative).with_extension("class"))?);
    }
    Err(io::ErrorKind::NotFound.into())
}
