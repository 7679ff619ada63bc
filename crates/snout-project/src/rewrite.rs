//! New texts for scripts, and how they replace the old ones.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::parallel::each_script;
use crate::{Buffers, DiscoveryError, FoundScript, Workspace, WriteError, buffer_or, read_exactly, write_file};

#[derive(Debug)]
pub struct Rewrite {
    pub path: PathBuf,
    pub old: Arc<str>,
    pub new: Arc<str>,
}

impl Rewrite {
    pub(crate) fn unchanged(path: &Path, buffers: &Buffers) -> Result<Rewrite, DiscoveryError> {
        match buffer_or(buffers, path, read_exactly) {
            Ok(old) => Ok(Rewrite { path: path.to_owned(), new: old.clone(), old }),
            Err(error) => Err(DiscoveryError::Unreadable(path.to_owned(), error)),
        }
    }

    pub fn is_change(&self) -> bool {
        self.old != self.new
    }

    /// Writes the new text with [`write_file`], unless the file no longer has the old one.
    pub fn write(&self) -> Result<(), WriteError> {
        match fs::read(&self.path)? {
            // The file has already been rewritten through another link to it.
            now if now == self.new.as_bytes() => Ok(()),
            now if now != self.old.as_bytes() => Err(WriteError::Changed),
            _ => write_file(&self.path, self.new.as_bytes()),
        }
    }
}

/// Each script's formatted text. Nothing is written.
pub fn format(
    workspace: &Workspace,
    scripts: &[FoundScript],
    buffers: &Buffers,
) -> Vec<Result<Rewrite, DiscoveryError>> {
    each_script(scripts, |(): &mut (), path| {
        let options = workspace.context(path)?.format;
        let mut rewrite = Rewrite::unchanged(path, buffers)?;
        rewrite.new = snout_fmt::format(&rewrite.old, options).into();
        Ok(rewrite)
    })
}
