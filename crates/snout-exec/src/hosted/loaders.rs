//! LOAD through the user's classes.

use std::path::Path;

use snout_plan::{Node, Operator};
use snout_storage::{FileError, FileSystem};
use snout_udf::StorageUse;

use super::{hosts, source, told_location};
use crate::Options;
use crate::fault::Result;
use crate::graph::UserClass;
use crate::task::TaskSource;

/// What a loader is told to read: the script's own path where that is where the data is, or else a list of files.
pub(crate) fn location(path: &str, folder: Option<&Path>, files: &FileSystem) -> Result<String> {
    let found = match files.inputs(path, folder) {
        Ok(found) => found,
        // It may name a table, or something else that only the loader understands.
        Err(error) if error.is_absent() || matches!(error, FileError::Remote(_)) => return Ok(path.into()),
        Err(error) => return Err(error.into()),
    };
    if found.iter().all(|file| file.physical == file.path) && !path.contains(',') {
        return Ok(told_location(path, Some(&files.source(path, folder)?), files));
    }
    Ok(found.iter().map(|file| file.physical.to_string_lossy()).collect::<Vec<_>>().join(","))
}

pub(crate) fn load<'r>(class: &UserClass, location: &str, node: &Node, options: &Options) -> Result<TaskSource<'r>> {
    let declared = if let Operator::Load(load) = &*node.operator { load.declared.as_ref() } else { None };
    let used = StorageUse { class: &class.name, options: &class.options, location, schema: declared };
    let mut loader = hosts(options).loader(&used)?;
    let width = node.schema.as_ref().map(|schema| schema.len());
    Ok(source(width, move || {
        let rows = loader.read()?;
        Ok(if rows.is_empty() { None } else { Some(rows) })
    }))
}
