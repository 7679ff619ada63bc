//! GROUP, JOIN, ORDER and RANK, which all sort the rows of their inputs by key.

use std::iter::{empty, once};
use std::sync::Arc;

use parking_lot::Mutex;
use snout_data::batch::{Batch, BatchBuilder, Column, NumberKind, Numbers};

use super::ascending::Stretch;
use super::groups::Groups;
use super::in_order::{Consumer, InOrder};
use super::leaders::Leaders;
use super::{Delivery, JoinTable, Outcome, Sink, Turns, large_key, tasks, tasks_by_key};
use crate::context::Context;
use crate::encoding::{KeyEncoder, KeyForm, Keys, RowEncoder, are_reversible, decode_row};
use crate::fault::Result;
use crate::graph::{Need, Purpose, Shuffle};
use crate::key_table::Probes;
use crate::pig_bugs::MergeJoinEnd;
use crate::sort::{Piece, Records, Sorted, Sorter, Ties};
use crate::statistics::{KeyCensus, LargeKeyCount};
use crate::task::{Batches, Rows, Task, TaskSource};

/// How much more room rows take in a join's table than as records.
const TABLE_GROWTH: usize = 5;

/// A sort with a limit drops rows once it holds this many more than twice the limit.
const SPARE_ROWS: usize = 1024;

pub(crate) struct Shuffler<'r> {
    context: &'r Context<'r>,
    shuffle: &'r Shuffle,
    held: InOrder<HeldRecords<'r>>,
    cutoff: Cutoff,
    /// In a merge join, the check that both inputs are sorted.
    ascending: Option<InOrder<[Option<Stretch>; 2]>>,
    merge_end: Option<MergeJoinEnd>,
    census: Option<Arc<KeyCensus>>,
    /// Those that no thread is using.
    idle_leaders: Mutex<Vec<Leaders<'r>>>,
}

/// In a sort with a limit, a key past which no row can be among the first.
type Cutoff = Arc<Mutex<Option<Vec<u8>>>>;

struct HeldRecords<'r> {
    sorter: Sorter<'r>,
    limit: Option<usize>,
    cutoff: Cutoff,
}

impl Shuffle {
    pub(super) fn gives_key(&self) -> bool {
        self.purpose == Purpose::Group { gives_key: true }
    }

    pub(super) fn key_form(&self) -> KeyForm<'_> {
        KeyForm {
            descending: &self.descending,
            nulls_last: matches!(self.purpose, Purpose::Group { .. } | Purpose::Join { .. }),
            by_utf8: self.sides[0].keys.len() == 1,
            with_width: false,
            nulls_apart: self.sides.len() > 1,
        }
    }
}

impl<'r> Shuffler<'r> {
    pub(crate) fn new(
        shuffle: &'r Shuffle,
        merge_end: Option<MergeJoinEnd>,
        census: Option<Arc<KeyCensus>>,
        context: &'r Context<'r>,
    ) -> Shuffler<'r> {
        let numbers_rows = matches!(shuffle.purpose, Purpose::Rank { .. }) && shuffle.sides[0].keys.is_empty();
        let sorter = Sorter::new(context, if numbers_rows { Ties::FirstFirst } else { Ties::LastFirst });
        let limit = if let Purpose::Order { limit } = shuffle.purpose { limit } else { None };
        let cutoff = Cutoff::default();
        let held = InOrder::new(HeldRecords { sorter, limit, cutoff: cutoff.clone() }, context.threads());
        let ascending = shuffle.needs_sorted_inputs.then(|| InOrder::new([None, None], context.threads()));
        Shuffler { context, shuffle, held, cutoff, ascending, merge_end, census, idle_leaders: Mutex::default() }
    }

    /// The rows of a GROUP that may be read, or `None` if they all may.
    fn contenders(&self, keys: &Batch, rows: &Batch) -> Option<Vec<u32>> {
        let wanted = self.shuffle.first_rows.as_ref()?;
        let mut leaders = self.idle_leaders.lock().pop().unwrap_or_else(|| Leaders::new(wanted));
        let probes = || Probes::new(Keys::new(keys, self.shuffle.key_form(), 0));
        let kept = leaders.is_worthwhile().then(|| leaders.contenders(&probes(), rows));
        self.idle_leaders.lock().push(leaders);
        kept
    }
}

impl Consumer for HeldRecords<'_> {
    type Item = Records;

    fn consume(&mut self, records: Records) -> Result<()> {
        self.sorter.add(records)?;
        if let Some(limit) = self.limit
            && self.sorter.held() / 2 > limit.saturating_add(SPARE_ROWS)
        {
            *self.cutoff.lock() = self.sorter.keep_first(limit);
        }
        Ok(())
    }
}

