//! Guesses which columns identify a row, from the rows that have no equal partner.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use snout_data::Value;

use super::cells::RoundingHash;

/// The least hashes of a column's values are an even sample of them, and the same sample in both outputs.
const SAMPLED_VALUES: usize = 128;
const MOST_SINGLE_KEYS: usize = 3;

/// A key is of no use if more rows than this share each of its values.
const MOST_ROWS_PER_VALUE: f64 = 500.0;

#[derive(Default)]
pub(super) struct ValueSamples {
    columns: Vec<ColumnSample>,
    /// The distinct rows of each output.
    pub(super) rows: [u64; 2],
}

#[derive(Clone, Default)]
struct ColumnSample {
    least_hashes: [BTreeSet<u64>; 2],
    /// Equal numbers with a fraction may be rounded apart, so they make no key.
    has_fractions: bool,
}

impl ColumnSample {
    fn add(&mut self, side: usize, hash: u64) {
        let least = &mut self.least_hashes[side];
        if least.len() < SAMPLED_VALUES {
            least.insert(hash);
        } else if least.last() > Some(&hash) && least.insert(hash) {
            least.pop_last();
        }
    }

    /// The share of its values that both outputs have, and an estimate of the number of those values.
    fn overlap(&self) -> (f64, f64) {
        let [first, second] = &self.least_hashes;
        let sample: Vec<u64> = first.union(second).copied().take(SAMPLED_VALUES).collect();
        let Some(&greatest) = sample.last() else { return (0.0, 0.0) };
        let shared = sample.iter().filter(|hash| first.contains(hash) && second.contains(hash)).count() as f64;
        let sampled_share = if sample.len() < SAMPLED_VALUES { 1.0 } else { greatest as f64 / u64::MAX as f64 };
        (shared / sample.len() as f64, shared / sampled_share)
    }
}

impl ValueSamples {
    pub(super) fn add(&mut self, side: usize, row: &[Value]) {
        self.rows[side] += 1;
        if self.columns.len() < row.len() {
            self.columns.resize(row.len(), ColumnSample::default());
        }
        for (column, cell) in self.columns.iter_mut().zip(row) {
            column.has_fractions |= match cell {
                Value::Float(number) => number.fract() != 0.0,
                Value::Double(number) => number.fract() != 0.0,
                _ => false,
            };
            // The fast hash is not even enough to sample by.
            let hash = RoundingHash { tolerance: None }.of(cell);
            column.add(side, BuildHasherDefault::<DefaultHasher>::default().hash_one(hash));
        }
    }

    pub(super) fn merge(&mut self, other: ValueSamples) {
        if self.columns.len() < other.columns.len() {
            self.columns.resize(other.columns.len(), ColumnSample::default());
        }
        for (column, sample) in self.columns.iter_mut().zip(other.columns) {
            column.has_fractions |= sample.has_fractions;
            for (side, hashes) in sample.least_hashes.into_iter().enumerate() {
                for hash in hashes {
                    column.add(side, hash);
                }
            }
        }
        self.rows = [0, 1].map(|side| self.rows[side] + other.rows[side]);
    }

    /// The keys to try in turn: all the columns on whose values the outputs agree, and then the best single columns.
    pub(super) fn likely_keys(&self) -> Vec<Vec<usize>> {
        let enough_values = self.rows[0].min(self.rows[1]) as f64 / MOST_ROWS_PER_VALUE;
        let (mut agreeing, mut combinations, mut singles) = (Vec::new(), 1.0, Vec::new());
        for (index, column) in self.columns.iter().enumerate().filter(|(_, column)| !column.has_fractions) {
            let (share, values) = column.overlap();
            if share >= 0.5 {
                agreeing.push(index);
                combinations *= values;
            }
            if values > enough_values {
                singles.push((values, index));
            }
        }
        singles.sort_by(|one, other| other.0.total_cmp(&one.0));
        let mut keys = Vec::new();
        if agreeing.len() > 1 && combinations > enough_values {
            keys.push(agreeing);
        }
        keys.extend(singles.into_iter().take(MOST_SINGLE_KEYS).map(|(_, index)| vec![index]));
        keys
    }
}
