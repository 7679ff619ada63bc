//! Functions that measure, compare and rearrange bags and tuples.

use std::cmp::Ordering;

use rustc_hash::FxHashSet;
use snout_data::batch::{Batch, Number};
use snout_data::{Bag, BagBuilder, Field, FieldName, Schema, Type, Value, compare_rows};

use crate::call::{Outcome, bag_of_values, chararray, chararray_or_null, null_or_failure};
use crate::catalogue::Family;
use crate::columns::{ColumnOutcome, each_text};
use crate::declare::builtin;
use crate::overload::with_article;
use crate::regex::JavaRegex;
use crate::resolve::Call;
use crate::{Body, CallSite, Failure, Function, Role, java};

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family { title: "Bags and tuples", functions: &[
    builtin!(SIZE,
        "(text: chararray) -> long" => StringSize,
        "(bytes: bytearray) -> long",
        "(rows: bag) -> long" => BagSize,
        "(fields: tuple) -> long" => TupleSize,
        "(entries: map) -> long" => MapSize,
        "(number: int) -> long" => ConstantSize,
        "(number: long) -> long" => ConstantSize,
        "(number: float) -> long" => ConstantSize,
        "(number: double) -> long" => ConstantSize)
        .role(Role::Size)
        .doc("The number of UTF-16 units in a chararray, bytes in a bytearray, tuples in a bag, fields in a tuple or \
              entries in a map. Any number has size 1.")
        .example("SIZE('hello')", "5")
        .typed().runs(bytearray_size),
    builtin!(StringSize, "(text: chararray) -> long").role(Role::StringSize).runs_on_columns(chararray_size),
    builtin!(BagSize, "(rows: bag) -> long").role(Role::BagSize).runs(bag_size),
    builtin!(TupleSize, "(fields: tuple) -> long").runs(tuple_size),
    builtin!(MapSize, "(entries: map) -> long").runs(map_size),
    builtin!(ConstantSize, "(value: any) -> long").runs(constant_size),
    builtin!(ARITY, "(value: any, ...) -> int")
        .doc("The number of its arguments, so `ARITY(*)` is the width of the row.")
        .example("ARITY('a', 'b')", "2")
        .runs(|arguments| Ok(Value::Int(arguments.len() as i32))),
    builtin!(IsEmpty, "(rows: bag) -> boolean", "(entries: map) -> boolean")
        .role(Role::IsEmpty)
        .doc("Whether a bag or map holds nothing. A null fails the job.")
        .example("IsEmpty({(1)})", "false")
        .runs(is_empty),
    builtin!(DIFF, "(left: bag, right: bag) -> bag", "(left: any, right: any) -> bag")
        .doc("The distinct tuples that are in one bag and not the other. Given two other values, it gives a bag of \
              both if they differ, and an empty bag if not.")
        .example("DIFF({(1), (2)}, {(2), (3)})", "{(1),(3)}")
        .runs(diff),
    builtin!(SUBTRACT, "(left: bag, right: bag) -> bag")
        .doc("The distinct tuples of the first bag that are not in the second. A null bag counts as empty.")
        .example("SUBTRACT({(1), (2)}, {(2)})", "{(1)}")
        .runs(subtract),
    builtin!(Distinct, "(rows: bag) -> bag")
        .role(Role::Distinct)
        .doc("A bag without its repeated tuples. Its name is a keyword, so write the whole class name; DISTINCT \
              inside a FOREACH block does the same and keeps the schema.")
        .example("org.apache.pig.builtin.Distinct({(1), (1), (2)})", "{(1),(2)}")
        .runs(distinct),
    builtin!(TOP, "(count: int, column: int, rows: bag) -> bag")
        .role(Role::Top)
        .doc("The tuples with the greatest values in a column, which is counted from 0. They come in no useful order. \
              `DEFINE bottom TOP('ASC');` takes the least instead.")
        .example("TOP(1, 1, {('a', 3), ('b', 7)})", "{(b,7)}")
        .typed().options(0, 1).result(top_result).prepares(top),
    builtin!(BagToString, "(rows: bag) -> chararray", "(rows: bag, delimiter: chararray) -> chararray")
        .role(Role::BagToString)
        .doc("Joins all the fields of a bag into one text, with `_` between them unless a delimiter is given. A null \
              field is written as `null`.")
        .example("BagToString({('a', 1), ('b', 2)}, '-')", "a-1-b-2")
        .result(bag_to_string_result).runs(bag_to_string),
    BAG_TO_TUPLE,
    builtin!(PluckTuple, "(value: any, ...) -> tuple")
        .doc("A tuple of those arguments whose names start with a prefix, or match it as a regular expression. Use it \
              as `DEFINE left_side PluckTuple('a::');` and then `FLATTEN(left_side(*))`. A second argument of \
              `'false'` in the DEFINE keeps the other fields instead.")
        .defined_example("DEFINE pluck PluckTuple('bag_of');", "pluck(TOKENIZE('a'), ABS(1BI))", "({(a)})")
        .options(1, 2)
        .checking_options(|options| Plucker::checked(options).map(drop))
        .result(pluck_result).prepares(pluck),
    builtin!(CubeDimensions, "(dimension: any, ...) -> bag")
        .role(Role::CubeDimensions)
        .doc("A bag with every way to replace some of the arguments by null, as CUBE needs. A null argument becomes \
              `unknown`. An argument in a DEFINE gives a marker to use in place of null.")
        .example("CubeDimensions('a', 'b')", "{(a,b),(a,),(,b),(,)}")
        .options(0, 1).result(dimensions_result).doubling().prepares(|site| dimensions(site, cube)),
    builtin!(RollupDimensions, "(dimension: any, ...) -> bag")
        .role(Role::RollupDimensions)
        .doc("A bag in which the arguments are replaced by null one by one from the right, as ROLLUP needs. It treats \
              nulls and a marker as `CubeDimensions` does.")
        .defined_example("DEFINE levels RollupDimensions('all');", "levels('a', 'b')", "{(a,b),(a,all),(all,all)}")
        .options(0, 1).result(dimensions_result).prepares(|site| dimensions(site, rollup)),
]};

