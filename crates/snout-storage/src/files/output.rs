//! The folder that a STORE writes.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Component, Path, PathBuf};

use snout_functions::properties::{PIG_CODEC, PIG_COMPRESS, Properties};
use snout_paths::PathMap;

use super::guard::{Overwrite, SUCCESS, is_part_name};
use super::staging::Staging;
use super::{Compression, FileError, FileSystem};
use crate::{Folder, PartFile};

/// An output that nobody sees until it is committed. Dropping it leaves no trace.
#[derive(Debug)]
pub struct Output {
    files: FileSystem,
    path: PathBuf,
    /// Where `path` leads. A link to an output stays a link.
    resolved: PathBuf,
    overwrite: Overwrite,
    staging: Staging,
}

impl FileSystem {
    /// Refuses what [`FileSystem::output`] would refuse, without writing, and gives the output's resolved path.
    pub fn check_output(&self, path: &str, folder: Option<&Path>, overwrite: Overwrite) -> Result<PathBuf, FileError> {
        let target = self.target(path, folder)?;
        let resolved = self.resolve(&target);
        if !self.exists(&target) {
            return Ok(resolved);
        }
        // This comes first so that `Exists`, which leads to advice to overwrite, is left for what may be overwritten.
        self.guard_output(path, &resolved, overwrite)?;
        if overwrite == Overwrite::AsScriptAsks && self.mapped_root(path, folder).is_some() {
            self.guard_sample(&resolved)?;
        }
        if overwrite == Overwrite::Never {
            self.guard(&resolved).map_err(|error| error.into_irreplaceable(path))?;
            return Err(FileError::Exists(path.to_owned()));
        }
        self.guard(&resolved)?;
        Ok(resolved)
    }

    /// Begins the output of a STORE. One that exists is refused, or with `overwrite` replaced at the commit.
    pub fn output(&self, path: &str, folder: Option<&Path>, overwrite: Overwrite) -> Result<Output, FileError> {
        let resolved = self.check_output(path, folder, overwrite)?;
        let path = self.target(path, folder)?;
        let staging = self.stage(&resolved)?;
        fs::create_dir(staging.path()).map_err(FileError::at(&path))?;
        Ok(Output { files: self.clone(), path, resolved, overwrite, staging })
    }
}

impl Output {
    /// Where it will appear.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Refuses a codec that the properties ask text to be compressed with, unless snout has it.
    pub fn require_text_codec(properties: &Properties) -> Result<(), FileError> {
        match properties.output_codec() {
            Some(codec) if Compression::of_codec(codec).is_none() => {
                Err(FileError::Unsupported(format!("snout cannot compress text with {codec}")))
            }
            None if properties.get(PIG_COMPRESS) == Some("true") => {
                Err(FileError::Invalid(format!("{PIG_COMPRESS} is set, but {PIG_CODEC} is not")))
            }
            _ => Ok(()),
        }
    }

    /// What a property asks text to be compressed with.
    pub(crate) fn requested_compression(&self) -> Option<Compression> {
        Compression::of_codec(self.properties().output_codec()?)
    }

    /// The folder that is written until the commit, for a storer that writes its files itself.
    pub fn staging_path(&self) -> PathBuf {
        self.staging.path()
    }

    /// What PigStorage compresses with, which a property or the folder's own ending chooses.
    pub fn compression(&self) -> Option<Compression> {
        let by_ending = match Compression::of(&self.path) {
            known @ Some(Compression::Gzip | Compression::Bzip2) => known,
            _ => None,
        };
        self.requested_compression().or(by_ending)
    }

