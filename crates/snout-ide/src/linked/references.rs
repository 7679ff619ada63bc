//! The references to a column in the scripts that store it or load it, whatever they call it.

use rustc_hash::FxHashSet;
use snout_analysis::{Analysis, Database, Key, Part, Target, unprefixed};
use snout_lineage::Folder;
use snout_syntax::{Span, TextSize};

use super::{column_at, column_of};
use crate::script::references_in;
use crate::symbols::FieldTracer;
use crate::{FileRanges, ranges_by_file};

/// A rename leaves these alone, because each script names the columns of stored data for itself.
pub fn references_elsewhere(
    folder: &Folder,
    analysis: &Analysis,
    offset: TextSize,
    includes_definitions: bool,
) -> Vec<FileRanges> {
    let Some(column) = column_at(analysis, offset) else { return Vec::new() };
    let db = Database::default();
    let mut found = Vec::new();
    for (other, copies) in folder.copies_elsewhere(&db, analysis, column) {
        found.extend(ranges_by_file(other, mentions_of(other, copies, includes_definitions)));
    }
    found
}

fn mentions_of(analysis: &Analysis, copies: Vec<Part>, includes_definitions: bool) -> Vec<Span> {
    let copies: FxHashSet<Part> = copies.into_iter().map(without_prefixes).collect();
    let mut fields = FieldTracer::new(analysis);
    let mut spans = Vec::new();
    for (statement, placed) in analysis.statements.iter().enumerate() {
        for reference in references_in(placed) {
            if (includes_definitions || !matches!(reference.target, Target::Declared(_)))
                && let Some(column) = column_of(&mut fields, statement, reference)
                && copies.contains(&without_prefixes(column))
            {
                spans.push(placed.span_of(reference.range));
            }
        }
    }
    spans
}

/// A script may write an unseen column as `sales::id` or as `id`.
fn without_prefixes(mut part: Part) -> Part {
    for key in &mut part.path {
        if let Key::Named(name) = key {
            *name = unprefixed(name).into();
        }
    }
    part
}
