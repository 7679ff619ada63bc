//! The files that define the user's functions: going to them, and showing their problems in them.

use std::collections::BTreeMap;

use snout_analysis::Answer;
use tower_lsp::lsp_types::*;

use crate::diagnostics::SOURCE;
use crate::document::Document;
use crate::lines::FileLines;
use crate::session::Session;

pub(crate) type Problems = BTreeMap<Url, Vec<Diagnostic>>;

pub(crate) fn definition(session: &mut Session, at: &TextDocumentPositionParams) -> Option<GotoDefinitionResponse> {
    let (session, document) = session.analysed(&at.text_document.uri)?;
    let sources = |path: &str| document.context.java_source(path, &session.buffers);
    let found = snout_ide::user_definition(document.analysis(), document.lines.offset(at.position), &sources)?;
    let range = FileLines::new(&found.file.text, session.profile.encoding).range(found.range);
    Some(Location::new(session.uri_of(&found.file.path)?, range).into())
}

/// What is wrong in each of the files that a script registers.
pub(crate) fn problems(session: &Session, script: &Document) -> Problems {
    let answers = script.script.answers(&script.db);
    let mut found = Problems::new();
    for need in &script.analysis().needs {
        let Some(Answer::Functions { file, .. }) = answers.get(need) else { continue };
        if file.problems.is_empty() {
            continue;
        }
        let Some(uri) = session.uri_of(&file.source.path) else { continue };
        let lines = FileLines::new(&file.source.text, session.profile.encoding);
        let mut diagnostics = Vec::new();
        for problem in &file.problems {
            diagnostics.push(Diagnostic {
                range: lines.range(problem.at),
                severity: Some(if problem.is_fatal { DiagnosticSeverity::ERROR } else { DiagnosticSeverity::WARNING }),
                code: Some(NumberOrString::String(problem.code.to_string())),
                source: Some(SOURCE.into()),
                message: problem.message.clone(),
                ..Diagnostic::default()
            });
        }
        found.insert(uri, diagnostics);
    }
    found
}
