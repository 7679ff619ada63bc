//! The names of a plan's columns.
//!
//! Pig only ever puts a prefix in front of a name, so a *part* of a name such as `sales::id` is counted from the end.

use snout_analysis::{Analysis, Column, FieldUse, is_found_by};
use snout_plan::NodeId;

/// The full name of the field that a name or position reads.
pub(crate) fn used_name(used: &FieldUse) -> Option<&str> {
    Some(used.among.as_ref()?.get(used.index?)?.name()?)
}

pub(crate) fn name_of<'a>(analysis: &'a Analysis, column: &Column) -> Option<&'a str> {
    Some(analysis.field(column)?.name()?)
}

pub(super) fn word_of(name: &str, part: usize) -> Option<&str> {
    name.rsplit("::").nth(part)
}

pub(super) fn part_of(name: &str, word: &str) -> Option<usize> {
    name.rsplit("::").position(|part| part == word)
}

/// One part of a column's name.
pub(super) fn word_of_column<'a>(analysis: &'a Analysis, column: &Column, part: usize) -> Option<&'a str> {
    word_of(name_of(analysis, column)?, part)
}

/// The source itself if it has the name, or else its field of that name, as when a function passes tuples on.
pub(super) fn namesake(analysis: &Analysis, source: &Column, name: &str) -> Option<Column> {
    match name_of(analysis, source) {
        Some(own) if is_found_by(name, own) => Some(source.clone()),
        _ => child(analysis, source, name),
    }
}

/// The field of a tuple or bag whose name is the longest ending of a name.
pub(super) fn child(analysis: &Analysis, parent: &Column, name: &str) -> Option<Column> {
    let mut best = None;
    let mut best_length = 0;
    for (index, field) in analysis.field(parent)?.ty.fields()?.iter().enumerate() {
        if let Some(own) = field.name()
            && is_found_by(name, own)
            && own.len() >= best_length
        {
            best = Some(index);
            best_length = own.len();
        }
    }
    Some(Column { node: parent.node, path: extended(&parent.path, best?) })
}

/// The fields of a relation, at any depth, that have a word in their names, each with the part that has the word.
pub(super) fn columns_with(analysis: &Analysis, node: NodeId, word: &str) -> Vec<(Column, usize)> {
    let Some(schema) = analysis.schema(node) else { return Vec::new() };
    let mut found = Vec::new();
    let mut pending = vec![(Vec::new(), schema)];
    while let Some((outer, row)) = pending.pop() {
        for (index, field) in row.iter().enumerate() {
            if let Some(inner) = field.ty.fields() {
                pending.push((extended(&outer, index), inner));
            }
            let Some(name) = field.name() else { continue };
            for (part, text) in name.rsplit("::").enumerate() {
                // RANK names its column `rank_ALIAS`. See Pig's LORank.
                if text == word || text.strip_prefix("rank_") == Some(word) {
                    found.push((Column { node, path: extended(&outer, index) }, part));
                }
            }
        }
    }
    found
}

fn extended(path: &[usize], index: usize) -> Vec<usize> {
    [path, &[index]].concat()
}
