//! Records in the order of their arrival, cut into parts that can be read again and again.

use parking_lot::Mutex;

use super::spill::Runs;
use super::{Record, Records, spill_failed};
use crate::fault::Result;

/// There is always a last part, which is in memory. It is empty only if there are no records.
#[derive(Default)]
pub(crate) struct Parts {
    written: Option<Mutex<Runs>>,
    last: Records,
}

impl Parts {
    pub(crate) fn len(&self) -> usize {
        1 + self.written.as_ref().map_or(0, |runs| runs.lock().len())
    }

    pub(crate) fn push(&mut self, record: Record<'_>, part_bytes: usize) -> Result<()> {
        if self.last.len() > 0 && self.last.byte_len() >= part_bytes {
            let runs = match &mut self.written {
                Some(runs) => runs,
                none => none.insert(Runs::new().map_err(spill_failed)?.into()),
            };
            runs.get_mut()
                .add(std::mem::take(&mut self.last).iter(0).map(|(record, _)| record))
                .map_err(spill_failed)?;
        }
        self.last.push_copy(record);
        Ok(())
    }

    pub(crate) fn read(&self, part: usize, mut visit: impl FnMut(Record<'_>)) -> Result<()> {
        let runs = match &self.written {
            Some(runs) if part + 1 < self.len() => runs,
            _ => {
                for (record, _) in self.last.iter(0) {
                    visit(record);
                }
                return Ok(());
            }
        };
        let bytes = runs.lock().read(part).map_err(spill_failed)?;
        let mut rest = &bytes[..];
        while !rest.is_empty() {
            visit(Record(rest));
            rest = &rest[Record(rest).len()..];
        }
        Ok(())
    }
}