impl<'r> Sink<'r> for Shuffler<'r> {
    /// A payload is the input's number, the row, and the key's cells if they are needed and the key does not tell them.
    fn push(&self, Delivery { turn, input, file, keys, rows }: Delivery) -> Result<()> {
        if let Some(ascending) = &self.ascending
            && let Some(stretch) = Stretch::of(&keys, input, file)?
        {
            ascending.push(turn, stretch)?;
        }
        let (keys, rows) = match self.contenders(&keys, &rows) {
            Some(kept) => (keys.take(&kept), rows.take(&kept)),
            None => (keys, rows),
        };
        let sides = &self.shuffle.sides;
        let needs_partner = sides.iter().enumerate().any(|(other, side)| other != input && side.required);
        let key_encoder = KeyEncoder::new(&keys, self.shuffle.key_form(), input);
        let row_encoder = RowEncoder::new(&rows, &sides[input].stored);
        let keeps_cells = (self.shuffle.gives_key() || self.census.is_some()) && !are_reversible(&keys);
        let key_cells = keeps_cells.then(|| RowEncoder::new(&keys, &Need::All));
        let cutoff = self.cutoff.lock().clone();
        let mut records = Records::for_rows(rows.len());
        let mut null_keys = 0;
        for row in 0..rows.len() {
            let write_key = |out: &mut Vec<u8>, start: usize| {
                let matches_nothing = key_encoder.write(row, out);
                null_keys += u64::from(matches_nothing);
                !(matches_nothing && needs_partner) && cutoff.as_ref().is_none_or(|cutoff| out[start..] <= cutoff[..])
            };
            records.push(write_key, |out| {
                out.push(input as u8);
                row_encoder.write(row, out);
                if let Some(cells) = &key_cells {
                    cells.write(row, out);
                }
            })?;
        }
        if let Some(census) = &self.census {
            census.add_null_keys(input, null_keys);
        }
        self.held.push(turn, records.trimmed())
    }

    fn turns(&self) -> Vec<&dyn Turns> {
        match &self.ascending {
            Some(ascending) => vec![ascending, &self.held],
            None => vec![&self.held],
        }
    }

    fn take_table(&mut self) -> Option<JoinTable<'r>> {
        let Purpose::Join { streamed: Some(streamed) } = self.shuffle.purpose else { return None };
        let chunks = self.held.consumer().sorter.take_unsorted(TABLE_GROWTH)?;
        Some(JoinTable::new(self.shuffle, streamed, &chunks, self.census.clone(), self.context))
    }

    fn finish(self: Box<Self>) -> Result<Outcome<'r>> {
        if let Some(census) = &self.census {
            census.add_dropped_rows(self.idle_leaders.lock().iter().flat_map(Leaders::dropped_rows));
        }
        let (shuffle, sorter) = (self.shuffle, self.held.into_consumer().sorter);
        Ok(match shuffle.purpose {
            Purpose::Group { .. } | Purpose::Join { .. } => {
                Outcome::Rows(keyed_tasks(sorter.finish(true)?, shuffle, self.merge_end, self.census, self.context))
            }
            Purpose::Order { .. } => tasks(sorter.finish(false)?, |piece| move || Ok(Rows::one(rows(&piece)))),
            Purpose::Rank { dense } => {
                let mut ranker = Ranker { dense, has_keys: !shuffle.sides[0].keys.is_empty(), rows_seen: 0, rank: 0 };
                tasks(sorter.finish(false)?, move |piece| {
                    let ranks = piece.group_starts().map(|starts_group| ranker.next(starts_group)).collect();
                    let ranks = Column::from(Numbers::without_nulls(NumberKind::Long, ranks));
                    move || {
                        let rows = rows(&piece);
                        Ok(Rows::one(Batch::beside(rows.len(), vec![Batch::new(rows.len(), vec![ranks]), rows])))
                    }
                })
            }
        })
    }
}

fn keyed_tasks<'r>(
    sorted: Sorted<'r>,
    shuffle: &'r Shuffle,
    merge_end: Option<MergeJoinEnd>,
    census: Option<Arc<KeyCensus>>,
    context: &'r Context<'r>,
) -> TaskSource<'r> {
    let census_of_large_keys = census.clone();
    let whole = move |piece: &Piece| Ok(whole_keys(piece, shuffle, census.as_deref()));
    let large = move |pieces: &mut dyn Iterator<Item = Result<Piece>>| {
        large_key(pieces, shuffle, census_of_large_keys.as_deref(), context)
    };
    let Some(merge_end) = merge_end else { return tasks_by_key(sorted, |_| (), whole, large) };
    let merge_end = Arc::new(Mutex::new(merge_end));
    let watching = merge_end.clone();
    let last: Task<'r> = Box::new(move |notes| {
        merge_end.lock().finish(notes);
        Ok(Box::new(empty()))
    });
    Box::new(tasks_by_key(sorted, move |piece| watching.lock().add(piece), whole, large).chain(once(last)))
}

fn whole_keys(piece: &Piece, shuffle: &Shuffle, census: Option<&KeyCensus>) -> Batches {
    let groups = Groups::new(piece, shuffle);
    if let Some(census) = census {
        census.add_piece(piece, &groups.bags);
    }
    groups.into_rows(shuffle, None)
}

fn large_key<'r>(
    pieces: &mut dyn Iterator<Item = Result<Piece>>,
    shuffle: &'r Shuffle,
    census: Option<&KeyCensus>,
    context: &'r Context<'r>,
) -> Result<TaskSource<'r>> {
    let Some(census) = census else { return large_key::tasks(pieces, shuffle, context) };
    let mut count = LargeKeyCount::new(census);
    let mut counted = pieces.inspect(|piece| {
        if let Ok(piece) = piece {
            count.add(piece);
        }
    });
    let tasks = large_key::tasks(&mut counted, shuffle, context)?;
    count.end();
    Ok(tasks)
}

/// Gives each row of a RANK its rank, in sorted order.
struct Ranker {
    dense: bool,
    /// Without keys no rows tie, and so they are simply numbered.
    has_keys: bool,
    rows_seen: i64,
    rank: i64,
}

impl Ranker {
    #[inline]
    fn next(&mut self, starts_group: bool) -> i64 {
        self.rows_seen += 1;
        if starts_group || !self.has_keys {
            self.rank = if self.dense { self.rank + 1 } else { self.rows_seen };
        }
        self.rank
    }
}

/// The rows of a piece whose payloads start with one byte of something else.
pub(super) fn rows(piece: &Piece) -> Batch {
    let mut rows = BatchBuilder::default();
    piece.each_record(|record, _| decode_row(&mut &record.payload()[1..], &mut rows));
    rows.finish()
}
