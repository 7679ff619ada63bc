//! What a script has registered, and where it runs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use jiff::tz::TimeZone;
use snout_data::{Name, Release, zone_by_id};
use snout_functions::properties::TIME_ZONE;
use snout_paths::without_file_scheme;
use snout_storage::FileSystem;

use crate::Echo;

#[derive(Clone, Debug, Default)]
pub struct Setup {
    /// Where Pig is taken to be started. It is absolute.
    pub working_folder: PathBuf,
    /// The files as the script sees them, from the same working folder.
    pub files: FileSystem,
    /// Jars and folders of classes that are there without a REGISTER. Pig's own jars may be among them.
    pub class_path: Vec<PathBuf>,
    /// The release whose jars the user's code runs against.
    pub release: Release,
    /// In the script's order.
    pub registrations: Vec<Registration>,
    pub properties: BTreeMap<String, String>,
    pub echo: Echo,
    /// Setting it kills whatever is running.
    pub cancel: Arc<AtomicBool>,
    /// How long one question may take before its host is killed.
    pub patience: Option<Duration>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Registration {
    /// Absolute, or relative to the working folder. A jar's may be a glob.
    pub path: String,
    /// What follows USING, which a jar lacks.
    pub language: Option<Name>,
    pub namespace: Option<Name>,
}

impl Registration {
    /// USING takes a language's name or its engine's class.
    pub(crate) fn is_in(&self, name: &str, engine: &str) -> bool {
        let class = format!("org.apache.pig.scripting.{engine}");
        self.language.as_ref().is_some_and(|language| language == name || *language == class)
    }

    /// The name within the registered file, if this is the namespace that a script wrote.
    pub(crate) fn within<'a>(&self, name: &'a str) -> Option<&'a str> {
        match &self.namespace {
            Some(namespace) => name.strip_prefix(namespace.as_str())?.strip_prefix('.'),
            None => Some(name),
        }
    }
}

impl Setup {
    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancel.load(Ordering::Relaxed)
    }

    pub(crate) fn zone(&self) -> TimeZone {
        match self.properties.get(TIME_ZONE) {
            Some(id) if let Some(zone) = zone_by_id(id) => zone,
            _ => snout_data::with_pigs_rules(TimeZone::system()),
        }
    }

    /// The file that a path of the script names, whether it exists or not.
    pub(crate) fn local(&self, written: &str) -> PathBuf {
        self.working_folder.join(without_file_scheme(written))
    }

    /// Where the contents of a path really are, if the script would find it.
    pub(crate) fn existing(&self, path: &Path) -> Option<PathBuf> {
        dunce::canonicalize(self.files.physical(path)?).ok()
    }

    /// A file's path as messages and stack frames show it.
    pub(crate) fn shown(&self, file: &Path) -> String {
        file.strip_prefix(&self.working_folder).unwrap_or(file).display().to_string()
    }

    /// The files that a path or glob names.
    pub(crate) fn matches(&self, written: &str) -> Vec<PathBuf> {
        let path = self.local(written);
        if path.exists() {
            return vec![path];
        }
        let escaped = glob::Pattern::escape(&self.working_folder.to_string_lossy());
        let pattern = match path.strip_prefix(&self.working_folder) {
            Ok(rest) => Path::new(&escaped).join(rest),
            Err(_) => path,
        };
        glob::glob(&pattern.to_string_lossy()).into_iter().flatten().flatten().collect()
    }
}
