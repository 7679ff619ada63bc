//! CSV as Spark and spreadsheets write it. Pig's own CSV loaders misread some of that.

use std::io::Read;

use snout_data::Value;

use crate::{FileFormat, FormatError, InputFile, RowReader};

pub(super) struct QuotedCsv(pub(super) u8);

impl FileFormat for QuotedCsv {
    fn open(&self, file: &InputFile, bytes: Box<dyn Read + Send>) -> Result<Box<dyn RowReader>, FormatError> {
        // Spark writes a quote as `\"`. In other programs' files a backslash is an ordinary character.
        let is_sparks = file.path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"part-"));
        let reader = csv::ReaderBuilder::new()
            .delimiter(self.0)
            .has_headers(false)
            .flexible(true)
            .escape(is_sparks.then_some(b'\\'))
            .from_reader(bytes);
        Ok(Box::new(CsvRows { reader, record: csv::ByteRecord::new() }))
    }
}

struct CsvRows {
    reader: csv::Reader<Box<dyn Read + Send>>,
    record: csv::ByteRecord,
}

impl RowReader for CsvRows {
    fn read(&mut self, row: &mut Vec<Value>) -> Result<bool, FormatError> {
        let has_row = self.reader.read_byte_record(&mut self.record).map_err(std::io::Error::from)?;
        for cell in &self.record {
            row.push(if cell.is_empty() { Value::Null } else { Value::Bytearray(cell.into()) });
        }
        Ok(has_row)
    }
}
