//! How the rows that a script gave differ from those that were expected.

mod pairs;
mod partners;
mod table;

use std::ops::Range;

pub use pairs::{RowMatcher, RowPair};
pub(crate) use partners::partners;
use snout_analysis::wording::count;
use snout_data::{Field, Value};
pub(crate) use table::{RowLabels, window};

use crate::values::{Row, Style, Tolerance, whole};

/// If either side has more unpaired rows than this, no row is shown as a change of another.
const MOST_COMPARED: usize = 500;

/// One line of a comparison. Where it has two indexes, that of the expected row comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Line {
    Same(usize, usize),
    Changed(usize, usize),
    Missing(usize),
    Extra(usize),
}

pub(crate) struct Comparison<'a> {
    pub expected: &'a [Row],
    pub actual: &'a [&'a [Value]],
    pub columns: Option<&'a [Field]>,
    pub tolerance: Tolerance,
    /// The expected rows keep their order. The actual rows keep theirs if the order counts.
    pub lines: Vec<Line>,
    is_shuffled: bool,
}

/// A difference as people read it.
#[derive(Clone, Debug)]
pub struct Diff {
    /// A line that begins with `-` is expected, one with `+` is actual, and one of `^` marks the cells that differ.
    pub table: String,
    /// A line for each row, in an order that suits a view of both side by side.
    pub expected: String,
    pub actual: String,
}

