//! What the editor shows inside the text: a relation's columns, the name behind a position, and a parameter's value.

use snout_analysis::{Analysis, Placed, Target};
use snout_data::{Schema, Type};
use snout_syntax::ast::{self, OperatorKind, Statement};
use snout_syntax::{FileId, Span, TextRange, TextSize};

use crate::markup::abridged;
use crate::script::{after, is_outermost, is_typed_literally, references_in};
use crate::symbols::used_name;

const COLUMNS_BYTES: usize = 70;
const VALUE_BYTES: usize = 30;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hint {
    /// The hint follows the text that ends here.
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
    let mut hints = Vec::new();
    for (index, placed) in analysis.statements.iter().enumerate() {
        if !is_shown(placed.span(), range) {
            continue;
        }
        if is_outermost(placed) {
            hints.extend(columns(analysis, index, placed));
        }
        add_names_of_positions(analysis, placed, &mut hints);
    }
    for (_, value, at) in &analysis.parameter_uses {
        if is_shown(*at, range) {
            hints.push(Hint { offset: at.range.end(), label: value_label(value.as_deref()), kind: HintKind::Value });
        }
    }
    agreed(hints, range)
}

fn is_shown(at: Span, visible: TextRange) -> bool {
    at.file == FileId::SCRIPT && visible.intersect(at.range).is_some()
}

/// A macro's body shows only the hints that all its calls agree on. An empty label is a call that has no hint.
fn agreed(mut hints: Vec<Hint>, visible: TextRange) -> Vec<Hint> {
    hints.sort();
    hints.dedup();
    let mut agreed = Vec::new();
    for rivals in hints.chunk_by(|one, other| (one.offset, one.kind) == (other.offset, other.kind)) {
        if let [only] = rivals
            && !only.label.is_empty()
            && visible.contains_inclusive(only.offset)
        {
            agreed.push(only.clone());
        }
    }
    agreed
}

fn add_names_of_positions(analysis: &Analysis, placed: &Placed, hints: &mut Vec<Hint>) {
    for reference in references_in(placed) {
        if let Target::Field(used) = &reference.target
            && matches!(used.written, ast::Column::Position { .. })
            && is_typed_literally(analysis, placed, reference.range)
        {
            let label = abridged(used_name(used).unwrap_or_default(), COLUMNS_BYTES);
            hints.push(Hint { offset: placed.span_of(reference.range).range.end(), label, kind: HintKind::Name });
        }
    }
}

fn value_label(value: Option<&str>) -> String {
    match value {
        Some(value) if ast::placeholder_in(value).is_none() => {
            format!("={}", abridged(value, VALUE_BYTES).replace(char::is_control, " "))
        }
        _ => String::new(),
    }
}

/// The columns are shown after the statement, where they push no code aside.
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
        let name = match field.name() {
            Some(name) => abridged(name, COLUMNS_BYTES),
            None => format!("${index}"),
        };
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
