//! The rows in the blocks of an Avro file.

use std::sync::Arc;

use snout_data::{Schema, Value};

use super::container::{Block, Container, damaged};
use super::decode::Decoder;
use super::resolution::Resolution;
use crate::formats::file_set::{OpenFile, check_types};
use crate::formats::lossless::by_name;
use crate::{FormatError, Portion, RowReader};

/// Rows compress so well that a portion needs a limit on them too.
const MOST_ROWS_IN_PORTION: u64 = 16 << 10;

type Blocks = Box<dyn Iterator<Item = Result<Block, FormatError>> + Send>;

/// How the bytes of one file become rows.
pub(super) struct Decoding {
    pub(super) resolution: Resolution,
    /// The schema that the rows are decoded in and the one that they are given in, if those differ.
    pub(super) arrangement: Option<(Schema, Schema)>,
}

impl Decoding {
    /// This waits for the first row, since a file without rows agrees with any other.
    fn agree_on_measures(&self, file: &OpenFile) -> Result<(), FormatError> {
        self.resolution.measures.iter().try_for_each(|(column, measure)| file.agree_on_measure(column, *measure))
    }
}

pub(super) struct AvroReader {
    pub(super) open_file: OpenFile,
    rows: Option<DecodedRows>,
    ignores_faults: bool,
    has_given_rows: bool,
}

struct DecodedRows {
    blocks: Blocks,
    decoding: Arc<Decoding>,
    block: Vec<u8>,
    position: usize,
    rows_left: u64,
}

impl DecodedRows {
    fn read(&mut self, open_file: &OpenFile, row: &mut Vec<Value>) -> Result<bool, FormatError> {
        while self.rows_left == 0 {
            if self.position < self.block.len() {
                return Err(damaged("a block has more bytes than its rows"));
            }
            let Some(block) = self.blocks.next().transpose()? else { return Ok(false) };
            (self.rows_left, self.block, self.position) = (block.rows, block.decompress()?, 0);
        }
        let readings = &self.decoding.resolution.readings;
        let mut decoder = Decoder::new(readings, &open_file.set.zone, &self.block[self.position..]);
        decoder.row(row)?;
        self.position = self.block.len() - decoder.bytes.len();
        self.rows_left -= 1;
        Ok(true)
    }
}

impl AvroReader {
    /// It has no rows until it is started.
    pub(super) fn new(open_file: OpenFile, ignores_faults: bool) -> AvroReader {
        AvroReader { open_file, rows: None, ignores_faults, has_given_rows: false }
    }

    pub(super) fn start(&mut self, blocks: Blocks, decoding: Arc<Decoding>) {
        self.rows = Some(DecodedRows { blocks, decoding, block: Vec::new(), position: 0, rows_left: 0 });
    }

    pub(super) fn give_up(&mut self, fault: FormatError) -> Result<(), FormatError> {
        if !self.ignores_faults || !matches!(fault, FormatError::Invalid(_)) {
            return Err(fault);
        }
        self.open_file.warn(format!("the remaining rows are skipped, as `ignore_bad_files` allows, because {fault}"));
        self.rows = None;
        Ok(())
    }
}

impl RowReader for AvroReader {
    fn read(&mut self, row: &mut Vec<Value>) -> Result<bool, FormatError> {
        let Some(rows) = &mut self.rows else { return Ok(false) };
        match rows.read(&self.open_file, row) {
            Ok(true) => {}
            Ok(false) => return Ok(false),
            Err(fault) => {
                row.clear();
                self.give_up(fault)?;
                return Ok(false);
            }
        }
        if !std::mem::replace(&mut self.has_given_rows, true) {
            rows.decoding.agree_on_measures(&self.open_file)?;
        }
        if let Some((decoded, declared)) = &rows.decoding.arrangement {
            *row = by_name(row, decoded, declared);
            check_types(row, declared)?;
        }
        self.open_file.warn_of_narrowing(row);
        Ok(true)
    }

    fn loss(&self) -> Option<String> {
        self.open_file.take_warnings()
    }
}

/// Hands out blocks that are still compressed.
pub(super) struct AvroPortions {
    open_file: OpenFile,
    /// `None` after the last portion.
    container: Option<Container>,
    decoding: Arc<Decoding>,
    task_bytes: usize,
}

impl AvroPortions {
    pub(super) fn new(
        open_file: OpenFile,
        container: Container,
        decoding: Decoding,
        task_bytes: usize,
    ) -> AvroPortions {
        AvroPortions { open_file, container: Some(container), decoding: Arc::new(decoding), task_bytes }
    }

    fn take_portion(&mut self, mut container: Container) -> Result<Portion, FormatError> {
        let (mut blocks, mut bytes, mut rows) = (Vec::new(), 0, 0u64);
        while let Some(block) = container.next().transpose()? {
            bytes += block.compressed.len();
            rows = rows.saturating_add(block.rows);
            blocks.push(Ok(block));
            if bytes >= self.task_bytes || rows >= MOST_ROWS_IN_PORTION {
                self.container = Some(container);
                break;
            }
        }
        // The files are compared in their own order, not in that in which threads get to them.
        if rows > 0 {
            self.decoding.agree_on_measures(&self.open_file)?;
        }
        let mut reader = AvroReader::new(self.open_file.hand_on(), false);
        reader.start(Box::new(blocks.into_iter()), self.decoding.clone());
        Ok(Portion { reader: Box::new(reader), skipped_rows: 0 })
    }
}

impl Iterator for AvroPortions {
    type Item = Result<Portion, FormatError>;

    fn next(&mut self) -> Option<Self::Item> {
        let container = self.container.take()?;
        Some(self.take_portion(container))
    }
}
