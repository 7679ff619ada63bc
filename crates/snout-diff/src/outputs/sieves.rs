//! Pairs off rows, a bucket at a time and on all cores.

use parking_lot::Mutex;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use snout_data::Value;
use snout_exec::{decode_cells, encode_cells};
use snout_fixture::{RowMatcher, RowPair};

use super::buckets::{BUCKET_COUNT, Buckets, CountedRow};
use super::cells::RoundingHash;
use super::columns::Columns;
use super::likely_keys::ValueSamples;
use super::{Error, Options, Tally};

/// Among the sorted rows of one key, a row looks at this many for a partner.
const MOST_CANDIDATES: usize = 500;

/// Up to this many rows are left to the comparison of a test, which tries every pair.
const FEW_ROWS: u64 = 200;

/// That comparison also finds the equal rows that a hash has rounded apart, among up to this many.
const MOST_ROWS_IN_MEMORY: u64 = 500_000;

pub(super) struct Sieves<'a> {
    columns: &'a Columns,
    matcher: RowMatcher,
    options: &'a Options,
}

/// Rows of the first output and of the second. Each has the number of its copies that have no partner yet.
type Unpaired = [Vec<(Vec<Value>, u64)>; 2];

/// The parsed rows that a sieve has handed on.
struct Remainder {
    buckets: Buckets,
    key: Key,
    /// The rows of each output, with their copies.
    rows: [u64; 2],
}

#[derive(Clone)]
enum Key {
    WholeRow,
    /// Rows with the same values in these columns are a changed pair if at most half of their cells differ.
    Guessed(Vec<usize>),
    /// Rows with the same values in these columns are always a pair.
    Given(Vec<usize>),
}

