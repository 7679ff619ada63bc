//! The file whose schema all the files of a LOAD are read with.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use snout_functions::storage::avro::{AvroOptions, AvroSchema};
use snout_paths::split_list;

use super::container::Container;
use crate::stored_schema::in_file;
use crate::{FileError, FileSystem, InputFile};

/// The schema that AvroStorage takes from the data at a path, and the file that it is in. Empty files are passed over.
pub(crate) fn schema_of_data(
    options: &AvroOptions,
    files: &FileSystem,
    path: &str,
    folder: Option<&Path>,
) -> Result<Option<(AvroSchema, PathBuf)>, FileError> {
    let mut inputs = files.inputs(path, folder)?;
    inputs.retain(|input| input.size > 0);
    let mut roots = HashSet::new();
    for written in split_list(path) {
        roots.extend(files.glob(written.trim(), folder, true)?);
    }
    if options.piggybank {
        return of_last_files(options, &inputs, &roots);
    }
    let Some(newest) = inputs.iter().max_by_key(|input| ages(input, &roots)) else { return Ok(None) };
    Ok(Some((file_schema(newest)?, newest.path.clone())))
}

fn file_schema(file: &InputFile) -> Result<AvroSchema, FileError> {
    let read = || Container::open(file.open()?)?.schema();
    read().map_err(in_file(file))
}

/// The time and path of each folder on the way down to a file, and of the file. Pig goes to the newest entry at each
/// level, and leaves a tie to chance. See the conformance cases avro/newest-*.
fn ages<'a>(file: &'a InputFile, roots: &HashSet<PathBuf>) -> Vec<(Option<SystemTime>, &'a Path)> {
    let mut ages = Vec::new();
    for (path, physical) in file.path.ancestors().zip(file.physical.ancestors()) {
        ages.push((physical.metadata().and_then(|metadata| metadata.modified()).ok(), path));
        if roots.contains(path) {
            break;
        }
    }
    ages.reverse();
    ages
}

/// Piggybank looks into just one of the paths. It takes the last file by name of each folder there, and refuses the
/// LOAD if their schemas differ. See the conformance case avro/piggybank-folders-that-differ.
fn of_last_files(
    options: &AvroOptions,
    inputs: &[InputFile],
    roots: &HashSet<PathBuf>,
) -> Result<Option<(AvroSchema, PathBuf)>, FileError> {
    let Some(first) = inputs.first() else { return Ok(None) };
    let root = first.path.ancestors().find(|path| roots.contains(*path)).unwrap_or(&first.path);
    let mut by_folder: BTreeMap<_, Vec<&InputFile>> = BTreeMap::new();
    for input in inputs.iter().filter(|input| input.path.starts_with(root)) {
        by_folder.entry(input.path.parent()).or_default().push(input);
    }
    let mut chosen: Option<(AvroSchema, PathBuf)> = None;
    for in_folder in by_folder.values() {
        let Some((schema, file)) = last_schema(options, in_folder)? else { continue };
        match &chosen {
            None => chosen = Some((schema, file)),
            Some(_) if options.skips_schema_check => break,
            Some((earlier, earlier_file)) if *earlier != schema => {
                return Err(FileError::Invalid(format!(
                    "{} and {} have different Avro schemas; give the one to read with as the option `schema`",
                    earlier_file.display(),
                    file.display()
                )));
            }
            Some(_) => {}
        }
    }
    Ok(chosen)
}

fn last_schema(options: &AvroOptions, in_folder: &[&InputFile]) -> Result<Option<(AvroSchema, PathBuf)>, FileError> {
    for file in in_folder.iter().rev() {
        match file_schema(file) {
            Err(_) if options.ignores_bad_files => {}
            schema => return Ok(Some((schema?, file.path.clone()))),
        }
    }
    Ok(None)
}
