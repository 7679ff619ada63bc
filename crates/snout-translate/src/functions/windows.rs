//! Piggybank's Over and Stitch, as functions of sorted arrays.

use snout_data::{Field, Type, Value};
use snout_functions::{AggregateOperation, function};
use snout_plan::{Call, Class, Expr, ExprKind, Operator};

use super::aggregates::{of_array, verb};
use super::site::{Site, switch};
use super::{Family, entry};
use crate::expression::{self, Purpose, constant_value, each, value_key};
use crate::finding::Result;
use crate::python::{Py, f, pig};
use crate::types;

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family { title: "Windows", entries: &[
    entry(".Over",
        "`pig.over`, `pig.lead`, `pig.ranks` and their relatives, over the bag as an array. The function and the \
         window must be constants. An aggregate takes time in proportion to the square of the bag's size.", over),
    entry(".Stitch", "`F.zip_with`. Unless the later bags come from `Over`, a warning says that lengths must agree.",
        stitch),
]};

fn window_function(call: &Call) -> Option<String> {
    match constant_value(call.arguments.get(1)?)? {
        Value::Chararray(name) => Some(name.to_lowercase()),
        _ => None,
    }
}

/// The operation and the input type of a name such as `sum(int)`.
fn aggregate_named(name: &str) -> Option<(AggregateOperation, Type)> {
    let (operation, input) = AggregateOperation::of_window_function(name)?;
    Some((operation, Type::SIMPLE.into_iter().find(|ty| ty.keyword() == input)?))
}

/// The type of the values that a call of Over really gives. `None` where they are values of its bag.
pub(crate) fn window_result(call: &Call) -> Option<Type> {
    Some(match &*window_function(call)? {
        "row_number" | "ntile" | "rank" | "dense_rank" => Type::Int,
        "cume_dist" | "percent_rank" => Type::Double,
        "count" => Type::Long,
        other => {
            let (operation, input) = aggregate_named(other)?;
            let bag = Field::unnamed(Type::bag_of(Some(vec![Field::unnamed(input)].into())));
            function(&verb(operation).to_uppercase())?.resolve(&[], Some(&[bag])).ok()?.result.ty
        }
    })
}

fn over(site: &mut Site<'_, '_>) -> Result<Py> {
    let name = window_function(site.call).ok_or_else(|| site.refusal("with a function that is not a constant"))?;
    let (bag, bag_type) = site.bag(0)?;
    let (values, input) = (types::field_values(bag.clone(), bag_type, 0), types::field_type(bag_type, 0));
    let int = |site: &Site<'_, '_>, index: usize, default: i32| {
        if index < site.count() { site.constant_int(index) } else { Ok(default) }
    };
    let (before, after) = (int(site, 2, -1)?, int(site, 3, 0)?);
    if before < -1 || after < -1 {
        return Err(site.wrong_arguments());
    }
    let of_window = |body: Py| {
        let bounds = if (before, after) == (-1, 0) { Vec::new() } else { vec![Py::int(before), Py::int(after)] };
        pig("over", [values.clone(), Py::lambda(&["window"], body)].into_iter().chain(bounds))
    };
    let window = Py::name("window");
    let results = match &*name {
        "row_number" | "cume_dist" => pig(&format!("{name}s"), [bag]),
        "ntile" => pig("ntiles", [bag, Py::int(site.constant_int(4)?)]),
        "lead" | "lag" => {
            let distance = i64::from(int(site, 4, 1)?) * if name == "lag" { -1 } else { 1 };
            let mut arguments = vec![values, Py::int(distance)];
            if site.count() > 5 {
                let default =
                    site.column_if(5, input)?.ok_or_else(|| site.refusal("with a default of another type"))?;
                arguments.push(default.or_value());
            }
            pig("lead", arguments)
        }
        "first_value" if before <= 0 => of_window(f("get", [window, Py::int(0)])),
        "first_value" => pig("lead", [values, Py::int(-before)]),
        "last_value" if after <= 0 => of_window(f("element_at", [window, Py::int(-1)])),
        "rank" | "dense_rank" => {
            pig("ranks", [sort_keys(site, bag, bag_type)?].into_iter().chain(switch("dense", name != "rank")))
        }
        "percent_rank" => pig("percent_ranks", [sort_keys(site, bag, bag_type)?]),
        "count" => of_window(pig("array_count", [window])),
        other => match aggregate_named(other) {
            Some((operation, ty)) if ty == *input => {
                of_window(of_array(operation, window, input).ok_or_else(|| site.wrong_arguments())?)
            }
            _ => return Err(site.refusal(&format!("with `{other}` of this bag"))),
        },
    };
    let (ty, declared) =
        (window_result(site.call).unwrap_or_else(|| input.clone()), types::field_type(&site.expr.ty, 0));
    if types::fields(&site.expr.ty).is_none_or(|fields| fields.len() > 1) {
        return Err(site.refusal("with a tuple as its declared result"));
    }
    if ty != *declared && !declared.is_untyped() {
        site.warn(format!("Pig calls the result `{declared}` and leaves it `{ty}`; on Spark it is converted"));
    }
    let converted = each(results, "value", |value| expression::convert(site.cx, value, &ty, declared))?;
    Ok(types::bag_of(converted, &site.expr.ty))
}

