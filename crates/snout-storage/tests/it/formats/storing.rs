//! What AvroStorage and ParquetStorer refuse, and how they compress.

use std::fs::File;
use std::path::PathBuf;

use apache_avro::types::Value as Datum;
use parquet::basic::Compression;
use parquet::file::reader::{FileReader, SerializedFileReader};
use snout_data::{Tuple, Type, Value};
use snout_storage::FileSystem;
use tempfile::TempDir;

use super::avro::record;
use super::loading::{assert_mentions, call, one_column};
use super::{ROWS, write};
use crate::tree;

fn store(class: &str, options: &[&str], ty: Type, row: Option<Vec<Value>>) -> Result<(), String> {
    let (root, rows) = (tree(&[]), row.map(|row| [Tuple::from(row)]));
    let (schema, rows) = (one_column("n", ty), rows.as_ref().map(|rows| &rows[..]));
    let stored = FileSystem::real(root.path()).rehearse_store(
        &call(class, options),
        Default::default(),
        None,
        schema.as_ref(),
        rows,
    );
    stored.map_err(|error| error.to_string())
}

#[test]
fn avro_refuses_what_pig_would_cut_short() {
    let fixed = r#"{"type":"fixed","name":"f","size":2}"#;
    for (avro, ty, fits, too_large) in [
        (r#""int""#, Type::Long, Value::Long(7), Value::Long(5_000_000_000)),
        (r#""int""#, Type::Double, Value::Double(20.0), Value::Double(19.99)),
        (r#""null""#, Type::Int, Value::Null, Value::Int(1)),
        (fixed, Type::Bytearray, Value::Bytearray(b"ab"[..].into()), Value::Bytearray(b"abc"[..].into())),
    ] {
        let stored = |value| store("AvroStorage", &[&record("n", avro)], ty.clone(), Some(vec![value]));
        assert_eq!(stored(fits), Ok(()));
        assert_mentions(&stored(too_large.clone()).unwrap_err(), &["in `n`", &too_large.to_string()]);
    }
}

#[test]
fn a_schema_that_cannot_fit_fails_without_rows() {
    let schema = record("n", r#""int""#);
    assert_eq!(store("AvroStorage", &[&schema], Type::Int, None), Ok(()));
    assert_mentions(&store("AvroStorage", &[&schema], Type::Chararray, None).unwrap_err(), &["`n` is chararray"]);
}

#[test]
fn a_row_that_is_longer_than_its_schema_fails() {
    for class in ["AvroStorage", "ParquetStorer"] {
        let failure = store(class, &[], Type::Int, Some(vec![Value::Int(1), Value::Int(2)])).unwrap_err();
        assert_mentions(&failure, &["`2` would be lost"]);
    }
}

fn part_file(class: &str, properties: &[(&str, &str)]) -> (TempDir, PathBuf) {
    let root = tree(&[]);
    let files = FileSystem::real(root.path()).with_properties(properties.iter().copied().collect());
    write(&files, class);
    (root, files.inputs("out", None).unwrap().remove(0).physical)
}

#[test]
fn the_avro_library_reads_each_codec_that_is_asked_for() {
    for (switch, asked, written) in [
        ("true", "snappy", "snappy"),
        ("true", "deflate", "deflate"),
        ("true", "bzip2", "bzip2"),
        ("false", "snappy", "null"),
    ] {
        let (_root, path) =
            part_file("AvroStorage", &[("mapred.output.compress", switch), ("avro.output.codec", asked)]);
        assert_mentions(&String::from_utf8_lossy(&std::fs::read(&path).unwrap()[..30]), &[written]);
        let rows: Vec<Datum> =
            apache_avro::Reader::new(File::open(path).unwrap()).unwrap().map(Result::unwrap).collect();
        assert_eq!(rows.len(), ROWS.len());
    }
}

#[test]
fn parquet_takes_its_codec_from_its_own_property_or_hadoops() {
    let by_hadoop = [
        ("mapred.output.compress", "true"),
        ("mapred.output.compression.codec", "org.apache.hadoop.io.compress.SnappyCodec"),
    ];
    for properties in [&[("parquet.compression", "SNAPPY")][..], &by_hadoop] {
        let (_root, path) = part_file("ParquetStorer", properties);
        assert!(path.ends_with("part.snappy.parquet"));
        let file = SerializedFileReader::new(File::open(path).unwrap()).unwrap();
        assert_eq!(file.metadata().row_group(0).column(0).compression(), Compression::SNAPPY);
    }
}
