//! When a JOIN would be faster on a cluster with another strategy. Only one that Pig accepts there is advised.

use snout_plan::{JoinStrategy, KeyedInput};

use super::wording::{counted_rows, key_text, share};
use super::{KeyStatistics, StepStatistics};

/// With fewer rows than this in every input, no strategy makes a difference.
const FEWEST_ROWS: u64 = 1000;
/// An input of up to this many rows is taken to fit in a task's memory.
const MOST_REPLICATED_ROWS: u64 = 100_000;
/// Replicating pays if the large input has this many times the rows of all the others.
const SIZE_RATIO: u64 = 10;
/// A key is skewed if it has at least one in this many of an input's rows.
const SKEWED_SHARE: u64 = 4;

impl StepStatistics {
    pub(super) fn advice(&self, inputs: &[KeyedInput], strategy: JoinStrategy, keys: &KeyStatistics) -> Vec<String> {
        let rows: Option<Vec<u64>> = self.inputs.iter().map(|input| input.rows).collect();
        let (JoinStrategy::Hash, Some(rows)) = (strategy, rows) else { return Vec::new() };
        self.replicate(inputs, &rows).into_iter().chain(self.spread_skewed_key(inputs, &rows, keys)).collect()
    }

    /// Pig streams the first input past the others, so it refuses this for a RIGHT or FULL join.
    fn replicate(&self, inputs: &[KeyedInput], rows: &[u64]) -> Option<String> {
        let large = (0..rows.len()).max_by_key(|&input| rows[input])?;
        let others = rows.iter().sum::<u64>() - rows[large];
        let pays = rows[large] >= FEWEST_ROWS.max(others * SIZE_RATIO) && others <= MOST_REPLICATED_ROWS;
        if !(pays && inputs[0].required && can_be_first(inputs, large)) {
            return None;
        }
        let small = match &self.inputs[..] {
            [_, _] => format!("`{}` has", self.inputs[1 - large].name),
            _ => "the smaller inputs have".to_owned(),
        };
        let change = self.change(large, "replicated");
        Some(format!("advice: {small} only {}, so {change} to avoid the shuffle", counted_rows(others)))
    }

    /// Pig samples the first of exactly two inputs, and partitions the rows itself.
    fn spread_skewed_key(&self, inputs: &[KeyedInput], rows: &[u64], keys: &KeyStatistics) -> Option<String> {
        if inputs.len() != 2 || self.node.written.partitioner.is_some() {
            return None;
        }
        let heaviest = keys.heaviest.first()?;
        let input = usize::from(heaviest.rows[1] > heaviest.rows[0]);
        let is_skewed = rows[input] >= FEWEST_ROWS && heaviest.rows[input] * SKEWED_SHARE >= rows[input];
        if !(is_skewed && can_be_first(inputs, input)) {
            return None;
        }
        Some(format!(
            "advice: one reducer gets {} of `{}` for key {}, so {} to spread it",
            share(heaviest.rows[input], rows[input]),
            self.inputs[input].name,
            key_text(&heaviest.key),
            self.change(input, "skewed")
        ))
    }

    fn change(&self, first: usize, strategy: &str) -> String {
        match first {
            0 => format!("add USING '{strategy}'"),
            _ => format!("put `{}` first and add USING '{strategy}'", self.inputs[first].name),
        }
    }
}

/// Moving an input of a LEFT or RIGHT join would change which rows are kept.
fn can_be_first(inputs: &[KeyedInput], input: usize) -> bool {
    input == 0 || inputs.iter().all(|side| side.required == inputs[0].required)
}
