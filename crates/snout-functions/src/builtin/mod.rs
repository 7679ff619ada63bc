//! The functions in `org.apache.pig.builtin`, a file for each family.

mod aggregates;
pub(crate) mod bags;
mod bloom;
mod bridges;
pub(crate) mod constructors;
pub(crate) mod dates;
mod maps;
pub(crate) mod math;
pub(crate) mod patterns;
pub(crate) mod statistics;
pub(crate) mod text;
mod utility;

use crate::catalogue::Family;

pub(crate) static FAMILIES: &[&Family] = &[
    &aggregates::FAMILY,
    &constructors::FAMILY,
    &bags::FAMILY,
    &maps::FAMILY,
    &text::FAMILY,
    &patterns::FAMILY,
    &math::FAMILY,
    &statistics::FAMILY,
    &dates::FAMILY,
    &bloom::FAMILY,
    &utility::FAMILY,
    &bridges::FAMILY,
];
