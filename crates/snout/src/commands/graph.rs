//! `snout graph`.

use std::io::{BufWriter, Write};
use std::path::Path;
use std::sync::Arc;

use clap::{Args, ValueEnum};
use serde_json::{Value, json};
use snout_analysis::{Database, Script, analyze};
use snout_lineage::render::{Drawing, folder_listing, graph_listing, json};
use snout_lineage::{Folder, Graph, SourcePosition};
use snout_project::{
    Buffers, Context, DiscoveryError, Finding, SummarisedLaunch, buffer_or, each_script, load, read_source,
};

use crate::arguments::{Assumptions, PigFlags};
use crate::exit::{Outcome, Status, Stop, written};
use crate::render::{self, count};
use crate::selection::{Paths, Selection};

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    paths: Paths,
    /// How to print the graph
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The most columns to show for each relation; JSON has all
    #[arg(long, value_name = "N", default_value_t = 12)]
    columns: usize,
    #[command(flatten)]
    assumptions: Assumptions,
    #[command(flatten)]
    pig: PigFlags,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Mermaid,
    Dot,
    Json,
    Text,
}

pub(crate) fn main(arguments: Arguments) -> Outcome {
    let selection = arguments.paths.select(arguments.pig.options(arguments.assumptions)?, false)?;
    match &selection.scripts[..] {
        [only] if !only.walked && selection.errors.is_empty() => {
            one_script(&selection, &only.path, arguments.format, arguments.columns)
        }
        _ => many_scripts(selection, arguments.format),
    }
}

fn one_script(selection: &Selection, path: &Path, format: Format, columns: usize) -> Outcome {
    let mut db = Database::default();
    let script = load_without_lints(&mut db, &mut selection.workspace.context(path)?, text_of(selection, path)?);
    let analysis = analyze(&db, script);
    let errors = Finding::errors(analysis);
    render::to_stderr(&errors);
    let graph = Graph::of(analysis);
    match format {
        Format::Mermaid => render::lines(&Drawing::of_graph(&graph, columns).mermaid()),
        Format::Dot => render::lines(&Drawing::of_graph(&graph, columns).dot()),
        Format::Json => print_json(&json::graph(&graph, &position_json)),
        Format::Text => render::lines(&graph_listing(&graph, columns, &render::path)),
    }?;
    Ok(Status::of(&errors))
}

fn many_scripts(mut selection: Selection, format: Format) -> Outcome {
    let mut summaries = Vec::new();
    let summarise = |db: &mut Database, path: &Path| {
        let (contexts, text) = (selection.workspace.contexts(path)?, text_of(&selection, path)?);
        let summary = |context| SummarisedLaunch::load(db, context, text.clone(), &Buffers::default()).summary;
        Ok(contexts.into_iter().map(summary).collect::<Vec<_>>())
    };
    for launches in each_script(&selection.scripts, summarise) {
        match launches {
            Ok(launches) => summaries.extend(launches),
            Err(error) => selection.errors.push(error),
        }
    }
    if summaries.is_empty() {
        return Ok(selection.report_errors());
    }
    let folder = Folder::link(summaries);
    match format {
        Format::Mermaid => render::lines(&Drawing::of_folder(&folder, &portable).mermaid()),
        Format::Dot => render::lines(&Drawing::of_folder(&folder, &portable).dot()),
        Format::Json => print_json(&json::folder(&folder, &portable, &position_json)),
        Format::Text => render::lines(&folder_listing(&folder, &render::path)),
    }?;
    let broken = folder.scripts_with_errors();
    if broken > 0 {
        render::warning(&format!("errors in {} may hide links; `snout check` shows them", count(broken, "script")));
    }
    Ok(selection.report_errors().max(if broken > 0 { Status::FAILED } else { Status::FINE }))
}

fn text_of(selection: &Selection, path: &Path) -> Result<Arc<str>, DiscoveryError> {
    buffer_or(&selection.buffers, path, read_source).map_err(|error| DiscoveryError::Unreadable(path.to_owned(), error))
}

/// The lints would look at data, which tells nothing about its flow.
pub(super) fn load_without_lints(db: &mut Database, context: &mut Context, text: Arc<str>) -> Script {
    context.settings.lints = false;
    load(db, context, text, &Buffers::default())
}

fn portable(path: &Path) -> String {
    render::with_slashes(&render::path(path))
}

pub(super) fn position_json(position: &SourcePosition) -> Value {
    json!({ "path": portable(&position.file), "line": position.line })
}

pub(super) fn print_json(value: &Value) -> Result<(), Stop> {
    let mut out = BufWriter::new(std::io::stdout().lock());
    written(writeln!(out, "{value:#}").and_then(|()| out.flush()))
}
