//! Functions that pick tuples from bags, and the outdated copies of built-ins on bags.

use std::cmp::Ordering;

use snout_data::{Field, Type, Value};

use super::{OUTDATED, piggybank};
use crate::builtin::{bags, constructors, statistics};
use crate::call::{Outcome, bag_of_values, null_or_failure};
use crate::catalogue::Family;
use crate::resolve::Call;
use crate::{Body, CallSite, Failure, java};

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family { title: "Piggybank: bags", functions: &[
    piggybank!("", MaxTupleBy1stField, "(rows: bag) -> tuple")
        .doc("The first tuple with the greatest first field, which must be a long and not null. Pig describes the \
              result as the bag that it came from.")
        .example("MaxTupleBy1stField({(1L, 'a'), (5L, 'b')})", "(5,b)")
        .result(same_as_argument).runs(max_by_first_field),
    piggybank!("", ExtremalTupleByNthField, "(rows: bag) -> tuple")
        .doc("The first tuple with the greatest value in a field, skipping nulls. A DEFINE gives the field, counted \
              from 1, and `'min'` for the least value. Pig describes the result as the bag that it came from.")
        .defined_example("DEFINE cheapest org.apache.pig.piggybank.evaluation.ExtremalTupleByNthField('2', 'min');",
            "cheapest({('a', 3), ('b', 2)})", "(b,2)")
        .options(0, 2).checking_options(|options| column(options).map(drop)).result(same_as_argument)
        .prepares(extreme_by_field),
    piggybank!(".stats", COV, "(first: {(double)}, second: {(double)}, ...) -> bag")
        .unlisted(OUTDATED).options(0, usize::MAX).numbered().prepares(statistics::covariance),
    piggybank!(".stats", COR, "(first: {(double)}, second: {(double)}, ...) -> bag")
        .unlisted(OUTDATED).options(0, usize::MAX).numbered().prepares(statistics::correlation),
    piggybank!(".util", ToTuple, "(value: any, ...) -> tuple").unlisted(OUTDATED).result(constructors::tuple_result)
        .runs(constructors::to_tuple),
    piggybank!(".util", ToBag, "(value: any, ...) -> bag")
        .unlisted(OUTDATED).runs(to_bag),
    piggybank!(".util", Top, "(count: int, column: int, rows: bag) -> bag")
        .unlisted(OUTDATED).typed().result(|call| Ok(Field::unnamed(bags::top_result(call)?.ty))).prepares(bags::top),
]};

/// Unlike TOBAG, piggybank's `ToBag` leaves nulls out.
fn to_bag(arguments: &[Value]) -> Outcome {
    Ok(bag_of_values(arguments.iter().filter(|value| !value.is_null()).cloned()))
}

fn same_as_argument(call: &Call<'_>) -> Result<Field, String> {
    match (call.unseen_columns(), call.arguments) {
        (Some(cause), _) => Ok(Field::unseen(cause.clone())),
        (None, None | Some([])) => Ok(Field::unnamed(Type::Tuple(None))),
        (None, Some([only])) => Ok(only.clone()),
        (None, Some(arguments)) => Err(format!("takes one bag, but was given {} arguments", arguments.len())),
    }
}

/// The first row that no other beats, among those whose key is not null.
fn extreme(arguments: &[Value], column: usize, beats: Ordering) -> Outcome {
    let [Value::Bag(bag), ..] = arguments else { return null_or_failure(arguments) };
    let mut best: Option<&[Value]> = None;
    for row in bag.rows() {
        let Some(key) = row.get(column) else {
            let expected = format!("a tuple of at least {} fields", column + 1);
            return Err(Failure::expected(expected, &Value::Tuple(row.into())));
        };
        if !key.is_null() && best.is_none_or(|best| key.cmp(&best[column]) == beats) {
            best = Some(row);
        }
    }
    Ok(best.map_or(Value::Null, |row| Value::Tuple(row.into())))
}

/// See the conformance case piggybank/maxtupleby1stfield-of-int-field-fails.
fn max_by_first_field(arguments: &[Value]) -> Outcome {
    let [Value::Bag(bag), ..] = arguments else { return Err(Failure::wrong_arguments(arguments)) };
    match bag.rows().filter_map(<[Value]>::first).find(|key| !matches!(key, Value::Long(_))) {
        Some(key) => Err(Failure::expected("a long as first field", key)),
        None => extreme(arguments, 0, Ordering::Greater),
    }
}

fn column(options: &[String]) -> Result<usize, String> {
    let number = options.first().map_or("1", String::as_str);
    match number.parse::<usize>() {
        Ok(number @ 1..) => Ok(number - 1),
        _ => Err(format!("takes a field's number, counted from 1, but was given `{number}`")),
    }
}

fn extreme_by_field(site: &CallSite<'_>) -> Result<Body, Failure> {
    let column = column(site.options).map_err(Failure)?;
    let order = site.options.get(1).map(|order| java::trim(order).to_lowercase()).unwrap_or_default();
    let wants_least = ["min", "desc", "-", "small", "least"].iter().any(|start| order.starts_with(start));
    Ok(Box::new(move |arguments| {
        extreme(arguments, column, if wants_least { Ordering::Less } else { Ordering::Greater })
    }))
}
