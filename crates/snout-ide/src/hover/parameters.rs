//! A parameter's value, and what gave it.

use snout_analysis::Analysis;
use snout_syntax::ast::placeholder_in;
use snout_syntax::{Declaration, FileId, Span, TextSize};

use super::Hover;
use crate::Markup;
use crate::markup::abridged;
use crate::site::line_of;
use crate::symbols::{macros, text_at};

const VALUE_BYTES: usize = 500;
const MOST_VALUES: usize = 5;

pub(super) fn hover(analysis: &Analysis, offset: TextSize) -> Option<Hover> {
    let is_here = |at: &Span| at.file == FileId::SCRIPT && at.range.contains(offset);
    let mut contents = Markup::default();
    if let Some(declared) = analysis.declarations.iter().find(|declared| is_here(&declared.name_at)) {
        let value = text_at(analysis, declared.value_at);
        contents.code("text", &abridged(format_args!("${} = {value}", declared.name), VALUE_BYTES));
        if !declared.takes_effect {
            contents.paragraph().words("This default is not used, because the parameter has a value already.");
        }
        return Some(Hover { range: declared.name_at.range, contents });
    }
    let uses: Vec<_> = analysis.parameter_uses.iter().filter(|(.., at)| is_here(at)).collect();
    let (name, _, at) = uses.first()?;
    let is_open = |value: &&str| placeholder_in(value) == Some(name);
    let mut values: Vec<&str> =
        uses.iter().filter_map(|(_, value, _)| value.as_deref().filter(|value| !is_open(value))).collect();
    values.dedup();
    let lines = values.iter().take(MOST_VALUES).map(|value| abridged(format_args!("${name} = {value}"), VALUE_BYTES));
    contents.code("text", &if values.is_empty() { format!("${name}") } else { lines.collect::<Vec<_>>().join("\n") });

    let owner = macros(analysis).find(|(placed, own)| {
        is_here(&placed.span_of(own.body)) && own.parameters.iter().chain(&own.results).any(|own| own.text == *name)
    });
    let is_in_force = |declared: &&Declaration| {
        let is_earlier = declared.name_at.file != FileId::SCRIPT || declared.value_at.range.end() <= at.range.start();
        declared.name == *name && declared.takes_effect && is_earlier
    };
    contents.paragraph();
    match (owner, analysis.declarations.iter().rfind(is_in_force)) {
        (Some((_, owner)), _) => contents.words("Each call of the macro ").name(&owner.name.text).words(" gives it."),
        (_, Some(declared)) => {
            contents.words(if declared.is_default { "The %default on " } else { "The %declare on " });
            contents.text(&line_of(analysis, declared.name_at)).words(" gives it.");
            contents.words(if values.is_empty() { " Its command is run only with trust." } else { "" })
        }
        _ if values.is_empty() => contents
            .words("It has no value here. Give it a %default, or set it under ")
            .name("params")
            .words(" in snout.toml."),
        _ => contents.words("It is set outside the script: by snout.toml, a parameter file or the editor's settings."),
    };
    Some(Hover { range: at.range, contents })
}
