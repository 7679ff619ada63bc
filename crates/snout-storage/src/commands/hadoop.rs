//! The commands of `hadoop fs`.

use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use snout_paths::{before_glob, segments};

use super::{Shell, Transfer};
use crate::FileError;

/// Hadoop's other commands, which snout refuses by name.
const UNSUPPORTED: &str = "-appendToFile -checksum -chgrp -chmod -chown -concat -createSnapshot -deleteSnapshot -df \
    -expunge -find -getfacl -getfattr -help -moveToLocal -renameSnapshot -setfacl -setfattr -setrep -stat -touch \
    -truncate -usage";

/// How much `-head` and `-tail` print.
const GLIMPSE: u64 = 1024;

/// A path that a word matched.
pub(super) struct Match {
    pub(super) path: PathBuf,
    /// The path, spelled in the manner of the word.
    pub(super) shown: String,
}

/// Without `.`, `..` and spare slashes, as Hadoop shows a path.
fn tidy(path: &str) -> String {
    let (scheme, path) = path.split_at(path.find("://").map_or(0, |place| place + "://".len()));
    match segments(path)[..] {
        [] => ".".to_owned(),
        [""] => format!("{scheme}/"),
        ref names => format!("{scheme}{}", names.join("/")),
    }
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
        _ if UNSUPPORTED.split(' ').any(|name| name == command) => {
            return Err(FileError::Unsupported(format!("snout cannot run `fs {command}`")));
        }
        _ => return Err(FileError::Invalid(format!("`fs {command}` is not a Hadoop command"))),
    })
}

