//! A Preview lens on each alias.

use serde_json::json;
use snout_ide::{Selected, defined_relations};
use tower_lsp::lsp_types::{CodeLens, Command, Url};

use super::COMMAND;
use crate::session::Session;

pub(crate) fn lenses(session: &mut Session, uri: &Url) -> Option<Vec<CodeLens>> {
    let (_, document) = session.analysed(uri)?;
    let mut lenses = Vec::new();
    for Selected { alias, statement, .. } in defined_relations(document.analysis()) {
        let range = document.lines.range(statement);
        // An editor with no plugin would drop the answer, so the lens asks the server to show a message.
        let argument = json!({ "uri": uri, "range": range, "alias": alias.as_str(), "message": true });
        let command = Command::new(format!("Preview {alias}"), COMMAND.into(), Some(vec![argument]));
        lenses.push(CodeLens { range, command: Some(command), data: None });
    }
    Some(lenses)
}
