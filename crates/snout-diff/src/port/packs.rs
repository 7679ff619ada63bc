//! Puts many made-up inputs together, so that a few runs of the command cover them all.

use std::collections::BTreeMap;

use snout_data::Value;
use snout_examples::{EdgeRequest, EdgeRows, Palette, Results};
use snout_plan::NodeId;

use super::certainty::Certainty;
use super::runs::Port;
use crate::Effort;
use crate::scripts::datasets::Inputs;
use crate::scripts::model::{Manner, Obstacle, Outcome};

const PACKS: usize = 5;
/// The first pack takes only this many sets, which are the plainest.
const PLAIN_SETS: usize = 1;
/// This pack has no ties, so that the order of a sorted output can be checked.
const ORDERED_PACK: usize = 1;
/// A column that cannot be read back is not compared, so the sets that cause one share this pack.
const GARBLED_PACK: usize = PACKS - 1;
const SETS: usize = 240;
const SETS_WITH_CODE: usize = 16;
const MOST_ROWS_IN_A_PACK: usize = 400;
/// The shuffled runs that tell whether a pack's result is still certain.
const SAMPLES: u64 = 2;
/// One tie goes unseen in half of the runs, and is enough to leave the order open.
const SAMPLES_FOR_ORDER: u64 = 10;

pub(super) fn generated(port: &Port<'_>, palette: &Palette, effort: &mut Effort) -> Result<Vec<Inputs>, Obstacle> {
    let (model, ends) = (port.model, port.relations());
    let request = EdgeRequest {
        plan: &model.plan,
        ends: &ends,
        focus: &[],
        unseen: &BTreeMap::new(),
        palette,
        zone: model.trial.zone(),
    };
    let mut generator = EdgeRows::new(&request);
    let mut packs = vec![port.datasets.no_rows(); PACKS];
    for number in 0..if port.runs_code { SETS_WITH_CODE } else { SETS } {
        let inputs = without_stray_delimiters(port, port.datasets.made_up(0, &generator.next_set()))?;
        let turns = if number < PLAIN_SETS {
            vec![0]
        } else if garbles_an_output(port, &inputs)? {
            vec![GARBLED_PACK]
        } else {
            vec![1 + number % (PACKS - 1), 1 + (number + 1) % (PACKS - 1)]
        };
        for index in turns {
            if add(port, &mut packs[index], &inputs, index == ORDERED_PACK)? {
                effort.sets += 1;
                effort.generated_rows += inputs.row_count();
                break;
            }
        }
    }
    packs.retain(|pack| pack.row_count() > 0);
    Ok(packs)
}

fn garbles_an_output(port: &Port<'_>, inputs: &Inputs) -> Result<bool, Obstacle> {
    let has_complex_column = |relation: &NodeId| {
        let schema = port.model.plan[*relation].schema.as_ref();
        schema.is_some_and(|schema| schema.iter().any(|field| field.ty.is_complex()))
    };
    if !port.relations().iter().any(has_complex_column) {
        return Ok(false);
    }
    let outcomes = plain_run(port, inputs)?;
    let mut results = outcomes.iter().map(|outcome| outcome.rows().unwrap_or_default()).enumerate();
    Ok(results.any(|(index, rows)| !port.garbled_columns(index, rows).is_empty()))
}

fn plain_run(port: &Port<'_>, inputs: &Inputs) -> Result<Vec<Outcome>, Obstacle> {
    port.model.run(&port.datasets.given(0, inputs), &Results::default(), &port.relations(), Manner::Plain)
}

/// Pig writes a cell that holds the delimiter as if it were two, and a port need not copy that. Made-up texts lose the
/// outputs' delimiters if they are to blame, unless the script needs them to give its rows.
fn without_stray_delimiters(port: &Port<'_>, inputs: Inputs) -> Result<Inputs, Obstacle> {
    let delimiters: Vec<char> = (0..port.outputs.len()).filter_map(|index| port.delimiter(index)).collect();
    let cleaned_cell = |cell: &Value| match cell {
        Value::Chararray(_) | Value::Bytearray(_) if cell.to_string().contains(&delimiters[..]) => {
            Value::Chararray(cell.to_string().replace(&delimiters[..], "").into())
        }
        _ => cell.clone(),
    };
    let mut cleaned = inputs.clone();
    for row in cleaned.rows.iter_mut().flatten() {
        *row = row.iter().map(cleaned_cell).collect();
    }
    if cleaned.rows == inputs.rows {
        return Ok(inputs);
    }
    let mut helps = false;
    for (index, (before, after)) in plain_run(port, &inputs)?.iter().zip(&plain_run(port, &cleaned)?).enumerate() {
        let (before, after) = (before.rows().unwrap_or_default(), after.rows().unwrap_or_default());
        if after.is_empty() && !before.is_empty() {
            return Ok(inputs);
        }
        helps |= port.first_split_column(index, before).is_some() && port.first_split_column(index, after).is_none();
    }
    Ok(if helps { cleaned } else { inputs })
}

/// Adds rows to a pack, unless the script would then fail or leave more to chance. Returns whether it did.
///
/// Ties in a sort are worth trying too, so they are refused only where `keeps_order` is set.
pub(super) fn add(port: &Port<'_>, pack: &mut Inputs, more: &Inputs, keeps_order: bool) -> Result<bool, Obstacle> {
    let is_first = pack.row_count() == 0;
    if !is_first && pack.row_count() + more.row_count() > port.most_rows(MOST_ROWS_IN_A_PACK) {
        return Ok(false);
    }
    let mut larger = pack.clone();
    for (rows, more) in larger.rows.iter_mut().zip(&more.rows) {
        rows.extend_from_slice(more);
    }
    let is_sorted = port.relations().iter().any(|relation| port.model.sorting(*relation).is_sorted);
    let samples = if keeps_order && is_sorted { SAMPLES_FOR_ORDER } else { SAMPLES };
    let Some(after) = certainties(port, &larger, samples)? else { return Ok(false) };
    let least = if keeps_order { Certainty::OrderedRows } else { Certainty::Rows };
    if (keeps_order || !is_first) && after.iter().any(|certainty| *certainty < least) {
        let before = certainties(port, pack, samples)?.unwrap_or_default();
        if before.iter().zip(&after).any(|(before, after)| after < before && *after < least) {
            return Ok(false);
        }
    }
    *pack = larger;
    Ok(true)
}

fn certainties(port: &Port<'_>, inputs: &Inputs, samples: u64) -> Result<Option<Vec<Certainty>>, Obstacle> {
    let expected = port.expected(&port.datasets.given(0, inputs), samples)?;
    Ok(expected.map(|expected| expected.into_iter().map(|expected| expected.certainty).collect()))
}