fn bytearray_size(arguments: &[Value]) -> Outcome {
    let [Value::Bytearray(bytes), ..] = arguments else { return null_or_failure(arguments) };
    Ok(Value::Long(bytes.len() as i64))
}

/// See the conformance case builtins/size-of-non-ascii-text.
fn chararray_size(arguments: &Batch) -> ColumnOutcome {
    each_text(arguments, |text, results| results.push_number(Number::long(java::length(text) as i64)))
}

fn bag_size(arguments: &[Value]) -> Outcome {
    let [Value::Bag(bag), ..] = arguments else { return null_or_failure(arguments) };
    Ok(Value::Long(bag.len() as i64))
}

fn tuple_size(arguments: &[Value]) -> Outcome {
    let [Value::Tuple(tuple), ..] = arguments else { return null_or_failure(arguments) };
    Ok(Value::Long(tuple.len() as i64))
}

fn map_size(arguments: &[Value]) -> Outcome {
    let [Value::Map(map), ..] = arguments else { return null_or_failure(arguments) };
    Ok(Value::Long(map.len() as i64))
}

fn constant_size(arguments: &[Value]) -> Outcome {
    Ok(if arguments.first().is_none_or(Value::is_null) { Value::Null } else { Value::Long(1) })
}

/// A null fails the job. See the conformance case builtins/isempty-of-null-bag-fails.
fn is_empty(arguments: &[Value]) -> Outcome {
    match arguments {
        [Value::Bag(bag), ..] => Ok(Value::Boolean(bag.is_empty())),
        [Value::Map(map), ..] => Ok(Value::Boolean(map.is_empty())),
        _ => Err(Failure::wrong_arguments(arguments)),
    }
}