impl<'a> Sieves<'a> {
    pub(super) fn new(columns: &'a Columns, matcher: RowMatcher, options: &'a Options) -> Sieves<'a> {
        Sieves { columns, matcher, options }
    }

    pub(super) fn sift(&self, as_read: [Buckets; 2]) -> Result<Tally, Error> {
        let mut tally = Tally::default();
        let mut left =
            self.sieve(Key::WholeRow, &mut tally, |bucket, tally| self.without_identical(&as_read, bucket, tally))?;
        drop(as_read);
        let is_few = |left: &Remainder| left.rows.contains(&0) || left.rows[0].max(left.rows[1]) <= FEW_ROWS;
        if !is_few(&left) {
            left = self.pair_off(&left, Key::WholeRow, &mut tally)?;
        }
        let keys = match &self.columns.key[..] {
            [] if is_few(&left) => Vec::new(),
            [] => self.samples(&left)?.likely_keys().into_iter().map(Key::Guessed).collect(),
            given => vec![Key::Given(given.to_vec())],
        };
        for key in keys {
            left = self.sieve(key, &mut tally, |bucket, _| rows_of(&left, bucket))?;
            left = self.pair_off(&left, Key::WholeRow, &mut tally)?;
            if is_few(&left) {
                break;
            }
        }
        self.settle(&left, &mut tally)?;
        Ok(tally)
    }

    /// Spreads the rows that `work` leaves of each bucket over new buckets, by the next key.
    fn sieve(
        &self,
        key: Key,
        tally: &mut Tally,
        work: impl Fn(usize, &mut Tally) -> Result<Unpaired, Error> + Sync,
    ) -> Result<Remainder, Error> {
        let next = Remainder { buckets: Buckets::new(self.options.memory / 3), key: key.clone(), rows: [0, 0] };
        let shared = Mutex::new((next, tally));
        (0..BUCKET_COUNT).into_par_iter().try_for_each(|bucket| {
            self.options.require_not_cancelled()?;
            let mut own_tally = Tally::default();
            let (mut bytes, mut encoded) = (Vec::new(), Vec::new());
            for (side, rows) in work(bucket, &mut own_tally)?.into_iter().enumerate() {
                for (row, copies) in rows {
                    let start = bytes.len();
                    encode_cells(&row, &mut bytes);
                    encoded.push((self.hash(&row, &key), side, copies, start..bytes.len()));
                }
            }
            let (next, tally) = &mut *shared.lock();
            tally.merge(own_tally);
            for (hash, side, copies, range) in encoded {
                next.rows[side] += copies;
                let count = if side == 0 { copies as i64 } else { -(copies as i64) };
                next.buckets.push(hash, CountedRow { count, bytes: &bytes[range] })?;
            }
            Ok::<_, Error>(())
        })?;
        Ok(shared.into_inner().0)
    }

    fn hash(&self, row: &[Value], key: &Key) -> u64 {
        match key {
            Key::WholeRow => RoundingHash { tolerance: self.options.tolerance }.of_cells(row),
            Key::Guessed(columns) | Key::Given(columns) => {
                RoundingHash { tolerance: None }.of_cells(columns.iter().filter_map(|&column| row.get(column)))
            }
        }
    }

    fn without_identical(&self, as_read: &[Buckets; 2], bucket: usize, tally: &mut Tally) -> Result<Unpaired, Error> {
        let mut balances = FxHashMap::<Box<[u8]>, i64>::default();
        for buckets in as_read {
            buckets.visit(bucket, |row| match balances.get_mut(row.bytes) {
                Some(balance) => {
                    tally.equal += u64::from(balance.signum() == -row.count);
                    *balance += row.count;
                }
                None => _ = balances.insert(row.bytes.into(), row.count),
            })?;
        }
        let mut unpaired = Unpaired::default();
        for (bytes, balance) in balances.into_iter().filter(|(_, balance)| *balance != 0) {
            let mut row = decode_cells(&bytes);
            self.columns.parse(&mut row);
            unpaired[usize::from(balance < 0)].push((row, balance.unsigned_abs()));
        }
        Ok(unpaired)
    }

    /// Pairs rows that have the same key, and spreads the rest by the next key.
    fn pair_off(&self, left: &Remainder, next_key: Key, tally: &mut Tally) -> Result<Remainder, Error> {
        self.sieve(next_key, tally, |bucket, tally| {
            let mut groups = FxHashMap::<u64, Unpaired>::default();
            for (side, rows) in rows_of(left, bucket)?.into_iter().enumerate() {
                for (row, copies) in rows {
                    groups.entry(self.hash(&row, &left.key)).or_default()[side].push((row, copies));
                }
            }
            let mut unpaired = Unpaired::default();
            for mut group in groups.into_values() {
                group.iter_mut().for_each(|rows| rows.sort_unstable());
                self.pair_within(&mut group, &Key::WholeRow, tally);
                if !matches!(left.key, Key::WholeRow) {
                    self.pair_within(&mut group, &left.key, tally);
                }
                for (side, rows) in group.into_iter().enumerate() {
                    unpaired[side].extend(rows.into_iter().filter(|(_, copies)| *copies > 0));
                }
            }
            Ok(unpaired)
        })
    }

    /// Gives each row of the first output its closest partner. Both lists are sorted, so partners are near the front.
    fn pair_within(&self, [first, second]: &mut Unpaired, key: &Key, tally: &mut Tally) {
        let mut front = 0;
        for (row, copies) in first {
            while *copies > 0 {
                front += second[front..].iter().take_while(|(_, copies)| *copies == 0).count();
                let Some((distance, index)) = self.closest(row, &second[front..], key) else { break };
                let (partner, partner_copies) = &mut second[front + index];
                let paired = u64::min(*copies, *partner_copies);
                *copies -= paired;
                *partner_copies -= paired;
                if distance == 0 {
                    tally.equal += paired;
                } else {
                    tally.add_changed(row, partner, paired, self.matcher);
                }
            }
            // Rows that have been passed over must not hide the later ones for good.
            while second.get(front + MOST_CANDIDATES / 2).is_some_and(|(other, _)| other < row) {
                front += 1;
            }
        }
    }

    /// The number of cells in which the closest candidate differs, and its index.
    fn closest(&self, row: &[Value], candidates: &[(Vec<Value>, u64)], key: &Key) -> Option<(usize, usize)> {
        let mut best: Option<(usize, usize)> = None;
        for (index, (other, copies)) in candidates.iter().take(MOST_CANDIDATES).enumerate() {
            if *copies == 0 {
                continue;
            }
            let differing = || self.matcher.differing_columns(row, other);
            let distance = match key {
                Key::WholeRow if differing().next().is_none() => return Some((0, index)),
                Key::Guessed(_) if differing().count() * 2 <= row.len().max(other.len()) => differing().count(),
                Key::Given(columns) if !differing().any(|column| columns.contains(&column)) => differing().count(),
                _ => continue,
            };
            if best.is_none_or(|(least, _)| distance < least) {
                best = Some((distance, index));
            }
        }
        best
    }

    fn samples(&self, left: &Remainder) -> Result<ValueSamples, Error> {
        let add_bucket = |mut samples: ValueSamples, bucket| {
            left.buckets.visit(bucket, |row| samples.add(usize::from(row.count < 0), &decode_cells(row.bytes)))?;
            Ok(samples)
        };
        let parts = (0..BUCKET_COUNT).into_par_iter().try_fold(ValueSamples::default, add_bucket);
        parts.try_reduce(ValueSamples::default, |mut all, part| {
            all.merge(part);
            Ok(all)
        })
    }

    /// Counts what the sieves have left.
    fn settle(&self, left: &Remainder, tally: &mut Tally) -> Result<(), Error> {
        let is_compared = !left.rows.contains(&0) && left.rows[0] + left.rows[1] <= MOST_ROWS_IN_MEMORY;
        let mut held: [Vec<Vec<Value>>; 2] = Default::default();
        for bucket in 0..BUCKET_COUNT {
            for (side, rows) in rows_of(left, bucket)?.into_iter().enumerate() {
                for (row, copies) in rows {
                    if is_compared {
                        held[side].extend(std::iter::repeat_n(row, copies as usize));
                    } else {
                        tally.add_unpaired(side, row, copies);
                    }
                }
            }
        }
        held.iter_mut().for_each(|rows| rows.sort_unstable());
        for pair in self.matcher.pair(&held[0], &held[1]) {
            match pair {
                RowPair::Same => tally.equal += 1,
                RowPair::Changed(first, second) if self.columns.key.is_empty() => {
                    tally.add_changed(&first, &second, 1, self.matcher);
                }
                RowPair::Changed(first, second) => {
                    tally.add_unpaired(0, first, 1);
                    tally.add_unpaired(1, second, 1);
                }
                RowPair::OnlyFirst(row) => tally.add_unpaired(0, row, 1),
                RowPair::OnlySecond(row) => tally.add_unpaired(1, row, 1),
            }
        }
        Ok(())
    }
}

fn rows_of(left: &Remainder, bucket: usize) -> Result<Unpaired, Error> {
    let mut rows = Unpaired::default();
    left.buckets.visit(bucket, |row| {
        rows[usize::from(row.count < 0)].push((decode_cells(row.bytes), row.count.unsigned_abs()));
    })?;
    Ok(rows)
}
