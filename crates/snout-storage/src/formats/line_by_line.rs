//! Reads a format of lines from the start of each file to its end, for a caller that needs to know each row's file.

use std::io::Read;
use std::sync::Arc;

use snout_data::Value;

use super::line_reader::LineReader;
use crate::{FileFormat, FormatError, InputFile, LineFormat, Loader, Parsed, Row, RowReader};

pub(crate) fn whole_files(loader: Loader) -> Box<dyn FileFormat> {
    match loader {
        Loader::Files(format) => format,
        Loader::Lines(format) => Box::new(LineByLine(format.into())),
        Loader::Delimited(format) => split_at(format.delimiter),
    }
}

pub(crate) fn split_at(delimiter: u8) -> Box<dyn FileFormat> {
    Box::new(LineByLine(Arc::new(SplitAt(delimiter))))
}

struct LineByLine(Arc<dyn LineFormat>);

impl FileFormat for LineByLine {
    fn open(&self, file: &InputFile, bytes: Box<dyn Read + Send>) -> Result<Box<dyn RowReader>, FormatError> {
        Ok(Box::new(LineRows { format: self.0.clone(), lines: LineReader::new(file, bytes)?, first_misreading: None }))
    }

    fn reads_text(&self) -> bool {
        true
    }
}

struct LineRows {
    format: Arc<dyn LineFormat>,
    lines: LineReader,
    first_misreading: Option<String>,
}

impl RowReader for LineRows {
    fn read(&mut self, row: &mut Vec<Value>) -> Result<bool, FormatError> {
        while let Some((number, line)) = self.lines.read()? {
            let parsed = self.format.parse(line, &mut Row::from(&mut *row))?;
            if matches!(parsed, Parsed::MisreadRow | Parsed::Lost) && self.first_misreading.is_none() {
                self.first_misreading = self.format.misreading(line).map(|how| format!("line {number} {how}"));
            }
            if parsed.is_row() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn loss(&self) -> Option<String> {
        self.first_misreading.clone()
    }
}

/// PigStorage's fields, of which an empty one is null.
struct SplitAt(u8);

impl LineFormat for SplitAt {
    fn parse(&self, line: &[u8], row: &mut Row<'_>) -> Result<Parsed, FormatError> {
        for field in line.split(|byte| *byte == self.0) {
            row.push(if field.is_empty() { Value::Null } else { Value::Bytearray(field.into()) });
        }
        Ok(Parsed::Row)
    }
}
