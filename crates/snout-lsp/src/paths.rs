//! Links on paths, the completion of paths, and the edits that keep them right when a file is moved.

mod moves;

use std::path::{Path, PathBuf};

pub(crate) use moves::follow_renames;
use snout_ide::LinkTarget;
use snout_syntax::TextSize;
use tower_lsp::lsp_types::*;

use crate::document::Document;
use crate::session::Session;

const MOST_ENTRIES: usize = 500;

/// A folder or glob leads to its first file.
fn file_of(document: &Document, target: &LinkTarget) -> Option<PathBuf> {
    let (written, moved_to) = match target {
        LinkTarget::Read(path) => return Some(path.to_path_buf()),
        LinkTarget::Written(written, moved_to) => (written, moved_to.as_deref()),
    };
    let found = document.context.locate(written, moved_to).ok()?;
    match found.iter().find(|path| path.is_file()) {
        Some(file) => Some(file.clone()),
        None => found.iter().find_map(|folder| first_file_in(folder)),
    }
}

/// Pig reads the files that are not hidden. See `hiddenFileFilter` in its class MapRedUtil.
fn first_file_in(folder: &Path) -> Option<PathBuf> {
    let entries = folder.read_dir().ok()?.flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.file_name()).collect();
    names.retain(|name| !name.to_string_lossy().starts_with(['.', '_']));
    names.sort();
    names.into_iter().map(|name| folder.join(name)).find(|path| path.is_file())
}

pub(crate) fn links(session: &mut Session, uri: &Url) -> Option<Vec<DocumentLink>> {
    let (session, document) = session.analysed(uri)?;
    let mut links = Vec::new();
    for link in snout_ide::links(document.analysis(), document.script.answers(&document.db)) {
        if let Some(file) = file_of(document, &link.target)
            && let Some(target) = session.uri_of(&file)
        {
            let range = document.lines.range(link.range);
            links.push(DocumentLink { range, target: Some(target), tooltip: None, data: None });
        }
    }
    Some(links)
}

pub(crate) fn definition(session: &Session, document: &Document, offset: TextSize) -> Option<GotoDefinitionResponse> {
    let link = snout_ide::link_at(document.analysis(), document.script.answers(&document.db), offset)?;
    let file = file_of(document, &link.target)?;
    Some(Location::new(session.uri_of(&file)?, Range::default()).into())
}

/// `None` where no path is being typed.
pub(crate) fn completion(document: &Document, offset: TextSize) -> Option<CompletionList> {
    let typed = snout_ide::typed_path(document.analysis(), offset)?;
    let entries = document.context.locate(&typed.pattern(), typed.moved_to.as_deref()).unwrap_or_default();
    let is_incomplete = entries.len() > MOST_ENTRIES;
    // The editor filters a complete list itself.
    let required_start = if is_incomplete { &document.lines.text()[typed.range] } else { "" };
    let mut items = Vec::new();
    for path in &entries {
        let is_folder = path.is_dir();
        let Some(name) = typed.offered_name(path, is_folder) else { continue };
        if !name.starts_with(required_start) {
            continue;
        }
        let kind = if is_folder { CompletionItemKind::FOLDER } else { CompletionItemKind::FILE };
        let edit = TextEdit::new(document.lines.range(typed.range), name.to_owned());
        items.push(CompletionItem {
            label: name.into(),
            kind: Some(kind),
            text_edit: Some(edit.into()),
            ..CompletionItem::default()
        });
        if items.len() == MOST_ENTRIES {
            break;
        }
    }
    Some(CompletionList { is_incomplete, items })
}
