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
use crate::macro_findings::{add_once, from_callers, is_shown_in_macro_file};
use crate::session::Session;
use crate::user_functions::Problems;

pub(crate) const SOURCE: &str = "snout";

pub(crate) fn of(session: &mut Session, uri: &Url) -> Vec<Diagnostic> {
    if session.document(uri).is_some_and(Document::is_too_large) {
        let message = format!("this script is not checked, because it {}", ReadError::TooLarge);
        let (severity, source) = (Some(DiagnosticSeverity::WARNING), Some(SOURCE.into()));
        return vec![Diagnostic { message, severity, source, ..Diagnostic::default() }];
    }
    let in_own_macros = from_callers(session, uri);
    let Some((session, document)) = session.checked(uri) else { return Vec::new() };
    let mut converter = FindingConverter { session, uri, document, others: FxHashMap::default() };
    let mut all =
        findings(session, document).iter().map(|(shown, finding)| converter.diagnostic(*shown, finding)).collect();
    add_once(&mut all, in_own_macros);
    all
}

/// The mistakes that a script finds in the macros that it imports, by their files.
pub(crate) fn in_macro_files(session: &Session, uri: &Url, document: &Document) -> Problems {
    let mut converter = FindingConverter { session, uri, document, others: FxHashMap::default() };
    let in_macros = document.report().diagnostics.iter().filter(|found| found.is_in_imported_macro);
    let mut problems = Problems::new();
    for finding in Finding::of(document.analysis(), in_macros) {
        if is_shown_in_macro_file(&finding)
            && let Some(Location { uri, range }) = converter.location(&finding, finding.diagnostic.at)
        {
            let diagnostic = Diagnostic { range, ..converter.diagnostic(TextRange::default(), &finding) };
            problems.entry(uri).or_default().push(diagnostic);
        }
    }
    problems
}

pub(crate) fn quick_fixes(session: &mut Session, params: &CodeActionParams) -> CodeActionResponse {
    let uri = &params.text_document.uri;
    let Some((session, document)) = session.checked(uri) else { return Vec::new() };
    if let Some(kinds) = &params.context.only
        && !kinds.contains(&CodeActionKind::QUICKFIX)
        && !kinds.contains(&CodeActionKind::EMPTY)
    {
        return Vec::new();
    }
    let mut converter = FindingConverter { session, uri, document, others: FxHashMap::default() };
    let asked = document.lines.offsets(params.range);
    // Editors send the cursor's position together with all the diagnostics of its line.
    let listed: FxHashSet<TextRange> =
        params.context.diagnostics.iter().map(|listed| document.lines.offsets(listed.range)).collect();
    let mut actions = Vec::new();
    for (shown, finding) in findings(session, document) {
        if shown.intersect(asked).is_none() && !listed.contains(&shown) {
            continue;
        }
        let diagnostic = converter.diagnostic(shown, &finding);
        for fix in &finding.diagnostic.fixes {
            let Some(edit) = converter.edit(&finding, fix) else { continue };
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

/// A document's findings, each with the range of the document where it is shown.
///
/// A finding in another file is also shown in the script, because that file may be closed, or correct by itself.
fn findings(session: &Session, document: &Document) -> Vec<(TextRange, Finding)> {
    let mut findings = Vec::new();
    if let Some(error) = &document.config_error {
        findings.push((TextRange::default(), error.clone().into()));
    }
    if document.is_fixture {
        for finding in &document.fixture_findings {
            findings.push((finding.diagnostic.at.range, finding.clone()));
        }
    } else {
        let analysis = document.analysis();
        let unseen_files = snout_ide::unseen_files(analysis);
        for finding in Finding::of(analysis, document.report().diagnostics.iter().chain(&unseen_files)) {
            if !is_shown_in_macro_file(&finding) {
                findings.push((snout_ide::anchor(analysis, finding.diagnostic.at), finding));
            }
        }
        findings.extend(crate::links::findings(session, document));
    }
    findings
}

fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

/// Converts the findings of one document to the protocol's types.
struct FindingConverter<'a> {
    session: &'a Session,
    uri: &'a Url,
    document: &'a Document,
    others: FxHashMap<Arc<Path>, Lines>,
}

impl FindingConverter<'_> {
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
        if !self.is_own(finding, found.at)
            && !is_shown_in_macro_file(finding)
            && let Some(location) = self.location(finding, found.at)
        {
            let name = finding.file(found.at.file).path.file_name().unwrap_or_default().display();
            message = format!("in {name}, line {}: {message}", location.range.start.line + 1);
            if can_open(finding, found.at) {
                related.push(DiagnosticRelatedInformation { location, message: found.message.clone() });
            }
        }
        for label in &found.related {
            if can_open(finding, label.at)
                && let Some(location) = self.location(finding, label.at)
            {
                related.push(DiagnosticRelatedInformation { location, message: label.message.clone() });
            }
        }
        add_help_and_notes(&mut message, found);
        Diagnostic {
            range: self.document.lines.range(shown),
            severity: Some(severity(found.severity)),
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
            if !can_open(finding, edit.at) {
                return None;
            }
            let Location { uri, range } = self.location(finding, edit.at)?;
            changes.entry(uri).or_default().push(TextEdit::new(range, edit.text.clone()));
        }
        Some(WorkspaceEdit::new(changes))
    }
}

fn can_open(finding: &Finding, span: Span) -> bool {
    !finding.file(span.file).is_in_jar()
}

pub(crate) fn severity(severity: Severity) -> DiagnosticSeverity {
    match severity {
        Severity::Error => DiagnosticSeverity::ERROR,
        Severity::Warning => DiagnosticSeverity::WARNING,
        Severity::Info => DiagnosticSeverity::INFORMATION,
        Severity::Hint => DiagnosticSeverity::HINT,
    }
}

pub(crate) fn add_help_and_notes(message: &mut String, found: &snout_syntax::Diagnostic) {
    for fix in &found.fixes {
        message.push_str(&format!("\nhelp: {}", fix.title));
    }
    for note in &found.notes {
        message.push_str(&format!("\nnote: {note}"));
    }
    if let Some(number) = found.pig_error {
        message.push_str(&format!("\nnote: Pig reports this as ERROR {number}"));
    }
}
