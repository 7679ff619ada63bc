//! Rewrites that the user may ask for where nothing is wrong.

mod columns;
mod expansion;
mod load_clauses;

pub use expansion::expansion;
use snout_analysis::{Analysis, Answer, Need, Placed};
use snout_syntax::{TextRange, TextSize};

use crate::cursor::Cursor;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rewrite {
    pub title: &'static str,
    pub edits: Vec<(TextRange, String)>,
}

/// The rewrites for the statement at an offset. `answer` is asked for the first lines of a LOAD's data.
pub fn rewrites(analysis: &Analysis, offset: TextSize, answer: &dyn Fn(&Need) -> Answer) -> Vec<Rewrite> {
    let cursor = Cursor::at(analysis, offset);
    // A macro's body may be called with other columns.
    if cursor.in_macro {
        return Vec::new();
    }
    let Some(placed) = cursor.placed else { return Vec::new() };
    let candidates = [
        columns::expand_stars(analysis, cursor.before),
        columns::name_positions(analysis, cursor.before),
        load_clauses::write(placed, answer),
    ];
    let mut rewrites = Vec::new();
    for rewrite in candidates.into_iter().flatten() {
        if !rewrite.edits.is_empty() {
            rewrites.extend(in_script(placed, rewrite));
        }
    }
    rewrites
}

/// Turns ranges of a statement into ranges of the script. `None` if an edit would touch a parameter's value.
fn in_script(placed: &Placed, mut rewrite: Rewrite) -> Option<Rewrite> {
    for (range, _) in &mut rewrite.edits {
        *range = placed.source.exact_span(*range + placed.range.start())?.range;
    }
    Some(rewrite)
}
