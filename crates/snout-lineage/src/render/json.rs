//! The JSON of `snout graph`, `snout lineage` and the server's `snout.graph`.

use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use snout_data::{Field, Schema, Type};

use super::{Paths, flow_name, role_name};
use crate::folder::{Linked, Port};
use crate::graph::{EdgeKind, NodeKind};
use crate::trace::{Step, Usage};
use crate::{Folder, Graph, Place, Trace};

/// Says where something is written: by file and line, or as the protocol does.
pub type Places<'a> = &'a dyn Fn(&Place) -> Value;

/// Nodes refer to a list of schemas, so that a wide one is written once however many filters pass it on.
pub fn graph(graph: &Graph, places: Places<'_>) -> Value {
    let (mut numbers, mut schemas) = (FxHashMap::<&Schema, usize>::default(), Vec::new());
    let mut nodes = Vec::with_capacity(graph.nodes.len());
    for node in &graph.nodes {
        let schema = node.schema.as_ref().map(|schema| {
            *numbers.entry(schema).or_insert_with(|| {
                schemas.push(columns(schema));
                schemas.len() - 1
            })
        });
        nodes.push(json!({
            "id": node.id,
            "alias": node.alias.as_deref(),
            "otherAliases": node.other_aliases.iter().map(|alias| alias.as_str()).collect::<Vec<_>>(),
            "kind": node_kind(node.kind),
            "operator": node.operator,
            "detail": node.detail,
            "schema": schema,
            "at": places(&node.place),
            "scriptLine": node.script_line,
            "group": node.group,
            "error": node.error,
        }));
    }
    let id = |node: usize| &graph.nodes[node].id;
    let edges =
        graph.edges.iter().map(|it| json!({ "from": id(it.from), "to": id(it.to), "kind": edge_kind(it.kind) }));
    let groups = graph.groups.iter().map(|group| {
        let kind = if group.is_macro { "macro" } else { "file" };
        json!({ "name": group.name, "kind": kind, "at": places(&group.place), "parent": group.parent })
    });
    object([
        ("nodes", nodes.into()),
        ("edges", edges.collect()),
        ("groups", groups.collect()),
        ("schemas", schemas.into()),
    ])
}

pub fn trace(graph: &Graph, trace: &Trace, places: Places<'_>) -> Value {
    let usage = |usage: &Usage| {
        json!({
            "role": role_name(usage.role),
            "node": graph.nodes[usage.node].id,
            "at": places(&usage.place),
            "text": usage.text,
            "certain": usage.is_certain,
        })
    };
    let step = |step: &Step, next: &str| {
        let node = &graph.nodes[step.node];
        let others: Vec<_> =
            step.next.iter().map(|(at, flow)| json!({ "step": at, "flow": flow_name(*flow) })).collect();
        json!({
            "node": node.id,
            "alias": node.alias.as_deref(),
            "field": step.field,
            "type": step.ty,
            "operator": node.operator,
            "detail": node.detail,
            "formula": step.formula,
            "at": places(&step.place),
            next: others,
        })
    };
    let used = |it: &Step| {
        let mut value = step(it, "to");
        value["usedAs"] = it.usages.iter().map(usage).collect();
        value
    };
    object([
        ("sources", trace.sources.iter().map(|it| step(it, "from")).collect()),
        ("uses", trace.uses.iter().map(used).collect()),
    ])
}

pub fn folder(folder: &Folder, paths: Paths<'_>, places: Places<'_>) -> Value {
    let port = |port: &Port, datasets: &[usize]| {
        json!({
            "path": port.symbolic,
            "byDefault": Some(&port.end.path).filter(|path| **path != port.symbolic),
            "using": port.end.using.as_str(),
            "at": places(&port.end.place),
            "datasets": datasets,
        })
    };
    let script = |Linked { summary, reads, writes }: &Linked| {
        let parameters = summary.parameters.iter().map(|(name, it)| json!({ "name": name.as_str(), "default": it }));
        json!({
            "path": paths(&summary.path),
            "inputs": summary.inputs.iter().zip(reads).map(|(input, read)| port(input, read)).collect::<Value>(),
            "outputs": summary.outputs.iter().zip(writes).map(|(it, to)| port(it, to.as_slice())).collect::<Value>(),
            "parameters": parameters.collect::<Value>(),
            "jars": summary.jars,
            "functionFiles": summary.function_files,
            "includes": summary.includes.iter().map(|path| paths(path)).collect::<Value>(),
            "errors": summary.errors,
        })
    };
    let name = |script: &usize| paths(&folder.scripts[*script].summary.path);
    let datasets = folder.datasets.iter().map(|dataset| {
        json!({
            "path": dataset.path,
            "byDefault": dataset.by_default,
            "table": dataset.is_table,
            "writers": dataset.writers.iter().map(name).collect::<Value>(),
            "readers": dataset.readers.iter().map(name).collect::<Value>(),
        })
    });
    object([("scripts", folder.scripts.iter().map(script).collect()), ("datasets", datasets.collect())])
}

/// `json!` would copy each value.
fn object<const N: usize>(entries: [(&str, Value); N]) -> Value {
    Value::Object(entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
}

fn columns(schema: &Schema) -> Value {
    let column = |field: &Field| {
        let name = ("name", field.name().map(|name| name.as_str()).into());
        match field.ty.fields() {
            Some(fields) => object([name, ("type", field.ty.keyword().into()), ("fields", columns(fields))]),
            None if matches!(field.ty, Type::Map(_)) => object([name, ("type", field.ty.to_string().into())]),
            None => object([name, ("type", field.ty.keyword().into())]),
        }
    };
    schema.iter().map(column).collect()
}

fn node_kind(kind: NodeKind) -> &'static str {
    match kind {
        NodeKind::Load => "load",
        NodeKind::Step => "step",
        NodeKind::Store => "store",
        NodeKind::Dump => "dump",
        NodeKind::Unseen => "unseen",
    }
}

pub(super) fn edge_kind(kind: EdgeKind) -> &'static str {
    match kind {
        EdgeKind::Rows => "rows",
        EdgeKind::Scalar => "scalar",
        EdgeKind::Stored => "stored",
        EdgeKind::Possible => "possible",
    }
}
