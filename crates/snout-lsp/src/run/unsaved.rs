//! The files whose edits a run cannot use until they are saved.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use snout_project::Buffers;

use crate::document::Document;
use crate::session::Session;

pub(super) struct UnsavedFiles(BTreeSet<PathBuf>);

impl UnsavedFiles {
    /// An editor sends the server only scripts, so it names its other unsaved files in `named`.
    pub(super) fn new(session: &Session, named: &[PathBuf]) -> UnsavedFiles {
        let mut files = BTreeSet::from_iter(named.iter().cloned());
        for document in session.documents() {
            // An undo, or a reload after a change on disk, is an edit that leaves nothing to save.
            if document.is_file && !session.is_saved(document) && document.differs_from_disk() {
                files.insert(document.context.script.to_path_buf());
            }
        }
        UnsavedFiles(files)
    }

    /// What must be saved before a live run may start the script's own code, if anything.
    pub(super) fn to_save_for(&self, document: &Document) -> Option<String> {
        if !document.is_file {
            return Some("the script".into());
        }
        let mut names = Vec::new();
        for path in [&document.context.script].into_iter().chain(&document.reads) {
            if self.0.contains(&**path) {
                names.push(file_name(path));
            }
        }
        (!names.is_empty()).then(|| names.join(" and "))
    }

    /// Whether a run reads an older text of this file than the editor shows. Only a source is read from a buffer.
    pub(super) fn is_ignored(&self, path: &Path, is_source: bool, buffers: &Buffers) -> bool {
        self.0.contains(path) && !(is_source && buffers.contains_key(path))
    }
}

pub(super) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}
