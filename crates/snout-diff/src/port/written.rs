//! Compares what the command wrote with the script's rows.

use std::path::Path;

use snout_analysis::positions_named;
use snout_data::{Field, Schema, Type};
use snout_fixture::RowPair;
use snout_fixture::comparing::RowDifference;
use snout_plan::{Operator, StorageCall};

use super::certainty::{Certainty, Expected};
use super::files::{is_writable, plain_text};
use super::runs::{Finding, Port};
use crate::outputs::{self, ChosenLoader};
use crate::scripts::model::Obstacle;

#[derive(Clone)]
pub(super) struct WrongRows {
    pub shown: RowDifference,
    /// A few of the rows that differ, with only the columns that were compared.
    pub pairs: Vec<RowPair>,
    /// The positions of those columns in the script's rows.
    pub columns: Vec<usize>,
}

impl Port<'_> {
    pub(super) fn compare_output(&self, index: usize, expected: &Expected, top: &Path) -> Result<Finding, Obstacle> {
        let (output, Expected { rows, certainty, ordered_columns }) = (self.outputs[index], expected);
        let place = self.place(index);
        let written = top.join(&self.layout.outputs[place]);
        let differs = |how| Ok(Finding::Differs { rows: rows.to_vec(), how });
        if *certainty == Certainty::Nothing || rows.is_empty() && !written.exists() {
            return Ok(Finding::Unknown);
        }
        if !written.exists() {
            return differs(Err(format!("it wrote nothing at `{{output{}}}`", place + 1)));
        }
        let storer = match &*self.model.plan[output.node].operator {
            Operator::Store(store) if is_writable(&store.storer) => store.storer.clone(),
            _ => plain_text(None),
        };
        let (own, schema) = (format!("expected{index}"), self.model.plan[output.relation].schema.as_ref());
        self.store(rows[..].into(), schema.cloned(), storer.clone(), top, &own)?;

        let width = rows.iter().map(|row| row.len()).max().unwrap_or(0);
        let mut ignored = if let Certainty::Without(columns) = certainty { columns.clone() } else { Vec::new() };
        ignored.extend(self.request.ignore.iter().filter_map(|name| position(name, schema)));
        ignored.extend(self.garbled_columns(index, rows));
        // A cell that holds the delimiter moves the later cells, so their positions no longer say what to leave out.
        let split = self.first_split_column(index, rows);
        let is_moved = |column: &usize| split.is_some_and(|split| *column >= split);
        let only_counts = *certainty == Certainty::Count || ignored.iter().any(is_moved);
        let has_known_order =
            !ordered_columns.is_empty() && (0..width).filter(is_moved).all(|column| ordered_columns.contains(&column));
        let compare = |ordered: bool, ignored: &[usize]| {
            let options = outputs::Options {
                ordered,
                tolerance: self.request.tolerance,
                ignore: ignored.iter().filter(|column| **column < width).map(|column| format!("${column}")).collect(),
                loaders: loaders(storer.clone(), schema, self.request.loader.as_ref()),
                ..Default::default()
            };
            outputs::compare([&top.join(&own), &written], &options)
        };
        let mut report = compare(false, &ignored);
        if has_known_order && report.as_ref().is_ok_and(outputs::Report::is_equal) {
            ignored.extend((0..width).filter(|column| !ordered_columns.contains(column)));
            report = compare(true, &ignored);
        }
        let report = match report {
            Ok(report) => report,
            Err(error) => return differs(Err(format!("its output cannot be read: {error}"))),
        };
        if report.is_equal() || only_counts && report.sides[0].rows == report.sides[1].rows {
            return Ok(Finding::Agrees { has_rows: !rows.is_empty() });
        }
        let noun = self.request.counterpart.noun();
        let table = format!("{}\n{}", report.summary(["script", noun]).join("\n"), report.table(["script", noun]));
        differs(Ok(WrongRows {
            shown: RowDifference { summary: format!("the {noun} gives other rows"), table },
            // One row alone is never out of order.
            pairs: if report.disorder.is_some() { Vec::new() } else { report.examples() },
            columns: (0..width).filter(|column| !ignored.contains(column)).collect(),
        }))
    }
}

/// The column that the user means by a name or a number, if this output has it.
pub(super) fn position(name: &str, schema: Option<&Schema>) -> Option<usize> {
    let fields = schema.map_or(&[][..], |schema| schema);
    if let [only] = positions_named(fields, name)[..] {
        return Some(only);
    }
    let number = name.strip_prefix('$').unwrap_or(name).parse().ok()?;
    (schema.is_none() || number < fields.len()).then_some(number)
}

/// The loaders for the script's rows and the command's. Without any, the formats are recognised.
fn loaders(storer: StorageCall, schema: Option<&Schema>, chosen: Option<&ChosenLoader>) -> Vec<ChosenLoader> {
    if !storer.facts().is_plain_text {
        let own = ChosenLoader { call: storer, schema: schema.cloned() };
        return chosen.map_or(Vec::new(), |chosen| vec![own, chosen.clone()]);
    }
    // Without types, a cell that is no number stays what it is, and does not become null.
    let untyped = |field: &Field| if field.ty.is_complex() { field.clone() } else { field.with_type(Type::Bytearray) };
    let schema = schema.map(|schema| schema.iter().map(untyped).collect());
    let mut loaders = vec![ChosenLoader { call: plain_text(storer.options.first()), schema }];
    loaders.extend(chosen.cloned());
    loaders
}
