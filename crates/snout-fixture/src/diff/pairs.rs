//! The comparison and the table of a test, for rows that come from elsewhere.

use snout_data::{Field, Value};

use super::{Comparison, Line, RowLabels};
use crate::values::{Row, Tolerance, whole};

/// What became of a row of the first side, of the second, or of one of each.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RowPair {
    Changed(Vec<Value>, Vec<Value>),
    OnlyFirst(Vec<Value>),
    OnlySecond(Vec<Value>),
    Same,
}

/// Ignores the order in bags and maps, the last digits of floats, and a distance between numbers with a fraction.
#[derive(Clone, Copy, Debug, Default)]
pub struct RowMatcher(Tolerance);

impl RowMatcher {
    pub fn new(distance: Option<f64>) -> RowMatcher {
        RowMatcher(Tolerance(distance))
    }

    pub fn differing_columns<'r>(self, first: &'r [Value], second: &'r [Value]) -> impl Iterator<Item = usize> + 'r {
        (0..first.len().max(second.len())).filter(move |&column| match (first.get(column), second.get(column)) {
            (Some(first), Some(second)) => !self.0.same(first, second),
            _ => true,
        })
    }

    /// Pairs equal rows, and then those that nearly match if few are left.
    pub fn pair(self, first: &[Vec<Value>], second: &[Vec<Value>]) -> Vec<RowPair> {
        let expected: Vec<Row> = first.iter().map(|row| whole(row)).collect();
        let actual: Vec<&[Value]> = second.iter().map(Vec::as_slice).collect();
        let mut pairs = Vec::new();
        for line in Comparison::new(&expected, &actual, None, false, self.0).lines {
            pairs.push(match line {
                Line::Same(..) => RowPair::Same,
                Line::Changed(own, other) => RowPair::Changed(first[own].clone(), second[other].clone()),
                Line::Missing(own) => RowPair::OnlyFirst(first[own].clone()),
                Line::Extra(other) => RowPair::OnlySecond(second[other].clone()),
            });
        }
        pairs
    }

    /// `names` are those of the two sides.
    pub fn table(self, pairs: &[RowPair], columns: Option<&[Field]>, names: [&str; 2]) -> String {
        let (mut expected, mut actual, mut lines) = (Vec::new(), Vec::new(), Vec::new());
        for pair in pairs {
            let (own, other) = (expected.len(), actual.len());
            match pair {
                RowPair::Changed(first, second) => {
                    expected.push(whole(first));
                    actual.push(&second[..]);
                    lines.push(Line::Changed(own, other));
                }
                RowPair::OnlyFirst(first) => {
                    expected.push(whole(first));
                    lines.push(Line::Missing(own));
                }
                RowPair::OnlySecond(second) => {
                    actual.push(&second[..]);
                    lines.push(Line::Extra(other));
                }
                RowPair::Same => {}
            }
        }
        let [minus, plus] = [format!("- {}", names[0]), format!("+ {}", names[1])];
        let [missing, extra] = [format!("- only in {}", names[0]), format!("+ only in {}", names[1])];
        let labels = RowLabels { missing: &missing, extra: &extra, expected: &minus, actual: &plus };
        let (expected, actual) = (&expected[..], &actual[..]);
        Comparison { expected, actual, columns, tolerance: self.0, lines, is_shuffled: false }.table(labels)
    }
}
