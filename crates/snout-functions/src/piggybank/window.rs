//! SQL's window functions: `Over` computes a column for a bag, and `Stitch` sets it beside the bag's own.

use std::ops::Range;

use snout_data::Value::{Chararray, Double, Int, Null};
use snout_data::{BagBuilder, Field, FieldName, Schema, Type, Value};

use super::piggybank;
use crate::aggregate::{AggregateOperation, InputType};
use crate::call::{Outcome, bag_of_values};
use crate::catalogue::Family;
use crate::overload::with_article;
use crate::resolve::Call;
use crate::signature::{bag_of_one, type_named};
use crate::{Accumulators, Aggregate, Failure, Function};

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family { title: "Piggybank: windows", functions: &[
    OVER,
    piggybank!("", Stitch, "(rows: bag, ...) -> bag")
        .doc("Joins the first tuples of all the bags into one, then the second tuples, and so on to the end of the \
              first bag.")
        .example("Stitch({('a'), ('b')}, {(1), (2)})", "{(a,1),(b,2)}")
        .result(stitch_result).runs(stitch),
]};

#[rustfmt::skip]
const OVER: Function = piggybank!("", Over,
    "(rows: bag, function: chararray) -> bag",
    "(rows: bag, function: chararray, before: int, after: int, argument: any, ...) -> bag")
    .doc("Gives a value for each tuple of a sorted bag, computed on the first field over a window of the tuples \
          before and after it. -1 means all, and by default the window runs from the start to the current tuple. \
          The function is `count`; `sum`, `avg`, `min` or `max` with a type, as in `sum(int)`; `row_number`, \
          `first_value`, `last_value` or `cume_dist`; `lead` or `lag`, which take a distance and a default; \
          `ntile`, which takes a count; or `rank`, `dense_rank` or `percent_rank`, which take the positions of \
          the sort keys. A DEFINE gives the result's type, as in `'total:long'`, or `'true'` for that of the \
          input.")
    .example("Over({(1), (2), (4)}, 'sum(int)')", "{(1),(3),(7)}")
    .options(0, 1).result(over_result).runs(over);

/// The older Over takes `'true'` for a type that it does not know.
pub(crate) static OVER_WITHOUT_INNER_TYPE: Function = OVER.result(|call| match call.options {
    [option] if option.eq_ignore_ascii_case("true") => over_result(&Call { options: &[], ..*call }),
    _ => over_result(call),
});

fn over_result(call: &Call<'_>) -> Result<Field, String> {
    let option = call.options.first().map_or("", String::as_str);
    let (name, keyword) = option.split_once(':').unwrap_or(("result", option));
    let field = match type_named(&keyword.to_lowercase()) {
        _ if option.eq_ignore_ascii_case("true") => innermost(call.counted()?.first().ok_or("needs a bag")?)?,
        Some(ty) => Field::named(name, ty),
        None => return Ok(Field::unnamed(bag_of_one(Type::Unset))),
    };
    Ok(call.numbered(bag_of(vec![field])))
}

/// The one field inside a bag, or else its tuple of several.
fn innermost(field: &Field) -> Result<Field, String> {
    match &field.ty {
        Type::Unseen(cause) | Type::UnseenColumns(cause) => Ok(Field::unseen_columns(cause.clone())),
        Type::Bag(Some(tuple)) => innermost(tuple),
        Type::Tuple(Some(row)) if row.len() == 1 => innermost(&row[0]),
        Type::Tuple(Some(_)) => Ok(field.clone()),
        Type::Bag(None) | Type::Tuple(None) => Err("cannot take its type from a bag that has no schema".into()),
        ty => Ok(match &field.name {
            FieldName::Named(name) => Field::named(format!("{name}_over"), ty.clone()),
            FieldName::Unnamed => Field::named("null_over", ty.clone()),
            _ => field.clone(),
        }),
    }
}

