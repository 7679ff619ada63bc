//! The results of a costly function for the texts that it has met, since paths, agents and dates repeat in real data.

use rustc_hash::FxHashMap;
use snout_data::Value;
use snout_functions::Function;

use crate::fault::Result;

const MOST_TEXTS: usize = 32 << 10;
const LONGEST_TEXT: usize = 256;

pub(super) struct Remembered {
    results: FxHashMap<Box<str>, Value>,
    /// The credit falls with each miss and rises with each hit. At zero, the texts are taken not to repeat.
    credit: usize,
}

impl Remembered {
    pub(super) fn new(function: &Function) -> Remembered {
        Remembered { results: FxHashMap::default(), credit: if function.is_costly { MOST_TEXTS / 4 } else { 0 } }
    }

    pub(super) fn is_useful(&self) -> bool {
        self.credit > 0
    }

    #[inline]
    pub(super) fn get_or(&mut self, text: &str, compute: impl FnOnce() -> Result<Value>) -> Result<Value> {
        if let Some(known) = self.results.get(text) {
            self.credit = MOST_TEXTS.min(self.credit + 1);
            return Ok(known.clone());
        }
        let result = compute()?;
        self.credit = self.credit.saturating_sub(1);
        if text.len() <= LONGEST_TEXT {
            if self.results.len() == MOST_TEXTS {
                self.results.clear();
            }
            self.results.insert(text.into(), result.clone());
        }
        Ok(result)
    }
}
