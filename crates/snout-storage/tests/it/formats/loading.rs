//! A LOAD from its path to its rows, as the executor goes through it.

use std::error::Error;
use std::path::Path;

use jiff::tz::TimeZone;
use snout_data::{Field, Schema, Tuple, Type};
use snout_functions::storage::storage;
use snout_plan::{Class, Load, Node, Operator, Origin, Plan, StorageCall};
use snout_storage::{FileFormat, FileSystem, LoadSite, Loader, Sharing, loader, stored_schema};

#[derive(Debug)]
pub(super) struct Loaded {
    pub(super) schema: String,
    pub(super) rows: Vec<String>,
    pub(super) warnings: String,
}

#[derive(Default)]
pub(super) struct Loading<'a> {
    pub(super) class: &'a str,
    pub(super) options: &'a [&'a str],
    /// The schema that takes the place of the stored one, as ParquetLoader's argument does.
    pub(super) requested: Option<Schema>,
    /// The schema after AS.
    pub(super) declared: Option<Schema>,
}

pub(super) fn one_column(name: &str, ty: Type) -> Option<Schema> {
    Some(vec![Field::named(name, ty)].into())
}

pub(super) fn call(class: &str, options: &[&str]) -> StorageCall {
    StorageCall {
        class: Class::Bundled(storage(class).unwrap()),
        options: options.iter().map(ToString::to_string).collect(),
    }
}

#[track_caller]
pub(super) fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in: {text}");
    }
}

impl<'a> Loading<'a> {
    pub(super) fn with(class: &'a str) -> Loading<'a> {
        Loading { class, ..Loading::default() }
    }

    /// Loads the folder `in`, which is also the sample of the table `in`.
    pub(super) fn run(&self, root: &Path) -> Result<Loaded, Box<dyn Error>> {
        let files = FileSystem::real(root).with_mappings([("in".into(), "in".into())]);
        let written = call(self.class, self.options);
        let own_schema = match &self.requested {
            Some(requested) => requested.clone(),
            None => stored_schema(&files, "in", None, &written)?.unwrap(),
        };
        let StorageCall { class: Class::Bundled(class), options } = stand_in(&files, written) else { unreachable!() };
        let schema = self.declared.as_ref().or(Some(&own_schema));
        let site = LoadSite {
            options: &options,
            own_schema: Some(&own_schema),
            schema,
            needed: None,
            zone: &TimeZone::UTC,
            release: Default::default(),
        };
        let Loader::Files(mut format) = loader(class, &site)? else { panic!("{} reads lines", self.class) };
        let (mut rows, mut warnings) = (Vec::new(), format.begin(&files, "in", None)?);
        for file in files.inputs("in", None)? {
            let (mut reader, mut row) = (format.open(&file, file.open()?)?, Vec::new());
            while reader.read(&mut row)? {
                rows.push(Tuple::from(std::mem::take(&mut row)).to_string());
            }
            warnings.extend(reader.loss());
        }
        if format.can_be_shared() {
            assert_eq!(in_portions(&*format, &files)?, rows);
        }
        Ok(Loaded { schema: own_schema.to_string(), rows, warnings: warnings.join("\n") })
    }

    pub(super) fn failure(&self, root: &Path) -> String {
        self.run(root).unwrap_err().to_string()
    }
}

fn in_portions(format: &dyn FileFormat, files: &FileSystem) -> Result<Vec<String>, Box<dyn Error>> {
    let mut rows = Vec::new();
    for file in files.inputs("in", None)? {
        for portion in
            format.portions(&file, file.open()?, Sharing { task_bytes: 4, conditions: &[], only_tested: &[] })?
        {
            let batch = portion?.reader.read_batch(usize::MAX)?;
            rows.extend((0..batch.len()).map(|row| Tuple::from_iter(batch.row(row)).to_string()));
        }
    }
    Ok(rows)
}

fn stand_in(files: &FileSystem, loader: StorageCall) -> StorageCall {
    let load = Operator::Load(Load { path: "in".into(), loader, own_schema: None, declared: None });
    let node = Node::unwritten(load, None, Origin { file: Path::new("script.pig").into(), line: 1, folder: None });
    match &*files.with_stand_ins(Plan { nodes: vec![node], ..Plan::default() }).nodes[0].operator {
        Operator::Load(load) => load.loader.clone(),
        _ => unreachable!("a LOAD stays a LOAD"),
    }
}
