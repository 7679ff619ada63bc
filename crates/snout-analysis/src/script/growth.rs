//! Limits how much macros and files add to a script, and refuses those that multiply before they are read.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use snout_data::Name;
use snout_syntax::skim::outline_body;
use snout_syntax::{Code, Diagnostic, Span};

use super::Walker;
use super::masking::PREFIX;
use crate::analysis::call_chain;
use crate::infer::Reach;
use crate::{CallSite, Macro, Need, limits};

/// Even an empty text costs something, so that the number of expansions is bounded too.
const EXPANSION_OVERHEAD: usize = 256;

/// How many nested files a walk reads while another file is still unanswered. That walk is repeated anyway.
const PROVISIONAL_READS: usize = 200;

#[derive(Default)]
pub(super) struct Growth {
    /// The estimate for each macro, by its namespace and name.
    macros: FxHashMap<(usize, Name), Expansion>,
    /// The macro calls since the last call in the script itself.
    nested_calls: usize,
    nested_reads: usize,
}

/// An estimate of what one call of a macro expands to.
#[derive(Clone, Copy, Default)]
struct Expansion {
    calls: usize,
    statements: usize,
    bytes: usize,
    /// The bytes that are read on the way. Each macro reads again what those inside it give, to rename the aliases.
    work: usize,
}

impl Walker<'_> {
    /// Whether a call stays within the limits. The first that does not is reported.
    pub(super) fn may_expand(&mut self, called: &Arc<Macro>, at: Span, outer: Option<&Arc<CallSite>>) -> bool {
        if !self.has_room() {
            return false;
        }
        let mut foreseen = Expansion::default();
        if outer.is_none() {
            self.growth.nested_calls = 0;
            foreseen = self.expansion(called, 0);
        }
        self.growth.nested_calls += 1;
        if self.growth.nested_calls.max(foreseen.calls) > limits::NESTED_CALLS {
            let message = format!("this leads to more than the limit of {} calls of macros", limits::NESTED_CALLS);
            let outermost = call_chain(outer).last().map_or(at, |call| call.at);
            self.report(Diagnostic::error(Code::LimitExceeded, outermost, message), None, Reach::Script);
            // With no room left, the calls that are under way give up too.
            self.expanded_bytes = usize::MAX;
            return false;
        }
        foreseen.work <= limits::EXPANDED_TEXT || self.may_add(foreseen.work, at, None)
    }

    /// A call whose name is a parameter is not foreseen here, and is counted when it is expanded.
    fn expansion(&mut self, called: &Arc<Macro>, depth: usize) -> Expansion {
        let key = (self.namespace, called.name.clone());
        if let Some(known) = self.growth.macros.get(&key) {
            return *known;
        }
        // A macro that calls itself, and one that is nested too deep, each have a message of their own.
        if depth > limits::NESTING {
            return Expansion::default();
        }
        self.growth.macros.insert(key.clone(), Expansion::default());
        let body = called.body.as_str();
        let outline = outline_body(body);
        let mut total =
            Expansion { calls: 1, statements: outline.statements, bytes: body.len(), work: EXPANSION_OVERHEAD };
        for name in outline.calls {
            let Some(inner) = self.upcoming_macros.get(&(self.namespace, name.into())).cloned() else { continue };
            let inner = self.expansion(&inner, depth + 1);
            total.calls = total.calls.saturating_add(inner.calls);
            // The call itself is counted as a statement already.
            total.statements = total.statements.saturating_add(inner.statements.saturating_sub(1));
            total.bytes = total.bytes.saturating_add(inner.bytes);
            total.work = total.work.saturating_add(inner.work);
        }
        // A statement usually has two aliases, and each grows by the macro's name and a number.
        let renaming = 2 * (PREFIX.len() + called.name.len() + "__0".len());
        total.bytes = total.bytes.saturating_add(total.statements.saturating_mul(renaming));
        total.work = total.work.saturating_add(total.bytes);
        self.growth.macros.insert(key, total);
        total
    }

    /// Whether more text may be taken in at this depth. The first refusal of each kind is reported.
    pub(super) fn may_nest(&mut self, depth: usize, bytes: usize, at: Span, call: Option<&Arc<CallSite>>) -> bool {
        if !self.may_add(bytes + EXPANSION_OVERHEAD, at, call) {
            return false;
        }
        if depth >= limits::NESTING {
            let message = format!("macros and files nest more than {} deep here", limits::NESTING);
            self.report(Diagnostic::error(Code::LimitExceeded, at, message), call, Reach::Script);
        }
        depth < limits::NESTING
    }

    /// Counts text that is about to be read, and reports the first that passes the limit.
    pub(super) fn may_add(&mut self, bytes: usize, at: Span, call: Option<&Arc<CallSite>>) -> bool {
        let was_within = self.has_room();
        self.expanded_bytes = self.expanded_bytes.saturating_add(bytes);
        if was_within && !self.has_room() {
            let message =
                format!("macros and files add more than {} MiB of text to this script", limits::EXPANDED_TEXT >> 20);
            self.report(Diagnostic::error(Code::LimitExceeded, at, message), call, Reach::Script);
        }
        self.has_room()
    }

    pub(super) fn has_room(&self) -> bool {
        self.expanded_bytes <= limits::EXPANDED_TEXT
    }

    /// Whether a file that the script imports or runs may read one more. The first refusal is reported.
    pub(super) fn may_read_nested(&mut self, at: Span) -> bool {
        self.growth.nested_reads += 1;
        let is_file = |need: &Need| matches!(need, Need::File { .. });
        if self.growth.nested_reads > PROVISIONAL_READS && self.asking.unanswered.iter().any(is_file) {
            return false;
        }
        if self.growth.nested_reads == limits::NESTED_READS + 1 {
            let message = format!("the files that this script runs read more than {} others", limits::NESTED_READS);
            self.report(Diagnostic::error(Code::LimitExceeded, at, message), None, Reach::Script);
        }
        self.growth.nested_reads <= limits::NESTED_READS
    }
}
