//! Values for the unset parameters and backtick commands that expressions read. Those in paths need none.

use snout_analysis::Analysis;
use snout_data::{Unseen, Value};
use snout_plan::ExprKind;
use snout_syntax::{TokenKind, tokenize};

use super::{Draft, adopt_first, parts};

struct Unset {
    cause: Unseen,
    /// Whether its first use is inside a string.
    is_quoted: bool,
}

pub(super) fn guess(drafts: &mut [Draft<'_>]) {
    let unset: Vec<_> = drafts.iter().map(|draft| unset_in_expressions(draft.analysis())).collect();
    let is_shared = |cause: &Unseen| unset.iter().all(|list| list.iter().any(|other| other.cause == *cause));
    let shared: Vec<_> = unset[0].iter().filter(|one| is_shared(&one.cause)).collect();
    for (index, one) in shared.iter().enumerate() {
        assume(&mut Vec::from_iter(drafts.iter_mut()), &one.cause, &plain_values(one, index));
    }
    // Those of one version are numbered alike in each, so that a renamed parameter keeps its value.
    for (side, list) in unset.iter().enumerate() {
        for (index, one) in list.iter().filter(|one| !is_shared(&one.cause)).enumerate() {
            let mut values =
                Vec::from_iter(value_in_other(&drafts[side], &drafts[drafts.len() - 1 - side], one, index));
            values.extend(plain_values(one, shared.len() + index));
            assume(&mut [&mut drafts[side]], &one.cause, &values);
        }
    }
}

fn assume(drafts: &mut [&mut Draft<'_>], cause: &Unseen, values: &[String]) {
    adopt_first(drafts, values, |assumed, value| match cause {
        Unseen::Parameter(name) => _ = assumed.parameters.insert(name.clone(), value),
        Unseen::Command(line) => _ = assumed.commands.insert(line.clone(), value),
        _ => {}
    });
}

/// They are in the order of their statements.
fn unset_in_expressions(analysis: &Analysis) -> Vec<Unset> {
    let mut found = Vec::<Unset>::new();
    for node in analysis.nodes().filter(|node| !analysis.placed(*node).is_speculative) {
        let Some(operator) = analysis.operator(node) else { continue };
        for expr in parts(operator.expressions()).into_iter().rev() {
            let (texts, is_quoted) = match &expr.kind {
                ExprKind::Constant(Value::Chararray(text)) | ExprKind::Lookup { key: Some(text), .. } => {
                    (vec![&**text], true)
                }
                ExprKind::Call(call) => (call.options.iter().map(String::as_str).collect(), true),
                ExprKind::Unchecked(_) => (vec![&analysis.placed(node).text()[expr.range]], false),
                _ => continue,
            };
            for parameter in texts.into_iter().flat_map(|text| analysis.unset_parameters(text)) {
                let is_unset = analysis.unseen.iter().any(|(cause, _)| *cause == parameter.cause);
                if is_unset && found.iter().all(|known| known.cause != *parameter.cause) {
                    found.push(Unset { cause: Unseen::clone(&parameter.cause), is_quoted });
                }
            }
        }
    }
    found
}

/// Each index gives other values, so that two parameters can be told apart.
fn plain_values(unset: &Unset, index: usize) -> Vec<String> {
    let (Unseen::Parameter(name) | Unseen::Command(name)) = &unset.cause else { return vec![] };
    let number = 3 + 2 * index;
    let mut values = vec![number.to_string(), format!("'text{number}'"), "true".to_owned(), "$0".to_owned()];
    if unset.is_quoted && ["date", "day", "time"].iter().any(|word| name.to_lowercase().contains(word)) {
        values.insert(0, format!("2024-01-{:02}", number % 28 + 1));
    }
    values
}

/// The value that the other version gives the parameter, or else a constant that only the other version has.
fn value_in_other(own: &Draft<'_>, other: &Draft<'_>, unset: &Unset, index: usize) -> Option<String> {
    if let Unseen::Parameter(name) = &unset.cause
        && let Some((_, Some(value), _)) = other.analysis().parameter_uses.iter().find(|(used, ..)| used == name)
    {
        return Some(value.to_string());
    }
    let mut own_constants = constants(&own.version.text);
    let mut lost = Vec::new();
    for constant in constants(&other.version.text) {
        match own_constants.iter().position(|own| *own == constant) {
            Some(index) => _ = own_constants.swap_remove(index),
            None => lost.push(constant),
        }
    }
    let constant = lost.get(index)?;
    Some(if unset.is_quoted { constant.trim_matches('\'') } else { constant }.to_owned())
}

fn constants(text: &str) -> Vec<&str> {
    let tokens = tokenize(text).filter(|token| matches!(token.kind, TokenKind::Number | TokenKind::String));
    tokens.map(|token| &text[token.range]).filter(|constant| !constant.contains('$')).collect()
}