    /// Pig's name for the first part file, which depends on whether the job that writes it has a reduce phase.
    pub fn part_name(reduces: bool) -> &'static str {
        if reduces { "part-r-00000" } else { "part-m-00000" }
    }

    /// Deletes the part files of an output that got no rows, if the job's properties ask for that.
    pub fn drop_empty_parts(&self) -> Result<(), FileError> {
        if self.properties().omits_empty_parts() {
            for part in self.parts().map_err(FileError::at(&self.path))? {
                fs::remove_file(part).map_err(FileError::at(&self.path))?;
            }
        }
        Ok(())
    }

    fn parts(&self) -> io::Result<Vec<PathBuf>> {
        let mut parts = Vec::new();
        for entry in fs::read_dir(self.staging.path())? {
            let entry = entry?;
            if is_part_name(&entry.file_name().to_string_lossy()) && entry.file_type()?.is_file() {
                parts.push(entry.path());
            }
        }
        Ok(parts)
    }

    /// Adds `_SUCCESS` and makes the folder appear. Its files must have been finished.
    pub fn commit(self) -> Result<(), FileError> {
        Output::commit_together(vec![((), self)]).map_err(|((), error)| error)
    }

    /// Commits the outputs of one job. One whose path lies inside another's appears together with that other.
    ///
    /// An error comes with the label of the output that it is about.
    pub fn commit_together<L>(mut outputs: Vec<(L, Output)>) -> Result<(), (L, FileError)> {
        // A folder sorts before all that is in it, so each output is taken before those around it.
        outputs.sort_by(|(_, one), (_, other)| one.resolved.cmp(&other.resolved));
        let mut indexes = PathMap::default();
        for (index, (_, output)) in outputs.iter().enumerate() {
            indexes.insert(output.resolved.clone(), index);
        }
        let mut outermost = Vec::new();
        while let Some((label, output)) = outputs.pop() {
            if let Err(error) = output.finish() {
                return Err((label, error));
            }
            match output.resolved.parent().and_then(|parent| indexes.holding(parent)) {
                Some((_, &around)) => output.move_into(&outputs[around].1).map_err(|error| (label, error))?,
                None => outermost.push((label, output)),
            }
        }
        for (label, output) in outermost {
            output.files.install(output.staging, &output.resolved).map_err(|error| (label, error))?;
        }
        Ok(())
    }

    /// Gives the folder its last files, and makes sure that nothing has taken its place while the job ran.
    fn finish(&self) -> Result<(), FileError> {
        self.name_parts().map_err(FileError::at(&self.path))?;
        if self.properties().marks_success() {
            File::create(self.staging.path().join(SUCCESS)).map_err(FileError::at(&self.path))?;
        }
        #[cfg(unix)]
        if let Some(umask) = self.properties().umask() {
            restrict(&self.staging.path(), umask).map_err(FileError::at(&self.path))?;
        }
        let shown = self.path.display().to_string();
        if self.files.exists(&self.resolved) && self.overwrite == Overwrite::Never {
            return Err(FileError::Exists(shown));
        }
        self.files.guard_output(&shown, &self.resolved, self.overwrite)
    }

    /// Gives the part files the name that the job's properties ask for. See the conformance case
    /// contracts/output-basename-property.
    fn name_parts(&self) -> io::Result<()> {
        let Some(base) = self.properties().output_base_name() else { return Ok(()) };
        for part in self.parts()? {
            let name = part.file_name().unwrap_or_default().to_string_lossy().replacen("part", base, 1);
            fs::rename(&part, part.with_file_name(name))?;
        }
        Ok(())
    }

    fn move_into(self, around: &Output) -> Result<(), FileError> {
        let inner_path = self.resolved.strip_prefix(&around.resolved).unwrap_or(&self.resolved);
        let staged = around.staging.path().join(inner_path);
        if staged.exists() {
            let (path, around) = (self.path.display(), around.path.display());
            return Err(FileError::Invalid(format!("`{path}` is also written by the STORE into `{around}`")));
        }
        fs::create_dir_all(staged.parent().unwrap_or(&staged)).map_err(FileError::at(&self.path))?;
        fs::rename(self.staging.path(), staged).map_err(FileError::at(&self.path))
    }
}

/// Takes permissions away from a folder and all that is in it.
#[cfg(unix)]
fn restrict(path: &Path, umask: u32) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let metadata = path.metadata()?;
    if metadata.is_dir() {
        for entry in fs::read_dir(path)? {
            restrict(&entry?.path(), umask)?;
        }
    }
    fs::set_permissions(path, fs::Permissions::from_mode(metadata.permissions().mode() & !umask))
}

/// What a [`Folder`] knows of the job that writes it.
pub trait JobProperties {
    fn properties(&self) -> &Properties;
}

impl JobProperties for Output {
    fn properties(&self) -> &Properties {
        self.files.properties()
    }
}

impl Folder for Output {
    fn create(&mut self, name: &str) -> io::Result<Box<dyn PartFile>> {
        if !Path::new(name).components().all(|component| matches!(component, Component::Normal(_))) {
            return Err(io::Error::other(format!("`{name}` is not a path inside the output folder")));
        }
        let file = Appender { staged: self.staging.path().join(name), shown: self.path.join(name) };
        file.create().map_err(|error| file.failed(error))?;
        let compression = Compression::of(&file.staged);
        let file = Box::new(BufWriter::with_capacity(1 << 16, file));
        match compression {
            Some(compression) => compression.encoder(file),
            None => Ok(file),
        }
    }
}

/// A file that is open only during a write, since MultiStorage may write more files than a process may hold open.
struct Appender {
    staged: PathBuf,
    shown: PathBuf,
}

impl Appender {
    fn create(&self) -> io::Result<()> {
        if let Some(parent) = self.staged.parent() {
            fs::create_dir_all(parent)?;
        }
        File::create_new(&self.staged)?;
        Ok(())
    }
    fn failed(&self, error: io::Error) -> io::Error {
        io::Error::new(error.kind(), format!("cannot write {}: {error}", self.shown.display()))
    }
}

impl Write for Appender {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = File::options().append(true).open(&self.staged).and_then(|mut file| file.write(bytes));
        written.map_err(|error| self.failed(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl PartFile for BufWriter<Appender> {
    fn finish(mut self: Box<Self>) -> io::Result<()> {
        self.flush()
    }
}
