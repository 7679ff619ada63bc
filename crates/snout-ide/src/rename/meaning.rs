//! Compares a script with its renamed self, and refuses the rename if the two could behave differently.

use std::mem::discriminant;

use rustc_hash::FxHashSet;
use snout_analysis::{Analysis, Placed, Target, UserFunction};
use snout_data::{Name, Schema};
use snout_plan::{Action, Class, Expr, ExprKind, NodeId};
use snout_syntax::ast::{Statement, placeholders};
use snout_syntax::{Diagnostic, Span, TextRange, TextSize, TokenKind, tokenize};

use super::Refusal;
use crate::script::{line_of, references_in};
use crate::spellings::starts_with_placeholder;
use crate::symbols::{KnownName, NameUses, References, order};

pub(super) fn compare(
    before: &Analysis,
    after: &Analysis,
    renamed: &KnownName,
    found: Option<&References>,
    new: &str,
) -> Result<(), Refusal> {
    match harm(before, after, renamed, found, new) {
        Some(harm) => Err(Refusal(format!("Renaming `{}` to `{new}` would {harm}.", renamed.name))),
        None => Ok(()),
    }
}

/// What the rename would do wrong, as the end of a sentence.
fn harm(
    before: &Analysis,
    after: &Analysis,
    renamed: &KnownName,
    found: Option<&References>,
    new: &str,
) -> Option<String> {
    let has_more_errors = errors(after).count() > errors(before).count();
    if has_more_errors && let Some(error) = new_error(before, after) {
        return Some(format!("cause an error on {}: {}", line_of(after, error.at), error.message));
    }
    if let Some(at) = first_difference(before, after) {
        return Some(format!("change the meaning of {}", line_of(before, at)));
    }
    for node in before.nodes() {
        if let Some(function) = function_given_other_names(before, after, node) {
            let line = line_of(before, before.keyword_of(node));
            return Some(format!("change the tuples that `{function}` is given on {line}, which it may read by name"));
        }
    }
    if has_more_errors || found.is_some_and(|found| !has_as_many_references(after, renamed, found, new)) {
        return Some(format!("mix it up with another `{new}`"));
    }
    None
}

fn errors(analysis: &Analysis) -> impl Iterator<Item = &Diagnostic> {
    analysis.diagnostics.iter().filter(|found| found.is_error())
}

fn new_error<'a>(before: &Analysis, after: &'a Analysis) -> Option<&'a Diagnostic> {
    let known: FxHashSet<_> = before.diagnostics.iter().map(|found| (found.code, line_of(before, found.at))).collect();
    errors(after).find(|found| !known.contains(&(found.code, line_of(after, found.at))))
}

fn has_as_many_references(after: &Analysis, renamed: &KnownName, found: &References, new: &str) -> bool {
    let mut old_places = Vec::from_iter(renamed.places.iter().copied());
    old_places.sort_by_key(order);
    let (old_length, new_length) = (TextSize::of(&*renamed.name), TextSize::of(new));
    let mut places = FxHashSet::default();
    for in_file in old_places.chunk_by(|one, next| one.file == next.file) {
        let (mut removed, mut added) = (TextSize::default(), TextSize::default());
        for at in in_file {
            places.insert(Span { file: at.file, range: TextRange::at(at.range.start() + added - removed, new_length) });
            (removed, added) = (removed + old_length, added + new_length);
        }
    }
    let again = NameUses::new(after, &KnownName { name: new.into(), places, ..*renamed });
    again.places().count() == found.places.len()
}

/// The first place where a parameter, a name, a type or an output is not what it was.
fn first_difference(before: &Analysis, after: &Analysis) -> Option<Span> {
    let parameters = before.parameter_uses.iter().zip(&after.parameter_uses);
    for ((old_name, old_value, at), (new_name, new_value, _)) in parameters {
        if old_name != new_name && !is_same_value(old_value.as_deref(), new_value.as_deref()) {
            return Some(*at);
        }
    }
    for (index, old) in before.statements.iter().enumerate() {
        match after.statements.get(index) {
            Some(new) if resolves_alike(old, new) => {}
            _ => return Some(old.span()),
        }
    }
    if before.nodes().len() != after.nodes().len() || before.statements.len() != after.statements.len() {
        return before.statements.last().map(Placed::span);
    }
    for node in before.nodes() {
        if !same_types(before.schema(node), after.schema(node)) {
            return Some(before.keyword_of(node));
        }
    }
    for (old, new) in before.steps.iter().zip(&after.steps) {
        if shown_node(&old.action) != shown_node(&new.action) {
            return Some(old.span);
        }
    }
    None
}

