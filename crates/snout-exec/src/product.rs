//! Every combination of some rows with others, which is what FLATTEN, JOIN and CROSS all give.

use std::iter::repeat_n;
use std::ops::Range;

use snout_data::Value;
use snout_data::batch::{Bags, Batch};

use crate::fault::{Fault, Result};
use crate::memory::Memory;

/// A product may be far larger than its factors, so it is given out in batches of about this many rows.
const BATCH_ROWS: usize = 16 << 10;

/// One source of a product's columns.
pub(crate) struct Factor {
    pub rows: Batch,
    /// The rows that go with each parent, or `None` for one each, in order.
    pub ranges: Option<Vec<Range<u32>>>,
    /// The width of the row that [`Factor::NULLS`] stands for.
    pub padding: usize,
}

impl Factor {
    pub(crate) const NULLS: Range<u32> = u32::MAX - 1..u32::MAX;

    pub(crate) fn one_each(rows: Batch) -> Factor {
        Factor { rows, ranges: None, padding: 0 }
    }

    /// The same factor without ranges, if each has one row.
    pub(crate) fn simplified(self) -> Factor {
        match &self.ranges {
            Some(ranges) if !ranges.is_empty() && ranges.iter().all(|range| range.len() == 1) => {
                let rows: Vec<u32> = ranges.iter().map(|range| range.start).collect();
                Factor::one_each(self.rows.take_padded(&rows, self.padding))
            }
            _ => self,
        }
    }

    pub(crate) fn of_bags(bags: &Bags) -> Factor {
        Factor { rows: bags.rows.clone(), ranges: Some(bags.ranges().collect()), padding: 0 }
    }
}

/// For each parent in turn, one row of each factor end to end, in every way.
pub(crate) struct Product {
    factors: Vec<Factor>,
    parents: usize,
    parent: usize,
    /// The combinations of the current parent that have been given.
    given: usize,
    batch_rows: usize,
    first_varies_fastest: bool,
}

impl Product {
    pub(crate) fn new(parents: usize, factors: Vec<Factor>) -> Product {
        // Rows that are flattened once need no copy if they stay in one batch.
        let largest = factors.iter().map(|factor| factor.rows.len()).max().unwrap_or(0);
        let batch_rows = largest.clamp(BATCH_ROWS, 4 * BATCH_ROWS);
        Product { factors, parents, parent: 0, given: 0, batch_rows, first_varies_fastest: false }
    }

    /// A bag of each parent's combinations.
    pub(crate) fn into_bags(self, first_varies_fastest: bool, memory: &Memory) -> Result<Bags> {
        let tuples = (0..self.parents).map(|parent| self.combinations(parent)).fold(0, usize::saturating_add);
        let width: usize = self.factors.iter().map(|factor| 1 + factor.rows.columns().len()).sum();
        if u32::try_from(tuples).is_err() || !memory.could_hold(tuples.saturating_mul(width * size_of::<Value>())) {
            return Err(Fault::new(format!(
                "a nested block gives {tuples} tuples at once, which is too many for memory"
            )));
        }
        let mut offsets = vec![0u32];
        for parent in 0..self.parents {
            offsets.push(offsets[parent] + self.combinations(parent) as u32);
        }
        let mut whole = Product { batch_rows: usize::MAX, first_varies_fastest, ..self };
        Ok(Bags { offsets: offsets.into(), rows: whole.next().unwrap_or_default().0 })
    }

    fn combinations(&self, parent: usize) -> usize {
        let mut count = 1usize;
        for factor in &self.factors {
            if let Some(ranges) = &factor.ranges {
                count = count.saturating_mul(ranges[parent].len());
            }
        }
        count
    }

    /// Adds to `picked` the row that each factor gives to the `wanted` ones of the current parent's `total` combinations.
    fn pick(&self, total: usize, wanted: Range<usize>, picked: &mut [Vec<u32>]) {
        let mut slower = 1usize;
        for (factor, picked) in self.factors.iter().zip(picked) {
            let Some(ranges) = &factor.ranges else { continue };
            let (start, len) = (ranges[self.parent].start, ranges[self.parent].len());
            if len == total {
                picked.extend(start + wanted.start as u32..start + wanted.end as u32);
            } else {
                let stride = if self.first_varies_fastest { slower } else { (total / slower / len).max(1) };
                picked.extend(wanted.clone().map(|index| start + (index / stride % len) as u32));
            }
            slower = slower.saturating_mul(len);
        }
    }
}

impl Iterator for Product {
    /// Rows, and the parent of each.
    type Item = (Batch, Vec<u32>);

    fn next(&mut self) -> Option<Self::Item> {
        let mut parents = Vec::new();
        let mut picked = vec![Vec::new(); self.factors.len()];
        while self.parent < self.parents && parents.len() < self.batch_rows {
            let total = self.combinations(self.parent);
            let count = (total - self.given).min(self.batch_rows - parents.len());
            if count > 0 {
                self.pick(total, self.given..self.given + count, &mut picked);
                parents.extend(repeat_n(self.parent as u32, count));
            }
            self.given += count;
            if self.given == total {
                (self.parent, self.given) = (self.parent + 1, 0);
            }
        }
        if parents.is_empty() {
            return None;
        }
        let parts = self.factors.iter().zip(&picked).map(|(factor, picked)| match factor.ranges {
            Some(_) => factor.rows.take_padded(picked, factor.padding),
            None => factor.rows.take(&parents),
        });
        Some((Batch::beside(parents.len(), parts.collect()), parents))
    }
}