fn bag_of(fields: Vec<Field>) -> Type {
    match &fields[..] {
        [tuple @ Field { ty: Type::Tuple(_), .. }] => Type::Bag(Some(tuple.clone().into())),
        _ => Type::bag_of(Some(fields.into())),
    }
}

fn stitch_result(call: &Call<'_>) -> Result<Field, String> {
    let mut rows: Vec<Schema> = Vec::new();
    for Field { ty, .. } in call.counted()? {
        match ty {
            Type::Unseen(cause) | Type::UnseenColumns(cause) => rows.push(Schema::unseen(cause.clone())),
            Type::Bag(None) => {}
            Type::Bag(_) if !rows.is_empty() && ty.fields().is_none() => {
                return Err("needs the fields of each bag after the first".into());
            }
            Type::Bag(_) => rows.push(ty.fields().cloned().unwrap_or_default()),
            _ => return Err(format!("takes only bags, but was given {}", with_article(ty))),
        }
    }
    let ty = if rows.is_empty() {
        Type::Bag(None)
    } else {
        bag_of(rows.iter().flat_map(|row| row.iter().cloned()).collect())
    };
    Ok(Field::named("stitched", ty))
}

fn stitch(arguments: &[Value]) -> Outcome {
    if let [] | [Null] = arguments {
        return Ok(Null);
    }
    let mut bags = Vec::new();
    for argument in arguments {
        let Value::Bag(bag) = argument else { return Err(Failure::expected("a bag", argument)) };
        bags.push(bag.rows());
    }
    let mut stitched = BagBuilder::default();
    for _ in 0..bags[0].len() {
        stitched.push(bags.iter_mut().filter_map(Iterator::next).flatten().cloned());
    }
    Ok(Value::Bag(stitched.finish()))
}

/// Stands for all the tuples before or after the current one.
const UNBOUNDED: i64 = -1;

struct Window<'a> {
    rows: Vec<&'a [Value]>,
    before: i64,
    after: i64,
}

/// See the conformance case functions-more/over-windows.
fn over(arguments: &[Value]) -> Outcome {
    let [Value::Bag(bag), name @ Chararray(function), ..] = arguments else {
        return Err(Failure::wrong_arguments(arguments));
    };
    let before = int_argument(arguments, 2, Some(UNBOUNDED))?;
    let after = int_argument(arguments, 3, Some(0))?;
    let window = Window { rows: bag.rows().collect(), before, after };
    let count = window.rows.len() as i64;
    match &*function.to_lowercase() {
        "row_number" => window.for_each_row(|row| Int(row as i32 + 1)),
        "cume_dist" => window.for_each_row(|row| Double((row + 1) as f64 / count as f64)),
        "ntile" => {
            let tiles = int_argument(arguments, 4, None)?.min(count);
            window.for_each_row(|row| Int((row * tiles / count) as i32 + 1))
        }
        "lead" => window.shifted(int_argument(arguments, 4, Some(1))?, arguments.get(5)),
        "lag" => window.shifted(-int_argument(arguments, 4, Some(1))?, arguments.get(5)),
        "first_value" => window.for_each_row(|row| match window.around(row).next() {
            Some(first) => window.value(first).cloned().unwrap_or_default(),
            None => Null,
        }),
        "last_value" if after > 0 && count > 0 => {
            Err(Failure("`last_value` cannot look past the end of the bag".into()))
        }
        "last_value" => {
            window.for_each_row(|row| window.value(window.around(row).end - 1).cloned().unwrap_or_default())
        }
        "rank" => window.ranks(&sort_keys(arguments)?, |rank, _| Int(rank)),
        "dense_rank" => window.ranks(&sort_keys(arguments)?, |_, dense| Int(dense)),
        "percent_rank" => {
            window.ranks(&sort_keys(arguments)?, |rank, _| Double(f64::from(rank - 1) / (count - 1) as f64))
        }
        other => match aggregate_named(other) {
            Some(aggregate) => window.fold(aggregate),
            None => Err(Failure::expected("a window function such as `sum(int)`", name)),
        },
    }
}

