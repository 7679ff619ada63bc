//! Links on paths, and their completion.

use std::path::{Path, PathBuf};

use snout_analysis::{Database, Script, analyze};
use snout_ide::{Link, LinkTarget};
use snout_syntax::TextSize;
use tower_lsp::lsp_types::*;

use crate::document::Document;
use crate::navigation::{all_scripts, analysed_apart, ranges_in};
use crate::session::Session;

const MOST_ENTRIES: usize = 500;

fn links_in(db: &Database, script: Script) -> Vec<Link> {
    snout_ide::links(analyze(db, script), script.answers(db))
}

/// A folder or glob leads to its first file.
fn file_of(document: &Document, target: &LinkTarget) -> Option<PathBuf> {
    let (written, moved_to) = match target {
        LinkTarget::Read(path) => return Some(path.to_path_buf()),
        LinkTarget::Written(written, moved_to) => (written, moved_to.as_deref()),
    };
    let first = |path: &str| document.context.locate(path, moved_to).ok()?.into_iter().find(|path| path.is_file());
    first(written).or_else(|| first(&format!("{written}/[^._]*")).filter(|_| !written.is_empty()))
}

pub(crate) fn links(session: &mut Session, uri: &Url) -> Option<Vec<DocumentLink>> {
    let (session, document) = session.analysed(uri)?;
    let links = links_in(&document.db, document.script).into_iter().filter_map(|link| {
        let target = session.uri_of(&file_of(document, &link.target)?)?;
        Some(DocumentLink { range: document.lines.range(link.range), target: Some(target), tooltip: None, data: None })
    });
    Some(links.collect())
}

fn link_at(document: &Document, offset: TextSize) -> Option<Link> {
    links_in(&document.db, document.script).into_iter().find(|link| link.range.contains_inclusive(offset))
}

pub(crate) fn definition(session: &mut Session, at: &TextDocumentPositionParams) -> Option<GotoDefinitionResponse> {
    let (session, document) = session.analysed(&at.text_document.uri)?;
    let file = file_of(document, &link_at(document, document.lines.offset(at.position))?.target)?;
    Some(Location::new(session.uri_of(&file)?, Range::default()).into())
}

/// Where any script imports or runs the file that is named at a place.
pub(crate) fn references(session: &Session, document: &Document, offset: TextSize) -> Option<Vec<Location>> {
    let target = link_at(document, offset)?.target;
    let LinkTarget::Read(file) = &target else { return None };
    let name = file.file_name()?.to_str()?;
    let mut found = Vec::new();
    for (path, text) in all_scripts(session).filter(|(_, text)| text.contains(name)) {
        let (uri, range) = (session.uri_of(&path)?, ranges_in(session, &text));
        let (db, script) = analysed_apart(session, &path, text);
        let own = links_in(&db, script).into_iter().filter(|link| link.target == target);
        found.extend(own.map(|link| Location::new(uri.clone(), range(link.range))));
    }
    Some(found)
}

/// `None` where no path is being typed.
pub(crate) fn completion(document: &Document, offset: TextSize) -> Option<CompletionList> {
    let typed = snout_ide::typed_path(document.analysis(), offset)?;
    let entries = document.context.locate(&format!("{}*", typed.folder), typed.moved_to.as_deref()).unwrap_or_default();
    let (start, is_incomplete) = (&document.lines.text()[typed.range], entries.len() > MOST_ENTRIES);
    let fits = |path: &Path| {
        let extension = path.extension().unwrap_or_default();
        typed.extensions.is_empty() || typed.extensions.iter().any(|known| extension.eq_ignore_ascii_case(known))
    };
    let items = entries.iter().filter_map(|path| {
        let name = path.file_name()?.to_str().filter(|name| !name.starts_with('.'))?;
        // Pig would read these as a glob, a list, a parameter or the end of the string.
        if name.contains(['\'', '\\', '$', '*', '?', '[', '{', ',', '\n', '\r'])
            || is_incomplete && !name.starts_with(start)
        {
            return None;
        }
        let kind =
            if path.is_dir() { CompletionItemKind::FOLDER } else { fits(path).then_some(CompletionItemKind::FILE)? };
        let edit = TextEdit::new(document.lines.range(typed.range), name.to_owned());
        Some(CompletionItem {
            label: name.into(),
            kind: Some(kind),
            text_edit: Some(edit.into()),
            ..CompletionItem::default()
        })
    });
    Some(CompletionList { is_incomplete, items: items.take(MOST_ENTRIES).collect() })
}