/// An array of the keys that the arguments after the window name.
fn sort_keys(site: &mut Site<'_, '_>, bag: Py, ty: &Type) -> Result<Py> {
    let mut keys = Vec::new();
    for index in 4..site.count().max(5) {
        let column = usize::try_from(site.constant_int(index)?).map_err(|_| site.wrong_arguments())?;
        let field = types::field(Py::name("row"), ty, column);
        keys.push(value_key(field, types::field_type(ty, column), Purpose::Equality));
    }
    let key = if keys.len() == 1 { keys.remove(0) } else { f("struct", keys) };
    each(bag, "row", |_| Ok(key))
}

fn stitch(site: &mut Site<'_, '_>) -> Result<Py> {
    let (mut stitched, first_type) = site.bag(0)?;
    let mut fields: Vec<Field> = types::fields(first_type).ok_or_else(|| site.wrong_arguments())?.to_vec();
    let mut ty = first_type.clone();
    for index in 1..site.count() {
        let (mut bag, next) = site.bag(index)?;
        if !is_over(site, site.argument(index)?) {
            site.warn(
                "where a later bag is shorter than the first, Stitch gives short tuples in Pig and nulls on Spark",
            );
            bag = f("slice", [bag, Py::int(1), f("array_size", [stitched.clone()])]);
        }
        let more = types::fields(next).ok_or_else(|| site.wrong_arguments())?;
        let mut values: Vec<Py> = (0..fields.len()).map(|at| types::field(Py::name("left"), &ty, at)).collect();
        values.extend((0..more.len()).map(|at| types::field(Py::name("right"), next, at)));
        fields.extend(more.iter().cloned());
        ty = Type::bag_of(Some(fields.clone().into()));
        stitched = f("zip_with", [stitched, bag, Py::lambda(&["left", "right"], types::tuple_of(values, &ty))]);
    }
    if types::fields(&site.expr.ty).is_none_or(|declared| declared.len() != fields.len()) {
        return Err(site.wrong_arguments());
    }
    site.result(stitched, &ty)
}

fn is_over(site: &Site<'_, '_>, expr: &Expr) -> bool {
    match (&expr.kind, site.cx.current_node().map(|node| &*node.operator)) {
        (ExprKind::Local(index), Some(Operator::Foreach(foreach))) => is_over(site, &foreach.locals[*index]),
        (ExprKind::Call(call), _) => matches!(call.function, Class::Bundled(it) if it.simple_name() == "Over"),
        _ => false,
    }
}
