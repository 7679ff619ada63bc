//! Tells which script stores a column, and which scripts load it.

use snout_analysis::Analysis;
use snout_analysis::wording::count;
use snout_lineage::{Crossing, Crossings, Folder};
use snout_syntax::TextSize;

use super::column_at;
use crate::Markup;
use crate::markup::abridged;

const MOST_SCRIPTS: usize = 4;
const LONGEST_TYPE: usize = 60;

/// Adds to the hover of the column at an offset. `folder` is `None` until the project's scripts have been linked.
pub fn add_crossings(markup: &mut Markup, folder: Option<&Folder>, analysis: &Analysis, offset: TextSize) {
    let Some(folder) = folder else {
        markup.paragraph().words("snout is still looking for scripts that store or load this column.");
        return;
    };
    if !folder.has_links(&analysis.files[0].path) {
        return;
    }
    let Some(column) = column_at(analysis, offset) else { return };
    let Crossings { stored, loaded } = folder.crossings(analysis, column);
    add_list(markup, "It is stored as ", &stored, "STORE");
    add_list(markup, "It is later loaded as ", &loaded, "LOAD");
}

fn add_list(markup: &mut Markup, opening: &'static str, crossings: &[Crossing], keyword: &str) {
    if crossings.is_empty() {
        return;
    }
    markup.paragraph().words(opening);
    for (index, Crossing { name, field, at, .. }) in crossings.iter().take(MOST_SCRIPTS).enumerate() {
        let column = match field {
            Some(field) if field.ty.unseen_cause().is_none() => {
                format!("{name}: {}", abridged(&field.ty, LONGEST_TYPE))
            }
            _ => name.clone(),
        };
        let position = format!("line {} of {}", at.line, at.file.file_name().unwrap_or_default().display());
        markup.words(if index == 0 { "" } else { ", as " }).name(&column).words(" on ").text(&position);
    }
    if crossings.len() > MOST_SCRIPTS {
        markup.words(", and by ").text(&count(crossings.len() - MOST_SCRIPTS, &format!("more {keyword}")));
    }
    markup.words(".");
}
