//! The commands of `hadoop fs`. See the conformance cases storage-more/fs-*.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use snout_paths::{before_glob, segments};

use super::{Shell, Transfer};
use crate::FileError;

/// Hadoop's other commands, which snout refuses by name.
const UNSUPPORTED: &str = "-appendToFile -checksum -chgrp -chmod -chown -concat -createSnapshot -deleteSnapshot -df \
    -expunge -find -getfacl -getfattr -help -moveToLocal -renameSnapshot -setfacl -setfattr -setrep -stat -touch \
    -truncate -usage";

/// How many bytes `-head` and `-tail` print.
const HEAD_BYTES: u64 = 1024;

/// A path that a word matched.
pub(super) struct Match {
    pub(super) path: PathBuf,
    /// The path as Hadoop prints it, which is relative if the word was.
    pub(super) shown: String,
}

/// The path without `.`, `..` and spare slashes, as Hadoop shows it.
fn tidy(path: &str) -> String {
    let scheme_length = match path.find("://") {
        Some(position) => position + "://".len(),
        None => 0,
    };
    let (scheme, path) = path.split_at(scheme_length);
    match segments(path)[..] {
        [] => ".".to_owned(),
        [""] => format!("{scheme}/"),
        ref names => format!("{scheme}{}", names.join("/")),
    }
}

fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

/// The flags that a command takes, and the fewest paths that it needs.
fn usage(command: &str) -> Result<(&'static str, usize), FileError> {
    Ok(match command {
        "-ls" | "-lsr" => ("-C -d -R -q -e", 0),
        "-du" | "-dus" => ("-s -x", 0),
        "-count" | "-touchz" | "-head" | "-tail" => ("", 1),
        "-cat" | "-text" => ("-ignoreCrc", 1),
        "-rm" | "-rmr" => ("-f -r -R -skipTrash -safely", 1),
        "-rmdir" => ("--ignore-fail-on-non-empty", 1),
        "-mkdir" => ("-p", 1),
        "-test" => ("-d -e -f -s -z", 1),
        "-cp" => ("-f -p -d", 2),
        "-put" | "-get" | "-copyFromLocal" | "-copyToLocal" => ("-f -p -d -l -ignoreCrc -crc", 1),
        "-mv" | "-moveFromLocal" => ("", 2),
        "-getmerge" => ("-nl -skip-empty-file", 2),
        _ if is_among(command, UNSUPPORTED) => {
            return Err(FileError::Unsupported(format!("snout cannot run `fs {command}`")));
        }
        _ => return Err(FileError::Invalid(format!("`fs {command}` is not a Hadoop command"))),
    })
}

fn check_usage(command: &str, flags: &[&str], paths: &[&str]) -> Result<(), FileError> {
    let (known_flags, fewest_paths) = usage(command)?;
    for flag in flags {
        if !is_among(flag, known_flags) {
            return Err(FileError::Unsupported(format!("snout cannot run `fs {command}` with `{flag}`")));
        }
    }
    if paths.len() < fewest_paths {
        let needed = if fewest_paths == 1 { "a path" } else { "two paths" };
        return Err(FileError::Invalid(format!("`fs {command}` needs {needed}")));
    }
    Ok(())
}

