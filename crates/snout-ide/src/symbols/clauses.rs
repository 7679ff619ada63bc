//! Finds the operators, nested aliases and AS declarations in a statement's syntax.

use snout_analysis::{Mention, Placed, mentions};
use snout_syntax::TextRange;
use snout_syntax::ast::{self, FieldDefinition, Nested, NestedStatement, OperatorKind, TypeKind};

pub(crate) fn operators(placed: &Placed) -> impl Iterator<Item = &ast::Operator> {
    mentions(&placed.statement.syntax).into_iter().filter_map(|mention| match mention {
        Mention::Operator(operator) => Some(operator),
        _ => None,
    })
}

/// In the order of [`Checked::locals`](snout_analysis::Checked), which is that of the text.
pub(super) fn nested_statements(placed: &Placed) -> Vec<&NestedStatement> {
    let blocks = operators(placed).flat_map(|operator| match &operator.kind {
        OperatorKind::Foreach { block, .. } => &block[..],
        _ => &[],
    });
    let mut locals: Vec<_> = blocks.collect();
    locals.sort_by_key(|local| local.range.start());
    locals
}

/// Where the values are written that a nested alias takes its fields from.
pub(super) fn inputs_of(local: &NestedStatement) -> Vec<TextRange> {
    match &local.value {
        Nested::Expr(expr) => vec![expr.range],
        Nested::Cross(inputs) => inputs.iter().map(|input| input.range).collect(),
        Nested::Foreach { input, generate } => {
            let is_nested =
                |item: &&ast::GenerateItem| item.flatten || !matches!(item.value.kind, ast::ExprKind::Column(_));
            generate.iter().filter(is_nested).map(|item| item.value.range).chain([input.range]).collect()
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

/// The name in a definition, or inside it, that has a word.
pub(super) fn declaration_of<'a>(definition: &'a FieldDefinition, word: &str) -> Option<&'a ast::Name> {
    let own = definition.name.as_ref().filter(|name| name.text.split("::").any(|part| part == word));
    own.or_else(|| inner_definitions(definition).iter().find_map(|inner| declaration_of(inner, word)))
}

pub(super) fn declared_as<'a>(definitions: &'a [FieldDefinition], name: &str) -> Option<&'a FieldDefinition> {
    definitions.iter().find(|definition| definition.name.as_ref().is_some_and(|own| own.text == name))
}

pub(super) fn inner_definitions(definition: &FieldDefinition) -> &[FieldDefinition] {
    match definition.ty.as_ref().map(|ty| &ty.kind) {
        Some(TypeKind::Tuple(fields)) => fields,
        Some(TypeKind::Bag(Some(tuple))) => inner_definitions(tuple),
        _ => &[],
    }
}
