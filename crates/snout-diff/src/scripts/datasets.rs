//! The inputs that the versions share. Each LOAD reads a dataset's rows as its own loader and types would.

use std::path::PathBuf;

use snout_data::{Field, Name, Schema, Tuple, Type, Value};
use snout_examples::{EdgeSet, Results, as_loaded};
use snout_plan::{Load, NodeId, Operator};

use super::model::{Given, Model};
use super::pairing::pair_up;

/// The rows of each dataset, and the results of the unseen functions.
#[derive(Clone, Debug, Default)]
pub(crate) struct Inputs {
    pub rows: Vec<Vec<Tuple>>,
    pub results: Results,
}

impl Inputs {
    pub(crate) fn row_count(&self) -> usize {
        self.rows.iter().map(Vec::len).sum()
    }
}

/// One LOAD of a dataset.
pub(crate) struct Reading<'a> {
    /// The index of its model.
    pub side: usize,
    pub node: NodeId,
    pub load: &'a Load,
    pub schema: Option<&'a Schema>,
    zone: jiff::tz::TimeZone,
    /// Whether its columns are found by their names.
    is_by_name: bool,
}

/// What a row of a dataset holds.
pub(crate) enum Shape {
    /// Cells that every LOAD takes by position. There are at least as many as the widest schema has.
    Positions(usize),
    Names(Vec<Name>),
    /// One line of text, because the LOADs cut it up in different ways.
    Line,
}

pub(crate) struct Dataset<'a> {
    pub readings: Vec<Reading<'a>>,
    pub shape: Shape,
}

pub(crate) struct Datasets<'a>(pub Vec<Dataset<'a>>);

impl<'a> Datasets<'a> {
    /// There are one or two models.
    pub(crate) fn of(models: &[&'a Model<'a>]) -> Datasets<'a> {
        let mut groups = models.iter().map(|model| loads_by_place(model));
        let (old, new) = (groups.next().unwrap_or_default(), groups.next().unwrap_or_default());
        let alias = |side: usize, (_, loads): &(PathBuf, Vec<NodeId>)| &models[side].plan[loads[0]].written_alias;
        let pairs = pair_up(&old, &new, &[&|a, b| a.0 == b.0, &|a, b| alias(0, a) == alias(1, b), &|_, _| true]);
        let mut datasets = Vec::new();
        for pair in pairs {
            let mut readings = Vec::new();
            for (side, group) in pair.into_iter().enumerate() {
                let loads = group.map(|(_, loads)| loads).unwrap_or_default();
                readings.extend(loads.into_iter().filter_map(|node| Reading::of(models[side], side, node)));
            }
            datasets.push(Dataset { shape: shape(&readings), readings });
        }
        Datasets(datasets)
    }

    pub(crate) fn no_rows(&self) -> Inputs {
        Inputs { rows: vec![Vec::new(); self.0.len()], results: Results::default() }
    }

    /// The rows that were made up for one side's LOADs.
    pub(crate) fn made_up(&self, side: usize, set: &EdgeSet) -> Inputs {
        let mut inputs = Inputs { results: set.results.clone(), ..self.no_rows() };
        for (dataset, rows) in self.0.iter().zip(&mut inputs.rows) {
            for reading in dataset.readings.iter().filter(|reading| reading.side == side) {
                for row in set.rows.get(&reading.node).into_iter().flatten() {
                    rows.push(dataset.row_from(reading, &reading.without_delimiters(row), rows.len()));
                }
            }
        }
        inputs
    }

    pub(crate) fn given(&self, side: usize, inputs: &Inputs) -> Given {
        let mut given = Given::new();
        for (dataset, rows) in self.0.iter().zip(&inputs.rows) {
            for reading in dataset.readings.iter().filter(|reading| reading.side == side) {
                let positions = dataset.positions(reading);
                given.insert(reading.node, rows.iter().map(|row| dataset.row_for(reading, &positions, row)).collect());
            }
        }
        given
    }
}

