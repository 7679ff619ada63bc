//! The types that Pig gives columns before it inserts casts and picks overloads.
//!
//! It resolves names and weighs each AS at that point, for the whole script at once. So `SUM(ints)` is still a double
//! several statements later, and `(c ? null : t)` is still a bytearray.

use snout_data::{Field, FieldName, Schema, Type};
use snout_plan::ExprKind;
use snout_syntax::{Code, Diagnostic, TextRange};

use super::coercion::same_types;
use super::{Checker, Scope, Typed};

/// The row with these types in place of its own, if that changes any.
pub(super) fn early_row(row: Option<&Schema>, types: impl IntoIterator<Item = Type>) -> Option<Schema> {
    let (row, types) = (row?, Vec::from_iter(types));
    let differs = row.len() == types.len() && row.iter().zip(&types).any(|(field, early)| field.ty != *early);
    differs.then(|| row.iter().zip(types).map(|(field, early)| field.with_type(early)).collect())
}

/// The early row of inputs that stand side by side, after some columns of the operator's own.
pub(super) fn early_side_by_side(row: Option<&Schema>, own: &[Type], inputs: &[&Scope]) -> Option<Schema> {
    inputs.iter().any(|input| input.early.is_some()).then_some(())?;
    let fields = inputs.iter().flat_map(|input| input.early_row()).flat_map(|row| row.iter());
    early_row(row, own.iter().cloned().chain(fields.map(|field| field.ty.clone())))
}

/// The fields under names that show in a schema, but that no script can use.
pub(super) fn named_late(fields: &[Field]) -> Vec<Field> {
    let late = |field: &Field| match &field.name {
        FieldName::Named(name) => Field { name: FieldName::Late(name.clone()), ty: field.ty.clone() },
        _ => field.clone(),
    };
    fields.iter().map(late).collect()
}

impl Scope {
    pub(super) fn early_row(&self) -> Option<&Schema> {
        self.early.as_ref().or(self.row.as_ref())
    }

    /// The scope of the fields of a tuple, or of a bag's tuples.
    pub(super) fn inside(&self, of: &Typed, owner: TextRange) -> Scope {
        let (row, early) = (of.ty().fields().cloned(), of.early.as_ref().and_then(Type::fields).cloned());
        Scope { row, early, owner, ..self.clone() }
    }

    /// The early type of a column, if any column of the row has one.
    pub(super) fn early_type(&self, index: usize) -> Option<Type> {
        Some(self.early.as_ref()?.get(index)?.ty.clone())
    }

    pub(super) fn column(&self, index: usize, field: Field, range: TextRange) -> Typed {
        Typed::new(ExprKind::Column(index), field, range).with_early(self.early_type(index))
    }

    /// Some of the row's fields with their early types, if any column of the row has one.
    pub(super) fn early_fields(&self, positions: Option<&[usize]>) -> Option<Schema> {
        let early = self.early.as_ref()?;
        positions?.iter().map(|&index| early.get(index).cloned()).collect::<Option<Vec<_>>>().map(Schema::from)
    }
}

impl Typed {
    pub(super) fn early_type(&self) -> &Type {
        self.early.as_ref().unwrap_or(self.ty())
    }

    pub(super) fn early_field(&self) -> Field {
        Field { name: self.name.clone(), ty: self.early_type().clone() }
    }

    /// For the result of an operator or a function, where only a type of another kind counts.
    pub(super) fn with_early_type(self, early: Type) -> Typed {
        let differs = !early.same_kind(self.ty());
        self.with_early(differs.then_some(early))
    }

    pub(super) fn with_early(self, early: Option<Type>) -> Typed {
        let early = early.filter(|early| !same_types(early, self.ty()) && self.ty().unseen_cause().is_none());
        Typed { early, ..self }
    }

    /// Whether it is a tuple, bag or map of whose fields Pig knows nothing when it resolves names.
    pub(super) fn is_shaped_late(&self) -> bool {
        self.ty().is_complex() && self.early == Some(Type::Bytearray)
    }
}

impl Checker<'_> {
    pub(super) fn named_too_early(&mut self, of: &Typed, at: TextRange) {
        let message =
            format!("Pig cannot name a field of {}, which it takes for a bytearray", self.quote(of.expr.range));
        let note = "a conditional has the type of its first branch: put `null` last, or declare the type with AS";
        self.fault(Diagnostic::error(Code::NoFields, at, message).note(note).pig_error(1000));
    }
}
