//! The `snout.graph` command: a script's data flow, and one column's way through it. See docs/lineage.md.

use std::cell::OnceCell;

use serde::Deserialize;
use serde_json::{Value, json};
use snout_lineage::render::json;
use snout_lineage::{Graph, Place, Trace};
use snout_syntax::FileId;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::Url;

use crate::lines::ranges_in;
use crate::session::Session;

pub(crate) const COMMAND: &str = "snout.graph";

#[derive(Deserialize)]
struct Argument {
    uri: Url,
    column: Option<Column>,
}

#[derive(Deserialize)]
struct Column {
    node: String,
    field: String,
}

pub(crate) fn execute(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let Argument { uri, column } = Argument::deserialize(arguments.first().unwrap_or(&Value::Null))
        .map_err(|cause| Error::invalid_params(format!("{COMMAND} takes one argument, {{uri, column}}: {cause}")))?;
    let not_open = || Error::invalid_params(format!("{uri} is not an open script"));
    let (session, document) = session.analysed(&uri).ok_or_else(not_open)?;
    let analysis = document.analysis();
    let others: Vec<_> = analysis.files.iter().map(|_| OnceCell::new()).collect();
    let location = |place: &Place| {
        let (file, range) = (place.span.file.0 as usize, place.span.range);
        if place.span.file == FileId::SCRIPT {
            return json!({ "uri": uri, "range": document.lines.range(range) });
        }
        let (uri, convert) = others[file].get_or_init(|| {
            (session.uri_of(&place.file), ranges_in(&analysis.files[file].text, session.profile.encoding))
        });
        json!({ "uri": uri, "range": convert(range) })
    };
    let graph = Graph::of(analysis);
    // An edit may have removed the column, and the graph is wanted all the same.
    let trace = column.and_then(|column| Trace::of_node(analysis, &graph, &column.node, &column.field).ok());
    let mut answer = json::graph(&graph, &location);
    answer["trace"] = trace.map(|trace| json::trace(&graph, &trace, &location)).into();
    Ok(answer)
}
