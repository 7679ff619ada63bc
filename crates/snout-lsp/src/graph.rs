//! The `snout.graph` command: a script's data flow, and one column's way through it. See docs/lineage.md.

use std::cell::OnceCell;

use serde::Deserialize;
use serde_json::{Value, json};
use snout_lineage::render::json;
use snout_lineage::{Graph, SourcePosition, Trace};
use snout_syntax::FileId;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::Url;

use crate::lines::FileLines;
use crate::session::Session;

pub(crate) const COMMAND: &str = "snout.graph";

#[derive(Deserialize)]
struct GraphArgument {
    uri: Url,
    column: Option<Column>,
}

#[derive(Deserialize)]
struct Column {
    node: String,
    field: String,
}

pub(crate) fn execute(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let GraphArgument { uri, column } = GraphArgument::deserialize(arguments.first().unwrap_or(&Value::Null))
        .map_err(|cause| Error::invalid_params(format!("{COMMAND} takes one argument, {{uri, column}}: {cause}")))?;
    let Some((session, document)) = session.analysed(&uri) else {
        return Err(Error::invalid_params(format!("{uri} is not an open script")));
    };
    let analysis = document.analysis();
    let others: Vec<_> = std::iter::repeat_with(OnceCell::new).take(analysis.files.len()).collect();
    let location = |position: &SourcePosition| {
        let (file, range) = (position.span.file.0 as usize, position.span.range);
        if position.span.file == FileId::SCRIPT {
            return json!({ "uri": uri, "range": document.lines.range(range) });
        }
        let (uri, lines) = others[file].get_or_init(|| {
            (session.uri_of(&position.file), FileLines::new(&analysis.files[file].text, session.profile.encoding))
        });
        json!({ "uri": uri, "range": lines.range(range) })
    };
    let graph = Graph::of(analysis);
    let mut answer = json::graph(&graph, &location);
    answer["trace"] = Value::Null;
    // An edit may have removed the column, and the client still wants the graph.
    if let Some(column) = column
        && let Ok(trace) = Trace::of_node(analysis, &graph, &column.node, &column.field)
    {
        answer["trace"] = json::trace(&graph, &trace, &location);
    }
    Ok(answer)
}
