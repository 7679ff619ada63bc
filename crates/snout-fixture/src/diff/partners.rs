//! Pairs as many expected rows as it can with actual rows.
//!
//! With a tolerance, or rows that leave out columns, one row may fit several, so sorting or hashing alone will not do.

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};
use snout_data::Value;

use crate::values::{Row, Tolerance};

/// The number of comparisons that may be spent on rows which do not find a partner at once. After that, such a row
/// stays unpaired.
const COMPARISON_BUDGET: usize = 2_000_000;
/// Each row adds this to the budget, so that easy rows are still paired after a hard one has spent it.
const BUDGET_PER_ROW: usize = 4;

/// For each expected row, the index of its actual row.
pub(crate) fn partners(expected: &[Row], actual: &[&[Value]], tolerance: Tolerance) -> Vec<Option<usize>> {
    let owners = vec![None; actual.len()];
    let mut search = Search { expected, actual, tolerance, owners, budget: COMPARISON_BUDGET };
    let width = expected.iter().map(Vec::len).max().unwrap_or(0);
    let unpaired = search.pair_identical_rows(width);
    if !unpaired.is_empty() {
        for group in search.groups(unpaired, width) {
            search.pair_group(group);
        }
    }
    let mut partners = vec![None; expected.len()];
    for (other, owner) in search.owners.into_iter().enumerate() {
        if let Some(own) = owner {
            partners[own] = Some(other);
        }
    }
    partners
}

fn expected_key(row: &Row, columns: &[usize]) -> Vec<u8> {
    key(columns.iter().map(|index| row.get(*index)?.as_ref()))
}

fn actual_key(row: &[Value], columns: &[usize]) -> Vec<u8> {
    key(columns.iter().map(|index| row.get(*index)))
}

fn key<'a>(cells: impl Iterator<Item = Option<&'a Value>>) -> Vec<u8> {
    let mut key = vec![];
    for cell in cells {
        if let Some(value) = cell {
            value.write_text(&mut key);
        }
        key.push(0);
    }
    key
}

/// Whether a value equals only those that print as it does.
fn is_exact(value: &Value) -> bool {
    use Value::*;
    matches!(value, Null | Boolean(_) | Int(_) | Long(_) | BigInteger(_) | Chararray(_) | Bytearray(_))
}

/// The indexes of rows that agree in all the exact columns. Only rows of one group can be partners.
#[derive(Default)]
struct Group {
    expected: Vec<usize>,
    actual: Vec<usize>,
}

struct Search<'a> {
    expected: &'a [Row],
    actual: &'a [&'a [Value]],
    tolerance: Tolerance,
    /// For each actual row, the expected row that is paired with it.
    owners: Vec<Option<usize>>,
    budget: usize,
}

impl Search<'_> {
    /// Pairs the rows that print alike, and returns the expected rows that are left.
    fn pair_identical_rows(&mut self, width: usize) -> Vec<usize> {
        let columns: Vec<_> = (0..width).collect();
        let mut waiting = FxHashMap::<_, VecDeque<usize>>::default();
        for (other, row) in self.actual.iter().enumerate() {
            waiting.entry(actual_key(row, &columns)).or_default().push_back(other);
        }
        let mut unpaired = Vec::new();
        for (own, row) in self.expected.iter().enumerate() {
            if let Some(alike) = waiting.get_mut(&expected_key(row, &columns))
                && let Some(&other) = alike.front()
                && self.tolerance.same_row(row, self.actual[other])
            {
                alike.pop_front();
                self.owners[other] = Some(own);
            } else {
                unpaired.push(own);
            }
        }
        unpaired
    }

    /// Whether no row leaves the column out, and no tolerance applies to its values.
    fn is_exact_column(&self, index: usize) -> bool {
        for row in self.expected {
            match row.get(index) {
                Some(None) => return false,
                Some(Some(value)) if !is_exact(value) => return false,
                _ => {}
            }
        }
        self.actual.iter().all(|row| row.get(index).is_none_or(is_exact))
    }

    fn groups(&self, mut unpaired: Vec<usize>, width: usize) -> Vec<Group> {
        let exact: Vec<_> = (0..width).filter(|index| self.is_exact_column(*index)).collect();
        let mut groups = FxHashMap::<_, Group>::default();
        unpaired.sort_by_key(|own| &self.expected[*own]);
        for own in unpaired {
            groups.entry(expected_key(&self.expected[own], &exact)).or_default().expected.push(own);
        }
        for (other, row) in self.actual.iter().enumerate() {
            if let Some(group) = groups.get_mut(&actual_key(row, &exact)) {
                group.actual.push(other);
            }
        }
        groups.into_values().collect()
    }

    fn pair_group(&mut self, Group { expected, actual: mut others }: Group) {
        others.sort_by_key(|other| self.actual[*other]);
        let mut free = (0..others.len()).filter(|position| self.owners[others[*position]].is_none()).collect();
        for own in expected {
            self.budget += BUDGET_PER_ROW;
            self.pair(own, &others, &mut free, &mut FxHashSet::default());
        }
    }

    /// Takes a free row, or else one whose owner can be paired with another. `free` holds positions in `others`.
    fn pair(&mut self, own: usize, others: &[usize], free: &mut BTreeSet<usize>, tried: &mut FxHashSet<usize>) -> bool {
        if free.is_empty() {
            return false;
        }
        if let Some(position) = self.first_fitting(own, others, free) {
            free.remove(&position);
            self.owners[others[position]] = Some(own);
            return true;
        }
        for &other in others {
            let Some(fits) = self.fits(own, other) else { break };
            if fits
                && let Some(owner) = self.owners[other]
                && tried.insert(other)
                && self.pair(owner, others, free, tried)
            {
                self.owners[other] = Some(own);
                return true;
            }
        }
        false
    }

    fn first_fitting(&mut self, own: usize, others: &[usize], free: &BTreeSet<usize>) -> Option<usize> {
        for &position in free {
            if self.fits(own, others[position])? {
                return Some(position);
            }
        }
        None
    }

    /// Returns `None` once the budget is spent.
    fn fits(&mut self, own: usize, other: usize) -> Option<bool> {
        self.budget = self.budget.checked_sub(1)?;
        Some(self.tolerance.same_row(&self.expected[own], self.actual[other]))
    }
}
