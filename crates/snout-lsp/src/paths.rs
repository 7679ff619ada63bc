//! Links on paths, their completion, and the edits that keep them true when a file is renamed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use snout_analysis::{Database, Script, analyze};
use snout_ide::{Link, LinkTarget};
use snout_syntax::TextSize;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;

use crate::document::Document;
use crate::lines::ranges_in;
use crate::profile::local_path;
use crate::session::Session;
use crate::survey::Survey;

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
pub(crate) fn references(session: &Session, document: &Document, offset: TextSize) -> Result<Option<Vec<Location>>> {
    let Some(Link { target: LinkTarget::Read(file), .. }) = link_at(document, offset) else { return Ok(None) };
    let found = readers(session, &[&file], |target, _| (*target == *file).then_some(()))?;
    Ok(Some(found.into_iter().map(|(location, ())| location).collect()))
}

/// The edits after which all scripts import and run the same files, once some files or folders are renamed.
pub(crate) fn follow_renames(session: &Session, renames: &[FileRename]) -> Result<Option<WorkspaceEdit>> {
    let path = |uri: &str| local_path(&Url::parse(uri).ok()?);
    let moves: Vec<_> = renames.iter().filter_map(|rename| path(&rename.old_uri).zip(path(&rename.new_uri))).collect();
    let moved: Vec<&Path> = moves.iter().map(|(old, _)| &**old).collect();
    let respelt = |target: &Path, written: &str| {
        moves.iter().find_map(|(old, new)| snout_ide::path_after_move(written, target, old, new))
    };
    let mut changes: HashMap<Url, Vec<TextEdit>> = HashMap::new();
    for (Location { uri, range }, text) in readers(session, &moved, respelt)? {
        changes.entry(uri).or_default().push(TextEdit::new(range, text));
    }
    Ok((!changes.is_empty()).then(|| WorkspaceEdit::new(changes)))
}

/// The paths of files that are read, in the scripts that have the name of any of `named` in their text. `pick` is
/// given each one's file and spelling.
fn readers<T: Send>(
    session: &Session,
    named: &[&Path],
    pick: impl Fn(&Path, &str) -> Option<T> + Sync,
) -> Result<Vec<(Location, T)>> {
    let names: Vec<&str> = named.iter().filter_map(|path| path.file_name()?.to_str()).collect();
    let encoding = session.profile.encoding;
    let found = Survey::new(session).all(|mut other| {
        let script = names.iter().any(|name| other.text.contains(name)).then(|| other.skimmed())?;
        let range = ranges_in(&other.text, encoding);
        let picked = links_in(other.db, script).into_iter().filter_map(|link| match link.target {
            LinkTarget::Read(file) => Some((range(link.range), pick(&file, &other.text[link.range])?)),
            LinkTarget::Written(..) => None,
        });
        Some((other.context.script, picked.collect::<Vec<_>>()))
    })?;
    let in_scripts = found.into_iter().filter_map(|(path, picked)| Some((session.uri_of(&path)?, picked)));
    let located = in_scripts.flat_map(|(uri, picked)| {
        picked.into_iter().map(move |(range, value)| (Location::new(uri.clone(), range), value))
    });
    Ok(located.collect())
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
        if !snout_ide::is_plain_in_path(name) || is_incomplete && !name.starts_with(start) {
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
