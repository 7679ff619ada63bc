//! A script's parameters: which ones a caller can set, and what the script says about their values.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use snout_analysis::Analysis;
use snout_data::{Name, Unseen};
use snout_syntax::{Span, ast};

pub(crate) type ParameterValues = BTreeMap<Name, String>;

/// The value, at its first use, of each `%default` that nothing overrides.
pub(super) fn defaults_in_force(analysis: &Analysis) -> ParameterValues {
    let mut names = FxHashSet::default();
    for declaration in &analysis.declarations {
        if declaration.is_default && declaration.takes_effect {
            names.insert(&declaration.name);
        }
    }
    let mut defaults = ParameterValues::new();
    for (name, value, _) in &analysis.parameter_uses {
        if let Some(value) = value
            && names.remove(name)
        {
            defaults.insert(name.clone(), value.to_string());
        }
    }
    defaults
}

/// The backtick command or the default behind each placeholder in some paths.
pub(super) fn meanings(analysis: &Analysis, defaults: &ParameterValues, paths: [&str; 2]) -> ParameterValues {
    let mut meanings = ParameterValues::new();
    for path in paths {
        for unset in analysis.unset_parameters(path) {
            if let Unseen::Command(command) = &*unset.cause {
                meanings.insert(unset.name.into(), format!("`{command}`"));
            } else if let Some(default) = defaults.get(unset.name) {
                meanings.insert(unset.name.into(), default.clone());
            }
        }
    }
    meanings
}

/// The parameters that a caller can set, with their defaults as written. That leaves out those which the script sets
/// with `%declare`, and a macro's own parameters.
pub(super) fn settable(analysis: &Analysis) -> BTreeMap<Name, Option<String>> {
    let mut declared = FxHashSet::default();
    let mut parameters = BTreeMap::new();
    for declaration in &analysis.declarations {
        if declaration.is_default {
            let at = declaration.value_at;
            let value = unquoted(&analysis.files[at.file.0 as usize].text[at.range]);
            parameters.entry(declaration.name.clone()).or_insert(Some(value.to_owned()));
        } else {
            declared.insert(&declaration.name);
        }
    }
    let macros = macros_by_parameter(analysis);
    for (name, value, at) in &analysis.parameter_uses {
        let is_declared = value.is_some() && declared.contains(name);
        let belongs_to_macro = macros.get(name).is_some_and(|definitions| is_within_any(*at, definitions));
        if !is_declared && !belongs_to_macro {
            parameters.entry(name.clone()).or_insert(None);
        }
    }
    parameters
}

/// For each name, the definitions of the macros that have a parameter or result of that name.
fn macros_by_parameter(analysis: &Analysis) -> FxHashMap<&Name, Vec<Span>> {
    let mut macros = FxHashMap::<&Name, Vec<Span>>::default();
    for placed in &analysis.statements {
        if let ast::Statement::Macro(definition) = &placed.statement.syntax {
            for name in definition.parameters.iter().chain(&definition.results) {
                macros.entry(&name.text).or_default().push(placed.span());
            }
        }
    }
    macros
}

fn is_within_any(at: Span, spans: &[Span]) -> bool {
    spans.iter().any(|span| span.file == at.file && span.range.contains_range(at.range))
}

fn unquoted(value: &str) -> &str {
    for quote in ['\'', '"'] {
        if let Some(rest) = value.strip_prefix(quote)
            && let Some(inside) = rest.strip_suffix(quote)
        {
            return inside;
        }
    }
    value
}
