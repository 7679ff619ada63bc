//! Pig's AvroStorage and piggybank's, which differ in their options and in the names that they give.

mod from_pig;
mod options;
mod to_pig;

use std::io::{BufReader, Read};

use apache_avro::types::Value as Datum;
use apache_avro::{Reader, Schema as AvroSchema, Writer};
pub(crate) use options::AvroOptions;
use snout_data::{Schema, Value};

use super::required_schema;
use crate::{
    FileFormat, Folder, FolderFormat, FormatError, InputFile, LoadSite, PartFile, RowReader, RowWriter, StoreSite,
};

const ROWS_PER_BLOCK: usize = 4096;

/// What stands between blocks. It is the same in every file so that equal runs write equal bytes.
const SYNC_MARKER: [u8; 16] = *b"\x9d\x1c\xe2snout\xf7\x03\x5b\xa8\xc4\x71\x0e\xd6";

impl From<apache_avro::Error> for FormatError {
    fn from(error: apache_avro::Error) -> FormatError {
        FormatError::Invalid(format!("Avro: {error}"))
    }
}

fn open<R: Read>(bytes: R) -> Result<Reader<'static, BufReader<R>>, FormatError> {
    let refusal = |error| FormatError::Invalid(format!("it cannot be read as an Avro file: {error}"));
    Reader::new(BufReader::with_capacity(1 << 16, bytes)).map_err(refusal)
}

/// The schema in a file's header, of which at most `limit` bytes are read.
pub(crate) fn file_schema(file: &InputFile, limit: u64) -> Result<AvroSchema, FormatError> {
    Ok(open(file.open()?.take(limit))?.writer_schema().clone())
}

pub(crate) struct AvroFiles {
    options: AvroOptions,
    schema: Option<Schema>,
}

impl AvroFiles {
    pub(crate) fn new(options: AvroOptions, site: &LoadSite<'_>) -> AvroFiles {
        AvroFiles { options, schema: site.own_schema.cloned() }
    }
}

impl FileFormat for AvroFiles {
    fn open(&self, file: &InputFile, bytes: Box<dyn Read + Send>) -> Result<Box<dyn RowReader>, FormatError> {
        let data = (file.size > 0).then(|| open(bytes)).transpose();
        let data = data.or_else(|error| if self.options.ignores_bad_files { Ok(None) } else { Err(error) })?;
        Ok(Box::new(AvroReader { data, options: self.options.clone(), schema: self.schema.clone() }))
    }
}

struct AvroReader {
    data: Option<Reader<'static, BufReader<Box<dyn Read + Send>>>>,
    options: AvroOptions,
    schema: Option<Schema>,
}

impl RowReader for AvroReader {
    fn read(&mut self, row: &mut Vec<Value>) -> Result<bool, FormatError> {
        let datum = match self.data.as_mut().and_then(Iterator::next) {
            None => return Ok(false),
            Some(Err(_)) if self.options.ignores_bad_files => return Ok(false),
            Some(datum) => datum?,
        };
        let datum = match &self.options.schema {
            Some(wanted) => datum.resolve(wanted)?,
            None => datum,
        };
        row.append(&mut to_pig::row(datum, self.schema.as_ref()));
        Ok(true)
    }
}

pub(crate) struct AvroFolder(AvroSchema);

impl AvroFolder {
    pub(crate) fn new(options: AvroOptions, site: &StoreSite<'_>) -> Result<AvroFolder, FormatError> {
        match options.schema {
            Some(schema) => Ok(AvroFolder(schema)),
            None => from_pig::schema(required_schema(site.schema, "AvroStorage")?, &options).map(AvroFolder),
        }
    }
}

impl FolderFormat for AvroFolder {
    fn create(&self, folder: &mut dyn Folder, part: &str) -> Result<Box<dyn RowWriter>, FormatError> {
        let (file, packer) = (folder.create(&format!("{part}.avro"))?, from_pig::Packer::new(&self.0)?);
        Ok(Box::new(AvroWriter { schema: self.0.clone(), packer, file, block: Vec::new(), has_header: false }))
    }
}

struct AvroWriter {
    schema: AvroSchema,
    packer: from_pig::Packer,
    file: Box<dyn PartFile>,
    block: Vec<Datum>,
    has_header: bool,
}

impl AvroWriter {
    fn write_block(&mut self) -> Result<(), FormatError> {
        let has_header = std::mem::replace(&mut self.has_header, true);
        let builder = Writer::builder().schema(&self.schema).writer(Vec::new()).marker(SYNC_MARKER);
        let mut writer = builder.has_header(has_header).build()?;
        self.block.drain(..).try_for_each(|datum| writer.unvalidated_append_value_ref(&datum).map(drop))?;
        Ok(self.file.write_all(&writer.into_inner()?)?)
    }
}

impl RowWriter for AvroWriter {
    fn write(&mut self, row: &[Value], _folder: &mut dyn Folder) -> Result<(), FormatError> {
        self.block.push(self.packer.row(row, &self.schema).map_err(FormatError::Invalid)?);
        if self.block.len() == ROWS_PER_BLOCK { self.write_block() } else { Ok(()) }
    }

    fn finish(mut self: Box<Self>, _folder: &mut dyn Folder) -> Result<(), FormatError> {
        self.write_block()?;
        Ok(self.file.finish()?)
    }
}
