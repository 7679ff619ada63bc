//! New texts for scripts, and how they replace the old ones.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::parallel::each_script;
use crate::{Buffers, DiscoveryError, FoundScript, ReadError, Workspace, WriteError, read_exactly, write_file};

#[derive(Debug)]
pub struct Rewrite {
    pub path: PathBuf,
    pub old: Arc<str>,
    pub new: Arc<str>,
}

impl Rewrite {
    pub fn is_change(&self) -> bool {
        self.old != self.new
    }

    /// Writes the new text with [`write_file`], unless the file no longer has the old one.
    pub fn write(&self) -> Result<(), WriteError> {
        match fs::read(&self.path)? {
            // Another link to the file came first.
            now if now == self.new.as_bytes() => Ok(()),
            now if now != self.old.as_bytes() => Err(WriteError::Changed),
            _ => write_file(&self.path, self.new.as_bytes()),
        }
    }
}

pub(crate) fn exact_text(path: &Path, buffers: &Buffers) -> Result<Arc<str>, DiscoveryError> {
    let text: Result<_, ReadError> = buffers.get(path).map_or_else(|| read_exactly(path), |text| Ok(text.clone()));
    text.map_err(|error| DiscoveryError::Unreadable(path.to_owned(), error))
}

/// Each script's formatted text. Nothing is written.
pub fn format(
    workspace: &Workspace,
    scripts: &[FoundScript],
    buffers: &Buffers,
) -> Vec<Result<Rewrite, DiscoveryError>> {
    each_script(scripts, |(): &mut (), path| {
        let (options, old) = (workspace.context(path)?.format, exact_text(path, buffers)?);
        Ok(Rewrite { path: path.to_owned(), new: snout_fmt::format(&old, options).into(), old })
    })
}
