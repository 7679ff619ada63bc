//! The functions in `org.apache.pig.piggybank.evaluation`, a file for each family.

mod bags;
mod dates;
mod decisions;
mod math;
mod text;
mod web;
pub(crate) mod window;
pub(crate) mod xml;

use crate::catalogue::Family;

pub(crate) static FAMILIES: &[&Family] = &[
    &bags::FAMILY,
    &window::FAMILY,
    &decisions::FAMILY,
    &text::FAMILY,
    &math::FAMILY,
    &dates::FAMILY,
    &xml::FAMILY,
    &web::FAMILY,
];

/// The documentation of a class that has since moved into Pig itself.
const OUTDATED: &str = "An outdated twin of a built-in function, which needs no jar and no package name.";

/// Starts the declaration of a class in `evaluation`, or in a package below it.
macro_rules! piggybank {
    ($below:literal, $($declaration:tt)+) => {
        $crate::declare::class!(concat!("org.apache.pig.piggybank.evaluation", $below), $($declaration)+)
    };
}

use piggybank;
