//! The functions behind `(a, b)`, `{a}` and `[k, v]`.

use snout_data::{BagBuilder, Field, Schema, Text, Type, Value};

use crate::Failure;
use crate::Role;
use crate::call::Outcome;
use crate::catalogue::Family;
use crate::declare::builtin;
use crate::overload::same_shape;
use crate::resolve::Call;
use crate::signature::bag_of_one;

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family { title: "Making tuples, bags and maps", functions: &[
    builtin!(TOTUPLE, "(value: any, ...) -> tuple")
        .role(Role::ToTuple)
        .doc("Makes a tuple of its arguments. `(a, b)` is short for it.")
        .example("TOTUPLE(1, 'a')", "(1,a)")
        .result(tuple_result).runs(to_tuple),
    builtin!(TOBAG, "(value: any, ...) -> bag")
        .role(Role::ToBag)
        .doc("Makes a bag with one tuple for each argument, wrapping those that are not tuples yet. `{a, b}` is short \
              for it. Arguments of differing types give a field of no type, which an AS makes a bytearray.")
        .example("TOBAG(1, 2)", "{(1),(2)}")
        .result(bag_result).runs(to_bag),
    builtin!(TOMAP, "(key: chararray, value: any, ...) -> map", "(pairs: bag) -> map")
        .role(Role::ToMap)
        .doc("Makes a map from keys and values in turn, or from a bag of pairs. `[k, v]` is short for it. Keys must \
              be chararrays. The values keep their type only if they all have the same one.")
        .example("TOMAP('size', 3)", "[size#3]")
        .result(map_result).runs(to_map),
]};

pub(crate) fn tuple_result(call: &Call<'_>) -> Result<Field, String> {
    Ok(match call.arguments {
        Some(fields) => call.numbered(Type::Tuple(Some(fields.iter().cloned().collect()))),
        None => Field::unnamed(Type::Tuple(None)),
    })
}

pub(crate) fn to_tuple(arguments: &[Value]) -> Outcome {
    Ok(Value::Tuple(arguments.into()))
}

/// See the conformance case functions-more/tobag-of-mixed-types-has-no-type.
fn bag_result(call: &Call<'_>) -> Result<Field, String> {
    let types: Vec<&Type> = call.arguments.unwrap_or_default().iter().map(|field| &field.ty).collect();
    let unseen = types.iter().find_map(|ty| ty.unseen_within());
    let element = match (&types[..], unseen) {
        ([Type::Tuple(row)], _) => return Ok(Field::unnamed(Type::bag_of(row.clone()))),
        // An unseen argument may be a tuple of any size.
        ([first, ..], Some(cause)) if first.unseen_cause().is_some() || matches!(first, Type::Tuple(_)) => {
            Type::Tuple(Some(Schema::unseen(cause.clone())))
        }
        ([_, _, ..], Some(cause)) => Type::Unseen(cause.clone()),
        ([first, rest @ ..], _) if rest.iter().all(|other| same_shape(other, first)) => (*first).clone(),
        _ => Type::Unset,
    };
    Ok(Field::unnamed(match element {
        Type::Tuple(row) => Type::bag_of(row),
        _ => bag_of_one(element),
    }))
}

fn to_bag(arguments: &[Value]) -> Outcome {
    let mut bag = BagBuilder::default();
    for argument in arguments {
        match argument {
            Value::Tuple(row) => bag.push(row.iter().cloned()),
            _ => bag.push([argument.clone()]),
        }
    }
    Ok(Value::Bag(bag.finish()))
}

/// See the conformance case functions-more/tomap-keeps-only-the-kind-of-a-value.
fn map_result(call: &Call<'_>) -> Result<Field, String> {
    let values: Vec<&Type> = match call.counted()? {
        _ if let Some(cause) = call.unseen_columns() => {
            return Ok(Field::unnamed(Type::map_of(Type::Unseen(cause.clone()))));
        }
        [Field { ty: unseen @ Type::Unseen(_), .. }] => vec![unseen],
        [Field { ty: bag @ (Type::Bag(Some(inner)) | Type::Map(Some(inner))), .. }] => {
            match inner.ty.fields().map(|pair| &pair[..]) {
                Some([Field { ty: unseen @ Type::UnseenColumns(_), .. }, ..]) => vec![unseen],
                Some([_, value, ..]) => vec![&value.ty],
                Some(_) => return Err(format!("takes a bag of keys with their values, but was given `{bag}`")),
                None => Vec::new(),
            }
        }
        arguments => arguments.iter().skip(1).step_by(2).map(|field| &field.ty).collect(),
    };
    let value = match values[..] {
        _ if let Some(cause) = values.iter().find_map(|ty| ty.unseen_cause()) => Type::Unseen(cause.clone()),
        [first, ..] if values.iter().all(|other| other.same_kind(first)) => without_inside(first),
        _ => Type::Bytearray,
    };
    Ok(Field::unnamed(if value == Type::Bytearray { Type::Map(None) } else { Type::map_of(value) }))
}

fn without_inside(ty: &Type) -> Type {
    match ty {
        Type::Tuple(_) => Type::Tuple(None),
        Type::Bag(_) => Type::Bag(None),
        Type::Map(_) => Type::Map(None),
        _ => ty.clone(),
    }
}

fn to_map(arguments: &[Value]) -> Outcome {
    Ok(match arguments {
        [Value::Bag(pairs)] => Value::Map(pairs.rows().map(map_entry).collect::<Result<_, _>>()?),
        [] | [_] => Value::Null,
        _ => Value::Map(arguments.chunks(2).map(map_entry).collect::<Result<_, _>>()?),
    })
}

fn map_entry(pair: &[Value]) -> Result<(Text, Value), Failure> {
    match pair {
        [Value::Chararray(key), value] => Ok((key.clone(), value.clone())),
        // Java's map takes a null key, and prints it as this word.
        [Value::Null, value] => Ok((Text::from("null"), value.clone())),
        [key, _] => Err(Failure::expected("a chararray as key", key)),
        _ => Err(Failure::expected("a key and a value", &Value::Tuple(pair.into()))),
    }
}
