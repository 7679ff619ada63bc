//! Keeps a test or a preview, which computes only a part of its script, from silently differing from a run.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use snout_plan::{Action, Class, Command, NodeId, Operator};
use snout_project::Finding;
use snout_syntax::{Code, Diagnostic};

use super::Tried;
use crate::dependencies::shown;
use crate::properties::Properties;
use crate::session::Session;
use crate::stopped::{Refusal, Stopped};

impl Session<'_> {
    /// A warning for each command before a statement that a run would execute, and a test or a preview does not.
    pub(crate) fn skipped_commands(&self, before: usize) -> Vec<Finding> {
        let (analysis, mut warnings) = (self.analysis(), vec![]);
        for step in analysis.steps.iter().filter(|step| step.statement < before) {
            let keyword = match &step.action {
                Action::Command(Command::Shell(_)) => "sh",
                Action::Command(Command::OnCluster(keyword)) => keyword,
                _ => continue,
            };
            let message = format!("this `{keyword}` command was skipped, so the rows do not show its effects");
            warnings.push(Finding::new(analysis, Diagnostic::warning(Code::SkippedCommand, step.span, message)));
        }
        warnings
    }

    /// Fails where a storer would reject its relation's schema, or the rows that a test has computed for it.
    pub(super) fn rehearse_stores(&self, chosen: &[NodeId], results: &[Tried]) -> Result<(), Stopped> {
        let (analysis, plan) = (self.analysis(), self.plan());
        for step in &analysis.steps {
            let Action::Sink(node) = step.action else { continue };
            let Operator::Store(store) = &*plan[node].operator else { continue };
            // A test needs no value for a parameter that only the storer reads.
            if store.storer.options.iter().any(|option| analysis.first_unset_in(option).is_some()) {
                continue;
            }
            let input = shown(plan, node);
            let computed = chosen.iter().zip(results).find(|(chosen, _)| shown(plan, **chosen) == input);
            let rows = computed.map(|(_, tried)| &tried.rows[..]);
            let (folder, schema) = (step.origin.folder.as_deref(), plan[input].schema.as_ref());
            if let Err(error) = self.files.rehearse_store(&store.storer, plan.release, folder, schema, rows) {
                return Err(Refusal::Failed(error.to_string()).at(analysis, step));
            }
        }
        Ok(())
    }

    /// Fails where a STORE would find the output of an earlier one in its way.
    pub(super) fn require_distinct_outputs(&self) -> Result<(), Stopped> {
        let (analysis, mut outputs) = (self.analysis(), FxHashSet::default());
        for step in &analysis.steps {
            // A command may remove an output.
            if matches!(step.action, Action::Command(_)) {
                outputs.clear();
            }
            let Action::Sink(node) = step.action else { continue };
            let Operator::Store(store) = &*self.plan()[node].operator else { continue };
            // Only the user's class knows whether it overwrites.
            if matches!(store.storer.class, Class::User(_)) {
                continue;
            }
            let target = self.files.target(&store.path, step.origin.folder.as_deref());
            let is_new = outputs.insert(target.unwrap_or(store.path.as_str().into()));
            if store.storer.facts().needs_new_folder() && !is_new {
                let message = format!("`{}` is the output of two statements", store.path);
                return Err(Refusal::Failed(message).at(analysis, step));
            }
        }
        Ok(())
    }

    /// For each node, the first STORE or DUMP that reads it, or else its own statement. A run opens the node's files
    /// only then, so it sees what the statements in between have done to them.
    pub(crate) fn due_statements(&self, nodes: &[NodeId]) -> Vec<usize> {
        let (analysis, mut seen, mut first_readers) = (self.analysis(), FxHashSet::default(), FxHashMap::default());
        for step in &analysis.steps {
            for node in self.plan().upstream_except(step.output().as_slice(), &mut seen) {
                first_readers.insert(node, step.statement);
            }
        }
        nodes.iter().map(|node| first_readers.get(node).copied().unwrap_or(analysis.statement_of(*node))).collect()
    }

    /// Groups nodes, given with their indexes, by how many of the script's SETs a run has done when it computes them.
    ///
    /// A SET after a node's statement counts too, because Pig starts a job only at a DUMP, at a command or at the end
    /// of the script.
    pub(crate) fn jobs(&self, nodes: impl IntoIterator<Item = (usize, NodeId)>) -> BTreeMap<usize, Vec<usize>> {
        let (steps, mut jobs) = (&self.analysis().steps, BTreeMap::<usize, Vec<usize>>::new());
        let all_sets = self.analysis().assignments_before(usize::MAX).count();
        let (mut waiting, mut needed, mut sets) = (Vec::from_iter(nodes), FxHashSet::default(), 0);
        for step in steps {
            sets += usize::from(matches!(step.action, Action::Set { key: Some(_), value: Some(_) }));
            if sets == all_sets {
                break;
            }
            self.plan().upstream_except(step.output().as_slice(), &mut needed);
            if step.is_barrier() {
                for (index, _) in waiting.extract_if(.., |(_, node)| needed.contains(node)) {
                    jobs.entry(sets).or_default().push(index);
                }
            }
        }
        for (index, _) in waiting {
            jobs.entry(all_sets).or_default().push(index);
        }
        jobs
    }

    /// Takes on the properties under which a run computes a node.
    pub(crate) fn use_properties_of(&mut self, node: NodeId) {
        let sets = self.jobs([(0, node)]).into_keys().next().unwrap_or_default();
        self.properties = self.properties_after(sets);
    }

    pub(crate) fn properties_after(&self, sets: usize) -> Properties {
        let mut properties = Properties::new(self.context);
        for (key, value) in self.analysis().assignments_before(usize::MAX).take(sets) {
            properties.set(key, value);
        }
        properties
    }
}
