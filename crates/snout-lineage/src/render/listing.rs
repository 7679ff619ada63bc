//! Graphs as plain lines, for a terminal.

use std::collections::BTreeSet;

use super::columns::column_lines;
use super::{Paths, action, edge_label, file_and_line, parameter_line, table};
use crate::folder::{LinkedScript, SymbolicEndpoint};
use crate::graph::NodeKind;
use crate::{Folder, Graph};

/// How many other scripts are named beside one path.
const MOST_SCRIPTS: usize = 5;

/// A line for each node, with what it reads, and a line for up to `columns` of its columns.
pub fn graph_listing(graph: &Graph, columns: usize, paths: Paths<'_>) -> Vec<String> {
    let mut reads = vec![Vec::new(); graph.nodes.len()];
    for edge in &graph.edges {
        let from = &graph.nodes[edge.from].id;
        reads[edge.to].push(match edge_label(edge.kind) {
            Some(label) => format!("{from} ({label})"),
            None => from.clone(),
        });
    }
    let mut rows = Vec::new();
    for (node, reads) in graph.nodes.iter().zip(reads) {
        let from = if reads.is_empty() { String::new() } else { format!("  ← {}", reads.join(", ")) };
        rows.push([node.id.clone(), file_and_line(&node.at, paths), action(node) + &from]);
        if let Some(schema) = &node.schema
            && columns > 0
            && matches!(node.kind, NodeKind::Load | NodeKind::Transform)
        {
            rows.push([String::new(), String::new(), format!("{{{}}}", column_lines(schema, columns).join(", "))]);
        }
    }
    table(&rows)
}

/// Each script with its inputs, outputs, parameters and jars.
pub fn folder_listing(folder: &Folder, paths: Paths<'_>) -> Vec<String> {
    let mut lines = Vec::new();
    for (index, before) in folder.launched_before().into_iter().enumerate() {
        if index > 0 {
            lines.push(String::new());
        }
        lines.push(folder.title(index, paths));
        let mut rows = Vec::new();
        if let Some(launch) = &folder.summary(index).launch {
            let after = script_names(folder, "after", &before.into_iter().collect(), index, paths);
            rows.push(row("launcher", format!("{}:{}", paths(&launch.launcher), launch.line), after));
        }
        rows.extend(script_rows(folder, index, paths));
        lines.extend(table(&rows));
    }
    lines
}

fn script_rows(folder: &Folder, script: usize, paths: Paths<'_>) -> Vec<[String; 3]> {
    let LinkedScript { summary, reads, writes } = &folder.scripts[script];
    let mut rows = Vec::new();
    for ((input, datasets), own_outputs) in summary.inputs.iter().zip(reads).zip(&summary.own_outputs) {
        let mut writers = BTreeSet::new();
        for dataset in datasets {
            writers.extend(folder.datasets[*dataset].writers.iter().take(MOST_SCRIPTS + 1));
        }
        // A scratch folder, which the script removes again, is not a dataset.
        if datasets.is_empty() && own_outputs.iter().any(|outputs| !outputs.is_empty()) {
            writers.insert(script);
        }
        rows.push(row("loads", shown_path(input), script_names(folder, "from", &writers, script, paths)));
    }
    for (output, dataset) in summary.outputs.iter().zip(writes) {
        let note = match dataset {
            Some(dataset) => script_names(folder, "for", &folder.datasets[*dataset].readers, script, paths),
            None => "until it removes or moves it".to_owned(),
        };
        rows.push(row("stores", shown_path(output), note));
    }
    for (name, default) in &summary.parameters {
        rows.push(row("parameter", parameter_line(name, default.as_deref()), String::new()));
    }
    for jar in &summary.jars {
        rows.push(row("jar", jar.clone(), String::new()));
    }
    for file in &summary.function_files {
        rows.push(row("functions", file.clone(), String::new()));
    }
    for file in &summary.includes {
        rows.push(row("includes", paths(file), String::new()));
    }
    rows
}

fn row(heading: &str, subject: String, note: String) -> [String; 3] {
    [format!("  {heading}"), subject, note]
}

/// Such as `from daily.pig, itself`. Returns an empty text if there are no scripts.
fn script_names(
    folder: &Folder,
    preposition: &str,
    scripts: &BTreeSet<usize>,
    listed_script: usize,
    paths: Paths<'_>,
) -> String {
    if scripts.is_empty() {
        return String::new();
    }
    let mut names = Vec::new();
    for script in scripts.iter().take(MOST_SCRIPTS) {
        if *script == listed_script {
            names.push("itself".to_owned());
        } else {
            names.push(folder.title(*script, paths));
        }
    }
    if scripts.len() > MOST_SCRIPTS {
        names.push("…".to_owned());
    }
    format!("{preposition} {}", names.join(", "))
}

fn shown_path(spelled: &SymbolicEndpoint) -> String {
    if spelled.endpoint.is_table() { format!("table {}", spelled.symbolic) } else { spelled.symbolic.clone() }
}
