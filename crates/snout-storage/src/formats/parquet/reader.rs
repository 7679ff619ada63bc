//! A LOAD with ParquetLoader.

use std::collections::VecDeque;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};
use parquet::file::serialized_reader::SerializedPageReader;
use snout_data::batch::{Batch, Column};
use snout_data::{Schema, Value};

use super::assembly::{Leaf, Matcher, Part};
use super::columns::columns_of;
use super::dictionary::{ChunkReader, Gives, is_all_in_dictionary};
use super::values::skip_rows;
use super::{damaged, guarded, merged_schema, not_parquet, statistics};
use crate::formats::argument;
use crate::formats::file_set::{FileSet, OpenFile, Typing};
use crate::stand_in::partitions;
use crate::{
    Condition, FileFormat, FileSystem, FormatError, InputFile, LoadSite, Portion, Portions, RowReader, Sharing,
};

/// For a reader that is asked for one row at a time.
const ROWS_PER_BATCH: usize = 1024;

/// A portion decompresses each page that it touches, so it should be as long as the pages of the usual writers.
const TASK_BYTES_PER_ROW: usize = 2;

/// A portion is held in memory, so it has fewer rows if more columns than this are read.
const COLUMNS_OF_A_FULL_PORTION: usize = 16;

/// It also has fewer rows if they take more than this many bytes each.
const BYTES_OF_A_FULL_ROW: u64 = 256;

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

    fn layout(
        &self,
        input: &InputFile,
        open_file: &OpenFile,
        only_tested: &[usize],
    ) -> Result<Arc<Layout>, FormatError> {
        let file = File::open(&input.physical)?;
        let metadata = guarded(|| ParquetMetaDataReader::new().parse_and_finish(&file).map_err(not_parquet))?;
        let Some(schema) = &self.schema else {
            return Err(FormatError::Invalid("ParquetLoader found no schema".into()));
        };
        let columns = columns_of(metadata.file_metadata().schema(), self.set.typing, 0);
        let mut matcher = Matcher { open_file, by_position: self.by_position, leaves: Vec::new() };
        let parts = matcher.fields(schema, &columns, "")?;
        if metadata.file_metadata().num_rows() > 0 {
            for leaf in &matcher.leaves {
                leaf.conversion.announce(open_file)?;
            }
        }
        let only_tested = only_tested.iter().filter_map(|&column| parts.get(column)?.as_ref()?.only_leaf()).collect();
        Ok(Arc::new(Layout { input: input.clone(), metadata, parts, leaves: matcher.leaves, only_tested }))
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
        let open_file = OpenFile::new(&self.set, input);
        let layout = self.layout(input, &open_file, &[])?;
        let slices = layout.groups()?.into();
        Ok(Box::new(ParquetReader::new(layout, open_file, slices)))
    }

    fn can_be_shared(&self) -> bool {
        !self.set.may_narrow()
    }

    fn portions(
        &self,
        input: &InputFile,
        _bytes: Box<dyn Read + Send>,
        sharing: Sharing<'_>,
    ) -> Result<Portions, FormatError> {
        let open_file = OpenFile::new(&self.set, input);
        let layout = self.layout(input, &open_file, sharing.only_tested)?;
        let mut portions = Vec::new();
        for group in layout.groups()? {
            if !layout.may_meet(&group, sharing.conditions, &open_file) {
                portions.push((group.rows.len() as u64, VecDeque::new()));
                continue;
            }
            let rows = layout.rows_per_portion(&group, sharing.task_bytes);
            for start in group.rows.clone().step_by(rows) {
                let slice = Slice { group: group.group, rows: start..group.rows.end.min(start + rows) };
                portions.push((0, VecDeque::from([slice])));
            }
        }
        if portions.is_empty() {
            portions.push((0, VecDeque::new()));
        }
        Ok(Box::new(portions.into_iter().map(move |(skipped_rows, slices)| {
            let reader = ParquetReader::new(layout.clone(), open_file.hand_on(), slices);
            Ok(Portion { reader: Box::new(reader), skipped_rows })
        })))
    }
}

/// What the readers of one file share.
struct Layout {
    input: InputFile,
    metadata: ParquetMetaData,
    parts: Vec<Option<Part>>,
    leaves: Vec<Leaf>,
    /// The positions of the leaves of which it only matters whether they are null.
    only_tested: Vec<usize>,
}

/// Some rows of one row group.
struct Slice {
    group: usize,
    rows: Range<usize>,
}

impl Layout {
    /// The row groups that are not empty.
    fn groups(&self) -> Result<Vec<Slice>, FormatError> {
        let mut groups = Vec::new();
        for (group, metadata) in self.metadata.row_groups().iter().enumerate() {
            let rows: u32 = metadata.num_rows().try_into().map_err(|_| damaged())?;
            if rows > 0 {
                groups.push(Slice { group, rows: 0..rows as usize });
            }
        }
        Ok(groups)
    }

