//! How many rows are equal, changed or in only one output, with a few of each.

use std::collections::{BTreeMap, BTreeSet};

use snout_data::Value;
use snout_fixture::{RowMatcher, RowPair};

const EXAMPLES_OF_EACH_KIND: usize = 5;

#[derive(Debug, Default)]
pub struct Tally {
    pub equal: u64,
    /// Pairs of rows that nearly match, or that have the same key.
    pub changed: u64,
    /// The rows of each output that have no partner.
    pub only_in: [u64; 2],
    /// For each column, the number of changed pairs that differ in it.
    pub changed_by_column: BTreeMap<usize, u64>,
    /// The least rows are kept, so that the examples do not depend on which thread met them first.
    changed_examples: BTreeSet<(Vec<Value>, Vec<Value>)>,
    unpaired_examples: [BTreeSet<Vec<Value>>; 2],
}

impl Tally {
    pub fn has_differences(&self) -> bool {
        self.changed + self.only_in[0] + self.only_in[1] > 0
    }

    pub(super) fn add_changed(&mut self, first: &[Value], second: &[Value], count: u64, matcher: RowMatcher) {
        self.changed += count;
        for column in matcher.differing_columns(first, second) {
            *self.changed_by_column.entry(column).or_default() += count;
        }
        let examples = &mut self.changed_examples;
        if examples.len() < EXAMPLES_OF_EACH_KIND || examples.last().is_some_and(|(last, _)| first <= &last[..]) {
            keep_least(examples, [(first.to_vec(), second.to_vec())]);
        }
    }

    pub(super) fn add_unpaired(&mut self, side: usize, row: Vec<Value>, count: u64) {
        self.only_in[side] += count;
        keep_least(&mut self.unpaired_examples[side], [row]);
    }

    pub(super) fn merge(&mut self, other: Tally) {
        self.equal += other.equal;
        self.changed += other.changed;
        for (column, count) in other.changed_by_column {
            *self.changed_by_column.entry(column).or_default() += count;
        }
        keep_least(&mut self.changed_examples, other.changed_examples);
        for (side, examples) in other.unpaired_examples.into_iter().enumerate() {
            self.only_in[side] += other.only_in[side];
            keep_least(&mut self.unpaired_examples[side], examples);
        }
    }

    pub(super) fn examples(&self) -> Vec<RowPair> {
        let mut examples = Vec::new();
        examples.extend(self.changed_examples.iter().cloned().map(|(first, second)| RowPair::Changed(first, second)));
        examples.extend(self.unpaired_examples[0].iter().cloned().map(RowPair::OnlyFirst));
        examples.extend(self.unpaired_examples[1].iter().cloned().map(RowPair::OnlySecond));
        examples
    }
}

fn keep_least<T: Ord>(kept: &mut BTreeSet<T>, more: impl IntoIterator<Item = T>) {
    kept.extend(more);
    while kept.len() > EXAMPLES_OF_EACH_KIND {
        kept.pop_last();
    }
}
