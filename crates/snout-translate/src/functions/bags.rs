//! Functions that measure, compare and rearrange bags and tuples.

use snout_data::{Field, Type};
use snout_plan::Operator;

use super::site::{Site, cast, java_text, switch};
use super::{Family, entry};
use crate::expression::{self, Purpose, each, may_be_null, value_key};
use crate::finding::Result;
use crate::python::{BinaryOperator, Py, f, lit, pig};
use crate::types;

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family { title: "Bags and tuples", entries: &[
    entry("SIZE StringSize BagSize TupleSize MapSize ConstantSize",
        "`F.array_size` of a bag, `F.octet_length` of a bytearray, and `pig.text_size` of a chararray.", size),
    entry("ARITY", "The number of arguments.", |site| match site.has_open_range() {
        true => Ok(f("array_size", [expression::texts(site.cx, site.scope, &site.call.arguments)?])),
        false => Ok(lit(Py::int(site.count()))),
    }),
    entry("IsEmpty", "`F.array_size(bag) == 0`.", |site| {
        let elements = if matches!(site.ty(0)?, Type::Map(_)) { f("map_keys", [site.column(0)?]) } else { site.bag(0)?.0 };
        Ok(f("array_size", [elements.or_name()]).binary(BinaryOperator::Equal, Py::int(0)))
    }),
    entry("DIFF", "`pig.diff`.", |site| match site.ty(0)? {
        Type::Bag(_) => of_two_bags(site, "diff"),
        _ => diff_of_values(site),
    }),
    entry("SUBTRACT", "`pig.subtract`.", |site| of_two_bags(site, "subtract")),
    entry("Distinct", "`pig.distinct_tuples`.", |site| {
        let (bag, ty) = site.bag(0)?;
        let key = Py::lambda(&["row"], value_key(Py::name("row"), &types::row_type(ty), Purpose::Order));
        site.result(pig("distinct_tuples", [bag, key]), ty)
    }),
    entry("TOP .util.Top",
        "`pig.top`. The column must be a constant. Unless it is the bag's only field, a warning says that ties may \
         be broken differently.", top),
    entry("BagToString", "`pig.bag_to_string`.", |site| {
        let mut arguments = vec![all_fields(site, java_text)?];
        if site.count() > 1 {
            arguments.push(site.value(1)?);
        }
        Ok(pig("bag_to_string", arguments))
    }),
    entry("BagToTuple",
        "An array of the fields, for Pig 0.18. Earlier releases declare a width that the tuple does not have, so \
         there it is refused.", |site| match types::fields(&site.expr.ty) {
        None => all_fields(site, expression::as_text),
        Some(_) => Err(site.refusal("").note("its tuple has more fields than Pig declares, which Spark cannot hold")),
    }),
    entry(".MaxTupleBy1stField .ExtremalTupleByNthField",
        "`pig.array_max_by` or `pig.array_min_by`. Pig declares the tuple to be a bag, so the call must be flattened.",
        extreme_tuple),
    entry("COV .stats.COV", "`pig.covariance`.", |site| of_each_pair(site, "covariance")),
    entry("COR .stats.COR", "`pig.correlation`.", |site| of_each_pair(site, "correlation")),
]};

fn size(site: &mut Site<'_, '_>) -> Result<Py> {
    let (value, ty) = (site.column(0)?, site.ty(0)?);
    let width = match (ty, types::fields(ty)) {
        _ if site.function.simple_name() == "ConstantSize" => 1,
        (Type::Chararray, _) => return Ok(pig("text_size", [value])),
        (Type::Tuple(_), Some(fields)) => fields.len(),
        (Type::Tuple(_) | Type::Bag(_), _) => return Ok(cast(f("array_size", [value.or_name()]), &Type::Long)),
        (Type::Map(_), _) => return Ok(cast(f("array_size", [f("map_keys", [value.or_name()])]), &Type::Long)),
        _ if ty.is_untyped() => return Ok(cast(f("octet_length", [value.or_name()]), &Type::Long)),
        _ => return Err(site.wrong_arguments()),
    };
    let size = if may_be_null(site.argument(0)?) {
        f("when", [value.method("isNotNull", []), Py::int(width)])
    } else {
        lit(Py::int(width))
    };
    Ok(cast(size, &Type::Long))
}

/// Warns unless the first two arguments hold values of the same types.
fn check_comparable(site: &mut Site<'_, '_>) -> Result<()> {
    let (left, right) = (site.argument(0)?, site.argument(1)?);
    if !expression::actual(site.cx, left).or(expression::actual(site.cx, right)).is_uniform() {
        site.warn("Pig takes values of different types to be unequal; on Spark, these are compared by their text");
    }
    Ok(())
}

fn of_two_bags(site: &mut Site<'_, '_>, helper: &str) -> Result<Py> {
    check_comparable(site)?;
    let ((left, left_type), (right, right_type)) = (site.bag(0)?, site.bag(1)?);
    let ty = expression::common_type(left_type, right_type);
    let mut arguments = Vec::new();
    for (bag, own_type) in [(left, left_type), (right, right_type)] {
        arguments.push(expression::convert(site.cx, bag, own_type, &ty)?);
    }
    let key = value_key(Py::name("row"), &types::row_type(&ty), Purpose::Equality);
    if key != Py::name("row") {
        arguments.push(Py::lambda(&["row"], key));
    }
    site.result(pig(helper, arguments), &ty)
}

