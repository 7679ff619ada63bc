//! The JSON of `snout graph`, `snout lineage` and the server's `snout.graph`.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use snout_data::{Name, Schema, Type};

use super::{Paths, edge_label, flow_name, role_name};
use crate::folder::{LinkedScript, SymbolicEndpoint};
use crate::graph::{Node, NodeKind};
use crate::trace::{ShiftCause, TracedPart};
use crate::{Folder, Graph, SourcePosition, Trace};

/// Writes a position as JSON: as a file and a line, or as the protocol does.
pub type Positions<'a> = &'a dyn Fn(&SourcePosition) -> Value;

pub fn graph(graph: &Graph, positions: Positions<'_>) -> Value {
    // Nodes refer to a list of schemas, so that a wide schema is written once however many filters pass it on.
    let mut schema_indexes = FxHashMap::<&Schema, usize>::default();
    let mut schemas = Vec::new();
    let mut nodes = Vec::with_capacity(graph.nodes.len());
    for node in &graph.nodes {
        let mut schema_index = None;
        if let Some(schema) = &node.schema {
            let index = *schema_indexes.entry(schema).or_insert(schemas.len());
            if index == schemas.len() {
                schemas.push(columns(schema));
            }
            schema_index = Some(index);
        }
        nodes.push(graph_node(node, schema_index, positions));
    }
    let mut edges = Vec::with_capacity(graph.edges.len());
    for edge in &graph.edges {
        let kind = edge_label(edge.kind).unwrap_or("rows");
        edges.push(json!({ "from": graph.nodes[edge.from].id, "to": graph.nodes[edge.to].id, "kind": kind }));
    }
    let mut groups = Vec::new();
    for group in &graph.groups {
        let kind = if group.is_macro { "macro" } else { "file" };
        groups.push(json!({ "name": group.name, "kind": kind, "at": positions(&group.at), "parent": group.parent }));
    }
    object([("nodes", nodes.into()), ("edges", edges.into()), ("groups", groups.into()), ("schemas", schemas.into())])
}

fn graph_node(node: &Node, schema_index: Option<usize>, positions: Positions<'_>) -> Value {
    let kind = match node.kind {
        NodeKind::Load => "load",
        NodeKind::Transform => "step",
        NodeKind::Store => "store",
        NodeKind::Dump => "dump",
        NodeKind::Unseen => "unseen",
    };
    json!({
        "id": node.id,
        "alias": node.alias.as_deref(),
        "otherAliases": node.other_aliases.iter().map(Name::as_str).collect::<Vec<_>>(),
        "kind": kind,
        "operator": node.operator,
        "detail": node.detail,
        "schema": schema_index,
        "at": positions(&node.at),
        "scriptLine": node.script_line,
        "group": node.group,
        "error": node.error,
    })
}

fn columns(schema: &Schema) -> Value {
    let mut list = Vec::with_capacity(schema.len());
    for field in schema.iter() {
        let name = ("name", field.name().map(Name::as_str).into());
        list.push(match field.ty.fields() {
            Some(fields) => object([name, ("type", field.ty.keyword().into()), ("fields", columns(fields))]),
            None if matches!(field.ty, Type::Map(_)) => object([name, ("type", field.ty.to_string().into())]),
            None => object([name, ("type", field.ty.keyword().into())]),
        });
    }
    list.into()
}

pub fn trace(graph: &Graph, trace: &Trace, positions: Positions<'_>) -> Value {
    let mut sources = Vec::new();
    for part in &trace.sources {
        sources.push(traced_part(trace.graph(graph, part), part, "from", positions));
    }
    let mut uses = Vec::new();
    for part in &trace.uses {
        let graph = trace.graph(graph, part);
        let mut value = traced_part(graph, part, "to", positions);
        value["usedAs"] = usages(graph, part, positions);
        uses.push(value);
    }
    let mut shifts = Vec::new();
    for shift in &trace.shifts {
        let cause = match shift.cause {
            ShiftCause::Load => "load",
            ShiftCause::Store => "store",
            ShiftCause::Position => "position",
            ShiftCause::Union => "union",
        };
        shifts.push(json!({ "columns": shift.columns, "cause": cause, "at": positions(&shift.at) }));
    }
    object([("sources", sources.into()), ("uses", uses.into()), ("shifts", shifts.into())])
}

