//! Functions of one map.

use snout_data::Type;

use super::site::{Site, java_text};
use super::{Family, entry};
use crate::expression::{self, Purpose, value_key};
use crate::finding::Result;
use crate::python::{Py, f, pig};
use crate::types;

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family { title: "Maps", entries: &[
    entry("KEYSET", "`pig.map_keys`, which keeps Pig's order.", |site| {
        Ok(types::bag_of(site.helper("map_keys")?, &site.expr.ty))
    }),
    entry("VALUELIST", "`pig.map_values`, which keeps Pig's order.", |site| {
        Ok(types::bag_of(site.helper("map_values")?, &site.expr.ty))
    }),
    entry("VALUESET", "`F.array_distinct` of `pig.map_values`.", distinct_values),
    entry("INVERSEMAP", "`pig.inverse_map`.", |site| {
        let (mut map, text) = (site.column(0)?, java_text(Py::name("value"), types::value_type(site.ty(0)?)));
        if text != Py::name("value") {
            map = f("transform_values", [map, Py::lambda(&["_", "value"], text)]);
        }
        Ok(pig("inverse_map", [map]))
    }),
]};

fn distinct_values(site: &mut Site<'_, '_>) -> Result<Py> {
    if !expression::actual(site.cx, site.argument(0)?).is_uniform() {
        site.warn("Pig takes values of different types to be unequal; on Spark, these are compared by their text");
    }
    let (values, ty): (Py, &Type) = (site.helper("map_values")?, types::value_type(site.ty(0)?));
    let key = value_key(Py::name("value"), ty, Purpose::Equality);
    let distinct = if key == Py::name("value") {
        f("array_distinct", [values])
    } else {
        pig("first_of_each", [values, Py::lambda(&["value"], key)])
    };
    Ok(types::bag_of(distinct, &site.expr.ty))
}
