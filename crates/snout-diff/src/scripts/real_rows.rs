//! Inputs that exist already: local data, and the rows that tests give.

use std::sync::Arc;

use snout_data::{Name, Schema, Tuple};
use snout_exec::{Stubs, Target};
use snout_fixture::comparing::GivenRelation;
use snout_plan::{Load, Operator};

use super::datasets::{Dataset, Datasets, Inputs, Reading, Shape};
use super::model::Model;

pub(crate) struct LocalData {
    pub inputs: Inputs,
    /// Whether any input has more rows.
    pub is_cut: bool,
    /// Why each input that is here could not be read.
    pub errors: Vec<String>,
}

/// The first rows of each dataset that is on this machine. The new version's loader is tried first.
pub(crate) fn local_data(models: &[&Model<'_>], datasets: &Datasets<'_>, limit: usize) -> LocalData {
    let mut data = LocalData { inputs: datasets.no_rows(), is_cut: false, errors: Vec::new() };
    for (dataset, rows) in datasets.0.iter().zip(&mut data.inputs.rows) {
        let is_here = |reading: &&Reading<'_>| {
            let model = models[reading.side];
            let files =
                model.trial.files().inputs(&reading.load.path, model.plan[reading.node].origin.folder.as_deref());
            files.is_ok_and(|files| !files.is_empty())
        };
        let Some(reading) = dataset.readings.iter().rfind(is_here) else { continue };
        match read(models[reading.side], reading, limit) {
            Ok((found, is_cut)) => {
                *rows = shaped(dataset, reading, found);
                data.is_cut |= is_cut;
            }
            Err(error) => data.errors.push(format!("the local data in `{}` was not used: {error}", reading.load.path)),
        }
    }
    data
}

/// Also says whether there are more rows. Text is read without types, since the versions may give it different ones.
fn read(model: &Model<'_>, reading: &Reading<'_>, limit: usize) -> Result<(Vec<Tuple>, bool), snout_exec::Error> {
    let mut plan = model.plan.clone();
    if reading.load.loader.facts().is_plain_text && reading.load.own_schema.is_none() {
        let node = &mut plan.nodes[reading.node.0 as usize];
        node.operator = Arc::new(Operator::Load(Load { declared: None, ..reading.load.clone() }));
        node.schema = None;
    }
    let targets = vec![Target::Collect { node: reading.node, limit }];
    let summary = model.trial.execute_plan(&plan, targets, &Stubs::default(), false)?;
    Ok(summary.collected.into_iter().next().map(|found| (found.rows, found.truncated)).unwrap_or_default())
}

/// A short row stays short, so that nothing is made up.
fn shaped(dataset: &Dataset<'_>, reading: &Reading<'_>, rows: Vec<Tuple>) -> Vec<Tuple> {
    match dataset.shape {
        Shape::Positions(_) => rows,
        _ => rows.iter().enumerate().map(|(number, row)| dataset.row_from(reading, row, number)).collect(),
    }
}

/// The rows that a test gives to LOADs, or `None` if it gives rows only to later relations.
pub(crate) fn from_test(models: &[&Model<'_>], datasets: &Datasets<'_>, given: &[GivenRelation]) -> Option<Inputs> {
    let mut inputs = datasets.no_rows();
    for (dataset, rows) in datasets.0.iter().zip(&mut inputs.rows) {
        for reading in &dataset.readings {
            let alias = models[reading.side].plan[reading.node].written_alias.as_ref();
            if let Some(relation) = given.iter().find(|relation| Some(&relation.alias) == alias) {
                *rows = match (&dataset.shape, &relation.schema) {
                    (Shape::Names(names), Some(schema)) => by_name(names, schema, &relation.rows),
                    _ => shaped(dataset, reading, relation.rows.clone()),
                };
            }
        }
    }
    (inputs.row_count() > 0).then_some(inputs)
}

/// A test may give an unseen input other columns than were guessed for it.
fn by_name(names: &[Name], schema: &Schema, rows: &[Tuple]) -> Vec<Tuple> {
    let positions: Vec<_> =
        names.iter().map(|name| schema.iter().position(|field| field.name() == Some(name))).collect();
    let cell = |row: &Tuple, position: Option<usize>| row.get(position?).cloned();
    rows.iter().map(|row| positions.iter().map(|position| cell(row, *position).unwrap_or_default()).collect()).collect()
}
