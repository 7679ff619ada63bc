//! What the hosts of the user's code must know about a script that is under way.

use std::path::Path;

use snout_plan::Action;
use snout_udf::{Echo, Hosts, Registration, Setup};

use crate::session::Session;

impl Session<'_> {
    /// Fresh hosts for one job, or `None` without trust.
    pub(crate) fn hosts(&self, echo: Echo) -> Option<Hosts> {
        if !self.context.trust {
            return None;
        }
        let mut registrations = Vec::new();
        for written in self.context.settings.additional_jars() {
            registrations.extend(self.located(&written, None));
        }
        for step in &self.analysis().steps {
            if let Action::Register(written) = &step.action {
                registrations.extend(self.located(written, step.origin.folder.as_deref()));
            }
        }
        Some(Hosts::new(Setup {
            working_folder: self.files.working_folder().into(),
            files: self.files.clone(),
            class_path: self.context.class_path.clone(),
            release: self.context.settings.release,
            registrations,
            properties: self.properties.all().clone(),
            echo,
            cancel: self.execution.cancel.clone(),
            patience: None,
        }))
    }

    /// A file that is not there keeps its written path, so that the host can name it in an error.
    fn located(&self, written: &snout_plan::Registration, folder: Option<&Path>) -> Vec<Registration> {
        let paths = match self.context.locate(&written.path, folder) {
            Ok(found) => found,
            Err(_) if written.is_piggybank() => vec![],
            Err(_) => vec![written.path.clone().into()],
        };
        let mut registrations = Vec::new();
        for path in paths {
            let (language, namespace) = (written.language.clone(), written.namespace.clone());
            registrations.push(Registration { path: path.display().to_string(), language, namespace });
        }
        registrations
    }
}
