//! The results of a costly function for the texts that it has met, since paths, agents and dates repeat in real data.

use snout_data::Value;
use snout_data::batch::{Batch, Column, ColumnBuilder};
use snout_functions::Function;

use crate::encoding::{KeyForm, Keys};
use crate::fault::Result;
use crate::key_table::{KeyTable, MISSING, Probes};

const MOST_TEXTS: usize = 32 << 10;
const LONGEST_TEXT: usize = 256;

pub(super) struct Remembered {
    texts: KeyTable,
    /// One for each text.
    results: Vec<Value>,
    /// The credit falls with each miss and rises with each hit. At zero, the texts are taken not to repeat.
    credit: usize,
}

impl Remembered {
    pub(super) fn new(function: &Function) -> Remembered {
        let credit = if function.is_costly { MOST_TEXTS / 4 } else { 0 };
        Remembered { texts: KeyTable::new(), results: Vec::new(), credit }
    }

    pub(super) fn is_useful(&self) -> bool {
        self.credit > 0
    }

    /// The result for each of `len` texts. `compute` is given the rows whose texts are new, in order.
    pub(super) fn results(
        &mut self,
        texts: &Column,
        len: usize,
        compute: impl FnOnce(&[u32]) -> Result<Column>,
    ) -> Result<Column> {
        // After a failure, some texts have no result.
        if self.texts.len() >= MOST_TEXTS || self.texts.len() != self.results.len() {
            (self.texts, self.results) = (KeyTable::new(), Vec::new());
        }
        let probes = Probes::new(Keys::new(&Batch::new(len, vec![texts.clone()]), KeyForm::default(), 0));
        let mut new_rows = Vec::new();
        let numbers = self.texts.number_each(&probes, &probes.all_rows(), |row| {
            new_rows.push(row as u32);
            probes.keys.get(row).len() <= LONGEST_TEXT
        });
        let computed = if new_rows.is_empty() { Column::NULL } else { compute(&new_rows)? };
        let (mut column, mut next_computed) = (ColumnBuilder::default(), 0);
        for number in numbers {
            if let Some(known) = self.results.get(number as usize) {
                column.push_cell(known.into());
                continue;
            }
            let result = computed.value(next_computed);
            next_computed += 1;
            column.push_cell((&result).into());
            if number != MISSING {
                self.results.push(result);
            }
        }
        self.credit = (self.credit + len - new_rows.len()).saturating_sub(new_rows.len()).min(MOST_TEXTS);
        Ok(column.finish())
    }
}