/// The distinct rows of one bag that are not in another.
fn without<'a>(kept: &'a Bag, dropped: &'a Bag) -> impl Iterator<Item = &'a [Value]> {
    let mut seen: FxHashSet<&[Value]> = dropped.rows().collect();
    kept.rows().filter(move |row| seen.insert(row))
}

fn diff(arguments: &[Value]) -> Outcome {
    match arguments {
        [Value::Bag(left), Value::Bag(right)] => {
            Ok(Value::Bag(without(left, right).chain(without(right, left)).collect()))
        }
        [left, right] if !matches!(left, Value::Bag(_) | Value::Null) => {
            Ok(bag_of_values(if left == right { &[] } else { arguments }.iter().cloned()))
        }
        _ => Err(Failure::wrong_arguments(arguments)),
    }
}

fn bag_or_empty(value: &Value) -> Result<Bag, Failure> {
    match value {
        Value::Bag(bag) => Ok(bag.clone()),
        Value::Null => Ok(Bag::default()),
        _ => Err(Failure::expected("a bag", value)),
    }
}

fn subtract(arguments: &[Value]) -> Outcome {
    let [left, right] = arguments else { return Err(Failure::wrong_arguments(arguments)) };
    Ok(Value::Bag(without(&bag_or_empty(left)?, &bag_or_empty(right)?).collect()))
}

fn distinct(arguments: &[Value]) -> Outcome {
    let [first, ..] = arguments else { return Err(Failure::wrong_arguments(arguments)) };
    let bag = bag_or_empty(first)?;
    let mut rows: Vec<&[Value]> = bag.rows().collect();
    rows.sort_by(|left, right| compare_rows(left, right));
    rows.dedup();
    Ok(Value::Bag(rows.into_iter().collect()))
}

pub(crate) fn top_result(call: &Call<'_>) -> Result<Field, String> {
    Ok(match (call.unseen_columns(), call.arguments) {
        (Some(cause), _) => Field::unseen(cause.clone()),
        (None, Some([_, _, rows, ..])) => rows.clone(),
        _ => Field::unnamed(Type::Bag(None)),
    })
}

/// Whether TOP was defined with `'ASC'`.
pub fn top_takes_least(options: &[String]) -> bool {
    options.first().is_some_and(|order| order.eq_ignore_ascii_case("ASC"))
}

pub(crate) fn top(site: &CallSite<'_>) -> Result<Body, Failure> {
    let ascending = top_takes_least(site.options);
    Ok(Box::new(move |arguments| match *arguments {
        [Value::Int(count @ 0..), Value::Int(column), Value::Bag(ref bag)] => {
            top_rows(bag, count as usize, column, ascending)
        }
        [Value::Int(_), Value::Int(_), Value::Null] => Ok(Value::Null),
        _ => Err(Failure::wrong_arguments(arguments)),
    }))
}

fn top_rows(bag: &Bag, count: usize, column: i32, ascending: bool) -> Outcome {
    let index = column as usize;
    // Pig looks at the column only when it has two rows to compare.
    let compares_rows = bag.len() > 1 && count > 0;
    if compares_rows && let Some(short) = bag.rows().find(|row| row.len() <= index) {
        return Err(Failure::expected(format!("a tuple with a field ${column}"), &Value::Tuple(short.into())));
    }
    Ok(Value::Bag(greatest(bag, count, |left, right| {
        let order = left.get(index).cmp(&right.get(index));
        if ascending { order.reverse() } else { order }
    })))
}

/// Keeps the greatest rows in a binary heap that moves as Java's does, since ties and the order of the rows show it.
/// See the conformance case functions-more/top-breaks-ties-as-a-heap.
fn greatest(bag: &Bag, count: usize, order: impl Fn(&[Value], &[Value]) -> Ordering) -> Bag {
    let mut heap: Vec<&[Value]> = Vec::new();
    for row in bag.rows() {
        let mut at = heap.len();
        heap.push(row);
        while at > 0 && order(heap[at], heap[(at - 1) / 2]).is_lt() {
            heap.swap(at, (at - 1) / 2);
            at = (at - 1) / 2;
        }
        if heap.len() > count {
            heap.swap_remove(0);
            at = 0;
            while let Some(child) = (2 * at + 1..heap.len().min(2 * at + 3)).min_by(|&a, &b| order(heap[a], heap[b]))
                && order(heap[at], heap[child]).is_gt()
            {
                heap.swap(at, child);
                at = child;
            }
        }
    }
    heap.into_iter().collect()
}

