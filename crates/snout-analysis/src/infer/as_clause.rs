//! The AS after an item of a GENERATE: the names and types that it gives, and whether it casts.
//!
//! Pig compares the declared type with the value's [early](super::early) type. If they are the same it inserts no cast,
//! even if the value later turns out to have another type. Such an AS is called idle here.
//! See the conformance case validators/as-int-over-int-plus-double.

use snout_data::{Behaviour, Field, Type};
use snout_plan::ExprKind;
use snout_syntax::{Code, Diagnostic, TextRange, ast};

use super::coercion::{castable, declare, declare_over_unseen, inner, same_types, with_default_types};
use super::declarations::name_range;
use super::generate::{CheckedItem, GeneratedColumn, ValueFields, any_column_is_cast};
use super::{Checker, Reach, Typed, mistake};
use crate::wording::a_type;

/// The fields after an AS, each with its syntax.
#[derive(Clone, Copy)]
pub(super) struct AsClause<'a> {
    pub fields: &'a [Field],
    pub definitions: &'a [ast::FieldDefinition],
}

impl<'a> AsClause<'a> {
    /// The clause that has only the field with this index.
    pub(super) fn only(self, index: usize) -> Option<AsClause<'a>> {
        Some(AsClause { fields: self.fields.get(index..=index)?, definitions: self.definitions.get(index..=index)? })
    }

    fn range(self) -> Option<TextRange> {
        Some(self.definitions.first()?.range.cover(self.definitions.last()?.range))
    }

    /// Whether the field with this index is written without a type, or as a bytearray. Neither changes a type.
    /// See the conformance case schemas/as-bytearray-on-int-keeps-int.
    fn is_untyped(self, index: usize) -> bool {
        matches!(self.fields.get(index), Some(Field { ty: Type::Unset | Type::Bytearray, .. }))
    }
}

