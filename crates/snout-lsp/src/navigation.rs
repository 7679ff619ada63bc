//! Definitions, references and rename, also in the other scripts that share a file with this one.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use snout_analysis::{Analysis, Database, Script, analyze};
use snout_ide::{References, Refusal};
use snout_project::{Context, discover, load, read_source};
use snout_syntax::{FileId, Span, TextRange, TextSize};
use tower_lsp::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp::lsp_types::*;

use crate::document::Document;
use crate::lines::Lines;
use crate::session::Session;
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
    fn add(&mut self, analysis: &Analysis, spans: impl IntoIterator<Item = Span>) {
        for span in spans {
            let file = &analysis.files[span.file.0 as usize];
            let new = || FilePlaces { text: file.text.clone(), ranges: Vec::new() };
            self.0.entry(file.path.clone()).or_insert_with(new).ranges.push(span.range);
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
                let range = ranges_in(session, &text);
                locations.extend(ranges.into_iter().map(|at| Location::new(uri.clone(), range(at))));
            }
        }
        locations
    }
}

/// Converts ranges in a file that may not be open. An editor does not count its byte order mark.
pub(crate) fn ranges_in(session: &Session, text: &str) -> impl Fn(TextRange) -> Range + use<> {
    let shown = text.trim_start_matches('\u{feff}');
    let (mark, lines) = (TextSize::of(text) - TextSize::of(shown), Lines::new(shown.into(), session.profile.encoding));
    move |range| lines.range(range.checked_sub(mark).unwrap_or(range))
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
    let (analysis, mut places) = (document.analysis(), Places::default());
    places.add(analysis, snout_ide::definitions(analysis, FileId::SCRIPT, document.lines.offset(at.position)));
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

pub(crate) fn references(session: &mut Session, params: &ReferenceParams) -> Option<Vec<Location>> {
    let TextDocumentPositionParams { text_document, position } = &params.text_document_position;
    let (session, document) = session.analysed(&text_document.uri)?;
    let offset = document.lines.offset(*position);
    let Some(found) = snout_ide::references(document.analysis(), FileId::SCRIPT, offset) else {
        return paths::references(session, document, offset);
    };
    let mut places = Places::default();
    let mut add = |analysis: &Analysis, found: &References| {
        let wanted = found.places.iter().filter(|(_, defines)| !defines || params.context.include_declaration);
        places.add(analysis, wanted.map(|(at, _)| *at));
    };
    add(document.analysis(), &found);
    for (db, script, theirs) in sharers(session, document, &found) {
        add(analyze(&db, script), &theirs);
    }
    Some(places.locations(session, &text_document.uri, document))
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
    let (mut places, mut new) = (Places::default(), String::new());
    let mut add = |db: &Database, script: Script, at: Span| {
        for edit in snout_ide::rename(db, script, at.file, at.range.start(), &params.new_name)? {
            places.add(analyze(db, script), [edit.at]);
            new = edit.text;
        }
        Ok(())
    };
    add(&document.db, document.script, found.here).map_err(refused)?;
    for (db, script, theirs) in sharers(session, document, &found) {
        let name = script.path(&db).file_name().unwrap_or_default().display();
        add(&db, script, theirs.here).map_err(|Refusal(why)| refused(Refusal(format!("In {name}: {why}"))))?;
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

/// The scripts in the open folders and in the editor, with the text that the user sees.
pub(crate) fn all_scripts(session: &Session) -> impl Iterator<Item = (Arc<Path>, Arc<str>)> {
    let (found, _) = discover(&session.workspace, &session.workspace.options().open_folders);
    let mut paths: Vec<Arc<Path>> = found.into_iter().map(|script| script.path.into()).collect();
    let is_script = |path: &&Arc<Path>| {
        session.uri_of(path).and_then(|uri| session.document(&uri)).is_some_and(|document| document.is_script)
    };
    paths.extend(session.buffers.keys().filter(is_script).cloned());
    paths.sort();
    paths.dedup();
    paths.into_iter().filter_map(|path| {
        let text = session.buffers.get(&path).cloned().or_else(|| read_source(&path).ok())?;
        Some((path, text))
    })
}

/// Analyses a script that need not be open, and so runs none of its code.
pub(crate) fn analysed_apart(session: &Session, path: &Path, text: Arc<str>) -> (Database, Script) {
    let context = session.workspace.context(path).unwrap_or_else(|_| session.workspace.unconfigured_context(path));
    let mut context = Context { trust: false, ..context };
    context.settings.lints = false;
    let mut db = Database::default();
    let script = load(&mut db, &context, text, &session.buffers);
    (db, script)
}

/// The other scripts that read a file in which the name stands, each with what the name is to it.
fn sharers<'a>(
    session: &'a Session,
    document: &'a Document,
    found: &'a References,
) -> impl Iterator<Item = (Database, Script, References)> {
    let reads_files = |text: &str| {
        let mut words = text.split(|character: char| !character.is_ascii_alphabetic());
        words.any(|word| ["import", "run", "exec"].iter().any(|keyword| keyword.eq_ignore_ascii_case(word)))
    };
    let others = all_scripts(session).filter(move |(path, text)| {
        *path != document.context.script && text.contains(&*found.name) && reads_files(text)
    });
    others.filter_map(|(path, text)| {
        let (db, script) = analysed_apart(session, &path, text);
        let analysis = analyze(&db, script);
        let theirs = found.places.iter().find_map(|(at, _)| {
            let file = &document.analysis().files[at.file.0 as usize];
            let shared = analysis.files.iter().position(|own| own == file)?;
            snout_ide::references(analysis, FileId(shared as u32), at.range.start())
        })?;
        Some((db, script, theirs))
    })
}