impl<'a> Comparison<'a> {
    pub(crate) fn new(
        expected: &'a [Row],
        actual: &'a [&'a [Value]],
        columns: Option<&'a [Field]>,
        ordered: bool,
        tolerance: Tolerance,
    ) -> Comparison<'a> {
        let mut comparison = Comparison { expected, actual, columns, tolerance, lines: vec![], is_shuffled: false };
        let is_in_place = |index: usize| tolerance.same_row(&expected[index], actual[index]);
        if expected.len() == actual.len() && (0..actual.len()).all(is_in_place) {
            comparison.lines = (0..actual.len()).map(|index| Line::Same(index, index)).collect();
            return comparison;
        }
        let partners = partners(expected, actual, tolerance);
        if !ordered {
            comparison.in_any_order(&partners);
            return comparison;
        }
        let mut pairs = Vec::new();
        for (own, partner) in partners.into_iter().enumerate() {
            if let Some(other) = partner {
                pairs.push((own, other));
            }
        }
        comparison.is_shuffled = pairs.len() == expected.len() && pairs.len() == actual.len();
        comparison.in_order(&longest_rising_run(&pairs));
        comparison
    }

    fn in_any_order(&mut self, partners: &[Option<usize>]) {
        let mut is_taken = vec![false; self.actual.len()];
        let mut missing = Vec::new();
        for (own, partner) in partners.iter().enumerate() {
            if let Some(other) = *partner {
                is_taken[other] = true;
                self.lines.push(Line::Same(own, other));
            } else {
                missing.push(own);
                self.lines.push(Line::Missing(own));
            }
        }
        let extra: Vec<_> = (0..is_taken.len()).filter(|other| !is_taken[*other]).collect();
        for (_, own, other) in self.likely_changes(&missing, &extra) {
            if self.lines[own] == Line::Missing(own) && !is_taken[other] {
                self.lines[own] = Line::Changed(own, other);
                is_taken[other] = true;
            }
        }
        for other in extra {
            if !is_taken[other] {
                self.lines.push(Line::Extra(other));
            }
        }
    }

    /// The missing and extra rows that are alike, as their distance and their indexes. The closest come first.
    fn likely_changes(&self, missing: &[usize], extra: &[usize]) -> Vec<(usize, usize, usize)> {
        if let ([own], [other]) = (missing, extra) {
            return vec![(0, *own, *other)];
        }
        if missing.len().max(extra.len()) > MOST_COMPARED {
            return vec![];
        }
        let mut changes = Vec::new();
        for &own in missing {
            for &other in extra {
                if let Some(distance) = self.distance(own, other) {
                    changes.push((distance, own, other));
                }
            }
        }
        changes.sort_unstable();
        changes
    }

    /// `kept` holds pairs of equal rows, which are in order on both sides.
    fn in_order(&mut self, kept: &[(usize, usize)]) {
        let (mut next_own, mut next_other) = (0, 0);
        for &(own, other) in kept {
            self.add_unequal_rows(next_own..own, next_other..other);
            self.lines.push(Line::Same(own, other));
            (next_own, next_other) = (own + 1, other + 1);
        }
        self.add_unequal_rows(next_own..self.expected.len(), next_other..self.actual.len());
    }

    /// Adds the rows between two equal pairs. Rows that are alike are paired as they come.
    fn add_unequal_rows(&mut self, mut expected: Range<usize>, mut actual: Range<usize>) {
        while !expected.is_empty() || !actual.is_empty() {
            let (own, other) = (expected.start, actual.start);
            let has_both = !expected.is_empty() && !actual.is_empty();
            if has_both && (expected.len() == actual.len() || self.distance(own, other).is_some()) {
                self.lines.push(Line::Changed(own, other));
                expected.start += 1;
                actual.start += 1;
            } else if expected.len() > actual.len() {
                self.lines.push(Line::Missing(own));
                expected.start += 1;
            } else {
                self.lines.push(Line::Extra(other));
                actual.start += 1;
            }
        }
    }

    /// How many cells differ, if no more than half of them do.
    fn distance(&self, own: usize, other: usize) -> Option<usize> {
        let (expected, actual) = (&self.expected[own], self.actual[other]);
        let (mut compared, mut differing) = (0, 0);
        for index in 0..expected.len().max(actual.len()) {
            let is_left_out = expected.get(index) == Some(&None);
            if !is_left_out {
                compared += 1;
                differing += usize::from(!self.tolerance.same_cell(expected, actual, index));
            }
        }
        (differing * 2 <= compared).then_some(differing)
    }

    /// What differs, in a few words. `None` if nothing does.
    pub(crate) fn summary(&self) -> Option<String> {
        if self.is_shuffled {
            return Some("the expected rows in another order".into());
        }
        let (mut missing, mut extra, mut changed) = (0, 0, 0);
        for line in &self.lines {
            match line {
                Line::Missing(_) => missing += 1,
                Line::Extra(_) => extra += 1,
                Line::Changed(..) => changed += 1,
                Line::Same(..) => {}
            }
        }
        let mut parts = Vec::new();
        for (number, noun) in [(missing, "missing row"), (extra, "extra row"), (changed, "changed row")] {
            if number > 0 {
                parts.push(count(number, noun));
            }
        }
        let (last, most) = parts.split_last()?;
        Some(if most.is_empty() { last.clone() } else { format!("{} and {last}", most.join(", ")) })
    }

    /// The actual row, with only the columns that the expected one has.
    pub(crate) fn actual_as_expected(&self, own: usize, other: usize) -> Row {
        let expected = &self.expected[own];
        let mut row = whole(self.actual[other]);
        if expected.len() == row.len() {
            for (cell, expected) in row.iter_mut().zip(expected) {
                if expected.is_none() {
                    *cell = None;
                }
            }
        }
        row
    }

    pub(crate) fn diff(&self) -> Diff {
        let (mut expected, mut actual) = (String::new(), String::new());
        for line in &self.lines {
            match *line {
                Line::Same(own, _) => {
                    // Both sides show the expected row, because a difference within the tolerance does not count.
                    let text = self.row_text(&self.expected[own]);
                    expected += &text;
                    actual += &text;
                }
                Line::Changed(own, other) => {
                    expected += &self.row_text(&self.expected[own]);
                    actual += &self.row_text(&self.actual_as_expected(own, other));
                }
                Line::Missing(own) => expected += &self.row_text(&self.expected[own]),
                Line::Extra(other) => actual += &self.row_text(&whole(self.actual[other])),
            }
        }
        Diff { table: self.table(RowLabels::OF_A_TEST), expected, actual }
    }

    pub(crate) fn table(&self, labels: RowLabels<'_>) -> String {
        table::table(self, labels)
    }

    fn row_text(&self, row: &Row) -> String {
        let columns = self.columns.filter(|columns| columns.len() == row.len());
        Style::Shown.partial_row(row, columns) + "\n"
    }
}

/// The longest subsequence of the pairs in which the second indexes rise too.
fn longest_rising_run(pairs: &[(usize, usize)]) -> Vec<(usize, usize)> {
    // `ends[n]` is the pair that ends the best run of n + 1 pairs, and `previous` links each pair to its run.
    let mut ends = Vec::<usize>::new();
    let mut previous = Vec::with_capacity(pairs.len());
    for (index, (_, other)) in pairs.iter().enumerate() {
        let length = ends.partition_point(|end| pairs[*end].1 < *other);
        previous.push(ends[..length].last().copied());
        if length == ends.len() {
            ends.push(index);
        } else {
            ends[length] = index;
        }
    }
    let mut run = Vec::new();
    let mut next = ends.last().copied();
    while let Some(index) = next {
        run.push(pairs[index]);
        next = previous[index];
    }
    run.reverse();
    run
}
