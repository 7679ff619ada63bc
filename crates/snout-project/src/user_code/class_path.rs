//! From paths to jars and folders of classes, and from those to a class.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;
use snout_analysis::{Answer, Jar, JarContents, SourceFile};
use snout_signatures::{ClassNames, JavaClass};

use super::jar::{Table, read_limited};
use crate::{Context, absolute};

const MAX_FOLDER_ENTRIES: usize = 200_000;

impl Context {
    /// A folder stands for the classes below it and the jars in it. Pig ships any other file without looking inside.
    pub(crate) fn registered_jars(&self, path: &str, moved_to: Option<&Path>) -> Answer {
        let with_inner_jars = |path: PathBuf| jars_in(&path).into_iter().chain([path]);
        match self.locate(path, moved_to) {
            Ok(found) => jars(found.into_iter().flat_map(with_inner_jars).filter(|path| path.is_dir() || is_jar(path))),
            Err(answer) => answer,
        }
    }

    /// That of the configuration, and then `PIG_CLASSPATH`. As in Java, a last `*` stands for a folder's jars.
    pub(crate) fn class_path_jars(&self) -> Answer {
        let named = std::env::var_os("PIG_CLASSPATH").unwrap_or_default();
        let named = std::env::split_paths(&named).filter(|entry| !entry.as_os_str().is_empty());
        jars(self.class_path.iter().cloned().chain(named).flat_map(|entry| match entry.parent() {
            Some(folder) if entry.ends_with("*") || entry.ends_with("*.jar") => jars_in(folder),
            _ => vec![entry],
        }))
    }
}

fn is_jar(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("jar"))
}

fn jars_in(folder: &Path) -> Vec<PathBuf> {
    let files = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut jars: Vec<_> = files.filter(|file| is_jar(file)).collect();
    jars.sort();
    jars
}

/// Each jar is followed by those that its manifest names. Java passes over what is not there.
fn jars(paths: impl Iterator<Item = PathBuf>) -> Answer {
    let mut pending: Vec<PathBuf> = paths.collect();
    pending.reverse();
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    while let Some(path) = pending.pop().map(|path| absolute(&path)) {
        if !path.canonicalize().is_ok_and(|real| seen.insert(real)) {
            continue;
        }
        if path.is_dir() {
            found.push(class_folder(&path));
        } else if path.is_file() {
            let table = Table::of(&path);
            pending.extend(
                table.companions.iter().rev().map(|other| path.with_file_name(other)).filter(|other| is_jar(other)),
            );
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
                stamp: super::stamp([folder]),
                contents: JarContents::Unread(cause.into()),
            };
        }
        let parts = entry.path().strip_prefix(folder).into_iter().flatten().map(|part| part.to_string_lossy());
        if entry.path().is_file() && names.add_path(&parts.collect::<Vec<_>>().join("/")) {
            files.push(entry.into_path());
        }
    }
    Jar { path: folder.into(), stamp: super::stamp(files), contents: JarContents::Classes(Arc::new(names.sorted())) }
}

pub(crate) fn read_class(name: &str, jars: &[Jar]) -> Answer {
    let read = class_bytes(name, jars).map_err(|error| error.to_string());
    match read.and_then(|bytes| JavaClass::read(&bytes, &mut |other| class_bytes(other, jars).ok())) {
        Ok(class) if class.name == name => Answer::Class(Arc::new(class)),
        Ok(class) => Answer::Failed(format!("it holds `{}` instead", class.name).into()),
        Err(cause) => Answer::Failed(cause.into()),
    }
}

/// A macro file from the first jar or folder that holds it, as Java's `getResourceAsStream` finds it.
pub(crate) fn read_resource(name: &str, jars: &[Jar]) -> Answer {
    for jar in jars.iter().filter(|jar| jar.classes().is_some()) {
        let answer = if jar.path.is_dir() {
            crate::answer::read(jar.path.join(name), &Default::default())
        } else {
            match super::jar::file_bytes(&jar.path, name) {
                Ok(Some(bytes)) => Answer::File(SourceFile::in_jar(&jar.path, name, &String::from_utf8_lossy(&bytes))),
                Ok(None) => Answer::Absent,
                Err(error) => Answer::Failed(format!("in `{}`, {error}", jar.path.display()).into()),
            }
        };
        if answer != Answer::Absent {
            return answer;
        }
    }
    Answer::Absent
}

fn class_bytes(class: &str, jars: &[Jar]) -> io::Result<Vec<u8>> {
    let holds = |jar: &&Jar| jar.classes().is_some_and(|names| names.position(class).is_some());
    let jar = jars.iter().find(holds).ok_or(io::ErrorKind::NotFound)?;
    if !jar.path.is_dir() {
        return Table::of(&jar.path).class_bytes(class);
    }
    read_limited(File::open(jar.path.join(class.split('.').collect::<PathBuf>()).with_extension("class"))?)
}
