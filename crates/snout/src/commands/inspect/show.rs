//! `snout show`.

use std::io::{self, BufWriter};

use clap::Args;
use snout_analysis::Analysis;
use snout_data::Tuple;
use snout_data::batch::Batch;
use snout_exec::statistics::counted_rows;
use snout_plan::NodeId;
use snout_run::Stopped;
use snout_run::inspect::Inspection;

use super::RelationFlags;
use crate::exit::{Outcome, Stop, written};
use crate::render;
use crate::render::rows::{RowFormat, RowPrinter};

const TABLE_ROWS: usize = 100;

#[derive(Args)]
pub(crate) struct Arguments {
    /// How to print the rows
    #[arg(long, value_enum, default_value_t)]
    format: RowFormat,
    /// Print only the first N rows [default: 100 in a table, and all rows in the other formats]
    #[arg(short = 'n', long, value_name = "N", conflicts_with = "all")]
    limit: Option<usize>,
    /// Print all rows, as they are computed
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    relation: RelationFlags,
}

pub(crate) fn main(arguments: Arguments) -> Outcome {
    let needed = |analysis: &Analysis| Vec::from_iter(arguments.node(analysis).ok());
    arguments.relation.inspect(needed, |inspection| arguments.show(inspection))
}

impl Arguments {
    /// The last definition, which is what the alias means at the end of the script.
    fn node(&self, analysis: &Analysis) -> Result<NodeId, Stop> {
        let definitions = self.relation.definitions(analysis)?;
        Ok(definitions[definitions.len() - 1])
    }

    fn limit(&self) -> Option<usize> {
        match self.format {
            RowFormat::Table if !self.all => self.limit.or(Some(TABLE_ROWS)),
            _ => self.limit,
        }
    }

    fn show(&self, inspection: &mut Inspection<'_>) -> Result<(), Stop> {
        let node = self.node(inspection.analysis())?;
        let schema = inspection.analysis().schema(node).cloned();
        let mut printer = RowPrinter::new(self.format, schema, BufWriter::new(io::stdout()));
        let mut is_truncated = false;
        if let Some(limit) = self.limit() {
            let first = inspection.first_rows(node, limit)?;
            is_truncated = first.truncated;
            written(printer.add(first.rows))?;
        } else {
            let mut print = |rows: &Batch| printer.add((0..rows.len()).map(|row| rows.row(row).collect::<Tuple>()));
            match inspection.all_rows(node, &mut print) {
                Err(Stopped::ClosedPipe) => return Ok(()),
                result => result?,
            }
        }
        written(printer.finish())?;

        let rows = counted_rows(printer.rows);
        if is_truncated {
            render::aside(&format!(
                "Showing only the first {rows} of `{}`; pass --all for the rest.",
                self.relation.alias
            ));
        } else if self.format == RowFormat::Table {
            render::aside(&format!("`{}` has {rows}.", self.relation.alias));
        }
        if printer.guarded_cells > 0 {
            let cells = render::count(printer.guarded_cells, "cell");
            render::aside(&format!(
                "Put an apostrophe before {cells} that a spreadsheet would run as a formula. JSON has the exact text."
            ));
        }
        Ok(())
    }
}
