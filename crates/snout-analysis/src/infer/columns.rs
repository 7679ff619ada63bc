//! Resolves columns, ranges, projections and scalars.

use std::sync::Arc;

use snout_data::{Field, FieldName, Schema, Type, Unseen};
use snout_plan::{ExprForm, ExprKind};
use snout_syntax::ast::{self, Column};
use snout_syntax::{Code, Diagnostic, TextRange};

use super::field_names::Lookup;
use super::unknown_field::ColumnContext;
use super::{CUBE, Checker, FieldUse, Relation, Scope, Slot, Target, Typed, mistake};
use crate::wording::count;

/// A column's position and field, or why they are unseen.
pub(super) type Resolved = Result<(usize, Field), Arc<Unseen>>;

/// The positions of several columns, or why one of them is unseen.
pub(super) type Positions = Result<Vec<usize>, Arc<Unseen>>;

impl<'a> Checker<'a> {
    pub(super) fn column(&mut self, column: &Column, scope: &Scope) -> Typed {
        if let Column::Name(name) = column {
            match self.relation_named(name, scope) {
                Ok(None) => {}
                Ok(Some(relation)) => return self.bare_relation(name, relation, scope),
                Err(cause) => return self.unseen_column(cause, column, scope),
            }
            if let Some(local) = self.local(name, scope) {
                return local;
            }
        }
        let range = column.range();
        match self.resolve(column, scope, ColumnContext::Row) {
            Ok((index, field)) => scope.column(index, field, range).written_as(form_of(std::slice::from_ref(column))),
            Err(cause) => Typed::new(ExprKind::unchecked(cause.clone()), self.unseen_field(column, cause), range),
        }
    }

    /// An unseen column keeps the name by which the script asked for it, so that later statements can use that name.
    fn unseen_field(&self, column: &Column, cause: Arc<Unseen>) -> Field {
        match column {
            Column::Name(name) if *cause != Unseen::Mistake && self.placeholder(&name.text).is_none() => {
                Field::named(name.text.clone(), Type::Unseen(cause))
            }
            _ => Field::unseen(cause),
        }
    }

    fn unseen_column(&mut self, cause: Arc<Unseen>, column: &Column, scope: &Scope) -> Typed {
        self.refer_to_field(column, scope, ColumnContext::Row, None);
        Typed::unchecked(cause, column.range())
    }

    /// The relation that a name means in an expression. A column of the operator's input wins over a relation.
    /// See the conformance case schemas/bag-field-beats-relation-of-same-name.
    pub(super) fn relation_named(&mut self, name: &ast::Name, scope: &Scope) -> Result<Option<Slot>, Arc<Unseen>> {
        let Some(relation) = self.inputs.alias(&name.text) else { return Ok(None) };
        if name.text == CUBE || self.locals.names_an_operator(&name.text, scope) {
            return Ok(None);
        }
        let Some(input_row) = self.relation(scope.input).schema.clone() else { return Ok(Some(relation)) };
        match self.indexes.find(&input_row, &name.text) {
            Lookup::Found(_) => Ok(None),
            Lookup::Unseen(cause) => Err(cause),
            Lookup::Missing | Lookup::Ambiguous(_) => Ok(Some(relation)),
        }
    }

    /// Finds a column in the scope's row, and reports it if there is none.
    pub(super) fn resolve(&mut self, column: &Column, scope: &Scope, context: ColumnContext) -> Resolved {
        let found = match column {
            Column::Position { index, range } => self.resolve_position(*index as usize, *range, scope, context),
            Column::Name(name) => self.resolve_name(name, scope, context),
        };
        let index = if let Ok((index, _)) = &found { Some(*index) } else { None };
        self.refer_to_field(column, scope, context, index);
        found
    }

    fn resolve_name(&mut self, name: &ast::Name, scope: &Scope, context: ColumnContext) -> Resolved {
        if let Some(cause) = self.placeholder(&name.text) {
            return Err(cause);
        }
        let lookup = match &scope.row {
            Some(row) => match self.indexes.find(row, &name.text) {
                Lookup::Found(index) => return Ok((index, row[index].clone())),
                Lookup::Unseen(cause) => return Err(cause),
                failed => failed,
            },
            None => Lookup::Missing,
        };
        self.unknown_field(name, &lookup, scope, context);
        Err(mistake())
    }

    fn resolve_position(&mut self, index: usize, at: TextRange, scope: &Scope, context: ColumnContext) -> Resolved {
        let Some(row) = &scope.row else { return Ok((index, Field::unnamed(Type::Bytearray))) };
        // Unseen columns may turn out to have no schema, and then the whole row has none.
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
        let pig_error = if context == ColumnContext::Projection { 1127 } else { 1000 };
        self.fault(Diagnostic::error(Code::PositionOutOfRange, at, message).note(note).pig_error(pig_error));
        Err(mistake())
    }

