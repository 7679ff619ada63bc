//! The check that the inputs of a merge join are sorted. Pig reads each file by itself, so files are not compared.

use std::mem;

use snout_data::batch::Batch;
use snout_data::{Value, compare_rows};

use super::Consumer;
use crate::fault::{Fault, Result, quote};

/// The first and last keys of some rows that are in order.
pub(super) struct Stretch {
    input: usize,
    file: Option<usize>,
    first: Vec<Value>,
    last: Vec<Value>,
}

impl Stretch {
    /// `None` if no row has a key. A null key is dropped, and so may stand anywhere. See the conformance case
    /// random-pipelines/merge-join-null-keys-anywhere.
    pub(super) fn of(keys: &Batch, input: usize, file: Option<usize>) -> Result<Option<Stretch>> {
        let (mut stretch, mut key) = (None, Vec::new());
        for row in 0..keys.len() {
            key.clear();
            key.extend(keys.row(row));
            if let [Value::Null] = key[..] {
                continue;
            }
            let so_far = stretch.get_or_insert_with(|| Stretch { input, file, first: key.clone(), last: key.clone() });
            so_far.check_next(&key).map_err(|fault| fault.at(row as u32))?;
            mem::swap(&mut so_far.last, &mut key);
        }
        Ok(stretch)
    }

    fn check_next(&self, key: &[Value]) -> Result<()> {
        if compare_rows(&self.last, key).is_le() {
            return Ok(());
        }
        let [last, key] = [&self.last, key].map(|key| quote(&Value::Tuple(key.into())));
        let side = if self.input == 0 { "left" } else { "right" };
        Err(Fault::new(format!("a merge join needs sorted inputs, but on the {side} the key {key} follows {last}")))
    }
}

/// The latest stretch of each input.
impl Consumer for [Option<Stretch>; 2] {
    type Item = Stretch;

    fn consume(&mut self, stretch: Stretch) -> Result<()> {
        let latest = &mut self[stretch.input];
        if let Some(latest) = latest
            && latest.file == stretch.file
        {
            latest.check_next(&stretch.first)?;
        }
        *latest = Some(stretch);
        Ok(())
    }
}
