//! Drops input rows for as long as a difference stays.

use super::datasets::Inputs;

/// Drops ever shorter runs of rows, the last first. `still_differs` gives `None` when there is no time for more.
pub(crate) fn shrink<E>(
    mut inputs: Inputs,
    mut still_differs: impl FnMut(&Inputs) -> Result<Option<bool>, E>,
) -> Result<Inputs, E> {
    let mut run = inputs.rows.iter().map(Vec::len).max().unwrap_or(0).next_power_of_two();
    loop {
        let before = inputs.row_count();
        for dataset in 0..inputs.rows.len() {
            let len = inputs.rows[dataset].len();
            // To drop all the rows has been tried with a longer run.
            if len <= run / 2 {
                continue;
            }
            for start in (0..len).step_by(run).rev() {
                let mut smaller = inputs.clone();
                smaller.rows[dataset].drain(start..len.min(start + run));
                match still_differs(&smaller)? {
                    Some(true) => inputs = smaller,
                    Some(false) => {}
                    None => return Ok(inputs),
                }
            }
        }
        // One row's going may free another, such as its partner in a join.
        if run == 1 && inputs.row_count() == before {
            return Ok(inputs);
        }
        run = run.div_ceil(2);
    }
}
