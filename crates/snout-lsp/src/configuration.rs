//! Shows the findings of `snout.toml` and of launchers in those files.

use rustc_hash::FxHashMap;
use tower_lsp::lsp_types::{Diagnostic, NumberOrString, Url};

use crate::diagnostics::{SOURCE, add_help_and_notes, severity};
use crate::lines::Lines;
use crate::session::Session;
use crate::user_functions::Problems;

/// The findings of the project that a document belongs to.
pub(crate) fn problems(session: &Session, uri: &Url) -> Problems {
    let mut found = Problems::new();
    let Some(document) = session.document(uri).filter(|document| document.is_file) else { return found };
    let path = &*document.context.script;
    if !document.is_script && !path.ends_with(snout_project::CONFIG_FILE) {
        return found;
    }
    let mut indexes = FxHashMap::default();
    for finding in session.workspace.configuration_findings([path]) {
        let file = finding.file(finding.diagnostic.at.file);
        let Some(uri) = session.uri_of(&file.path) else { continue };
        let lines = indexes
            .entry(file.path.clone())
            .or_insert_with(|| Lines::new(file.text.to_string(), session.profile.encoding));
        let mut message = finding.diagnostic.message.clone();
        add_help_and_notes(&mut message, &finding.diagnostic);
        found.entry(uri).or_default().push(Diagnostic {
            range: lines.range(finding.diagnostic.at.range),
            severity: Some(severity(finding.diagnostic.severity)),
            code: Some(NumberOrString::String(finding.diagnostic.code.to_string())),
            source: Some(SOURCE.into()),
            message,
            ..Diagnostic::default()
        });
    }
    found
}
