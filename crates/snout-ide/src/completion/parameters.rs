//! The parameters of the script.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use snout_analysis::{Analysis, ParameterSource};
use snout_syntax::{FileId, TextRange};

use super::{Completion, CompletionBuilder, CompletionKind};
use crate::markup::abridged;
use crate::script::text_at;
use crate::symbols::macros;

const VALUE_BYTES: usize = 80;

impl CompletionBuilder<'_> {
    /// Lists the parameters that are given, declared or used, if a `$` has been typed.
    pub(super) fn script_parameters(&mut self, before: &str) {
        let is_braced = before.ends_with("${");
        if !is_braced && !self.typed.starts_with('$') {
            return;
        }
        let mut candidates = Vec::new();
        for spelling in self.cursor.spellings.iter() {
            if let Some(name) = &spelling.parameter {
                candidates.push((name.as_str(), None));
            }
        }
        candidates.extend(known_values(self.cursor.analysis, self.out.range));
        let mut listed: FxHashSet<String> = self.out.items.iter().map(|item| item.label.clone()).collect();
        let mut unlisted = Vec::new();
        for (name, value) in candidates {
            let label = if is_braced { name.to_owned() } else { format!("${name}") };
            if listed.insert(label.clone()) {
                unlisted.push((label, value));
            }
        }
        for (label, value) in self.bounded(unlisted) {
            let detail = value.map(|value| abridged(value, VALUE_BYTES));
            self.out.items.push(Completion { detail, ..Completion::new(CompletionKind::Parameter, label) });
        }
    }
}

/// The script's parameters by name, each with its value if it has one. The word being typed is left out.
fn known_values(analysis: &Analysis, typed: TextRange) -> BTreeMap<&str, Option<&str>> {
    let mut values = BTreeMap::<&str, Option<&str>>::new();
    for (name, value, at) in &analysis.parameter_uses {
        if at.file != FileId::SCRIPT || at.range.intersect(typed).is_none() {
            values.insert(name, value.as_deref());
        }
    }
    for (_, definition) in macros(analysis) {
        for local in definition.parameters.iter().chain(&definition.results) {
            values.remove(local.text.as_str());
        }
    }
    for declared in &analysis.declarations {
        let is_earlier = declared.name_at.file != FileId::SCRIPT || declared.name_at.range.start() < typed.start();
        if declared.takes_effect && is_earlier {
            values.insert(&declared.name, Some(text_at(analysis, declared.value_at)));
        }
    }
    for source in &analysis.settings().parameters {
        if let ParameterSource::Value(name, value) = source {
            values.entry(name).or_insert(Some(value));
        }
    }
    values
}
