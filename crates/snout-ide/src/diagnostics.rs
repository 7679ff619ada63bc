//! Where in the script a diagnostic is shown.

use snout_analysis::Analysis;
use snout_syntax::{FileId, Span, TextRange};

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
