//! Reads a table's rows from its sample, and adds the partition columns.

use std::io::Read;
use std::path::Path;

use snout_data::{Schema, Value};
use snout_functions::storage::avro::AvroOptions;

use super::partitions::{Partitions, position_of, warning_if_left_out};
use super::sample::{Sample, SampleFormat, check_alike};
use crate::formats::avro::AvroFiles;
use crate::formats::parquet::ParquetFiles;
use crate::formats::{Typing, whole_files};
use crate::{FileFormat, FileSystem, FormatError, InputFile, LoadSite, Portion, Portions, RowReader, Sharing, loader};

pub(crate) struct TableFiles {
    sample: Sample,
    inner: Box<dyn FileFormat>,
    /// The schema in which the partition columns are looked for.
    schema: Schema,
    partitions: Partitions,
}

impl TableFiles {
    pub(crate) fn new(sample: Sample, site: &LoadSite<'_>) -> Result<TableFiles, FormatError> {
        let own_schema = site.own_schema.map(|schema| without_last_partitions(schema, &sample));
        let schema = site.schema.map(|schema| without_last_partitions(schema, &sample));
        let (class, options) = sample.format.loader();
        let inner_site =
            LoadSite { options: &options, own_schema: own_schema.as_ref(), schema: schema.as_ref(), ..*site };
        let inner: Box<dyn FileFormat> = match sample.format {
            SampleFormat::Avro => Box::new(AvroFiles::new(AvroOptions::default(), &inner_site, Typing::Table)?),
            SampleFormat::Parquet => Box::new(ParquetFiles::new(&inner_site, Typing::Table)),
            _ => whole_files(loader(class, &inner_site)?),
        };
        let schema = match site.own_schema {
            Some(own) if own.unseen_columns().is_none() => own.clone(),
            _ => site.schema.cloned().unwrap_or_default(),
        };
        Ok(TableFiles { sample, inner, schema, partitions: Partitions::default() })
    }

    fn partitions_of(&self, file: &InputFile) -> Vec<(Option<usize>, Value)> {
        let mut partitions = Vec::new();
        for (column, value) in self.partitions.of(file) {
            partitions.push((position_of(&column, &self.schema), value));
        }
        partitions
    }
}

/// The schema without the partition columns at its end, which are not in the files.
fn without_last_partitions(schema: &Schema, sample: &Sample) -> Schema {
    let mut width = schema.len();
    while width > 0 && sample.partition_columns.iter().any(|column| position_of(column, schema) == Some(width - 1)) {
        width -= 1;
    }
    Schema::from(schema[..width].to_vec())
}

impl FileFormat for TableFiles {
    fn begin(&mut self, files: &FileSystem, path: &str, folder: Option<&Path>) -> Result<Vec<String>, FormatError> {
        check_alike(self.sample.format, &files.inputs(path, folder)?)?;
        let mut warnings = self.inner.begin(files, path, folder)?;
        if self.sample.partition_columns.is_empty() {
            warnings.extend(warning_if_left_out(files, path, folder, &self.schema)?);
        } else {
            self.partitions = Partitions::below(files, path, folder)?;
        }
        Ok(warnings)
    }

    fn open(&self, file: &InputFile, bytes: Box<dyn Read + Send>) -> Result<Box<dyn RowReader>, FormatError> {
        Ok(Box::new(TableRows { inner: self.inner.open(file, bytes)?, partitions: self.partitions_of(file) }))
    }

    fn can_be_shared(&self) -> bool {
        self.inner.can_be_shared()
    }

    fn portions(
        &self,
        file: &InputFile,
        bytes: Box<dyn Read + Send>,
        sharing: Sharing<'_>,
    ) -> Result<Portions, FormatError> {
        let partitions = self.partitions_of(file);
        if partitions.is_empty() {
            return self.inner.portions(file, bytes, sharing);
        }
        // A partition's value replaces what the file has in that column.
        let portions = self.inner.portions(file, bytes, Sharing { conditions: &[], only_tested: &[], ..sharing })?;
        Ok(Box::new(portions.map(move |portion| {
            let Portion { reader, skipped_rows } = portion?;
            Ok(Portion { reader: Box::new(TableRows { inner: reader, partitions: partitions.clone() }), skipped_rows })
        })))
    }

    fn reads_text(&self) -> bool {
        self.inner.reads_text()
    }
}

struct TableRows {
    inner: Box<dyn RowReader>,
    /// The value of each partition column, and its position if the schema names it.
    partitions: Vec<(Option<usize>, Value)>,
}

impl RowReader for TableRows {
    fn read(&mut self, row: &mut Vec<Value>) -> Result<bool, FormatError> {
        if !self.inner.read(row)? {
            return Ok(false);
        }
        for (position, value) in &self.partitions {
            let position = position.unwrap_or(row.len());
            if row.len() <= position {
                row.resize(position + 1, Value::Null);
            }
            row[position] = value.clone();
        }
        Ok(true)
    }

    fn line(&self) -> Option<u64> {
        self.inner.line()
    }

    fn loss(&self) -> Option<String> {
        self.inner.loss()
    }
}
