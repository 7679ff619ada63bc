//! Resolves columns, ranges, projections and scalars.

use std::sync::Arc;

use snout_data::{Field, FieldName, Schema, Type, Unseen};
use snout_plan::{ExprForm, ExprKind};
use snout_syntax::ast::{self, Column};
use snout_syntax::{Code, Diagnostic, TextRange};

use super::field_names::Lookup;
use super::unknown_field::Place;
use super::{Checker, FieldUse, Relation, Scope, Slot, Target, Typed, mistake};
use crate::wording::count;

/// A column's position and field, or what hides them.
pub(super) type Resolved = Result<(usize, Field), Arc<Unseen>>;

/// The positions of several columns, or why one of them is unseen.
pub(super) type Positions = Result<Vec<usize>, Arc<Unseen>>;

impl<'a> Checker<'a> {
    pub(super) fn column(&mut self, column: &Column, scope: &Scope) -> Typed {
        let range = column.range();
        if let Column::Name(name) = column {
            match self.relation_named(name, scope) {
                Ok(None) => {}
                Ok(Some(relation)) => return self.bare_relation(name, relation, scope),
                Err(cause) => return self.hidden_column(cause, column, scope),
            }
            if let Some(local) = self.local(name, scope) {
                return local;
            }
        }
        match self.resolve(column, scope, Place::Row) {
            Ok((index, field)) => scope.column(index, field, range).written_as(form_of(std::slice::from_ref(column))),
            Err(cause) => Typed::new(ExprKind::unchecked(cause.clone()), self.hidden_field(column, cause), range),
        }
    }

    /// A column that we cannot see still answers to the name by which it was asked for.
    fn hidden_field(&self, column: &Column, cause: Arc<Unseen>) -> Field {
        match column {
            Column::Name(name) if *cause != Unseen::Mistake && self.placeholder(&name.text).is_none() => {
                Field::named(name.text.clone(), Type::Unseen(cause))
            }
            _ => Field::unseen(cause),
        }
    }

    fn hidden_column(&mut self, cause: Arc<Unseen>, column: &Column, scope: &Scope) -> Typed {
        self.refer_to_field(column, scope, Place::Row, None);
        Typed::hidden(cause, column.range())
    }

    /// The relation that a name reads as a scalar: one that has the name, where the input has no such column.
    pub(super) fn relation_named(&mut self, name: &ast::Name, scope: &Scope) -> Result<Option<Slot>, Arc<Unseen>> {
        let Some(relation) = self.inputs.alias(&name.text) else { return Ok(None) };
        if name.text == "cube" || self.locals.is_operator(&name.text, scope) {
            return Ok(None);
        }
        let Some(outer) = self.relation(scope.input).schema.clone() else { return Ok(Some(relation)) };
        match self.indexes.find(&outer, &name.text) {
            Lookup::Found(_) => Ok(None),
            Lookup::Unseen(cause) => Err(cause),
            Lookup::Missing | Lookup::Ambiguous(_) => Ok(Some(relation)),
        }
    }

    /// Finds a column in the scope's row, and reports it if there is none.
    pub(super) fn resolve(&mut self, column: &Column, scope: &Scope, place: Place) -> Resolved {
        let found = match (column, &scope.row) {
            (Column::Position { index, .. }, None) => Ok((*index as usize, Field::unnamed(Type::Bytearray))),
            (Column::Position { index, range }, Some(row)) => self.position(*index as usize, *range, row, scope, place),
            (Column::Name(name), row) => {
                let lookup = match (self.placeholder(&name.text), row) {
                    (Some(cause), _) => Lookup::Unseen(cause),
                    (None, Some(row)) => self.indexes.find(row, &name.text),
                    (None, None) => Lookup::Missing,
                };
                match (lookup, row) {
                    (Lookup::Found(index), Some(row)) => Ok((index, row[index].clone())),
                    (Lookup::Unseen(cause), _) => Err(cause),
                    (lookup, _) => {
                        self.unknown_field(name, &lookup, scope, place);
                        Err(mistake())
                    }
                }
            }
        };
        self.refer_to_field(column, scope, place, found.as_ref().ok().map(|(index, _)| *index));
        found
    }

    fn position(&mut self, index: usize, at: TextRange, row: &Schema, scope: &Scope, place: Place) -> Resolved {
        // What we cannot count may have no schema at all, and then neither has the row.
        if let Some(cause) = row.unseen_columns() {
            return Err(cause.clone());
        }
        if let Some(field) = row.get(index) {
            return Ok((index, field.clone()));
        }
        let message = format!("there is no `${index}`: {} has {}", self.quote(scope.owner), count(row.len(), "column"));
        let note = match row.len().checked_sub(1) {
            Some(last) => format!("positions count from `$0`, so the last is `${last}`"),
            None => "a UNION of tuples that differ, or a cast to `tuple()`, leaves no fields to read".to_owned(),
        };
        let pig_error = if place == Place::Inside { 1127 } else { 1000 };
        self.fault(Diagnostic::error(Code::PositionOutOfRange, at, message).note(note).pig_error(pig_error));
        Err(mistake())
    }

