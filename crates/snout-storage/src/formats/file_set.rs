//! What the Avro or Parquet files of one LOAD share, so that no value changes between a file and the LOAD's schema.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use jiff::tz::TimeZone;
use snout_data::{Schema, Value};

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
    /// The schema after the LOAD's AS, if that is another.
    declared: Option<Schema>,
    needed: Option<Vec<bool>>,
    /// What each column's numbers stand for, and the first file that said so.
    measures: Mutex<HashMap<String, (Measure, PathBuf)>>,
    warnings_given: Mutex<HashSet<String>>,
}

impl FileSet {
    pub(super) fn new(site: &LoadSite<'_>, typing: Typing) -> Arc<FileSet> {
        Arc::new(FileSet {
            typing,
            zone: site.zone.clone(),
            own_schema: site.own_schema.filter(|schema| schema.unseen_columns().is_none()).cloned(),
            declared: site.schema.filter(|_| site.schema != site.own_schema).cloned(),
            needed: site.needed.map(<[bool]>::to_vec),
            measures: Mutex::default(),
            warnings_given: Mutex::default(),
        })
    }

    pub(super) fn needs(&self, column: usize) -> bool {
        self.needed.as_ref().is_none_or(|needed| needed.get(column) == Some(&true))
    }

    /// Fails where the cast that the LOAD's AS asks for would change a number.
    pub(super) fn check_declared_types(&self, row: &[Value]) -> Result<(), FormatError> {
        self.declared.as_ref().map_or(Ok(()), |declared| check_types(row, declared))
    }
}

/// Fails where a cast to the types of a schema would change a number.
pub(super) fn check_types(row: &[Value], schema: &Schema) -> Result<(), FormatError> {
    for (index, (cell, field)) in row.iter().zip(schema.iter()).enumerate() {
        if let Some((number, ty)) = changed_by_cast(cell, &field.ty) {
            let column = field.name().map_or_else(|| format!("${index}"), ToString::to_string);
            return Err(too_narrow(&column, number, ty.keyword()));
        }
    }
    Ok(())
}

pub(super) fn too_narrow(column: &str, value: &Value, ty: &str) -> FormatError {
    FormatError::Invalid(format!(
        "`{column}` holds {value}, which the type {ty} cannot hold; load it with a wider type, and cast it in a \
         FOREACH if it should be cut"
    ))
}

/// One open file of a [`FileSet`].
pub(super) struct Member {
    pub(super) set: Arc<FileSet>,
    path: PathBuf,
    warnings: RefCell<Vec<String>>,
}

impl Member {
    pub(super) fn new(set: &Arc<FileSet>, file: &InputFile) -> Member {
        Member { set: set.clone(), path: file.path.clone(), warnings: RefCell::default() }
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

    /// Gives a warning, unless another file has already given the same.
    pub(super) fn warn(&self, warning: String) {
        if self.set.warnings_given.lock().unwrap_or_else(PoisonError::into_inner).insert(warning.clone()) {
            self.warnings.borrow_mut().push(warning);
        }
    }

    pub(super) fn take_warnings(&self) -> Option<String> {
        let warnings = self.warnings.take();
        (!warnings.is_empty()).then(|| warnings.join(". Also, "))
    }
}

/// The name of a nested column in a message.
pub(super) fn column_path(parent: &str, name: &str) -> String {
    let name = if name.is_empty() { "?" } else { name };
    if parent.is_empty() { name.to_owned() } else { format!("{parent}.{name}") }
}
