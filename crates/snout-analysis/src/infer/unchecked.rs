//! Gives each unchecked expression the columns and fields that are written in it, so that lineage can follow them.

use std::cell::OnceCell;
use std::sync::Arc;

use snout_plan::{ExprKind, FieldKey, Operator, PathStart, WrittenPath};
use snout_syntax::TextRange;
use snout_syntax::ast::{self, Column};

use super::{Checker, FieldUse, Reference, Target};

/// `totals.n`, where `totals` is the alias of a relation but may also be one of the unseen columns.
pub(super) struct PossibleScalar {
    relation: ast::Name,
    column: FieldKey,
}

impl Checker<'_> {
    /// Notes a projection whose subject has the name of a relation, although it was not taken for that relation.
    pub(super) fn note_possible_scalar(&mut self, subject: &Column, fields: &[Column]) {
        if let (Column::Name(name), [field]) = (subject, fields)
            && self.inputs.alias(&name.text).is_some()
        {
            self.possible_scalars.push(PossibleScalar { relation: name.clone(), column: unresolved(field) });
        }
    }

    /// Runs after the statement is checked, when all its references are known.
    pub(super) fn record_written_paths(&mut self) {
        self.possible_scalars.sort_by_key(|scalar| scalar.relation.range.start());
        let mut finder = PathFinder {
            text: self.text,
            references: &self.out.references,
            sorted_references: OnceCell::new(),
            possible_scalars: &self.possible_scalars,
            first_local: 0,
        };
        for made in &mut self.out.made {
            let operator = Arc::make_mut(&mut made.operator);
            operator.edit_expressions(&mut |expr| {
                if let ExprKind::Unchecked(unchecked) = &mut expr.kind {
                    unchecked.paths = finder.paths_within(expr.range);
                }
            });
            if let Operator::Foreach(foreach) = operator {
                finder.first_local += foreach.locals.len();
            }
        }
    }
}

struct PathFinder<'a> {
    text: &'a str,
    references: &'a [Reference],
    /// The references in the order of the text. Most statements never need them.
    sorted_references: OnceCell<Vec<&'a Reference>>,
    possible_scalars: &'a [PossibleScalar],
    /// How many of the statement's nested aliases belong to earlier blocks.
    first_local: usize,
}

impl PathFinder<'_> {
    fn paths_within(&self, within: TextRange) -> Vec<WrittenPath> {
        let references = self.sorted_references.get_or_init(|| {
            let mut sorted = Vec::from_iter(self.references);
            sorted.sort_by_key(|reference| reference.range.start());
            sorted.dedup_by_key(|reference| reference.range);
            sorted
        });
        let first = references.partition_point(|reference| reference.range.start() < within.start());
        let mut paths = Vec::new();
        for Reference { range, target } in &references[first..] {
            if range.end() > within.end() {
                break;
            }
            match target {
                Target::Local(index) => {
                    paths.push(new_path(PathStart::Local(index.saturating_sub(self.first_local)), *range));
                }
                Target::Relation(_) => paths.push(new_path(PathStart::Relation(self.text[*range].into()), *range)),
                Target::Field(used) => self.add_field(used, *range, &mut paths),
                _ => {}
            }
        }
        paths
    }

    fn add_field(&self, used: &FieldUse, range: TextRange, paths: &mut Vec<WrittenPath>) {
        if let Column::Name(name) = &used.written
            && ast::placeholder_in(&name.text).is_some()
        {
            return;
        }
        let key = match used.index {
            Some(index) => FieldKey::Resolved(index),
            None => unresolved(&used.written),
        };
        match paths.last_mut() {
            Some(last) if used.after_dot && used.owner.contains_range(last.range) => {
                last.fields.push(key);
                last.range = last.range.cover(range);
            }
            // This is a later field of `bag.(a, b)`.
            Some(last) if used.after_dot => {
                let mut sibling = last.clone();
                sibling.fields.pop();
                sibling.fields.push(key);
                paths.push(sibling);
            }
            _ => {
                let mut column = WrittenPath { fields: vec![key], ..new_path(PathStart::Row, range) };
                if used.index.is_none()
                    && let Some(scalar) = self.possible_scalar_at(range)
                {
                    column.is_certain = false;
                    let start = PathStart::Relation(scalar.relation.text.clone());
                    paths.push(WrittenPath { start, fields: vec![scalar.column.clone()], range, is_certain: false });
                }
                paths.push(column);
            }
        }
    }

    fn possible_scalar_at(&self, name: TextRange) -> Option<&PossibleScalar> {
        let index = self.possible_scalars.binary_search_by_key(&name.start(), |scalar| scalar.relation.range.start());
        Some(&self.possible_scalars[index.ok()?])
    }
}

fn new_path(start: PathStart, range: TextRange) -> WrittenPath {
    WrittenPath { start, fields: Vec::new(), range, is_certain: true }
}

fn unresolved(column: &Column) -> FieldKey {
    match column {
        Column::Name(name) => FieldKey::Name(name.text.clone()),
        Column::Position { index, .. } => FieldKey::Position(*index as usize),
    }
}
