//! What the hosts of the user's code must know about a script that is under way.

use std::path::Path;

use snout_plan::Action;
use snout_udf::{Hosts, Registration, Setup};

use crate::session::Session;

impl Session<'_> {
    /// Fresh hosts for one job, or `None` without trust.
    pub(crate) fn hosts(&self) -> Option<Hosts> {
        let analysis = self.analysis();
        let in_script = analysis.steps.iter().filter_map(|step| match &step.action {
            Action::Register(registration) => Some((registration.clone(), step.origin.folder.as_deref())),
            _ => None,
        });
        let at_start = self.context.settings.additional_jars().into_iter().map(|registration| (registration, None));
        let registrations = at_start.chain(in_script).flat_map(|(written, folder)| self.located(written, folder));
        self.context.trust.then(|| {
            Hosts::new(Setup {
                working_folder: self.files.working_folder().into(),
                files: self.files.clone(),
                class_path: self.context.class_path.clone(),
                registrations: registrations.collect(),
                properties: self.properties.all().clone(),
                // In an editor, standard output carries the protocol.
                echo: !self.files.is_overlay(),
                cancel: self.execution.cancel.clone(),
                patience: None,
            })
        })
    }

    /// A file that is not there stays as it is written, so that the host can name it if it is missed.
    fn located(&self, written: snout_plan::Registration, folder: Option<&Path>) -> Vec<Registration> {
        let paths = match self.context.locate(&written.path, folder) {
            Ok(found) => found.iter().map(|path| path.display().to_string()).collect(),
            Err(_) if written.is_piggybank() => vec![],
            Err(_) => vec![written.path],
        };
        let registration =
            |path| Registration { path, language: written.language.clone(), namespace: written.namespace.clone() };
        paths.into_iter().map(registration).collect()
    }
}
