//! STREAM. Its input is complete first, and the command then runs only as far as its rows are wanted.

use std::collections::VecDeque;
use std::fs::File;
use std::io;

use parking_lot::Mutex;
use snout_plan::{Plan, Stream};
use snout_storage::{Folder, Output};

use super::{bag_of, blame, hosts, source};
use crate::fault::{Fault, Result};
use crate::graph::{Graph, Op, Purpose, Shuffle, StageId};
use crate::notes::Notes;
use crate::task::TaskSource;
use crate::{Error, Options};

pub(crate) struct HostedStream {
    pub written: Stream,
    /// The OUTPUT files after the first, once the command has ended.
    side_outputs: Mutex<Vec<(String, File)>>,
}

impl HostedStream {
    pub(crate) fn new(written: Stream) -> HostedStream {
        HostedStream { written, side_outputs: Mutex::default() }
    }
}

pub(crate) fn stream<'r>(
    stream: &'r HostedStream,
    input: TaskSource<'r>,
    width: Option<usize>,
    options: &Options,
) -> Result<TaskSource<'r>> {
    let mut command = hosts(options).stream(&stream.written)?;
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
                None => {
                    *stream.side_outputs.lock() = command.finish()?;
                    return Ok(None);
                }
            }
        }
    }))
}

/// Copies each command's further outputs into the folder of its job's STORE, as Pig's HadoopExecutableManager does.
pub(crate) fn store_side_outputs(plan: &Plan, graph: &Graph, outputs: &mut [(StageId, Output)]) -> Result<(), Error> {
    for (id, stage) in graph.stages.iter().enumerate() {
        let Op::Stream { command, .. } = &stage.op else { continue };
        let store = store_of_job(graph, id);
        let Some((_, output)) = outputs.iter_mut().find(|(id, _)| Some(*id) == store) else { continue };
        for (name, file) in command.side_outputs.lock().iter_mut() {
            copy_in(name, file, output).map_err(|error| Fault::from(error).into_error(plan, stage.statement))?;
        }
    }
    Ok(())
}

fn copy_in(name: &str, file: &mut File, output: &mut Output) -> io::Result<()> {
    let mut part = output.create(&format!("{}/part-00000", name.trim_start_matches("./")))?;
    io::copy(file, &mut part)?;
    part.finish()
}

/// The one STORE that a stage's rows reach before Pig would begin another job.
fn store_of_job(graph: &Graph, mut id: StageId) -> Option<StageId> {
    let readers = graph.readers();
    let mut has_shuffled = false;
    loop {
        let [(reader, _)] = readers[id][..] else { return None };
        id = reader;
        match &graph.stages[id].op {
            Op::Store(_) => return Some(id),
            Op::Shuffle(Shuffle { purpose: Purpose::Order { .. } | Purpose::Rank { .. }, .. }) => return None,
            Op::Shuffle(_) | Op::Aggregate(_) if has_shuffled => return None,
            Op::Shuffle(_) | Op::Aggregate(_) => has_shuffled = true,
            _ => {}
        }
    }
}
