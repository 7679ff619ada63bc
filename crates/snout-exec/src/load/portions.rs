//! The tasks for a file that threads can read side by side.

use snout_storage::Portion;

use super::parse::Parser;
use crate::LineUnit;
use crate::notes::Extent;
use crate::task::{Rows, Task};

/// A portion is cut into few batches, since a sink lets only a few wait for an earlier task.
const TASK_BYTES_PER_BATCH_ROW: usize = 16;

pub(super) fn task(Portion { mut reader, skipped_rows }: Portion, parser: Parser<'_>, task_bytes: usize) -> Task<'_> {
    Box::new(move |notes| {
        let mut extent = Extent { file: parser.file, lines: skipped_rows, unit: LineUnit::Record };
        notes.begin(extent);
        notes.skipped_rows += skipped_rows;
        let mut batches = Vec::new();
        loop {
            let batch = reader.read_batch(task_bytes.div_ceil(TASK_BYTES_PER_BATCH_ROW));
            let batch = batch.map_err(|error| parser.unreadable(error.into()))?;
            if batch.is_empty() {
                break;
            }
            let first = extent.lines as u32;
            extent.lines += batch.len() as u64;
            batches.push(Rows::new(parser.fitted(batch, notes), Some((first..extent.lines as u32).collect())));
        }
        notes.begin(extent);
        if let Some(loss) = reader.loss() {
            notes.losses.insert(notes.task, parser.in_file(&loss));
        }
        Ok(Box::new(batches.into_iter()))
    })
}