    fn may_meet(&self, group: &Slice, conditions: &[Condition], open_file: &OpenFile) -> bool {
        conditions.iter().all(|condition| {
            let Some(Some(part)) = self.parts.get(condition.column) else { return true };
            let Some(leaf) = part.only_leaf() else { return true };
            statistics::may_meet(&self.metadata, group.group, &self.leaves[leaf], condition, open_file)
        })
    }

    fn rows_per_portion(&self, group: &Slice, task_bytes: usize) -> usize {
        let chunks = self.metadata.row_group(group.group).columns();
        let (mut bytes, mut cells) = (0u64, 0u64);
        for chunk in self.leaves.iter().filter_map(|leaf| chunks.get(leaf.index)) {
            bytes = bytes.saturating_add(chunk.uncompressed_size().unsigned_abs());
            cells = cells.saturating_add(chunk.num_values().unsigned_abs());
        }
        let rows = group.rows.len() as u64;
        let by_cells = (cells / rows).div_ceil(COLUMNS_OF_A_FULL_PORTION as u64);
        let by_bytes = (bytes / rows).div_ceil(BYTES_OF_A_FULL_ROW);
        (task_bytes / TASK_BYTES_PER_ROW).div_ceil(by_cells.max(by_bytes).max(1) as usize).max(1)
    }

    /// A reader for each leaf, at the slice's first row.
    fn column_readers(&self, slice: &Slice, open_file: &OpenFile) -> Result<Vec<ChunkReader>, FormatError> {
        // Each slice opens the file anew, because the library moves its position.
        let file = Arc::new(File::open(&self.input.physical)?);
        let group = self.metadata.row_group(slice.group);
        let mut readers = Vec::new();
        let flat: Vec<usize> = self.parts.iter().flatten().filter_map(Part::only_leaf).collect();
        for (position, leaf) in self.leaves.iter().enumerate() {
            let chunk = group.column(leaf.index);
            let pages = SerializedPageReader::new(file.clone(), chunk, group.num_rows() as usize, None)?;
            let is_plain = flat.binary_search(&position).is_ok() && leaf.conversion.is_as_stored(open_file);
            if is_plain && self.only_tested.contains(&position) && statistics::has_no_nulls(chunk) {
                readers.push(ChunkReader { gives: Gives::Nothing, ..ChunkReader::of_values(chunk, Box::new(pages)) });
                continue;
            }
            let mut reader = if is_plain && is_all_in_dictionary(chunk) {
                ChunkReader::of_positions(chunk, Box::new(pages))?
            } else {
                ChunkReader::of_values(chunk, Box::new(pages))
            };
            skip_rows(&mut reader.values, slice.rows.start)?;
            readers.push(reader);
        }
        Ok(readers)
    }
}

struct ParquetReader {
    layout: Arc<Layout>,
    open_file: OpenFile,
    unread: VecDeque<Slice>,
    leaves: Vec<Leaf>,
    /// One for each leaf, in the slice that is being read.
    readers: Vec<ChunkReader>,
    rows_in_slice: usize,
    /// The rows that are handed out one at a time, and the next of them.
    batch: Batch,
    next_row: usize,
}

impl ParquetReader {
    fn new(layout: Arc<Layout>, open_file: OpenFile, unread: VecDeque<Slice>) -> ParquetReader {
        let leaves = layout.leaves.iter().map(|leaf| Leaf::new(leaf.index, leaf.conversion.clone())).collect();
        let (readers, rows_in_slice, batch, next_row) = Default::default();
        ParquetReader { layout, open_file, unread, leaves, readers, rows_in_slice, batch, next_row }
    }

    fn decode(&mut self, most_rows: usize) -> Result<Batch, FormatError> {
        if self.rows_in_slice == 0 {
            let Some(slice) = self.unread.pop_front() else { return Ok(Batch::default()) };
            self.readers = self.layout.column_readers(&slice, &self.open_file)?;
            self.rows_in_slice = slice.rows.len();
        }
        let rows = self.rows_in_slice.min(most_rows);
        self.rows_in_slice -= rows;
        let mut columns = Vec::new();
        for part in &self.layout.parts {
            columns.push(match part {
                Some(part) => part.read_column(&mut self.leaves, &mut self.readers, rows, &self.open_file)?,
                None => Column::NULL,
            });
        }
        Ok(Batch::new(rows, columns))
    }
}

impl RowReader for ParquetReader {
    fn read(&mut self, row: &mut Vec<Value>) -> Result<bool, FormatError> {
        if self.next_row == self.batch.len() {
            (self.batch, self.next_row) = (self.read_batch(ROWS_PER_BATCH)?, 0);
            if self.batch.is_empty() {
                return Ok(false);
            }
        }
        row.extend(self.batch.row(self.next_row));
        self.next_row += 1;
        self.open_file.warn_of_narrowing(row);
        Ok(true)
    }

    fn read_batch(&mut self, most_rows: usize) -> Result<Batch, FormatError> {
        guarded(|| self.decode(most_rows))
    }

    fn loss(&self) -> Option<String> {
        self.open_file.take_warnings()
    }
}
