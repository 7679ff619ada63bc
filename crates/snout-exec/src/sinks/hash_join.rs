//! A join that keeps all its inputs but one in memory, and streams that one past them.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use snout_data::batch::{Bags, Batch, BatchBuilder};

use crate::context::Context;
use crate::encoding::{Keys, decode_row};
use crate::fault::Result;
use crate::graph::Shuffle;
use crate::key_table::{KeyTable, MISSING, Probes};
use crate::memory::Reservation;
use crate::product::Factor;
use crate::sort::Records;
use crate::statistics::{KeyCensus, ProbeCounts};
use crate::task::{Batches, Rows};

pub(crate) struct JoinTable<'r> {
    shuffle: &'r Shuffle,
    streamed: usize,
    keys: KeyTable,
    /// For each input, a bag for each key.
    bags: Vec<Bags>,
    counts: Option<Box<ProbeCounts<'r>>>,
    _reservation: Reservation<'r>,
}

impl<'r> JoinTable<'r> {
    pub(super) fn new(
        shuffle: &'r Shuffle,
        streamed: usize,
        chunks: &[Records],
        census: Option<Arc<KeyCensus>>,
        context: &'r Context<'r>,
    ) -> JoinTable<'r> {
        let mut table = KeyTable::new();
        let mut inputs: Vec<Vec<(u32, &[u8])>> = vec![Vec::new(); shuffle.sides.len()];
        for chunk in chunks {
            let probes = Probes::new(chunk.keys());
            let numbers = table.number_each(&probes, &probes.all_rows(), |_| true);
            for (key, (record, _)) in numbers.into_iter().zip(chunk.iter(0)) {
                inputs[usize::from(record.payload()[0])].push((key, &record.payload()[1..]));
            }
        }
        let mut key_cells = FxHashMap::default();
        let bags = inputs.into_iter().map(|records| bag_for_each_key(records, table.len(), &mut key_cells)).collect();
        let counts = census
            .map(|census| Box::new(ProbeCounts::new(census, streamed, shuffle.key_form(), &table, key_cells, context)));
        let mut reservation = context.memory.reserve();
        reservation.set(table.byte_len() / 2 + 2 * chunks.iter().map(Records::byte_len).sum::<usize>());
        JoinTable { shuffle, streamed, keys: table, bags, counts, _reservation: reservation }
    }

    pub(crate) fn join(&self, key_cells: &Batch, rows: Rows) -> Result<Batches> {
        let probes = Probes::new(Keys::new(key_cells, self.shuffle.key_form(), self.streamed));
        let found = self.keys.find_each(&probes, &probes.all_rows());
        if let Some(counts) = &self.counts {
            counts.add(key_cells, &probes, &found)?;
        }
        let mut factors = Vec::new();
        for (input, (side, bags)) in self.shuffle.sides.iter().zip(&self.bags).enumerate() {
            if input == self.streamed {
                factors.push(Factor::one_each(rows.batch.clone()));
            } else {
                let ranges = found.iter().map(|&key| if key == MISSING { 0..0 } else { bags.range(key as usize) });
                factors.push(side.factor(&bags.rows, ranges));
            }
        }
        Ok(rows.expand(factors))
    }

    /// Says that all the rows have streamed past.
    pub(crate) fn finish(self) -> Result<()> {
        match self.counts {
            Some(counts) => counts.end(&self.keys, &self.bags),
            None => Ok(()),
        }
    }
}

/// Each record is the number of a key and an encoded row. The key's cells may follow, and go to `key_cells`.
fn bag_for_each_key(mut records: Vec<(u32, &[u8])>, key_count: usize, key_cells: &mut FxHashMap<u32, Vec<u8>>) -> Bags {
    records.sort_by_key(|&(key, _)| key);
    let mut offsets = Vec::with_capacity(key_count + 1);
    let mut rows = BatchBuilder::default();
    for (key, mut bytes) in records {
        offsets.resize(key as usize + 1, rows.len() as u32);
        decode_row(&mut bytes, &mut rows);
        if !bytes.is_empty() {
            key_cells.entry(key).or_insert_with(|| bytes.to_vec());
        }
    }
    offsets.resize(key_count + 1, rows.len() as u32);
    Bags { offsets: offsets.into(), rows: rows.finish() }
}
