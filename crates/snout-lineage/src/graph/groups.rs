//! The boxes around the nodes of a macro call, and of another file that the script imports or runs.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use snout_analysis::{Analysis, CallSite, Placed};
use snout_syntax::{FileId, MappedText};

use crate::Place;

#[derive(Debug)]
pub(crate) struct Group {
    /// The macro's name, or the file's.
    pub name: String,
    pub is_macro: bool,
    /// The call, or the file's first node.
    pub place: Place,
    pub parent: Option<usize>,
}

#[derive(Default)]
pub(super) struct Groups {
    all: Vec<Group>,
    /// By address, since one macro or file may be expanded many times from the same text.
    calls: FxHashMap<*const CallSite, usize>,
    files: FxHashMap<*const MappedText, usize>,
    /// The file that is being read, unless it is the script.
    file: Option<Arc<MappedText>>,
}

impl Groups {
    /// Each statement must pass, in order.
    pub(super) fn pass(&mut self, placed: &Placed) {
        if placed.call.is_none() {
            self.file = Some(placed.source.clone()).filter(|source| source.file() != FileId::SCRIPT);
        }
    }

    /// The innermost group of the statement that has just passed.
    pub(super) fn of(&mut self, analysis: &Analysis, placed: &Placed) -> Option<usize> {
        let calls: Vec<_> = placed.calls().collect();
        let all = &mut self.all;
        let mut add = |group| {
            all.push(group);
            all.len() - 1
        };
        let mut parent = self.file.as_ref().map(|file| {
            *self.files.entry(Arc::as_ptr(file)).or_insert_with(|| {
                let place = Place::new(analysis, placed.outermost_span());
                let name = place.file.file_name().unwrap_or_default().display().to_string();
                add(Group { name, is_macro: false, place, parent: None })
            })
        });
        for call in calls.into_iter().rev() {
            let new = || Group {
                name: call.called.name.to_string(),
                is_macro: true,
                place: Place::new(analysis, call.at),
                parent,
            };
            parent = Some(*self.calls.entry(Arc::as_ptr(call)).or_insert_with(|| add(new())));
        }
        parent
    }

    pub(super) fn finish(self) -> Vec<Group> {
        self.all
    }
}
