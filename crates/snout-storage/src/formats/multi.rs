//! Piggybank's MultiStorage: a folder for each value of the key columns.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use snout_data::Value;
use snout_data::batch::{Batch, Column};
use snout_functions::storage::options::{MultiOptions, field_delimiter};

use crate::format::separators::with_separators;
use crate::{Folder, FolderFormat, FormatError, MangledRows, PartFile, RowWriter};

pub(crate) struct ByKey(pub(crate) MultiOptions);

impl FolderFormat for ByKey {
    fn create(&self, _folder: &mut dyn Folder, _part: &str) -> Result<Box<dyn RowWriter>, FormatError> {
        let delimiter = field_delimiter(&self.0.delimiter).map_err(FormatError::Invalid)?;
        Ok(Box::new(Writer { options: self.0.clone(), delimiter, parts: HashMap::new(), line: Vec::new() }))
    }

    fn mangled(&self, rows: &Batch) -> Option<MangledRows> {
        let mut written = rows.clone();
        for key in self.0.keys.iter().filter(|_| self.0.removes_keys) {
            written.replace_column(usize::try_from(*key).ok()?, Column::NULL);
        }
        with_separators(&written, field_delimiter(&self.0.delimiter).ok()?, None)
    }
}

struct Writer {
    options: MultiOptions,
    delimiter: u8,
    parts: HashMap<Vec<String>, Box<dyn PartFile>>,
    line: Vec<u8>,
}

fn folder_name(row: &[Value], position: i32) -> Result<String, FormatError> {
    let Some(key) = usize::try_from(position).ok().and_then(|position| row.get(position)) else {
        return Err(FormatError::Invalid(format!("the key is ${position}, but the row has {} fields", row.len())));
    };
    match key.java_string().replace(std::path::is_separator, "-") {
        name if matches!(name.as_str(), "" | "." | "..") => {
            Err(FormatError::Invalid(format!("the key '{name}' cannot name a folder")))
        }
        name => Ok(name),
    }
}

impl RowWriter for Writer {
    fn write(&mut self, row: &[Value], folder: &mut dyn Folder) -> Result<(), FormatError> {
        let MultiOptions { keys, extension, removes_keys, .. } = &self.options;
        let part = match self.parts.entry(keys.iter().map(|key| folder_name(row, *key)).collect::<Result<_, _>>()?) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let folders: String = entry.key().iter().map(|name| format!("{name}{extension}/")).collect();
                let part = folder.create(&format!("{folders}{}-0,000{extension}", entry.key().join("-")))?;
                entry.insert(part)
            }
        };
        self.line.clear();
        let kept = (0..).zip(row).filter(|(position, _)| !(*removes_keys && keys.contains(position)));
        for (index, (_, value)) in kept.enumerate() {
            if index > 0 {
                self.line.push(self.delimiter);
            }
            value.write_text(&mut self.line);
        }
        self.line.push(b'\n');
        Ok(part.write_all(&self.line)?)
    }

    fn finish(self: Box<Self>, _folder: &mut dyn Folder) -> Result<(), FormatError> {
        Ok(self.parts.into_values().try_for_each(PartFile::finish)?)
    }
}
