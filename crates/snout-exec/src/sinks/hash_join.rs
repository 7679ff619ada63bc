//! A join that keeps all its inputs but one in memory, and streams that one past them.

use snout_data::batch::{Bags, Batch, BatchBuilder};

use crate::context::Context;
use crate::encoding::{Keys, decode_row};
use crate::graph::Shuffle;
use crate::key_table::{KeyTable, Probe};
use crate::memory::Reservation;
use crate::product::Factor;
use crate::sort::Records;
use crate::task::{Batches, Rows};

pub(crate) struct JoinTable<'r> {
    shuffle: &'r Shuffle,
    streamed: usize,
    keys: KeyTable,
    /// For each input, a bag for each key.
    bags: Vec<Bags>,
    _reservation: Reservation<'r>,
}

impl<'r> JoinTable<'r> {
    pub(super) fn new(
        shuffle: &'r Shuffle,
        streamed: usize,
        chunks: &[Records],
        context: &'r Context<'r>,
    ) -> JoinTable<'r> {
        let mut table = KeyTable::new();
        let mut inputs: Vec<Vec<(u32, &[u8])>> = vec![Vec::new(); shuffle.sides.len()];
        for chunk in chunks {
            let mut numbers = Vec::new();
            table.number_each(chunk, &mut numbers);
            for (key, (record, _)) in numbers.into_iter().zip(chunk.iter(0)) {
                inputs[usize::from(record.payload()[0])].push((key, &record.payload()[1..]));
            }
        }
        let bags = inputs.into_iter().map(|records| bag_for_each_key(records, table.len())).collect();
        let mut reservation = context.memory.reserve();
        reservation.set(table.byte_len() / 2 + 2 * chunks.iter().map(Records::byte_len).sum::<usize>());
        JoinTable { shuffle, streamed, keys: table, bags, _reservation: reservation }
    }

    pub(crate) fn join(&self, keys: &Batch, rows: Rows) -> Batches {
        let keys = Keys::new(keys, self.shuffle.key_form(), self.streamed);
        let probes: Vec<Probe> = (0..rows.batch.len()).map(|row| Probe::new(&keys, row)).collect();
        self.keys.warm(&probes);
        let found: Vec<Option<u32>> = probes.iter().map(|probe| self.keys.find(probe, &keys).ok()).collect();
        let mut factors = Vec::new();
        for (input, (side, bags)) in self.shuffle.sides.iter().zip(&self.bags).enumerate() {
            if input == self.streamed {
                factors.push(Factor::one_each(rows.batch.clone()));
            } else {
                let ranges = found.iter().map(|key| key.map_or(0..0, |key| bags.range(key as usize)));
                factors.push(side.factor(&bags.rows, ranges));
            }
        }
        rows.expand(factors)
    }
}

/// Each record is the number of a key and an encoded row.
fn bag_for_each_key(mut records: Vec<(u32, &[u8])>, key_count: usize) -> Bags {
    records.sort_by_key(|&(key, _)| key);
    let mut offsets = Vec::with_capacity(key_count + 1);
    let mut rows = BatchBuilder::default();
    for (key, mut bytes) in records {
        offsets.resize(key as usize + 1, rows.len() as u32);
        decode_row(&mut bytes, &mut rows);
    }
    offsets.resize(key_count + 1, rows.len() as u32);
    Bags { offsets: offsets.into(), rows: rows.finish() }
}
