//! Chooses among real rows: reads more until the goals are met, then drops every row that they do not need.
//!
//! It looks only at counts, so it works through any operator and any function of the user's.

use std::collections::BTreeMap;

use snout_data::Tuple;
use snout_exec::{Error, Target};
use snout_plan::NodeId;

use crate::Row;
use crate::goals::Goal;
use crate::trials::{Inputs, Trial, Trials};

const GROWTH: usize = 8;
/// Beyond this many rows of each input, only an empty table is a reason to read on.
const ROWS_FOR_ANY_GOAL: usize = 4096;
const MOST_CELLS: usize = 4_000_000;
/// The most rows that one step may be expected to give, as a CROSS soon would.
const MOST_ROWS: u64 = 5_000_000;

/// Leaves the chosen rows as the best trial, and gives the first rows of each input that has data.
pub(crate) fn real_rows(trials: &mut Trials<'_>) -> Result<BTreeMap<NodeId, Vec<Tuple>>, Error> {
    let (mut limit, mut earlier_largest) = (GROWTH, 1);
    let (inputs, mut has_more) = first_rows(trials, limit)?;
    trials.start(inputs)?;
    loop {
        let largest = trials.best.counts.values().copied().max().unwrap_or(0).max(1);
        let cells: usize = trials.best.inputs.values().flatten().map(|row| row.cells.len()).sum();
        let is_worth_it = |goal: Goal| limit < ROWS_FOR_ANY_GOAL || goal.is_essential() && is_fed(trials, goal.node());
        let fits = cells * GROWTH <= MOST_CELLS && largest.saturating_mul(largest) / earlier_largest <= MOST_ROWS;
        if !has_more || !fits || !trials.unmet().any(is_worth_it) {
            break;
        }
        (limit, earlier_largest) = (limit * GROWTH, largest);
        let inputs;
        (inputs, has_more) = first_rows(trials, limit)?;
        if !trials.accept(inputs)? {
            break;
        }
    }
    let mut real = BTreeMap::new();
    for (&load, rows) in &trials.best.inputs {
        if !trials.request.is_absent(load) {
            real.insert(load, rows.iter().take(ROWS_FOR_ANY_GOAL).map(|row| row.cells.clone()).collect());
        }
    }
    shrink(trials)?;
    Ok(real)
}

/// Whether rows come in at every input, so that more of them might get through.
fn is_fed(trials: &Trials<'_>, node: NodeId) -> bool {
    let inputs = &trials.plan[node].inputs;
    !inputs.is_empty() && inputs.iter().all(|&input| trials.best.has_rows(input))
}

/// Reads up to `limit` rows of each input, and also returns whether any input has more.
fn first_rows(trials: &Trials<'_>, limit: usize) -> Result<(Inputs, bool), Error> {
    let request = trials.request;
    let mut inputs = Inputs::new();
    let mut targets = Vec::new();
    for load in trials.loads() {
        inputs.insert(load, Vec::new());
        if !request.is_absent(load) {
            targets.push(Target::Collect { node: load, limit });
        }
    }
    let summary = (request.execute)(request.plan, targets)?;
    let has_more = summary.collected.iter().any(|found| found.truncated);
    for found in summary.collected {
        inputs.insert(found.node, found.rows.into_iter().map(|cells| Row { cells, is_made_up: false }).collect());
    }
    Ok((inputs, has_more))
}

/// Drops ever smaller runs of rows, the last first, as long as no goal is lost.
pub(crate) fn shrink(trials: &mut Trials<'_>) -> Result<(), Error> {
    let mut allowance = trials.allowance();
    let mut run = trials.best.inputs.values().map(Vec::len).max().unwrap_or(0).next_power_of_two();
    while run > 1 {
        run /= 2;
        for load in trials.loads() {
            let len = trials.best.inputs[&load].len();
            // No input can do without all of its rows.
            if len <= run {
                continue;
            }
            for start in (0..len).step_by(run).rev() {
                if allowance == 0 {
                    return Ok(());
                }
                allowance -= 1;
                let mut inputs = trials.best.inputs.clone();
                inputs.entry(load).or_default().drain(start..len.min(start + run));
                trials.offer(inputs, loses_nothing)?;
            }
        }
    }
    Ok(())
}

fn loses_nothing(new: &Trial, best: &Trial) -> bool {
    new.met.iter().zip(&best.met).all(|(new, best)| new >= best)
}
