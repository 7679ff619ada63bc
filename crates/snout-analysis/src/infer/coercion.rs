//! Pig's rules for which types convert to which, and for what two types have in common.
//!
//! A hidden type passes every test here, and hides what is made from it.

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

/// The type without what is inside it, as Pig's implicit casts have it.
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

/// The same kind of type around other fields.
pub(super) fn with_inner(ty: &Type, fields: Option<Vec<Field>>) -> Type {
    let only = |fields: Option<Vec<Field>>| fields.and_then(|fields| fields.into_iter().next()).map(Arc::new);
    match ty {
        Type::Tuple(_) => Type::Tuple(fields.map(Schema::from)),
        Type::Bag(_) => Type::Bag(only(fields)),
        Type::Map(_) => Type::Map(only(fields)),
        _ => ty.clone(),
    }
}

pub(super) fn unseen_columns(fields: &[Field]) -> Option<&Arc<Unseen>> {
    fields.iter().find_map(|field| if let Type::UnseenColumns(cause) = &field.ty { Some(cause) } else { None })
}

/// Whether Pig lets `(to)` stand before a value of type `from`.
pub(super) fn castable(from: &Type, to: &Type) -> bool {
    match (from, to) {
        _ if from.unseen_cause().is_some() || to.unseen_cause().is_some() => true,
        (Type::Bytearray, _) | (_, Type::Boolean) => true,
        _ if to.is_complex() => {
            from.same_kind(to)
                && match (inner(from), inner(to)) {
                    (None | Some([]), _) => true,
                    (Some(from), _) if unseen_columns(from).is_some() => true,
                    (Some(_), None) => false,
                    (Some(_), Some(to)) if unseen_columns(to).is_some() => true,
                    (Some(from), Some(to)) => {
                        to.len() <= from.len() && from.iter().zip(to).all(|(from, to)| castable(&from.ty, &to.ty))
                    }
                }
        }
        _ => {
            let is_plain = |ty: &Type| ty.is_number() || *ty == Type::Chararray;
            from == to || (is_plain(from) || *from == Type::Boolean) && (is_plain(to) || *to == Type::Bytearray)
        }
    }
}

/// Whether two types differ in nothing but the names inside them.
pub(super) fn same_types(left: &Type, right: &Type) -> bool {
    left.same_kind(right)
        && match (inner(left), inner(right)) {
            (Some(left), Some(right)) => {
                left.len() == right.len() && left.iter().zip(right).all(|(left, right)| same_types(&left.ty, &right.ty))
            }
            (left, right) => left.is_none() && right.is_none(),
        }
}

/// Why the fields after an AS do not fit those that they describe.
#[derive(Debug)]
pub(super) enum Misfit {
    Count { declared: usize, actual: usize, inside: Option<Field> },
    Type { declared: Field, actual: Type },
}

/// The fields that result from an AS over fields that Pig knows already.
pub(super) fn declare(declared: &[Field], actual: &[Field]) -> Result<Vec<Field>, Misfit> {
    if let Some(cause) = unseen_columns(actual).or(unseen_columns(declared)) {
        return Ok(declared.iter().map(|field| blur(field, cause)).collect());
    }
    if declared.len() != actual.len() {
        return Err(Misfit::Count { declared: declared.len(), actual: actual.len(), inside: None });
    }
    declared.iter().zip(actual).map(|(declared, actual)| declare_field(declared, actual)).collect()
}

fn declare_field(declared: &Field, actual: &Field) -> Result<Field, Misfit> {
    let name = merge_names(&declared.name, &actual.name);
    let is_plain = |ty: &Type| ty.is_number() || *ty == Type::Chararray;
    let ty = match (&declared.ty, &actual.ty) {
        (Type::Unset | Type::Bytearray, ty) | (ty @ Type::Unseen(_), _) => ty.clone(),
        (_, Type::Unseen(cause)) => blur(declared, cause).ty,
        (to, from) if to.is_complex() && to.same_kind(from) => match (inner(to), inner(from)) {
            (Some(to_fields), Some(from_fields)) => {
                let fields = declare(to_fields, from_fields).map_err(|mut misfit| {
                    if let Misfit::Count { inside, .. } = &mut misfit {
                        *inside = Some(declared.clone());
                    }
                    misfit
                })?;
                with_inner(to, Some(fields))
            }
            (Some(_), None) => to.clone(),
            (None, _) => from.clone(),
        },
        (to, from) if to == from || *from == Type::Bytearray || is_plain(to) && is_plain(from) => to.clone(),
        (_, from) => return Err(Misfit::Type { declared: declared.clone(), actual: from.clone() }),
    };
    Ok(Field { name, ty })
}

/// The first name, unless it is the second after a prefix.
pub(super) fn merge_names(first: &FieldName, second: &FieldName) -> FieldName {
    match (first, second) {
        (FieldName::Unnamed, _) => second.clone(),
        (FieldName::Named(long), FieldName::Named(short)) if ends_in(long, short) => second.clone(),
        _ => first.clone(),
    }
}

/// A declared field over a value that we cannot see: what the declaration leaves open, the value would decide.
pub(super) fn blur(declared: &Field, cause: &Arc<Unseen>) -> Field {
    let ty = match (&declared.ty, inner(&declared.ty)) {
        (Type::Unset | Type::Bytearray, _) => Type::Unseen(cause.clone()),
        (ty, Some(fields)) => with_inner(ty, Some(fields.iter().map(|field| blur(field, cause)).collect())),
        (Type::Tuple(None), _) => Type::Tuple(Some(Schema::unseen(cause.clone()))),
        (Type::Map(None), _) => Type::map_of(Type::Unseen(cause.clone())),
        (ty, None) => ty.clone(),
    };
    declared.with_type(ty)
}

/// A field that was given no type is a bytearray, at any depth.
pub(super) fn settle(field: Field) -> Field {
    let settled = |inner: &Arc<Field>| Some(Arc::new(settle((**inner).clone())));
    field.with_type(match &field.ty {
        Type::Unset => Type::Bytearray,
        Type::Tuple(Some(fields)) => Type::Tuple(Some(fields.iter().cloned().map(settle).collect())),
        Type::Bag(Some(tuple)) => Type::Bag(settled(tuple)),
        _ => return field,
    })
}
