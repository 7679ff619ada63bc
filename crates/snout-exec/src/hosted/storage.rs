//! LOAD and STORE through the user's classes.

use std::path::Path;

use snout_data::Schema;
use snout_data::batch::Batch;
use snout_plan::Node;
use snout_storage::{FileSystem, Output};
use snout_udf::JavaStorer;

use super::{bag_of, blame, hosts, source};
use crate::Options;
use crate::context::Context;
use crate::fault::{Fault, Result};
use crate::graph::UserClass;
use crate::sinks::{Consumer, Delivery, InOrder, Outcome, Sink, Turns};
use crate::task::Source;

/// What a loader is told to read: the script's own path where that is where the data is, or else a list of files.
pub(crate) fn location(path: &str, folder: Option<&Path>, files: &FileSystem) -> Result<String> {
    let found = match files.inputs(path, folder) {
        Ok(found) => found,
        // It may name a table, or something else that only the loader understands.
        Err(error) if error.is_absent() => return Ok(path.into()),
        Err(error) => return Err(error.into()),
    };
    if found.iter().all(|file| file.physical == file.path) && !path.contains(',') {
        return Ok(files.source(path, folder)?.display().to_string());
    }
    Ok(found.iter().map(|file| file.physical.to_string_lossy()).collect::<Vec<_>>().join(","))
}

pub(crate) fn load<'r>(class: &UserClass, location: &str, node: &Node, options: &Options) -> Result<Source<'r>> {
    let mut loader = hosts(options).loader(&class.name, &class.options, location, node.schema.as_ref())?;
    let width = node.schema.as_ref().map(|schema| schema.len());
    Ok(source(width, move || Ok(Some(loader.read()?).filter(|rows| !rows.is_empty()))))
}

pub(crate) fn store<'r>(
    class: &UserClass,
    schema: Option<&Schema>,
    reduces: bool,
    output: Output,
    context: &Context<'_>,
) -> Result<Box<dyn Sink<'r> + 'r>> {
    let storer = hosts(context.options).storer(&class.name, &class.options, &output.staging_path(), schema, reduces)?;
    Ok(Box::new(InOrder::new(Storing { storer, output }, context.threads())))
}

struct Storing {
    storer: JavaStorer,
    output: Output,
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
        let Storing { storer, output } = self.into_consumer();
        storer.finish()?;
        Ok(Outcome::Written(output))
    }
}
