//! A LOAD with ParquetLoader.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use parquet::column::reader::ColumnReader;
use parquet::file::reader::{FileReader, SerializedFileReader};
use snout_data::{Schema, Value};

use super::assembly::{Leaf, Matcher, Part, read_fields};
use super::columns::columns_of;
use super::{damaged, guarded, merged_schema, not_parquet};
use crate::formats::argument;
use crate::formats::file_set::{FileSet, OpenFile, Typing};
use crate::stand_in::partitions;
use crate::{FileFormat, FileSystem, FormatError, InputFile, LoadSite, RowReader};

const ROWS_PER_BATCH: usize = 1024;

pub(crate) struct ParquetFiles {
    set: Arc<FileSet>,
    by_position: bool,
    /// The loader's own schema, or else the files' once the LOAD has begun.
    schema: Option<Schema>,
}

impl ParquetFiles {
    pub(crate) fn new(site: &LoadSite<'_>, typing: Typing) -> ParquetFiles {
        let by_position = argument(site.options, 1).eq_ignore_ascii_case("true");
        let set = FileSet::new(site, typing);
        ParquetFiles { schema: set.own_schema.clone(), set, by_position }
    }
}

impl FileFormat for ParquetFiles {
    fn begin(&mut self, files: &FileSystem, path: &str, folder: Option<&Path>) -> Result<Vec<String>, FormatError> {
        let mut inputs = files.inputs(path, folder)?;
        if self.schema.is_none() {
            self.schema = merged_schema(&inputs, self.set.typing)?;
        }
        if self.set.typing == Typing::Table {
            return Ok(Vec::new());
        }
        inputs.truncate(1);
        let in_files = merged_schema(&inputs, Typing::Files)?.unwrap_or_default();
        Ok(partitions::warning_if_left_out(files, path, folder, &in_files)?.into_iter().collect())
    }

    fn open(&self, input: &InputFile, _bytes: Box<dyn Read + Send>) -> Result<Box<dyn RowReader>, FormatError> {
        let file = guarded(|| SerializedFileReader::new(File::open(&input.physical)?).map_err(not_parquet))?;
        let Some(schema) = &self.schema else {
            return Err(FormatError::Invalid("ParquetLoader found no schema".into()));
        };
        let (open_file, metadata) = (OpenFile::new(&self.set, input), file.metadata().file_metadata());
        let mut matcher = Matcher { open_file: &open_file, by_position: self.by_position, leaves: Vec::new() };
        let parts = matcher.fields(schema, &columns_of(metadata.schema(), self.set.typing, 0), "")?;
        let leaves = matcher.leaves;
        if metadata.num_rows() > 0 {
            for leaf in &leaves {
                leaf.conversion.announce(&open_file)?;
            }
        }
        let (readers, next_group, rows_in_group, rows_in_batch) = Default::default();
        Ok(Box::new(ParquetReader {
            file,
            open_file,
            parts,
            leaves,
            readers,
            next_group,
            rows_in_group,
            rows_in_batch,
        }))
    }
}

struct ParquetReader {
    file: SerializedFileReader<File>,
    open_file: OpenFile,
    parts: Vec<Option<Part>>,
    leaves: Vec<Leaf>,
    /// One for each leaf, in the row group that is being read.
    readers: Vec<ColumnReader>,
    next_group: usize,
    /// The rows of the group that are in no batch yet.
    rows_in_group: usize,
    rows_in_batch: usize,
}

impl ParquetReader {
    /// Gives `false` at the end of the file.
    fn read_batch(&mut self) -> Result<bool, FormatError> {
        while self.rows_in_group == 0 {
            if self.next_group == self.file.num_row_groups() {
                return Ok(false);
            }
            let group = self.file.get_row_group(self.next_group)?;
            self.next_group += 1;
            self.rows_in_group = group.metadata().num_rows().try_into().map_err(|_| damaged())?;
            if self.rows_in_group > 0 {
                self.readers =
                    self.leaves.iter().map(|leaf| group.get_column_reader(leaf.index)).collect::<Result<_, _>>()?;
            }
        }
        self.rows_in_batch = self.rows_in_group.min(ROWS_PER_BATCH);
        self.rows_in_group -= self.rows_in_batch;
        for (leaf, reader) in self.leaves.iter_mut().zip(&mut self.readers) {
            leaf.refill(leaf.conversion.read(reader, self.rows_in_batch, &self.open_file)?);
        }
        Ok(true)
    }
}

impl RowReader for ParquetReader {
    fn read(&mut self, row: &mut Vec<Value>) -> Result<bool, FormatError> {
        if self.rows_in_batch == 0 && !guarded(|| self.read_batch())? {
            return Ok(false);
        }
        self.rows_in_batch -= 1;
        read_fields(&self.parts, &mut self.leaves, row)?;
        self.open_file.warn_of_narrowing(row);
        Ok(true)
    }

    fn loss(&self) -> Option<String> {
        self.open_file.take_warnings()
    }
}
