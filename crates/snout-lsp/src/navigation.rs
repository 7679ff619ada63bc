//! Definitions, references and rename, in the protocol's types.

use std::collections::HashMap;

use snout_analysis::SourceFile;
use snout_ide::{FileEdits, FileRanges, Refusal, RenameError};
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
    let locations = Locator::new(session, uri, document).locations(found);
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
    let project = Survey::new(session);
    let found = snout_ide::project_references(&document.db, document.script, offset, with_definitions, &project);
    let found = crate::links::with_references(session, document, offset, with_definitions, found.map_err(crashed)?);
    let Some(found) = found else { return Ok(None) };
    Ok(Some(Locator::new(session, &text_document.uri, document).locations(found)))
}

pub(crate) fn prepare_rename(
    session: &mut Session,
    at: &TextDocumentPositionParams,
) -> Result<Option<PrepareRenameResponse>> {
    let Some((_, document)) = session.analysed(&at.text_document.uri) else { return Ok(None) };
    let offset = document.lines.offset(at.position);
    let found = snout_ide::prepare_rename(document.analysis(), FileId::SCRIPT, offset).map_err(refused)?;
    let (range, placeholder) = (document.lines.range(found.here.range), found.name.into());
    Ok(Some(PrepareRenameResponse::RangeWithPlaceholder { range, placeholder }))
}

pub(crate) fn rename(session: &mut Session, params: &RenameParams) -> Result<Option<WorkspaceEdit>> {
    let TextDocumentPositionParams { text_document, position } = &params.text_document_position;
    let Some((session, document)) = session.analysed(&text_document.uri) else { return Ok(None) };
    let offset = document.lines.offset(*position);
    match snout_ide::project_rename(&document.db, document.script, offset, &params.new_name, &Survey::new(session)) {
        Ok(edits) => Ok(Some(Locator::new(session, &text_document.uri, document).workspace_edit(edits))),
        Err(RenameError::Refused(refusal)) => Err(refused(refusal)),
        Err(RenameError::Project(error)) => Err(crashed(error)),
    }
}

fn refused(Refusal(why): Refusal) -> Error {
    Error { code: REQUEST_FAILED, message: why.into(), data: None }
}

/// Converts ranges in any files to the protocol's locations.
pub(crate) struct Locator<'a> {
    pub session: &'a Session,
    /// The document that the request is about. It may be untitled, and so have no URI that its path would give.
    pub asked: Option<(&'a Url, &'a Document)>,
}

impl<'a> Locator<'a> {
    fn new(session: &'a Session, uri: &'a Url, document: &'a Document) -> Locator<'a> {
        Locator { session, asked: Some((uri, document)) }
    }

    fn locations(&self, found: Vec<FileRanges>) -> Vec<Location> {
        let mut locations = Vec::new();
        for FileRanges { file, ranges } in found {
            locations.extend(self.in_file(&file, &ranges));
        }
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
        if let Some((uri, document)) = self.asked
            && file.path == document.context.script
        {
            return ranges.iter().map(|range| Location::new(uri.clone(), document.lines.range(*range))).collect();
        }
        let Some(uri) = self.session.uri_of(&file.path) else { return Vec::new() };
        let lines = FileLines::new(&file.text, self.session.profile.encoding);
        ranges.iter().map(|range| Location::new(uri.clone(), lines.range(*range))).collect()
    }
}
