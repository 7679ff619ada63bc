//! Reads both outputs at once, and puts identical rows in the same bucket.

use std::hash::BuildHasher;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use rustc_hash::FxBuildHasher;
use snout_exec::encode_cells;
use snout_storage::SavedOutput;

use super::buckets::{Buckets, CountedRow};
use super::columns::Columns;
use super::{Error, Options};

pub(super) struct BothRead {
    pub buckets: [Buckets; 2],
    pub counts: [u64; 2],
    /// The cells of the widest row.
    pub width: usize,
    pub losses: Vec<String>,
}

struct OneRead {
    buckets: Buckets,
    count: u64,
    width: usize,
    loss: Option<String>,
}

pub(super) fn read_both(outputs: &[SavedOutput; 2], columns: &Columns, options: &Options) -> Result<BothRead, Error> {
    let bytes_read = options.progress.start(outputs[0].size() + outputs[1].size());
    let read = |side: usize| read_one(&outputs[side], side, columns, bytes_read.clone(), options);
    let (first, second) = rayon::join(|| read(0), || read(1));
    let (first, second) = (first?, second?);
    Ok(BothRead {
        counts: [first.count, second.count],
        width: first.width.max(second.width),
        losses: first.loss.into_iter().chain(second.loss).collect(),
        buckets: [first.buckets, second.buckets],
    })
}

fn read_one(
    output: &SavedOutput,
    side: usize,
    columns: &Columns,
    bytes_read: Arc<AtomicU64>,
    options: &Options,
) -> Result<OneRead, Error> {
    // The other output and the next sieve need their shares.
    let mut read = OneRead { buckets: Buckets::new(options.memory / 3), count: 0, width: 0, loss: None };
    let mut rows = output.rows(bytes_read);
    let (mut row, mut bytes) = (Vec::new(), Vec::new());
    while rows.read(&mut row)? {
        options.require_not_cancelled()?;
        read.count += 1;
        read.width = read.width.max(row.len());
        columns.line_up(side, &mut row);
        bytes.clear();
        encode_cells(&row, &mut bytes);
        let count = if side == 0 { 1 } else { -1 };
        read.buckets.push(FxBuildHasher.hash_one(&bytes[..]), CountedRow { count, bytes: &bytes })?;
    }
    Ok(OneRead { loss: rows.loss, ..read })
}
