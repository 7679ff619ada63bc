//! Pairs as many expected rows as it can with actual rows.
//!
//! With a tolerance, or rows that leave out columns, one row may fit several, so sorting or hashing alone will not do.

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};
use snout_data::Value;

use crate::values::{Row, Tolerance};

/// The comparisons that may be spent on rows which do not find a partner at once. Past them, such a row has none.
const PATIENCE: usize = 2_000_000;

/// For each expected row, the index of its actual row.
pub(crate) fn partners(expected: &[Row], actual: &[&[Value]], tolerance: Tolerance) -> Vec<Option<usize>> {
    let owners = vec![None; actual.len()];
    let mut search = Search { expected, actual, tolerance, owners, patience: PATIENCE };
    let width = expected.iter().map(Vec::len).max().unwrap_or(0);
    let mut lonely = search.pair_twins(width);

    // Rows can fit only where they agree in the columns that leave no room.
    let is_exact = |value: &Value| {
        use Value::*;
        matches!(value, Null | Boolean(_) | Int(_) | Long(_) | BigInteger(_) | Chararray(_) | Bytearray(_))
    };
    let is_rigid = |&index: &usize| {
        expected.iter().all(|row| row.get(index).is_none_or(|cell| cell.as_ref().is_some_and(is_exact)))
            && actual.iter().all(|row| row.get(index).is_none_or(is_exact))
    };
    let rigid: Vec<_> = (0..width).filter(|_| !lonely.is_empty()).filter(is_rigid).collect();
    let mut groups = FxHashMap::<_, (Vec<usize>, Vec<usize>)>::default();
    lonely.sort_by_key(|own| &expected[*own]);
    for &own in &lonely {
        groups.entry(key(&rigid, |index| expected[own].get(index)?.as_ref())).or_default().0.push(own);
    }
    for (other, row) in actual.iter().enumerate().filter(|_| !lonely.is_empty()) {
        groups.entry(key(&rigid, |index| row.get(index))).and_modify(|(_, others)| others.push(other));
    }
    for (owns, mut others) in groups.into_values() {
        others.sort_by_key(|other| actual[*other]);
        let mut free = (0..others.len()).filter(|place| search.owners[others[*place]].is_none()).collect();
        for own in owns {
            search.patience += 4;
            search.find(own, &others, &mut free, &mut FxHashSet::default());
        }
    }
    let mut partners = vec![None; expected.len()];
    for (other, owner) in search.owners.into_iter().enumerate() {
        owner.into_iter().for_each(|own| partners[own] = Some(other));
    }
    partners
}

fn key<'a>(columns: &[usize], cell: impl Fn(usize) -> Option<&'a Value>) -> Vec<u8> {
    let mut key = vec![];
    for &index in columns {
        cell(index).into_iter().for_each(|cell| cell.write_text(&mut key));
        key.push(0);
    }
    key
}

struct Search<'a> {
    expected: &'a [Row],
    actual: &'a [&'a [Value]],
    tolerance: Tolerance,
    /// For each actual row, the expected row that has it.
    owners: Vec<Option<usize>>,
    patience: usize,
}

impl Search<'_> {
    /// Pairs the rows that print alike, and gives the expected rows that are left.
    fn pair_twins(&mut self, width: usize) -> Vec<usize> {
        let (columns, mut waiting) = ((0..width).collect::<Vec<_>>(), FxHashMap::<_, VecDeque<usize>>::default());
        for (other, row) in self.actual.iter().enumerate() {
            waiting.entry(key(&columns, |index| row.get(index))).or_default().push_back(other);
        }
        let lonely = self.expected.iter().enumerate().filter_map(|(own, row)| {
            let twins = waiting.get_mut(&key(&columns, |index| row.get(index)?.as_ref()));
            match twins.and_then(|twins| twins.pop_front_if(|other| self.tolerance.same_row(row, self.actual[*other])))
            {
                Some(other) => self.owners[other].replace(own),
                None => Some(own),
            }
        });
        lonely.collect()
    }

    /// Takes a free row, or else one whose owner can make do with another. `free` holds places in `others`.
    fn find(&mut self, own: usize, others: &[usize], free: &mut BTreeSet<usize>, tried: &mut FxHashSet<usize>) -> bool {
        let fits = |search: &mut Self, other: usize| {
            search.patience = search.patience.checked_sub(1)?;
            Some(search.tolerance.same_row(&search.expected[own], search.actual[other]))
        };
        let first = free.iter().map(|&place| (place, fits(self, others[place]))).find(|(_, fits)| *fits != Some(false));
        if let Some((place, Some(true))) = first {
            free.remove(&place);
            self.owners[others[place]] = Some(own);
            return true;
        }
        for &other in others.iter().take(if free.is_empty() { 0 } else { usize::MAX }) {
            let Some(fits) = fits(self, other) else { break };
            if let Some(owner) = self.owners[other].filter(|_| fits)
                && tried.insert(other)
                && self.find(owner, others, free, tried)
            {
                self.owners[other] = Some(own);
                return true;
            }
        }
        false
    }
}
