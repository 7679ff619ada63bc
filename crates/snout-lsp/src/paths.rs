//! Links on paths, the completion of paths, and the edits that keep them right when a file is renamed.

use std::path::{Path, PathBuf};

use snout_ide::LinkTarget;
use snout_syntax::TextSize;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;

use crate::document::Document;
use crate::navigation::Locator;
use crate::profile::local_path;
use crate::session::Session;
use crate::survey::{Survey, crashed};

const MOST_ENTRIES: usize = 500;

/// A folder or glob leads to its first file.
fn file_of(document: &Document, target: &LinkTarget) -> Option<PathBuf> {
    let (written, moved_to) = match target {
        LinkTarget::Read(path) => return Some(path.to_path_buf()),
        LinkTarget::Written(written, moved_to) => (written, moved_to.as_deref()),
    };
    for pattern in snout_ide::file_patterns(written) {
        for path in document.context.locate(&pattern, moved_to).unwrap_or_default() {
            if path.is_file() {
                return Some(path);
            }
        }
    }
    None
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

/// The edits after which all scripts import and run the same files, once some files or folders are renamed.
pub(crate) fn follow_renames(session: &Session, renames: &[FileRename]) -> Result<Option<WorkspaceEdit>> {
    let mut moves = Vec::new();
    for rename in renames {
        moves.extend(path_of(&rename.old_uri).zip(path_of(&rename.new_uri)));
    }
    let edits = snout_ide::edits_after_moves(&moves, &Survey::new(session)).map_err(crashed)?;
    if edits.is_empty() {
        return Ok(None);
    }
    Ok(Some(Locator { session, asked: None }.workspace_edit(edits)))
}

fn path_of(uri: &str) -> Option<PathBuf> {
    local_path(&Url::parse(uri).ok()?)
}

/// `None` where no path is being typed.
pub(crate) fn completion(document: &Document, offset: TextSize) -> Option<CompletionList> {
    let typed = snout_ide::typed_path(document.analysis(), offset)?;
    let entries = document.context.locate(&format!("{}*", typed.folder), typed.moved_to.as_deref()).unwrap_or_default();
    let is_incomplete = entries.len() > MOST_ENTRIES;
    // The editor filters a complete list itself.
    let required_start = if is_incomplete { &document.lines.text()[typed.range] } else { "" };
    let mut items = Vec::new();
    for path in &entries {
        let Some(name) = path.file_name().unwrap_or_default().to_str() else { continue };
        if name.is_empty() || name.starts_with('.') {
            continue;
        }
        if !snout_ide::is_plain_in_path(name) || !name.starts_with(required_start) {
            continue;
        }
        let Some(kind) = entry_kind(path, typed.extensions) else { continue };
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

/// `None` for a file with the wrong extension.
fn entry_kind(path: &Path, extensions: &[&str]) -> Option<CompletionItemKind> {
    if path.is_dir() {
        return Some(CompletionItemKind::FOLDER);
    }
    let extension = path.extension().unwrap_or_default();
    let fits = extensions.is_empty() || extensions.iter().any(|known| extension.eq_ignore_ascii_case(known));
    fits.then_some(CompletionItemKind::FILE)
}
