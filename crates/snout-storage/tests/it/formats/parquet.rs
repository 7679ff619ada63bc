//! Where ParquetLoader fails or warns although Pig would not. The conformance cases have the rest.

use std::fs::{self, File};
use std::path::Path;
use std::sync::Arc;

use parquet::data_type::{DataType, DoubleType, FixedLenByteArrayType, Int32Type, Int64Type, Int96, Int96Type};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use snout_data::Type;

use super::loading::{Loading, assert_mentions, one_column};
use crate::tree;

/// Writes `in/NAME.parquet`, with one value in one required column, such as `int32 n`.
pub(super) fn write<T: DataType>(root: &Path, name: &str, column: &str, value: T::T) {
    let path = root.join(format!("in/{name}.parquet"));
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let schema = Arc::new(parse_message_type(&format!("message m {{ required {column}; }}")).unwrap());
    let mut file = SerializedFileWriter::new(File::create(path).unwrap(), schema, Arc::default()).unwrap();
    let mut group = file.next_row_group().unwrap();
    let mut writer = group.next_column().unwrap().unwrap();
    writer.typed::<T>().write_batch(&[value], None, None).unwrap();
    writer.close().unwrap();
    group.close().unwrap();
    file.close().unwrap();
}

fn requesting(name: &str, ty: Type) -> Loading<'static> {
    Loading { requested: one_column(name, ty), ..Loading::with("ParquetLoader") }
}

#[test]
fn a_column_of_two_types_is_read_only_as_one_that_holds_both() {
    let root = tree(&[]);
    write::<Int32Type>(root.path(), "a", "int32 price", 5);
    write::<DoubleType>(root.path(), "b", "double price", 19.99);
    assert_mentions(&Loading::with("ParquetLoader").failure(root.path()), &["`price`", "a.parquet", "b.parquet"]);
    assert_mentions(&requesting("price", Type::Int).failure(root.path()), &["`price` holds 19.99"]);
    assert_eq!(requesting("price", Type::Double).run(root.path()).unwrap().rows, ["(5.0)", "(19.99)"]);
    let narrowed = Loading { declared: one_column("p", Type::Long), ..requesting("price", Type::Double) };
    assert_mentions(&narrowed.run(root.path()).unwrap().warnings, &["`p` holds 19.99, which becomes 19 "]);
}

#[test]
fn an_unsigned_number_never_turns_negative() {
    let root = tree(&[]);
    write::<Int32Type>(root.path(), "a", "int32 n (UINT_32)", 4_000_000_000u32 as i32);
    assert_mentions(&Loading::with("ParquetLoader").failure(root.path()), &["4000000000", "ParquetLoader('n:long')"]);
    let loaded = requesting("n", Type::Long).run(root.path()).unwrap();
    assert_eq!(loaded.rows, ["(4000000000)"]);
    assert_mentions(&loaded.warnings, &["negative"]);

    write::<Int64Type>(root.path(), "a", "int64 n (UINT_64)", -1);
    assert_mentions(&Loading::with("ParquetLoader").failure(root.path()), &["18446744073709551615"]);
    assert_eq!(requesting("n", Type::Chararray).run(root.path()).unwrap().rows, ["(18446744073709551615)"]);
}

#[test]
fn a_requested_schema_does_not_mix_units_or_scales() {
    for [first, second] in [["TIMESTAMP_MILLIS", "TIMESTAMP_MICROS"], ["DECIMAL(12,2)", "DECIMAL(12,3)"]] {
        let root = tree(&[]);
        write::<Int64Type>(root.path(), "a", &format!("int64 n ({first})"), 1);
        write::<Int64Type>(root.path(), "b", &format!("int64 n ({second})"), 1);
        assert_mentions(&requesting("n", Type::Long).failure(root.path()), &["`n` is a", "a.parquet"]);
    }
}

#[test]
fn a_decimal_keeps_the_digits_that_pig_would_round() {
    let root = tree(&[]);
    let unscaled = 123_456_789_012_345_678i64.to_be_bytes().to_vec();
    write::<FixedLenByteArrayType>(root.path(), "a", "fixed_len_byte_array(8) d (DECIMAL(18,2))", unscaled.into());
    let loaded = Loading::with("ParquetLoader").run(root.path()).unwrap();
    assert_eq!(loaded.rows, ["(1234567890123456.78)"]);
    assert_mentions(&loaded.warnings, &["Pig rounds"]);
}

#[test]
fn many_files_give_one_warning() {
    let root = tree(&[]);
    for name in ["a", "b", "c"] {
        write::<Int96Type>(root.path(), name, "int96 at", Int96::new());
    }
    let loaded = Loading::with("ParquetLoader").run(root.path()).unwrap();
    assert_eq!((&*loaded.schema, loaded.warnings.matches("INT96").count()), ("{at: bytearray}", 1));
}

#[test]
fn a_partition_that_the_files_hold_gives_no_warning() {
    let root = tree(&[]);
    write::<Int32Type>(root.path(), "day=1/a", "int32 day", 1);
    assert_eq!(Loading::with("ParquetLoader").run(root.path()).unwrap().warnings, "");
}
