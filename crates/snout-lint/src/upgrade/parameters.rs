//! Parameters that stand for another text on the other release.

use rustc_hash::{FxHashMap, FxHashSet};
use snout_analysis::{Analysis, Placed};
use snout_data::{Behaviour, Name};
use snout_functions::Role;
use snout_plan::{Expr, ExprKind, Operator, StorageCall};
use snout_syntax::{Declaration, Span, inserted_text};

use super::{Statements, Upgrade, statement_pairs};
use crate::expressions::called;

/// The functions whose second argument is a regular expression in Java's dialect.
const TAKE_A_PATTERN: [Role; 6] =
    [Role::StrSplit, Role::StrSplitToBag, Role::Replace, Role::RegexExtract, Role::RegexExtractAll, Role::RegexSearch];

pub(super) fn check(upgrade: &mut Upgrade<'_>) {
    let (from, to) = (upgrade.from, upgrade.to);
    let mut other_values = FxHashMap::<Span, Vec<&Option<Name>>>::default();
    for (_, value, at) in to.parameter_uses.iter().rev() {
        other_values.entry(*at).or_default().push(value);
    }
    let statements = Statements::of(from);
    let unchanged = statements_with_one_meaning(from, to);
    for (name, value, at) in &from.parameter_uses {
        let Some(other) = other_values.get_mut(at).and_then(Vec::pop) else { continue };
        let before = value.clone().map(|value| inserted_text(value, from.release()));
        let after = other.clone().map(|value| inserted_text(value, to.release()));
        if before == after || only_builds_a_value(from, *at) {
            continue;
        }
        let statement = statements.around(*at);
        if statement.is_some_and(|statement| unchanged.contains(&statement)) {
            continue;
        }
        let Some(sides) = upgrade.sides(cause(upgrade, name, [&before, &after], [value, other])) else { continue };
        let (old, new) = (from.release(), to.release());
        // A value from a flag, a file or a command may be a secret, so only one that the script spells out is shown.
        let declaration = literal_declaration(from, name);
        let message = match (&before, &after) {
            (Some(before), Some(after)) if declaration.is_some() => {
                format!("`${name}` gives `{before}` on Pig {old}, but `{after}` on {new}")
            }
            (Some(_), Some(_)) => format!("`${name}` gives another text on Pig {new} than on {old}"),
            (Some(_), None) => format!("`${name}` has a value here on Pig {old}, but none on {new}"),
            (None, _) => format!("`${name}` has a value here on Pig {new}, but none on {old}"),
        };
        let mut finding = sides.warning(*at, message);
        match sides.behaviour {
            Behaviour::ParametersKeepBackslashes => {
                finding =
                    finding.note("a value without backslashes means the same on both, such as `[0-9]` for `\\\\d`");
            }
            Behaviour::ScriptsHaveOwnParameters => finding = finding.note("pass the parameter to each script"),
            _ => finding = finding.note("give the second value a name of its own"),
        }
        if let (Some(declaration), Some(before)) = (declaration, &before) {
            finding = finding.related(declaration.value_at, "the value is given here");
            if !declaration.is_default {
                finding = finding.fix(format!("write `{before}` in its place"), *at, before.replace('$', "\\$"));
            }
        }
        upgrade.report(from, &finding);
        upgrade.explained.insert(statement.unwrap_or(*at));
    }
}

fn cause(upgrade: &Upgrade<'_>, name: &str, texts: [&Option<Name>; 2], values: [&Option<Name>; 2]) -> Behaviour {
    let has_backslash = texts.into_iter().chain(values).flatten().any(|text| text.contains('\\'));
    if has_backslash && upgrade.sides(Behaviour::ParametersKeepBackslashes).is_some() {
        return Behaviour::ParametersKeepBackslashes;
    }
    let mut declarations = upgrade.from.declarations.iter().zip(&upgrade.to.declarations);
    if declarations.any(|(old, new)| old.name == name && !old.is_default && old.takes_effect != new.takes_effect) {
        return Behaviour::RedeclarationExpandsAgain;
    }
    Behaviour::ScriptsHaveOwnParameters
}

