//! Where in the script a diagnostic is shown.

use snout_analysis::{Analysis, Placed};
use snout_syntax::{FileId, Span, TextRange};

use crate::site::is_outermost;

/// The place itself or, for one in another file, the statement that brings that file in.
///
/// A parameter file that the configuration names has no such statement, and gets the start of the script.
pub fn anchor(analysis: &Analysis, at: Span) -> TextRange {
    if at.file == FileId::SCRIPT {
        return at.range;
    }
    let first = analysis.statements.iter().position(|placed| placed.source.file() == at.file);
    let includer = first.and_then(|first| analysis.statements[..first].iter().rfind(|placed| is_outermost(placed)));
    // A problem in a registered file points to its REGISTER.
    let labels = analysis.diagnostics.iter().filter(|found| found.at == at).flat_map(|found| &found.related);
    let register = || labels.map(|label| label.at).find(|at| at.file == FileId::SCRIPT);
    includer.map(Placed::span).or_else(register).unwrap_or_default().range
}
