//! `snout lineage`.

use std::path::PathBuf;
use std::sync::Arc;

use clap::{Args, ValueEnum};
use snout_analysis::{Database, analyze};
use snout_lineage::render::{json, trace_listing};
use snout_lineage::{Folder, Graph, Trace};
use snout_project::{Buffers, Context, Finding, ProjectLinks, SummarisedLaunch, Workspace};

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
    let workspace = Workspace::new(arguments.pig.options(arguments.assumptions)?);
    let mut contexts = workspace.contexts(&path)?;
    let mut db = Database::default();
    let script = load_without_lints(&mut db, &mut contexts[0], text.clone());
    let analysis = analyze(&db, script);
    let errors = Finding::errors(analysis);
    render::to_stderr(&errors);

    let graph = Graph::of(analysis);
    let mut trace = Trace::of_name(analysis, &graph, &arguments.column, arguments.line)
        .map_err(|error| Stop::usage(error.to_string()))?;
    let first_launch = SummarisedLaunch::new(&db, script, contexts[0].clone());
    trace.follow_into(&linked_project(&workspace, &contexts, first_launch, &text), analysis, &graph);
    match arguments.format {
        Format::Json => print_json(&json::trace(&graph, &trace, &position_json)),
        Format::Text => render::lines(&trace_listing(&graph, &trace, &render::path)),
    }?;
    Ok(Status::of(&errors))
}

/// The script's project. `contexts` are those of the script's launches, of which the first is analysed already.
fn linked_project(workspace: &Workspace, contexts: &[Context], first: SummarisedLaunch, text: &Arc<str>) -> Folder {
    let (mut db, buffers) = (Database::default(), Buffers::default());
    let mut launches = vec![first];
    for context in &contexts[1..] {
        launches.push(SummarisedLaunch::load(&mut db, context.clone(), text.clone(), &buffers));
    }
    let path = contexts[0].script.to_path_buf();
    let mut project = ProjectLinks::new(contexts[0].project_folder().to_owned());
    project.insert(path.clone(), launches);
    project.link(workspace, &buffers, &[path])
}
