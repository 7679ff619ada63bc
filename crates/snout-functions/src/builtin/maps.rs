//! Functions of one map.

use rustc_hash::{FxHashMap, FxHashSet};
use snout_data::{Field, Map, Schema, Text, Type, Value};

use crate::Failure;
use crate::call::{Outcome, bag_of_values, null_or_failure};
use crate::catalogue::Family;
use crate::declare::builtin;
use crate::overload::with_article;
use crate::resolve::Call;
use crate::signature::bag_of_one;

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family { title: "Maps", functions: &[
    builtin!(KEYSET, "(entries: map) -> {(chararray)}")
        .doc("A bag of the map's keys.")
        .example("KEYSET(['a'#1, 'b'#2])", "{(a),(b)}")
        .result(keys_result).runs(|arguments| of_map(arguments, keys)),
    builtin!(VALUELIST, "(entries: map) -> bag")
        .doc("A bag of the map's values, with repeats.")
        .example("VALUELIST(['a'#1, 'b'#1])", "{(1),(1)}")
        .result(values_result).runs(|arguments| of_map(arguments, all_values)),
    builtin!(VALUESET, "(entries: map) -> bag")
        .doc("A bag of the map's distinct values.")
        .example("VALUESET(['a'#1, 'b'#1])", "{(1)}")
        .result(values_result).runs(|arguments| of_map(arguments, distinct_values)),
    builtin!(INVERSEMAP, "(entries: map) -> map")
        .doc("Turns a map round: the text of each value leads to a bag of the keys that had it. A value that is null, \
              a tuple or a bag fails the job.")
        .example("INVERSEMAP(['a'#1, 'b'#1])", "[1#{(a),(b)}]")
        .result(inverse_result).runs(|arguments| of_map(arguments, invert)),
]};

fn map_argument<'a>(call: &Call<'a>) -> Result<&'a Type, String> {
    let [Field { ty, .. }, ..] = call.counted()? else { return Err("takes a map, but was given nothing".into()) };
    match ty {
        Type::Map(_) | Type::Unseen(_) | Type::UnseenColumns(_) => Ok(ty),
        _ => Err(format!("takes a map, but was given {}", with_article(ty))),
    }
}

fn keys_result(call: &Call<'_>) -> Result<Field, String> {
    map_argument(call)?;
    Ok(Field::unnamed(bag_of_one(Type::Chararray)))
}

fn inverse_result(call: &Call<'_>) -> Result<Field, String> {
    map_argument(call)?;
    Ok(Field::unnamed(Type::Map(None)))
}

fn values_result(call: &Call<'_>) -> Result<Field, String> {
    let value = match map_argument(call)? {
        Type::Map(Some(value)) => (**value).clone(),
        Type::Unseen(cause) | Type::UnseenColumns(cause) => Field::unseen(cause.clone()),
        _ => Field::unnamed(Type::Bytearray),
    };
    Ok(Field::unnamed(Type::bag_of(Some(Schema::from_iter([value])))))
}

fn of_map(arguments: &[Value], body: fn(&Map) -> Outcome) -> Outcome {
    match arguments {
        [Value::Map(map), ..] => body(map),
        _ => null_or_failure(arguments),
    }
}

fn keys(map: &Map) -> Outcome {
    Ok(bag_of_values(map.in_java_order().into_iter().map(|(key, _)| Value::Chararray(key.clone()))))
}

fn values(map: &Map) -> impl Iterator<Item = &Value> {
    map.in_java_order().into_iter().map(|(_, value)| value)
}

fn all_values(map: &Map) -> Outcome {
    Ok(bag_of_values(values(map).cloned()))
}

fn distinct_values(map: &Map) -> Outcome {
    let mut seen = FxHashSet::default();
    Ok(bag_of_values(values(map).filter(|value| seen.insert(*value)).cloned()))
}

fn invert(map: &Map) -> Outcome {
    let mut keys_by_value: FxHashMap<Text, Vec<Value>> = FxHashMap::default();
    for (key, value) in map.in_java_order() {
        if matches!(value, Value::Null | Value::Tuple(_) | Value::Bag(_)) {
            return Err(Failure::expected(format_args!("a simple value under the key `{}`", &**key), value));
        }
        keys_by_value.entry(value.java_string().into()).or_default().push(Value::Chararray(key.clone()));
    }
    Ok(Value::Map(keys_by_value.into_iter().map(|(value, keys)| (value, bag_of_values(keys))).collect()))
}
