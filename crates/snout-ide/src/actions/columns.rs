//! Writes columns by name, in the place of `*`, a range or a position. Ranges count from the statement's start.

use rustc_hash::FxHashSet;
use snout_analysis::{Analysis, Target, shortest_names};
use snout_data::Schema;
use snout_plan::{ExprKind, Foreach, Operator};
use snout_syntax::ast::{self, OperatorKind, Statement};
use snout_syntax::{TextRange, TextSize, is_reserved};

use super::Rewrite;

/// Each candidate costs a check of the statement, so a wide one is tried only as a whole.
const MOST_TRIED_ALONE: usize = 50;

struct Replacement {
    range: TextRange,
    /// The name and the position of each column that is written there instead.
    columns: Vec<(String, usize)>,
}

pub(super) fn expand_stars(analysis: &Analysis, statement: usize) -> Option<Rewrite> {
    let placed = &analysis.statements[statement];
    let Statement::Operator { operator, .. } = &placed.statement.syntax else { return None };
    let OperatorKind::Foreach { generate, .. } = &operator.kind else { return None };
    let node = analysis.generating_node(*placed.nodes().last()?);
    let Operator::Foreach(foreach) = analysis.operator(node)? else { return None };
    let row = analysis.schema(analysis.inputs(node).next()?)?;
    if row.unseen_columns().is_some() {
        return None;
    }
    let names = writable_names(row);
    let mut replacements = Vec::new();
    for item in generate {
        let is_range = matches!(item.value.kind, ast::ExprKind::Star | ast::ExprKind::Range { .. });
        if is_range && !item.flatten && item.names.is_none() {
            replacements.extend(columns_of_range(foreach, item.value.range, &names));
        }
    }
    Some(checked_rewrite("Write out the columns of `*` and `..`", analysis, statement, replacements))
}

/// The columns that the plan has in place of the `*` or `..` that is written at a range.
fn columns_of_range(foreach: &Foreach, range: TextRange, names: &[Option<&str>]) -> Option<Replacement> {
    let mut columns = Vec::new();
    for item in &foreach.items {
        if item.value.range != range {
            continue;
        }
        let ExprKind::Column(index) = item.value.kind else { return None };
        match *names.get(index)? {
            Some(name) => columns.push((name.to_owned(), index)),
            None => columns.push((format!("${index}"), index)),
        }
    }
    if columns.is_empty() { None } else { Some(Replacement { range, columns }) }
}

pub(super) fn name_positions(analysis: &Analysis, statement: usize) -> Option<Rewrite> {
    let placed = &analysis.statements[statement];
    // Most positions of a statement are in one row, whose names are then worked out only once.
    let mut last_row = None;
    let mut names = Vec::new();
    let mut replacements = Vec::new();
    for reference in &placed.checked.as_ref()?.references {
        let Target::Field(used) = &reference.target else { continue };
        let (ast::Column::Position { .. }, Some(row), Some(index)) = (&used.written, &used.among, used.index) else {
            continue;
        };
        if placed.source.exact_span(reference.range + placed.range.start()).is_none() {
            continue;
        }
        if last_row != Some(row) {
            last_row = Some(row);
            names = writable_names(row);
        }
        if let Some(&Some(name)) = names.get(index) {
            replacements.push(Replacement { range: reference.range, columns: vec![(name.to_owned(), index)] });
        }
    }
    Some(checked_rewrite("Turn positions into names", analysis, statement, replacements))
}

/// The shortest name of each column, if a script can write that name.
fn writable_names(row: &Schema) -> Vec<Option<&str>> {
    shortest_names(row).into_iter().map(|name| name.filter(is_writable)).collect()
}

fn is_writable(name: &&str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|character| character.is_ascii_alphanumeric() || "_:".contains(character))
        && (*name == "group" || !is_reserved(name))
}

/// Keeps only the replacements whose names no alias shadows.
/// See the conformance case schemas/nested-alias-shadows-field.
fn checked_rewrite(title: &'static str, analysis: &Analysis, statement: usize, mut all: Vec<Replacement>) -> Rewrite {
    all.sort_by_key(|one| one.range.start());
    all.dedup_by_key(|one| one.range);
    if !all.is_empty() && !resolves(analysis, statement, &all) {
        all.truncate(MOST_TRIED_ALONE);
        all.retain(|one| resolves(analysis, statement, std::slice::from_ref(one)));
    }
    let mut edits = Vec::new();
    for Replacement { range, columns } in all {
        let names: Vec<String> = columns.into_iter().map(|(name, _)| name).collect();
        edits.push((range, names.join(", ")));
    }
    Rewrite { title, edits }
}

/// Whether each new name finds its column, once the replacements are made.
fn resolves(analysis: &Analysis, statement: usize, replacements: &[Replacement]) -> bool {
    let old = analysis.statements[statement].text();
    let mut new = String::new();
    let mut copied = 0;
    let mut unconfirmed = FxHashSet::default();
    for Replacement { range, columns } in replacements {
        new.push_str(&old[copied..range.start().into()]);
        for (order, (name, index)) in columns.iter().enumerate() {
            if order > 0 {
                new.push_str(", ");
            }
            unconfirmed.insert((TextRange::at(TextSize::of(&new), TextSize::of(name)), Some(*index)));
            new.push_str(name);
        }
        copied = range.end().into();
    }
    new.push_str(&old[copied..]);
    for reference in &analysis.probe(statement, &new).checked.references {
        if let Target::Field(used) = &reference.target {
            unconfirmed.remove(&(reference.range, used.index));
        }
    }
    unconfirmed.is_empty()
}
