//! Code actions for a client that takes only commands. An action's edit goes to the client inside a command, and comes
//! back to the server when the user chooses it.

use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;

use crate::capabilities::ClientSupport;

pub(crate) const APPLY_EDIT: &str = "snout.applyEdit";

/// The actions in the form that the client takes.
pub(crate) fn adapted(actions: CodeActionResponse, client: &ClientSupport) -> CodeActionResponse {
    let mut adapted = Vec::new();
    for action in actions {
        match action {
            CodeActionOrCommand::CodeAction(mut action) if client.code_action_literals => {
                if !client.preferred_actions {
                    action.is_preferred = None;
                }
                adapted.push(action.into());
            }
            CodeActionOrCommand::CodeAction(action) => adapted.extend(as_command(action, client).map(Into::into)),
            command => adapted.push(command),
        }
    }
    adapted
}

fn as_command(action: CodeAction, client: &ClientSupport) -> Option<Command> {
    let title = action.title;
    match action.edit {
        Some(edit) if client.applies_edits => Some(Command::new(title, APPLY_EDIT.into(), Some(vec![json!(edit)]))),
        Some(_) => None,
        None => Some(Command { title, ..action.command? }),
    }
}

pub(crate) fn edit_in(arguments: Vec<Value>) -> Result<WorkspaceEdit> {
    let argument = arguments.into_iter().next().unwrap_or_default();
    serde_json::from_value(argument)
        .map_err(|cause| Error::invalid_params(format!("`{APPLY_EDIT}` needs a workspace edit: {cause}")))
}
