//! A hidden folder in which an output grows until one rename puts it in its place.

use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::{Builder, TempDir};

pub(super) const PREFIX: &str = ".snout-staging-";

/// A temporary folder that no other user can look into.
pub fn private_temp_dir(prefix: &str) -> io::Result<TempDir> {
    private(prefix).tempdir()
}

/// As [`private_temp_dir`], but in a given folder.
pub fn private_temp_dir_in(prefix: &str, parent: &Path) -> io::Result<TempDir> {
    private(prefix).tempdir_in(parent)
}

fn private(prefix: &str) -> Builder<'_, 'static> {
    let mut builder = Builder::new();
    builder.prefix(prefix);
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder
}

/// It is deleted when dropped. One that a killed run left is deleted by the next run that writes beside it.
#[derive(Debug)]
pub(crate) struct Staging {
    /// Tells other runs that the folder is in use. It is closed first, since Windows cannot delete an open file.
    _lock: File,
    folder: TempDir,
}

impl Staging {
    pub(super) fn new(parent: &Path) -> io::Result<Staging> {
        sweep(parent);
        let folder = private_temp_dir_in(PREFIX, parent)?;
        let unlocked = folder.path().join("unlocked");
        let lock = File::create(&unlocked)?;
        // Where the file system has no locks the file keeps its first name, and the folder is never swept.
        if lock.try_lock().is_ok() {
            fs::rename(&unlocked, folder.path().join("lock"))?;
        }
        Ok(Staging { _lock: lock, folder })
    }

    /// Where the new file or folder is to be made.
    pub(crate) fn path(&self) -> PathBuf {
        self.folder.path().join("new")
    }

    /// Puts it in the place of `target`. What was there is kept if that fails.
    pub(super) fn replace(mut self, target: &Path) -> io::Result<()> {
        let old = self.folder.path().join("old");
        let Ok(replaced) = target.symlink_metadata() else { return fs::rename(self.path(), target) };
        if replaced.file_type() == self.path().symlink_metadata()?.file_type() {
            inherit_access(&self.path(), &replaced)?;
        }
        fs::rename(target, &old)?;
        let renamed = fs::rename(self.path(), target);
        if renamed.is_err() && fs::rename(&old, target).is_err() {
            // The staging folder now holds the only copy of the old contents.
            self.folder.disable_cleanup(true);
        }
        renamed
    }

    /// Moves it to a lasting place beside the staging folder.
    pub(super) fn keep(self) -> io::Result<PathBuf> {
        let kept = TempDir::new_in(self.folder.path().parent().unwrap_or(self.folder.path()))?.keep().join("kept");
        fs::rename(self.path(), &kept)?;
        Ok(kept)
    }
}

/// Replacing a file or folder must not open it to more people.
fn inherit_access(new: &Path, old: &Metadata) -> io::Result<()> {
    let mut permissions = old.permissions();
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
        const GROUP_ACCESS: u32 = 0o070;
        if chown(new, None, Some(old.gid())).is_err() {
            permissions.set_mode(permissions.mode() & !GROUP_ACCESS);
        }
        // Only root may give a file away. Anyone else has written these rows, and may well own them.
        _ = chown(new, Some(old.uid()), None);
    }
    fs::set_permissions(new, permissions)
}

/// Deletes the staging folders that killed runs have left in a folder.
fn sweep(parent: &Path) {
    let Ok(entries) = fs::read_dir(parent) else { return };
    for entry in entries.flatten() {
        if !entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes()) {
            continue;
        }
        let folder = entry.path();
        let lock = folder.join("lock");
        let is_abandoned = lock.is_file() && File::open(lock).is_ok_and(|lock| lock.try_lock().is_ok());
        // A run that was killed between its two renames left the only copy of the old output here.
        let holds_old_output = folder.join("old").exists() && folder.join("new").exists();
        if is_abandoned && !holds_old_output {
            tracing::info!("deleting a staging folder that a killed run left");
            _ = fs::remove_dir_all(folder);
        }
    }
}