impl Checker<'_> {
    /// The columns of a value that has an AS.
    pub(super) fn columns_under_as(
        &mut self,
        value: &Typed,
        given: &ValueFields,
        clause: AsClause<'_>,
    ) -> Option<Vec<GeneratedColumn>> {
        let range = clause.range()?;
        if let Some(early) = &value.early
            && let [declared] = clause.fields
            && !given.is_flattened
            && !declared.ty.is_complex()
            && declares_a_type(&declared.ty)
        {
            return Some(vec![self.column_over_early_type(value, early, declared, range)]);
        }

        let fields = self.fit_declared_fields(value, given, clause.fields, range);
        let actual_fields = given.fields.as_deref().unwrap_or_default();
        let lines_up = given.fields.is_none() || actual_fields.len() == fields.len();
        let mut columns = Vec::with_capacity(fields.len());
        for (index, field) in fields.into_iter().enumerate() {
            let at = clause.definitions.get(index).map_or(range, name_range);
            // Older releases leave a value's unset type as it is. See the conformance cases
            // builtins/tobag-of-mixed-types and functions-more/as-makes-a-field-of-no-type-usable.
            let is_unset = actual_fields.get(index).is_some_and(|actual| actual.ty == Type::Unset);
            let keeps_unset = (is_unset || field.ty.is_complex()) && !self.inputs.release.has(Behaviour::AsCasts);
            let mut column = GeneratedColumn::new(if keeps_unset { field } else { with_default_types(field) }, at);
            let mut early = given.early_type(index);
            if clause.is_untyped(index) {
                column.early = early.take().cloned();
            }
            if lines_up && declares_a_type(&column.field.ty) {
                let actual = actual_fields.get(index).map_or(&Type::Bytearray, |field| &field.ty);
                self.decide_cast(&mut column, actual, early);
            }
            columns.push(column);
        }
        Some(columns)
    }

    /// The declared fields, completed from the value's own. An AS that does not fit is reported.
    fn fit_declared_fields(
        &mut self,
        value: &Typed,
        given: &ValueFields,
        declared: &[Field],
        at: TextRange,
    ) -> Vec<Field> {
        let fitted = if given.is_flattened_late
            && let Some(early) = &given.early_fields
            && let Err(misfit) = declare(declared, early)
        {
            Err(misfit)
        } else if let Some(actual) = &given.fields {
            declare(declared, actual)
        } else {
            // See the conformance case schemas/flatten-shapeless-with-as.
            Ok(declared.to_vec())
        };
        let misfit = match fitted {
            Ok(fields) => return fields,
            Err(misfit) => misfit,
        };
        let verb = if given.is_flattened { "flattening " } else { "" };
        self.misfit(misfit, at, &format!("{verb}{}", self.quote(value.expr.range)));
        let cause = mistake();
        let mut fields = declare_over_unseen(declared, &cause);
        fields.push(Field::unseen_columns(cause));
        fields
    }

    /// Records whether the type of an AS casts a column, or is idle.
    fn decide_cast(&mut self, column: &mut GeneratedColumn, actual: &Type, early: Option<&Type>) {
        let declared = &column.field.ty;
        let is_idle = !declared.is_complex() && early == Some(declared);
        if is_idle {
            if actual != declared {
                self.report(idle_declaration(column.at, "the field", actual), Reach::Nothing);
            }
            column.uncast_type = Some(actual.clone());
        } else if !same_types(actual, declared) && actual.unseen_cause().is_none() {
            self.check_declared_cast(actual, declared, column.at);
            column.cast_from = Some(actual.clone());
        }
    }

    /// The column of an unflattened value whose early type is not its final type.
    fn column_over_early_type(
        &mut self,
        value: &Typed,
        early: &Type,
        declared: &Field,
        at: TextRange,
    ) -> GeneratedColumn {
        let is_idle = *early == declared.ty;
        // Without a cast, the declared type meets the final one too. See validators/as-over-widened-sum.
        let meets_final_type = is_idle || *early == Type::Bytearray && !self.inputs.release.has(Behaviour::AsCasts);
        let compared = if meets_final_type { value.ty() } else { early };
        if let Err(misfit) = declare(std::slice::from_ref(declared), &[Field::unnamed(compared.clone())]) {
            self.misfit(misfit, at, &self.quote(value.expr.range));
        } else if is_idle {
            let ty = &declared.ty;
            let cast = format!("({ty})({})", &self.text[value.expr.range]);
            let warning = idle_declaration(at, &self.quote(value.expr.range), value.ty());
            self.report(warning.fix(format!("cast it to {ty}"), value.expr.range, cast), Reach::Nothing);
        } else {
            self.check_declared_cast(value.ty(), &declared.ty, at);
        }
        let mut column = GeneratedColumn::new(declared.clone(), at);
        if is_idle {
            column.uncast_type = Some(value.ty().clone());
        } else {
            column.cast_from = Some(value.ty().clone());
        }
        column
    }

    /// Takes back the casts of a GENERATE's AS clauses, for a release in which they have none.
    pub(super) fn label_instead_of_casting(&mut self, items: &mut [CheckedItem]) {
        for CheckedItem { value, flatten, columns } in items {
            for column in columns.iter_mut().flatten() {
                let Some(actual) = column.cast_from.take() else { continue };
                // A function or a map may give values of the declared type where its schema says bytearray.
                let may_be_right = actual == Type::Bytearray && !matches!(value.expr.kind, ExprKind::Column(_));
                if !may_be_right && !actual.is_complex() && (!*flatten || actual != Type::Bytearray) {
                    let subject = if *flatten { "the field".to_owned() } else { self.quote(value.expr.range) };
                    let change = Behaviour::AsCasts.change();
                    let mut warning = idle_declaration(column.at, &subject, &actual)
                        .note(format!("an AS casts from Pig {} on (PIG-{})", change.release, change.ticket));
                    if !*flatten && !column.field.ty.is_complex() {
                        let cast = format!("({})({})", column.field.ty, &self.text[value.expr.range]);
                        warning = warning.fix(format!("cast it to {}", column.field.ty), value.expr.range, cast);
                    }
                    self.report(warning, Reach::Nothing);
                }
                column.uncast_type = Some(actual);
            }
        }
    }

    fn check_declared_cast(&mut self, from: &Type, to: &Type, at: TextRange) {
        if !castable(from, to) && self.inputs.release.has(Behaviour::AsCasts) {
            let message = format!("AS would cast {} to `{to}`, which Pig cannot do", a_type(from));
            self.fault(Diagnostic::error(Code::BadCast, at, message).pig_error(1052));
        }
    }
}

/// Once one AS of a GENERATE casts, Pig forgets the types of those that are idle.
/// Compare the conformance cases validators/as-double-over-sum-of-ints and validators/as-double-over-sum-of-ints-alone.
pub(super) fn forget_idle_declarations(items: &mut [CheckedItem]) {
    if !any_column_is_cast(items) {
        return;
    }
    for item in items {
        for column in item.columns.iter_mut().flatten() {
            if let Some(actual) = column.uncast_type.take() {
                let declared = std::mem::replace(&mut column.field.ty, actual);
                column.early = Some(declared);
            }
        }
    }
}

fn idle_declaration(at: TextRange, subject: &str, stays: &Type) -> Diagnostic<TextRange> {
    let message = format!("this AS converts nothing: {subject} stays {}", a_type(stays));
    Diagnostic::warning(Code::AsDoesNotCast, at, message)
        .note("Pig prints the value as it is, and may fail the job when it computes with it")
}

/// Whether a type is, or has inside it, a simple type other than bytearray.
fn declares_a_type(ty: &Type) -> bool {
    match inner(ty) {
        Some(fields) => fields.iter().any(|field| declares_a_type(&field.ty)),
        None => !ty.is_complex() && !matches!(ty, Type::Bytearray | Type::Unset) && ty.unseen_cause().is_none(),
    }
}