    fn refer_to_field(&mut self, column: &Column, scope: &Scope, context: ColumnContext, index: Option<usize>) {
        let after_dot = context != ColumnContext::Row;
        let used = FieldUse {
            written: column.clone(),
            among: scope.row.clone(),
            index,
            input: scope.input,
            owner: scope.owner,
            locals: if after_dot { 0..0 } else { self.locals.visible(scope) },
            after_dot,
            is_column_of_input: context == ColumnContext::Scalar || !after_dot && !scope.nested,
        };
        self.refer(column.range(), Target::Field(used));
    }

    /// Checks an entry of a list, where `*`, a range and a placeholder may stand for several columns.
    pub(super) fn expand(&mut self, expr: &ast::Expr, scope: &Scope) -> Vec<Typed> {
        let range = expr.range;
        let columns = match &expr.kind {
            ast::ExprKind::Star => self.expand_range(None, None, range, scope),
            ast::ExprKind::Range { from, to } => self.expand_range(from.as_ref(), to.as_ref(), range, scope),
            ast::ExprKind::Placeholder(name) => Err(self.inputs.placeholder(name)),
            _ => return vec![self.expr(expr, scope)],
        };
        match columns {
            Ok(columns) => columns,
            Err(cause) => vec![Typed::new(ExprKind::unchecked(cause.clone()), Field::unseen_columns(cause), range)],
        }
    }

    fn expand_range(
        &mut self,
        from: Option<&Column>,
        to: Option<&Column>,
        range: TextRange,
        scope: &Scope,
    ) -> Result<Vec<Typed>, Arc<Unseen>> {
        // See the conformance case validators/range-start-past-end.
        if let (Some(Column::Position { index, .. }), None, Some(row)) = (from, to, &scope.row)
            && *index as usize >= row.len()
            && row.unseen_columns().is_none()
        {
            return Ok(Vec::new());
        }
        // Both ends are resolved before either failure is returned, so that both are reported.
        let (first, last) = (self.range_end(from, scope), self.range_end(to, scope));
        let first = first?.unwrap_or(0);
        let end = match (last?, &scope.row) {
            // A backward range to the first column is empty, and no error. See validators/range-to-first.
            (Some(last), _) if last > 0 && first > last => {
                let message = "this range runs backwards: its first column comes after its last";
                self.fault(Diagnostic::error(Code::BackwardRange, range, message).pig_error(1127));
                return Err(mistake());
            }
            (Some(last), _) => last + 1,
            (None, Some(row)) => row.len(),
            (None, None) => {
                let rest = Typed::unnamed(ExprKind::ColumnsFrom(first), Type::Tuple(None), range);
                return Ok(vec![rest.written_as(ExprForm::Range)]);
            }
        };
        let width = end.saturating_sub(first);
        if !self.spend(width, range) {
            return Err(mistake());
        }
        let fields = scope.row.as_deref().unwrap_or_default();
        let mut columns = Vec::with_capacity(width);
        for index in first..end {
            let field = fields.get(index).cloned().unwrap_or(Field::unnamed(Type::Bytearray));
            columns.push(scope.column(index, field, range).written_as(ExprForm::Range));
        }
        Ok(columns)
    }

    /// The position of one end of a range, if that end is written.
    fn range_end(&mut self, end: Option<&Column>, scope: &Scope) -> Result<Option<usize>, Arc<Unseen>> {
        let Some(end) = end else { return Ok(None) };
        let end = self.unaliased(end, scope);
        let (position, _) = self.resolve(end, scope, ColumnContext::Row)?;
        Ok(Some(position))
    }