/// The fields of a bag argument, for a function that Pig refuses when it does not know them.
fn known_row(bag: &Type) -> Result<Schema, String> {
    match (bag, bag.fields()) {
        (Type::Unseen(cause) | Type::UnseenColumns(cause), _) => Ok(Schema::unseen(cause.clone())),
        (Type::Bag(_), Some(row)) if !row.is_empty() => Ok(row.clone()),
        (Type::Bag(_), _) => Err("takes a bag whose fields are known, but this one has no schema".into()),
        _ => Err(format!("takes a bag, but was given {}", with_article(bag))),
    }
}

fn bag_to_string_result(call: &Call<'_>) -> Result<Field, String> {
    match call.counted()? {
        _ if call.unseen_columns().is_some() => {}
        [bag] | [bag, Field { ty: Type::Chararray | Type::Unseen(_), .. }] => drop(known_row(&bag.ty)?),
        [_, delimiter] => {
            return Err(format!("takes a chararray as delimiter, but was given {}", with_article(&delimiter.ty)));
        }
        arguments => {
            return Err(format!("takes a bag and perhaps a delimiter, but was given {} arguments", arguments.len()));
        }
    }
    Ok(Field::unnamed(Type::Chararray))
}

fn bag_to_string(arguments: &[Value]) -> Outcome {
    let (bag, delimiter) = match arguments {
        [Value::Bag(bag)] => (bag, "_"),
        [Value::Bag(bag), Value::Chararray(delimiter)] => (bag, &**delimiter),
        [Value::Null, ..] => return Ok(Value::Null),
        _ => return Err(Failure::wrong_arguments(arguments)),
    };
    let mut joined = String::new();
    for value in bag.rows().flatten() {
        // See the conformance case builtins/bagtostring-drops-delimiter-after-leading-empty-strings.
        if !joined.is_empty() {
            joined.push_str(delimiter);
        }
        joined.push_str(&java::string_of(value));
    }
    Ok(chararray(joined))
}

const BAG_TO_TUPLE: Function = builtin!(BagToTuple, "(rows: bag) -> tuple")
    .doc("Lays all the fields of a bag end to end in one tuple.")
    .example("BagToTuple({('a', 1), ('b', 2)})", "(a,1,b,2)")
    .result(bag_to_tuple_result)
    .runs(bag_to_tuple);

pub(crate) static BAG_TO_TUPLE_WITHOUT_FIELDS: Function = BAG_TO_TUPLE.result(|call| {
    bag_to_tuple_result(call)?;
    Ok(call.numbered(Type::Tuple(None)))
});

fn bag_to_tuple_result(call: &Call<'_>) -> Result<Field, String> {
    let row = match (call.unseen_columns(), call.counted()?) {
        (Some(cause), _) => Schema::unseen(cause.clone()),
        (None, [bag]) => known_row(&bag.ty)?,
        (None, arguments) => return Err(format!("takes one bag, but was given {} arguments", arguments.len())),
    };
    Ok(call.numbered(Type::Tuple(Some(row))))
}

fn bag_to_tuple(arguments: &[Value]) -> Outcome {
    match arguments {
        [Value::Bag(bag)] => Ok(Value::Tuple(bag.rows().flatten().cloned().collect())),
        _ => null_or_failure(arguments),
    }
}

/// PluckTuple's test of a name.
struct Plucker<'a> {
    prefix: &'a str,
    pattern: JavaRegex,
    keeps_matches: bool,
}

