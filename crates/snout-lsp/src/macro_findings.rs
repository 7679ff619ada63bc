//! Shows a mistake in an imported macro once, in the macro's file, however many open scripts call the macro.

use snout_project::Finding;
use snout_syntax::FileId;
use tower_lsp::lsp_types::{Diagnostic, Url};

use crate::diagnostics::in_macro_files;
use crate::session::Session;

pub(crate) fn is_shown_in_macro_file(finding: &Finding) -> bool {
    finding.diagnostic.is_in_imported_macro && finding.diagnostic.at.file != FileId::SCRIPT
}

/// What the open scripts that import an open file find in its macros.
pub(crate) fn from_callers(session: &mut Session, uri: &Url) -> Vec<Diagnostic> {
    let Some(imported) = session.document(uri) else { return Vec::new() };
    let mut callers = Vec::new();
    for document in session.documents() {
        if document.reads.contains(&imported.context.script) {
            callers.extend(session.uri_of(&document.context.script));
        }
    }
    callers.sort();
    let mut found = Vec::new();
    for caller in callers {
        if let Some((session, document)) = session.analysed(&caller) {
            add_once(&mut found, in_macro_files(session, &caller, document).remove(uri).unwrap_or_default());
        }
    }
    found
}

/// Of two diagnostics with one code and range, the more severe stays. A macro's file alone only warns of a mistake.
pub(crate) fn add_once(known: &mut Vec<Diagnostic>, more: impl IntoIterator<Item = Diagnostic>) {
    let earlier = known.len();
    for diagnostic in more {
        match known[..earlier].iter_mut().find(|other| other.range == diagnostic.range && other.code == diagnostic.code)
        {
            // The protocol gives the most severe level the lowest number.
            Some(other) if diagnostic.severity < other.severity => *other = diagnostic,
            Some(_) => {}
            None => known.push(diagnostic),
        }
    }
}
