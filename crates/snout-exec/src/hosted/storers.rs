//! STORE through the user's classes.

use std::path::{Component, PathBuf};
use std::sync::Arc;

use snout_data::batch::Batch;
use snout_data::{Bag, Schema, Value};
use snout_plan::{Node, NodeId, Plan};
use snout_storage::{FileError, FileSystem, Output, private_temp_dir};
use snout_udf::{Function, Hosts, Interface, JavaStorer, StorageUse};
use tempfile::TempDir;

use super::{HostedCall, bag_of, blame, hosts, told_location};
use crate::Error;
use crate::context::Context;
use crate::fault::{Fault, Result};
use crate::graph::{ExprOp, Graph, Op, Store, StoreWith, UserClass};
use crate::sinks::{Consumer, Delivery, InOrder, Outcome, Sink, Turns};

/// A storer of the user's. All but its class is settled once that has been asked.
pub(crate) struct UserStorer {
    pub class: UserClass,
    pub overwrites: bool,
    /// `None` where a test or preview must keep the real location from it.
    location: Option<String>,
}

impl UserStorer {
    pub(crate) fn new(class: UserClass) -> UserStorer {
        UserStorer { class, overwrites: false, location: None }
    }
}

fn planned(node: &Node, class: &UserClass, location: &str, hosts: &Hosts) -> Result<JavaStorer> {
    let schema = node.schema.as_ref();
    Ok(hosts.storer(&StorageUse { class: &class.name, options: &class.options, location, schema })?)
}

/// The local folder that a STORE's path stands for. There is none for a path with a scheme that no mapping has.
fn local_folder(node: &Node, path: &str, files: &FileSystem) -> Result<Option<PathBuf>> {
    match files.target(path, node.origin.folder.as_deref()) {
        Ok(local) => Ok(Some(local)),
        Err(FileError::Remote(_)) => Ok(None),
        Err(error) => Err(error.into()),
    }
}

pub(super) fn wanted_files(
    node: &Node,
    class: &UserClass,
    path: &str,
    files: &FileSystem,
    hosts: &Hosts,
) -> Result<Vec<String>> {
    let location = told_location(path, local_folder(node, path, files)?.as_deref(), files);
    Ok(planned(node, class, &location, hosts)?.facts()?.files)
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
        let statement = graph.stages[id].statement;
        let Op::Store(store) = &mut graph.stages[id].op else { continue };
        let direct = settle(plan, statement, store, files, hosts).map_err(|fault| fault.into_error(plan, statement))?;
        if let Some(call) = direct {
            graph.stages[id].op = Op::Filter(ExprOp::Hosted(call.clone()).of([ExprOp::Rest(0).into()]));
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
    let node = &plan[statement];
    let local = local_folder(node, &store.path, files)?;
    let location = told_location(&store.path, local.as_deref(), files);
    let storer = planned(node, &user.class, &location, hosts)?;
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
    match local {
        Some(local) if folder == local => user.location = (!files.is_overlay()).then_some(location),
        // The storer has left its location relative, and the JVM is running in a private folder.
        Some(local) if folder.ends_with(&location) => {
            user.location = (!files.is_overlay()).then_some(local.display().to_string());
        }
        _ => {
            store.path = folder.display().to_string();
            user.location = Some(location);
        }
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
    let (mut scratch, mut stand_in) = (None, None);
    let location = match &user.location {
        Some(location) => location.clone(),
        None => {
            let names = output.path().components().filter(|part| matches!(part, Component::Normal(_)));
            let folder = scratch.insert(private_temp_dir("snout-store-")?).path().join(names.collect::<PathBuf>());
            stand_in.insert(folder).display().to_string()
        }
    };
    let used = StorageUse { class: &user.class.name, options: &user.class.options, location: &location, schema };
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
