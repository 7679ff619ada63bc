mod avro;
mod loading;
mod parquet;
mod samples;
mod storing;

use std::fs;

use jiff::tz::TimeZone;
use snout_data::{Field, Schema, Tuple, Type, Value, cast_bytes};
use snout_functions::storage::storage;
use snout_plan::{Class, StorageCall};
use snout_storage::{
    FileSystem, Folder, FormatError, LoadSite, Loader, Overwrite, StoreSite, Storer, loader, stored_schema, storer,
};

use crate::tree;

const ROWS: [&str; 3] = ["(1,é,{(1.5,{(a),(b)}),(,{})},[k#7])", "(2,,{},[])", "(,x,{(2.0,{(c)})},[k#])"];

fn schema() -> Schema {
    let words = Type::bag_of(Some(vec![Field::named("word", Type::Chararray)].into()));
    let items = Type::bag_of(Some(vec![Field::named("price", Type::Double), Field::named("words", words)].into()));
    let fields = [("id", Type::Long), ("name", Type::Chararray), ("items", items), ("tags", Type::map_of(Type::Int))];
    fields.into_iter().map(|(name, ty)| Field::named(name, ty)).collect()
}

fn call(class: &str) -> StorageCall {
    StorageCall { class: Class::Bundled(storage(class).unwrap()), options: Vec::new() }
}

fn write(files: &FileSystem, class: &str) {
    let (schema, mut output) = (schema(), files.output("out", None, Overwrite::Never).unwrap());
    let rows = ROWS.map(|row| match cast_bytes(row.as_bytes(), &Type::Tuple(Some(schema.clone())), &TimeZone::UTC) {
        Ok(Value::Tuple(row)) => row,
        other => panic!("{other:?} is not a row"),
    });
    match storer(
        storage(class).unwrap(),
        &StoreSite { options: &[], schema: Some(&schema), release: Default::default() },
    )
    .unwrap()
    {
        Storer::Records(format) => {
            let (mut part, mut bytes) = (output.create("part").unwrap(), Vec::new());
            rows.iter().for_each(|row| format.write(row, &mut bytes).unwrap());
            part.write_all(&bytes).and_then(|()| part.finish()).unwrap();
            format.finish(&mut output).unwrap();
        }
        Storer::Files(format) => {
            let mut writer = format.create(&mut output, "part").unwrap();
            rows.iter().for_each(|row| writer.write(row, &mut output).unwrap());
            writer.finish(&mut output).unwrap();
        }
        Storer::Delimited(_) => unreachable!("the executor writes PigStorage"),
    }
    output.commit().unwrap();
}

fn read(files: &FileSystem, class: &str, own_schema: Option<&Schema>) -> Result<Vec<String>, FormatError> {
    let site = LoadSite {
        options: &[],
        own_schema,
        schema: own_schema,
        needed: None,
        zone: &TimeZone::UTC,
        release: Default::default(),
    };
    let (file, mut rows, mut row) = (files.inputs("out", None).unwrap().remove(0), Vec::new(), Vec::new());
    let mut keep = |row: &mut Vec<Value>| rows.push(Tuple::from(std::mem::take(row)).to_string());
    match loader(storage(class).unwrap(), &site)? {
        Loader::Lines(format) => {
            for line in fs::read(&file.physical)?.trim_ascii_end().split(|byte| *byte == b'\n') {
                format.parse(line, &mut (&mut row).into())?.is_row().then(|| keep(&mut row));
            }
        }
        Loader::Files(mut format) => {
            format.begin(files, "out", None)?;
            let mut reader = format.open(&file, file.open()?)?;
            while reader.read(&mut row)? {
                keep(&mut row);
            }
        }
        Loader::Delimited(_) => unreachable!("the executor reads PigStorage"),
    }
    Ok(rows)
}

const PAIRS: [(&str, &str); 4] = [
    ("JsonStorage", "JsonLoader"),
    ("BinStorage", "BinStorage"),
    ("AvroStorage", "AvroStorage"),
    ("ParquetStorer", "ParquetLoader"),
];

#[test]
fn nested_rows_come_back_with_the_schema_that_was_stored() {
    for (storer, loader) in PAIRS {
        let root = tree(&[]);
        let files = FileSystem::real(root.path());
        write(&files, storer);
        let found = stored_schema(&files, "out", None, &call(loader)).unwrap();
        assert_eq!(read(&files, loader, found.as_ref()).unwrap(), ROWS, "{loader}");
    }
}

#[test]
fn a_file_cut_short_never_gives_all_its_rows() {
    for (storer, loader) in &PAIRS[1..] {
        let root = tree(&[]);
        let files = FileSystem::real(root.path());
        write(&files, storer);
        let part = files.inputs("out", None).unwrap().remove(0).physical;
        let whole = fs::read(&part).unwrap();
        for length in (0..whole.len()).step_by(7) {
            fs::write(&part, &whole[..length]).unwrap();
            let rows = read(&files, loader, Some(&schema()));
            assert!(rows.map_or(true, |rows| rows.len() < ROWS.len()), "{loader} cut at {length}");
        }
    }
}

#[test]
fn a_table_is_read_from_its_sample_by_the_samples_ending() {
    let root = tree(&["table.orc"]);
    fs::write(root.path().join("people.csv"), "\u{feff}id:int,name\r\n1,Ann\r\n").unwrap();
    let mappings = [("db.people".into(), "people.csv".into()), ("db.other".into(), "table.orc".into())];
    let (files, table) =
        (FileSystem::real(root.path()).with_mappings(mappings), call("org.apache.hive.hcatalog.pig.HCatLoader"));
    assert_eq!(
        stored_schema(&files, "db.people", None, &table).unwrap().unwrap().to_string(),
        "{id: int,name: chararray}"
    );
    for unreadable in ["db.other", "db.unmapped"] {
        assert!(stored_schema(&files, unreadable, None, &table).unwrap_err().is_unsupported());
    }
}

#[cfg(unix)]
#[test]
fn a_schema_is_never_read_from_a_device() {
    let root = tree(&["data/part"]);
    std::os::unix::fs::symlink("/dev/null", root.path().join("data/.pig_schema")).unwrap();
    let error = stored_schema(&FileSystem::real(root.path()), "data", None, &call("PigStorage")).unwrap_err();
    assert!(error.to_string().contains("not a regular file"));
}
