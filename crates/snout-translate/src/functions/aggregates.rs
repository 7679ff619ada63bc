//! COUNT, SUM, AVG, MIN and MAX, as Spark's aggregates and as functions of an array.

use snout_data::Type;
use snout_functions::{AggregateOperation, Function};
use snout_plan::{Expr, ExprKind};

use super::site::{Site, cast};
use super::{Family, entry};
use crate::context::Context;
use crate::expression::{Purpose, value_key, warn_of_growth};
use crate::finding::{Refusal, Result};
use crate::python::{Py, f, pig};
use crate::{Blocker, types};

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family { title: "Aggregates", entries: &[
    entry("COUNT", "`F.count` of the first field. Over a stored bag, `pig.array_count`.", of_bag),
    entry("COUNT_STAR", "`F.count` of the rows. Over a stored bag, `F.array_size`.", of_bag),
    entry("SUM IntSum LongSum FloatSum DoubleSum BigIntegerSum BigDecimalSum",
        "`F.sum`, or `pig.sum_long` for longs, which wrap around. Over a stored bag, `pig.array_sum_double` and its \
         relatives.", of_bag),
    entry("AVG IntAvg LongAvg FloatAvg DoubleAvg BigIntegerAvg BigDecimalAvg",
        "`F.avg`, or `pig.avg_long` for longs. Over a stored bag, `pig.array_avg_double` and its relatives.", of_bag),
    entry("MIN IntMin LongMin FloatMin DoubleMin BigIntegerMin BigDecimalMin StringMin DateTimeMin",
        "`F.min`, `pig.min_double` or `pig.min_text`. Over a stored bag, `F.array_min` or a helper.", of_bag),
    entry("MAX IntMax LongMax FloatMax DoubleMax BigIntegerMax BigDecimalMax StringMax DateTimeMax",
        "`F.max`, `pig.max_double` or `pig.max_text`. Over a stored bag, `F.array_max` or a helper.", of_bag),
]};

/// COUNT, SUM, AVG, MIN or MAX as a Spark aggregate of the call's type, perhaps over a window.
///
/// `value` is the first field of the bag's tuples. It is null for the rows that are not in the bag.
pub(crate) fn aggregate(
    cx: &mut Context<'_>,
    call: &Expr,
    function: &'static Function,
    value: Py,
    window: Option<&Py>,
) -> Result<Py> {
    use AggregateOperation::{Average, Count, CountAll, Maximum, Minimum, Sum};

    let refusal = || Refusal::of(Blocker::Function(function.name().to_owned())).at(call.range);
    let (ExprKind::Call(called), Some(aggregate)) = (&call.kind, function.aggregate()) else { return Err(refusal()) };
    let ty = types::field_type(&called.arguments.first().ok_or_else(refusal)?.ty, 0);
    let operation = aggregate.operation;
    let (value, ty) = match operation {
        Count | CountAll => (value, ty),
        // Only where Pig computes it in parts does AVG skip text that is no number.
        Average if ty.is_untyped() => (pig("to_double", [value]), &Type::Double),
        _ if ty.is_untyped() => (pig("number", [value]), &Type::Double),
        _ => (value, ty),
    };
    types::check(cx, &call.ty)?;
    warn_of_growth(cx, call);
    let over = |total: Py| match window {
        Some(window) => total.method("over", [window.clone()]),
        None => total,
    };
    let verb = verb(operation);
    let helper = |kind: &str, value: Py| {
        pig(&format!("{verb}_{kind}"), [value].into_iter().chain(window.map(|it| Py::keyword("over", it.clone()))))
    };
    Ok(match (operation, ty) {
        (Count | CountAll, _)
        | (Sum | Average, Type::Int | Type::Float | Type::Double)
        | (Minimum | Maximum, Type::Int | Type::Long | Type::BigInteger | Type::DateTime) => {
            over(f(verb, [value.or_name()]))
        }
        (Sum, Type::BigInteger) => over(f("try_sum", [value.or_name()])),
        (Sum | Average, Type::Long) => helper("long", value),
        (Sum | Average, Type::BigInteger | Type::BigDecimal) if window.is_none() => helper(ty.keyword(), value),
        (Minimum | Maximum, Type::Float | Type::Double) => helper("double", value),
        (Minimum | Maximum, Type::Chararray) => over(pig(&format!("{verb}_text"), [value])),
        (Minimum | Maximum, Type::BigDecimal) => {
            over(f(&format!("{verb}_by"), [value.clone().or_name(), value_key(value, ty, Purpose::Order)]))
        }
        _ => return Err(refusal()),
    })
}

pub(super) fn verb(operation: AggregateOperation) -> &'static str {
    match operation {
        AggregateOperation::Count | AggregateOperation::CountAll => "count",
        AggregateOperation::Sum => "sum",
        AggregateOperation::Average => "avg",
        AggregateOperation::Minimum => "min",
        AggregateOperation::Maximum => "max",
    }
}

fn of_bag(site: &mut Site<'_, '_>) -> Result<Py> {
    let (bag, ty) = site.bag(0)?;
    let operation = site.function.aggregate().ok_or_else(|| site.refusal(""))?.operation;
    if operation == AggregateOperation::CountAll {
        return Ok(cast(f("array_size", [bag.or_name()]), &Type::Long));
    }
    let total = of_array(operation, types::field_values(bag, ty, 0), types::field_type(ty, 0));
    total.ok_or_else(|| site.wrong_arguments())
}

/// An aggregate of an array whose values have this type.
pub(super) fn of_array(operation: AggregateOperation, values: Py, ty: &Type) -> Option<Py> {
    use AggregateOperation::{Average, Count, Maximum, Minimum, Sum};

    let name = format!("array_{}", verb(operation));
    let helper = |kind: &str, values: Py| pig(&format!("{name}_{kind}"), [values]);
    Some(match (operation, ty) {
        (Count, _) => pig(&name, [values]),
        _ if ty.is_untyped() => {
            let read = if operation == Average { "to_double" } else { "number" };
            helper("double", f("transform", [values, Py::name("pig").attribute(read)]))
        }
        (_, Type::Float | Type::Double) => helper("double", values),
        (Sum | Average, Type::Int | Type::Long) => helper("long", values),
        (Sum | Average, Type::BigInteger | Type::BigDecimal) => helper(ty.keyword(), values),
        (Minimum | Maximum, Type::Int | Type::Long | Type::BigInteger) => f(&name, [values]),
        (Minimum | Maximum, Type::Chararray | Type::DateTime | Type::BigDecimal) => {
            let key = Py::lambda(&["value"], value_key(Py::name("value"), ty, Purpose::Order));
            pig(&format!("{name}_by"), [values, key])
        }
        _ => return None,
    })
}
