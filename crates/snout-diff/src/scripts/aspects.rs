//! The ways in which two results can differ.
//!
//! A result may hang on chance in one aspect and be certain in another: a LIMIT without an ORDER gives any rows, but
//! always as many. So a difference is judged aspect by aspect.

use snout_data::{Tuple, Value};
use snout_fixture::comparing::same_rows;

use super::model::Outcome;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Aspect {
    Failure,
    Count,
    Rows {
        is_ordered: bool,
    },
    Column {
        index: usize,
        is_ordered: bool,
    },
    /// The rows, whatever the order of the characters in each text. A text may be joined from a bag in any order.
    Characters,
    /// The rows, with the order inside their bags.
    BagOrder,
}

/// Which orders are part of a result.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Orders {
    pub of_rows: bool,
    pub in_bags: bool,
}

impl Aspect {
    pub(crate) fn is_same(self, first: &Outcome, second: &Outcome) -> bool {
        let (first, second) = match (first, second) {
            (Outcome::Rows(first), Outcome::Rows(second)) => (first, second),
            (Outcome::Failed { .. }, Outcome::Failed { .. }) => return true,
            _ => return false,
        };
        match self {
            Aspect::Failure => true,
            Aspect::Count => first.len() == second.len(),
            Aspect::Rows { is_ordered } => same_rows(first, second, is_ordered),
            Aspect::Column { index, is_ordered } => {
                same_rows(&column(first, index), &column(second, index), is_ordered)
            }
            Aspect::Characters => same_rows(&with_sorted_texts(first), &with_sorted_texts(second), false),
            Aspect::BagOrder => same_rows(&with_fixed_bags(first), &with_fixed_bags(second), false),
        }
    }
}

/// It is empty if the results are the same, or if one is too large to be known.
pub(crate) fn differing_aspects(first: &Outcome, second: &Outcome, orders: Orders) -> Vec<Aspect> {
    let (Outcome::Rows(first_rows), Outcome::Rows(second_rows)) = (first, second) else {
        let is_known = !matches!(first, Outcome::TooLarge) && !matches!(second, Outcome::TooLarge);
        return if is_known && !Aspect::Failure.is_same(first, second) { vec![Aspect::Failure] } else { vec![] };
    };
    if (Aspect::Rows { is_ordered: orders.of_rows }).is_same(first, second) {
        return if orders.in_bags && !Aspect::BagOrder.is_same(first, second) {
            vec![Aspect::BagOrder]
        } else {
            vec![]
        };
    }
    let width = first_rows.iter().chain(second_rows).map(|row| row.len()).max().unwrap_or(0);
    let mut aspects = vec![Aspect::Count, Aspect::Characters];
    for is_ordered in [false, true].into_iter().filter(|is_ordered| !is_ordered || orders.of_rows) {
        aspects.push(Aspect::Rows { is_ordered });
        // Where the counts differ, every column does.
        if first_rows.len() == second_rows.len() {
            aspects.extend((0..width).map(|index| Aspect::Column { index, is_ordered }));
        }
    }
    aspects.retain(|aspect| !aspect.is_same(first, second));
    aspects
}

fn column(rows: &[Tuple], index: usize) -> Vec<Tuple> {
    rows.iter().map(|row| row.get(index).into_iter().cloned().collect()).collect()
}

fn with_sorted_texts(rows: &[Tuple]) -> Vec<Tuple> {
    let sorted = |cell: &Value| {
        let Value::Chararray(text) = cell else { return cell.clone() };
        let mut characters: Vec<char> = text.chars().collect();
        characters.sort_unstable();
        Value::Chararray(String::from_iter(characters).into())
    };
    rows.iter().map(|row| row.iter().map(sorted).collect()).collect()
}

/// Turns each bag into a tuple, whose order counts.
pub(crate) fn with_fixed_bags(rows: &[Tuple]) -> Vec<Tuple> {
    rows.iter().map(|row| fixed_row(row)).collect()
}

fn fixed_row(row: &[Value]) -> Tuple {
    let fixed = |cell: &Value| match cell {
        Value::Tuple(cells) => Value::Tuple(fixed_row(cells)),
        Value::Bag(bag) => Value::Tuple(bag.rows().map(|row| Value::Tuple(fixed_row(row))).collect()),
        _ => cell.clone(),
    };
    row.iter().map(fixed).collect()
}

pub(crate) fn projected(rows: &[Tuple], columns: &[usize]) -> Vec<Tuple> {
    rows.iter()
        .map(|row| columns.iter().map(|column| row.get(*column).cloned().unwrap_or_default()).collect())
        .collect()
}
