//! Rewrites that the user may ask for where nothing is wrong.

mod columns;
mod expansion;
mod load_clauses;

pub use expansion::expansion;
use snout_analysis::{Analysis, Answer, Need};
use snout_syntax::{TextRange, TextSize};

use crate::site::Site;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rewrite {
    pub title: &'static str,
    pub edits: Vec<(TextRange, String)>,
}

/// For the statement at a place. `answer` is asked for the first lines of a LOAD's data.
pub fn rewrites(analysis: &Analysis, offset: TextSize, answer: &dyn Fn(&Need) -> Answer) -> Vec<Rewrite> {
    let site = Site::at(analysis, offset);
    // A macro's body may be called with other columns.
    let Some(placed) = site.placed.filter(|_| !site.in_macro) else { return Vec::new() };
    let found = [
        columns::expand_stars(analysis, site.before),
        columns::name_positions(analysis, site.before),
        load_clauses::write(placed, answer),
    ];
    let placed_in_script = |rewrite: Rewrite| {
        let edits = rewrite
            .edits
            .into_iter()
            .map(|(range, text)| Some((placed.source.exact_span(range + placed.range.start())?.range, text)));
        Some(Rewrite { edits: edits.collect::<Option<_>>()?, ..rewrite })
    };
    found.into_iter().flatten().filter(|rewrite| !rewrite.edits.is_empty()).filter_map(placed_in_script).collect()
}
