//! Decides whether a mistake that shows in an imported macro belongs to the macro's body or to a call.
//!
//! The body is walked again, alone and with made-up arguments. What is wrong then is wrong in every call.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use snout_data::{Name, Unseen};
use snout_syntax::ast::placeholder_for;
use snout_syntax::{Code, Diagnostic, Label, Span, parameter_references};

use super::Walker;
use crate::analysis::call_chain;
use crate::{CallSite, Macro};

/// The mistakes that a macro has whatever its arguments are.
pub(super) type OwnMistakes = FxHashSet<(Code, Span)>;

impl<'db> Walker<'db> {
    /// Places a diagnostic where it must be fixed, and shows the calls that led there.
    pub(super) fn with_calls(&mut self, mut diagnostic: Diagnostic, call: Option<&Arc<CallSite>>) -> Diagnostic {
        let calls: Vec<&Arc<CallSite>> = call_chain(call).collect();
        let Some(outermost) = calls.last() else { return diagnostic };
        let mut labels: Vec<Label> = calls.iter().map(|call| call_label(call)).collect();
        if outermost.at.file == diagnostic.at.file || self.walks_body_alone {
            diagnostic.related.extend(labels);
            return diagnostic;
        }
        let blamed = calls.iter().position(|call| self.is_own_mistake(&call.called, &diagnostic));
        diagnostic.is_in_imported_macro = blamed.is_some();
        // The macros inside the blamed one are only given wrong arguments, so the mistake is in the call that leads to them.
        let Some(wrong_call) = blamed.unwrap_or(calls.len()).checked_sub(1) else {
            diagnostic.related.extend(labels);
            return diagnostic;
        };
        let outer_labels = labels.split_off(wrong_call + 1);
        labels.pop();
        labels
            .insert(0, Label { at: diagnostic.at, message: format!("here in the body of `{}`", calls[0].called.name) });
        diagnostic.related.splice(0..0, labels);
        diagnostic.related.extend(outer_labels);
        Diagnostic { at: calls[wrong_call].at, ..diagnostic }
    }

    /// The call whose arguments cause an error in a macro's body. Each such call is a mistake of its own.
    pub(super) fn wrong_call(&mut self, diagnostic: &Diagnostic, call: Option<&Arc<CallSite>>) -> Option<Span> {
        // A limit is reached once, however many calls follow.
        if self.is_speculative || !diagnostic.is_error() || diagnostic.code == Code::LimitExceeded {
            return None;
        }
        let calls: Vec<&Arc<CallSite>> = call_chain(call).collect();
        let blamed = calls.iter().position(|call| self.is_own_mistake(&call.called, diagnostic));
        Some(calls[..blamed.unwrap_or(calls.len())].last()?.at)
    }

    fn mistakes(self) -> impl Iterator<Item = (Code, Span)> {
        self.reported.into_keys().map(|(code, at, _)| (code, at))
    }

    fn is_own_mistake(&mut self, called: &Arc<Macro>, diagnostic: &Diagnostic) -> bool {
        // A file in a jar can be neither opened nor fixed.
        if self.out.files[called.at.file.0 as usize].is_in_jar() {
            return false;
        }
        // A body that is walked alone may call any macro, so only the spelling tells.
        if diagnostic.code == Code::UndefinedMacro {
            return !self.has_parameter(diagnostic.at);
        }
        if !self.own_mistakes.contains_key(&called.at) {
            let found = self.mistakes_without_arguments(called);
            self.own_mistakes.insert(called.at, found);
        }
        self.own_mistakes[&called.at].contains(&(diagnostic.code, diagnostic.at))
    }

    fn has_parameter(&self, at: Span) -> bool {
        parameter_references(&self.out.files[at.file.0 as usize].text[at.range]).next().is_some()
    }

    /// An unset parameter may stand for any text, which hides mistakes near it. So the body is also walked with names
    /// for its relations, and for the syntax alone with names for all its parameters.
    fn mistakes_without_arguments(&self, called: &Arc<Macro>) -> OwnMistakes {
        let unset = self.walk_alone(called, &[]);
        let mut relations = Vec::from_iter(called.parameters.iter().chain(&called.results));
        let with_names = self.walk_alone(called, &relations);
        relations.retain(|name| unset.out.alias_before(&placeholder_for(name), usize::MAX).is_some());
        let mut mistakes = OwnMistakes::from_iter(unset.mistakes());
        mistakes.extend(self.walk_alone(called, &relations).mistakes());
        for (code, at) in with_names.mistakes() {
            if matches!(code, Code::SyntaxError | Code::ReservedWord) && !self.has_parameter(at) {
                mistakes.insert((code, at));
            }
        }
        mistakes
    }

    /// The `named` parameters get the names of unseen relations, and the others stay unset.
    fn walk_alone(&self, called: &Arc<Macro>, named: &[&Name]) -> Walker<'db> {
        let mut alone = Walker::new(self.db, self.asking.answers, self.out.environment.settings.clone());
        (alone.is_speculative, alone.walks_body_alone) = (true, true);
        for file in &self.out.files {
            alone.add_file(file.clone());
        }
        for ((namespace, name), known) in &self.upcoming_macros {
            if *namespace == self.namespace {
                alone.upcoming_macros.insert((0, name.clone()), known.clone());
            }
        }
        if !named.is_empty() {
            alone.namespace().open = Some((0, Arc::new(Unseen::Macro(called.name.clone()))));
        }
        alone.call_with_made_up_arguments(called, named);
        alone
    }
}

fn call_label(call: &CallSite) -> Label {
    Label { at: call.at, message: format!("in this call of `{}`", call.called.name) }
}
