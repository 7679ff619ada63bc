//! The parts of a row or value that something reads.

use std::collections::BTreeMap;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Need {
    /// Some fields of a row, of a tuple or of a bag's tuples. With none, only the rows' number and widths
    /// matter, and whether the value is null.
    Fields(BTreeMap<usize, Need>),
    All,
}

impl Need {
    pub(crate) const NOTHING: Need = Need::Fields(BTreeMap::new());

    pub(crate) fn only(index: usize, need: Need) -> Need {
        Need::Fields(BTreeMap::from([(index, need)]))
    }

    pub(crate) fn field(&self, index: usize) -> Option<&Need> {
        match self {
            Need::Fields(fields) => fields.get(&index),
            Need::All => Some(self),
        }
    }

    pub(crate) fn has(&self, index: usize) -> bool {
        self.field(index).is_some()
    }

    /// The fields of which, if they are simple values, it only matters whether they are null.
    pub(crate) fn only_tested(&self) -> Vec<usize> {
        let Need::Fields(fields) = self else { return Vec::new() };
        fields.iter().filter(|(_, need)| **need == Need::NOTHING).map(|(index, _)| *index).collect()
    }

    pub(crate) fn add(&mut self, index: usize, need: &Need) {
        if let Need::Fields(fields) = self {
            fields.entry(index).or_insert(Need::NOTHING).merge(need);
        }
    }

    pub(crate) fn merge(&mut self, other: &Need) {
        match other {
            Need::Fields(fields) => {
                for (&index, need) in fields {
                    self.add(index, need);
                }
            }
            Need::All => *self = Need::All,
        }
    }

    /// What is needed of a part of a row that begins at `start`. Without a width it may reach to the end.
    pub(crate) fn part(&self, start: usize, width: Option<usize>) -> Need {
        let Need::Fields(fields) = self else { return Need::All };
        let inside = fields.range(start..width.map_or(usize::MAX, |width| start + width));
        Need::Fields(inside.map(|(index, need)| (index - start, need.clone())).collect())
    }
}