/// Whether a use is in the value of another parameter, whose own uses are then the ones to report.
fn only_builds_a_value(analysis: &Analysis, at: Span) -> bool {
    analysis.declarations.iter().any(|Declaration { value_at, .. }| {
        value_at.file == at.file
            && value_at.range.contains_range(at.range)
            && !text(analysis, *value_at).starts_with('`')
    })
}

/// The only directive for a parameter, if that gives its value and spells it out.
fn literal_declaration<'a>(analysis: &'a Analysis, name: &str) -> Option<&'a Declaration> {
    let mut declarations = analysis.declarations.iter().filter(|declaration| declaration.name == name);
    let (Some(only), None) = (declarations.next(), declarations.next()) else { return None };
    (only.takes_effect && !text(analysis, only.value_at).contains(['$', '`'])).then_some(only)
}

fn text(analysis: &Analysis, at: Span) -> &str {
    &analysis.files[at.file.0 as usize].text[at.range]
}

/// The statements whose texts differ only in how they spell a delimiter: `'\t'` and `'\\t'` are both a tab to a
/// loader and to a regular expression.
fn statements_with_one_meaning(from: &Analysis, to: &Analysis) -> FxHashSet<Span> {
    let (mut same, mut different) = (FxHashSet::default(), Vec::new());
    for (before, after) in statement_pairs(from, to) {
        if before.text() == after.text() {
            continue;
        }
        match (meaning(from, before), meaning(to, after)) {
            (Some(old), Some(new)) if old == new => {
                same.insert(before.span());
            }
            _ => different.push(before.span()),
        }
    }
    for span in different {
        same.remove(&span);
    }
    same
}

/// A statement's text, with each delimiter and each pattern's escapes of control characters decoded.
fn meaning(analysis: &Analysis, placed: &Placed) -> Option<String> {
    let mut text = placed.text().to_owned();
    let mut patterns = Vec::new();
    for node in placed.nodes() {
        match analysis.operator(*node)? {
            Operator::Load(load) if placed.nodes().len() == 1 => {
                return storage_meaning(&load.path, &load.loader, format!("{:?}", analysis.schema(*node)));
            }
            Operator::Store(store) if placed.nodes().len() == 1 => {
                return storage_meaning(&store.path, &store.storer, format!("{:?}", analysis.inputs(*node).next()));
            }
            operator => operator.expressions().into_iter().for_each(|expr| add_patterns(expr, &mut patterns)),
        }
    }
    patterns.sort_by_key(|pattern| std::cmp::Reverse(pattern.range.start()));
    patterns.dedup_by_key(|pattern| pattern.range);
    for pattern in patterns {
        let ExprKind::Constant(value) = &pattern.kind else { continue };
        text.replace_range(std::ops::Range::<usize>::from(pattern.range), &with_controls_escaped(&value.to_string()));
    }
    Some(text)
}

fn storage_meaning(path: &str, call: &StorageCall, rest: String) -> Option<String> {
    Some(format!("{path} {:?} {} {:?} {rest}", call.class, call.facts().delimiter()?, call.options.get(1..)))
}

fn add_patterns<'a>(expr: &'a Expr, patterns: &mut Vec<&'a Expr>) {
    if let Some((role, [_, pattern, ..])) = called(expr)
        && TAKE_A_PATTERN.contains(&role)
    {
        patterns.push(pattern);
    }
    for operand in expr.operands() {
        add_patterns(operand, patterns);
    }
}

fn with_controls_escaped(pattern: &str) -> String {
    let mut escaped = String::new();
    for character in pattern.chars() {
        match character {
            '\t' | '\n' | '\r' => escaped.extend(character.escape_default()),
            _ if character.is_ascii_control() => escaped += &format!("\\u{:04X}", u32::from(character)),
            _ => escaped.push(character),
        }
    }
    escaped
}