impl Plucker<'_> {
    fn new(options: &[String]) -> Result<Plucker<'_>, Failure> {
        let prefix = options.first().map_or("", String::as_str);
        Ok(Plucker { prefix, pattern: JavaRegex::new(prefix)?, keeps_matches: java::flag(options.get(1), true) })
    }

    fn checked(options: &[String]) -> Result<Plucker<'_>, String> {
        Plucker::new(options).map_err(|failure| format!("cannot be defined: {failure}"))
    }

    fn keeps(&self, field: &Field) -> bool {
        let is_match = match &field.name {
            FieldName::Named(name) | FieldName::Numbered(name) => {
                name.starts_with(self.prefix) || self.pattern.matches_whole(name) == Ok(true)
            }
            _ => false,
        };
        is_match == self.keeps_matches
    }
}

fn pluck_result(call: &Call<'_>) -> Result<Field, String> {
    let plucker = Plucker::checked(call.options)?;
    let mut kept = Vec::new();
    for (index, field) in call.counted()?.iter().enumerate() {
        match &field.name {
            // See the conformance case functions-more/pluck-needs-names.
            FieldName::Unnamed => return Err(format!("picks fields by name, but argument {} has none", index + 1)),
            FieldName::Unseen(cause) => kept.push(Field::unseen_columns(cause.clone())),
            _ if plucker.keeps(field) => kept.push(field.clone()),
            _ => {}
        }
    }
    Ok(Field::named("plucked", Type::Tuple(Some(kept.into()))))
}

fn pluck(site: &CallSite<'_>) -> Result<Body, Failure> {
    let plucker = Plucker::new(site.options)?;
    let kept: Vec<bool> = site.arguments.unwrap_or_default().iter().map(|field| plucker.keeps(field)).collect();
    Ok(Box::new(move |arguments| {
        let mut plucked = Vec::new();
        for (value, &is_kept) in arguments.iter().zip(&kept) {
            if is_kept {
                plucked.push(value.clone());
            }
        }
        Ok(Value::Tuple(plucked.into()))
    }))
}

fn dimensions_result(call: &Call<'_>) -> Result<Field, String> {
    let ty = match call.arguments {
        None => Type::Bag(None),
        Some([tuple @ Field { ty: Type::Tuple(_), .. }]) => Type::Bag(Some(tuple.clone().into())),
        Some(fields) => Type::bag_of(Some(fields.iter().cloned().collect())),
    };
    Ok(Field::named("dimensions", ty))
}

fn dimensions(site: &CallSite<'_>, combine: fn(&[Value], &Value) -> Outcome) -> Result<Body, Failure> {
    let marker = chararray_or_null(site.options.first().map(String::as_str));
    Ok(Box::new(move |arguments| {
        let mut values = arguments.to_vec();
        for value in &mut values {
            if value.is_null() {
                *value = chararray("unknown");
            }
        }
        combine(&values, &marker)
    }))
}

fn cube(values: &[Value], marker: &Value) -> Outcome {
    const MOST_DIMENSIONS: usize = 16;
    if !(1..=MOST_DIMENSIONS).contains(&values.len()) {
        let count = values.len();
        return Err(Failure(format!("it takes from 1 to the limit of {MOST_DIMENSIONS} dimensions, and got {count}")));
    }
    let mut bag = BagBuilder::default();
    for marked in 0..1u32 << values.len() {
        let bits = (0..values.len()).rev().map(|bit| marked >> bit & 1 == 1);
        bag.push(values.iter().zip(bits).map(|(value, is_marked)| if is_marked { marker } else { value }.clone()));
    }
    Ok(Value::Bag(bag.finish()))
}

fn rollup(values: &[Value], marker: &Value) -> Outcome {
    let mut bag = BagBuilder::default();
    for kept in (0..=values.len()).rev() {
        bag.push(values[..kept].iter().chain(std::iter::repeat(marker)).take(values.len()).cloned());
    }
    Ok(Value::Bag(bag.finish()))
}
