//! Grunt's file commands.

mod hadoop;
mod listing;
mod rehearsal;

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use snout_paths::{PathMap, file_uri};
use snout_plan::{FileCommand, FileVerb};

use crate::{FileError, FileSystem, resolve_parent};

impl FileSystem {
    /// Runs a file command, and writes to `out` what Pig prints. `cd` only checks its folder: the caller passes that
    /// as `folder` from then on.
    pub fn run_command(
        &self,
        command: &FileCommand,
        folder: Option<&Path>,
        out: &mut dyn Write,
    ) -> Result<(), FileError> {
        let words: Vec<&str> = command.words.iter().map(|word| word.as_str()).collect();
        let mapped = words.iter().filter_map(|word| self.mapped_root(word, folder)).collect();
        Shell { files: self, folder, mapped, out }.grunt(&command.verb, &words)
    }
}

struct Shell<'a> {
    files: &'a FileSystem,
    folder: Option<&'a Path>,
    /// The local paths that the command reaches through a mapping, where samples may lie.
    mapped: PathMap,
    out: &'a mut dyn Write,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Transfer {
    Copy,
    Move,
}

impl Shell<'_> {
    /// Unlike those of `fs`, the paths of these commands are not globs. See the conformance case
    /// storage-more/rmf-takes-no-glob.
    fn grunt(&mut self, verb: &FileVerb, words: &[&str]) -> Result<(), FileError> {
        match (verb, words) {
            (FileVerb::Fs(command), _) => self.hadoop(command, words),
            (FileVerb::Cat, [_, ..]) => self.cat(words),
            (FileVerb::Cd, []) => Ok(()),
            (FileVerb::Cd, [word]) if self.files.is_folder(&self.existing(word)?) => Ok(()),
            (FileVerb::Cd, [word]) => Err(FileError::Invalid(format!("`{word}` is not a folder"))),
            (FileVerb::Pwd, []) => self.print(&file_uri(&self.files.source(".", self.folder)?)),
            (FileVerb::Ls, []) => self.list("."),
            (FileVerb::Ls, [word]) => self.list(word),
            (FileVerb::Mkdir, [word]) => self.files.make_folder(&self.target(word)?),
            (FileVerb::Cp | FileVerb::CopyFromLocal | FileVerb::CopyToLocal, [from, to]) => {
                self.transfer(Transfer::Copy, &self.existing(from)?, &self.target(to)?, true)
            }
            (FileVerb::Mv, [from, to]) => {
                self.transfer(Transfer::Move, &self.changeable(from)?, &self.target(to)?, true)
            }
            (FileVerb::Rm, [_, ..]) => self.remove(words, false),
            (FileVerb::Rmf, [_, ..]) => self.remove(words, true),
            _ => Err(FileError::Invalid(format!("this command does not take {} arguments", words.len()))),
        }
    }

    /// Refuses to delete, move or replace what lies at a path, if the script's author cannot have meant it.
    fn guard(&self, path: &Path) -> Result<(), FileError> {
        self.files.guard(path)?;
        if self.mapped.holding(path).is_some() {
            self.files.guard_sample(path)?;
        }
        Ok(())
    }

    fn remove(&self, words: &[&str], ignores_missing: bool) -> Result<(), FileError> {
        for word in words {
            let path = match self.changeable(word) {
                Err(FileError::Missing(_)) if ignores_missing => continue,
                path => path?,
            };
            self.guard(&path)?;
            self.files.remove(&path)?;
        }
        Ok(())
    }

    fn target(&self, word: &str) -> Result<PathBuf, FileError> {
        self.files.target(word, self.folder)
    }

    fn existing(&self, word: &str) -> Result<PathBuf, FileError> {
        self.require(self.files.source(word, self.folder)?, word)
    }

    fn changeable(&self, word: &str) -> Result<PathBuf, FileError> {
        self.require(self.target(word)?, word)
    }

    fn require(&self, path: PathBuf, word: &str) -> Result<PathBuf, FileError> {
        if self.files.exists(&path) { Ok(path) } else { Err(FileError::Missing(word.to_owned())) }
    }

    /// What is directly in a folder, or else the path itself.
    fn entries(&self, path: &Path) -> Result<Vec<PathBuf>, FileError> {
        if self.files.is_folder(path) { self.files.children(path) } else { Ok(vec![path.to_owned()]) }
    }

    fn files_in(&self, path: &Path) -> Result<Vec<PathBuf>, FileError> {
        Ok(self.entries(path)?.into_iter().filter(|entry| !self.files.is_folder(entry)).collect())
    }

    fn open(&self, path: &Path) -> Result<File, FileError> {
        File::open(self.files.regular_file(path)?.physical).map_err(FileError::at(path))
    }

    fn print(&mut self, line: &str) -> Result<(), FileError> {
        writeln!(self.out, "{line}").map_err(FileError::at(Path::new("standard output")))
    }

    fn cat(&mut self, words: &[&str]) -> Result<(), FileError> {
        for word in words {
            for path in self.files_in(&self.existing(word)?)? {
                io::copy(&mut self.open(&path)?, self.out).map_err(FileError::at(&path))?;
            }
        }
        Ok(())
    }

    fn list(&mut self, word: &str) -> Result<(), FileError> {
        for path in self.entries(&self.existing(word)?)? {
            let Some(metadata) = self.files.metadata(&path) else { continue };
            if metadata.is_dir() {
                self.print(&format!("{}\t<dir>", file_uri(&path)))?;
            } else {
                self.print(&format!("{}<r 1>\t{}", file_uri(&path), metadata.len()))?;
            }
        }
        Ok(())
    }

    /// Copies or moves to `to`, or into it if it is a folder.
    fn transfer(&self, how: Transfer, from: &Path, to: &Path, overwrite: bool) -> Result<(), FileError> {
        match from.file_name() {
            Some(name) if self.files.is_folder(to) => self.transfer_exactly(how, from, &to.join(name), overwrite),
            _ => self.transfer_exactly(how, from, to, overwrite),
        }
    }

    /// A folder is merged into one that is there, and never replaces it.
    fn transfer_exactly(&self, how: Transfer, from: &Path, to: &Path, overwrite: bool) -> Result<(), FileError> {
        let source = if how == Transfer::Copy { self.files.resolve(from) } else { resolve_parent(from) };
        if self.files.resolve(to).starts_with(source) {
            return Err(FileError::Invalid(format!("`{}` cannot be put into itself", from.display())));
        }
        let (from_folder, to_folder) = (self.files.is_folder(from), self.files.is_folder(to));
        if how == Transfer::Copy && from_folder && to_folder {
            for child in self.files.children(from)? {
                self.transfer(how, &child, to, overwrite)?;
            }
            return Ok(());
        }
        if self.files.exists(to) && (!overwrite || from_folder || to_folder) {
            return Err(FileError::Exists(to.display().to_string()));
        }
        if self.files.exists(to) {
            self.guard(to)?;
        }
        match how {
            Transfer::Copy => self.files.copy(from, to),
            Transfer::Move => {
                self.guard(from)?;
                self.files.rename(from, to)
            }
        }
    }
}
