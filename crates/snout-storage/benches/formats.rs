//! How fast one core cuts lines of JSON and CSV into rows.

use criterion::{Criterion, Throughput};
use jiff::tz::TimeZone;
use snout_data::{Field, Schema, Type};
use snout_functions::storage::storage;
use snout_storage::{LoadSite, Loader, loader};

fn main() {
    let fields =
        [("id", Type::Long), ("customer", Type::Chararray), ("amount", Type::Double), ("note", Type::Chararray)];
    let schema: Schema = fields.into_iter().map(|(name, ty)| Field::named(name, ty)).collect();
    let site = LoadSite {
        options: &[],
        own_schema: Some(&schema),
        schema: Some(&schema),
        needed: None,
        zone: &TimeZone::UTC,
        release: Default::default(),
    };
    let lines = [
        ("JsonLoader", r#"{"id":1234567,"customer":"c-20391","amount":129.95,"note":"left at the door, as asked"}"#),
        ("org.apache.pig.piggybank.storage.CSVExcelStorage", r#"1234567,c-20391,129.95,"left at the door, as asked""#),
    ];
    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("line");
    for (class, line) in lines {
        let class = storage(class).expect("a bundled loader");
        let Ok(Loader::Lines(format)) = loader(class, &site) else { panic!("{} does not read lines", class.class) };
        let mut row = Vec::new();
        group.throughput(Throughput::Bytes(line.len() as u64)).bench_function(class.simple_name(), |bencher| {
            bencher.iter(|| {
                row.clear();
                format.parse(std::hint::black_box(line.as_bytes()), &mut (&mut row).into())
            });
        });
    }
    group.finish();
}