/// `links_key` is the key under which the next parts are listed.
fn traced_part(graph: &Graph, part: &TracedPart, links_key: &str, positions: Positions<'_>) -> Value {
    let node = &graph.nodes[part.node];
    let mut links = Vec::new();
    for (index, flow) in &part.next {
        links.push(json!({ "step": index, "flow": flow_name(*flow) }));
    }
    json!({
        "node": node.id,
        "inOtherScript": part.script > 0,
        "alias": node.alias.as_deref(),
        "field": part.field,
        "type": part.ty,
        "operator": node.operator,
        "detail": node.detail,
        "formula": part.formula,
        "at": positions(&part.at),
        links_key: links,
    })
}

fn usages(graph: &Graph, part: &TracedPart, positions: Positions<'_>) -> Value {
    let mut usages = Vec::new();
    for usage in &part.usages {
        usages.push(json!({
            "role": role_name(usage.role),
            "node": graph.nodes[usage.node].id,
            "at": positions(&usage.at),
            "text": usage.text,
            "certain": usage.is_certain,
        }));
    }
    usages.into()
}

pub fn folder(folder: &Folder, paths: Paths<'_>, positions: Positions<'_>) -> Value {
    let mut scripts = Vec::new();
    for (linked, after) in folder.scripts.iter().zip(folder.launched_before()) {
        let mut value = script(linked, paths, positions);
        value["launch"] = match &linked.summary.launch {
            Some(launch) => {
                json!({ "launcher": paths(&launch.launcher), "line": launch.line, "name": launch.name, "after": after })
            }
            None => Value::Null,
        };
        scripts.push(value);
    }
    let mut datasets = Vec::new();
    for dataset in &folder.datasets {
        datasets.push(json!({
            "path": dataset.path,
            "byDefault": dataset.by_default,
            "table": dataset.is_table,
            "writers": script_paths(folder, &dataset.writers, paths),
            "readers": script_paths(folder, &dataset.readers, paths),
        }));
    }
    object([("scripts", scripts.into()), ("datasets", datasets.into())])
}

fn script_paths(folder: &Folder, scripts: &BTreeSet<usize>, paths: Paths<'_>) -> Value {
    let mut spelled: Vec<String> = scripts.iter().map(|script| paths(&folder.summary(*script).path)).collect();
    // The launches of one script are next to each other.
    spelled.dedup();
    spelled.into()
}

fn script(script: &LinkedScript, paths: Paths<'_>, positions: Positions<'_>) -> Value {
    let summary = &script.summary;
    let mut inputs = Vec::new();
    for (input, datasets) in summary.inputs.iter().zip(&script.reads) {
        inputs.push(endpoint(input, datasets, positions));
    }
    let mut outputs = Vec::new();
    for (output, dataset) in summary.outputs.iter().zip(&script.writes) {
        outputs.push(endpoint(output, dataset.as_slice(), positions));
    }
    let mut parameters = Vec::new();
    for (name, default) in &summary.parameters {
        parameters.push(json!({ "name": name.as_str(), "default": default }));
    }
    json!({
        "path": paths(&summary.path),
        "inputs": inputs,
        "outputs": outputs,
        "parameters": parameters,
        "jars": summary.jars,
        "functionFiles": summary.function_files,
        "includes": summary.includes.iter().map(|path| paths(path)).collect::<Value>(),
        "errors": summary.errors,
    })
}

fn endpoint(spelled: &SymbolicEndpoint, datasets: &[usize], positions: Positions<'_>) -> Value {
    let SymbolicEndpoint { endpoint, symbolic, .. } = spelled;
    json!({
        "path": symbolic,
        "byDefault": (endpoint.path != *symbolic).then_some(&endpoint.path),
        "using": endpoint.using.as_str(),
        "at": positions(&endpoint.at),
        "datasets": datasets,
    })
}

/// Builds an object by moving the values into it, where `json!` would copy them.
fn object<const N: usize>(entries: [(&str, Value); N]) -> Value {
    Value::Object(entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
}
