//! Pig takes one row through all of a task's functions before the next, which shows where they share variables.
//!
//! A call for each row is many times slower than a call for each batch, so it lasts only where there is a sign of such
//! a variable. See the conformance case functions-that-share-a-counter.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use snout_udf::SharedState;

use super::HostedCall;
use crate::task::{Batches, Rows, Source, Task};

const ROWS_WITHOUT_A_SIGN: usize = 1000;

/// Cuts batches into single rows, as far as the calls that they are about to reach may need it.
pub(crate) fn in_pigs_order<'r>(source: Source<'r>, calls: &[&HostedCall]) -> Source<'r> {
    let mut states: Vec<SharedState> = calls.iter().map(|call| call.facts().shared_state).collect();
    states.retain(|state| *state != SharedState::Impossible);
    if states.len() < 2 {
        return source;
    }
    let single_rows = if states.contains(&SharedState::Evident) { usize::MAX } else { ROWS_WITHOUT_A_SIGN };
    let left = Arc::new(AtomicUsize::new(single_rows));
    Box::new(source.map(move |task| -> Task<'r> {
        let left = left.clone();
        Box::new(move |notes| Ok(Box::new(task(notes)?.flat_map(move |rows| cut(rows, &left)))))
    }))
}

fn cut(rows: Rows, left: &AtomicUsize) -> Batches {
    let singles = left.load(Ordering::Relaxed).min(rows.batch.len());
    if singles == 0 {
        return Box::new(std::iter::once(rows));
    }
    left.fetch_sub(singles, Ordering::Relaxed);
    let (singles, len) = (singles as u32, rows.batch.len() as u32);
    let ranges = (0..singles).map(|row| row..row + 1).chain((singles < len).then_some(singles..len));
    Box::new(ranges.map(move |range| {
        let taken: Vec<u32> = range.collect();
        rows.derive(rows.batch.take(&taken), &taken)
    }))
}
