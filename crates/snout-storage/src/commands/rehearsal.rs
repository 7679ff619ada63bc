//! Finds out whether a run's limits allow the changes that another program is about to make.

use std::io;
use std::path::Path;

use snout_paths::before_glob;
use snout_plan::{FileCommand, FileEffect};

use crate::{FileError, FileSystem};

impl FileSystem {
    /// Runs a command on a [rehearsal](FileSystem::rehearsal). It fails only if the command is not allowed.
    pub fn rehearse_command(&self, command: &FileCommand, folder: Option<&Path>) -> Result<(), FileError> {
        match self.run_command(command, folder, &mut io::sink()) {
            Ok(()) => return Ok(()),
            Err(error @ FileError::Protected(_)) => return Err(error),
            Err(_) => {}
        }
        // The real command may succeed all the same, for instance on a file that `sh` has made.
        let changed = command.changed_paths();
        for (index, word) in changed.iter().enumerate() {
            let fixed = before_glob(word);
            let mut path = self.target(if fixed.is_empty() { "." } else { fixed }, folder)?;
            if self.mapped_root(word, folder).is_some() && self.exists(&path) {
                self.guard_sample(&path)?;
            }
            let is_destination = command.effect() != FileEffect::Removes && index + 1 == changed.len();
            if self.is_folder(&path) && (is_destination || fixed != *word) {
                path.push("*");
            }
            self.guard(&path)?;
        }
        Ok(())
    }

    /// Puts what stands for a job's output at a STORE's path.
    pub fn pretend_stored(&self, path: &str, folder: Option<&Path>) -> Result<(), FileError> {
        let output = self.target(path, folder)?;
        self.make_folder(&output)?;
        for name in ["_SUCCESS", "part-00000"] {
            self.write_file(&output.join(name), |_| Ok(()))?;
        }
        Ok(())
    }
}
