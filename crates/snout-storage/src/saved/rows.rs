//! The rows of all the files of an output, in order.

use std::slice;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use snout_data::Value;

use super::SavedOutput;
use crate::stored_schema::in_file;
use crate::{FileError, FormatError, InputFile, RowReader};

pub struct SavedRows<'a> {
    output: &'a SavedOutput,
    unopened: slice::Iter<'a, InputFile>,
    open: Option<OpenPart<'a>>,
    bytes_read: Arc<AtomicU64>,
    /// What the loader has dropped or changed, for the first file in which it did.
    pub loss: Option<String>,
}

struct OpenPart<'a> {
    file: &'a InputFile,
    reader: Box<dyn RowReader>,
    partition_values: Vec<Value>,
}

impl SavedOutput {
    /// The bytes that are read from disk are added to `bytes_read`.
    pub fn rows(&self, bytes_read: Arc<AtomicU64>) -> SavedRows<'_> {
        SavedRows { output: self, unopened: self.found.inputs.iter(), open: None, bytes_read, loss: None }
    }
}

impl<'a> SavedRows<'a> {
    /// Replaces the contents of `row`, or gives `false` after the last row.
    pub fn read(&mut self, row: &mut Vec<Value>) -> Result<bool, FileError> {
        loop {
            row.clear();
            if let Some(part) = &mut self.open {
                if part.reader.read(row).map_err(in_file(part.file))? {
                    row.extend_from_slice(&part.partition_values);
                    return Ok(true);
                }
                if let (None, Some(loss)) = (&self.loss, part.reader.loss()) {
                    self.loss = Some(format!("in {}, {loss}", part.file.path.display()));
                }
            }
            self.open = None;
            let Some(file) = self.unopened.find(|file| file.size > 0) else { return Ok(false) };
            self.open = Some(self.open_part(file).map_err(in_file(file))?);
        }
    }

    fn open_part(&self, file: &'a InputFile) -> Result<OpenPart<'a>, FormatError> {
        let mut reader = self.output.format.open(file, file.open_counting(self.bytes_read.clone())?)?;
        if self.output.has_header {
            reader.read(&mut Vec::new())?;
        }
        let in_folders = self.output.found.partitions.of(file);
        let mut partition_values = Vec::new();
        for column in &self.output.partition_columns {
            let found = in_folders.iter().find(|(name, _)| name == column);
            partition_values.push(found.map_or(Value::Null, |(_, value)| value.clone()));
        }
        Ok(OpenPart { file, reader, partition_values })
    }
}
