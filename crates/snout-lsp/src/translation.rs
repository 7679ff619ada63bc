//! The `snout.translate` command: an open script as PySpark. See docs/spark.md.

use serde_json::{Value, json};
use snout_project::Context;
use snout_spark::{Analysed, preview};
use tower_lsp::jsonrpc::{Error, Result};

use crate::actions::uri_in;
use crate::session::Session;

pub(crate) const COMMAND: &str = "snout.translate";

pub(crate) fn execute(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let Some(uri) = uri_in(arguments) else {
        return Err(Error::invalid_params(format!("{COMMAND} takes one argument, {{uri}}")));
    };
    let Some((session, document)) = session.analysed(&uri) else {
        return Err(Error::invalid_params(format!("{uri} is not an open script")));
    };
    // The document has the answers of the code that it trusts, and no code may run on this thread.
    let (context, answers) =
        (Context { trust: false, ..document.context.clone() }, document.script.answers(&document.db));
    let script = Analysed::with_answers(context, document.text().clone(), answers.clone(), &session.buffers);
    Ok(json!({ "text": preview(&script) }))
}
