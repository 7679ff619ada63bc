//! UNION, by position and ONSCHEMA.

use snout_data::{Field, FieldName, Schema, Type};
use snout_plan::{ExprForm, ExprKind, Form, Operator, Written};
use snout_syntax::{Code, Diagnostic, TextRange, ast};

use super::coercion::{castable, common, inner, merge_names, with_inner};
use super::early::early_row;
use super::expressions::null;
use super::field_names::ends_in;
use super::generate::projection;
use super::relations::Step;
use super::{Checker, Scope, Slot, Typed};
use crate::wording::a_type;

/// A column of the result, and where each input has it.
struct United {
    field: Field,
    positions: Vec<Option<usize>>,
}

impl<'a> Checker<'a> {
    pub(super) fn union(&mut self, inputs: &'a [ast::Relation], on_schema: bool, at: TextRange) -> Step {
        let scopes: Vec<Scope> = inputs.iter().map(|input| self.input(input)).collect();
        let slots: Vec<Slot> = scopes.iter().map(|scope| scope.input).collect();
        if !self.require_distinct(scopes.iter(), "UNION", 1200) {
            return Step::mistake(slots);
        }
        if let Some(bare) = scopes.iter().find(|scope| scope.row.is_none()) {
            if !on_schema {
                return Step::new(Operator::Union, slots, None);
            }
            let message =
                format!("UNION ONSCHEMA matches columns by name, but {} has no schema", self.quote(bare.owner));
            self.union_fault(bare.owner, message, 1116);
            self.blame_missing_schema(bare.input);
            return Step::mistake(slots);
        }
        let rows: Vec<&Schema> = scopes.iter().filter_map(|scope| scope.row.as_ref()).collect();
        let mut fields = rows.iter().flat_map(|row| row.iter());
        let hidden = fields.find_map(|field| match (&field.name, &field.ty) {
            (_, Type::UnseenColumns(cause)) => Some(cause),
            (FieldName::Unseen(cause), _) if on_schema => Some(cause),
            _ => None,
        });
        if let Some(cause) = hidden {
            return Step::new(Operator::Union, slots, Some(Schema::unseen(cause.clone())));
        }
        if !on_schema && rows.iter().any(|row| row.len() != rows[0].len()) {
            return Step::new(Operator::Union, slots, None);
        }
        let Some(columns) = self.unite(&scopes, &rows, on_schema) else { return Step::mistake(slots) };
        let schema = self.without_duplicates(columns.iter().map(|column| (column.field.clone(), at)));
        let early_type = |column: &United| {
            let sources = scopes.iter().zip(&column.positions);
            let types = sources.filter_map(|(scope, at)| Some(scope.early_row()?[(*at)?].ty.clone()));
            types.reduce(|so_far, ty| united_type(&so_far, &ty)).unwrap_or(Type::Bytearray)
        };
        let has_early = scopes.iter().any(|scope| scope.early.is_some());
        let early = has_early.then(|| early_row(Some(&schema), columns.iter().map(early_type))).flatten();
        let arranged =
            (0..scopes.len()).map(|input| self.arrange(&columns, input, &scopes[input], rows[input], &schema));
        Step { early, ..Step::new(Operator::Union, arranged.collect::<Vec<_>>(), Some(schema.clone())) }
    }

    fn unite(&mut self, scopes: &[Scope], rows: &[&Schema], on_schema: bool) -> Option<Vec<United>> {
        let mut columns: Vec<United> = Vec::new();
        for (input, (scope, row)) in scopes.iter().zip(rows).enumerate() {
            let positions = if on_schema {
                self.match_by_name(&columns, scope, row)?
            } else {
                (0..columns.len()).map(Some).collect()
            };
            let mut taken = vec![false; row.len()];
            for (column, position) in columns.iter_mut().zip(positions) {
                column.positions.push(position);
                let Some(position) = position else { continue };
                taken[position] = true;
                let ty = united_type(&column.field.ty, &row[position].ty);
                column.field = Field { name: merge_names(&column.field.name, &row[position].name), ty };
            }
            for (position, field) in row.iter().enumerate().filter(|(position, _)| !taken[*position]) {
                let positions = std::iter::repeat_n(None, input).chain([Some(position)]).collect();
                columns.push(United { field: field.clone(), positions });
            }
        }
        columns.iter().all(|column| self.check_casts(column, scopes, rows, on_schema)).then_some(columns)
    }