    fn refer_to_field(&mut self, column: &Column, scope: &Scope, place: Place, index: Option<usize>) {
        let after_dot = place != Place::Row;
        let locals = if after_dot { 0..0 } else { self.locals.visible(scope) };
        let (among, input, owner) = (scope.row.clone(), scope.input, scope.owner);
        let is_column_of_input = place == Place::Scalar || place == Place::Row && !scope.nested;
        let used =
            FieldUse { written: column.clone(), among, index, input, owner, locals, after_dot, is_column_of_input };
        self.refer(column.range(), Target::Field(used));
    }

    /// An entry of a list, where `*` and a range stand for several columns.
    pub(super) fn expand(&mut self, expr: &ast::Expr, scope: &Scope) -> Vec<Typed> {
        let range = expr.range;
        let uncounted = |cause: Arc<Unseen>| {
            vec![Typed::new(ExprKind::unchecked(cause.clone()), Field::unseen_columns(cause), range)]
        };
        let (from, to) = match &expr.kind {
            ast::ExprKind::Star => (None, None),
            ast::ExprKind::Range { from, to } => (from.as_ref(), to.as_ref()),
            ast::ExprKind::Placeholder(name) => return uncounted(self.inputs.placeholder(name)),
            _ => return vec![self.expr(expr, scope)],
        };
        if let (Some(Column::Position { index, .. }), None, Some(row)) = (from, to, &scope.row)
            && *index as usize >= row.len()
            && row.unseen_columns().is_none()
        {
            return Vec::new();
        }
        let mut end = |end: &Column| {
            let end = self.unaliased(end, scope);
            self.resolve(end, scope, Place::Row)
        };
        let [from, to] = [from, to].map(|column| column.map(&mut end).transpose());
        let (first, last) = match (from, to) {
            (Ok(from), Ok(to)) => (from.map_or(0, |(index, _)| index), to.map(|(index, _)| index)),
            (Err(cause), _) | (_, Err(cause)) => return uncounted(cause),
        };
        let end = match (last, &scope.row) {
            (Some(last), _) if last > 0 && first > last => {
                let message = "this range runs backwards: its first column comes after its last";
                self.fault(Diagnostic::error(Code::BackwardRange, range, message).pig_error(1127));
                return uncounted(mistake());
            }
            (Some(last), _) => last + 1,
            (None, Some(row)) => row.len(),
            (None, None) => {
                return vec![
                    Typed::unnamed(ExprKind::ColumnsFrom(first), Type::Tuple(None), range).written_as(ExprForm::Range),
                ];
            }
        };
        if !self.spend(end.saturating_sub(first), range) {
            return uncounted(mistake());
        }
        let field = |index| scope.row.as_ref().and_then(|row| row.get(index).cloned());
        let column = |index| {
            scope
                .column(index, field(index).unwrap_or(Field::unnamed(Type::Bytearray)), range)
                .written_as(ExprForm::Range)
        };
        (first..end).map(column).collect()
    }

