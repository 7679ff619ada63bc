//! GROUP, JOIN, ORDER and RANK, which all sort the rows of their inputs by key.

use std::sync::Arc;

use parking_lot::Mutex;
use snout_data::Value;
use snout_data::batch::{Bags, Batch, BatchBuilder, Column};

use super::in_order::{Consumer, InOrder};
use super::{Delivery, JoinTable, Outcome, Sink, Turns, tasks};
use crate::context::Context;
use crate::encoding::{KeyEncoder, KeyForm, RowEncoder, decode_row};
use crate::fault::Result;
use crate::graph::{Need, Purpose, Shuffle, Side};
use crate::product::Factor;
use crate::sort::{Piece, Records, Sorter, Ties};
use crate::task::{Batches, Rows};

/// How much more room rows take in a join's table than as records.
const TABLE_GROWTH: usize = 5;

/// A sort with a limit drops rows once it holds this many more than twice the limit.
const SPARE_ROWS: usize = 1024;

pub(crate) struct Shuffler<'r> {
    context: &'r Context<'r>,
    shuffle: &'r Shuffle,
    held: InOrder<Held<'r>>,
    cutoff: Cutoff,
}

/// In a sort with a limit, a key past which no row can be among the first.
type Cutoff = Arc<Mutex<Option<Vec<u8>>>>;

struct Held<'r> {
    sorter: Sorter<'r>,
    limit: Option<usize>,
    cutoff: Cutoff,
}

impl Shuffle {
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
    pub(crate) fn new(shuffle: &'r Shuffle, context: &'r Context<'r>) -> Shuffler<'r> {
        let numbers_rows = matches!(shuffle.purpose, Purpose::Rank { .. }) && shuffle.sides[0].keys.is_empty();
        let sorter = Sorter::new(context, if numbers_rows { Ties::FirstFirst } else { Ties::LastFirst });
        let limit = if let Purpose::Order { limit } = shuffle.purpose { limit } else { None };
        let cutoff = Cutoff::default();
        let held = InOrder::new(Held { sorter, limit, cutoff: cutoff.clone() }, context.threads());
        Shuffler { context, shuffle, held, cutoff }
    }
}

impl Consumer for Held<'_> {
    type Item = Records;

    fn consume(&mut self, records: Records) -> Result<()> {
        self.sorter.add(records)?;
        if let Some(limit) = self.limit.filter(|&limit| self.sorter.held() / 2 > limit.saturating_add(SPARE_ROWS)) {
            *self.cutoff.lock() = self.sorter.keep_first(limit);
        }
        Ok(())
    }
}

impl<'r> Sink<'r> for Shuffler<'r> {
    /// A payload is the input's number, the row, and in a GROUP the key's cells.
    fn push(&self, Delivery { turn, input, keys, rows }: Delivery) -> Result<()> {
        let sides = &self.shuffle.sides;
        let needs_partner = sides.iter().enumerate().any(|(other, side)| other != input && side.required);
        let key_encoder = KeyEncoder::new(&keys, self.shuffle.key_form(), input);
        let row_encoder = RowEncoder::new(&rows, &sides[input].stored);
        let key_cells =
            (self.shuffle.purpose == Purpose::Group { gives_key: true }).then(|| RowEncoder::new(&keys, &Need::All));
        let cutoff = self.cutoff.lock().clone();
        let mut records = Records::for_rows(rows.len());
        for row in 0..rows.len() {
            let write_key = |out: &mut Vec<u8>, start: usize| {
                let matches_nothing = key_encoder.write(row, out);
                !(matches_nothing && needs_partner) && cutoff.as_ref().is_none_or(|cutoff| out[start..] <= cutoff[..])
            };
            records.push(write_key, |out| {
                out.push(input as u8);
                row_encoder.write(row, out);
                key_cells.iter().for_each(|cells| cells.write(row, out));
            })?;
        }
        self.held.push(turn, records.trimmed())
    }

    fn turns(&self) -> Vec<&dyn Turns> {
        vec![&self.held]
    }

    fn take_table(&mut self) -> Option<JoinTable<'r>> {
        let Purpose::Join { streamed: Some(streamed) } = self.shuffle.purpose else { return None };
        let chunks = self.held.consumer().sorter.take_unsorted(TABLE_GROWTH)?;
        Some(JoinTable::new(self.shuffle, streamed, &chunks, self.context))
    }

    fn finish(self: Box<Self>) -> Result<Outcome<'r>> {
        let (shuffle, sorter) = (self.shuffle, self.held.into_consumer().sorter);
        Ok(match shuffle.purpose {
            Purpose::Group { gives_key } => tasks(sorter.finish(true)?, move |piece| {
                move || Ok(Rows::one(Groups::new(&piece, &shuffle.sides, gives_key).into_rows(&shuffle.sides)))
            }),
            Purpose::Join { .. } => tasks(sorter.finish(true)?, move |piece| {
                move || Ok(Groups::new(&piece, &shuffle.sides, false).join(&shuffle.sides))
            }),
            Purpose::Order { .. } => tasks(sorter.finish(false)?, |piece| move || Ok(Rows::one(rows(&piece)))),
            Purpose::Rank { dense } => {
                let (ties, mut seen, mut rank) = (!shuffle.sides[0].keys.is_empty(), 0, 0);
                tasks(sorter.finish(false)?, move |piece| {
                    let ranks = piece.group_starts().map(|starts_group| {
                        seen += 1;
                        if starts_group || !ties {
                            rank = if dense { rank + 1 } else { seen };
                        }
                        Value::Long(rank)
                    });
                    let ranks: Column = ranks.collect();
                    move || {
                        let rows = rows(&piece);
                        Ok(Rows::one(Batch::beside(rows.len(), vec![Batch::new(rows.len(), vec![ranks]), rows])))
                    }
                })
            }
        })
    }
}

