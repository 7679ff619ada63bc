//! The functions that make tuples, bags and maps.

use snout_data::{FieldName, Type};
use snout_functions::Role;

use super::site::{Site, cast};
use super::{Family, entry};
use crate::expression::{self, as_text, may_be_null};
use crate::finding::Result;
use crate::python::{Py, f, lit, pig};
use crate::types;
use crate::untyped::Actual;

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family { title: "Making tuples, bags and maps", entries: &[
    entry("TOTUPLE .util.ToTuple", "`F.struct`.", to_tuple),
    entry("TOBAG", "`F.array` of tuples.", to_bag),
    entry(".util.ToBag", "`F.array_compact` of the values.", |site| {
        let texts = expression::texts(site.cx, site.scope, &site.call.arguments)?;
        Ok(types::bag_of(f("array_compact", [texts]), &site.expr.ty))
    }),
    entry("TOMAP", "`F.create_map`, or `pig.to_map` where two keys may be equal.", to_map),
    entry("PluckTuple", "`F.struct` of the fields that it picks.", pluck),
    entry("CubeDimensions RollupDimensions",
        "`pig.cube_dimensions` and `pig.rollup_dimensions`. A dimension that is not text gets a warning, because \
         Pig puts the text `unknown` in place of its nulls.", dimensions),
]};

fn to_tuple(site: &mut Site<'_, '_>) -> Result<Py> {
    if types::fields(&site.expr.ty).is_none() {
        return expression::texts(site.cx, site.scope, &site.call.arguments);
    }
    tuple_of(site, 0..site.count())
}

/// The call's tuple, of some of its arguments.
fn tuple_of(site: &mut Site<'_, '_>, arguments: impl IntoIterator<Item = usize>) -> Result<Py> {
    let mut values = Vec::new();
    for (position, index) in arguments.into_iter().enumerate() {
        values.push(site.column_as(index, types::field_type(&site.expr.ty, position))?);
    }
    Ok(types::tuple_of(values, &site.expr.ty))
}

fn to_bag(site: &mut Site<'_, '_>) -> Result<Py> {
    let bag = &site.expr.ty;
    if site.has_open_range() {
        let is_tuple = |argument: &snout_plan::Expr| matches!(argument.ty, Type::Tuple(_)) && argument.is_written();
        if site.call.arguments.iter().any(is_tuple) && site.count() > 1 {
            return Err(site.wrong_arguments());
        }
        return Ok(types::bag_of(expression::texts(site.cx, site.scope, &site.call.arguments)?, bag));
    }
    if site.count() == 0 {
        return Ok(cast(f("array", []), bag));
    }
    if !expression::actual(site.cx, site.expr).fits(bag) {
        let message = "the tuples of this bag differ in their fields, which Spark cannot hold";
        return Err(site.refusal("of tuples of different shapes").note(message));
    }
    let (row, mut rows) = (types::row_type(bag), Vec::new());
    for index in 0..site.count() {
        let argument = site.argument(index)?;
        if !matches!(argument.ty, Type::Tuple(_)) {
            rows.push(types::tuple_of(vec![site.column_as(index, types::field_type(bag, 0))?], bag));
            continue;
        }
        let tuple = site.column_as(index, &row)?;
        if !may_be_null(argument) {
            rows.push(tuple);
            continue;
        }
        // Pig wraps a null in a tuple of one field.
        let width = types::fields(bag).map_or(1, <[_]>::len);
        if width > 1 {
            site.warn("for a null tuple, Pig's TOBAG gives a tuple of one null; Spark gives a null for each field");
        }
        let nulls = (0..width).map(|index| types::null(types::field_type(bag, index))).collect();
        rows.push(f("coalesce", [tuple.or_name(), types::tuple_of(nulls, bag)]));
    }
    Ok(f("array", rows))
}

fn to_map(site: &mut Site<'_, '_>) -> Result<Py> {
    let value_type = types::value_type(&site.expr.ty);
    if site.count() < 2 {
        let Some(ty @ Type::Bag(_)) = site.call.arguments.first().map(|argument| &argument.ty) else {
            return Ok(site.null());
        };
        let pairs = site.column(0)?;
        let (keys, values) = (types::field_values(pairs.clone(), ty, 0), types::field_values(pairs, ty, 1));
        let convert = |value| expression::convert(site.cx, value, types::field_type(ty, 1), value_type);
        let values = expression::each(values, "value", convert)?;
        return Ok(pig("zip_map", [keys, values]));
    }
    let (mut parts, mut keys) = (Vec::new(), Vec::new());
    for index in (0..site.count()).step_by(2) {
        let key = site.column_as(index, &Type::Chararray)?;
        if let Py::Str(text) = key.clone().or_value()
            && !keys.contains(&text)
        {
            keys.push(text);
        }
        if !Actual::is_all(&expression::actual(site.cx, site.argument(index)?), &|ty| *ty == Type::Chararray) {
            return Err(site.refusal("with a key that is not a chararray"));
        }
        parts.extend([key, site.column_as(index + 1, value_type)?]);
    }
    if keys.len() * 2 == parts.len() {
        return Ok(f("create_map", parts.into_iter().map(Py::or_name)));
    }
    Ok(pig("to_map", parts.into_iter().map(Py::or_value)))
}

fn pluck(site: &mut Site<'_, '_>) -> Result<Py> {
    let kept = types::fields(&site.expr.ty).unwrap_or_default();
    let is_kept = |name: &FieldName| kept.iter().any(|field| field.name == *name);
    let given = site.call.fields.as_deref().unwrap_or_default();
    let picked: Vec<usize> = (0..given.len()).filter(|index| is_kept(&given[*index].name)).collect();
    if picked.len() != kept.len() {
        return Err(site.wrong_arguments());
    }
    tuple_of(site, picked)
}

fn dimensions(site: &mut Site<'_, '_>) -> Result<Py> {
    let marker = site.call.options.first();
    let Some(fields) = types::fields(&site.expr.ty).filter(|fields| fields.len() == site.count()) else {
        return Err(site.wrong_arguments());
    };
    let mut named = Vec::new();
    for (index, name) in types::field_names(fields).into_iter().enumerate() {
        let (mut value, argument) = (site.column(index)?, site.argument(index)?);
        let is_text = argument.ty == Type::Chararray || argument.ty.is_untyped();
        if argument.ty != fields[index].ty || (marker.is_some() && !is_text) {
            return Err(site.wrong_arguments());
        }
        if may_be_null(argument) && is_text {
            value = f("coalesce", [as_text(value, &argument.ty).or_name(), lit(Py::str("unknown"))]);
        } else if may_be_null(argument) {
            let message =
                format!("Pig makes a null {} dimension the text `unknown`; on Spark it stays null", argument.ty);
            site.cx.warn(Some(argument.range), message);
        }
        named.push((Py::str(name), value));
    }
    let name = if site.function.role == Some(Role::CubeDimensions) { "cube_dimensions" } else { "rollup_dimensions" };
    Ok(pig(name, [Py::Dict(named)].into_iter().chain(marker.map(Py::str))))
}
