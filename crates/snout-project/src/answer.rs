//! Answers one need from the disk and the editor's buffers.

use std::path::{Path, PathBuf};

use snout_analysis::{Answer, FileRole, Need, SourceFile};
use snout_storage::{FileError, FileSystem, first_lines, stored_schema};

use crate::user_code::{data_stamp, read_class, read_resource};
use crate::{Buffers, Context, ReadError, absolute, buffer_or, read_exactly, read_text, shell};

impl Context {
    /// This runs none of the user's code without trust, and does not touch the database.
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
            Need::File { role: FileRole::Import | FileRole::Script, path, .. }
                if let Some(file) = self.launcher_file(path) =>
            {
                read(file, buffers)
            }
            Need::File { role, path, from, folder, search_path } => {
                let folders = self.search_folders(*role, path, from, folder.as_deref(), search_path.as_deref());
                first_present(folders, |folder| match self.files(&folder).source(path, None) {
                    Ok(path) => read(path, buffers),
                    Err(error) => answer_for(error),
                })
            }
            Need::Command(line) if self.trust => shell::backtick(line, &self.working_folder, &Default::default()),
            Need::Computed { code, question } if self.trust => {
                Answer::Computed(self.ask_host(code, question, views, Default::default()))
            }
            Need::Command(_) | Need::Computed { .. } => Answer::Withheld,
            Need::StoredSchema { path, loader, folder } => {
                first_present(views, |files| match stored_schema(files, path, folder.as_deref(), loader) {
                    Ok(schema) => Answer::Schema(schema),
                    Err(error) => answer_for(error),
                })
            }
            Need::FirstLines { path, folder } => {
                first_present(views, |files| match first_lines(files, path, folder.as_deref()) {
                    Ok(text) => Answer::Output(text.into()),
                    Err(error) => answer_for(error),
                })
            }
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
            Need::Stamp { path, folder } => first_present(views, |files| data_stamp(files, path, folder.as_deref())),
        }
    }

    /// Where Pig looks for a file, in its order, and then where it might have been started instead.
    pub(crate) fn search_folders(
        &self,
        role: FileRole,
        path: &str,
        from: &Path,
        moved_to: Option<&Path>,
        search_path: Option<&str>,
    ) -> Vec<PathBuf> {
        let start = &self.working_folder;
        let mut folders = if role == FileRole::Script { vec![] } else { vec![start.clone()] };
        // Pig does not search for a path that starts with `./` or `../`. See its QueryParserUtils.
        if role == FileRole::Import && !path.starts_with("./") && !path.starts_with("../") {
            if let Some(list) = search_path {
                folders.extend(list.split(',').map(|folder| start.join(folder)));
            }
            folders.extend(self.import_paths.iter().cloned());
        }
        folders.push(match moved_to {
            Some(folder) => start.join(folder),
            None => start.clone(),
        });
        folders.extend(self.guessed_folders(from).into_iter().map(Path::to_owned));
        folders.dedup();
        folders
    }
}

/// Looks in each candidate in turn, and returns the first answer that is not [`Answer::Absent`].
pub(crate) fn first_present<T>(candidates: impl IntoIterator<Item = T>, look: impl Fn(T) -> Answer) -> Answer {
    for candidate in candidates {
        let answer = look(candidate);
        if answer != Answer::Absent {
            return answer;
        }
    }
    Answer::Absent
}

pub(crate) fn read(path: PathBuf, buffers: &Buffers) -> Answer {
    let path = absolute(&path);
    match buffer_or(buffers, &path, read_text) {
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
