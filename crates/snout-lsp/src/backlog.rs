//! The order in which waiting jobs are done: that of their messages, except that the jobs of a document whose
//! analysis is slow let those of other documents go first.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;
use tower_lsp::lsp_types::Url;

/// What decides whether two jobs can change places.
#[derive(Clone)]
pub(crate) struct Topic {
    /// `None` for a job about the whole workspace.
    pub document: Option<Url>,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Change,
    Question,
    Shutdown,
}

impl Topic {
    fn must_follow(&self, earlier: &Topic) -> bool {
        match (&self.document, &earlier.document) {
            _ if self.purpose == Purpose::Shutdown => true,
            (Some(own), Some(other)) => own == other,
            // A question about the workspace can depend on a position in any document.
            (None, Some(_)) => (self.purpose, earlier.purpose) == (Purpose::Question, Purpose::Change),
            (Some(_), None) => (self.purpose, earlier.purpose) == (Purpose::Change, Purpose::Question),
            (None, None) => false,
        }
    }
}

pub(crate) struct Backlog<J> {
    jobs: VecDeque<(Topic, J)>,
    pub slow: FxHashSet<Url>,
}

impl<J> Default for Backlog<J> {
    fn default() -> Self {
        Backlog { jobs: VecDeque::new(), slow: FxHashSet::default() }
    }
}

impl<J> Backlog<J> {
    pub(crate) fn push(&mut self, topic: Topic, job: J) {
        self.jobs.push_back((topic, job));
    }

    /// Returns a job that was interrupted.
    pub(crate) fn put_back(&mut self, topic: Topic, job: J) {
        self.jobs.push_front((topic, job));
    }

    pub(crate) fn take_oldest(&mut self) -> Option<(Topic, J)> {
        self.jobs.pop_front()
    }

    /// The oldest job that does not have to wait for a slow document.
    pub(crate) fn take_quick(&mut self) -> Option<(Topic, J)> {
        let index = (0..self.jobs.len()).find(|index| self.is_quick(*index))?;
        self.jobs.remove(index)
    }

    /// Whether something could be done for the user if the work on this document were set aside.
    pub(crate) fn is_held_up_by(&self, busy: &Url) -> bool {
        for (index, (topic, _)) in self.jobs.iter().enumerate() {
            let is_awaited = match &topic.document {
                Some(document) => document != busy,
                None => topic.purpose == Purpose::Question,
            };
            if is_awaited && self.is_quick(index) {
                return true;
            }
        }
        false
    }

    fn is_quick(&self, index: usize) -> bool {
        let (topic, _) = &self.jobs[index];
        if let Some(document) = &topic.document
            && topic.purpose == Purpose::Question
            && self.slow.contains(document)
        {
            return false;
        }
        !self.jobs.range(..index).any(|(earlier, _)| topic.must_follow(earlier))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each job is a verb and a document, of which `slow` is slow and `all` is the workspace.
    fn order(jobs: &[&'static str]) -> Vec<&'static str> {
        let uri = |name: &str| Url::parse(&format!("untitled:{name}")).unwrap();
        let mut backlog = Backlog::default();
        backlog.slow.insert(uri("slow"));
        for job in jobs {
            let (verb, name) = job.split_once(' ').unwrap();
            let purpose = if verb == "edit" { Purpose::Change } else { Purpose::Question };
            backlog.push(Topic { document: (name != "all").then(|| uri(name)), purpose }, *job);
        }
        std::iter::from_fn(|| backlog.take_quick().or_else(|| backlog.take_oldest())).map(|(_, job)| job).collect()
    }

    #[test]
    fn other_documents_pass_a_slow_one_and_each_keeps_its_own_order() {
        let done = order(&["ask slow", "edit slow", "edit other", "ask other", "hover slow", "edit all"]);
        assert_eq!(done, ["edit other", "ask other", "edit all", "ask slow", "edit slow", "hover slow"]);
    }

    #[test]
    fn a_request_about_the_workspace_sees_exactly_the_edits_before_it() {
        let done = order(&["ask slow", "edit slow", "ask all", "hover other", "edit other"]);
        assert_eq!(done, ["hover other", "ask slow", "edit slow", "ask all", "edit other"]);
    }
}
