//! `snout lineage`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use snout_analysis::{Database, analyze};
use snout_lineage::render::{json, sources_tree, uses_tree};
use snout_lineage::{Graph, Trace};
use snout_project::Finding;

use super::graph::{load_without_lints, position_json, print_json};
use crate::arguments::{Assumptions, PigFlags, read_script};
use crate::exit::{Outcome, Status, Stop};
use crate::render;

#[derive(Args)]
pub(crate) struct Arguments {
    /// The script, or - for standard input
    script: PathBuf,
    /// The column, such as totals.revenue, grouped.sales.price, joined.a::id or 'raw.$2'
    #[arg(value_name = "ALIAS.FIELD")]
    column: String,
    /// Take the alias as it is defined on or before this line [default: its last definition]
    #[arg(long, value_name = "N")]
    line: Option<u32>,
    /// How to print the trace
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    assumptions: Assumptions,
    #[command(flatten)]
    pig: PigFlags,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

pub(crate) fn main(arguments: Arguments) -> Outcome {
    let (path, text) = read_script(&arguments.script)?;
    let mut context = arguments.pig.context(arguments.assumptions, &path)?;
    let mut db = Database::default();
    let script = load_without_lints(&mut db, &mut context, text);
    let analysis = analyze(&db, script);
    let errors = Finding::errors(analysis);
    render::to_stderr(&errors);

    let graph = Graph::of(analysis);
    let trace = Trace::of_name(analysis, &graph, &arguments.column, arguments.line)
        .map_err(|error| Stop::usage(error.to_string()))?;
    match arguments.format {
        Format::Json => print_json(&json::trace(&graph, &trace, &position_json)),
        Format::Text => {
            let mut lines = vec!["Sources".to_owned()];
            lines.extend(indented(sources_tree(&graph, &trace, &render::path)));
            lines.extend([String::new(), "Uses".to_owned()]);
            lines.extend(indented(uses_tree(&graph, &trace, &render::path)));
            render::lines(&lines)
        }
    }?;
    Ok(Status::of(&errors))
}

fn indented(lines: Vec<String>) -> impl Iterator<Item = String> {
    lines.into_iter().map(|line| format!("  {line}").trim_end().to_owned())
}
