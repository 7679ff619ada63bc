//! Replaces the contents of a user's file so that a crash or a full disk loses nothing.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::Path;

use tempfile::{Builder, NamedTempFile};

/// Each message follows the file's name.
#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    #[error("is read-only")]
    ReadOnly,
    #[error("was changed by another program meanwhile, so it is left as it is")]
    Changed,
    #[error("cannot be written: {0}")]
    Io(#[from] io::Error),
}

/// Gives a file new contents, or makes it. Its links, owner and permissions stay as they are.
pub fn write_file(path: &Path, contents: &[u8]) -> Result<(), WriteError> {
    tracing::debug!(path = %path.display(), "writing a file");
    let metadata = match fs::metadata(path) {
        Ok(metadata) => Some(metadata),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error.into()),
    };
    // A device or a pipe, such as /dev/stdout, has no contents to lose.
    if let Some(metadata) = &metadata
        && !metadata.is_file()
    {
        return Ok(fs::write(path, contents)?);
    }
    let target = snout_storage::resolve(&std::path::absolute(path)?);
    let Some(metadata) = metadata else {
        return persist(copy_beside(&target, contents, ORDINARY)?, &target);
    };
    if metadata.permissions().readonly() {
        return Err(WriteError::ReadOnly);
    }
    // Renaming needs only the folder's permission, so the file's own is tried first.
    let file = File::options().write(true).open(&target)?;
    let copy = copy_beside(&target, contents, PRIVATE)?;
    if can_take_place(&copy, &metadata) {
        copy.as_file().set_permissions(metadata.permissions())?;
        return persist(copy, &target);
    }
    overwrite(file, contents, copy)
}

/// Makes a file that only its owner can read, in the place of whatever has its name. No link is followed.
pub fn write_private_file(path: &Path, contents: &[u8]) -> Result<(), WriteError> {
    persist(copy_beside(path, contents, PRIVATE)?, path)
}

/// The permissions of a new file, before the user's umask.
const ORDINARY: u32 = 0o666;
const PRIVATE: u32 = 0o600;

fn copy_beside(target: &Path, contents: &[u8], mode: u32) -> io::Result<NamedTempFile> {
    let mut builder = Builder::new();
    builder.prefix(".snout-new-");
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
    #[cfg(not(unix))]
    let _ = mode;
    let copy = builder.tempfile_in(target.parent().unwrap_or(target))?;
    copy.as_file().write_all(contents)?;
    Ok(copy)
}

fn persist(copy: NamedTempFile, target: &Path) -> Result<(), WriteError> {
    copy.persist(target).map_err(|failure| failure.error)?;
    Ok(())
}

/// Whether renaming the copy would keep the file's hard links and its owner. It gives the copy that owner.
#[cfg(unix)]
fn can_take_place(copy: &NamedTempFile, old: &Metadata) -> bool {
    use std::os::unix::fs::{MetadataExt, fchown};
    old.nlink() == 1 && fchown(copy, Some(old.uid()), Some(old.gid())).is_ok()
}

#[cfg(not(unix))]
fn can_take_place(_: &NamedTempFile, _: &Metadata) -> bool {
    true
}

/// Writes into the file itself. That is not one step, so the copy is kept if it fails.
fn overwrite(mut file: File, contents: &[u8], copy: NamedTempFile) -> Result<(), WriteError> {
    let Err(error) = file.write_all(contents).and_then(|()| file.set_len(contents.len() as u64)) else { return Ok(()) };
    let (_, kept) = copy.keep().map_err(|failure| failure.error)?;
    Err(io::Error::other(format!("{error}; its new contents are in `{}`", kept.display())).into())
}
