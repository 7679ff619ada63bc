//! Graphs as plain lines, for a terminal.

use std::collections::BTreeSet;

use snout_data::Name;

use super::json::edge_kind;
use super::{Paths, action, file_and_line, table};
use crate::folder::{Dataset, Linked, Port};
use crate::graph::{EdgeKind, NodeKind};
use crate::{Folder, Graph};

/// The other scripts that are named beside one path.
const MOST_SCRIPTS: usize = 5;

/// A line for each node, with what it reads, and one for up to `columns` of its columns.
pub fn graph_listing(graph: &Graph, columns: usize, paths: Paths<'_>) -> Vec<String> {
    let mut reads = vec![Vec::new(); graph.nodes.len()];
    for edge in &graph.edges {
        let from = &graph.nodes[edge.from].id;
        let kind = Some(edge.kind).filter(|kind| *kind != EdgeKind::Rows).map(edge_kind);
        reads[edge.to].push(kind.map_or_else(|| from.clone(), |kind| format!("{from} ({kind})")));
    }
    let mut rows = Vec::new();
    for (node, reads) in graph.nodes.iter().zip(reads) {
        let from = if reads.is_empty() { String::new() } else { format!("  ← {}", reads.join(", ")) };
        rows.push([node.id.clone(), file_and_line(&node.place, paths), action(node) + &from]);
        let schema =
            node.schema.as_ref().filter(|_| columns > 0 && matches!(node.kind, NodeKind::Load | NodeKind::Step));
        let schema = schema.map(|schema| format!("{{{}}}", super::drawing::column_lines(schema, columns).join(", ")));
        rows.extend(schema.map(|schema| [String::new(), String::new(), schema]));
    }
    table(&rows)
}

/// Each script with its inputs, outputs, parameters and jars.
pub fn folder_listing(folder: &Folder, paths: Paths<'_>) -> Vec<String> {
    let mut lines = Vec::new();
    for (at, Linked { summary, reads, writes }) in folder.scripts.iter().enumerate() {
        let others = |word: &str, datasets: &[usize], side: fn(&Dataset) -> &BTreeSet<usize>| {
            let scripts = datasets.iter().flat_map(|it| side(&folder.datasets[*it]).iter().take(MOST_SCRIPTS + 1));
            let scripts: BTreeSet<usize> = scripts.copied().collect();
            let name = |it: &usize| if *it == at { "itself".into() } else { paths(&folder.scripts[*it].summary.path) };
            let more = (scripts.len() > MOST_SCRIPTS).then(|| "…".to_owned());
            let names: Vec<String> = scripts.iter().take(MOST_SCRIPTS).map(name).chain(more).collect();
            if names.is_empty() { String::new() } else { format!("{word} {}", names.join(", ")) }
        };
        let mut rows = Vec::new();
        let mut add = |kind: &str, what: String, note: String| rows.push([format!("  {kind}"), what, note]);
        for ((input, read), own) in summary.inputs.iter().zip(reads).zip(&summary.own_outputs) {
            let is_scratch = read.is_empty() && own.iter().any(|outputs| !outputs.is_empty());
            let from = if is_scratch { "from itself".into() } else { others("from", read, |dataset| &dataset.writers) };
            add("loads", path(input), from);
        }
        for (output, to) in summary.outputs.iter().zip(writes) {
            let readers = others("for", to.as_slice(), |dataset| &dataset.readers);
            add("stores", path(output), if to.is_some() { readers } else { "until it removes or moves it".into() });
        }
        summary.parameters.iter().for_each(|(name, it)| add("parameter", parameter(name, it), String::new()));
        summary.jars.iter().for_each(|jar| add("jar", jar.clone(), String::new()));
        summary.function_files.iter().for_each(|file| add("functions", file.clone(), String::new()));
        summary.includes.iter().for_each(|file| add("includes", paths(file), String::new()));
        lines.extend((at > 0).then(String::new));
        lines.push(paths(&summary.path));
        lines.extend(table(&rows));
    }
    lines
}

pub(super) fn parameter(name: &Name, default: &Option<String>) -> String {
    default.as_ref().map_or_else(|| format!("${name}"), |default| format!("${name} = {default}"))
}

fn path(port: &Port) -> String {
    let is_table = port.end.space != crate::data::Space::Files;
    format!("{}{}", if is_table { "table " } else { "" }, port.symbolic)
}
