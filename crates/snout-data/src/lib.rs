//! Pig's types, schemas and values.

#![cfg_attr(not(test), deny(clippy::disallowed_methods, clippy::disallowed_types))]

pub mod batch;
mod behaviour;
mod calendar;
mod cast;
mod iso_date;
mod nested_text;
mod number_text;
mod numbers;
mod operators;
mod order;
mod release;
mod schema;
mod short_numbers;
pub mod sniff;
mod text;
mod types;
mod value;
mod zones;

pub use behaviour::{Behaviour, Change};
pub use calendar::{MILLIS_PER_DAY, date_of_day, day_number};
pub use cast::{CastError, cast, cast_bytes, cast_untyped, with_plain_zeros};
pub use iso_date::zone_by_id;
pub use number_text::{decimal_text, write_double, write_float, write_long};
pub use numbers::{
    java_double, java_float, parse_big_decimal, parse_big_integer, parse_boolean, parse_double, parse_float, parse_int,
    parse_long, plain_long,
};
pub use operators::{Arithmetic, Comparison, ValueError};
pub use order::{compare_doubles, compare_rows, compare_text};
pub use release::{Release, UnknownRelease};
pub use schema::{Field, FieldName, Name, Schema, reread_names, unprefixed};
pub use short_numbers::{double_at, plain_long_at};
pub use text::{java_string_hash, write_printed_row};
pub use types::{Type, Unseen};
pub use value::{Bag, BagBuilder, Bytes, DateTime, Map, Text, Tuple, Value};
pub use zones::{current_zone, newer_zone_advice, outdated_zone_warning, with_pigs_rules, zone_warning};
