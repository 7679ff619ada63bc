//! The user's own code, which `snout-udf` runs.

mod casters;
mod functions;
mod interfaces;
mod loaders;
mod misfits;
mod prepare;
mod shared_state;
mod storers;
mod stream;
mod stubs;

use std::path::Path;

pub(crate) use functions::{Callee, HostedCall, rows_after_the_last};
pub(crate) use loaders::{load, location};
pub(crate) use misfits::{blame_misfit, misfit_notices};
pub(crate) use prepare::prepare;
pub(crate) use shared_state::Pace;
use snout_data::batch::Batch;
use snout_data::{Bag, BagBuilder, Value};
use snout_storage::FileSystem;
use snout_udf::Hosts;
pub(crate) use storers::{UserStorer, store};
pub(crate) use stream::{HostedStream, store_side_outputs, stream};
pub use stubs::Stubs;

use crate::fault::{Fault, Result};
use crate::task::{Rows, Task, TaskSource};
use crate::{ErrorKind, Options};

fn hosts(options: &Options) -> &Hosts {
    options.hosts.as_deref().expect("a graph that needs hosts is refused without them")
}

/// The location for a loader or storer. It is what the script wrote, unless a mapping or `cd` leads elsewhere.
fn told_location(written: &str, local: Option<&Path>, files: &FileSystem) -> String {
    match local {
        Some(local) if local != files.working_folder().join(written) => local.display().to_string(),
        _ => written.to_owned(),
    }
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
    if let Some(index) = error.row
        && let Some(row) = rows.rows().nth(index)
    {
        return Fault::from(error).with_value(&Value::Tuple(row.into())).at(index as u32);
    }
    error.into()
}

fn bag_of(batch: &Batch) -> Bag {
    let mut rows = BagBuilder::default();
    for row in 0..batch.len() {
        rows.push(batch.row(row));
    }
    rows.finish()
}

/// A task for each bag that `next` gives, up to the first fault. Rows are padded or cut to `width`.
fn source<'r>(width: Option<usize>, mut next: impl FnMut() -> Result<Option<Bag>> + Send + 'r) -> TaskSource<'r> {
    let mut has_ended = false;
    Box::new(std::iter::from_fn(move || -> Option<Task<'r>> {
        let rows = if has_ended { None } else { next().transpose() };
        has_ended = !matches!(rows, Some(Ok(_)));
        let rows = rows?;
        Some(Box::new(move |_| Ok(Rows::of_values(rows?.rows(), width))))
    }))
}
