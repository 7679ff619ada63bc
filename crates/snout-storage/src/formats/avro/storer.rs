//! A STORE with AvroStorage.

use std::io::Write;
use std::sync::Arc;

use apache_avro::Codec;
use flate2::write::DeflateEncoder;
use percent_encoding::percent_decode_str;
use snout_data::Value;
use snout_functions::properties::Properties;
use snout_functions::storage::avro::{AvroOptions, Consequence};

use super::container::{Metadata, write_block, write_header};
use super::encode::Encoder;
use super::unreadable_schema;
use crate::formats::{COMPRESS_OUTPUT, required_schema};
use crate::{Folder, FolderFormat, FormatError, PartFile, RowWriter, StoreSite};

/// A block ends with the row that takes it past this size.
const BLOCK_BYTES: usize = 64 << 10;

pub(crate) struct AvroFolder(Arc<Encoder>);

impl AvroFolder {
    pub(crate) fn new(options: AvroOptions, site: &StoreSite<'_>) -> Result<AvroFolder, FormatError> {
        if let Some(file) = &options.example_file {
            return Err(unreadable_schema(file));
        }
        if let Some(row) = site.schema
            && let Some(misfit) = options.misfit(row)
            && misfit.consequence == Consequence::FailsAtLaunch
        {
            return Err(refusal(misfit.message));
        }
        let schema = match &options.schema {
            Some(given) => given.clone(),
            None => options.derive_schema(required_schema(site.schema, "AvroStorage")?).map_err(refusal)?,
        };
        Ok(AvroFolder(Arc::new(Encoder { options, schema })))
    }
}

pub(crate) fn refusal(cause: String) -> FormatError {
    FormatError::Invalid(format!("AvroStorage cannot store this relation: {cause}"))
}

impl FolderFormat for AvroFolder {
    fn create(&self, folder: &mut dyn Folder, part: &str) -> Result<Box<dyn RowWriter>, FormatError> {
        let properties = folder.properties().clone();
        let compressor = Compressor::requested(&properties)?;
        let metadata = if self.0.options.piggybank { Metadata::new() } else { requested_metadata(&properties) };
        let mut file = folder.create(&format!("{part}.avro"))?;
        write_header(&self.0.schema, compressor.codec, metadata, &mut file)?;
        Ok(Box::new(AvroWriter { encoder: self.0.clone(), compressor, file, block: Vec::new(), rows: 0 }))
    }
}

fn requested_metadata(properties: &Properties) -> Metadata {
    let mut metadata = Metadata::new();
    for (key, value) in properties.iter() {
        if let Some(name) = key.strip_prefix("avro.meta.text.") {
            metadata.insert(name.to_owned(), value.into());
        } else if let Some(name) = key.strip_prefix("avro.meta.binary.") {
            metadata.insert(name.to_owned(), percent_decode_str(&value.replace('+', " ")).collect());
        }
    }
    metadata
}

struct Compressor {
    codec: Codec,
    deflate_level: flate2::Compression,
}

impl Compressor {
    /// The codec counts only once Hadoop's switch is on, as in Pig's AvroRecordWriter.
    fn requested(properties: &Properties) -> Result<Compressor, FormatError> {
        let is_on = properties.switch(COMPRESS_OUTPUT, false);
        let name = if is_on { properties.get("avro.output.codec").unwrap_or("deflate") } else { "null" };
        let codec = match (name, name.parse()) {
            ("null" | "deflate" | "snappy" | "bzip2", Ok(codec)) => codec,
            ("xz", _) => return Err(FormatError::Unsupported("snout cannot compress Avro files with xz".into())),
            _ => {
                let known = "null, deflate, snappy, bzip2 or xz";
                return Err(FormatError::Invalid(format!(
                    "avro.output.codec is `{name}`, but Pig's Avro needs {known}"
                )));
            }
        };
        let level = properties.get("avro.mapred.deflate.level").and_then(|level| level.trim().parse::<u32>().ok());
        Ok(Compressor { codec, deflate_level: flate2::Compression::new(level.unwrap_or(1).min(9)) })
    }

    fn compress(&self, mut block: Vec<u8>) -> Result<Vec<u8>, FormatError> {
        // The Avro library has no numbered levels.
        if let Codec::Deflate(_) = self.codec {
            let mut encoder = DeflateEncoder::new(Vec::new(), self.deflate_level);
            encoder.write_all(&block)?;
            return Ok(encoder.finish()?);
        }
        self.codec.compress(&mut block).map_err(|error| FormatError::Invalid(error.to_string()))?;
        Ok(block)
    }
}

struct AvroWriter {
    encoder: Arc<Encoder>,
    compressor: Compressor,
    file: Box<dyn PartFile>,
    block: Vec<u8>,
    rows: usize,
}

impl AvroWriter {
    fn end_block(&mut self) -> Result<(), FormatError> {
        let compressed = self.compressor.compress(std::mem::take(&mut self.block))?;
        Ok(write_block(std::mem::take(&mut self.rows), &compressed, &mut self.file)?)
    }
}

impl RowWriter for AvroWriter {
    fn write(&mut self, row: &[Value], _folder: &mut dyn Folder) -> Result<(), FormatError> {
        self.encoder.row(row, &mut self.block).map_err(FormatError::Invalid)?;
        self.rows += 1;
        if self.block.len() >= BLOCK_BYTES { self.end_block() } else { Ok(()) }
    }

    fn finish(mut self: Box<Self>, _folder: &mut dyn Folder) -> Result<(), FormatError> {
        if self.rows > 0 {
            self.end_block()?;
        }
        Ok(self.file.finish()?)
    }
}
