//! The code actions that mend nothing, and the command that shows a script after its parameters and macros.

use std::io::{self, Write};

use serde_json::{Value, json};
use tempfile::TempPath;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;

use crate::navigation::REQUEST_FAILED;
use crate::session::Session;

pub(crate) const EXPAND: &str = "snout.expand";

pub(crate) fn offered(session: &mut Session, params: &CodeActionParams) -> CodeActionResponse {
    let uri = &params.text_document.uri;
    let Some((session, document)) = session.analysed(uri) else { return Vec::new() };
    let is_wanted = |kind: &CodeActionKind| {
        let only = params.context.only.as_ref();
        only.is_none_or(|kinds| kinds.iter().any(|wanted| kind.as_str().starts_with(wanted.as_str())))
    };
    let mut actions = Vec::new();
    if is_wanted(&CodeActionKind::REFACTOR_REWRITE) {
        let answer = |need: &_| document.context.answer(need, &session.buffers);
        for rewrite in snout_ide::rewrites(document.analysis(), document.lines.offset(params.range.start), &answer) {
            let edits = rewrite.edits.into_iter().map(|(range, text)| TextEdit::new(document.lines.range(range), text));
            actions.push(CodeAction {
                title: rewrite.title.into(),
                kind: Some(CodeActionKind::REFACTOR_REWRITE),
                edit: Some(WorkspaceEdit::new([(uri.clone(), edits.collect())].into())),
                ..CodeAction::default()
            });
        }
    }
    if is_wanted(&CodeActionKind::REFACTOR_EXTRACT) {
        actions.extend(crate::fixtures::action(document, uri, params.range.start));
    }
    if is_wanted(&CodeActionKind::SOURCE)
        && session.profile.shows_documents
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

/// The command's answer, and the file for the client to show if it asked for one.
pub(crate) fn expand(session: &mut Session, arguments: &[Value]) -> Result<(Value, Option<ShowDocumentParams>)> {
    let argument = arguments.first().unwrap_or(&Value::Null);
    let uri = argument["uri"].as_str().and_then(|uri| Url::parse(uri).ok());
    let not_open = || Error::invalid_params(format!("`{EXPAND}` needs the `uri` of an open script"));
    let (_, document) = uri.and_then(|uri| session.analysed(&uri)).ok_or_else(not_open)?;
    let text = snout_ide::expansion(document.analysis()).unwrap_or_else(|| document.text().to_string());
    if argument["show"] != true {
        return Ok((json!({ "text": text }), None));
    }
    let file = temporary(&text).map_err(|cause| Error {
        code: REQUEST_FAILED,
        message: format!("the expanded script cannot be written to a temporary file: {cause}").into(),
        data: None,
    })?;
    let uri = Url::from_file_path(session.expansion.insert(file)).ok();
    let shown = uri.map(|uri| ShowDocumentParams { uri, external: None, take_focus: Some(true), selection: None });
    Ok((json!({ "text": text }), shown))
}

fn temporary(text: &str) -> io::Result<TempPath> {
    let mut file = tempfile::Builder::new().prefix("expanded-").suffix(".pig").tempfile()?;
    file.write_all(text.as_bytes())?;
    Ok(file.into_temp_path())
}
