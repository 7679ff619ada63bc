//! Reads types from the signatures that users are shown, so that the two cannot differ.
//!
//! A signature reads `NAME(name: type, name: type, ...) -> type`. A last parameter of `...` repeats the one before.

use snout_data::{Field, Schema, Type};

pub(crate) fn parameters(signature: &str) -> Vec<Type> {
    let Some((_, rest)) = signature.split_once('(') else { return Vec::new() };
    let Some((list, _)) = rest.split_once(") -> ") else { return Vec::new() };
    let mut types = Vec::new();
    for parameter in list.split(", ") {
        if let Some((_, ty)) = parameter.split_once(": ") {
            types.push(read_type(ty));
        }
    }
    types
}

pub(crate) fn is_variadic(signature: &str) -> bool {
    signature.contains("...)")
}

pub(crate) fn result(signature: &str) -> Type {
    read_type(signature.rsplit(" -> ").next().unwrap_or_default())
}

/// Words that are no type, such as `any`, stand for a bytearray.
fn read_type(text: &str) -> Type {
    if let Some(rest) = text.strip_prefix("{(")
        && let Some(field) = rest.strip_suffix(")}")
    {
        return bag_of_one(read_type(field));
    }
    type_named(text).unwrap_or(Type::Bytearray)
}

/// A tuple, bag or map comes with nothing inside.
pub(crate) fn type_named(keyword: &str) -> Option<Type> {
    let complex = [Type::Tuple(None), Type::Bag(None), Type::Map(None)];
    Type::SIMPLE.into_iter().chain(complex).find(|ty| ty.keyword() == keyword)
}

/// A bag whose tuples have one unnamed field.
pub(crate) fn bag_of_one(ty: Type) -> Type {
    Type::bag_of(Some(Schema::from_iter([Field::unnamed(ty)])))
}
