//! A field of a text file, read as every type.

#![no_main]

use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use jiff::tz::TimeZone;
use snout_data::{Field, Schema, Type, Value, cast, cast_bytes, cast_untyped, java_double, parse_double, parse_long};

static ZONE: LazyLock<TimeZone> = LazyLock::new(|| snout_data::zone_by_id("America/New_York").expect("a known zone"));

fn row(types: impl IntoIterator<Item = Type>) -> Option<Schema> {
    Some(types.into_iter().map(Field::unnamed).collect())
}

/// The types whose every value has a text that reads back as that value.
static EXACT: LazyLock<Vec<Type>> = LazyLock::new(|| {
    let numbers = || row([Type::Int, Type::Double]);
    let nested = [Type::Tuple(None), Type::Tuple(numbers()), Type::bag_of(None), Type::bag_of(numbers())];
    Type::SIMPLE.into_iter().chain(nested).collect()
});

/// Pig escapes nothing, so a key or a null inside these may read back as something else.
static INEXACT: LazyLock<Vec<Type>> = LazyLock::new(|| {
    let inner = || row([Type::Chararray, Type::Tuple(None), Type::map_of(Type::BigDecimal), Type::DateTime]);
    vec![Type::Map(None), Type::map_of(Type::bag_of(inner())), Type::Tuple(inner()), Type::bag_of(inner())]
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for ty in &*EXACT {
        let Ok(value) = cast_bytes(bytes, ty, &ZONE) else { continue };
        assert_reads_back(&value, ty);
        assert_casts_keep_their_word(&value);
    }
    for ty in &*INEXACT {
        let Ok(value) = cast_bytes(bytes, ty, &ZONE) else { continue };
        assert_casts_keep_their_word(&value);
    }
    if let Ok(text) = str::from_utf8(bytes) {
        assert_eq!(parse_double(bytes).map(Value::Double), java_double(text).map(Value::Double));
        assert!(text.starts_with('+') || text.parse().ok().is_none_or(|number| parse_long(bytes) == Some(number)));
    }
    if let (Some(wide), Some(narrow)) = (bytes.first_chunk(), bytes.first_chunk()) {
        assert_reads_back(&Value::Double(f64::from_le_bytes(*wide)), &Type::Double);
        assert_reads_back(&Value::Float(f32::from_le_bytes(*narrow)), &Type::Float);
    }
});

fn assert_reads_back(value: &Value, ty: &Type) {
    // Java too can print an exponent that is too large for it to read.
    if matches!(value, Value::BigDecimal(number) if number.fractional_digit_count() < -2_000_000_000) {
        return;
    }
    let mut text = Vec::new();
    value.write_text(&mut text);
    let again = cast_bytes(&text, ty, &ZONE).unwrap_or_else(|error| panic!("{ty} `{value}` gives {error:?}"));
    assert_eq!(&again, value, "as {ty}");
    let hasher = RandomState::new();
    assert_eq!(hasher.hash_one(again), hasher.hash_one(value));
}

/// A cast gives a null, a failure, or a value of the type that was asked for.
fn assert_casts_keep_their_word(value: &Value) {
    // Writing out a million digits is within the limit, but would take most of the fuzzer's time.
    if matches!(value, Value::BigDecimal(number) if (1000..=1_000_000).contains(&number.fractional_digit_count().abs()))
    {
        return;
    }
    for to in EXACT.iter().filter(|to| **to != Type::Bytearray && !matches!(value, Value::Bytearray(_))) {
        for result in [cast(value, to, &ZONE), cast_untyped(value, to, &ZONE)].into_iter().flatten() {
            assert!(result.is_null() || result.type_name() == to.keyword(), "{value:?} as {to} is {result:?}");
        }
    }
}
