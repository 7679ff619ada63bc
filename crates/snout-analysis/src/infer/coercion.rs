//! Pig's rules for which types convert to which, and for what two types have in common.
//!
//! An unseen type passes every test here, and a type that is made from it is unseen too.

use std::sync::Arc;

use snout_data::{Field, FieldName, Schema, Type, Unseen};

use super::field_names::ends_in;

/// The wider of two number types.
pub(super) fn wider<'a>(left: &'a Type, right: &'a Type) -> Option<&'a Type> {
    Some(if left.numeric_rank()? >= right.numeric_rank()? { left } else { right })
}

/// The type to which two keys, or two columns of a UNION, are both brought.
pub(super) fn common<'a>(left: &'a Type, right: &'a Type) -> Option<&'a Type> {
    match (left, right) {
        _ if left.unseen_cause().is_some() => Some(left),
        _ if right.unseen_cause().is_some() => Some(right),
        (Type::Unset, _) | (_, Type::Unset) => None,
        (Type::Bytearray, other) | (other, Type::Bytearray) => Some(other),
        _ if left.same_kind(right) => Some(left),
        _ => wider(left, right),
    }
}

/// The type without its inner fields. The casts that Pig inserts are to such types.
pub(super) fn shapeless(ty: &Type) -> Type {
    match ty {
        Type::Tuple(_) => Type::Tuple(None),
        Type::Bag(_) => Type::Bag(None),
        Type::Map(_) => Type::Map(None),
        _ => ty.clone(),
    }
}

/// What is directly inside a tuple, bag or map.
pub(super) fn inner(ty: &Type) -> Option<&[Field]> {
    match ty {
        Type::Tuple(fields) => fields.as_deref(),
        Type::Bag(field) | Type::Map(field) => field.as_deref().map(std::slice::from_ref),
        _ => None,
    }
}

/// A type of the same kind with other inner fields.
pub(super) fn with_inner(ty: &Type, fields: Option<Vec<Field>>) -> Type {
    match ty {
        Type::Tuple(_) => Type::Tuple(fields.map(Schema::from)),
        Type::Bag(_) => Type::Bag(only_field(fields)),
        Type::Map(_) => Type::Map(only_field(fields)),
        _ => ty.clone(),
    }
}

fn only_field(fields: Option<Vec<Field>>) -> Option<Arc<Field>> {
    fields?.into_iter().next().map(Arc::new)
}

pub(super) fn unseen_columns(fields: &[Field]) -> Option<&Arc<Unseen>> {
    for field in fields {
        if let Type::UnseenColumns(cause) = &field.ty {
            return Some(cause);
        }
    }
    None
}

/// Whether Pig lets `(to)` stand before a value of type `from`. See `castable` in Pig's class LogicalSchema.
pub(super) fn castable(from: &Type, to: &Type) -> bool {
    if from.unseen_cause().is_some() || to.unseen_cause().is_some() {
        return true;
    }
    // Anything passes the check as a boolean. See the conformance case validators/cast-int-to-boolean.
    if *from == Type::Bytearray || *to == Type::Boolean {
        return true;
    }
    if to.is_complex() {
        return from.same_kind(to) && are_inner_fields_castable(from, to);
    }
    from == to
        || (is_number_or_text(from) || *from == Type::Boolean) && (is_number_or_text(to) || *to == Type::Bytearray)
}

fn are_inner_fields_castable(from: &Type, to: &Type) -> bool {
    let from = inner(from).unwrap_or_default();
    if from.is_empty() || unseen_columns(from).is_some() {
        return true;
    }
    // Known inner fields cannot be cast away. See the conformance case validators/cast-bag-to-shapeless.
    let Some(to) = inner(to) else { return false };
    if unseen_columns(to).is_some() {
        return true;
    }
    to.len() <= from.len() && from.iter().zip(to).all(|(from, to)| castable(&from.ty, &to.ty))
}

/// Whether two types differ in nothing but the names inside them.
pub(super) fn same_types(left: &Type, right: &Type) -> bool {
    if !left.same_kind(right) {
        return false;
    }
    match (inner(left), inner(right)) {
        (Some(left), Some(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(left, right)| same_types(&left.ty, &right.ty))
        }
        (left, right) => left.is_none() && right.is_none(),
    }
}

