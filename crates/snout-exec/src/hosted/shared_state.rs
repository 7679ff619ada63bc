//! Pig takes one row through all of a task's functions before the next, which shows where they share variables.
//!
//! A call for each row is many times slower than a call for each batch, so it goes on past a trial only if a variable
//! has changed meanwhile. See the conformance case java-contracts/functions-that-share-a-counter.

use std::sync::Arc;

use parking_lot::Mutex;

use super::HostedCall;
use crate::task::{Rows, Task, TaskSource};

const TRIAL_ROWS: usize = 1000;

struct Pace {
    calls: Vec<Arc<HostedCall>>,
    rows_seen: usize,
    is_row_by_row: bool,
}

impl Pace {
    fn takes_one_row(&mut self) -> bool {
        if self.rows_seen == TRIAL_ROWS {
            self.is_row_by_row = self.calls.iter().any(|call| call.has_changed_variables());
        }
        self.rows_seen += 1;
        self.is_row_by_row
    }
}

/// Cuts batches into single rows, as far as the calls that they are about to reach may need it.
pub(crate) fn in_pigs_order<'r>(source: TaskSource<'r>, mut calls: Vec<Arc<HostedCall>>) -> TaskSource<'r> {
    calls.retain(|call| call.facts().may_share_variables);
    if calls.len() < 2 {
        return source;
    }
    let pace = Arc::new(Mutex::new(Pace { calls, rows_seen: 0, is_row_by_row: true }));
    Box::new(source.map(move |task| -> Task<'r> {
        let pace = pace.clone();
        Box::new(move |notes| Ok(Box::new(task(notes)?.flat_map(move |rows| cut(rows, pace.clone())))))
    }))
}

fn cut(rows: Rows, pace: Arc<Mutex<Pace>>) -> impl Iterator<Item = Rows> {
    let (mut start, len) = (0, rows.batch.len() as u32);
    std::iter::from_fn(move || {
        if start == len {
            return None;
        }
        let end = if pace.lock().takes_one_row() { start + 1 } else { len };
        let taken: Vec<u32> = (start..end).collect();
        start = end;
        Some(rows.derive(rows.batch.take(&taken), &taken))
    })
}
