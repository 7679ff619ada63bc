//! Refuses code that would go round the overlay of a test or preview.
//!
//! Code runs in a mirror, so a relative path leads to the overlay. An absolute path leads to the real disk, where an
//! earlier run's file may be. Such a path is looked for in the code's text, and in all that the code is given.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use snout_data::{Bag, Name, Value};
use snout_paths::without_file_scheme;

use crate::error::Blame;
use crate::mirror::CACHE_PROPERTIES;
use crate::{Error, Facts, Function, Interface, Setup};

/// A shipped file that is larger than this is data, and not a program.
const LARGEST_PROGRAM: u64 = 1 << 20;

pub(crate) struct AbsolutePaths {
    setup: Arc<Setup>,
    /// The paths that the overlay has written, with their links resolved.
    written: Vec<PathBuf>,
    /// The files that the code finds in its working folder, and so need not open where they are.
    cached: Vec<String>,
}

impl AbsolutePaths {
    /// Returns `None` if the real disk holds what the script sees. `cached` is as in [`Facts::files`].
    pub(crate) fn watch(setup: &Arc<Setup>, cached: &[String]) -> Option<AbsolutePaths> {
        let changes = setup.files.changes();
        if changes.is_empty() {
            return None;
        }
        let written = changes.into_iter().filter(|(_, contents)| contents.is_some()).map(|(path, _)| path).collect();
        let mut paths = Vec::new();
        for file in cached {
            let path = file.rsplit_once('#').map_or(file.as_str(), |(path, _)| path);
            paths.push(without_file_scheme(path).to_owned());
        }
        Some(AbsolutePaths { setup: setup.clone(), written, cached: paths })
    }

    pub(crate) fn check_text(&self, text: &str) -> Result<(), Error> {
        // A whole text may be one path with spaces in it.
        let quoted = text.split(['\'', '"', '\n']);
        let words = text.split(|letter: char| letter.is_whitespace() || "'\"`=<>|;,()#".contains(letter));
        for word in quoted.chain(words).map(without_file_scheme) {
            if self.is_changed(Path::new(word)) && !self.cached.iter().any(|file| Path::new(file).starts_with(word)) {
                return Err(Error::unavailable(format!(
                    "it would read `{word}` from disk, but this test or preview has changed that path only in its own \
                     copy; write a relative path, or pass the file through the cache, as in CACHE('{word}#name')"
                )));
            }
        }
        Ok(())
    }

    pub(crate) fn check_program(&self, file: &Path) -> Result<(), Error> {
        if !file.metadata().is_ok_and(|facts| facts.is_file() && facts.len() <= LARGEST_PROGRAM) {
            return Ok(());
        }
        // Whatever runs the file reports it if it cannot be read.
        self.check_text(&String::from_utf8_lossy(&fs::read(file).unwrap_or_default()))
    }

    /// Code can read any property, except that snout puts the cached files in place for it.
    pub(crate) fn check_properties(&self) -> Result<(), Error> {
        for (name, value) in &self.setup.properties {
            if !CACHE_PROPERTIES.contains(&name.as_str()) {
                self.check_text(value)?;
            }
        }
        Ok(())
    }

    fn is_changed(&self, path: &Path) -> bool {
        // `/` and `/tmp` are above nearly everything, and say nothing about what is read.
        if !path.is_absolute() || path.components().count() < 3 {
            return false;
        }
        if self.setup.files.physical(path).as_deref() != Some(path) {
            return true;
        }
        let folder = dunce::canonicalize(path).unwrap_or(path.to_owned());
        self.written.iter().any(|written| written.starts_with(&folder))
    }

    /// Makes a function check its arguments too.
    pub(crate) fn guard(self, name: &str, function: Box<dyn Function>) -> Box<dyn Function> {
        Box::new(GuardedFunction { paths: self, name: name.into(), function })
    }
}

struct GuardedFunction {
    paths: AbsolutePaths,
    name: Name,
    function: Box<dyn Function>,
}

impl Function for GuardedFunction {
    fn facts(&self) -> Facts {
        self.function.facts()
    }

    fn start(&mut self, interface: &Interface) -> Result<(), Error> {
        self.function.start(interface)
    }

    fn watch_variables(&mut self) -> Result<(), Error> {
        self.function.watch_variables()
    }

    fn has_changed_variables(&self) -> bool {
        self.function.has_changed_variables()
    }

    fn end_input(&mut self) -> Result<(), Error> {
        self.function.end_input()
    }

    fn call(&mut self, arguments: &Bag) -> Result<Vec<Value>, Error> {
        for argument in arguments.rows().flatten() {
            if matches!(argument, Value::Chararray(_) | Value::Bytearray(_)) {
                self.paths.check_text(&argument.to_string()).blame(&self.name)?;
            }
        }
        self.function.call(arguments)
    }

    fn finish(&mut self) -> Result<(), Error> {
        self.function.finish()
    }
}
