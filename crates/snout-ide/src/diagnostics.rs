//! Where in the script a diagnostic is shown, and the marks that only an editor shows.

use snout_analysis::{Analysis, Audience, UnseenAdvice};
use snout_data::Unseen;
use snout_syntax::{Code, Diagnostic, FileId, Severity, Span, TextRange};

use crate::script::is_outermost;

/// The range of a span in the script. A span in another file gives the statement that brings that file in.
///
/// A parameter file that the configuration names has no such statement, and gives the start of the script.
pub fn anchor(analysis: &Analysis, at: Span) -> TextRange {
    if at.file == FileId::SCRIPT {
        return at.range;
    }
    if let Some(first) = analysis.statements.iter().position(|placed| placed.source.file() == at.file)
        && let Some(includer) = analysis.statements[..first].iter().rfind(|placed| is_outermost(placed))
    {
        return includer.span().range;
    }
    // The diagnostic for a problem in a registered file has a label on the REGISTER.
    for found in &analysis.diagnostics {
        if found.at == at
            && let Some(label) = found.related.iter().find(|label| label.at.file == FileId::SCRIPT)
        {
            return label.at.range;
        }
    }
    TextRange::default()
}

/// Marks each file of an IMPORT, `run` or `exec` that is not here. The command line names these in its summary.
///
/// The file may well exist where the script runs, so this is not a mistake.
pub fn unseen_files(analysis: &Analysis) -> Vec<Diagnostic> {
    let mut marks = Vec::new();
    if analysis.settings().levels.get(Code::UnseenImport.name()) == Some(&None) {
        return marks;
    }
    for (cause, at) in &analysis.unseen {
        let Unseen::File(path) = &**cause else { continue };
        if analysis.diagnostics.iter().any(|found| found.code == Code::MissingFile && found.at == *at) {
            continue;
        }
        let message = format!("`{path}` was not found, so what depends on it is not checked");
        let mut mark = Diagnostic { severity: Severity::Info, ..Diagnostic::warning(Code::UnseenImport, *at, message) };
        if let Some(advice) = UnseenAdvice::of(cause, Audience::Editor) {
            mark = mark.note(format!("correct the path, or {}", advice.remedy));
        }
        marks.push(mark);
    }
    marks
}