fn shown_node(action: &Action) -> Option<NodeId> {
    match action {
        Action::Sink(node) | Action::Dump(node) | Action::Describe { node, .. } => Some(*node),
        Action::Explain { node, .. } | Action::Illustrate(node) => *node,
        _ => None,
    }
}

/// The value of an unset parameter is its placeholder, which changes with the parameter's name.
fn is_same_value(old: Option<&str>, new: Option<&str>) -> bool {
    old == new || old.is_some_and(starts_with_placeholder) && new.is_some_and(starts_with_placeholder)
}

fn resolves_alike(old: &Placed, new: &Placed) -> bool {
    let (olds, news) = (references_in(old), references_in(new));
    discriminant(&old.statement.syntax) == discriminant(&new.statement.syntax)
        && constants(old) == constants(new)
        && olds.len() == news.len()
        && olds.iter().zip(news).all(|(one, other)| is_same_target(old, &one.target, new, &other.target))
}

fn is_same_target(old: &Placed, old_target: &Target, new: &Placed, new_target: &Target) -> bool {
    match (old_target, new_target) {
        (Target::Relation(one), Target::Relation(other)) => old.node(*one) == new.node(*other),
        (Target::Field(one), Target::Field(other)) => {
            one.index == other.index && old.node(one.input) == new.node(other.input)
        }
        (Target::Declared(_), Target::Declared(_)) => true,
        (Target::Local(one), Target::Local(other)) => one == other,
        (Target::Function(one), Target::Function(other)) => std::ptr::eq(*one, *other),
        (Target::Storage(one), Target::Storage(other)) => std::ptr::eq(*one, *other),
        (Target::UserFunction(one), Target::UserFunction(other))
        | (Target::UserStorage(one), Target::UserStorage(other)) => one == other,
        _ => false,
    }
}

/// The pieces of a statement's strings and commands, without the placeholders of unset parameters.
///
/// A macro may put its argument into a string as well as use it as a name, and then a rename changes the string.
fn constants(placed: &Placed) -> Vec<&str> {
    if matches!(placed.statement.syntax, Statement::Macro(_) | Statement::MacroCall(_)) {
        return Vec::new();
    }
    let mut pieces = Vec::new();
    for token in tokenize(placed.text()) {
        if !matches!(token.kind, TokenKind::String | TokenKind::Command) {
            continue;
        }
        let quoted = &placed.text()[token.range];
        let mut start = 0;
        for placeholder in placeholders(quoted) {
            pieces.push(&quoted[start..placeholder.range.start]);
            start = placeholder.range.end;
        }
        pieces.push(&quoted[start..]);
    }
    pieces
}

/// Whether two schemas differ in nothing but names.
fn same_types(old: Option<&Schema>, new: Option<&Schema>) -> bool {
    let (Some(old), Some(new)) = (old, new) else { return old.is_none() && new.is_none() };
    if old == new {
        return true;
    }
    let mut pairs = old.iter().zip(new.iter());
    old.len() == new.len()
        && pairs.all(|(old, new)| old.ty.same_kind(&new.ty) && same_types(old.ty.fields(), new.ty.fields()))
}

/// A user's function in a node whose argument tuples would have other names in them.
fn function_given_other_names<'a>(before: &'a Analysis, after: &Analysis, node: NodeId) -> Option<&'a Name> {
    let mut pending: Vec<(&Expr, &Expr)> =
        before.operator(node)?.expressions().into_iter().zip(after.operator(node)?.expressions()).collect();
    while let Some((old, new)) = pending.pop() {
        let operands = old.operands().into_iter().zip(new.operands());
        if let ExprKind::Call(call) = &old.kind
            && let Class::User(name) = &call.function
            && operands.clone().any(|(old, new)| old.ty.fields() != new.ty.fields())
            && !is_python(before, node, name)
        {
            return Some(name);
        }
        pending.extend(operands);
    }
    None
}

/// A Python function gets plain tuples, which have no names. See Pig's JythonUtils.
fn is_python(analysis: &Analysis, node: NodeId, function: &str) -> bool {
    match analysis.user_function(analysis.statement_of(node), function) {
        Some(UserFunction::Script(own)) => own.source.path.extension() == Some("py".as_ref()),
        _ => false,
    }
}