impl Dataset<'_> {
    /// Where a row has each of a LOAD's columns, if it does not simply have them in order.
    fn positions(&self, reading: &Reading<'_>) -> Option<Vec<usize>> {
        let Shape::Names(names) = &self.shape else { return None };
        reading.names().iter().map(|own| names.iter().position(|name| name == own)).collect()
    }

    /// The dataset's row that a LOAD would read as this one. Columns that only other LOADs have get a number.
    pub(crate) fn row_from(&self, reading: &Reading<'_>, row: &[Value], number: usize) -> Tuple {
        let filler = Value::Int(number as i32 + 1);
        match &self.shape {
            Shape::Positions(width) => {
                (0..row.len().max(*width)).map(|index| row.get(index).unwrap_or(&filler).clone()).collect()
            }
            Shape::Names(names) => {
                let mut cells = vec![filler; names.len()];
                for (position, cell) in self.positions(reading).into_iter().flatten().zip(row) {
                    cells[position] = cell.clone();
                }
                cells.into()
            }
            Shape::Line => {
                let texts: Vec<_> =
                    row.iter().map(|cell| if cell.is_null() { String::new() } else { cell.to_string() }).collect();
                let delimiter = String::from_iter(reading.delimiter());
                vec![Value::Chararray(texts.join(&delimiter).into())].into()
            }
        }
    }

    fn row_for(&self, reading: &Reading<'_>, positions: &Option<Vec<usize>>, row: &Tuple) -> Tuple {
        let cells: Tuple = match (&self.shape, positions, reading.delimiter()) {
            (Shape::Line, _, Some(delimiter)) => {
                row[0].to_string().split(delimiter).map(|cell| Value::Chararray(cell.into())).collect()
            }
            (_, Some(positions), _) => positions.iter().map(|position| row[*position].clone()).collect(),
            _ => row.clone(),
        };
        // A loader of whole lines fills one column, and gives an empty line as an empty text.
        let is_one_line = reading.load.loader.facts().reads_whole_lines;
        let mut loaded = Vec::new();
        for index in 0..reading.schema.map_or(cells.len(), |schema| schema.len()) {
            let ty = reading.schema.map_or(&Type::Bytearray, |schema| &schema[index].ty);
            let cell = cells.get(index).unwrap_or(&Value::Null);
            loaded.push(match as_loaded(cell, ty, &reading.zone) {
                _ if is_one_line && index > 0 => Value::Null,
                Value::Null if is_one_line && *ty == Type::Chararray => Value::Chararray("".into()),
                Value::Null if is_one_line && *ty == Type::Bytearray => Value::Bytearray(b""[..].into()),
                value => value,
            });
        }
        loaded.into()
    }

    /// The names of the columns, for showing rows. They have no types, since those may differ between the versions.
    pub(crate) fn headings(&self) -> Option<Schema> {
        let names = match &self.shape {
            Shape::Names(names) => names.clone(),
            Shape::Line => vec!["line".into()],
            Shape::Positions(_) => {
                let widest =
                    self.readings.iter().filter_map(|reading| reading.schema).max_by_key(|schema| schema.len())?;
                return Some(widest.iter().map(|field| field.with_type(Type::Bytearray)).collect());
            }
        };
        Some(names.into_iter().map(|name| Field::named(name, Type::Bytearray)).collect())
    }
}

impl<'a> Reading<'a> {
    fn of(model: &'a Model<'a>, side: usize, node: NodeId) -> Option<Reading<'a>> {
        let Operator::Load(load) = &*model.plan[node].operator else { return None };
        let is_by_name = load.own_schema.is_some()
            && (load.loader.facts().reads_by_name || model.assumed.tables.contains_key(&load.path));
        Some(Reading {
            side,
            node,
            load,
            schema: model.plan[node].schema.as_ref(),
            zone: model.trial.zone(),
            is_by_name,
        })
    }

    fn names(&self) -> Vec<Name> {
        let fields = self.load.own_schema.as_deref().unwrap_or_default().iter().enumerate();
        fields.map(|(index, field)| field.name().cloned().unwrap_or_else(|| format!("${index}").into())).collect()
    }

    pub(crate) fn delimiter(&self) -> Option<char> {
        self.load.loader.facts().plain_delimiter().map(char::from)
    }

    pub(crate) fn reads_lines(&self) -> bool {
        let facts = self.load.loader.facts();
        facts.reads_whole_lines || facts.plain_delimiter().is_some() && facts.tag_column.is_none()
    }

    /// No file could hold a cell with a line break or with its own delimiter.
    fn without_delimiters(&self, row: &[Value]) -> Vec<Value> {
        let mut cells = row.to_vec();
        if !self.reads_lines() {
            return cells;
        }
        let forbidden = ['\n', '\r', self.delimiter().unwrap_or('\n')];
        for cell in cells.iter_mut().filter(|cell| matches!(cell, Value::Chararray(_) | Value::Bytearray(_))) {
            let text = cell.to_string();
            if text.contains(forbidden) {
                *cell = Value::Chararray(text.replace(forbidden, "").into());
            }
        }
        cells
    }
}

fn shape(readings: &[Reading<'_>]) -> Shape {
    if readings.iter().all(Reading::reads_lines)
        && readings.iter().any(|reading| reading.delimiter() != readings[0].delimiter())
    {
        return Shape::Line;
    }
    if !readings.iter().all(|reading| reading.is_by_name) {
        return Shape::Positions(readings.iter().filter_map(|reading| Some(reading.schema?.len())).max().unwrap_or(0));
    }
    let mut names = Vec::new();
    for name in readings.iter().flat_map(Reading::names) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    Shape::Names(names)
}

fn loads_by_place(model: &Model<'_>) -> Vec<(PathBuf, Vec<NodeId>)> {
    let mut groups = Vec::<(PathBuf, Vec<NodeId>)>::new();
    for node in model.loads() {
        let place = super::changes::place(&model.plan[node]).unwrap_or_default();
        match groups.iter_mut().find(|(known, _)| *known == place) {
            Some((_, loads)) => loads.push(node),
            None => groups.push((place, vec![node])),
        }
    }
    groups
}
