//! Answers one need from the disk and the editor's buffers.

use std::path::{Path, PathBuf};

use snout_analysis::{Answer, FileRole, Need, SourceFile};

use crate::{Buffers, Context, ReadError, absolute, read_source, shell};

impl Context {
    /// Runs none of the user's code without trust, and does not touch the database.
    pub fn answer(&self, need: &Need, buffers: &Buffers) -> Answer {
        match need {
            Need::File { role, path, from, folder, search_path } => {
                self.find_file(*role, path, from, folder.as_deref(), search_path.as_deref(), buffers)
            }
            Need::Command(line) if self.trust => shell::backtick(line, &self.working_folder),
            Need::Command(_) | Need::StoredSchema { .. } => Answer::Withheld,
            Need::Presence { path, .. } => {
                let mut folders = std::iter::once(&*self.working_folder).chain(self.guessed_folders(&self.script));
                if folders.any(|folder| folder.join(path).exists()) { Answer::Present } else { Answer::Absent }
            }
        }
    }

    fn find_file(
        &self,
        role: FileRole,
        path: &str,
        from: &Path,
        _moved_to: Option<&Path>,
        search_path: Option<&str>,
        buffers: &Buffers,
    ) -> Answer {
        if path.contains("://") {
            return Answer::Withheld;
        }
        let mut folders = vec![self.working_folder.clone()];
        // Pig does not search for a path that says where it begins.
        if role == FileRole::Import && !path.starts_with("./") && !path.starts_with("../") {
            let searched = search_path.into_iter().flat_map(|list| list.split(','));
            folders.extend(searched.map(|folder| self.working_folder.join(folder)));
            folders.extend(self.import_paths.iter().cloned());
        }
        folders.extend(self.guessed_folders(from).map(Path::to_owned));
        folders.iter().find_map(|folder| read(folder.join(path), buffers)).unwrap_or(Answer::Absent)
    }
}

/// `None` where nothing is there.
fn read(path: PathBuf, buffers: &Buffers) -> Option<Answer> {
    let name = absolute(&path);
    match buffers.get(&*name).map_or_else(|| read_source(&path), |text| Ok(text.clone())) {
        Ok(text) => Some(Answer::File(SourceFile { path: name.into(), text })),
        Err(ReadError::Absent) => None,
        Err(error) => Some(Answer::Failed(format!("it {error}").into())),
    }
}