/// The rows of a piece whose payloads start with one byte of something else.
pub(super) fn rows(piece: &Piece) -> Batch {
    let mut rows = BatchBuilder::default();
    piece.payloads().for_each(|payload| decode_row(&mut &payload[1..], &mut rows));
    rows.finish()
}

/// The keys of a piece, and a bag of each input for each.
struct Groups {
    keys: Batch,
    bags: Vec<Bags>,
}

impl Groups {
    fn new(piece: &Piece, sides: &[Side], with_keys: bool) -> Groups {
        let mut keys = BatchBuilder::default();
        let mut inputs: Vec<(Vec<u32>, BatchBuilder)> = sides.iter().map(|_| Default::default()).collect();
        let mark = |inputs: &mut [(Vec<u32>, BatchBuilder)]| {
            inputs.iter_mut().for_each(|(offsets, rows)| offsets.push(rows.len() as u32));
        };
        for (payload, starts_group) in piece.payloads().zip(piece.group_starts()) {
            if starts_group {
                mark(&mut inputs);
            }
            let mut bytes = &payload[1..];
            decode_row(&mut bytes, &mut inputs[usize::from(payload[0])].1);
            match (starts_group, with_keys) {
                (true, true) => decode_row(&mut bytes, &mut keys),
                (true, false) => keys.end_row(0),
                (false, _) => {}
            }
        }
        mark(&mut inputs);
        let bags = inputs.into_iter().map(|(offsets, rows)| Bags { offsets: offsets.into(), rows: rows.finish() });
        Groups { keys: keys.finish(), bags: bags.collect() }
    }

    fn into_rows(self, sides: &[Side]) -> Batch {
        let len = self.keys.len();
        let has_required = |&key: &u32| {
            sides.iter().zip(&self.bags).all(|(side, bags)| !side.required || !bags.range(key as usize).is_empty())
        };
        let kept: Vec<u32> = (0..len as u32).filter(has_required).collect();
        let key = if sides[0].keys.len() == 1 { self.keys.column(0) } else { Column::Tuples(Arc::new(self.keys)) };
        Batch::new(len, [key].into_iter().chain(self.bags.into_iter().map(Column::from)).collect()).take(&kept)
    }

    fn join(self, sides: &[Side]) -> Batches {
        let factors = sides.iter().zip(&self.bags).map(|(side, bags)| side.factor(&bags.rows, bags.ranges()));
        Rows { batch: self.keys, lines: None }.expand(factors.collect())
    }
}

impl Side {
    /// This input's part in a join, given the rows that each key has in it.
    pub(super) fn factor(&self, rows: &Batch, ranges: impl Iterator<Item = std::ops::Range<u32>>) -> Factor {
        let ranges = ranges.map(|range| if range.is_empty() && !self.required { Factor::NULLS } else { range });
        Factor { rows: rows.clone(), ranges: Some(ranges.collect()), padding: self.padding }
    }
}
