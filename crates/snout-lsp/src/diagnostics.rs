//! Findings as the protocol's diagnostics, and their fixes as code actions.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::json;
use snout_project::{Finding, ReadError};
use snout_syntax::{Fix, Severity, Span, TextRange};
use tower_lsp::lsp_types::*;

use crate::document::Document;
use crate::lines::Lines;
use crate::session::Session;

pub(crate) const SOURCE: &str = "snout";

pub(crate) fn of(session: &mut Session, uri: &Url) -> Vec<Diagnostic> {
    if session.document(uri).is_some_and(Document::is_too_large) {
        let message = format!("this script is not checked, because it {}", ReadError::TooLarge);
        let (severity, source) = (Some(DiagnosticSeverity::WARNING), Some(SOURCE.into()));
        return vec![Diagnostic { message, severity, source, ..Diagnostic::default() }];
    }
    let Some((session, document)) = session.checked(uri) else { return Vec::new() };
    let mut places = Places { session, uri, document, others: FxHashMap::default() };
    findings(document).map(|(shown, finding)| places.diagnostic(shown, &finding)).collect()
}

pub(crate) fn quick_fixes(session: &mut Session, params: &CodeActionParams) -> CodeActionResponse {
    let uri = &params.text_document.uri;
    let is_wanted = |kinds: &Vec<CodeActionKind>| {
        kinds.contains(&CodeActionKind::QUICKFIX) || kinds.contains(&CodeActionKind::EMPTY)
    };
    let checked = session.checked(uri).filter(|_| params.context.only.as_ref().is_none_or(is_wanted));
    let Some((session, document)) = checked else { return Vec::new() };
    let mut places = Places { session, uri, document, others: FxHashMap::default() };
    let asked = document.lines.offsets(params.range);
    // Editors ask with the cursor's place and the diagnostics of its line.
    let listed: FxHashSet<TextRange> =
        params.context.diagnostics.iter().map(|listed| document.lines.offsets(listed.range)).collect();
    let mut actions = Vec::new();
    for (shown, finding) in
        findings(document).filter(|(shown, _)| shown.intersect(asked).is_some() || listed.contains(shown))
    {
        let diagnostic = places.diagnostic(shown, &finding);
        for fix in &finding.diagnostic.fixes {
            let Some(edit) = places.edit(&finding, fix) else { continue };
            actions.push(CodeActionOrCommand::CodeAction(CodeAction {
                title: capitalised(&fix.title),
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: Some(vec![diagnostic.clone()]),
                edit: Some(edit),
                is_preferred: Some(finding.diagnostic.fixes.len() == 1),
                ..CodeAction::default()
            }));
        }
    }
    actions
}

fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

/// Each with the place in the script where it is shown. One in another file is shown there too, since that file may
/// not be open, and may be sound in itself.
fn findings(document: &Document) -> impl Iterator<Item = (TextRange, Finding)> {
    let own: Vec<_> = if document.is_fixture {
        document.fixture_findings.iter().map(|finding| (finding.diagnostic.at.range, finding.clone())).collect()
    } else {
        let (analysis, found) = (document.analysis(), &document.report().diagnostics);
        Finding::of(analysis, found).into_iter().map(|it| (snout_ide::anchor(analysis, it.diagnostic.at), it)).collect()
    };
    document.config_error.clone().map(|error| (TextRange::default(), error.into())).into_iter().chain(own)
}

struct Places<'a> {
    session: &'a Session,
    uri: &'a Url,
    document: &'a Document,
    others: FxHashMap<Arc<Path>, Lines>,
}

impl Places<'_> {
    fn is_own(&self, finding: &Finding, span: Span) -> bool {
        finding.file(span.file).path == self.document.context.script
    }

    /// `None` for text that is in no file, such as a parameter's value.
    fn location(&mut self, finding: &Finding, span: Span) -> Option<Location> {
        if self.is_own(finding, span) {
            return Some(Location::new(self.uri.clone(), self.document.lines.range(span.range)));
        }
        let file = finding.file(span.file);
        let index = || Lines::new(file.text.to_string(), self.session.profile.encoding);
        let range = self.others.entry(file.path.clone()).or_insert_with(index).range(span.range);
        Some(Location::new(self.session.uri_of(&file.path)?, range))
    }

    fn diagnostic(&mut self, shown: TextRange, finding: &Finding) -> Diagnostic {
        let found = &finding.diagnostic;
        let mut message = found.message.clone();
        let mut related = Vec::new();
        let can_open = |span: Span| !finding.file(span.file).is_in_jar();
        if !self.is_own(finding, found.at)
            && let Some(location) = self.location(finding, found.at)
        {
            let name = finding.file(found.at.file).path.file_name().unwrap_or_default().display();
            message = format!("in {name}, line {}: {message}", location.range.start.line + 1);
            if can_open(found.at) {
                related.push(DiagnosticRelatedInformation { location, message: found.message.clone() });
            }
        }
        related.extend(found.related.iter().filter(|label| can_open(label.at)).filter_map(|label| {
            Some(DiagnosticRelatedInformation {
                location: self.location(finding, label.at)?,
                message: label.message.clone(),
            })
        }));
        message.extend(found.fixes.iter().map(|fix| format!("\nhelp: {}", fix.title)));
        message.extend(found.notes.iter().map(|note| format!("\nnote: {note}")));
        message.extend(found.pig_error.map(|number| format!("\nnote: Pig reports this as ERROR {number}")));
        Diagnostic {
            range: self.document.lines.range(shown),
            severity: Some(match found.severity {
                Severity::Error => DiagnosticSeverity::ERROR,
                Severity::Warning => DiagnosticSeverity::WARNING,
                Severity::Info => DiagnosticSeverity::INFORMATION,
                Severity::Hint => DiagnosticSeverity::HINT,
            }),
            code: Some(NumberOrString::String(found.code.to_string())),
            source: Some(SOURCE.into()),
            message,
            related_information: (!related.is_empty()).then_some(related),
            tags: snout_lint::is_unnecessary(found.code.name()).then(|| vec![DiagnosticTag::UNNECESSARY]),
            data: found.pig_error.map(|number| json!({ "pigError": number })),
            ..Diagnostic::default()
        }
    }

    fn edit(&mut self, finding: &Finding, fix: &Fix) -> Option<WorkspaceEdit> {
        let mut changes: HashMap<Url, Vec<TextEdit>> = HashMap::new();
        for edit in &fix.edits {
            if finding.file(edit.at.file).is_in_jar() {
                return None;
            }
            let Location { uri, range } = self.location(finding, edit.at)?;
            changes.entry(uri).or_default().push(TextEdit::new(range, edit.text.clone()));
        }
        Some(WorkspaceEdit::new(changes))
    }
}