    /// Reports a column whose inputs cannot all be cast to its type, and tells whether they can.
    fn check_casts(&mut self, column: &United, scopes: &[Scope], rows: &[&Schema], on_schema: bool) -> bool {
        let sources = || {
            column.positions.iter().enumerate().filter_map(|(input, at)| Some((input, (*at)?, &rows[input][(*at)?])))
        };
        let to = &column.field.ty;
        let fits = |from: &Type| {
            from.same_kind(to) || to.unseen_cause().is_some() || *to != Type::Bytearray && castable(from, to)
        };
        if sources().all(|(.., field)| fits(&field.ty)) {
            return true;
        }
        let mut typed = sources().filter(|(.., field)| field.ty != Type::Bytearray);
        let Some((first, _, theirs)) = typed.next() else { return true };
        let Some((input, position, ours)) = typed.find(|(.., field)| common(&theirs.ty, &field.ty).is_none()) else {
            return true;
        };
        let name = ours.name().map_or(format!("${position}"), |name| name.to_string());
        let (here, there) = (self.quote(scopes[input].owner), self.quote(scopes[first].owner));
        let message = format!(
            "`{name}` is {} in {here}, but UNION puts it under {} of {there}",
            a_type(&ours.ty),
            a_type(&theirs.ty)
        );
        self.union_fault(scopes[input].owner, message, if on_schema { 1056 } else { 1051 });
        false
    }

    /// For each column so far, its position in another input.
    fn match_by_name(&mut self, columns: &[United], scope: &Scope, row: &Schema) -> Option<Vec<Option<usize>>> {
        let input = self.quote(scope.owner);
        if let Some(position) = row.iter().position(|field| field.name == FieldName::Unnamed) {
            let message = format!("UNION ONSCHEMA matches columns by name, but `${position}` of {input} has none");
            self.union_fault(scope.owner, message, 1116);
            return None;
        }
        let mut positions = Vec::with_capacity(columns.len());
        let mut owners = vec![None; row.len()];
        for column in columns {
            let Some(name) = column.field.name() else {
                positions.push(None);
                continue;
            };
            let mut found = self.indexes.matches(row, name);
            if found.is_empty() && name.contains("::") {
                found.extend(
                    (0..row.len()).filter(|index| row[*index].name().is_some_and(|short| ends_in(name, short))),
                );
            }
            let clash = match found[..] {
                [first, second, ..] => Some((name, row[first].name()?, row[second].name()?)),
                [only] => owners[only].replace(name).zip(row[only].name()).map(|(other, own)| (own, other, name)),
                [] => None,
            };
            let clash = clash.filter(|(own, first, second)| own != first && own != second);
            if let Some((name, first, second)) = clash {
                let message = format!("UNION ONSCHEMA cannot tell whether `{name}` goes with `{first}` or `{second}`");
                self.union_fault(scope.owner, message, 1025);
                return None;
            }
            positions.push(found.first().copied());
        }
        Some(positions)
    }

    /// The input with its columns moved, cast and filled with nulls to fit the result.
    fn arrange(&mut self, columns: &[United], input: usize, scope: &Scope, row: &Schema, schema: &Schema) -> Slot {
        let fits = |(index, column): (usize, &United)| {
            column.positions[input] == Some(index) && row[index].ty.same_kind(&column.field.ty)
        };
        if columns.iter().enumerate().all(fits) {
            return scope.input;
        }
        let values = columns.iter().map(|column| {
            let value = match column.positions[input] {
                Some(position) => Typed::new(ExprKind::Column(position), row[position].clone(), scope.owner)
                    .written_as(ExprForm::Added),
                None => null(scope.owner),
            };
            if value.ty().same_kind(&column.field.ty) { value } else { value.cast(&column.field.ty) }.expr
        });
        self.make(
            Step::new(projection(values), [scope.input], Some(schema.clone())),
            None,
            Written::new(Form::UnionArrangement, scope.owner),
        )
    }

    fn union_fault(&mut self, at: TextRange, message: String, pig_error: u16) {
        self.fault(Diagnostic::error(Code::UnionMismatch, at, message).pig_error(pig_error));
    }
}

/// Types with nothing in common give a bytearray, which a later input may still settle.
fn united_type(left: &Type, right: &Type) -> Type {
    if !left.is_complex() || !left.same_kind(right) {
        return common(left, right).cloned().unwrap_or(Type::Bytearray);
    }
    if let Some(cause) = left.unseen_within().or(right.unseen_within()) {
        return Type::Unseen(cause.clone());
    }
    // Nothing is widened inside: any difference loses the inner schema.
    same_inside(left, right).unwrap_or_else(|| match left {
        Type::Bag(_) => Type::bag_of(Some(Schema::default())),
        Type::Tuple(_) => Type::Tuple(Some(Schema::default())),
        _ => Type::Map(None),
    })
}

fn same_inside(left: &Type, right: &Type) -> Option<Type> {
    let fields = match (inner(left), inner(right)) {
        _ if !left.same_kind(right) => return None,
        (Some(left), Some(right)) if left.len() != right.len() => return None,
        (Some(left), Some(right)) => {
            let field = |(left, right): (&Field, &Field)| {
                Some(Field { name: merge_names(&left.name, &right.name), ty: same_inside(&left.ty, &right.ty)? })
            };
            Some(left.iter().zip(right).map(field).collect::<Option<_>>()?)
        }
        _ => None,
    };
    Some(with_inner(left, fields))
}
