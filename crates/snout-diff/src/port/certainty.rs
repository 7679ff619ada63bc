//! How much of a script's result any right implementation must give.

use snout_data::Tuple;
use snout_fixture::comparing::same_rows;

use crate::scripts::aspects::projected;

/// What the script gives for one output.
pub(super) struct Expected {
    pub rows: Vec<Tuple>,
    pub certainty: Certainty,
    pub ordered_columns: Vec<usize>,
}

/// The greater holds the command to more.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Certainty {
    Nothing,
    Count,
    /// All but these columns.
    Without(Vec<usize>),
    Rows,
    OrderedRows,
}

/// The columns of a sorted result whose cells come in one order however the ties fall, such as the keys of the sort.
pub(super) fn ordered_columns(rows: &[Tuple], samples: &[Option<&[Tuple]>]) -> Vec<usize> {
    let keeps_order = |column: &usize| {
        let own = projected(rows, &[*column]);
        samples.iter().all(|sample| sample.is_some_and(|sample| same_rows(&own, &projected(sample, &[*column]), true)))
    };
    (0..rows.iter().map(|row| row.len()).max().unwrap_or(0)).filter(keeps_order).collect()
}

/// `samples` are the results of runs in which all that is undefined was shuffled.
pub(super) fn certainty(rows: &[Tuple], samples: &[Option<&[Tuple]>], is_sorted: bool) -> Certainty {
    let Some(samples) = samples.iter().copied().collect::<Option<Vec<_>>>() else { return Certainty::Nothing };
    let keeps = |columns: &[usize], is_ordered: bool| {
        let own = projected(rows, columns);
        samples.iter().all(|sample| same_rows(&own, &projected(sample, columns), is_ordered))
    };
    let all: Vec<_> = (0..rows.iter().map(|row| row.len()).max().unwrap_or(0)).collect();
    if !keeps(&[], false) {
        return Certainty::Nothing;
    }
    if is_sorted && keeps(&all, true) {
        return Certainty::OrderedRows;
    }
    if keeps(&all, false) {
        return Certainty::Rows;
    }
    let (steady, unsteady): (Vec<_>, Vec<_>) = all.iter().partition(|column| keeps(&[**column], false));
    if !steady.is_empty() && keeps(&steady, false) { Certainty::Without(unsteady) } else { Certainty::Count }
}