fn int_argument(arguments: &[Value], index: usize, default: Option<i64>) -> Result<i64, Failure> {
    match (arguments.get(index), default) {
        (Some(Int(number)), _) => Ok(i64::from(*number)),
        (None, Some(default)) => Ok(default),
        (other, _) => Err(Failure::expected(format_args!("an int as argument {}", index + 1), other.unwrap_or(&Null))),
    }
}

/// The positions of the sort keys, which follow the window's bounds. There must be at least one.
fn sort_keys(arguments: &[Value]) -> Result<Vec<i64>, Failure> {
    (4..arguments.len().max(5)).map(|index| int_argument(arguments, index, None)).collect()
}

fn aggregate_named(name: &str) -> Option<Aggregate> {
    if name == "count" {
        return Some(Aggregate { operation: AggregateOperation::Count, input: InputType::Any });
    }
    let (operation, input) = AggregateOperation::of_window_function(name)?;
    let input = match input {
        "int" => InputType::Int,
        "long" => InputType::Long,
        "float" => InputType::Float,
        "double" => InputType::Double,
        "bytearray" => InputType::Bytearray,
        "bigdecimal" => InputType::BigDecimal,
        "chararray" if matches!(operation, AggregateOperation::Minimum | AggregateOperation::Maximum) => {
            InputType::Chararray
        }
        _ => return None,
    };
    Some(Aggregate { operation, input })
}

impl Window<'_> {
    /// The rows of the window, which may reach beyond the bag.
    fn around(&self, row: i64) -> Range<i64> {
        let start = if self.before == UNBOUNDED { 0 } else { row - self.before };
        start..if self.after == UNBOUNDED { self.rows.len() as i64 } else { row + self.after + 1 }
    }

    fn value(&self, row: i64) -> Option<&Value> {
        self.rows.get(usize::try_from(row).ok()?)?.first()
    }

    fn for_each_row(&self, value: impl Fn(i64) -> Value) -> Outcome {
        Ok(bag_of_values((0..self.rows.len() as i64).map(value)))
    }

    fn shifted(&self, distance: i64, default: Option<&Value>) -> Outcome {
        self.for_each_row(|row| self.value(row + distance).or(default).cloned().unwrap_or_default())
    }

    fn fold(&self, aggregate: Aggregate) -> Outcome {
        let (mut results, mut accumulator, mut taken) = (Vec::new(), Accumulators::new(aggregate, 1), 0..0);
        for row in 0..self.rows.len() as i64 {
            let window = self.around(row);
            let (start, end) = (window.start.max(0), window.end.min(self.rows.len() as i64));
            // While the window's start stays put, the work done so far still holds.
            if start != taken.start {
                (accumulator, taken) = (Accumulators::new(aggregate, 1), start..start);
            }
            for added in taken.end..end {
                accumulator.add_cell(0, self.value(added).unwrap_or(&Null).into())?;
            }
            taken.end = taken.end.max(end);
            results.push(accumulator.result(0));
        }
        Ok(bag_of_values(results))
    }

    /// Makes each row's value from its rank and its dense rank.
    fn ranks(&self, keys: &[i64], value: impl Fn(i32, i32) -> Value) -> Outcome {
        let (mut results, mut rank, mut dense) = (Vec::new(), 0, 0);
        for (index, row) in self.rows.iter().enumerate() {
            if let Some(key) = keys.iter().find(|key| !(0..row.len() as i64).contains(key)) {
                return Err(Failure::expected(
                    format_args!("a tuple with a field ${key}"),
                    &Value::Tuple((*row).into()),
                ));
            }
            if index == 0 || keys.iter().any(|&key| row[key as usize] != self.rows[index - 1][key as usize]) {
                (rank, dense) = (index as i32 + 1, dense + 1);
            }
            results.push(value(rank, dense));
        }
        Ok(bag_of_values(results))
    }
}
