use jiff::tz::TimeZone;
use snout_data::{CastError, Field, Type, Value, cast, cast_untyped};

use crate::value;

fn outcome(result: Result<Value, CastError>) -> String {
    match result {
        Ok(value) => value.to_string(),
        Err(CastError::BecameNull) => "null".into(),
        Err(CastError::Fails(_)) => "fails".into(),
    }
}

fn pair(ty: Type) -> Type {
    Type::Tuple(Some(vec![Field::unnamed(ty); 2].into()))
}

#[test]
fn text_is_read_in_three_ways() {
    // As loaded bytes, as a chararray, and as a chararray in an untyped column.
    let table = [
        ("42", Type::Int, ["42", "42", "42"]),
        (" 3.99", Type::Int, ["3", "3", "fails"]),
        ("2147483648", Type::Int, ["null", "2147483647", "fails"]),
        ("NaN", Type::Int, ["null", "0", "fails"]),
        ("12L", Type::Long, ["12", "null", "fails"]),
        ("0x1.8p3", Type::Double, ["12.0", "12.0", "12.0"]),
        ("inf", Type::Double, ["null", "null", "fails"]),
        ("1", Type::Boolean, ["null", "null", "null"]),
        ("1.5", Type::BigInteger, ["fails", "fails", "fails"]),
        ("soon", Type::DateTime, ["null", "fails", "fails"]),
    ];
    for (text, ty, expected) in table {
        let (bytes, chararray, zone) = (value(text, &Type::Bytearray), value(text, &Type::Chararray), &TimeZone::UTC);
        let results = [cast(&bytes, &ty, zone), cast(&chararray, &ty, zone), cast_untyped(&chararray, &ty, zone)];
        assert_eq!(results.map(outcome), expected, "{text} as {ty}");
    }
}

#[test]
fn whole_numbers_wrap_and_doubles_saturate() {
    let as_int = |value| outcome(cast(&value, &Type::Int, &TimeZone::UTC));
    assert_eq!(as_int(Value::Long(1 << 32 | 5)), "5");
    assert_eq!(as_int(Value::Double(1e10)), "2147483647");
    assert_eq!(as_int(value("-4294967301.9", &Type::BigDecimal)), "-5");
}

#[test]
fn nested_text_is_read_leniently() {
    let read = |text, ty: &Type| outcome(cast(&value(text, &Type::Bytearray), ty, &TimeZone::UTC));
    for (text, expected) in [("(1)", "null"), ("(1,2,3)", "(1,)"), ("(1,2)tail", "(1,2)"), ("{(1,2)}", "(1,2)")] {
        assert_eq!(read(text, &pair(Type::Int)), expected);
    }
    assert_eq!(read("{1,2}", &Type::bag_of(None)), "{}");
    assert_eq!(read("{(1)(2)}", &Type::bag_of(None)), "{(1)}");
    assert_eq!(read("[k#1,k#(2,3)]", &Type::Map(None)), "[k#(2,3)]");
}

#[test]
fn a_tuple_is_cast_field_by_field_unless_its_column_is_untyped() {
    let (tuple, zone) = (value("(1.5,x)", &pair(Type::Chararray)), &TimeZone::UTC);
    assert_eq!(outcome(cast(&tuple, &pair(Type::Int), zone)), "(1,)");
    assert_eq!(outcome(cast_untyped(&tuple, &pair(Type::Int), zone)), "(1.5,x)");
    assert_eq!(outcome(cast(&value("(1)", &Type::Tuple(None)), &pair(Type::Int), zone)), "null");
}
