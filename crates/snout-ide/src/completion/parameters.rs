//! The parameters of the script.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use snout_analysis::ParameterSource;
use snout_syntax::{FileId, TextRange, TextSize};

use super::{Completion, CompletionKind, List};
use crate::markup::abridged;
use crate::symbols::{macros, text_at};

const VALUE_BYTES: usize = 80;

impl List<'_> {
    /// Those that are given, declared or used, if a `$` has been typed.
    pub(super) fn script_parameters(&mut self, before: &str) {
        let is_braced = before.ends_with("${");
        if !is_braced && !self.typed.starts_with('$') {
            return;
        }
        let (analysis, here): (_, TextRange) = (self.site.analysis, self.out.range);
        let mut values = BTreeMap::<&str, Option<&str>>::new();
        let locals = macros(analysis).flat_map(|(_, own)| own.parameters.iter().chain(&own.results));
        for (name, value, at) in &analysis.parameter_uses {
            if at.file != FileId::SCRIPT || at.range.intersect(here).is_none() {
                values.insert(name, value.as_deref());
            }
        }
        locals.for_each(|local| _ = values.remove(local.text.as_str()));
        let is_earlier = |start: TextSize| start < here.start();
        for declared in analysis.declarations.iter().filter(|declared| declared.takes_effect) {
            if declared.name_at.file != FileId::SCRIPT || is_earlier(declared.name_at.range.start()) {
                values.insert(&declared.name, Some(text_at(analysis, declared.value_at)));
            }
        }
        for source in &analysis.settings().parameters {
            if let ParameterSource::Value(name, value) = source {
                values.entry(name).or_insert(Some(value));
            }
        }
        let own = self.site.spellings.iter().filter_map(|own| Some((own.written.strip_prefix('$')?, None)));
        let label = |name: &str| if is_braced { name.to_owned() } else { format!("${name}") };
        let mut listed: FxHashSet<String> = self.out.items.iter().map(|item| item.label.clone()).collect();
        let labelled = own.chain(values).map(|(name, value)| (label(name), value));
        let new = labelled.filter(|(label, _)| listed.insert(label.clone())).collect();
        for (label, value) in self.bounded(new) {
            let detail = value.map(|value| abridged(value, VALUE_BYTES));
            self.out.items.push(Completion { detail, ..Completion::new(CompletionKind::Parameter, label) });
        }
    }
}
