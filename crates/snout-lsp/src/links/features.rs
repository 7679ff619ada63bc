//! What the links add to hover, references and code actions.

use std::time::Duration;

use snout_ide::{FileRanges, Markup, SchemaRewrite};
use snout_project::is_quick_to_link;
use snout_syntax::TextSize;
use tower_lsp::lsp_types::*;

use super::{current_project, send_scan};
use crate::document::Document;
use crate::session::Session;

/// A project of up to this many scripts is linked again in a few milliseconds, so a hover can wait for that.
const FEW_SCRIPTS: usize = 50;
const HOVER_PATIENCE: Duration = Duration::from_millis(500);

/// Adds the scripts that store or load a column. Only a small project is waited for.
pub(crate) fn add_to_hover(session: &Session, document: &Document, offset: TextSize, markup: &mut Markup) {
    let (links, script) = (&session.links, &document.context.script);
    if !snout_ide::is_on_column(document.analysis(), offset) {
        return;
    }
    if !links.is_current() {
        let is_small = match links.project_of(script) {
            Some(project) => project.size() <= FEW_SCRIPTS,
            None => is_quick_to_link(document.context.project_folder()),
        };
        if is_small && send_scan(session, true) {
            links.latest.wait_for(links.revision, HOVER_PATIENCE);
        }
    }
    snout_ide::add_crossings(markup, links.project_of(script).as_deref(), document.analysis(), offset);
}

/// Adds the references to a column in the scripts that store it or load it.
pub(crate) fn with_references(
    session: &Session,
    document: &Document,
    offset: TextSize,
    includes_definitions: bool,
    found: Option<Vec<FileRanges>>,
) -> Option<Vec<FileRanges>> {
    let analysis = document.analysis();
    if !snout_ide::is_on_column(analysis, offset) {
        return found;
    }
    let Some(project) = current_project(session, document) else { return found };
    let elsewhere = snout_ide::references_elsewhere(&project, analysis, offset, includes_definitions);
    if elsewhere.is_empty() {
        return found;
    }
    let mut all = found.unwrap_or_default();
    // Two scripts may import one file, and one script may have several launches.
    for FileRanges { file, ranges } in elsewhere {
        match all.iter_mut().find(|known| known.file.path == file.path) {
            Some(known) => {
                known.ranges.extend(ranges);
                known.ranges.sort_by_key(|range| range.start());
                known.ranges.dedup();
            }
            None => all.push(FileRanges { file, ranges }),
        }
    }
    Some(all)
}

/// The actions that write a LOAD's schema from a STORE.
pub(crate) fn actions(session: &Session, document: &Document, params: &CodeActionParams) -> Vec<CodeAction> {
    let (analysis, offset) = (document.analysis(), document.lines.offset(params.range.start));
    if !snout_ide::has_load_without_schema(analysis, offset) {
        return Vec::new();
    }
    // An editor also asks by itself whenever the cursor moves, and those requests must not hold up the typing.
    let project = match params.context.trigger_kind {
        Some(CodeActionTriggerKind::AUTOMATIC) => session.links.project_of(&document.context.script),
        _ => current_project(session, document),
    };
    let Some(project) = project else { return Vec::new() };
    let mut actions = Vec::new();
    for SchemaRewrite { title, range, text } in snout_ide::schemas_from_stores(&project, analysis, offset) {
        let edits = vec![TextEdit::new(document.lines.range(range), text)];
        actions.push(CodeAction {
            title,
            kind: Some(CodeActionKind::REFACTOR_REWRITE),
            edit: Some(WorkspaceEdit::new([(params.text_document.uri.clone(), edits)].into())),
            ..CodeAction::default()
        });
    }
    actions
}
