//! Compares two outputs that have the same rows, position by position.

use snout_fixture::{RowMatcher, RowPair};
use snout_storage::SavedOutput;

use super::columns::Columns;
use super::{Error, Options};

#[derive(Debug)]
pub struct Disorder {
    /// The first position at which the outputs have different rows, counted from 1.
    pub first_position: u64,
    pub positions: u64,
    pub(super) first_pair: RowPair,
}

pub(super) fn find_disorder(
    outputs: &[SavedOutput; 2],
    columns: &Columns,
    matcher: RowMatcher,
    options: &Options,
) -> Result<Option<Disorder>, Error> {
    let bytes_read = options.progress.start(outputs[0].size() + outputs[1].size());
    let [mut first_rows, mut second_rows] = [0, 1].map(|side| outputs[side].rows(bytes_read.clone()));
    let (mut first, mut second) = (Vec::new(), Vec::new());
    let mut disorder: Option<Disorder> = None;
    let mut position = 0;
    while first_rows.read(&mut first)? && second_rows.read(&mut second)? {
        options.require_not_cancelled()?;
        position += 1;
        columns.line_up(0, &mut first);
        columns.line_up(1, &mut second);
        if first == second {
            continue;
        }
        columns.parse(&mut first);
        columns.parse(&mut second);
        if matcher.differing_columns(&first, &second).next().is_none() {
            continue;
        }
        match &mut disorder {
            Some(disorder) => disorder.positions += 1,
            None => {
                let first_pair = RowPair::Changed(first.clone(), second.clone());
                disorder = Some(Disorder { first_position: position, positions: 1, first_pair });
            }
        }
    }
    Ok(disorder)
}
