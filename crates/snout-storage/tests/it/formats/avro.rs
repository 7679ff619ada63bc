//! Where AvroStorage fails or warns although Pig would not. The conformance cases have the rest.

use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, SystemTime};

use apache_avro::types::Value as Datum;
use apache_avro::{Codec, Schema, Writer};
use snout_data::Type;

use super::loading::{Loading, assert_mentions, one_column};
use crate::tree;

/// A record of one field.
pub(super) fn record(name: &str, ty: &str) -> String {
    format!(r#"{{"type":"record","name":"r","fields":[{{"name":"{name}","type":{ty},"default":0}}]}}"#)
}

/// Writes `in/DAY.avro`, with one row of one field, as if on that day.
pub(super) fn write(root: &Path, day: u64, name: &str, ty: &str, value: Datum) {
    let schema = Schema::parse_str(&record(name, ty).replace(r#","default":0"#, "")).unwrap();
    let mut writer = Writer::builder().schema(&schema).writer(Vec::new()).codec(Codec::Snappy).build().unwrap();
    writer.append_value(Datum::Record(vec![(name.into(), value)])).unwrap();
    let path = root.join(format!("in/{day}.avro"));
    fs::create_dir_all(root.join("in")).unwrap();
    fs::write(&path, writer.into_inner().unwrap()).unwrap();
    let time = SystemTime::UNIX_EPOCH + Duration::from_secs(day * 86_400);
    File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
}

pub(super) fn write_two_units(root: &Path) {
    write(root, 1, "at", r#"{"type":"long","logicalType":"timestamp-millis"}"#, Datum::TimestampMillis(1_000));
    write(root, 2, "at", r#"{"type":"long","logicalType":"timestamp-micros"}"#, Datum::TimestampMicros(2_000_000));
}

#[test]
fn an_older_file_with_a_wider_type_fails_and_names_the_newest() {
    let root = tree(&[]);
    write(root.path(), 1, "price", r#""double""#, Datum::Double(19.99));
    write(root.path(), 2, "price", r#""int""#, Datum::Int(20));
    assert_mentions(&Loading::with("AvroStorage").failure(root.path()), &["`price` is double", "2.avro"]);
}

#[test]
fn a_promotion_that_would_round_a_whole_number_fails() {
    let root = tree(&[]);
    write(root.path(), 1, "id", r#""long""#, Datum::Long((1 << 53) + 1));
    write(root.path(), 2, "id", r#""double""#, Datum::Double(0.5));
    assert_mentions(&Loading::with("AvroStorage").failure(root.path()), &["`id` holds 9007199254740993"]);
}

#[test]
fn timestamps_in_two_units_fail_even_with_a_given_schema() {
    let root = tree(&[]);
    write_two_units(root.path());
    for options in [&[][..], &[&*record("at", r#""long""#)]] {
        let failure = Loading { options, ..Loading::with("AvroStorage") }.failure(root.path());
        assert_mentions(&failure, &["microseconds", "milliseconds", "1.avro"]);
    }
}

#[test]
fn an_as_clause_that_narrows_a_number_warns_once_for_its_column() {
    let root = tree(&[]);
    let loading = Loading { declared: one_column("n", Type::Int), ..Loading::with("AvroStorage") };
    write(root.path(), 1, "n", r#""long""#, Datum::Long(7));
    assert_eq!(loading.run(root.path()).unwrap().warnings, "");
    write(root.path(), 2, "n", r#""long""#, Datum::Long(5_000_000_000));
    write(root.path(), 3, "n", r#""long""#, Datum::Long(6_000_000_000));
    let loaded = loading.run(root.path()).unwrap();
    assert_eq!(loaded.rows.len(), 3);
    assert_mentions(&loaded.warnings, &["`n` holds 5000000000, which becomes 705032704"]);
    assert!(!loaded.warnings.contains("6000000000"), "{}", loaded.warnings);
}

#[test]
fn a_given_schema_may_leave_out_fields_without_a_warning() {
    let root = tree(&[]);
    write(root.path(), 1, "old", r#""int""#, Datum::Int(1));
    let options = [&*record("new", r#""int""#)];
    let loaded = Loading { options: &options, ..Loading::with("AvroStorage") }.run(root.path()).unwrap();
    assert_eq!((loaded.rows, loaded.warnings), (vec!["(0)".to_owned()], String::new()));
}

#[test]
fn a_bad_file_that_is_ignored_is_reported() {
    let root = tree(&["in/2.avro"]);
    write(root.path(), 1, "n", r#""int""#, Datum::Int(1));
    let class = "org.apache.pig.piggybank.storage.avro.AvroStorage";
    let loaded = Loading { options: &["ignore_bad_files"], ..Loading::with(class) }.run(root.path()).unwrap();
    assert_eq!(loaded.rows, ["(1)"]);
    assert_mentions(&loaded.warnings, &["not an Avro file"]);
}

#[test]
fn no_changed_byte_makes_the_loader_panic() {
    let root = tree(&[]);
    write(root.path(), 1, "n", r#"{"type":"array","items":"string"}"#, Datum::Array(vec!["elm".into()]));
    let path = root.path().join("in/1.avro");
    let (whole, mut failures) = (fs::read(&path).unwrap(), 0);
    for position in 0..whole.len() {
        let mut changed = whole.clone();
        changed[position] ^= 0xFF;
        fs::write(&path, changed).unwrap();
        failures += usize::from(Loading::with("AvroStorage").run(root.path()).is_err());
    }
    assert!(failures > whole.len() / 2);
}