fn diff_of_values(site: &mut Site<'_, '_>) -> Result<Py> {
    check_comparable(site)?;
    let ty = expression::common_type(site.ty(0)?, site.ty(1)?);
    let (left, right) = (site.column_as(0, &ty)?, site.column_as(1, &ty)?);
    let key = |value: &Py| value_key(value.clone(), &ty, Purpose::Equality);
    let count =
        f("when", [key(&left).method("eqNullSafe", [key(&right)]), Py::int(0)]).method("otherwise", [Py::int(2)]);
    let both = f("array", [left, right].map(|value| expression::as_text(value, &ty).or_name()));
    Ok(types::bag_of(f("slice", [both, Py::int(1), count]), &site.expr.ty))
}

/// A lambda that gives the key by which Pig orders one field of the tuples of a bag argument.
fn field_key(site: &mut Site<'_, '_>, argument: usize, column: usize) -> Result<Py> {
    let bag = site.argument(argument)?;
    let (mut value, mut ty) = (types::field(Py::name("row"), &bag.ty, column), types::field_type(&bag.ty, column));
    let held = expression::actual(site.cx, bag).inner().field(column);
    match held.only_type() {
        _ if !ty.is_untyped() => {}
        Some(only) => (value, ty) = (expression::convert(site.cx, value, ty, only)?, only),
        None => site.warn("Pig compares this untyped field by the values that it really holds; Spark by their text"),
    }
    Ok(Py::lambda(&["row"], value_key(value, ty, Purpose::Order)))
}

fn top(site: &mut Site<'_, '_>) -> Result<Py> {
    let column = usize::try_from(site.constant_int(1)?).map_err(|_| site.wrong_arguments())?;
    let (count, (bag, ty)) = (site.value(0)?, site.bag(2)?);
    if types::fields(ty).is_none_or(|fields| fields.len() > 1) {
        site.warn("where tuples tie for the last place, TOP may keep others on Spark than in Pig");
    }
    let is_ascending = site.call.options.first().is_some_and(|order| order.eq_ignore_ascii_case("ASC"));
    let arguments = [count, bag, field_key(site, 2, column)?].into_iter().chain(switch("ascending", is_ascending));
    site.result(pig("top", arguments), ty)
}

/// An array of the texts of all the fields of a bag's tuples.
fn all_fields(site: &mut Site<'_, '_>, text: fn(Py, &Type) -> Py) -> Result<Py> {
    let (bag, ty) = site.bag(0)?;
    let fields = match types::fields(ty) {
        None => return Ok(f("flatten", [bag])),
        Some([only]) => return each(types::field_values(bag, ty, 0), "value", |value| Ok(text(value, &only.ty))),
        Some(fields) => fields,
    };
    let of_field = |row: &Py, (index, field): (usize, &Field)| text(types::field(row.clone(), ty, index), &field.ty);
    let rows = each(bag, "row", |row| Ok(f("array", fields.iter().enumerate().map(|field| of_field(&row, field)))))?;
    Ok(f("flatten", [rows]))
}

fn extreme_tuple(site: &mut Site<'_, '_>) -> Result<Py> {
    let is_flattened = match site.cx.current_node().map(|node| &*node.operator) {
        Some(Operator::Foreach(foreach)) => {
            foreach.items.iter().any(|item| item.flatten && std::ptr::eq(&item.value, site.expr))
        }
        _ => false,
    };
    if !is_flattened {
        return Err(site.refusal("outside a FLATTEN").note("Pig declares its tuple to be a bag"));
    }
    let options = &site.call.options;
    let number: usize = options.first().map_or(Some(1), |number| number.parse().ok()).unwrap_or(1);
    let order = options.get(1).map(|order| order.trim().to_lowercase()).unwrap_or_default();
    let wants_least = ["min", "desc", "-", "small", "least"].iter().any(|start| order.starts_with(start));
    let (bag, ty) = site.bag(0)?;
    if types::fields(ty).is_none_or(|fields| fields.len() > 1) {
        site.warn("of tuples that tie, this gives the first, and the order of a bag may differ on Spark");
    }
    let key = field_key(site, 0, number.saturating_sub(1))?;
    let best = pig(if wants_least { "array_min_by" } else { "array_max_by" }, [bag, key]);
    expression::with_value(best, |tuple| Ok(f("when", [tuple.clone().method("isNotNull", []), f("array", [tuple])])))
}

fn of_each_pair(site: &mut Site<'_, '_>, helper: &str) -> Result<Py> {
    let (names, mut arguments) = (&site.call.options, Vec::new());
    for index in 0..site.count().max(2) {
        let (bag, ty) = site.bag(index)?;
        if *types::field_type(ty, 0) != Type::Double || (!names.is_empty() && index >= names.len()) {
            return Err(site.wrong_arguments());
        }
        arguments.push(types::field_values(bag, ty, 0));
    }
    if !names.is_empty() {
        arguments.push(Py::keyword("names", Py::list(names.iter().map(Py::str))));
    }
    Ok(pig(helper, arguments))
}
