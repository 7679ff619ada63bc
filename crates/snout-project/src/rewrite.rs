//! New texts for scripts, and how they replace the old ones.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::NamedTempFile;

use crate::parallel::each_script;
use crate::{Buffers, DiscoveryError, FoundScript, ReadError, Workspace, read_exactly};

#[derive(Debug)]
pub struct Rewrite {
    pub path: PathBuf,
    pub old: Arc<str>,
    pub new: Arc<str>,
}

/// Each message goes on from the file's name.
#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    #[error("is read-only")]
    ReadOnly,
    #[error("was changed by another program meanwhile, so it is left as it is")]
    Changed,
    #[error("cannot be written: {0}")]
    Io(#[from] io::Error),
}

impl Rewrite {
    pub fn is_change(&self) -> bool {
        self.old != self.new
    }

    /// Replaces the file in one step, so that no reader or crash meets half of it. A link stays a link.
    pub fn write(&self) -> Result<(), WriteError> {
        let target = fs::canonicalize(&self.path)?;
        match fs::read(&target)? {
            // Another link to the file came first.
            now if now == self.new.as_bytes() => return Ok(()),
            now if now != self.old.as_bytes() => return Err(WriteError::Changed),
            _ => {}
        }
        let metadata = fs::metadata(&target)?;
        if metadata.permissions().readonly() {
            return Err(WriteError::ReadOnly);
        }
        let mut file = NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
        file.write_all(self.new.as_bytes())?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Not everyone may give a file away, and its text matters more than its owner.
            _ = fchown(&file, None, Some(metadata.gid()));
            _ = fchown(&file, Some(metadata.uid()), None);
        }
        file.as_file().set_permissions(metadata.permissions())?;
        file.persist(target).map_err(|failure| failure.error)?;
        Ok(())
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
