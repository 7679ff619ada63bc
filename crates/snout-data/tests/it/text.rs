use snout_data::{DateTime, Type, Value, zone_by_id};

use crate::value;

#[test]
fn doubles_and_floats_print_as_in_java_8() {
    let doubles = [
        (100.0, "100.0"),
        (-0.0, "-0.0"),
        (0.001, "0.001"),
        (0.0009, "9.0E-4"),
        (1e7, "1.0E7"),
        (12345678.5, "1.23456785E7"),
        (2e23, "1.9999999999999998E23"),
        (5.89e21, "5.889999999999999E21"),
        (5e-324, "4.9E-324"),
        (f64::NEG_INFINITY, "-Infinity"),
    ];
    for (number, text) in doubles {
        assert_eq!(Value::Double(number).to_string(), text);
    }
    assert_eq!(Value::Float(2147483648.0).to_string(), "2.14748365E9");
    assert_eq!(Value::Float(0.1).to_string(), "0.1");
}

#[test]
fn every_printed_double_reads_back_as_itself() {
    let mut bits = 1u64;
    for _ in 0..5000 {
        bits = bits.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        for number in [f64::from_bits(bits), (bits >> 40) as f64 / 1000.0] {
            assert_eq!(value(&Value::Double(number).to_string(), &Type::Double), Value::Double(number));
        }
    }
}

#[test]
fn bigdecimals_keep_their_scale() {
    for (written, printed) in [("10.50", "10.50"), ("1e3", "1E+3"), ("-.000001", "-0.000001"), ("0.00000012", "1.2E-7")]
    {
        assert_eq!(value(written, &Type::BigDecimal).to_string(), printed);
    }
}

#[test]
fn a_map_is_stored_and_dumped_in_the_orders_of_javas_tables() {
    let map = value("[name#a,age#1,city#c]", &Type::Map(None));
    let mut stored = Vec::new();
    map.write_text(&mut stored);
    assert_eq!(stored, b"[city#c,name#a,age#1]");
    assert_eq!(map.to_string(), "[name#a,city#c,age#1]");
    for in_one_bucket in ["[a#1,1#2]", "[1#2,a#1]"] {
        assert_eq!(value(in_one_bucket, &Type::Map(None)).to_string(), in_one_bucket);
    }
}

#[test]
fn iso_dates_take_the_default_zone_unless_they_have_an_offset() {
    let zone = zone_by_id("America/New_York").unwrap();
    let read = |text| DateTime::parse_iso(text, &zone).map(|instant| instant.to_string());
    assert_eq!(read("2021-11-07 01:30").unwrap(), "2021-11-07T01:30:00.000-04:00");
    assert_eq!(read("2021-W09-4T10.5+0530").unwrap(), "2021-03-04T10:30:00.000+05:30");
    assert_eq!(read("2020-366TZ").unwrap(), "2020-12-31T00:00:00.000Z");
    assert_eq!(read("20221-07").unwrap(), "20221-07-01T00:00:00.000-04:00");
    for impossible in ["2021-03-14T02:30", "2021-02-29", "2021-03-04T24:00", "2021-03-04Z", ""] {
        assert_eq!(read(impossible), None, "{impossible}");
    }
    assert!(zone_by_id("america/new_york").is_none());
}

#[test]
fn a_very_long_biginteger_reads_back_as_itself() {
    let text = format!("-{}{}7", "1234567".repeat(700), "0".repeat(5001));
    assert_eq!(value(&text, &Type::BigInteger).to_string(), text);
}
