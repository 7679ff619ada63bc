//! Writes translations, and leaves alone the files that snout did not write or that were edited since.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use snout_translate::File;

use crate::exit::{Status, Stop};
use crate::render;

/// The start of each file's first line. The line ends in a checksum of the rest of the file.
fn mark(path: &str) -> String {
    format!("{} Written by snout translate. Checksum: ", if path.ends_with(".java") { "//" } else { "#" })
}

/// The files for one folder.
pub(crate) struct Output {
    folder: PathBuf,
    files: BTreeMap<String, String>,
}

impl Output {
    pub(crate) fn new(folder: &Path) -> Output {
        Output { folder: folder.to_owned(), files: BTreeMap::new() }
    }

    pub(crate) fn add(&mut self, File { path, text }: File) -> Result<(), Stop> {
        let text = format!("{}{:08x}\n{text}", mark(&path), checksum(&text));
        // Two names that differ only in letter case are one file on macOS and Windows.
        if self.files.iter().any(|(known, old)| known.eq_ignore_ascii_case(&path) && *old != text) {
            let message = format!("two scripts would both write `{path}`; translate them into different folders");
            return Err(Stop::usage(message));
        }
        self.files.insert(path, text);
        Ok(())
    }

    /// Writes all the files, or none if one may not be replaced.
    pub(crate) fn write(&self, overwrites: bool) -> Result<(), Stop> {
        let mut changed = Vec::new();
        for (name, text) in &self.files {
            let path = self.folder.join(name);
            let old = match std::fs::read(&path) {
                Ok(bytes) => Some(String::from_utf8_lossy(&bytes).replace("\r\n", "\n")),
                Err(error) if error.kind() == io::ErrorKind::NotFound => None,
                Err(error) => return Err(failure(&path, &error)),
            };
            if old.as_ref() == Some(text) {
                continue;
            }
            if let (Some(old), false) = (&old, overwrites)
                && let Some(reason) = self.reason_to_keep(name, old, text)
            {
                let message =
                    format!("`{}` {reason}, so nothing was written; `--overwrite` replaces it", render::path(&path));
                return Err(Stop::Message(Status::FAILED, message));
            }
            changed.push((path, text));
        }
        for (path, text) in changed {
            let folder = path.parent().unwrap_or(&self.folder);
            std::fs::create_dir_all(folder)
                .and_then(|()| std::fs::write(&path, text))
                .map_err(|it| failure(&path, &it))?;
        }
        Ok(())
    }

    fn reason_to_keep(&self, name: &str, old: &str, new: &str) -> Option<String> {
        let Some((written, rest)) = old.strip_prefix(&mark(name)).and_then(|rest| rest.split_once('\n')) else {
            return Some("was not written by snout".to_owned());
        };
        if written != format!("{:08x}", checksum(rest)) {
            return Some("was edited after snout wrote it".to_owned());
        }
        let keeps_functions = rest.split("\n\n\n").skip(1).all(|function| new.contains(function));
        let job = if keeps_functions { None } else { self.other_job_importing(name.strip_suffix(".py")?) };
        job.map(|job| format!("is imported by `{job}`, which must be translated in the same command"))
    }

    /// A file in the folder that imports a module, and that is not being written.
    fn other_job_importing(&self, module: &str) -> Option<String> {
        let import = format!("import {module}");
        for entry in std::fs::read_dir(&self.folder).ok()?.flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.ends_with(".py")
                && !self.files.contains_key(&name)
                && std::fs::read_to_string(entry.path()).is_ok_and(|text| text.lines().any(|line| line == import))
            {
                return Some(name);
            }
        }
        None
    }
}

fn failure(path: &Path, error: &io::Error) -> Stop {
    Stop::Message(Status::FAILED, format!("cannot write `{}`: {error}", render::path(path)))
}

fn checksum(text: &str) -> u32 {
    crc32fast::hash(text.as_bytes())
}
