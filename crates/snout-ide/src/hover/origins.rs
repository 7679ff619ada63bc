//! Where a field's values came from.

use snout_analysis::{Analysis, Column, FieldUse, Flow, unprefixed};
use snout_plan::Operator;

use crate::Markup;
use crate::script::{line_of, operator_keyword};
use crate::symbols::{FieldTracer, name_of};

const MOST_SOURCES: usize = 4;

pub(super) fn add(markup: &mut Markup, analysis: &Analysis, statement: usize, used: &FieldUse) {
    let Some(read) = FieldTracer::new(analysis).column_read(statement, used) else { return };
    let Some(field) = analysis.field(&read) else { return };
    let (origin, sources) = before_copies(analysis, read);
    let Some(operator) = analysis.operator(origin.node) else { return };

    markup.paragraph().words("It comes from ");
    let short_name = field.name().map(|name| unprefixed(name));
    if let Some(original_name) = name_of(analysis, &origin)
        && short_name != Some(original_name)
    {
        markup.name(original_name).words(" of ");
    }
    markup.words("the ").words(operator_keyword(analysis, origin.node));
    if let Operator::Load(load) = operator {
        markup.words(" of ").name(&load.path);
    }
    markup.words(" on ").text(&line_of(analysis, analysis.keyword_of(origin.node)));

    let mut names: Vec<&str> = sources.iter().filter_map(|(source, _)| name_of(analysis, source)).collect();
    names.dedup();
    for (index, name) in names.iter().take(MOST_SOURCES).enumerate() {
        markup.words(if index == 0 { ", which makes it of " } else { ", " }).name(name);
    }
    markup.words(if names.len() > MOST_SOURCES { " and more." } else { "." });
}

/// Follows a column back through copies and casts. Returns the column that is reached, and that column's sources.
fn before_copies(analysis: &Analysis, mut column: Column) -> (Column, Vec<(Column, Flow)>) {
    loop {
        let mut sources = analysis.sources(&column);
        match &sources[..] {
            [(only, Flow::Copied | Flow::Cast)] if analysis.field(only).is_some() => column = sources.remove(0).0,
            _ => return (column, sources),
        }
    }
}