    pub(super) fn expand_all<'e>(
        &mut self,
        list: impl IntoIterator<Item = &'e ast::Expr>,
        scope: &Scope,
    ) -> Vec<Typed> {
        list.into_iter().flat_map(|expr| self.expand(expr, scope)).collect()
    }

    pub(super) fn project(&mut self, of: &ast::Expr, columns: &[Column], range: TextRange, scope: &Scope) -> Typed {
        if let ast::ExprKind::Column(subject @ Column::Name(name)) = &of.kind {
            if let Ok(Some(relation)) = self.relation_named(name, scope) {
                return self.scalar(name, relation, columns, range, scope);
            }
            self.note_possible_scalar(subject, columns);
            if let Some(cause) = &self.inputs.open
                && !self.names_a_column(&name.text, scope)
            {
                return self.hidden_column(cause.clone(), subject, scope);
            }
        }
        let of = self.expr(of, scope);
        let inside = scope.inside(&of, of.expr.range);
        if let Some(cause) = of.ty().unseen_cause() {
            // It may be a bag, whose projection has no name, or a tuple, whose field has one.
            return Typed::hidden(cause.clone(), range);
        }
        let by_name = columns.iter().any(|column| matches!(column, Column::Name(_)));
        if !matches!(of.ty(), Type::Tuple(_) | Type::Bag(_)) && (by_name || *of.ty() != Type::Bytearray) {
            self.has_no_fields(&of, columns, range);
            return Typed::mistake(range);
        }
        if by_name && of.is_shaped_late() {
            self.named_too_early(&of, range);
            return Typed::mistake(range);
        }
        let (positions, fields) = self.resolve_all(columns, &inside, Place::Inside);
        let early = inside.early_fields(positions.as_deref().ok()).map(|fields| match (of.ty(), &fields[..]) {
            (Type::Bag(_), _) => Type::bag_of(Some(fields)),
            (_, [only]) => only.ty.clone(),
            _ => Type::Tuple(Some(fields)),
        });
        if let (Type::Bag(_), Some([only]), [Column::Name(name)]) = (of.ty(), inside.row.as_deref(), columns)
            && let (Ok(_), Type::Tuple(Some(inner))) = (&positions, &only.ty)
            && matches!(self.indexes.find(inner, &name.text), Lookup::Missing)
        {
            let message = format!("Pig cannot name `{}` here, because a tuple is the bag's only field", name.text);
            let diagnostic = Diagnostic::error(Code::UnknownField, name.range, message).pig_error(1000);
            self.fault(diagnostic.fix("write `$0`", name.range, "$0"));
        }
        let result = match (of.ty(), &fields[..]) {
            (Type::Bag(None), _) => Field::unnamed(Type::bag_of(None)),
            (Type::Bag(_), _) => Field::unnamed(Type::bag_of(Some(fields.into()))),
            (_, [only]) => only.clone(),
            _ if inside.row.as_ref().is_none_or(|row| row.is_empty()) => Field::unnamed(Type::Bytearray),
            _ => Field { name: joined_name(&of.name, &fields), ty: Type::Tuple(Some(fields.into())) },
        };
        Typed::new(projection_of(of, positions), result, range).with_early(early).written_as(form_of(columns))
    }

    /// The columns' positions, unless one is hidden, and their fields.
    pub(super) fn resolve_all(&mut self, columns: &[Column], scope: &Scope, place: Place) -> (Positions, Vec<Field>) {
        let resolved: Vec<Resolved> = columns.iter().map(|column| self.resolve(column, scope, place)).collect();
        let positions = resolved.iter().map(|found| found.clone().map(|(index, _)| index)).collect();
        let fields = resolved.into_iter().zip(columns).map(|(found, column)| match (found, column) {
            (Ok((_, field)), _) => field,
            (Err(cause), Column::Name(name)) if self.placeholder(&name.text).is_some() => Field::unseen_columns(cause),
            (Err(cause), _) => self.hidden_field(column, cause),
        });
        (positions, fields.collect())
    }

    fn names_a_column(&mut self, name: &str, scope: &Scope) -> bool {
        let in_row = |row| !self.indexes.matches(row, name).is_empty();
        self.locals.find(name, scope).is_some() || scope.row.as_ref().is_some_and(in_row)
    }

    fn scalar(
        &mut self,
        name: &ast::Name,
        relation: Slot,
        columns: &[Column],
        range: TextRange,
        scope: &Scope,
    ) -> Typed {
        self.refer(name.range, Target::Relation(relation));
        let [column] = columns else {
            let message = format!("`{}` is a relation, and a scalar reads just one of its columns", name.text);
            self.refuse(Diagnostic::error(Code::BadScalar, range, message).pig_error(1200));
            return Typed::mistake(range);
        };
        let Relation { schema, early, .. } = self.relation(relation).clone();
        let row = Scope { row: schema, early, owner: name.range, input: relation, ..scope.clone() };
        let (column, field) = match self.resolve(column, &row, Place::Scalar) {
            Ok(found) => found,
            Err(cause) => return Typed::hidden(cause, range),
        };
        Typed::new(ExprKind::Scalar { relation: self.scalar_index(relation), column }, field, range)
            .with_early(row.early_type(column))
            .written_as(form_of(columns))
    }

    fn scalar_index(&mut self, relation: Slot) -> usize {
        self.scalars.iter().position(|known| *known == relation).unwrap_or_else(|| {
            self.scalars.push(relation);
            self.scalars.len() - 1
        })
    }
}

pub(super) fn projection_of(subject: Typed, positions: Positions) -> ExprKind {
    match positions {
        Ok(columns) => ExprKind::Project { of: Box::new(subject.expr), columns },
        Err(cause) => ExprKind::unchecked(cause),
    }
}

pub(super) fn form_of(columns: &[Column]) -> ExprForm {
    let are_positions = columns.iter().all(|column| matches!(column, Column::Position { .. }));
    if are_positions { ExprForm::Position } else { ExprForm::Plain }
}

/// Pig calls `t.(w, n)` `t_w_n`.
fn joined_name(tuple: &FieldName, fields: &[Field]) -> FieldName {
    let mut names = fields.iter().map(|field| &field.name).chain([tuple]);
    if let Some(unknowable) = names.find(|name| matches!(name, FieldName::Unseen(_) | FieldName::Numbered(_))) {
        return unknowable.clone();
    }
    let first = if let FieldName::Named(name) = tuple { name } else { "null" };
    let rest = fields.iter().flat_map(|field| ["_", field.name().map_or("", |name| name)]);
    FieldName::Named([first].into_iter().chain(rest).collect())
}
