//! Piggybank's MultiStorage: a folder for each value of the key columns.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use snout_data::batch::{Batch, Column};
use snout_data::{Behaviour, Value};
use snout_functions::storage::Format;
use snout_functions::storage::options::{MultiOptions, field_delimiter};

use crate::format::separators::with_separators;
use crate::registry::FormatCode;
use crate::{Folder, FolderFormat, FormatError, MangledRows, PartFile, RowWriter, StoreSite, Storer};

pub(super) const FORMATS: &[FormatCode] = &[FormatCode::of(Format::MultiStorage).stores(storer)];

fn storer(site: &StoreSite<'_>) -> Result<Storer, FormatError> {
    let options = MultiOptions::new(site.options).map_err(FormatError::Invalid)?;
    Ok(Storer::Files(Box::new(ByKey { options, nests_folders: !site.release.has(Behaviour::FlatKeyFolders) })))
}

struct ByKey {
    options: MultiOptions,
    /// Whether a `/` in a key starts another folder.
    nests_folders: bool,
}

impl FolderFormat for ByKey {
    fn create(&self, _folder: &mut dyn Folder, _part: &str) -> Result<Box<dyn RowWriter>, FormatError> {
        let delimiter = field_delimiter(&self.options.delimiter).map_err(FormatError::Invalid)?;
        Ok(Box::new(KeyedWriter {
            options: self.options.clone(),
            nests_folders: self.nests_folders,
            delimiter,
            parts: HashMap::new(),
            line: Vec::new(),
        }))
    }

    fn mangled(&self, rows: &Batch) -> Option<MangledRows> {
        let mut written = rows.clone();
        if self.options.removes_keys {
            for key in &self.options.keys {
                written.replace_column(usize::try_from(*key).ok()?, Column::NULL);
            }
        }
        with_separators(&written, field_delimiter(&self.options.delimiter).ok()?, None)
    }
}

struct KeyedWriter {
    options: MultiOptions,
    nests_folders: bool,
    delimiter: u8,
    parts: HashMap<Vec<String>, Box<dyn PartFile>>,
    line: Vec<u8>,
}

fn folder_name(row: &[Value], position: i32, nests_folders: bool) -> Result<String, FormatError> {
    let Some(key) = usize::try_from(position).ok().and_then(|position| row.get(position)) else {
        return Err(FormatError::Invalid(format!("the key is ${position}, but the row has {} fields", row.len())));
    };
    let is_replaced = |character| std::path::is_separator(character) && !(nests_folders && character == '/');
    let name = key.java_string().replace(is_replaced, "-");
    // Pig would write such a key's rows outside its own folder.
    if name.split('/').any(|part| matches!(part, "" | "." | "..")) {
        return Err(FormatError::Invalid(format!("the key '{name}' cannot name a folder")));
    }
    Ok(name)
}

/// A path such as `a/b/a-b-0,000`. See the conformance case storage/multistorage-two-keys-removed-from-rows.
fn part_path(keys: &[String], extension: &str) -> String {
    let mut path = String::new();
    for key in keys {
        path += &format!("{key}{extension}/");
    }
    format!("{path}{}-0,000{extension}", keys.join("-"))
}

impl RowWriter for KeyedWriter {
    fn write(&mut self, row: &[Value], folder: &mut dyn Folder) -> Result<(), FormatError> {
        let MultiOptions { keys, extension, removes_keys, .. } = &self.options;
        let mut names = Vec::with_capacity(keys.len());
        for key in keys {
            names.push(folder_name(row, *key, self.nests_folders)?);
        }
        let part = match self.parts.entry(names) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let part = folder.create(&part_path(entry.key(), extension))?;
                entry.insert(part)
            }
        };
        self.line.clear();
        let mut is_first = true;
        for (position, value) in (0..).zip(row) {
            if *removes_keys && keys.contains(&position) {
                continue;
            }
            if !is_first {
                self.line.push(self.delimiter);
            }
            is_first = false;
            value.write_text(&mut self.line);
        }
        self.line.push(b'\n');
        Ok(part.write_all(&self.line)?)
    }

    fn finish(self: Box<Self>, _folder: &mut dyn Folder) -> Result<(), FormatError> {
        Ok(self.parts.into_values().try_for_each(PartFile::finish)?)
    }
}
