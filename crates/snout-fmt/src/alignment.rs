//! Lines up the `=` of neighbouring statements. Only names and empty lines decide this, and formatting changes neither,
//! so a second pass agrees with the first.

use snout_syntax::TextRange;

/// A statement, at the top level or in a block.
pub(crate) struct Neighbour {
    /// The width of what stands before its `=`, or `None` if it assigns nothing.
    pub target_width: Option<usize>,
    pub follows_blank_line: bool,
}

/// How many spaces to add before the `=` of each statement.
pub(crate) fn paddings(statements: &[Neighbour]) -> Vec<usize> {
    let stand_together = |first: &Neighbour, next: &Neighbour| {
        first.target_width.is_some() && next.target_width.is_some() && !next.follows_blank_line
    };
    let mut paddings = Vec::with_capacity(statements.len());
    for run in statements.chunk_by(stand_together) {
        let widths = run.iter().map(|statement| statement.target_width.unwrap_or(0));
        let widest = widths.clone().max().unwrap_or(0);
        paddings.extend(widths.map(|width| widest - width));
    }
    paddings
}

/// `statements` are where each is written in the text.
pub(crate) fn top_level_paddings(text: &str, statements: &[TextRange]) -> Vec<usize> {
    let mut neighbours = Vec::with_capacity(statements.len());
    let mut end = 0;
    for &at in statements {
        let between = text.get(end..at.start().into()).unwrap_or_default();
        neighbours
            .push(Neighbour { target_width: target_width(&text[at]), follows_blank_line: has_blank_line(between) });
        end = at.end().into();
    }
    paddings(&neighbours)
}

/// The width of the `a` in `a = ...`, or of the `a, b` before a macro call, once it is formatted.
fn target_width(statement: &str) -> Option<usize> {
    let (targets, _) = statement.split_once('=')?;
    let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || "_${}".contains(letter);
    let mut names = Vec::new();
    for name in targets.split(',').map(str::trim) {
        if name.is_empty() || !name.chars().all(is_in_name) {
            return None;
        }
        names.push(name);
    }
    Some(names.join(", ").len())
}

fn has_blank_line(between: &str) -> bool {
    between.replace("\r\n", "\n").replace('\r', "\n").replace([' ', '\t'], "").contains("\n\n")
}
