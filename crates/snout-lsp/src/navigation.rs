//! Definitions, references and rename, in the protocol's types.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use snout_analysis::{Database, Script, SourceFile};
use snout_ide::{FileEdits, FileRanges, Refusal, RenameError};
use snout_project::{absolute, real_path};
use snout_syntax::{FileId, TextRange};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;

use crate::document::Document;
use crate::lines::FileLines;
use crate::run::failure::REQUEST_FAILED;
use crate::session::Session;
use crate::survey::{Survey, crashed};
use crate::{paths, user_functions};

/// A name that DEFINE gives to the user's own code leads straight to that code, if its source is found.
pub(crate) fn definition(session: &mut Session, at: &TextDocumentPositionParams) -> Option<GotoDefinitionResponse> {
    if let Some(in_user_code) = user_functions::definition(session, at) {
        return Some(in_user_code);
    }
    let uri = &at.text_document.uri;
    let (session, document) = session.analysed(uri)?;
    let (analysis, offset) = (document.analysis(), document.lines.offset(at.position));
    let found = snout_ide::ranges_by_file(analysis, snout_ide::definitions(analysis, FileId::SCRIPT, offset));
    let locations = Locator::new(session, Some((uri, document))).locations(found);
    if locations.is_empty() { paths::definition(session, document, offset) } else { Some(locations.into()) }
}

pub(crate) fn highlights(session: &mut Session, at: &TextDocumentPositionParams) -> Option<Vec<DocumentHighlight>> {
    let (_, document) = session.analysed(&at.text_document.uri)?;
    let found = snout_ide::references(document.analysis(), FileId::SCRIPT, document.lines.offset(at.position))?;
    let mut highlights = Vec::new();
    for (at, is_definition) in found.places {
        if at.file == FileId::SCRIPT {
            let kind = if is_definition { DocumentHighlightKind::WRITE } else { DocumentHighlightKind::READ };
            highlights.push(DocumentHighlight { range: document.lines.range(at.range), kind: Some(kind) });
        }
    }
    Some(highlights)
}

pub(crate) fn references(session: &mut Session, params: &ReferenceParams) -> Result<Option<Vec<Location>>> {
    let TextDocumentPositionParams { text_document, position } = &params.text_document_position;
    let Some((session, document)) = session.analysed(&text_document.uri) else { return Ok(None) };
    let (offset, with_definitions) = (document.lines.offset(*position), params.context.include_declaration);
    let found = in_project(session, document, |db, script, project| {
        snout_ide::project_references(db, script, offset, with_definitions, project)
    });
    let found = crate::links::with_references(session, document, offset, with_definitions, found.map_err(crashed)?);
    let Some(found) = found else { return Ok(None) };
    Ok(Some(Locator::new(session, Some((&text_document.uri, document))).locations(found)))
}

pub(crate) fn prepare_rename(
    session: &mut Session,
    at: &TextDocumentPositionParams,
) -> Result<Option<PrepareRenameResponse>> {
    let Some((session, document)) = session.analysed(&at.text_document.uri) else { return Ok(None) };
    let offset = document.lines.offset(at.position);
    let found = in_project(session, document, |db, script, project| {
        snout_ide::project_prepare_rename(db, script, offset, project)
    });
    let found = found.map_err(failed)?;
    let (range, placeholder) = (document.lines.range(found), document.lines.text()[found].to_owned());
    Ok(Some(PrepareRenameResponse::RangeWithPlaceholder { range, placeholder }))
}

pub(crate) fn rename(session: &mut Session, params: &RenameParams) -> Result<Option<WorkspaceEdit>> {
    let TextDocumentPositionParams { text_document, position } = &params.text_document_position;
    let Some((session, document)) = session.analysed(&text_document.uri) else { return Ok(None) };
    let offset = document.lines.offset(*position);
    let edits = in_project(session, document, |db, script, project| {
        snout_ide::project_rename(db, script, offset, &params.new_name, project)
    });
    Ok(Some(Locator::new(session, Some((&text_document.uri, document))).workspace_edit(edits.map_err(failed)?)))
}

fn in_project<T>(session: &Session, document: &Document, work: impl FnOnce(&Database, Script, &Survey<'_>) -> T) -> T {
    let project = Survey::new(session);
    match project.reloaded(document) {
        Some((db, script)) => work(&db, script, &project),
        None => work(&document.db, document.script, &project),
    }
}

fn failed(error: RenameError) -> Error {
    match error {
        RenameError::Refused(Refusal(why)) => Error { code: REQUEST_FAILED, message: why.into(), data: None },
        RenameError::Project(error) => crashed(error),
    }
}

/// Converts ranges in any files to the protocol's locations.
pub(crate) struct Locator<'a> {
    session: &'a Session,
    /// The document that the request is about. It may be untitled, and so have no URI that its path would give.
    asked: Option<(&'a Url, &'a Document)>,
    /// The real path of each open file and then of each open folder, with the editor's own path for it.
    open_paths: Vec<(PathBuf, &'a Path)>,
}

impl<'a> Locator<'a> {
    pub(crate) fn new(session: &'a Session, asked: Option<(&'a Url, &'a Document)>) -> Locator<'a> {
        let documents = asked.iter().map(|(_, document)| *document).chain(session.documents());
        let folders = session.workspace.options().open_folders.iter().map(PathBuf::as_path);
        let paths = documents.map(|document| &*document.context.script).chain(folders);
        Locator { session, asked, open_paths: paths.map(|path| (real_path(path), path)).collect() }
    }

    /// An edit must name a file as the editor does, or the editor would open the file a second time.
    fn editor_path(&self, path: &Path) -> PathBuf {
        let real = real_path(path);
        for (real_start, start) in &self.open_paths {
            if let Ok(rest) = real.strip_prefix(real_start) {
                return absolute(&start.join(rest));
            }
        }
        path.to_owned()
    }

    fn locations(&self, found: Vec<FileRanges>) -> Vec<Location> {
        let mut locations = Vec::new();
        for FileRanges { file, ranges } in found {
            locations.extend(self.in_file(&file, &ranges));
        }
        // Two paths may lead to one file.
        let mut seen = FxHashSet::default();
        locations.retain(|Location { uri, range }| seen.insert((uri.clone(), range.start.line, range.start.character)));
        locations
    }

    pub(crate) fn workspace_edit(&self, all_edits: Vec<FileEdits>) -> WorkspaceEdit {
        let mut changes: HashMap<Url, Vec<TextEdit>> = HashMap::new();
        for FileEdits { file, edits } in all_edits {
            let (ranges, texts): (Vec<_>, Vec<_>) = edits.into_iter().unzip();
            for (Location { uri, range }, text) in self.in_file(&file, &ranges).into_iter().zip(texts) {
                changes.entry(uri).or_default().push(TextEdit::new(range, text));
            }
        }
        WorkspaceEdit::new(changes)
    }

    /// A file that has no URI gives no locations.
    fn in_file(&self, file: &SourceFile, ranges: &[TextRange]) -> Vec<Location> {
        let path = self.editor_path(&file.path);
        if let Some((uri, document)) = self.asked
            && path == *document.context.script
        {
            return ranges.iter().map(|range| Location::new(uri.clone(), document.lines.range(*range))).collect();
        }
        let Some(uri) = self.session.uri_of(&path) else { return Vec::new() };
        let lines = FileLines::new(&file.text, self.session.profile.encoding);
        ranges.iter().map(|range| Location::new(uri.clone(), lines.range(*range))).collect()
    }
}
