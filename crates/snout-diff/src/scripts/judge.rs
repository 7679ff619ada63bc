//! Decides whether two versions differ on some rows, or only seem to because Pig leaves something undefined.
//!
//! Each version is run again with every undefined order shuffled. An aspect counts only if it stays the same within
//! each version. If the versions can give the same results, the chance of that in n rounds is at most 1 in 4ⁿ.

use snout_examples::Results;

use super::aspects::{Aspect, Orders, differing_aspects};
use super::comparison::runs_code;
use super::datasets::{Datasets, Inputs};
use super::model::{Given, Manner, Model, Obstacle, Outcome, Output, Sorting, with_empty_texts_as_nulls};

/// With no more rows than this, each choice that Pig may make comes up often enough to be seen.
const FEW_ROWS: usize = 6;
const MANY_ROWS: usize = 200;
/// A sort may always pick the 3 rows of 6 that chance picks once in 20 rounds.
const ROUNDS_FOR_RARE_CHOICES: u64 = 240;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Judgement {
    Same,
    /// The results differ, but Pig could as well have made them agree.
    Undefined,
    Different,
    /// The old result is certain. The new one is often another, because it is sorted less.
    LessSorted,
}

impl Judgement {
    pub(super) fn is_difference(self) -> bool {
        matches!(self, Judgement::Different | Judgement::LessSorted)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Care {
    /// Enough to steer a search.
    Glance,
    /// Enough to report a difference.
    Full,
}

/// One output of both versions.
#[derive(Clone)]
pub(super) struct Judge<'a> {
    pub models: [&'a Model<'a>; 2],
    pub datasets: &'a Datasets<'a>,
    pub outputs: [Output; 2],
    pub orders: Orders,
    sortings: [Sorting; 2],
}

impl<'a> Judge<'a> {
    pub(super) fn new(models: [&'a Model<'a>; 2], datasets: &'a Datasets<'a>, outputs: [Output; 2]) -> Judge<'a> {
        let sortings = [0, 1].map(|side| models[side].sorting(outputs[side].relation));
        // A new order breaks nothing that read the old output.
        let orders =
            Orders { of_rows: sortings[0].is_sorted, in_bags: sortings.iter().all(|sorting| sorting.sorts_bags) };
        Judge { models, datasets, outputs, orders, sortings }
    }

    /// Makes an outcome what the output would hold.
    pub(super) fn as_written(&self, side: usize, mut outcome: Outcome) -> Outcome {
        if let Outcome::Rows(rows) = &mut outcome
            && self.models[side].writes_plain_text(self.outputs[side])
        {
            with_empty_texts_as_nulls(rows);
        }
        outcome
    }

    fn run(&self, side: usize, given: &Given, results: &Results, manner: Manner) -> Result<Outcome, Obstacle> {
        let mut outcomes = self.models[side].run(given, results, &[self.outputs[side].relation], manner)?;
        Ok(self.as_written(side, outcomes.remove(0)))
    }

    pub(super) fn outcomes(&self, inputs: &Inputs) -> Result<[Outcome; 2], Obstacle> {
        let run = |side| self.run(side, &self.datasets.given(side, inputs), &inputs.results, Manner::Plain);
        Ok([run(0)?, run(1)?])
    }

    pub(super) fn judge(&self, inputs: &Inputs, care: Care) -> Result<Judgement, Obstacle> {
        self.judge_outcomes(inputs, &self.outcomes(inputs)?, care)
    }

    /// `plain` are the outcomes that [`Judge::outcomes`] gives.
    pub(super) fn judge_outcomes(
        &self,
        inputs: &Inputs,
        plain: &[Outcome; 2],
        care: Care,
    ) -> Result<Judgement, Obstacle> {
        let mut aspects = differing_aspects(&plain[0], &plain[1], self.orders);
        if aspects.is_empty() {
            return Ok(Judgement::Same);
        }
        let given = [0, 1].map(|side| self.datasets.given(side, inputs));
        if aspects == [Aspect::Failure] && !self.fails_in_a_real_run(&given, &inputs.results, plain)? {
            return Ok(Judgement::Same);
        }
        let [old_keys, new_keys] = self.sortings.map(|sorting| sorting.keys);
        // A version that sorts more may always make a choice that the other makes too seldom to be seen among many rows.
        if old_keys < new_keys && inputs.row_count() > FEW_ROWS {
            aspects.retain(|aspect| matches!(aspect, Aspect::Failure | Aspect::Count));
        }
        let may_be_less_sorted = self.has_lost_a_sort();
        let rounds = match care {
            Care::Glance => 2,
            Care::Full if old_keys != new_keys && self.may_miss_a_choice(inputs) => ROUNDS_FOR_RARE_CHOICES,
            Care::Full if old_keys != new_keys => 48,
            Care::Full if inputs.row_count() > MANY_ROWS => 10,
            Care::Full => 20,
        };
        // Each aspect, with whether the new version has kept to it, and how often it has differed from the old.
        let mut tallies: Vec<_> = aspects.into_iter().map(|aspect| (aspect, true, 0)).collect();
        for round in 0..rounds {
            if tallies.is_empty() {
                break;
            }
            // The seeds of a full check are not those that the search has been steered by.
            let shuffled = |side: usize| Manner::Shuffled(rounds * 1000 + round * 2 + side as u64);
            let old = self.run(0, &given[0], &inputs.results, shuffled(0))?;
            let new = self.run(1, &given[1], &inputs.results, shuffled(1))?;
            tallies.retain_mut(|(aspect, is_steady, differences)| {
                *is_steady &= aspect.is_same(&plain[1], &new);
                *differences += u64::from(!aspect.is_same(&plain[0], &new));
                aspect.is_same(&plain[0], &old) && (*is_steady || may_be_less_sorted)
            });
        }
        Ok(if tallies.iter().any(|(_, is_steady, _)| *is_steady) {
            Judgement::Different
        } else if tallies.iter().any(|(.., differences)| differences * 4 + 2 >= rounds) {
            Judgement::LessSorted
        } else {
            Judgement::Undefined
        })
    }

    /// Whether so many rounds are both needed and cheap.
    fn may_miss_a_choice(&self, inputs: &Inputs) -> bool {
        let starts_code = |side: usize| {
            runs_code(self.models[side], &self.models[side].plan.upstream(&[self.outputs[side].relation]))
        };
        (4..=FEW_ROWS).contains(&inputs.row_count()) && !(0..2).any(starts_code)
    }

    /// Whether the new version has dropped a whole ORDER. To drop only a key makes ties, which are no difference.
    fn has_lost_a_sort(&self) -> bool {
        self.sortings[1].sorts < self.sortings[0].sorts
    }

    /// An expression that fails may be one whose value nothing needs.
    fn fails_in_a_real_run(
        &self,
        given: &[Given; 2],
        results: &Results,
        plain: &[Outcome; 2],
    ) -> Result<bool, Obstacle> {
        let side = usize::from(plain[0].rows().is_some());
        Ok(matches!(self.run(side, &given[side], results, Manner::Optimised)?, Outcome::Failed { .. }))
    }
}
