//! The types that Pig gives columns before it inserts casts and picks overloads.
//!
//! Pig resolves names and decides what each AS casts at that point, for the whole script at once. For those purposes
//! `SUM(ints)` is still a double several statements later, and `(c ? null : t)` is still a bytearray. snout therefore
//! carries an early type beside each final type that differs from it.
//! See the conformance cases validators/as-double-over-sum-of-ints and validators/flatten-conditional-null-then-bag.

use snout_data::{Field, FieldName, Schema, Type};
use snout_plan::ExprKind;
use snout_syntax::{Code, Diagnostic, TextRange};

use super::coercion::same_types;
use super::columns::Positions;
use super::{Checker, Scope, Typed};

/// The row with these types in place of its own, if that changes any.
pub(super) fn early_row(row: Option<&Schema>, types: impl IntoIterator<Item = Type>) -> Option<Schema> {
    let row = row?;
    let types = Vec::from_iter(types);
    if row.len() != types.len() || row.iter().map(|field| &field.ty).eq(&types) {
        return None;
    }
    Some(row.iter().zip(types).map(|(field, early)| field.with_type(early)).collect())
}

/// The early row of inputs that stand side by side, after the operator's `own` columns.
pub(super) fn early_side_by_side<'a>(
    row: Option<&Schema>,
    own: &[Type],
    inputs: impl Iterator<Item = &'a Scope> + Clone,
) -> Option<Schema> {
    if inputs.clone().all(|input| input.early.is_none()) {
        return None;
    }
    let mut types = own.to_vec();
    for input_row in inputs.filter_map(Scope::early_row) {
        types.extend(input_row.iter().map(|field| field.ty.clone()));
    }
    early_row(row, types)
}

/// The fields under names that show in a schema, but that no script can use.
pub(super) fn named_late(fields: &[Field]) -> Vec<Field> {
    let mut fields = fields.to_vec();
    for field in &mut fields {
        if let FieldName::Named(name) = &field.name {
            field.name = FieldName::Late(name.clone());
        }
    }
    fields
}

impl Scope {
    pub(super) fn early_row(&self) -> Option<&Schema> {
        self.early.as_ref().or(self.row.as_ref())
    }

    /// The scope of the fields of a tuple, or of a bag's tuples.
    pub(super) fn inside(&self, of: &Typed, owner: TextRange) -> Scope {
        let early = of.early.as_ref().and_then(Type::fields).cloned();
        Scope { row: of.ty().fields().cloned(), early, owner, ..self.clone() }
    }

    /// The early type of a column, if any column of the row has one.
    pub(super) fn early_type(&self, index: usize) -> Option<Type> {
        Some(self.early.as_ref()?.get(index)?.ty.clone())
    }

    pub(super) fn column(&self, index: usize, field: Field, range: TextRange) -> Typed {
        Typed::new(ExprKind::Column(index), field, range).with_early(self.early_type(index))
    }

    /// Some of the row's fields with their early types, if any column of the row has one.
    pub(super) fn early_fields(&self, positions: &Positions) -> Option<Schema> {
        let early = self.early.as_ref()?;
        let mut fields = Vec::new();
        for position in positions.as_ref().ok()? {
            fields.push(early.get(*position)?.clone());
        }
        Some(fields.into())
    }
}

impl Typed {
    pub(super) fn early_type(&self) -> &Type {
        self.early.as_ref().unwrap_or(self.ty())
    }

    pub(super) fn early_field(&self) -> Field {
        Field { name: self.name.clone(), ty: self.early_type().clone() }
    }

    /// Sets the early type of an operator's or a function's result. A difference only in inner types is ignored.
    pub(super) fn with_early_type(self, early: Type) -> Typed {
        let differs = !early.same_kind(self.ty());
        self.with_early(differs.then_some(early))
    }

    pub(super) fn with_early(self, early: Option<Type>) -> Typed {
        match early {
            Some(early) if !same_types(&early, self.ty()) && self.ty().unseen_cause().is_none() => {
                Typed { early: Some(early), ..self }
            }
            _ => Typed { early: None, ..self },
        }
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
