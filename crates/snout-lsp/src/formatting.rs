//! Document and range formatting. The options are those of `snout.toml`, so that the editor agrees with `snout fmt`.

use tower_lsp::lsp_types::{Range, TextEdit, Url};

use crate::session::Session;

pub(crate) fn edits(session: &mut Session, uri: &Url, range: Option<Range>) -> Option<Vec<TextEdit>> {
    // Analysing also reloads a configuration that has changed. While that is broken, the options are not known.
    let (_, document) = session.analysed(uri)?;
    if document.config_error.is_some() {
        return None;
    }
    let lines = &document.lines;
    let edits = snout_fmt::edits(lines.text(), document.context.format, range.map(|range| lines.offsets(range)));
    Some(edits.into_iter().map(|edit| TextEdit::new(lines.range(edit.at), edit.text)).collect())
}