pub(super) fn is_number_or_text(ty: &Type) -> bool {
    ty.is_number() || *ty == Type::Chararray
}

/// Why the fields after an AS do not fit those that they describe.
#[derive(Debug)]
pub(super) enum Misfit {
    Count { declared: usize, actual: usize, inside: Option<Field> },
    Type { declared: Field, actual: Type },
}

/// The fields that result from an AS over fields that Pig knows already. See `merge` in Pig's class LogicalSchema.
pub(super) fn declare(declared: &[Field], actual: &[Field]) -> Result<Vec<Field>, Misfit> {
    if let Some(cause) = unseen_columns(actual).or(unseen_columns(declared)) {
        return Ok(declare_over_unseen(declared, cause));
    }
    if declared.len() != actual.len() {
        return Err(Misfit::Count { declared: declared.len(), actual: actual.len(), inside: None });
    }
    declared.iter().zip(actual).map(|(declared, actual)| declare_field(declared, actual)).collect()
}

fn declare_field(declared: &Field, actual: &Field) -> Result<Field, Misfit> {
    let name = merge_names(&declared.name, &actual.name);
    let ty = match (&declared.ty, &actual.ty) {
        (Type::Unset | Type::Bytearray, ty) | (ty @ Type::Unseen(_), _) => ty.clone(),
        (_, Type::Unseen(cause)) => type_over_unseen(&declared.ty, cause),
        (to, from) if to.is_complex() && to.same_kind(from) => match (inner(to), inner(from)) {
            (Some(to_fields), Some(from_fields)) => match declare(to_fields, from_fields) {
                Ok(fields) => with_inner(to, Some(fields)),
                Err(Misfit::Count { declared: count, actual, .. }) => {
                    return Err(Misfit::Count { declared: count, actual, inside: Some(declared.clone()) });
                }
                Err(misfit) => return Err(misfit),
            },
            (Some(_), None) => to.clone(),
            (None, _) => from.clone(),
        },
        (to, from) if to == from || *from == Type::Bytearray || is_number_or_text(to) && is_number_or_text(from) => {
            to.clone()
        }
        (_, from) => return Err(Misfit::Type { declared: declared.clone(), actual: from.clone() }),
    };
    Ok(Field { name, ty })
}

/// The first name, or the second if there is no first or the first is the second with a prefix.
pub(super) fn merge_names(first: &FieldName, second: &FieldName) -> FieldName {
    match (first, second) {
        (FieldName::Unnamed, _) => second.clone(),
        (FieldName::Named(long), FieldName::Named(short)) if ends_in(long, short) => second.clone(),
        _ => first.clone(),
    }
}

/// The fields that result from an AS over an unseen value. The value would decide the types that the AS leaves open,
/// so those are unseen.
pub(super) fn declare_over_unseen(declared: &[Field], cause: &Arc<Unseen>) -> Vec<Field> {
    declared.iter().map(|field| field.with_type(type_over_unseen(&field.ty, cause))).collect()
}

fn type_over_unseen(declared: &Type, cause: &Arc<Unseen>) -> Type {
    match (declared, inner(declared)) {
        (Type::Unset | Type::Bytearray, _) => Type::Unseen(cause.clone()),
        (_, Some(fields)) => with_inner(declared, Some(declare_over_unseen(fields, cause))),
        (Type::Tuple(None), _) => Type::Tuple(Some(Schema::unseen(cause.clone()))),
        (Type::Map(None), _) => Type::map_of(Type::Unseen(cause.clone())),
        (_, None) => declared.clone(),
    }
}

/// A field that was given no type is a bytearray, at any depth.
pub(super) fn with_default_types(field: Field) -> Field {
    let ty = match &field.ty {
        Type::Unset => Type::Bytearray,
        Type::Tuple(Some(fields)) => Type::Tuple(Some(fields.iter().cloned().map(with_default_types).collect())),
        Type::Bag(Some(tuple)) => Type::Bag(Some(Arc::new(with_default_types(Field::clone(tuple))))),
        _ => return field,
    };
    field.with_type(ty)
}
