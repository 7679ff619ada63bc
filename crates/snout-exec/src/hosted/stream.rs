//! STREAM. Its input is complete first, and the command then runs only as far as its rows are wanted.

use std::collections::VecDeque;

use snout_plan::Stream;

use super::{bag_of, blame, hosts, source};
use crate::Options;
use crate::fault::{Fault, Result};
use crate::notes::Notes;
use crate::task::Source;

pub(crate) fn stream<'r>(
    stream: &Stream,
    input: Source<'r>,
    width: Option<usize>,
    options: &Options,
) -> Result<Source<'r>> {
    let mut command = hosts(options).stream(stream)?;
    let (mut input, mut unsent) = (Some(input), VecDeque::new());
    Ok(source(width, move || {
        loop {
            if let Some(rows) = command.pull()? {
                return Ok(Some(rows));
            }
            if let Some(rows) = unsent.pop_front() {
                command.push(&rows).map_err(|error| Fault { row: None, ..blame(error, &rows) })?;
                continue;
            }
            match input.as_mut().map(Iterator::next) {
                Some(Some(task)) => unsent.extend(task(&mut Notes::default())?.map(|rows| bag_of(&rows.batch))),
                Some(None) => {
                    input = None;
                    command.close()?;
                }
                None => return Ok(None),
            }
        }
    }))
}
