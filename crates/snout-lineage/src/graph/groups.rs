//! The boxes around the nodes of a macro call, and of another file that the script imports or runs.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use snout_analysis::{Analysis, CallSite, Placed};
use snout_syntax::{FileId, MappedText};

use crate::SourcePosition;

#[derive(Debug)]
pub(crate) struct Group {
    /// The macro's name, or the file's.
    pub name: String,
    pub is_macro: bool,
    /// The call, or the file's first node.
    pub at: SourcePosition,
    pub parent: Option<usize>,
}

#[derive(Default)]
pub(super) struct Groups {
    all: Vec<Group>,
    /// The keys are addresses, because one macro or file may be expanded many times from the same text.
    by_call: FxHashMap<*const CallSite, usize>,
    by_file: FxHashMap<*const MappedText, usize>,
    /// The file of the current statement, unless that is the script itself.
    current_file: Option<Arc<MappedText>>,
}

impl Groups {
    /// Must be called for each statement, in order.
    pub(super) fn enter_statement(&mut self, placed: &Placed) {
        if placed.call.is_some() {
            return;
        }
        let is_in_script = placed.source.file() == FileId::SCRIPT;
        self.current_file = if is_in_script { None } else { Some(placed.source.clone()) };
    }

    /// The innermost group of the current statement.
    pub(super) fn innermost(&mut self, analysis: &Analysis, placed: &Placed) -> Option<usize> {
        let mut parent = self.of_current_file(analysis, placed);
        let calls: Vec<_> = placed.calls().collect();
        for call in calls.into_iter().rev() {
            let index = *self.by_call.entry(Arc::as_ptr(call)).or_insert(self.all.len());
            if index == self.all.len() {
                let at = SourcePosition::new(analysis, call.at);
                self.all.push(Group { name: call.called.name.to_string(), is_macro: true, at, parent });
            }
            parent = Some(index);
        }
        parent
    }

    fn of_current_file(&mut self, analysis: &Analysis, placed: &Placed) -> Option<usize> {
        let file = self.current_file.as_ref()?;
        let index = *self.by_file.entry(Arc::as_ptr(file)).or_insert(self.all.len());
        if index == self.all.len() {
            let at = SourcePosition::new(analysis, placed.outermost_span());
            let name = at.file.file_name().unwrap_or_default().display().to_string();
            self.all.push(Group { name, is_macro: false, at, parent: None });
        }
        Some(index)
    }

    pub(super) fn finish(self) -> Vec<Group> {
        self.all
    }
}
