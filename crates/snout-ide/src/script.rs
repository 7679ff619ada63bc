//! Small questions about an analysed script that many features ask.

use std::sync::Arc;

use snout_analysis::{Analysis, Placed, Reference};
use snout_plan::{Form, NodeId};
use snout_syntax::{FileId, Span, TextRange};

pub(crate) fn script(analysis: &Analysis) -> &str {
    &analysis.files[FileId::SCRIPT.0 as usize].text
}

pub(crate) fn text_at(analysis: &Analysis, at: Span) -> &str {
    &analysis.files[at.file.0 as usize].text[at.range]
}

/// The script's own statements with their indexes, without the statements of its macros and imports.
pub(crate) fn outermost(analysis: &Analysis) -> impl DoubleEndedIterator<Item = (usize, &Placed)> {
    analysis.statements.iter().enumerate().filter(|(_, placed)| is_outermost(placed))
}

pub(crate) fn is_outermost(placed: &Placed) -> bool {
    placed.call.is_none() && !placed.is_speculative && is_in_script(placed)
}

/// Whether a statement is written in the script's own file, which includes the bodies of its macros.
pub(crate) fn is_in_script(placed: &Placed) -> bool {
    placed.source.file() == FileId::SCRIPT
}

/// The index of the script's next own statement. By then, a macro call or an import has had all its effects.
pub(crate) fn after(analysis: &Analysis, statement: usize) -> usize {
    match analysis.statements[statement + 1..].iter().position(is_outermost) {
        Some(passed) => statement + 1 + passed,
        None => usize::MAX,
    }
}

/// The names in a statement that the checker has resolved.
pub(crate) fn references_in(placed: &Placed) -> &[Reference] {
    match &placed.checked {
        Some(checked) => &checked.references,
        None => &[],
    }
}

/// Whether the user typed a range of a statement just as Pig reads it, with no parameter or renamed alias in it.
pub(crate) fn is_typed_literally(analysis: &Analysis, placed: &Placed, range: TextRange) -> bool {
    text_at(analysis, placed.span_of(range)) == &placed.text()[range]
}

/// The keyword of the written operator that a node belongs to, even if the node is only a helper.
pub(crate) fn operator_keyword(analysis: &Analysis, node: NodeId) -> &'static str {
    match analysis.form(node) {
        Form::ForeachBeforeCasts => "FOREACH",
        Form::CubeExpansion => "CUBE",
        Form::UnionArrangement => "UNION",
        form => form.keyword().unwrap_or("statement"),
    }
}

/// Words for a location, such as `line 3` or `line 3 of macros.pig`.
pub(crate) fn line_of(analysis: &Analysis, at: Span) -> String {
    let line = analysis.line_of(at);
    match analysis.files[at.file.0 as usize].path.file_name() {
        Some(name) if at.file != FileId::SCRIPT => format!("line {line} of {}", name.display()),
        _ => format!("line {line}"),
    }
}

/// The statements in the bodies of the script's own macros, with their ranges and indexes, in the order of the text.
pub(crate) struct MacroBodies<'a>(Vec<(TextRange, usize, &'a Placed)>);

impl<'a> MacroBodies<'a> {
    pub(crate) fn of(analysis: &'a Analysis) -> MacroBodies<'a> {
        let mut statements = Vec::new();
        for (index, placed) in analysis.statements.iter().enumerate() {
            if is_in_script(placed) && !is_outermost(placed) {
                statements.push((placed.span().range, index, placed));
            }
        }
        statements.sort_by_key(|(range, ..)| range.start());
        MacroBodies(statements)
    }

    /// The statements of one body at its first call, or as they were checked without a call, in Pig's order.
    pub(crate) fn statements(&self, body: TextRange) -> Vec<(usize, &'a Placed)> {
        let first = self.0.partition_point(|(range, ..)| range.start() < body.start());
        let mut statements = Vec::new();
        for &(range, index, placed) in &self.0[first..] {
            if range.start() > body.end() {
                break;
            }
            if body.contains_range(range) {
                statements.push((index, placed));
            }
        }
        statements.sort_by_key(|(index, _)| *index);
        if let Some(&(_, earliest)) = statements.first() {
            let first_call = earliest.call.as_ref().map(Arc::as_ptr);
            statements.retain(|(_, placed)| placed.call.as_ref().map(Arc::as_ptr) == first_call);
        }
        statements
    }
}
