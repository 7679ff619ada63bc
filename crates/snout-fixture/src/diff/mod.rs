//! How the rows that a script gave differ from those that were expected.

mod partners;
mod table;

pub(crate) use partners::partners;
use snout_analysis::wording::count;
use snout_data::{Field, Value};

use crate::values::{Row, Style, Tolerance};

/// Past this many rows without a partner on either side, none is shown as a change of another.
const MOST_COMPARED: usize = 500;

/// It holds indexes of expected rows and of actual rows, in that order.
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
    /// The expected rows keep their order, and where that counts, so do the actual ones.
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
        let pairs: Vec<_> = partners.iter().enumerate().filter_map(|(own, other)| Some((own, (*other)?))).collect();
        if ordered {
            comparison.is_shuffled = pairs.len() == expected.len() && pairs.len() == actual.len();
            comparison.in_order(&rising(&pairs));
        } else {
            comparison.in_any_order(&partners);
        }
        comparison
    }

    fn in_any_order(&mut self, partners: &[Option<usize>]) {
        let mut is_taken = vec![false; self.actual.len()];
        partners.iter().flatten().for_each(|other| is_taken[*other] = true);
        let missing: Vec<_> = (0..partners.len()).filter(|own| partners[*own].is_none()).collect();
        let mut extra: Vec<_> = (0..is_taken.len()).filter(|other| !is_taken[*other]).collect();
        let is_small = missing.len().max(extra.len()) <= MOST_COMPARED;
        let mut candidates = vec![];
        for &own in missing.iter().filter(|_| is_small) {
            candidates.extend(extra.iter().filter_map(|&other| Some((self.distance(own, other)?, own, other))));
        }
        if let ([own], [other]) = (&missing[..], &extra[..]) {
            candidates.push((0, *own, *other));
        }
        candidates.sort_unstable();
        let line =
            |(own, other): (usize, &Option<usize>)| other.map_or(Line::Missing(own), |other| Line::Same(own, other));
        self.lines = partners.iter().enumerate().map(line).collect();
        for (_, own, other) in candidates {
            if self.lines[own] == Line::Missing(own) && !is_taken[other] {
                (self.lines[own], is_taken[other]) = (Line::Changed(own, other), true);
            }
        }
        extra.retain(|other| !is_taken[*other]);
        self.lines.extend(extra.into_iter().map(Line::Extra));
    }

    /// `kept` rises on both sides. Between two of them, rows that are alike pair off as they come.
    fn in_order(&mut self, kept: &[(usize, usize)]) {
        let (mut own, mut other) = (0, 0);
        for &(own_end, other_end) in kept.iter().chain(&[(self.expected.len(), self.actual.len())]) {
            while own < own_end || other < other_end {
                let (own_left, other_left) = (own_end - own, other_end - other);
                let is_pair =
                    own_left.min(other_left) > 0 && (own_left == other_left || self.distance(own, other).is_some());
                let (line, own_step, other_step) = match own_left > other_left {
                    _ if is_pair => (Line::Changed(own, other), 1, 1),
                    true => (Line::Missing(own), 1, 0),
                    false => (Line::Extra(other), 0, 1),
                };
                self.lines.push(line);
                (own, other) = (own + own_step, other + other_step);
            }
            self.lines.push(Line::Same(own, other));
            (own, other) = (own + 1, other + 1);
        }
        self.lines.pop();
    }

    /// How many cells differ, if no more than half of them do.
    fn distance(&self, own: usize, other: usize) -> Option<usize> {
        let (expected, actual) = (&self.expected[own], self.actual[other]);
        let cells = (0..expected.len().max(actual.len())).filter(|index| expected.get(*index) != Some(&None));
        let differing = cells.clone().filter(|index| !self.tolerance.same_cell(expected, actual, *index)).count();
        (differing * 2 <= cells.count()).then_some(differing)
    }

    /// What differs, in a few words. `None` if nothing does.
    pub(crate) fn summary(&self) -> Option<String> {
        if self.is_shuffled {
            return Some("the expected rows in another order".into());
        }
        let number = |is_it: fn(&&Line) -> bool| self.lines.iter().filter(is_it).count();
        let counts = [
            (number(|line| matches!(line, Line::Missing(_))), "missing row"),
            (number(|line| matches!(line, Line::Extra(_))), "extra row"),
            (number(|line| matches!(line, Line::Changed(..))), "changed row"),
        ];
        let parts: Vec<_> = counts.iter().filter(|(n, _)| *n > 0).map(|(n, noun)| count(*n, noun)).collect();
        let (last, most) = parts.split_last()?;
        Some(if most.is_empty() { last.clone() } else { format!("{} and {last}", most.join(", ")) })
    }

    /// The actual row, with only the columns that the expected one has.
    pub(crate) fn actual_as_expected(&self, own: usize, other: usize) -> Row {
        let (expected, actual) = (&self.expected[own], self.actual[other]);
        let is_wanted = |index: usize| expected.len() != actual.len() || expected[index].is_some();
        actual.iter().enumerate().map(|(index, cell)| is_wanted(index).then(|| cell.clone())).collect()
    }

    pub(crate) fn diff(&self) -> Diff {
        let (mut expected, mut actual) = (String::new(), String::new());
        let columns = |width: usize| self.columns.filter(|columns| columns.len() == width);
        let text = |row: &Row| Style::Shown.partial_row(row, columns(row.len())) + "\n";
        for line in &self.lines {
            let (own, other) = match *line {
                // What is within the tolerance is no difference.
                Line::Same(own, _) => (Some(own), Some(self.expected[own].clone())),
                Line::Changed(own, other) => (Some(own), Some(self.actual_as_expected(own, other))),
                Line::Missing(own) => (Some(own), None),
                Line::Extra(other) => (None, Some(crate::values::whole(self.actual[other]))),
            };
            expected.extend(own.map(|own| text(&self.expected[own])));
            actual.extend(other.as_ref().map(text));
        }
        Diff { table: table::table(self), expected, actual }
    }
}

/// The most pairs whose second parts rise too.
fn rising(pairs: &[(usize, usize)]) -> Vec<(usize, usize)> {
    let (mut ends, mut before) = (Vec::<usize>::new(), Vec::with_capacity(pairs.len()));
    for (index, (_, other)) in pairs.iter().enumerate() {
        let length = ends.partition_point(|end| pairs[*end].1 < *other);
        before.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        if length == ends.len() { ends.push(index) } else { ends[length] = index }
    }
    let mut kept: Vec<_> =
        std::iter::successors(ends.last().copied(), |index| before[*index]).map(|index| pairs[index]).collect();
    kept.reverse();
    kept
}
