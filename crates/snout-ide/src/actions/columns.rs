//! Writes columns by name, in the place of `*`, a range or a position. Ranges count from the statement's start.

use snout_analysis::{Analysis, Target, shortest_names};
use snout_data::Schema;
use snout_plan::{ExprKind, Operator};
use snout_syntax::ast::{self, OperatorKind, Statement};
use snout_syntax::{TextRange, TextSize, is_reserved};

use super::Rewrite;

/// Each candidate costs a check of the statement, so a wide one is tried only as a whole.
const MOST_TRIED_ALONE: usize = 50;

/// A text to replace, and the columns that take its place, each with its position.
type Replacement = (TextRange, Vec<(String, usize)>);

pub(super) fn expand_stars(analysis: &Analysis, statement: usize) -> Option<Rewrite> {
    let placed = &analysis.statements[statement];
    let Statement::Operator { operator, .. } = &placed.statement.syntax else { return None };
    let OperatorKind::Foreach { generate, .. } = &operator.kind else { return None };
    let node = analysis.nodes().find(|node| {
        analysis.statement_of(*node) == statement && analysis.keyword_of(*node) == placed.span_of(operator.keyword)
    })?;
    let Operator::Foreach(foreach) = analysis.operator(node)? else { return None };
    let row = analysis.schema(analysis.inputs(node).next()?).filter(|row| row.unseen_columns().is_none())?;
    let names = spellings(row);
    let is_range = |item: &&ast::GenerateItem| {
        matches!(item.value.kind, ast::ExprKind::Star | ast::ExprKind::Range { .. })
            && !item.flatten
            && item.names.is_none()
    };
    let replacement = |item: &ast::GenerateItem| {
        let own = foreach.items.iter().filter(|planned| planned.value.range == item.value.range);
        let columns = own.map(|planned| match planned.value.kind {
            ExprKind::Column(index) => {
                Some((names.get(index)?.map_or_else(|| format!("${index}"), str::to_owned), index))
            }
            _ => None,
        });
        Some((item.value.range, columns.collect::<Option<Vec<_>>>().filter(|columns| !columns.is_empty())?))
    };
    let replacements = generate.iter().filter(is_range).filter_map(replacement).collect();
    Some(rewrite("Write out the columns of `*` and `..`", analysis, statement, replacements))
}

pub(super) fn name_positions(analysis: &Analysis, statement: usize) -> Option<Rewrite> {
    let placed = &analysis.statements[statement];
    let mut spelt: Option<(&Schema, Vec<Option<&str>>)> = None;
    let replacements = placed.checked.as_ref()?.references.iter().filter_map(|reference| {
        let Target::Field(used) = &reference.target else { return None };
        placed.text()[reference.range].strip_prefix('$')?.parse::<u32>().ok()?;
        placed.source.exact_span(reference.range + placed.range.start())?;
        let (row, index) = (used.among.as_ref()?, used.index?);
        spelt.take_if(|(known, _)| *known != row);
        let (_, names) = spelt.get_or_insert_with(|| (row, spellings(row)));
        Some((reference.range, vec![((*names.get(index)?)?.to_owned(), index)]))
    });
    Some(rewrite("Turn positions into names", analysis, statement, replacements.collect()))
}

/// The shortest name of each column, if a script can write it.
fn spellings(row: &Schema) -> Vec<Option<&str>> {
    let is_writable = |name: &&str| {
        name.starts_with(|first: char| first.is_ascii_alphabetic())
            && name.chars().all(|character| character.is_ascii_alphanumeric() || "_:".contains(character))
            && (*name == "group" || !is_reserved(name))
    };
    shortest_names(row).into_iter().map(|name| name.filter(is_writable)).collect()
}

/// Keeps the replacements whose names no alias hides.
fn rewrite(title: &'static str, analysis: &Analysis, statement: usize, mut all: Vec<Replacement>) -> Rewrite {
    all.sort_by_key(|(range, _)| range.start());
    all.dedup_by_key(|(range, _)| *range);
    if !all.is_empty() && !resolves(analysis, statement, &all) {
        all.truncate(MOST_TRIED_ALONE);
        all.retain(|one| resolves(analysis, statement, std::slice::from_ref(one)));
    }
    let text = |columns: Vec<(String, usize)>| columns.into_iter().map(|(name, _)| name).collect::<Vec<_>>().join(", ");
    Rewrite { title, edits: all.into_iter().map(|(range, columns)| (range, text(columns))).collect() }
}

fn resolves(analysis: &Analysis, statement: usize, replacements: &[Replacement]) -> bool {
    let old = analysis.statements[statement].text();
    let (mut new, mut copied, mut expected) = (String::new(), 0, Vec::new());
    for (range, columns) in replacements {
        new.push_str(&old[copied..range.start().into()]);
        for (order, (name, index)) in columns.iter().enumerate() {
            new.push_str(if order > 0 { ", " } else { "" });
            expected.push((TextRange::at(TextSize::of(&new), TextSize::of(name)), *index));
            new.push_str(name);
        }
        copied = range.end().into();
    }
    let probe = analysis.probe(statement, &(new + &old[copied..]));
    let found = probe.checked.references.iter().filter_map(|reference| match &reference.target {
        Target::Field(used) => Some((reference.range, used.index?)),
        _ => None,
    });
    let found: rustc_hash::FxHashSet<_> = found.collect();
    expected.iter().all(|column| found.contains(column))
}
