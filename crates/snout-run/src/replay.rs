//! Does on an overlay only those earlier STOREs and file commands on which some relations depend.

use std::io;
use std::path::Path;

use rustc_hash::FxHashSet;
use snout_exec::Target;
use snout_plan::{Action, Command, FileEffect, NodeId, Step};
use snout_project::{Context, Finding};
use snout_storage::{FileSystem, InputFile};

use crate::code_inputs::add_code_inputs;
use crate::dependencies::{Footprint, loaded, stored, upstream};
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
        let likeliest = likeliest(self, chosen, candidates);
        if let Some(files) = likeliest.filter(|files| files.working_folder() != self.files.working_folder()) {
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
    let (analysis, plan) = (session.analysis(), session.plan());
    let last = session.due_statements(chosen).into_iter().max().unwrap_or_default();
    let (mut read, mut seen) = (Footprint::new(&session.files), FxHashSet::default());
    let mut follow = |nodes: &[NodeId], read: &mut Footprint<'_>| {
        let needed = upstream(plan, nodes, &mut seen);
        for (path, folder) in needed.iter().filter_map(|&node| loaded(&plan[node])) {
            read.add_read(path, folder);
        }
        add_code_inputs(session, &needed, read);
    };
    follow(chosen, &mut read);

    let mut wanted = |Step { action, origin, .. }: &Step| match action {
        Action::Sink(node)
            if stored(&plan[*node]).is_some_and(|(path, folder)| read.is_changed_by_store(path, folder)) =>
        {
            follow(&[*node], &mut read);
            true
        }
        Action::Command(Command::Files(command)) if command.effect() != FileEffect::Reads => {
            let paths = || command.paths().into_iter();
            let folder = origin.folder.as_deref();
            // What is moved or copied into a path that is read is itself read.
            paths().any(|path| read.is_reached_by(path, folder)) && {
                paths().for_each(|path| read.add_read(path, folder));
                true
            }
        }
        _ => false,
    };
    let earlier = analysis.steps.iter().enumerate().filter(|(_, step)| step.statement < last);
    let mut steps: Vec<_> = earlier.rev().filter(|(_, step)| wanted(step)).map(|(index, _)| index).collect();
    steps.reverse();
    steps
}
