//! A parameter's value, and what gave it.

use snout_analysis::Analysis;
use snout_syntax::ast::placeholder_in;
use snout_syntax::{Declaration, FileId, Span, TextSize};

use super::Hover;
use crate::Markup;
use crate::markup::abridged;
use crate::script::{line_of, text_at};
use crate::symbols::macros;

const VALUE_BYTES: usize = 500;
const MOST_VALUES: usize = 5;

pub(super) fn hover(analysis: &Analysis, offset: TextSize) -> Option<Hover> {
    for declared in &analysis.declarations {
        if is_at(declared.name_at, offset) {
            return Some(on_declaration(analysis, declared));
        }
    }
    let (name, _, at) = analysis.parameter_uses.iter().find(|(.., at)| is_at(*at, offset))?;
    let values = values_at(analysis, name, offset);
    let mut lines = Vec::new();
    for value in values.iter().take(MOST_VALUES) {
        lines.push(abridged(format_args!("${name} = {value}"), VALUE_BYTES));
    }
    if lines.is_empty() {
        lines.push(format!("${name}"));
    }
    let mut contents = Markup::default();
    contents.code("text", &lines.join("\n")).paragraph();
    if let Some(owner) = macro_with_parameter(analysis, name, offset) {
        contents.words("Each call of the macro ").name(owner).words(" gives it.");
    } else if let Some(declared) = declaration_in_force(analysis, name, *at) {
        contents.words(if declared.is_default { "The %default on " } else { "The %declare on " });
        contents.text(&line_of(analysis, declared.name_at)).words(" gives it.");
        if values.is_empty() {
            contents.words(" Its command is run only with trust.");
        }
    } else if values.is_empty() {
        contents.words("It has no value here. Give it a %default, or set it under ");
        contents.name("params").words(" in snout.toml.");
    } else {
        contents.words(
            "It is set outside the script: by a launcher, snout.toml, a parameter file or the editor's settings.",
        );
    }
    Some(Hover { range: at.range, contents })
}

fn is_at(span: Span, offset: TextSize) -> bool {
    span.file == FileId::SCRIPT && span.range.contains(offset)
}

fn on_declaration(analysis: &Analysis, declared: &Declaration) -> Hover {
    let value = text_at(analysis, declared.value_at);
    let mut contents = Markup::default();
    contents.code("text", &abridged(format_args!("${} = {value}", declared.name), VALUE_BYTES));
    if !declared.takes_effect {
        contents.paragraph().words("This default is not used, because the parameter has a value already.");
    }
    Hover { range: declared.name_at.range, contents }
}

/// The values of the parameter that is used at an offset. In a macro's body, each call may give another.
fn values_at<'a>(analysis: &'a Analysis, name: &str, offset: TextSize) -> Vec<&'a str> {
    let mut values = Vec::new();
    for (_, value, at) in &analysis.parameter_uses {
        if is_at(*at, offset)
            && let Some(value) = value.as_deref()
            && placeholder_in(value) != Some(name)
        {
            values.push(value);
        }
    }
    values.dedup();
    values
}

/// The name of the macro whose body is at an offset, if the macro has a parameter or result of this name.
fn macro_with_parameter<'a>(analysis: &'a Analysis, name: &str, offset: TextSize) -> Option<&'a str> {
    for (placed, definition) in macros(analysis) {
        let mut own = definition.parameters.iter().chain(&definition.results);
        if is_at(placed.span_of(definition.body), offset) && own.any(|own| own.text == name) {
            return Some(&definition.name.text);
        }
    }
    None
}

fn declaration_in_force<'a>(analysis: &'a Analysis, name: &str, used: Span) -> Option<&'a Declaration> {
    analysis.declarations.iter().rfind(|declared| {
        let is_earlier = declared.name_at.file != FileId::SCRIPT || declared.value_at.range.end() <= used.range.start();
        declared.name == name && declared.takes_effect && is_earlier
    })
}