impl Shell<'_> {
    pub(super) fn hadoop(&mut self, command: &str, words: &[&str]) -> Result<(), FileError> {
        let (flags, paths) = words.split_at(words.iter().take_while(|word| word.starts_with('-')).count());
        check_usage(command, flags, paths)?;
        let has = |flag| flags.contains(&flag);
        let paths = if paths.is_empty() { &["."] } else { paths };
        let (sources, destination) = match paths {
            [sources @ .., destination] if !sources.is_empty() => (sources, *destination),
            _ => (paths, "."),
        };
        match command {
            "-rm" | "-rmr" => self.delete(paths, command == "-rmr" || has("-r") || has("-R"), has("-f")),
            "-rmdir" => self.delete_empty(paths, !flags.is_empty()),
            "-mkdir" => self.make_folders(paths, has("-p")),
            "-touchz" => self.touch(paths),
            "-test" => self.test(flags, paths[0]),
            "-getmerge" => self.merge(sources, destination, has("-nl"), has("-skip-empty-file")),
            "-mv" | "-moveFromLocal" => self.transfer_all(Transfer::Move, sources, destination, false),
            "-cp" | "-put" | "-get" | "-copyFromLocal" | "-copyToLocal" => {
                self.transfer_all(Transfer::Copy, sources, destination, has("-f"))
            }
            _ => self.show(command, flags, paths),
        }
    }

    /// Runs one of the commands that only print.
    fn show(&mut self, command: &str, flags: &[&str], words: &[&str]) -> Result<(), FileError> {
        for found in self.expand(words, true)? {
            match command {
                "-ls" | "-lsr" => self.long_list(&found, flags, command == "-lsr" || flags.contains(&"-R"))?,
                "-du" | "-dus" => self.disk_use(&found, command == "-dus" || flags.contains(&"-s"))?,
                "-count" => self.count(&found)?,
                _ => self.print_part(command, &found.path)?,
            }
        }
        Ok(())
    }

    /// Every word must match something.
    fn expand(&self, words: &[&str], reading: bool) -> Result<Vec<Match>, FileError> {
        let mut all = Vec::new();
        for word in words {
            let paths = self.files.glob(word, self.folder, reading)?;
            if paths.is_empty() {
                return Err(FileError::Missing((*word).to_owned()));
            }
            // The names before the first wildcard are shown as they were written.
            let fixed = before_glob(word);
            let start = self.files.source(if fixed.is_empty() { "." } else { fixed }, self.folder).unwrap_or_default();
            for path in paths {
                let shown = match path.strip_prefix(&start) {
                    Ok(rest) => tidy(&format!("{fixed}{}", rest.display())),
                    Err(_) => path.display().to_string(),
                };
                all.push(Match { path, shown });
            }
        }
        Ok(all)
    }

    /// Nothing is deleted if any of the paths is refused.
    fn delete(&mut self, words: &[&str], recursive: bool, force: bool) -> Result<(), FileError> {
        let mut doomed = Vec::new();
        for word in words {
            match self.expand(&[word], false) {
                Err(FileError::Missing(_)) if force => {}
                matches => doomed.extend(matches?),
            }
        }
        for Match { path, shown } in &doomed {
            self.guard(path)?;
            if !recursive && self.files.is_folder(path) {
                return Err(FileError::Invalid(format!("`{shown}` is a folder; delete it with `fs -rm -r`")));
            }
        }
        for Match { path, shown } in &doomed {
            if self.files.exists(path) {
                self.files.remove(path)?;
                self.print(&format!("Deleted {shown}"))?;
            }
        }
        Ok(())
    }

    fn delete_empty(&self, words: &[&str], skip_others: bool) -> Result<(), FileError> {
        for Match { path, shown } in self.expand(words, false)? {
            if self.files.children(&path)?.is_empty() {
                self.files.remove(&path)?;
            } else if !skip_others {
                return Err(FileError::Invalid(format!("`{shown}` is not empty")));
            }
        }
        Ok(())
    }

    fn make_folders(&self, words: &[&str], with_parents: bool) -> Result<(), FileError> {
        for word in words {
            let path = self.target(word)?;
            if !with_parents {
                if self.files.exists(&path) {
                    return Err(FileError::Exists((*word).to_owned()));
                }
                self.require_parent(&path)?;
            }
            self.files.make_folder(&path)?;
        }
        Ok(())
    }

    fn require_parent(&self, path: &Path) -> Result<(), FileError> {
        // The folders of a cluster are not here, and a preview cannot know that they are missing there.
        if self.files.is_overlay() {
            return Ok(());
        }
        match path.parent() {
            Some(parent) if !self.files.is_folder(parent) => Err(FileError::Missing(parent.display().to_string())),
            _ => Ok(()),
        }
    }

    fn touch(&self, words: &[&str]) -> Result<(), FileError> {
        for word in words {
            let path = self.target(word)?;
            match self.files.metadata(&path) {
                Some(metadata) if metadata.is_file() && metadata.len() == 0 => {}
                Some(_) => return Err(FileError::Invalid(format!("`{word}` is there, and is not an empty file"))),
                None => {
                    self.require_parent(&path)?;
                    self.files.write_file(&path, |_| Ok(()))?;
                }
            }
        }
        Ok(())
    }

    /// A test that does not hold ends the script, as any failing command does.
    fn test(&self, flags: &[&str], word: &str) -> Result<(), FileError> {
        let [flag] = flags else {
            return Err(FileError::Invalid("`fs -test` needs one of -d, -e, -f, -s and -z".into()));
        };
        for found in self.expand(&[word], true)? {
            if !self.passes_test(flag, &found.path) {
                return Err(FileError::Invalid(format!("`fs -test {flag} {word}` does not hold")));
            }
        }
        Ok(())
    }

    fn passes_test(&self, flag: &str, path: &Path) -> bool {
        let Some(metadata) = self.files.metadata(path) else { return false };
        match flag {
            "-d" => metadata.is_dir(),
            "-f" => metadata.is_file(),
            "-s" => metadata.len() > 0,
            "-z" => metadata.len() == 0,
            _ => true,
        }
    }

    fn merge(&self, sources: &[&str], destination: &str, newlines: bool, skip_empty: bool) -> Result<(), FileError> {
        let sources = self.expand(sources, true)?;
        let target = self.target(destination)?;
        if self.files.is_folder(&target) {
            return Err(FileError::Invalid(format!("`{destination}` is a folder")));
        }
        if self.files.exists(&target) {
            self.guard(&target)?;
        }
        let mut parts = Vec::new();
        for found in sources {
            parts.extend(self.files_in(&found.path)?);
        }
        self.files.write_file(&target, |merged| {
            for part in &parts {
                let size = io::copy(&mut self.open(part)?, merged).map_err(FileError::at(&target))?;
                if newlines && (size > 0 || !skip_empty) {
                    merged.write_all(b"\n").map_err(FileError::at(&target))?;
                }
            }
            Ok(())
        })
    }

    fn transfer_all(
        &self,
        how: Transfer,
        sources: &[&str],
        destination: &str,
        overwrite: bool,
    ) -> Result<(), FileError> {
        let sources = self.expand(sources, how == Transfer::Copy)?;
        let target = self.target(destination)?;
        if (sources.len() > 1 || destination.ends_with('/')) && !self.files.is_folder(&target) {
            return Err(FileError::Invalid(format!("`{destination}` is not a folder")));
        }
        self.require_parent(&target)?;
        // Nothing is moved if any of the paths is refused.
        if how == Transfer::Move {
            for found in &sources {
                self.guard(&found.path)?;
            }
        }
        for found in &sources {
            self.transfer(how, &found.path, &target, overwrite)?;
        }
        Ok(())
    }

    /// `-cat`, `-text`, `-head` or `-tail`.
    fn print_part(&mut self, command: &str, path: &Path) -> Result<(), FileError> {
        let input = self.files.regular_file(path)?;
        let mut file = self.open(path)?;
        if command == "-tail" {
            file.seek(SeekFrom::Start(input.size.saturating_sub(HEAD_BYTES))).map_err(FileError::at(path))?;
        }
        let copied = match command {
            "-text" => input.decompress(file).and_then(|mut text| io::copy(&mut text, self.out)),
            "-head" => io::copy(&mut file.take(HEAD_BYTES), self.out),
            _ => io::copy(&mut file, self.out),
        };
        copied.map_err(FileError::at(path))?;
        Ok(())
    }
}
