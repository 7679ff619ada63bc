//! Definitions, references and rename, also in the other scripts that share a file with this one.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use snout_analysis::{Analysis, Database, Script, analyze};
use snout_ide::{References, Refusal};
use snout_syntax::{FileId, Span, TextRange};
use tower_lsp::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp::lsp_types::*;

use crate::document::Document;
use crate::lines::ranges_in;
use crate::session::Session;
use crate::survey::Survey;
use crate::{paths, user_functions};

pub(crate) const REQUEST_FAILED: ErrorCode = ErrorCode::ServerError(-32803);

/// Places in any files, each once and in order, however many scripts led to it.
#[derive(Default)]
struct Places(BTreeMap<Arc<Path>, FilePlaces>);

struct FilePlaces {
    text: Arc<str>,
    ranges: Vec<TextRange>,
}

impl Places {
    fn of(analysis: &Analysis, spans: impl IntoIterator<Item = Span>) -> Places {
        let mut places = Places::default();
        for span in spans {
            let file = &analysis.files[span.file.0 as usize];
            if file.is_in_jar() {
                continue;
            }
            let new = || FilePlaces { text: file.text.clone(), ranges: Vec::new() };
            places.0.entry(file.path.clone()).or_insert_with(new).ranges.push(span.range);
        }
        places
    }

    fn merge(&mut self, other: Places) {
        for (path, FilePlaces { text, ranges }) in other.0 {
            self.0.entry(path).or_insert(FilePlaces { text, ranges: Vec::new() }).ranges.extend(ranges);
        }
    }

    fn locations(self, session: &Session, uri: &Url, document: &Document) -> Vec<Location> {
        let mut locations = Vec::new();
        for (path, FilePlaces { text, mut ranges }) in self.0 {
            ranges.sort_by_key(|range| range.start());
            ranges.dedup();
            if path == document.context.script {
                locations.extend(ranges.iter().map(|range| Location::new(uri.clone(), document.lines.range(*range))));
            } else if let Some(uri) = session.uri_of(&path) {
                let range = ranges_in(&text, session.profile.encoding);
                locations.extend(ranges.into_iter().map(|at| Location::new(uri.clone(), range(at))));
            }
        }
        locations
    }
}

/// A name that DEFINE gives to the user's own code leads straight to that code, where its source is found.
pub(crate) fn definition(session: &mut Session, at: &TextDocumentPositionParams) -> Option<GotoDefinitionResponse> {
    user_functions::definition(session, at)
        .or_else(|| own_definition(session, at))
        .or_else(|| paths::definition(session, at))
}

fn own_definition(session: &mut Session, at: &TextDocumentPositionParams) -> Option<GotoDefinitionResponse> {
    let uri = &at.text_document.uri;
    let (session, document) = session.analysed(uri)?;
    let (analysis, offset) = (document.analysis(), document.lines.offset(at.position));
    let places = Places::of(analysis, snout_ide::definitions(analysis, FileId::SCRIPT, offset));
    let locations = places.locations(session, uri, document);
    (!locations.is_empty()).then(|| locations.into())
}

pub(crate) fn highlights(session: &mut Session, at: &TextDocumentPositionParams) -> Option<Vec<DocumentHighlight>> {
    let (_, document) = session.analysed(&at.text_document.uri)?;
    let found = snout_ide::references(document.analysis(), FileId::SCRIPT, document.lines.offset(at.position))?;
    let own = found.places.into_iter().filter(|(at, _)| at.file == FileId::SCRIPT);
    let highlights = own.map(|(at, is_definition)| DocumentHighlight {
        range: document.lines.range(at.range),
        kind: Some(if is_definition { DocumentHighlightKind::WRITE } else { DocumentHighlightKind::READ }),
    });
    Some(highlights.collect())
}

pub(crate) fn references(session: &mut Session, params: &ReferenceParams) -> Result<Option<Vec<Location>>> {
    let TextDocumentPositionParams { text_document, position } = &params.text_document_position;
    let Some((session, document)) = session.analysed(&text_document.uri) else { return Ok(None) };
    let offset = document.lines.offset(*position);
    let Some(found) = snout_ide::references(document.analysis(), FileId::SCRIPT, offset) else {
        return paths::references(session, document, offset);
    };
    let places_of = |db: &Database, script: Script, found: &References| {
        let wanted = found.places.iter().filter(|(_, defines)| !defines || params.context.include_declaration);
        Places::of(analyze(db, script), wanted.map(|(at, _)| *at))
    };
    let mut places = places_of(&document.db, document.script, &found);
    in_sharers(session, document, &found, places_of)?.into_iter().for_each(|theirs| places.merge(theirs));
    Ok(Some(places.locations(session, &text_document.uri, document)))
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
    let found = snout_ide::prepare_rename(document.analysis(), FileId::SCRIPT, offset).map_err(refused)?;
    let renamed = |db: &Database, script: Script, found: &References| {
        let edits = snout_ide::rename(db, script, found.here.file, found.here.range.start(), &params.new_name)?;
        let new = edits.first().map(|edit| edit.text.clone()).unwrap_or_default();
        Ok((Places::of(analyze(db, script), edits.iter().map(|edit| edit.at)), new))
    };
    let (mut places, new) = renamed(&document.db, document.script, &found).map_err(refused)?;
    let others = in_sharers(session, document, &found, |db, script, theirs| {
        let name = script.path(db).file_name().unwrap_or_default().display();
        renamed(db, script, theirs).map_err(|Refusal(why)| Refusal(format!("In {name}: {why}")))
    });
    for theirs in others? {
        places.merge(theirs.map_err(refused)?.0);
    }
    let mut changes: HashMap<Url, Vec<TextEdit>> = HashMap::new();
    for Location { uri, range } in places.locations(session, &text_document.uri, document) {
        changes.entry(uri).or_default().push(TextEdit::new(range, new.clone()));
    }
    Ok(Some(WorkspaceEdit::new(changes)))
}

fn refused(Refusal(why): Refusal) -> Error {
    Error { code: REQUEST_FAILED, message: why.into(), data: None }
}

/// Works on each other script that reads a file in which the name stands, with what the name is to that script.
fn in_sharers<T: Send>(
    session: &Session,
    document: &Document,
    found: &References,
    work: impl Fn(&Database, Script, &References) -> T + Sync,
) -> Result<Vec<T>> {
    let (own, files) = (&*document.context.script, &document.analysis().files);
    let shared_places = |analysis: &Analysis| -> Vec<Span> {
        let theirs: Vec<_> = files.iter().map(|file| analysis.files.iter().position(|other| other == file)).collect();
        let placed = |at: &Span| Some(Span { file: FileId(theirs[at.file.0 as usize]? as u32), ..*at });
        found.places.iter().filter_map(|(at, _)| placed(at)).collect()
    };
    Survey::new(session).all(|mut other| {
        if *other.context.script == *own || !other.text.contains(&*found.name) {
            return None;
        }
        let skimmed = other.skimmed();
        shared_places(analyze(other.db, skimmed)).first()?;
        let script = other.analysed();
        let analysis = analyze(other.db, script);
        let mut places = shared_places(analysis).into_iter();
        let theirs = places.find_map(|at| snout_ide::references(analysis, at.file, at.range.start()))?;
        Some(work(other.db, script, &theirs))
    })
}