impl Shell<'_> {
    pub(super) fn hadoop(&mut self, command: &str, words: &[&str]) -> Result<(), FileError> {
        let (known, fewest) = usage(command)?;
        let (flags, paths) = words.split_at(words.iter().take_while(|word| word.starts_with('-')).count());
        if let Some(flag) = flags.iter().find(|flag| !known.split(' ').any(|known| known == **flag)) {
            return Err(FileError::Unsupported(format!("snout cannot run `fs {command}` with `{flag}`")));
        }
        if paths.len() < fewest {
            return Err(FileError::Invalid(format!("`fs {command}` needs {}", ["a path", "two paths"][fewest - 1])));
        }
        let has = |flag| flags.contains(&flag);
        let paths = if paths.is_empty() { &["."] } else { paths };
        let (sources, destination) = match paths {
            [sources @ .., destination] if !sources.is_empty() => (sources, *destination),
            _ => (paths, "."),
        };
        match command {
            "-rm" | "-rmr" => self.delete(paths, command == "-rmr" || has("-r") || has("-R"), has("-f")),
            "-rmdir" => self.delete_empty(paths, !flags.is_empty()),
            "-mkdir" => paths.iter().try_for_each(|word| match self.target(word)? {
                path if self.files.exists(&path) && !has("-p") => Err(FileError::Exists((*word).to_owned())),
                path if has("-p") => self.files.make_folder(&path),
                path => self.require_parent(&path).and_then(|()| self.files.make_folder(&path)),
            }),
            "-touchz" => paths.iter().try_for_each(|word| self.touch(word)),
            "-test" => self.test(flags, paths[0]),
            "-getmerge" => self.merge(sources, destination, has("-nl"), has("-skip-empty-file")),
            "-mv" | "-moveFromLocal" => self.transfer_all(Transfer::Move, sources, destination, false),
            "-cp" | "-put" | "-get" | "-copyFromLocal" | "-copyToLocal" => {
                self.transfer_all(Transfer::Copy, sources, destination, has("-f"))
            }
            _ => self.expand(paths, true)?.iter().try_for_each(|found| match command {
                "-ls" | "-lsr" => self.long_list(found, flags, command == "-lsr" || has("-R")),
                "-du" | "-dus" => self.disk_use(found, command == "-dus" || has("-s")),
                "-count" => self.count(found),
                _ => self.print_part(command, &found.path),
            }),
        }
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
            all.extend(paths.into_iter().map(|path| {
                let shown = match path.strip_prefix(&start) {
                    Ok(rest) => tidy(&format!("{fixed}{}", rest.display())),
                    Err(_) => path.display().to_string(),
                };
                Match { path, shown }
            }));
        }
        Ok(all)
    }

    /// Nothing is deleted if any of it is refused.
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
        self.expand(words, false)?.iter().try_for_each(|found| match self.files.children(&found.path)?.is_empty() {
            true => self.files.remove(&found.path),
            false if skip_others => Ok(()),
            false => Err(FileError::Invalid(format!("`{}` is not empty", found.shown))),
        })
    }

    fn require_parent(&self, path: &Path) -> Result<(), FileError> {
        let missing = path.parent().filter(|parent| !self.files.is_folder(parent));
        // The folders of a cluster are not here, and a preview cannot know that they are missing there.
        missing
            .filter(|_| !self.files.is_overlay())
            .map_or(Ok(()), |parent| Err(FileError::Missing(parent.display().to_string())))
    }

    fn touch(&self, word: &str) -> Result<(), FileError> {
        let path = self.target(word)?;
        match self.files.metadata(&path) {
            Some(metadata) if metadata.is_file() && metadata.len() == 0 => Ok(()),
            Some(_) => Err(FileError::Invalid(format!("`{word}` is there, and is not an empty file"))),
            None => self.require_parent(&path).and_then(|()| self.files.write_file(&path, |_| Ok(()))),
        }
    }

    /// A test that does not hold ends the script, as any failing command does.
    fn test(&self, flags: &[&str], word: &str) -> Result<(), FileError> {
        let [flag] = flags else {
            return Err(FileError::Invalid("`fs -test` needs one of -d, -e, -f, -s and -z".into()));
        };
        let holds = |found: &Match| {
            self.files.metadata(&found.path).is_some_and(|metadata| match *flag {
                "-d" => metadata.is_dir(),
                "-f" => metadata.is_file(),
                "-s" => metadata.len() > 0,
                "-z" => metadata.len() == 0,
                _ => true,
            })
        };
        let all_hold = self.expand(&[word], true)?.iter().all(holds);
        all_hold.then_some(()).ok_or_else(|| FileError::Invalid(format!("`fs -test {flag} {word}` does not hold")))
    }

    fn merge(&self, sources: &[&str], destination: &str, newlines: bool, skip_empty: bool) -> Result<(), FileError> {
        let (sources, target) = (self.expand(sources, true)?, self.target(destination)?);
        if self.files.is_folder(&target) {
            return Err(FileError::Invalid(format!("`{destination}` is a folder")));
        }
        if self.files.exists(&target) {
            self.guard(&target)?;
        }
        let parts = sources.iter().map(|found| self.files_in(&found.path)).collect::<Result<Vec<_>, _>>()?;
        self.files.write_file(&target, |merged| {
            parts.iter().flatten().try_for_each(|part| {
                let size = io::copy(&mut self.open(part)?, merged).map_err(FileError::at(&target))?;
                let ending = if newlines && (size > 0 || !skip_empty) { "\n" } else { "" };
                merged.write_all(ending.as_bytes()).map_err(FileError::at(&target))
            })
        })
    }

    fn transfer_all(
        &self,
        how: Transfer,
        sources: &[&str],
        destination: &str,
        overwrite: bool,
    ) -> Result<(), FileError> {
        let (sources, target) = (self.expand(sources, how == Transfer::Copy)?, self.target(destination)?);
        if (sources.len() > 1 || destination.ends_with('/')) && !self.files.is_folder(&target) {
            return Err(FileError::Invalid(format!("`{destination}` is not a folder")));
        }
        self.require_parent(&target)?;
        if how == Transfer::Move {
            sources.iter().try_for_each(|found| self.guard(&found.path))?;
        }
        sources.iter().try_for_each(|found| self.transfer(how, &found.path, &target, overwrite))
    }

    /// `-cat`, `-text`, `-head` or `-tail`.
    fn print_part(&mut self, command: &str, path: &Path) -> Result<(), FileError> {
        let (input, mut file) = (self.files.regular_file(path)?, self.open(path)?);
        match command {
            "-text" => io::copy(&mut input.decompress(file), self.out),
            "-head" => io::copy(&mut io::Read::take(file, GLIMPSE), self.out),
            "-tail" => file
                .seek(SeekFrom::Start(input.size.saturating_sub(GLIMPSE)))
                .and_then(|_| io::copy(&mut file, self.out)),
            _ => return self.print_file(path),
        }
        .map(drop)
        .map_err(FileError::at(path))
    }
}
