//! Guesses which input rows lie behind a wrong row, without running the command.
//!
//! One run can then confirm a guess, where halving a whole pack would take a dozen.

use std::collections::BTreeSet;

use snout_data::{Tuple, Value};
use snout_examples::Results;
use snout_fixture::RowPair;
use snout_fixture::comparing::same_rows;

use super::runs::Port;
use super::written::WrongRows;
use crate::scripts::aspects::projected;
use crate::scripts::datasets::Inputs;
use crate::scripts::model::{Manner, Obstacle};
use crate::scripts::shrink::shrink;

const MOST_GUESSES: usize = 3;
/// The [work](crate::scripts::model::Model::work) that finding the sources of one row may take.
const WORK: u64 = 500_000;

/// Parts of the inputs on which an output may still be wrong, the smallest first.
pub(super) fn suspects(
    port: &Port<'_>,
    index: usize,
    inputs: &Inputs,
    wrong: &WrongRows,
) -> Result<Vec<Inputs>, Obstacle> {
    let mut guesses = Vec::new();
    for pair in &wrong.pairs {
        match pair {
            RowPair::OnlyFirst(own) => guesses.push(sources(port, index, inputs, own, &wrong.columns)?),
            RowPair::OnlySecond(other) => guesses.push(relatives(inputs, other)),
            RowPair::Changed(own, other) => {
                guesses.push(sources(port, index, inputs, own, &wrong.columns)?);
                // The command may have used a row that the script drops.
                guesses.push(relatives(inputs, other));
            }
            RowPair::Same => {}
        }
    }
    guesses.retain(|guess| (1..=inputs.row_count() / 2).contains(&guess.row_count()));
    guesses.sort_by_key(Inputs::row_count);
    guesses.dedup_by_key(|guess| guess.row_count());
    guesses.truncate(MOST_GUESSES);
    Ok(guesses)
}

/// The fewest rows for which the script still gives this one.
fn sources(
    port: &Port<'_>,
    index: usize,
    inputs: &Inputs,
    row: &[Value],
    columns: &[usize],
) -> Result<Inputs, Obstacle> {
    let (wanted, relation) = ([Tuple::from(row)], port.outputs[index].relation);
    let most_work = port.model.work.get() + WORK;
    shrink(inputs.clone(), |smaller| {
        if port.runs_code || port.model.work.get() > most_work {
            return Ok(None);
        }
        let outcomes =
            port.model.run(&port.datasets.given(0, smaller), &Results::default(), &[relation], Manner::Plain)?;
        let rows = projected(outcomes[0].rows().unwrap_or_default(), columns);
        Ok(Some(rows.chunks(1).any(|row| same_rows(&wanted, row, false))))
    })
}

/// The input rows that hold the rarest of a row's values, and their likely partners in the other inputs.
fn relatives(inputs: &Inputs, row: &[Value]) -> Inputs {
    let mut found = Inputs { rows: vec![Vec::new(); inputs.rows.len()], results: inputs.results.clone() };
    let holders = |text: &String| inputs.rows.iter().flatten().filter(|row| texts(row).contains(text)).count();
    // A small number is as likely a count as a value from the input.
    let clues = texts(row).into_iter().filter(|text| holders(text) > 0);
    let Some(rarest) = clues.min_by_key(|text| (text.parse::<u8>().is_ok(), holders(text))) else { return found };
    for (kept, rows) in found.rows.iter_mut().zip(&inputs.rows) {
        kept.extend(rows.iter().filter(|row| texts(row).contains(&rarest)).cloned());
    }
    let keys: BTreeSet<_> = found.rows.iter().flatten().flat_map(|row| texts(row)).collect();
    for (kept, rows) in found.rows.iter_mut().zip(&inputs.rows).filter(|(kept, _)| kept.is_empty()) {
        kept.extend(rows.iter().filter(|row| !texts(row).is_disjoint(&keys)).cloned());
    }
    found
}

fn texts(row: &[Value]) -> BTreeSet<String> {
    row.iter().filter(|cell| !cell.is_null()).map(ToString::to_string).collect()
}
