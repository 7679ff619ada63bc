//! The Oozie workflows and shell scripts that start a project's Pig scripts. They are read, and never executed.

mod command_line;
mod files;
mod flow;
mod jobs;
mod oozie;
mod parameter_names;
mod shell;
mod symbols;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use files::{ProjectFiles, has_extension};
pub(crate) use jobs::Launches;
use snout_analysis::{ParameterSource, Settings};
use snout_syntax::ast::{placeholder_for, placeholders};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LaunchId(pub(crate) usize);

/// One start of one script: a `<pig>` action, or a `pig` command.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Launch {
    pub id: LaunchId,
    pub script: Arc<Path>,
    /// The file that holds the action or command.
    pub launcher: Arc<Path>,
    /// Counted from 1.
    pub line: usize,
    /// The action or command in the launcher's text.
    range: Range<usize>,
    /// The action's name after those of the actions that call its workflow, or the command's file and line.
    pub name: String,
    /// The outermost file of the job. Among the launches of one flow, equal placeholders stand for equal values.
    pub flow: Arc<Path>,
    /// The launches that come directly before this one.
    pub after: Vec<LaunchId>,
    parameter_files: Vec<PathBuf>,
    /// Each parameter and its value, in which what cannot be known is a placeholder.
    values: Vec<(String, String)>,
    pub(crate) resources: Resources,
    /// Where relative data paths begin, if the launcher starts Pig in local mode in a folder of the project.
    pub(crate) data_folder: Option<PathBuf>,
}

/// The code that a launcher gives Pig.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Resources {
    pub(crate) class_path: Vec<PathBuf>,
    /// The folder in which Pig looks for the files that a script imports or registers.
    folder: Option<PathBuf>,
    /// The files that Oozie puts beside the script, by their names there.
    shipped: BTreeMap<String, PathBuf>,
    pub(crate) properties: BTreeMap<String, String>,
}

impl Launch {
    /// The file that the script gets when it imports or registers a path.
    pub(crate) fn file(&self, written: &str) -> Option<PathBuf> {
        if let Some(shipped) = self.resources.shipped.get(written.trim_start_matches("./")) {
            return Some(shipped.clone());
        }
        let path = self.resources.folder.as_ref()?.join(written);
        path.is_file().then_some(path)
    }

    /// Puts the launch's parameters before those in the settings, which therefore win. Those also fill in the
    /// placeholders of their names, so that `-p workDir=out` completes every value that is built from `${workDir}`.
    pub(crate) fn add_parameters(&self, settings: &mut Settings) {
        let mut sources = Vec::new();
        for path in &self.parameter_files {
            sources.push(ParameterSource::File(path.display().to_string()));
        }
        for (name, value) in &self.values {
            let mut filled = value.clone();
            for placeholder in placeholders(value) {
                match given_value(settings, placeholder.name) {
                    Some(given) if !self.has_other_parameter_named(placeholder.name) => {
                        filled = filled.replace(&value[placeholder.range], given);
                    }
                    _ => _ = settings.launcher_placeholders.insert(placeholder.name.into()),
                }
            }
            sources.push(ParameterSource::Value(name.clone(), filled));
        }
        settings.parameters.splice(..0, sources);
    }

    /// In `in=${out} out=${final}`, the user's `out` means the script's parameter and not the launcher's variable.
    fn has_other_parameter_named(&self, placeholder: &str) -> bool {
        self.values.iter().any(|(name, value)| name == placeholder && *value != placeholder_for(name))
    }
}

fn given_value<'a>(settings: &'a Settings, wanted: &str) -> Option<&'a str> {
    for source in settings.parameters.iter().rev() {
        match source {
            ParameterSource::Value(name, value) if name == wanted => return Some(value),
            ParameterSource::Flag(assignment)
                if let Some((name, value)) = assignment.split_once('=')
                    && name == wanted =>
            {
                return Some(value.trim_matches(['\'', '"']));
            }
            _ => {}
        }
    }
    None
}
