//! Spells each path of a script a second time, with placeholders for the parameters that have a `%default`.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use snout_analysis::{Analysis, Database, FileRole, Need, ParameterSource, Script, analyze};
use snout_plan::{Operator, TextRole};
use snout_syntax::TextSize;
use snout_syntax::ast::{placeholder_for, placeholder_in};

use super::parameters::ParameterValues;
use crate::data::{Endpoint, Endpoints};

/// One path for each input, and one for each output.
pub(super) fn without_defaults(
    db: &Database,
    script: Script,
    defaults: &ParameterValues,
    endpoints: &Endpoints,
) -> (Vec<String>, Vec<String>) {
    let analysis = analyze(db, script);
    if let Some(inputs) = respelled(analysis, defaults, &endpoints.inputs)
        && let Some(outputs) = respelled(analysis, defaults, &endpoints.outputs)
    {
        return (inputs, outputs);
    }
    // The script is analysed again with each default overridden by its own placeholder. This fetches no further files.
    let mut settings = script.settings(db).clone();
    for name in defaults.keys() {
        settings.parameters.push(ParameterSource::Value(name.to_string(), placeholder_for(name)));
    }
    let twin = Script::new(db, script.path(db).clone(), script.text(db).clone(), settings, script.answers(db).clone());
    let symbolic = Endpoints::of(analyze(db, twin));
    (paths_among(&endpoints.inputs, &symbolic.inputs), paths_among(&endpoints.outputs, &symbolic.outputs))
}

/// Puts the placeholders where the plan says that the defaults went, which spares most scripts a second analysis.
/// Returns `None` if a default may have reached a path in a way that the plan does not record.
fn respelled(analysis: &Analysis, defaults: &ParameterValues, endpoints: &[Endpoint]) -> Option<Vec<String>> {
    if defaults.is_empty() || endpoints.is_empty() {
        return Some(endpoints.iter().map(|endpoint| endpoint.path.clone()).collect());
    }
    if may_pass_on(analysis, defaults) {
        return None;
    }
    let mut paths = Vec::new();
    for endpoint in endpoints {
        let written = match analysis.operator(endpoint.node)? {
            Operator::Load(load) => &load.path,
            Operator::Store(store) => &store.path,
            _ => return None,
        };
        // A file command has given the data another path.
        if *written != endpoint.path {
            return None;
        }
        let mut path = written.clone();
        let mut texts = analysis.parameterised_texts(endpoint.node);
        texts.retain(|text| matches!(text.role, TextRole::LoadPath | TextRole::StorePath));
        for used in texts.iter().flat_map(|text| text.parameters.iter().rev()) {
            if defaults.contains_key(&used.name) {
                path.get(used.range.clone())?;
                path.replace_range(used.range.clone(), &placeholder_for(&used.name));
            }
        }
        paths.push(path);
    }
    Some(paths)
}

/// Whether a default may become a part of another parameter's value, be replaced, or hold an unset parameter.
fn may_pass_on(analysis: &Analysis, defaults: &ParameterValues) -> bool {
    for declaration in analysis.declarations.iter().filter(|declaration| !declaration.is_default) {
        let value = &analysis.files[declaration.value_at.file.0 as usize].text[declaration.value_at.range];
        if value.contains('$') || defaults.contains_key(&declaration.name) {
            return true;
        }
    }
    defaults.values().any(|value| value.is_empty() || placeholder_in(value).is_some())
        || analysis.needs.iter().any(|need| matches!(need, Need::File { role: FileRole::Script, .. }))
}

/// The path that each endpoint has in another analysis of its script.
fn paths_among(endpoints: &[Endpoint], others: &[Endpoint]) -> Vec<String> {
    // A statement in a macro has an endpoint for each call. They are stacked so that `pop` gives the first.
    let mut other_paths = FxHashMap::<_, Vec<&str>>::default();
    for other in others.iter().rev() {
        other_paths.entry(statement_of(other)).or_default().push(&other.path);
    }
    let mut paths = Vec::with_capacity(endpoints.len());
    for endpoint in endpoints {
        let other = other_paths.get_mut(&statement_of(endpoint)).and_then(Vec::pop);
        paths.push(other.unwrap_or(&endpoint.path).to_owned());
    }
    paths
}

/// Identifies an endpoint's statement in any analysis of the script.
fn statement_of(endpoint: &Endpoint) -> (Arc<Path>, TextSize) {
    (endpoint.at.file.clone(), endpoint.at.span.range.start())
}
