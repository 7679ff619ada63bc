//! Finds the operators, nested aliases and AS declarations in a statement's syntax.

use snout_analysis::{Mention, Placed, mentions};
use snout_syntax::TextRange;
use snout_syntax::ast::{self, FieldDefinition, Nested, NestedStatement, OperatorKind, TypeKind};

use super::columns::part_of;

pub(crate) fn operators(placed: &Placed) -> Vec<&ast::Operator> {
    let mut operators = Vec::new();
    for mention in mentions(&placed.statement.syntax) {
        if let Mention::Operator(operator) = mention {
            operators.push(operator);
        }
    }
    operators
}

/// The statements of FOREACH blocks, in the order of the text and of [`Checked::locals`](snout_analysis::Checked).
pub(super) fn nested_statements(placed: &Placed) -> Vec<&NestedStatement> {
    let mut locals = Vec::new();
    for operator in operators(placed) {
        if let OperatorKind::Foreach { block, .. } = &operator.kind {
            locals.extend(block);
        }
    }
    locals.sort_by_key(|local| local.range.start());
    locals
}

/// Where the values are written that a nested alias takes its fields from.
pub(super) fn inputs_of(local: &NestedStatement) -> Vec<TextRange> {
    match &local.value {
        Nested::Expr(expr) => vec![expr.range],
        Nested::Cross(inputs) => inputs.iter().map(|input| input.range).collect(),
        Nested::Foreach { input, generate } => {
            let mut ranges = Vec::new();
            for item in generate {
                if item.flatten || !matches!(item.value.kind, ast::ExprKind::Column(_)) {
                    ranges.push(item.value.range);
                }
            }
            ranges.push(input.range);
            ranges
        }
        Nested::Project(input)
        | Nested::Distinct(input)
        | Nested::Filter { input, .. }
        | Nested::Order { input, .. }
        | Nested::Limit { input, .. } => vec![input.range],
    }
}

pub(super) fn declared_by(local: &NestedStatement) -> impl Iterator<Item = &FieldDefinition> {
    let items = if let Nested::Foreach { generate, .. } = &local.value { &generate[..] } else { &[] };
    items.iter().flat_map(|item| item.names.iter().flatten())
}

/// The first name in a definition, or in the definitions inside it, that has a word as one of its parts.
pub(super) fn declaration_of<'a>(definition: &'a FieldDefinition, word: &str) -> Option<&'a ast::Name> {
    if let Some(name) = &definition.name
        && part_of(&name.text, word).is_some()
    {
        return Some(name);
    }
    inner_definitions(definition).iter().find_map(|inner| declaration_of(inner, word))
}

pub(super) fn declared_as<'a>(definitions: &'a [FieldDefinition], name: &str) -> Option<&'a FieldDefinition> {
    definitions.iter().find(|definition| definition.name.as_ref().is_some_and(|own| own.text == name))
}

/// The fields of a tuple or bag.
pub fn inner_definitions(definition: &FieldDefinition) -> &[FieldDefinition] {
    let Some(ty) = &definition.ty else { return &[] };
    match &ty.kind {
        TypeKind::Tuple(fields) => fields,
        TypeKind::Bag(Some(tuple)) => inner_definitions(tuple),
        _ => &[],
    }
}
