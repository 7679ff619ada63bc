//! The user's own code, which `snout-udf` runs.

mod functions;
mod storage;
mod stream;
mod stubs;

pub(crate) use functions::HostedCall;
use snout_data::batch::Batch;
use snout_data::{Bag, BagBuilder, Value};
use snout_plan::Plan;
use snout_storage::FileSystem;
use snout_udf::Hosts;
pub(crate) use storage::{load, location, store};
pub(crate) use stream::stream;
pub use stubs::Stubs;

use crate::fault::{Fault, Result};
use crate::graph::{Graph, Op, Store, StoreWith};
use crate::task::{Rows, Source, Task};
use crate::{Error, ErrorKind, Options};

/// Makes the user's classes, and changes the graph as they require.
pub(crate) fn prepare(plan: &Plan, graph: &mut Graph, _files: &FileSystem, options: &Options) -> Result<(), Error> {
    require_hosts(plan, graph, options)
}

/// Without hosts, refuses the first of the user's functions, classes and commands that the graph would run.
pub(crate) fn require_hosts(plan: &Plan, graph: &Graph, options: &Options) -> Result<(), Error> {
    let in_steps = graph.steps.iter().filter_map(|step| match &step.op {
        Op::UserLoad { class, .. } | Op::Store(Store { storer: StoreWith::User(class), .. }) => {
            Some((step.statement, &*class.name))
        }
        Op::Stream { command, .. } => Some((step.statement, &*command.command)),
        _ => None,
    });
    let calls = graph.hosted.iter().filter(|call| options.stubs.function(&call.name).is_none());
    let first = calls.map(|call| (call.statement, &*call.name)).chain(in_steps).min();
    match first.filter(|_| options.hosts.is_none()) {
        Some((node, code)) => {
            Err(Fault::of_kind(ErrorKind::NeedsTrust, format!("this would run `{code}`")).into_error(plan, node))
        }
        None => Ok(()),
    }
}

fn hosts(options: &Options) -> &Hosts {
    options.hosts.as_deref().expect("a graph that needs hosts is refused without them")
}

impl From<snout_udf::Error> for Fault {
    fn from(error: snout_udf::Error) -> Fault {
        let kind = match error.kind {
            snout_udf::ErrorKind::Unavailable => ErrorKind::Unsupported,
            snout_udf::ErrorKind::Failed => ErrorKind::Failed,
            snout_udf::ErrorKind::Cancelled => ErrorKind::Cancelled,
        };
        Fault::of_kind(kind, error.message)
    }
}

/// Quotes the row that a host failed on, and leaves its index in the fault.
fn blame(error: snout_udf::Error, rows: &Bag) -> Fault {
    match error.row.and_then(|index| Some((index, rows.rows().nth(index)?))) {
        Some((index, row)) => Fault::from(error).with_value(&Value::Tuple(row.into())).at(index as u32),
        None => error.into(),
    }
}

fn bag_of(batch: &Batch) -> Bag {
    let mut rows = BagBuilder::default();
    (0..batch.len()).for_each(|row| rows.push(batch.row(row)));
    rows.finish()
}

/// A task for each bag that `next` gives, up to the first fault. Rows are padded or cut to `width`.
fn source<'r>(width: Option<usize>, mut next: impl FnMut() -> Result<Option<Bag>> + Send + 'r) -> Source<'r> {
    let mut has_ended = false;
    Box::new(std::iter::from_fn(move || -> Option<Task<'r>> {
        let rows = if has_ended { None } else { next().transpose() };
        has_ended = !matches!(rows, Some(Ok(_)));
        let rows = rows?;
        Some(Box::new(move |_| Ok(Rows::of_values(rows?.rows(), width))))
    }))
}
