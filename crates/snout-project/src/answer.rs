//! Answers one need from the disk and the editor's buffers.

use std::path::{Path, PathBuf};

use snout_analysis::{Answer, FileRole, Need, SourceFile};
use snout_storage::{FileError, FileSystem, stored_schema};

use crate::user_code::{data_stamp, read_class, read_resource};
use crate::{Buffers, Context, ReadError, absolute, read_exactly, read_text, shell};

impl Context {
    /// Runs none of the user's code without trust, and does not touch the database.
    pub fn answer(&self, need: &Need, buffers: &Buffers) -> Answer {
        let views: Vec<_> = self.data_folders().map(|folder| self.files(folder)).collect();
        self.answer_among(&views, need, buffers)
    }

    /// The real files, as a Pig that is started in this folder sees them.
    pub fn files(&self, working_folder: &Path) -> FileSystem {
        FileSystem::real(working_folder).with_mappings(self.mappings.clone())
    }

    /// Data is looked for in each of the `views`, until one has it.
    pub fn answer_among(&self, views: &[FileSystem], need: &Need, buffers: &Buffers) -> Answer {
        match need {
            Need::File { role, path, from, folder, search_path } => {
                let folders = self.search_folders(*role, path, from, folder.as_deref(), search_path.as_deref());
                let found = folders.iter().map(|folder| match self.files(folder).source(path, None) {
                    Ok(path) => read(path, buffers),
                    Err(error) => answer_for(error),
                });
                first_present(found)
            }
            Need::Command(line) if self.trust => shell::backtick(line, &self.working_folder, &Default::default()),
            Need::Computed { code, question } if self.trust => {
                Answer::Computed(self.ask_host(code, question, views, Default::default()))
            }
            Need::Command(_) | Need::Computed { .. } => Answer::Withheld,
            Need::StoredSchema { path, loader, folder } => {
                let found = views.iter().map(|files| stored_schema(files, path, folder.as_deref(), loader));
                first_present(found.map(|schema| schema.map_or_else(answer_for, Answer::Schema)))
            }
            Need::FirstLines { path, folder } => first_present(views.iter().map(|files| {
                snout_storage::first_lines(files, path, folder.as_deref())
                    .map_or_else(answer_for, |text| Answer::Output(text.into()))
            })),
            Need::Presence { path, folder } => match self.locate(path, folder.as_deref()) {
                Ok(found) if matches!(&found[..], [only] if only.is_dir()) => Answer::Folder,
                Ok(_) => Answer::Present,
                Err(answer) => answer,
            },
            Need::Resource { name, jars } => read_resource(name, jars),
            Need::Encoding(path) => match read_exactly(path) {
                Ok(_) => Answer::Present,
                Err(error) => Answer::Failed(format!("it {error}").into()),
            },
            Need::Jars { path, folder } => self.registered_jars(path, folder.as_deref()),
            Need::ClassPath => self.class_path_jars(),
            Need::Class { name, jars } => read_class(name, jars),
            Need::Functions { path, language, folder } => {
                self.script_functions(path, *language, folder.as_deref(), buffers)
            }
            Need::Stamp { path, folder } => {
                first_present(views.iter().map(|files| data_stamp(files, path, folder.as_deref())))
            }
        }
    }

    /// Where Pig looks for a file, in its order, and then where it might have been started instead.
    fn search_folders(
        &self,
        role: FileRole,
        path: &str,
        from: &Path,
        moved_to: Option<&Path>,
        search_path: Option<&str>,
    ) -> Vec<PathBuf> {
        let start = &self.working_folder;
        let mut folders = if role == FileRole::Script { vec![] } else { vec![start.clone()] };
        // Pig does not search for a path that says where it begins.
        if role == FileRole::Import && !path.starts_with("./") && !path.starts_with("../") {
            folders.extend(search_path.into_iter().flat_map(|list| list.split(',')).map(|folder| start.join(folder)));
            folders.extend(self.import_paths.iter().cloned());
        }
        folders.push(moved_to.map_or_else(|| start.clone(), |folder| start.join(folder)));
        folders.extend(self.guessed_folders(from).map(Path::to_owned));
        folders.dedup();
        folders
    }
}

fn first_present(mut answers: impl Iterator<Item = Answer>) -> Answer {
    answers.find(|answer| *answer != Answer::Absent).unwrap_or(Answer::Absent)
}

pub(crate) fn read(path: PathBuf, buffers: &Buffers) -> Answer {
    let path = absolute(&path);
    match buffers.get(&*path).map_or_else(|| read_text(&path), |text| Ok(text.clone())) {
        Ok(text) => Answer::File(SourceFile { path: path.into(), text }),
        Err(ReadError::Absent) => Answer::Absent,
        Err(error) => Answer::Failed(format!("it {error}").into()),
    }
}

pub(crate) fn answer_for(error: FileError) -> Answer {
    match error {
        absent if absent.is_absent() => Answer::Absent,
        FileError::Remote(_) | FileError::Unsupported(_) => Answer::Withheld,
        other => Answer::Failed(other.to_string().into()),
    }
}
