//! Compares a script with its renamed self.

use rustc_hash::FxHashSet;
use snout_analysis::{Analysis, Placed, Target, UserFunction};
use snout_data::{Name, Schema, Type};
use snout_plan::{Action, Class, Expr, ExprKind, Operator, StorageCall};
use snout_syntax::ast::Statement;
use snout_syntax::{Span, TextSize, TokenKind, tokenize};

use super::Refusal;
use crate::site::line_of;
use crate::symbols::{References, references, text_at};

pub(super) fn compare(before: &Analysis, after: &Analysis, renamed: &References, new: &str) -> Result<(), Refusal> {
    let old = &renamed.name;
    let refuse = |effect: String| Err(Refusal(format!("Renaming `{old}` to `{new}` would {effect}.")));
    let mistakes = |analysis: &Analysis| analysis.diagnostics.iter().filter(|found| found.is_error()).count();
    if mistakes(after) > mistakes(before) {
        let known: FxHashSet<_> =
            before.diagnostics.iter().map(|found| (found.code, line_of(before, found.at))).collect();
        let mut errors = after.diagnostics.iter().filter(|found| found.is_error());
        if let Some(error) = errors.find(|found| !known.contains(&(found.code, line_of(after, found.at)))) {
            return refuse(format!("cause an error on {}: {}", line_of(after, error.at), error.message));
        }
    }
    if let Some(at) = first_difference(before, after) {
        return refuse(format!("change the meaning of {}", line_of(before, at)));
    }
    if let Some(at) = stored_names(before, after) {
        let line = line_of(before, at);
        return refuse(format!("change the names that the STORE on {line} writes. Keep them there with AS first"));
    }
    if let Some((at, function)) = passed_names(before, after) {
        let line = line_of(before, at);
        return refuse(format!("change the tuples that `{function}` is given on {line}, which it may read by name"));
    }
    // The first place does not move, and must lead to as many others as before.
    let first = renamed.places.first().map_or(renamed.here, |(at, _)| *at);
    let again =
        (text_at(before, first) == old).then(|| references(after, first.file, first.range.start() + TextSize::new(1)));
    if mistakes(after) > mistakes(before)
        || again.flatten().is_none_or(|found| found.places.len() != renamed.places.len())
    {
        return refuse(format!("mix it up with another `{new}`"));
    }
    Ok(())
}

fn first_difference(before: &Analysis, after: &Analysis) -> Option<Span> {
    let values = before.parameter_uses.iter().zip(&after.parameter_uses);
    let lost =
        values.into_iter().find(|(old, new)| old.0 != new.0 && !is_same_value(old.1.as_deref(), new.1.as_deref()));
    if let Some(((.., at), _)) = lost {
        return Some(*at);
    }
    let is_same =
        |(index, old): &(usize, &Placed)| after.statements.get(*index).is_some_and(|new| resolves_alike(old, new));
    if let Some((_, placed)) = before.statements.iter().enumerate().find(|pair| !is_same(pair)) {
        return Some(placed.span());
    }
    if before.nodes().len() != after.nodes().len() || before.statements.len() != after.statements.len() {
        return before.statements.last().map(Placed::span);
    }
    let reshaped = before.nodes().find(|node| !same_types(before.schema(*node), after.schema(*node)));
    let shown = |action: &Action| match action {
        Action::Sink(node) | Action::Dump(node) | Action::Describe { node, .. } => Some(*node),
        Action::Explain { node, .. } | Action::Illustrate(node) => *node,
        _ => None,
    };
    let step = before.steps.iter().zip(&after.steps).find(|(old, new)| shown(&old.action) != shown(&new.action));
    reshaped.map(|node| before.keyword_of(node)).or(step.map(|(step, _)| step.span))
}

/// A parameter without a value stands for itself, under either name.
fn is_same_value(old: Option<&str>, new: Option<&str>) -> bool {
    old == new || [old, new].iter().all(|value| value.is_some_and(|value| value.starts_with("${")))
}

fn resolves_alike(old: &Placed, new: &Placed) -> bool {
    let [olds, news] = [old, new].map(|placed| placed.checked.as_ref().map_or(&[][..], |checked| &checked.references));
    let is_same = |pair: (&Target, &Target)| match pair {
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
    };
    std::mem::discriminant(&old.statement.syntax) == std::mem::discriminant(&new.statement.syntax)
        && constants(old).eq(constants(new))
        && olds.len() == news.len()
        && olds.iter().zip(news).all(|(one, other)| is_same((&one.target, &other.target)))
}

/// A macro may put its argument into a string, as well as use it as a name.
fn constants(placed: &Placed) -> impl Iterator<Item = &str> {
    let is_pasted = matches!(placed.statement.syntax, Statement::Macro(_) | Statement::MacroCall(_));
    let text = if is_pasted { "" } else { placed.text() };
    let quoted = tokenize(text).filter(|token| matches!(token.kind, TokenKind::String | TokenKind::Command));
    // A parameter without a value changes its placeholder when it is renamed.
    let parts = quoted.flat_map(|token| text[token.range].split("${").enumerate());
    parts.map(|(index, part)| part.split_once('}').filter(|_| index > 0).map_or(part, |(_, rest)| rest))
}

fn same_types(old: Option<&Schema>, new: Option<&Schema>) -> bool {
    let is_same = |old: &Type, new: &Type| old.same_kind(new) && same_types(old.fields(), new.fields());
    match (old, new) {
        (Some(old), Some(new)) => {
            old == new
                || old.len() == new.len() && old.iter().zip(new.iter()).all(|(old, new)| is_same(&old.ty, &new.ty))
        }
        _ => old.is_none() && new.is_none(),
    }
}

/// A STORE whose output would have other names in it.
fn stored_names(before: &Analysis, after: &Analysis) -> Option<Span> {
    let is_changed = |node: &_| {
        matches!(before.operator(*node), Some(Operator::Store(store)) if may_write_names(&store.storer))
            && before.inputs(*node).any(|input| before.schema(input) != after.schema(input))
    };
    before.nodes().find(is_changed).map(|node| before.keyword_of(node))
}

/// A call of the user's function whose tuples would have other names in them. Python sees no names.
fn passed_names<'a>(before: &'a Analysis, after: &Analysis) -> Option<(Span, &'a Name)> {
    before.nodes().find_map(|node| {
        let is_python = |name: &str| {
            matches!(before.user_function(before.statement_of(node), name), Some(UserFunction::Script(own))
                if own.source.path.extension().is_some_and(|extension| extension == "py"))
        };
        let mut pending: Vec<(&Expr, &Expr)> =
            before.operator(node)?.expressions().into_iter().zip(after.operator(node)?.expressions()).collect();
        while let Some((old, new)) = pending.pop() {
            let operands = old.operands().into_iter().zip(new.operands());
            if let ExprKind::Call(call) = &old.kind
                && let Class::User(name) = &call.function
                && operands.clone().any(|(old, new)| old.ty.fields() != new.ty.fields())
                && !is_python(name)
            {
                return Some((before.keyword_of(node), name));
            }
            pending.extend(operands);
        }
        None
    })
}

fn may_write_names(storer: &StorageCall) -> bool {
    let Class::Bundled(storage) = storer.class else { return true };
    let asks = |option: &String| option.contains("-schema") || option.contains("WRITE_OUTPUT_HEADER");
    !["PigStorage", "BinStorage", "PigDump", "CSVExcelStorage", "MultiStorage"].contains(&storage.simple_name())
        || storer.options.iter().any(asks)
}