    pub(super) fn expand_all<'e>(
        &mut self,
        list: impl IntoIterator<Item = &'e ast::Expr>,
        scope: &Scope,
    ) -> Vec<Typed> {
        let mut values = Vec::new();
        for expr in list {
            values.extend(self.expand(expr, scope));
        }
        values
    }

    /// Checks `of.column` or `of.(a, b)`, where `of` is a tuple, a bag or a relation.
    pub(super) fn project(&mut self, of: &ast::Expr, columns: &[Column], range: TextRange, scope: &Scope) -> Typed {
        if let ast::ExprKind::Column(subject @ Column::Name(name)) = &of.kind {
            if let Ok(Some(relation)) = self.relation_named(name, scope) {
                return self.scalar(name, relation, columns, range, scope);
            }
            self.note_possible_scalar(subject, columns);
            // The name may be that of a relation whose definition is unseen.
            if let Some(cause) = &self.inputs.open
                && !self.names_a_column(&name.text, scope)
            {
                return self.unseen_column(cause.clone(), subject, scope);
            }
        }
        let of = self.expr(of, scope);
        if let Some(cause) = of.ty().unseen_cause() {
            // The result's name is unseen too: a bag's projection has none, but a tuple's field has one.
            return Typed::unchecked(cause.clone(), range);
        }
        // A bytearray has positions, but no names. See the conformance case semantic-errors/name-inside-bytearray.
        let by_name = form_of(columns) != ExprForm::Position;
        let has_fields = matches!(of.ty(), Type::Tuple(_) | Type::Bag(_)) || !by_name && *of.ty() == Type::Bytearray;
        if !has_fields {
            self.has_no_fields(&of, columns, range);
            return Typed::mistake(range);
        }
        if by_name && of.is_shaped_late() {
            self.named_too_early(&of, range);
            return Typed::mistake(range);
        }
        let inside = scope.inside(&of, of.expr.range);
        let (positions, fields) = self.resolve_all(columns, &inside, ColumnContext::Projection);
        if positions.is_ok() {
            self.check_only_field_of_bag(&of, columns);
        }
        let early = inside.early_fields(&positions).map(|fields| projected_type(of.ty(), fields));
        let result = projected_field(&of, fields);
        Typed::new(projection_of(of, positions), result, range).with_early(early).written_as(form_of(columns))
    }

    /// If a bag's only field is a tuple, Pig looks for a name inside that tuple.
    /// See the conformance case validators/only-field-of-bag-is-a-tuple.
    fn check_only_field_of_bag(&mut self, of: &Typed, columns: &[Column]) {
        if matches!(of.ty(), Type::Bag(_))
            && let [Column::Name(name)] = columns
            && let Some(row) = of.ty().fields()
            && let [Field { ty: Type::Tuple(Some(inner)), .. }] = &row[..]
            && matches!(self.indexes.find(inner, &name.text), Lookup::Missing)
        {
            let message = format!("Pig cannot name `{}` here, because a tuple is the bag's only field", name.text);
            let diagnostic = Diagnostic::error(Code::UnknownField, name.range, message).pig_error(1000);
            self.fault(diagnostic.fix("write `$0`", name.range, "$0"));
        }
    }

    /// The positions and the fields of several columns.
    pub(super) fn resolve_all(
        &mut self,
        columns: &[Column],
        scope: &Scope,
        context: ColumnContext,
    ) -> (Positions, Vec<Field>) {
        let mut positions = Vec::with_capacity(columns.len());
        let mut fields = Vec::with_capacity(columns.len());
        let mut first_cause = None;
        for column in columns {
            match self.resolve(column, scope, context) {
                Ok((position, field)) => {
                    positions.push(position);
                    fields.push(field);
                }
                Err(cause) => {
                    first_cause.get_or_insert(cause.clone());
                    fields.push(match column {
                        // A parameter may stand for a list of fields.
                        Column::Name(name) if self.placeholder(&name.text).is_some() => Field::unseen_columns(cause),
                        _ => self.unseen_field(column, cause),
                    });
                }
            }
        }
        (first_cause.map_or(Ok(positions), Err), fields)
    }

    fn names_a_column(&mut self, name: &str, scope: &Scope) -> bool {
        if self.locals.find(name, scope).is_some() {
            return true;
        }
        let Some(row) = &scope.row else { return false };
        !self.indexes.matches(row, name).is_empty()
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
        let (column, field) = match self.resolve(column, &row, ColumnContext::Scalar) {
            Ok(found) => found,
            Err(cause) => return Typed::unchecked(cause, range),
        };
        let kind = ExprKind::Scalar { relation: self.scalar_index(relation), column };
        Typed::new(kind, field, range).with_early(row.early_type(column)).written_as(form_of(columns))
    }

    fn scalar_index(&mut self, relation: Slot) -> usize {
        if let Some(index) = self.scalars.iter().position(|known| *known == relation) {
            return index;
        }
        self.scalars.push(relation);
        self.scalars.len() - 1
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

fn projected_type(of: &Type, fields: Schema) -> Type {
    match (of, &fields[..]) {
        (Type::Bag(_), _) => Type::bag_of(Some(fields)),
        (_, [only]) => only.ty.clone(),
        _ => Type::Tuple(Some(fields)),
    }
}

/// The name and type of a projection. See Pig's class DereferenceExpression.
fn projected_field(of: &Typed, fields: Vec<Field>) -> Field {
    let is_shapeless = of.ty().fields().is_none_or(|row| row.is_empty());
    match (of.ty(), &fields[..]) {
        (Type::Bag(None), _) => Field::unnamed(Type::bag_of(None)),
        (Type::Bag(_), _) => Field::unnamed(Type::bag_of(Some(fields.into()))),
        (_, [only]) => only.clone(),
        _ if is_shapeless => Field::unnamed(Type::Bytearray),
        _ => Field { name: joined_name(&of.name, &fields), ty: Type::Tuple(Some(fields.into())) },
    }
}

/// Pig gives `t.(w, n)` the name `t_w_n`. See the conformance case schemas/deref-tuple-many-fields.
fn joined_name(tuple: &FieldName, fields: &[Field]) -> FieldName {
    for part in fields.iter().map(|field| &field.name).chain([tuple]) {
        if matches!(part, FieldName::Unseen(_) | FieldName::Numbered(_)) {
            return part.clone();
        }
    }
    let mut joined = if let FieldName::Named(name) = tuple { name.to_string() } else { "null".to_owned() };
    for field in fields {
        joined.push('_');
        if let Some(name) = field.name() {
            joined.push_str(name);
        }
    }
    FieldName::Named(joined.into())
}
