//! What the editor shows inside the text: a relation's columns, the name behind a position, and a parameter's value.

use snout_analysis::{Analysis, Placed, Target};
use snout_data::{Schema, Type};
use snout_syntax::ast::{self, OperatorKind, Statement};
use snout_syntax::{FileId, Span, TextRange, TextSize};

use crate::markup::abridged;
use crate::site::{after, outermost};
use crate::symbols::text_at;

const COLUMNS_BYTES: usize = 70;
const VALUE_BYTES: usize = 30;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hint {
    /// It goes after the text that ends here.
    pub offset: TextSize,
    pub label: String,
    pub kind: HintKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum HintKind {
    Columns,
    Name,
    Value,
}

pub fn hints(analysis: &Analysis, range: TextRange) -> Vec<Hint> {
    let is_shown = |at: Span| at.file == FileId::SCRIPT && range.intersect(at.range).is_some();
    let mut hints = Vec::new();
    for (index, placed) in outermost(analysis).filter(|(_, placed)| is_shown(placed.span())) {
        hints.extend(columns(analysis, index, placed));
    }
    for placed in analysis.statements.iter().filter(|placed| is_shown(placed.span())) {
        for reference in placed.checked.iter().flat_map(|checked| &checked.references) {
            let (at, text) = (placed.span_of(reference.range), &placed.text()[reference.range]);
            if let Target::Field(used) = &reference.target
                && text.strip_prefix('$').is_some_and(|digits| digits.parse::<u32>().is_ok())
                && text_at(analysis, at) == text
            {
                let name = used.among.as_ref().zip(used.index).and_then(|(row, index)| row.get(index)?.name());
                let label = name.map(|name| abridged(name, COLUMNS_BYTES)).unwrap_or_default();
                hints.push(Hint { offset: at.range.end(), label, kind: HintKind::Name });
            }
        }
    }
    for (_, value, at) in analysis.parameter_uses.iter().filter(|(.., at)| is_shown(*at)) {
        let known = value.as_ref().filter(|value| ast::placeholder_in(value).is_none());
        let label = known.map(|value| format!("={}", abridged(value, VALUE_BYTES).replace(char::is_control, " ")));
        hints.push(Hint { offset: at.range.end(), label: label.unwrap_or_default(), kind: HintKind::Value });
    }
    hints.sort();
    hints.dedup();
    // A macro's body shows only what all its calls agree on.
    let agreed =
        hints.chunk_by(|one, other| (one.offset, one.kind) == (other.offset, other.kind)).filter_map(
            |same| match same {
                [only] if !only.label.is_empty() && range.contains_inclusive(only.offset) => Some(only.clone()),
                _ => None,
            },
        );
    agreed.collect()
}

/// They go after the statement, where they push no code aside.
fn columns(analysis: &Analysis, index: usize, placed: &Placed) -> Option<Hint> {
    let alias = match &placed.statement.syntax {
        Statement::Operator { alias, operator } => match &operator.kind {
            OperatorKind::Load(ast::Load { schema: Some(_), .. }) | OperatorKind::Store(_) => None,
            _ => alias.as_ref(),
        },
        Statement::Realias { alias, .. } => Some(alias),
        Statement::Split(split) => split.branches.first().map(|(alias, _)| alias),
        Statement::MacroCall(call) if call.results.len() == 1 => call.results.first(),
        _ => None,
    }?;
    let label = match analysis.schema(analysis.alias_before(&alias.text, after(analysis, index))?) {
        Some(schema) if schema.iter().all(|field| matches!(field.ty, Type::UnseenColumns(_))) => return None,
        Some(schema) => listed(schema),
        None => "no schema".to_owned(),
    };
    Some(Hint { offset: placed.span().range.end(), label, kind: HintKind::Columns })
}

fn listed(schema: &Schema) -> String {
    let mut text = String::new();
    for (index, field) in schema.iter().enumerate() {
        let name = field.name().map_or_else(|| format!("${index}"), |name| abridged(name, COLUMNS_BYTES));
        let column = match &field.ty {
            Type::UnseenColumns(_) => "...".to_owned(),
            ty => format!("{name}: {}", ty.keyword()),
        };
        if index > 0 && text.len() + column.len() > COLUMNS_BYTES {
            return format!("({text}, … {} more)", schema.len() - index);
        }
        text.extend([if index > 0 { ", " } else { "" }, &column]);
    }
    format!("({text})")
}
