//! Writes translations, and leaves alone the files that snout did not write or that were edited since.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use snout_spark::File;

use crate::exit::{Status, Stop};
use crate::render;

/// The start of each file's first line. The line ends in a checksum of the rest of the file.
fn mark(path: &str) -> String {
    format!("{} Written by snout translate. Checksum: ", if path.ends_with(".java") { "//" } else { "#" })
}

/// What becomes of a file that was edited after snout wrote it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Edits {
    /// Nothing is written. The message ends in this advice.
    Refuse(&'static str),
    Keep,
    /// So is a file that snout did not write.
    Replace,
}

const EDITED: &str = "was edited after snout wrote it";

/// The files for one folder.
#[derive(Default)]
pub(crate) struct Output {
    files: BTreeMap<String, String>,
}

impl Output {
    pub(crate) fn add(&mut self, File { path, text }: &File) -> Result<(), Stop> {
        let text = format!("{}{:08x}\n{text}", mark(path), checksum(text));
        // Two names that differ only in letter case are one file on macOS and Windows.
        if self.files.iter().any(|(known, old)| known.eq_ignore_ascii_case(path) && *old != text) {
            let message = format!("two scripts would both write `{path}`; translate them into different folders");
            return Err(Stop::usage(message));
        }
        self.files.insert(path.clone(), text);
        Ok(())
    }

    /// Writes all the files, or none if one may not be replaced. Returns the names of those whose edits are kept.
    pub(crate) fn write(&self, folder: &Path, edits: Edits) -> Result<Vec<String>, Stop> {
        let (mut changed, mut kept) = (Vec::new(), Vec::new());
        for (name, text) in &self.files {
            let path = folder.join(name);
            let old = match std::fs::read(&path) {
                Ok(bytes) => Some(String::from_utf8_lossy(&bytes).replace("\r\n", "\n")),
                Err(error) if error.kind() == io::ErrorKind::NotFound => None,
                Err(error) => return Err(failure(&path, &error)),
            };
            if old.as_ref() == Some(text) {
                continue;
            }
            if let (Some(old), false) = (&old, edits == Edits::Replace)
                && let Some(reason) = self.reason_to_keep(folder, name, old, text)
            {
                let advice = match edits {
                    Edits::Keep if reason == EDITED => {
                        kept.push(name.clone());
                        continue;
                    }
                    Edits::Refuse(advice) if reason == EDITED => advice,
                    _ => "",
                };
                let message = format!(
                    "`{}` {reason}, so nothing was written; `--overwrite` replaces it{advice}",
                    render::path(&path)
                );
                return Err(Stop::Message(Status::FAILED, message));
            }
            changed.push((path, text));
        }
        for (path, text) in changed {
            std::fs::create_dir_all(path.parent().unwrap_or(folder))
                .and_then(|()| std::fs::write(&path, text))
                .map_err(|it| failure(&path, &it))?;
        }
        Ok(kept)
    }

    fn reason_to_keep(&self, folder: &Path, name: &str, old: &str, new: &str) -> Option<String> {
        let Some((written, rest)) = old.strip_prefix(&mark(name)).and_then(|rest| rest.split_once('\n')) else {
            return Some("was not written by snout".to_owned());
        };
        if written != format!("{:08x}", checksum(rest)) {
            return Some(EDITED.to_owned());
        }
        let keeps_functions = rest.split("\n\n\n").skip(1).all(|function| new.contains(function));
        let job = if keeps_functions { None } else { self.other_job_importing(folder, name.strip_suffix(".py")?) };
        job.map(|job| format!("is imported by `{job}`, which must be translated in the same command"))
    }

    /// A file in the folder that imports a module, and that is not being written.
    fn other_job_importing(&self, folder: &Path, module: &str) -> Option<String> {
        let import = format!("import {module}");
        for entry in std::fs::read_dir(folder).ok()?.flatten() {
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
