//! The rows of some keys, as the rows of a GROUP or of a JOIN.

use std::sync::Arc;

use snout_data::Value;
use snout_data::batch::{Bags, Batch, BatchBuilder, Column};

use crate::encoding::{KeyWidth, decode_key_cells, decode_row};
use crate::graph::{Purpose, Shuffle, Side};
use crate::product::Factor;
use crate::sort::Piece;
use crate::task::{Batches, Rows};

/// The keys of a piece, and a bag of each input for each.
pub(super) struct Groups {
    pub keys: Batch,
    pub bags: Vec<Bags>,
}

impl Groups {
    pub(super) fn new(piece: &Piece, shuffle: &Shuffle) -> Groups {
        let mut keys = BatchBuilder::default();
        let mut inputs: Vec<(Vec<u32>, BatchBuilder)> = shuffle.sides.iter().map(|_| Default::default()).collect();
        piece.each_record(|record, starts_group| {
            if starts_group {
                mark_bag_boundary(&mut inputs);
            }
            let (input, mut bytes) = (usize::from(record.payload()[0]), &record.payload()[1..]);
            decode_row(&mut bytes, &mut inputs[input].1);
            if starts_group {
                add_key(record.key(), bytes, shuffle, &mut keys);
            }
        });
        mark_bag_boundary(&mut inputs);
        let bags = inputs.into_iter().map(|(offsets, rows)| Bags { offsets: offsets.into(), rows: rows.finish() });
        Groups { keys: keys.finish(), bags: bags.collect() }
    }

    /// In a GROUP, the `totals` of a large key follow its bags.
    pub(super) fn into_rows(self, shuffle: &Shuffle, totals: Option<Value>) -> Batches {
        match shuffle.purpose {
            Purpose::Join { .. } => self.join(&shuffle.sides),
            _ => Rows::one(self.group(&shuffle.sides, totals)),
        }
    }

    fn group(self, sides: &[Side], totals: Option<Value>) -> Batch {
        let len = self.keys.len();
        let has_required = |&key: &u32| {
            sides.iter().zip(&self.bags).all(|(side, bags)| !side.required || !bags.range(key as usize).is_empty())
        };
        let kept: Vec<u32> = (0..len as u32).filter(has_required).collect();
        let key = if sides[0].keys.len() == 1 { self.keys.column(0) } else { Column::Tuples(Arc::new(self.keys)) };
        let mut columns = vec![key];
        columns.extend(self.bags.into_iter().map(Column::from));
        columns.extend(totals.map(Column::Constant));
        Batch::new(len, columns).take(&kept)
    }

    fn join(self, sides: &[Side]) -> Batches {
        let factors = sides.iter().zip(&self.bags).map(|(side, bags)| side.factor(&bags.rows, bags.ranges()));
        Rows::new(self.keys, None).expand(factors.collect())
    }
}

/// Ends the current bag of each input, which is given as its offsets and its rows.
#[inline]
fn mark_bag_boundary(inputs: &mut [(Vec<u32>, BatchBuilder)]) {
    for (offsets, rows) in inputs {
        offsets.push(rows.len() as u32);
    }
}

/// Adds a record's key, given what follows the row in its payload.
pub(super) fn add_key(key: &[u8], cells: &[u8], shuffle: &Shuffle, keys: &mut BatchBuilder) {
    if shuffle.gives_key() {
        decode_key_cells(key, cells, KeyWidth::Fixed(shuffle.sides[0].keys.len()), keys);
    } else {
        keys.end_row(0);
    }
}

impl Side {
    /// This input's part in a join, given the rows that each key has in it.
    pub(super) fn factor(&self, rows: &Batch, ranges: impl Iterator<Item = std::ops::Range<u32>>) -> Factor {
        let ranges = ranges.map(|range| if range.is_empty() && !self.required { Factor::NULLS } else { range });
        Factor { rows: rows.clone(), ranges: Some(ranges.collect()), padding: self.padding }
    }
}
