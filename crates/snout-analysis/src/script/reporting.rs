//! Collects the walk's diagnostics, steps and unseen parts.

use std::sync::Arc;

use snout_data::Unseen;
use snout_plan::{Action, Step};
use snout_syntax::{Diagnostic, Edit, Severity, Span, TextRange};

use super::{Piece, Walker};
use crate::CallSite;
use crate::analysis::Fault;
use crate::infer::Reach;

impl Walker<'_> {
    pub(super) fn report(&mut self, diagnostic: Diagnostic, call: Option<&Arc<CallSite>>, reach: Reach) {
        self.report_in(self.now().statement, diagnostic, call, reach);
    }

    pub(super) fn report_in(
        &mut self,
        statement: usize,
        mut diagnostic: Diagnostic,
        call: Option<&Arc<CallSite>>,
        mut reach: Reach,
    ) {
        let is_editable = |edit: &Edit| !self.out.files[edit.at.file.0 as usize].is_in_jar();
        diagnostic.fixes.retain(|fix| fix.edits.iter().all(is_editable));
        if self.is_speculative && diagnostic.is_error() {
            diagnostic.severity = Severity::Warning;
            diagnostic.notes.push("Pig refuses this as soon as the macro is called".to_owned());
        }
        if self.is_speculative || reach == Reach::Script && !diagnostic.is_error() {
            reach = Reach::Nothing;
        }
        let span = diagnostic.at;
        // Of several diagnostics with one code at one place and from one wrong call, the most severe is kept.
        let wrong_call = self.wrong_call(&diagnostic, call);
        let next = self.out.diagnostics.len();
        let key = (diagnostic.code, span, wrong_call);
        let mut index = *self.reported.entry(key).or_insert(next);
        if index == next || diagnostic.severity > self.out.diagnostics[index].severity {
            let mut placed = self.with_calls(diagnostic, call);
            self.out.remove_generated_names(&mut placed);
            if index < next {
                self.out.diagnostics[index] = placed;
            } else if wrong_call.is_some()
                && let Some(twin) = self.out.diagnostics.iter().position(|earlier| reads_the_same(earlier, &placed))
            {
                index = twin;
                self.reported.insert(key, twin);
            } else {
                self.out.diagnostics.push(placed);
            }
        }
        if reach != Reach::Nothing {
            self.out.faults.push(Fault { statement, diagnostic: index });
        }
        if reach == Reach::Script {
            self.step(Action::Fail(index), span);
        }
    }

    /// Reports a mistake in the current statement that stops Pig there.
    pub(super) fn refuse(&mut self, piece: &Piece<'_>, diagnostic: &Diagnostic<TextRange>) {
        self.report(piece.locate(diagnostic), piece.call.as_ref(), Reach::Script);
    }

    pub(super) fn step(&mut self, action: Action, span: Span) {
        if !self.is_speculative {
            self.track_stores(&action);
            let (statement, needs) = (self.now().statement, self.asking.needs.len());
            self.out.steps.push(Step {
                action,
                origin: self.out.origin(span, self.folder.clone()),
                span,
                statement,
                needs,
                parameterised_texts: Vec::new(),
            });
        }
    }

    pub(super) fn note_unseen(&mut self, cause: &Arc<Unseen>, at: Span) {
        if !self.is_speculative && **cause != Unseen::Mistake && self.noted_causes.insert(cause.clone()) {
            self.out.unseen.push((cause.clone(), at));
        }
    }
}

/// Calls that are wrong in the same way give one error in the body of a macro of their own file.
fn reads_the_same(one: &Diagnostic, other: &Diagnostic) -> bool {
    one.at == other.at && one.code == other.code && one.severity == other.severity && one.message == other.message
}
