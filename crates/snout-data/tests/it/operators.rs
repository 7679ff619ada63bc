use std::hash::{BuildHasher, RandomState};

use snout_data::Arithmetic::{Add, Divide, Multiply, Remainder};
use snout_data::{Comparison, Type, Value};

use crate::value;

#[test]
fn arithmetic_wraps_gives_null_or_fails() {
    let table = [
        (Type::Int, "2147483647", Add, "1", Some("-2147483648")),
        (Type::Int, "-2147483648", Divide, "-1", Some("-2147483648")),
        (Type::Int, "1", Divide, "0", Some("")),
        (Type::Int, "1", Remainder, "0", None),
        (Type::Long, "-17", Remainder, "5", Some("-2")),
        (Type::BigInteger, "-17", Remainder, "5", Some("3")),
        (Type::Double, "1", Divide, "0", Some("")),
        (Type::Double, "1", Divide, "-0.0", Some("-Infinity")),
        (Type::BigDecimal, "1", Divide, "8", Some("0.125000")),
        (Type::BigDecimal, "-2", Divide, "3", Some("-0.666667")),
        (Type::BigDecimal, "1.50", Multiply, "1.0", Some("1.500")),
        (Type::BigDecimal, "1e999999999", Add, "1", None),
    ];
    for (ty, left, operator, right, expected) in table {
        let result = operator.apply(&value(left, &ty), &value(right, &ty)).ok().map(|result| result.to_string());
        assert_eq!(result.as_deref(), expected, "{left} {} {right}", operator.symbol());
    }
}

#[test]
fn values_have_one_total_order() {
    let ascending = [
        Value::Null,
        Value::Int(9),
        Value::Long(1),
        Value::Double(-0.0),
        Value::Double(0.0),
        Value::Double(f64::INFINITY),
        Value::Double(-f64::NAN),
        value("z", &Type::Bytearray),
        value("😀", &Type::Chararray),
        value("\u{ff21}", &Type::Chararray),
        value("(z)", &Type::Tuple(None)),
        value("(a,a)", &Type::Tuple(None)),
    ];
    assert!(ascending.is_sorted_by(|left, right| left < right));
    assert_eq!(Comparison::Equal.apply(&Value::Null, &Value::Null), Ok(None));
}

#[test]
fn equal_values_hash_alike() {
    let pairs = [
        (Type::BigDecimal, "1.50", "1.5"),
        (Type::DateTime, "2021-01-01T02:00+02:00", "2021"),
        (Type::bag_of(None), "{(a),(b)}", "{(b),(a)}"),
        (Type::Map(None), "[a#1,b#2]", "[b#2,a#1]"),
    ];
    let state = RandomState::new();
    for (ty, left, right) in pairs {
        let (left, right) = (value(left, &ty), value(right, &ty));
        assert_eq!(left, right);
        assert_eq!(state.hash_one(left), state.hash_one(right));
    }
}
