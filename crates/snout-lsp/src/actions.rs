//! The code actions that fix no diagnostic, and the command that shows a script after its parameters and macros.

use std::io::{self, Write};

use serde_json::{Value, json};
use tempfile::TempPath;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;

use crate::document::Document;
use crate::run::failure::REQUEST_FAILED;
use crate::session::Session;

pub(crate) const EXPAND: &str = "snout.expand";

pub(crate) fn offered(session: &mut Session, params: &CodeActionParams) -> CodeActionResponse {
    let uri = &params.text_document.uri;
    let Some((session, document)) = session.analysed(uri) else { return Vec::new() };
    let mut actions = Vec::new();
    if is_wanted(params, &CodeActionKind::REFACTOR_REWRITE) {
        actions.extend(rewrites(session, document, uri, params.range.start));
        actions.extend(crate::links::actions(session, document, params));
    }
    if is_wanted(params, &CodeActionKind::REFACTOR_EXTRACT) {
        actions.extend(crate::fixtures::action(document, uri, params.range.start));
    }
    if is_wanted(params, &CodeActionKind::SOURCE)
        && session.profile.client.shows_documents
        && snout_ide::expansion(document.analysis()).is_some()
    {
        let title = "Show the script after parameters and macros";
        actions.push(CodeAction {
            title: title.into(),
            kind: Some(CodeActionKind::SOURCE),
            command: Some(Command::new(title.into(), EXPAND.into(), Some(vec![json!({ "uri": uri, "show": true })]))),
            ..CodeAction::default()
        });
    }
    actions.into_iter().map(CodeActionOrCommand::CodeAction).collect()
}

fn is_wanted(params: &CodeActionParams, kind: &CodeActionKind) -> bool {
    let Some(wanted_kinds) = &params.context.only else { return true };
    wanted_kinds.iter().any(|wanted| kind.as_str().starts_with(wanted.as_str()))
}

fn rewrites(session: &Session, document: &Document, uri: &Url, position: Position) -> Vec<CodeAction> {
    let answer = |need: &_| document.context.answer(need, &session.buffers);
    let mut actions = Vec::new();
    for rewrite in snout_ide::rewrites(document.analysis(), document.lines.offset(position), &answer) {
        let mut edits = Vec::new();
        for (range, text) in rewrite.edits {
            edits.push(TextEdit::new(document.lines.range(range), text));
        }
        actions.push(CodeAction {
            title: rewrite.title.into(),
            kind: Some(CodeActionKind::REFACTOR_REWRITE),
            edit: Some(WorkspaceEdit::new([(uri.clone(), edits)].into())),
            ..CodeAction::default()
        });
    }
    actions
}

/// The `uri` in the argument of a command.
pub(crate) fn uri_in(arguments: &[Value]) -> Option<Url> {
    Url::parse(arguments.first()?["uri"].as_str()?).ok()
}

/// Returns the command's answer, and the file for the client to show if the client asked for one.
pub(crate) fn expand(session: &mut Session, arguments: &[Value]) -> Result<(Value, Option<ShowDocumentParams>)> {
    let Some((_, document)) = uri_in(arguments).and_then(|uri| session.analysed(&uri)) else {
        return Err(Error::invalid_params(format!("`{EXPAND}` needs the `uri` of an open script")));
    };
    let text = snout_ide::expansion(document.analysis()).unwrap_or_else(|| document.text().to_string());
    let answer = json!({ "text": text });
    if arguments[0]["show"] != true {
        return Ok((answer, None));
    }
    let file = temporary(&text).map_err(|cause| Error {
        code: REQUEST_FAILED,
        message: format!("the expanded script cannot be written to a temporary file: {cause}").into(),
        data: None,
    })?;
    let Ok(uri) = Url::from_file_path(session.expansion.insert(file)) else { return Ok((answer, None)) };
    Ok((answer, Some(ShowDocumentParams { uri, external: None, take_focus: Some(true), selection: None })))
}

fn temporary(text: &str) -> io::Result<TempPath> {
    let mut file = tempfile::Builder::new().prefix("expanded-").suffix(".pig").tempfile()?;
    file.write_all(text.as_bytes())?;
    Ok(file.into_temp_path())
}
