//! Where a field's values came from.

use snout_analysis::{Analysis, FieldUse, Flow};
use snout_plan::Operator;

use crate::Markup;
use crate::site::line_of;
use crate::symbols::{Fields, Holder, text_at};

const MOST_SOURCES: usize = 4;

pub(super) fn add(markup: &mut Markup, analysis: &Analysis, statement: usize, used: &FieldUse) {
    let Some(Holder::Column(mut column)) = Fields::new(analysis).holder(statement, used) else { return };
    let Some(name) = analysis.field(&column).map(|field| field.name()) else { return };
    let sources = loop {
        let mut sources = analysis.sources(&column);
        match &sources[..] {
            [(only, Flow::Copied | Flow::Cast)] if analysis.field(only).is_some() => column = sources.remove(0).0,
            _ => break sources,
        }
    };
    let Some(operator) = analysis.operator(column.node) else { return };
    let keyword = analysis.keyword_of(column.node);
    markup.paragraph().words("It comes from ");
    let first = analysis.field(&column).and_then(|field| field.name());
    if let Some(first) = first.filter(|first| name.and_then(|name| name.rsplit("::").next()) != Some(first)) {
        markup.name(first).words(" of ");
    }
    markup.words("the ").text(&text_at(analysis, keyword).to_ascii_uppercase());
    if let Operator::Load(load) = operator {
        markup.words(" of ").name(&load.path);
    }
    markup.words(" on ").text(&line_of(analysis, keyword));
    let mut names: Vec<_> = sources.iter().filter_map(|(source, _)| analysis.field(source)?.name()).collect();
    names.dedup();
    for (index, name) in names.iter().take(MOST_SOURCES).enumerate() {
        markup.words(if index == 0 { ", which makes it of " } else { ", " }).name(name);
    }
    markup.words(if names.len() > MOST_SOURCES { " and more." } else { "." });
}
