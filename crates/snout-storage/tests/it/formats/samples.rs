//! Folders of files that stand for a table.

use std::fs;

use parquet::data_type::{ByteArrayType, Int32Type, Int64Type, Int96, Int96Type};
use snout_data::Type;
use snout_storage::FileSystem;

use super::loading::{Loading, assert_mentions, one_column};
use super::{avro, parquet as parquet_files};
use crate::tree;

const TABLE: &str = "org.apache.hive.hcatalog.pig.HCatLoader";

#[test]
fn partition_columns_follow_those_in_the_files() {
    let root = tree(&[]);
    parquet_files::write::<Int32Type>(root.path(), "day=1/city=S%C3%A3o/a", "int32 n", 1);
    parquet_files::write::<Int64Type>(root.path(), "day=2/city=__HIVE_DEFAULT_PARTITION__/a", "int64 N", 5_000_000_000);
    let loaded = Loading::with(TABLE).run(root.path()).unwrap();
    assert_eq!(loaded.schema, "{n: long,day: chararray,city: chararray}");
    assert_eq!(
        (loaded.rows, loaded.warnings),
        (vec!["(1,1,São)".to_owned(), "(5000000000,2,)".to_owned()], String::new())
    );

    let loaded = Loading::with("OrcStorage").run(root.path()).unwrap();
    assert_eq!(loaded.schema, "{n: long}");
    assert_mentions(&loaded.warnings, &["`day` or `city`"]);
}

#[test]
fn text_samples_have_partition_columns_too() {
    let root = tree(&["in/day=1/000000_0"]);
    fs::write(root.path().join("in/.pig_schema"), r#"{"fields":[{"name":"s","type":55},{"name":"n","type":10}]}"#)
        .unwrap();
    assert_eq!(Loading::with(TABLE).run(root.path()).unwrap().rows, ["(000000_0,,1)"]);
}

#[test]
fn timestamps_of_any_unit_are_datetimes() {
    let expected = ["(1970-01-01T00:00:01.000Z)", "(1970-01-01T00:00:02.000Z)"];
    let root = tree(&[]);
    avro::write_two_units(root.path());
    assert_eq!(Loading::with(TABLE).run(root.path()).unwrap().rows, expected);

    let (root, mut first_second) = (tree(&[]), Int96::new());
    first_second.set_data(1_000_000_000, 0, 2_440_588);
    parquet_files::write::<Int96Type>(root.path(), "a", "int96 at", first_second);
    parquet_files::write::<Int64Type>(root.path(), "b", "int64 at (TIMESTAMP_MICROS)", 2_000_000);
    assert_eq!(Loading::with(TABLE).run(root.path()).unwrap().rows, expected);
}

#[test]
fn decimals_of_any_scale_keep_their_values() {
    let root = tree(&[]);
    parquet_files::write::<Int32Type>(root.path(), "a", "int32 d (DECIMAL(5,2))", 1990);
    parquet_files::write::<Int64Type>(root.path(), "b", "int64 d (DECIMAL(12,3))", 1990);
    assert_eq!(Loading::with(TABLE).run(root.path()).unwrap().rows, ["(19.90)", "(1.990)"]);
}

#[test]
fn a_declared_type_is_read_from_text() {
    let root = tree(&[]);
    parquet_files::write::<ByteArrayType>(root.path(), "a", "binary at (UTF8)", "2024-01-02".into());
    let loading = Loading { requested: one_column("at", Type::DateTime), ..Loading::with(TABLE) };
    assert_eq!(loading.run(root.path()).unwrap().rows, ["(2024-01-02T00:00:00.000Z)"]);
}

#[test]
fn files_that_are_not_alike_are_refused() {
    for (other, difference) in [("b.csv", "headers"), ("b.json", "formats")] {
        let root = tree(&["in/a.csv"]);
        fs::write(root.path().join("in/a.csv"), "id,name\n1,Ann\n").unwrap();
        fs::write(root.path().join("in").join(other), "name,id\nBob,2\n").unwrap();
        assert_mentions(&Loading::with(TABLE).failure(root.path()), &["a.csv", other, difference]);
    }
}

#[test]
fn folders_with_different_schema_files_give_a_warning() {
    let root = tree(&["a/part", "b/part", "c/part"]);
    for (folder, type_code) in [("a", 10), ("b", 10), ("c", 25)] {
        let schema = format!(r#"{{"fields":[{{"name":"price","type":{type_code}}}]}}"#);
        fs::write(root.path().join(folder).join(".pig_schema"), schema).unwrap();
    }
    let files = FileSystem::real(root.path());
    let conflict = |path| files.schema_file_conflict(path, None, &files.inputs(path, None).unwrap());
    assert_eq!(conflict("a,b"), None);
    assert_mentions(&conflict("*").unwrap(), &["{price: int}", "{price: double}"]);
}
