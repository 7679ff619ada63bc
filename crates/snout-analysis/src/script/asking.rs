//! Looks needs up, and notes them for the project to answer.

use rustc_hash::FxHashSet;

use crate::{Answer, Answers, Need};

pub(super) struct Asking<'db> {
    pub answers: &'db Answers,
    seen: FxHashSet<Need>,
    /// In the order of asking, each once.
    pub needs: Vec<Need>,
    pub unanswered: Vec<Need>,
}

impl<'db> Asking<'db> {
    pub(super) fn new(answers: &'db Answers) -> Asking<'db> {
        let seen = FxHashSet::with_capacity_and_hasher(answers.len(), Default::default());
        Asking { answers, seen, needs: Vec::new(), unanswered: Vec::new() }
    }

    /// A need from the body of an uncalled macro is not noted, so it has an answer only if something else needed one.
    pub(super) fn ask(&mut self, need: Need, is_speculative: bool) -> Option<&'db Answer> {
        let answer = self.answers.get(&need);
        if !is_speculative && self.seen.insert(need.clone()) {
            if answer.is_none() {
                self.unanswered.push(need.clone());
            }
            self.needs.push(need);
        }
        answer
    }
}
