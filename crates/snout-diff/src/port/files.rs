//! Writes rows into the folder of one run of the command.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use snout_data::{Schema, Tuple};
use snout_exec::{Summary, Target};
use snout_functions::storage::PIG_STORAGE;
use snout_plan::{Class, Load, Node, NodeId, Operator, Origin, Plan, StorageCall, Store};
use snout_storage::FileSystem;

use super::runs::Port;
use crate::scripts::datasets::{Dataset, Reading};
use crate::scripts::model::{Given, Obstacle};

impl Port<'_> {
    /// Writes one file, and reads it back as the script would, since a loader may skip a header or misread a cell.
    ///
    /// Returns the name of the folder that it was read back from.
    pub(super) fn write_input(
        &self,
        dataset: &Dataset<'_>,
        rows: &[Tuple],
        given: &mut Given,
        top: &Path,
        path: &Path,
    ) -> Result<String, Obstacle> {
        let first = &dataset.readings[0];
        let is_own_format = !first.reads_lines() && is_writable(&first.load.loader);
        let (storer, schema, rows) = match first.delimiter() {
            _ if is_own_format => (first.load.loader.clone(), first.schema.cloned(), given[&first.node].clone()),
            Some(_) => (plain_text(first.load.loader.options.first()), None, rows.into()),
            None => (plain_text(None), None, rows.into()),
        };
        // A name such as `orders.gz` makes the storer compress.
        let staged = format!("staged{}.{}", first.node.0, path.extension().unwrap_or("rows".as_ref()).display());
        self.store(rows, schema, storer, top, &staged)?;
        let mut parts = top.join(&staged).read_dir().map_err(obstacle)?.flatten();
        match parts.find(|entry| entry.file_name().to_string_lossy().starts_with("part")) {
            Some(part) => fs::copy(part.path(), top.join(path)).map(drop),
            None => fs::write(top.join(path), ""),
        }
        .map_err(obstacle)?;
        for reading in dataset.readings.iter().filter(|reading| is_own_format || reading.reads_lines()) {
            self.read_back(reading, Load { path: staged.clone(), ..reading.load.clone() }, given, top)?;
        }
        Ok(staged)
    }

    /// The same for one LOAD, in PigStorage's format in place of its own.
    pub(super) fn write_plain_input(
        &self,
        reading: &Reading<'_>,
        given: &mut Given,
        top: &Path,
    ) -> Result<String, Obstacle> {
        let path = format!("plain{}", reading.node.0);
        self.store(given[&reading.node].clone(), None, plain_text(None), top, &path)?;
        let load =
            Load { path: path.clone(), loader: plain_text(None), own_schema: None, declared: reading.schema.cloned() };
        self.read_back(reading, load, given, top)?;
        Ok(path)
    }

    fn read_back(&self, reading: &Reading<'_>, load: Load, given: &mut Given, top: &Path) -> Result<(), Obstacle> {
        let target = Target::Collect { node: NodeId(0), limit: usize::MAX - 1 };
        let summary = self.execute(vec![(Operator::Load(load), reading.schema.cloned())], target, top)?;
        given.insert(reading.node, summary.collected.into_iter().flat_map(|collected| collected.rows).collect());
        Ok(())
    }

    pub(super) fn store(
        &self,
        rows: Arc<[Tuple]>,
        schema: Option<Schema>,
        storer: StorageCall,
        top: &Path,
        path: &str,
    ) -> Result<(), Obstacle> {
        let store = Operator::Store(Store { path: path.to_owned(), storer });
        self.execute(vec![(Operator::Rows(rows), schema.clone()), (store, schema)], Target::Run(NodeId(1)), top)
            .map(drop)
    }

    /// Runs a chain of operators on the files of a run's folder.
    fn execute(
        &self,
        chain: Vec<(Operator, Option<Schema>)>,
        target: Target<'_>,
        top: &Path,
    ) -> Result<Summary, Obstacle> {
        let mut plan = Plan { release: self.model.plan.release, ..Default::default() };
        let origin = Origin { folder: None, ..self.model.plan[self.outputs[0].node].origin.clone() };
        for (operator, schema) in chain {
            let inputs = Vec::from_iter(plan.nodes.len().checked_sub(1).map(|last| NodeId(last as u32)));
            plan.nodes.push(Node { inputs, ..Node::unwritten(operator, schema, origin.clone()) });
        }
        let options = snout_exec::Options {
            zone: self.model.trial.zone(),
            threads: 1.try_into().ok(),
            overwrite: true,
            ..Default::default()
        };
        snout_exec::execute(&plan, vec![target], &FileSystem::real(top), &options).map_err(obstacle)
    }
}

/// Whether snout itself can write files with the class, and read them again.
pub(super) fn is_writable(call: &StorageCall) -> bool {
    let is_native = matches!(call.class, Class::Bundled(class) if class.format.is_some() && class.loads && class.stores && !class.stores_in_java());
    is_native && call.facts().uses_files() && !has_placeholder(&call.options)
}

fn has_placeholder(options: &[String]) -> bool {
    options.iter().any(|option| snout_syntax::ast::placeholder_in(option).is_some())
}

pub(super) fn plain_text(delimiter: Option<&String>) -> StorageCall {
    StorageCall { class: Class::Bundled(&PIG_STORAGE), options: Vec::from_iter(delimiter.cloned()) }
}

pub(super) fn obstacle(error: impl std::fmt::Display) -> Obstacle {
    Obstacle(format!("the files for the command cannot be made: {error}"))
}
