//! STORE through the user's classes.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use snout_data::batch::Batch;
use snout_data::{Bag, Schema, Value};
use snout_plan::{NodeId, Plan};
use snout_storage::{FileError, FileSystem, Output, private_temp_dir};
use snout_udf::{Function, Hosts, Interface, JavaStorer, StorageUse};
use tempfile::TempDir;

use super::{HostedCall, bag_of, blame, hosts};
use crate::Error;
use crate::context::Context;
use crate::fault::{Fault, Result};
use crate::graph::{Graph, Kind, Op, Store, StoreWith, UserClass};
use crate::sinks::{Consumer, Delivery, InOrder, Outcome, Sink, Turns};

/// A storer of the user's. All but its class is settled once that has been asked.
pub(crate) struct UserStorer {
    pub class: UserClass,
    pub overwrites: bool,
    /// The location that it is given, where the folder that it writes is another.
    location: Option<String>,
    /// Whether the real location must be kept from it, as in a test or preview.
    needs_stand_in: bool,
}

impl UserStorer {
    pub(crate) fn new(class: UserClass) -> UserStorer {
        UserStorer { class, overwrites: false, location: None, needs_stand_in: false }
    }
}

/// The storer, and its location: a local path, or else what the script wrote, which may name a table.
fn planned(
    plan: &Plan,
    statement: NodeId,
    class: &UserClass,
    path: &str,
    files: &FileSystem,
    hosts: &Hosts,
) -> Result<(JavaStorer, String)> {
    let node = &plan[statement];
    let location = match files.target(path, node.origin.folder.as_deref()) {
        Ok(local) => local.display().to_string(),
        Err(FileError::Remote(_)) => path.to_owned(),
        Err(error) => return Err(error.into()),
    };
    let schema = node.schema.as_ref();
    let storer =
        hosts.storer(&StorageUse { class: &class.name, options: &class.options, location: &location, schema })?;
    Ok((storer, location))
}

pub(super) fn wanted_files(
    plan: &Plan,
    statement: NodeId,
    class: &UserClass,
    path: &str,
    files: &FileSystem,
    hosts: &Hosts,
) -> Result<Vec<String>> {
    Ok(planned(plan, statement, class, path, files, hosts)?.0.facts()?.files)
}

/// Asks each storer where it writes. One that writes no folder has no output to stage, so it is simply called.
pub(super) fn settle_destinations(
    plan: &Plan,
    graph: &mut Graph,
    files: &FileSystem,
    hosts: &Hosts,
) -> Result<(), Error> {
    for target in 0..graph.ends.len() {
        let id = graph.ends[target];
        let statement = graph.steps[id].statement;
        let Op::Store(store) = &mut graph.steps[id].op else { continue };
        let direct = settle(plan, statement, store, files, hosts).map_err(|fault| fault.into_error(plan, statement))?;
        if let Some(call) = direct {
            graph.steps[id].op = Op::Filter(Kind::Hosted(call.clone()).of([Kind::Rest(0).into()]));
            graph.hosted.push(call);
            graph.ends[target] = graph.add(Op::Discard, vec![id], statement);
        }
    }
    Ok(())
}

fn settle(
    plan: &Plan,
    statement: NodeId,
    store: &mut Store,
    files: &FileSystem,
    hosts: &Hosts,
) -> Result<Option<Arc<HostedCall>>> {
    let StoreWith::User(user) = &mut store.storer else { return Ok(None) };
    let (storer, location) = planned(plan, statement, &user.class, &store.path, files, hosts)?;
    let destination = storer.destination()?;
    let name = user.class.name.clone();
    let Some(folder) = destination.folder else {
        if files.is_overlay() {
            return Err(Fault::unsupported(format!(
                "`{name}` does not write to a folder, so a test or preview could not keep its rows to itself"
            )));
        }
        storer.check()?;
        let function = Box::new(DirectStorer { storer, reduces: store.reduces });
        return Ok(Some(Arc::new(HostedCall::ready_made(name, statement, function))));
    };
    user.overwrites = destination.overwrites;
    user.needs_stand_in = files.is_overlay();
    if folder != Path::new(&location) {
        store.path = folder.display().to_string();
        user.location = Some(location);
    }
    Ok(None)
}

/// A storer as a condition that takes every row and keeps none.
struct DirectStorer {
    storer: JavaStorer,
    reduces: bool,
}

impl Function for DirectStorer {
    fn start(&mut self, _: &Interface) -> Result<(), snout_udf::Error> {
        self.storer.start(self.reduces)
    }

    fn call(&mut self, rows: &Bag) -> Result<Vec<Value>, snout_udf::Error> {
        self.storer.write(rows)?;
        Ok(vec![Value::Boolean(false); rows.len()])
    }

    fn finish(&mut self) -> Result<(), snout_udf::Error> {
        self.storer.finish()
    }
}

pub(crate) fn store<'r>(
    user: &UserStorer,
    schema: Option<&Schema>,
    reduces: bool,
    output: Output,
    context: &Context<'_>,
) -> Result<Box<dyn Sink<'r> + 'r>> {
    // A storer may write at its location without Hadoop, so a test or preview gives it one that only ends the same.
    let scratch =
        if user.needs_stand_in && user.location.is_none() { Some(private_temp_dir("snout-store-")?) } else { None };
    let names: PathBuf = output.path().components().filter(|part| matches!(part, Component::Normal(_))).collect();
    let stand_in = scratch.as_ref().map(|scratch| scratch.path().join(names));
    let folder = stand_in.as_deref().unwrap_or(output.path()).display().to_string();
    let location = user.location.as_ref().unwrap_or(&folder);
    let used = StorageUse { class: &user.class.name, options: &user.class.options, location, schema };
    let mut storer = hosts(context.options).storer(&used)?;
    storer.stage(output.path(), &output.staging_path(), stand_in.as_deref())?;
    storer.start(reduces)?;
    Ok(Box::new(InOrder::new(Storing { storer, output, _scratch: scratch }, context.threads())))
}

struct Storing {
    storer: JavaStorer,
    output: Output,
    _scratch: Option<TempDir>,
}

impl Consumer for Storing {
    type Item = Batch;

    fn consume(&mut self, rows: Batch) -> Result<()> {
        let rows = bag_of(&rows);
        self.storer.write(&rows).map_err(|error| Fault { row: None, ..blame(error, &rows) })
    }
}

impl<'r> Sink<'r> for InOrder<Storing> {
    fn push(&self, delivery: Delivery) -> Result<()> {
        InOrder::push(self, delivery.turn, delivery.rows)
    }

    fn turns(&self) -> Vec<&dyn Turns> {
        vec![self]
    }

    fn finish(self: Box<Self>) -> Result<Outcome<'r>> {
        let mut storing = self.into_consumer();
        storing.storer.finish()?;
        Ok(Outcome::Written(storing.output))
    }
}
