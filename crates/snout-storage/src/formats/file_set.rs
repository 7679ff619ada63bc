//! What the Avro or Parquet files of one LOAD share, so that no value changes without an error or a warning.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use jiff::tz::TimeZone;
use snout_data::{Field, Schema, Value, cast};

use super::lossless::changed_by_cast;
use super::measure::Measure;
use crate::{FormatError, InputFile, LoadSite};

/// Whose types a LOAD gives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Typing {
    /// Those of AvroStorage or ParquetLoader.
    Files,
    /// Those of a table's loader, for which the files are a sample.
    Table,
}

pub(super) struct FileSet {
    pub(super) typing: Typing,
    pub(super) zone: TimeZone,
    /// The loader's own schema, unless the analysis could not see it.
    pub(super) own_schema: Option<Schema>,
    /// The columns of the LOAD's AS, unless they have the types of the loader's own schema.
    declared: Vec<DeclaredColumn>,
    needed: Option<Vec<bool>>,
    /// What each column's numbers stand for, and the first file that said so.
    measures: Mutex<HashMap<String, (Measure, PathBuf)>>,
    warnings_given: Mutex<HashSet<String>>,
}

struct DeclaredColumn {
    field: Field,
    /// Whether the LOAD has warned that this column's type changes a number.
    is_reported: AtomicBool,
}

impl FileSet {
    pub(super) fn new(site: &LoadSite<'_>, typing: Typing) -> Arc<FileSet> {
        let mut declared = Vec::new();
        if let Some(schema) = site.schema
            && !site
                .own_schema
                .is_some_and(|own| schema.iter().map(|field| &field.ty).eq(own.iter().map(|field| &field.ty)))
        {
            for field in schema.iter() {
                declared.push(DeclaredColumn { field: field.clone(), is_reported: AtomicBool::new(false) });
            }
        }
        Arc::new(FileSet {
            typing,
            zone: site.zone.clone(),
            own_schema: site.own_schema.filter(|schema| schema.unseen_columns().is_none()).cloned(),
            declared,
            needed: site.needed.map(<[bool]>::to_vec),
            measures: Mutex::default(),
            warnings_given: Mutex::default(),
        })
    }

    /// Whether AS may change a number. The first such number is reported, so the rows are then read in order.
    pub(super) fn may_narrow(&self) -> bool {
        !self.declared.is_empty()
    }

    pub(super) fn needs(&self, column: usize) -> bool {
        self.needed.as_ref().is_none_or(|needed| needed.get(column) == Some(&true))
    }
}

/// Fails where a cast to the types of a schema would change a number.
pub(super) fn check_types(row: &[Value], schema: &Schema) -> Result<(), FormatError> {
    for (index, (cell, field)) in row.iter().zip(schema.iter()).enumerate() {
        if let Some((number, ty)) = changed_by_cast(cell, &field.ty) {
            return Err(too_narrow(&column_name(field, index), number, ty.keyword()));
        }
    }
    Ok(())
}

fn column_name(field: &Field, index: usize) -> String {
    match field.name() {
        Some(name) => name.to_string(),
        None => format!("${index}"),
    }
}

pub(super) fn too_narrow(column: &str, value: &Value, ty: &str) -> FormatError {
    FormatError::Invalid(format!(
        "`{column}` holds {value}, which the type {ty} cannot hold; load it with a wider type, and cast it in a \
         FOREACH if it should be cut"
    ))
}

/// One open file of a [`FileSet`].
pub(super) struct OpenFile {
    pub(super) set: Arc<FileSet>,
    path: PathBuf,
    warnings: RefCell<Vec<String>>,
}

impl OpenFile {
    pub(super) fn new(set: &Arc<FileSet>, file: &InputFile) -> OpenFile {
        OpenFile { set: set.clone(), path: file.path.clone(), warnings: RefCell::default() }
    }

    /// The same file for another reader. The warnings that have not been taken yet go with it.
    pub(super) fn hand_on(&self) -> OpenFile {
        OpenFile { set: self.set.clone(), path: self.path.clone(), warnings: RefCell::new(self.warnings.take()) }
    }

    /// Fails if the numbers of a column that is read as plain numbers stood for something else in an earlier file.
    pub(super) fn agree_on_measure(&self, column: &str, measure: Measure) -> Result<(), FormatError> {
        let mut measures = self.set.measures.lock().unwrap_or_else(PoisonError::into_inner);
        let (earlier, file) = measures.entry(column.to_owned()).or_insert_with(|| (measure, self.path.clone()));
        if *earlier == measure {
            return Ok(());
        }
        Err(FormatError::Invalid(format!(
            "`{column}` is {measure} here, but {earlier} in {}; load these files separately",
            file.display()
        )))
    }

    /// Warns of the first number in each column that the LOAD's AS changes. The executor then casts it, as Pig does.
    /// See the conformance case declared-types/as-narrows-avro-numbers.
    pub(super) fn warn_of_narrowing(&self, row: &[Value]) {
        for (index, (cell, declared)) in row.iter().zip(&self.set.declared).enumerate() {
            if declared.is_reported.load(Relaxed) {
                continue;
            }
            let Some((number, ty)) = changed_by_cast(cell, &declared.field.ty) else { continue };
            declared.is_reported.store(true, Relaxed);
            let result = match cast(number, ty, &self.set.zone) {
                Ok(Value::Null) | Err(_) => "null".to_owned(),
                Ok(result) => result.to_string(),
            };
            self.warn(format!(
                "`{}` holds {number}, which becomes {result} because AS declares it as {}; declare a wider type to keep \
                 such values",
                column_name(&declared.field, index),
                ty.keyword()
            ));
        }
    }

    /// Gives a warning, unless another file has already given the same.
    pub(super) fn warn(&self, warning: String) {
        if self.set.warnings_given.lock().unwrap_or_else(PoisonError::into_inner).insert(warning.clone()) {
            self.warnings.borrow_mut().push(warning);
        }
    }

    pub(super) fn take_warnings(&self) -> Option<String> {
        let warnings = self.warnings.take();
        if warnings.is_empty() { None } else { Some(warnings.join(". Also, ")) }
    }
}

/// The name of a nested column in a message.
pub(super) fn column_path(parent: &str, name: &str) -> String {
    let name = if name.is_empty() { "?" } else { name };
    if parent.is_empty() { name.to_owned() } else { format!("{parent}.{name}") }
}
