//! Files that a function or command expects in its working folder, where Hadoop would have put them.

use std::io;
use std::path::{Path, PathBuf};

use crate::{Error, Setup};

/// A file and the name by which it is expected, from `path#name` or a plain path.
pub(crate) fn wanted(setup: &Setup, written: &str) -> Result<(PathBuf, PathBuf), Error> {
    let (path, name) = written.rsplit_once('#').unwrap_or((written, written));
    let file = setup.local(path);
    match Path::new(name).file_name() {
        Some(name) if file.exists() => Ok((file, name.into())),
        _ if path.contains("://") && !path.starts_with("file:") => {
            Err(Error::unavailable(format!("it needs `{path}`, which is not on this machine")))
        }
        _ => Err(Error::failed(format!("it needs the file `{path}`, which does not exist"))),
    }
}

pub(crate) fn create(file: &Path, at: &Path) -> Result<(), Error> {
    symlink(file, at).map_err(|error| Error::failed(format!("cannot link `{}`: {error}", at.display())))
}

#[cfg(unix)]
fn symlink(file: &Path, at: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(file, at)
}

/// Symbolic links need a privilege here.
#[cfg(not(unix))]
fn symlink(file: &Path, at: &Path) -> io::Result<()> {
    if !file.is_dir() {
        return std::fs::hard_link(file, at).or_else(|_| std::fs::copy(file, at).map(drop));
    }
    std::fs::create_dir(at)?;
    std::fs::read_dir(file)?.flatten().try_for_each(|entry| symlink(&entry.path(), &at.join(entry.file_name())))
}

/// Links in the working folder, which are removed again.
#[derive(Default)]
pub(crate) struct Links(Vec<PathBuf>);

impl Links {
    /// What already has the name is left as it is, as Hadoop leaves it.
    pub(crate) fn add(&mut self, setup: &Setup, written: &str) -> Result<(), Error> {
        let (file, name) = wanted(setup, written)?;
        let at = setup.working_folder.join(name);
        if at.symlink_metadata().is_err() {
            create(&file, &at)?;
            self.0.push(at);
        }
        Ok(())
    }
}

impl Drop for Links {
    fn drop(&mut self) {
        self.0.iter().for_each(|link| _ = std::fs::remove_file(link));
    }
}
