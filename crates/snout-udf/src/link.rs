//! Files that a function or command expects in its working folder, where Hadoop would have put them.

use std::path::{Path, PathBuf};

use crate::{Error, Setup, system};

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
    system::link(file, at).map_err(|error| Error::failed(format!("cannot link `{}`: {error}", at.display())))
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
        self.0.iter().for_each(|link| _ = system::unlink(link));
    }
}
