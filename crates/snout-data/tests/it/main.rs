//! Values behave as they do in Pig 0.17 on Java 8.

mod casts;
mod operators;
mod text;

use jiff::tz::TimeZone;
use snout_data::{Type, Value, cast_bytes};

fn value(text: &str, ty: &Type) -> Value {
    cast_bytes(text.as_bytes(), ty, &TimeZone::UTC).unwrap()
}
