//! Does on an overlay only those earlier STOREs and file commands on which some relations depend.

use std::io;
use std::path::Path;

use rustc_hash::FxHashSet;
use snout_exec::Target;
use snout_plan::{Action, Command, FileEffect, NodeId, Step};
use snout_project::{Context, Finding};
use snout_storage::{FileSystem, InputFile};

use crate::code_inputs::add_code_inputs;
use crate::dependencies::{Footprint, loaded, stored};
use crate::runnable::require_runnable;
use crate::session::Session;
use crate::stopped::Stopped;

pub(crate) fn overlay(context: &Context, working_folder: &Path) -> FileSystem {
    FileSystem::overlay(working_folder).with_mappings(context.mappings.clone())
}

impl Session<'_> {
    /// Moves to the folder in which Pig would most likely be started for these nodes.
    pub(crate) fn find_working_folder(&mut self, chosen: &[NodeId]) {
        let candidates = self.context.data_folders().map(|folder| overlay(self.context, folder));
        if let Some(files) = likeliest(self, chosen, candidates)
            && files.working_folder() != self.files.working_folder()
        {
            self.files = files;
            self.refresh();
        }
    }

    /// Does one of the [`replayed`] steps. Gives the files that it loaded, and its warnings.
    pub(crate) fn replay(&mut self, step: &Step) -> Result<(Vec<InputFile>, Vec<Finding>), Stopped> {
        match &step.action {
            Action::Command(Command::Files(command)) => self.file_command(step, command, &mut io::sink())?,
            Action::Sink(node) => {
                let inputs = require_runnable(self, self.plan(), &[*node])?;
                let warnings = self.warnings(&self.execute(vec![Target::Run(*node)])?);
                self.refresh();
                return Ok((inputs, warnings));
            }
            _ => {}
        }
        Ok(Default::default())
    }
}

/// The first of the working folders from which the most inputs are found.
fn likeliest(
    session: &Session<'_>,
    chosen: &[NodeId],
    candidates: impl Iterator<Item = FileSystem>,
) -> Option<FileSystem> {
    // What the chosen nodes read may itself be stored from other inputs, so all earlier LOADs have a say.
    let earlier = &session.plan().nodes[..=chosen.iter().max()?.0 as usize];
    let loads: FxHashSet<_> = earlier.iter().filter_map(loaded).collect();
    candidates.min_by_key(|files| loads.iter().filter(|(path, folder)| files.inputs(path, *folder).is_err()).count())
}

/// The indexes of the earlier steps that the chosen nodes depend on, in order.
pub(crate) fn replayed(session: &Session<'_>, chosen: &[NodeId]) -> Vec<usize> {
    let last = session.due_statements(chosen).into_iter().max().unwrap_or_default();
    let mut needed = NeededFiles { session, read: Footprint::new(&session.files), visited: FxHashSet::default() };
    needed.add_inputs_of(chosen);
    let mut steps = Vec::new();
    for (index, step) in session.analysis().steps.iter().enumerate().rev() {
        if step.statement < last && needed.add_if_changed_by(step) {
            steps.push(index);
        }
    }
    steps.reverse();
    steps
}

/// The files that the chosen nodes depend on. They grow as the steps are walked backwards.
struct NeededFiles<'a> {
    session: &'a Session<'a>,
    read: Footprint<'a>,
    visited: FxHashSet<NodeId>,
}

impl NeededFiles<'_> {
    fn add_inputs_of(&mut self, nodes: &[NodeId]) {
        let plan = self.session.plan();
        let upstream = plan.upstream_except(nodes, &mut self.visited);
        for &node in &upstream {
            if let Some((path, folder)) = loaded(&plan[node]) {
                self.read.add_read(path, folder);
            }
        }
        add_code_inputs(self.session, &upstream, &mut self.read);
    }

    /// Returns whether a step changes any of the files, and if so adds the files that the step reads.
    fn add_if_changed_by(&mut self, step: &Step) -> bool {
        match &step.action {
            Action::Sink(node) => {
                let Some((path, folder)) = stored(&self.session.plan()[*node]) else { return false };
                if !self.read.is_changed_by_store(path, folder) {
                    return false;
                }
                self.add_inputs_of(&[*node]);
                true
            }
            Action::Command(Command::Files(command)) if command.effect() != FileEffect::Reads => {
                let (paths, folder) = (command.paths(), step.origin.folder.as_deref());
                if !paths.iter().any(|path| self.read.is_reached_by(path, folder)) {
                    return false;
                }
                // What is moved or copied into a path that is read is itself read.
                for path in paths {
                    self.read.add_read(path, folder);
                }
                true
            }
            _ => false,
        }
    }
}
