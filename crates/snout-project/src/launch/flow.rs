//! Collects the launches of one job while its launchers are followed.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;
use snout_analysis::SourceFile;
use snout_syntax::{Code, Diagnostic, Severity};

use super::command_line::CommandLine;
use super::files::{NotFound, ProjectFiles, folder_of};
use super::symbols::Symbols;
use super::{Launch, LaunchId, Resources};
use crate::config::span_of;
use crate::{Finding, PropertyFile, read_text};

/// The most actions and commands that are followed in one job, counting each call and each turn of a loop.
const MAX_ACTIONS: usize = 50_000;

/// How deep workflows, shell scripts and functions may call each other.
pub(super) const MAX_CALL_DEPTH: usize = 24;

pub(super) struct Flow<'a> {
    pub files: &'a ProjectFiles,
    /// The outermost launcher.
    pub start: Arc<Path>,
    pub symbols: Symbols,
    /// Their ids count from 0 in each flow.
    pub launches: Vec<Launch>,
    pub findings: Vec<Finding>,
    /// Every launcher that was read.
    pub launchers: FxHashSet<Arc<Path>>,
    /// The launchers that are being followed, the outermost first.
    pub callers: Vec<Arc<Path>>,
    pub actions: usize,
}

/// An action or command in a launcher.
#[derive(Clone)]
pub(super) struct Origin<'a> {
    pub file: &'a SourceFile,
    pub range: Range<usize>,
    /// Counted from 1.
    pub line: usize,
}

/// All that a launcher says about one start of Pig, with the files that it names found in the project.
pub(super) struct Start {
    pub name: String,
    pub script: PathBuf,
    pub command_line: CommandLine,
    pub parameter_files: Vec<PathBuf>,
    pub property_files: Vec<PathBuf>,
    pub resources: Resources,
    pub data_folder: Option<PathBuf>,
}

impl<'a> Flow<'a> {
    pub(super) fn new(files: &'a ProjectFiles, start: &Path) -> Flow<'a> {
        Flow {
            files,
            start: start.into(),
            symbols: Symbols::default(),
            launches: Vec::new(),
            findings: Vec::new(),
            launchers: FxHashSet::default(),
            callers: Vec::new(),
            actions: 0,
        }
    }

    /// Reads a launcher, unless it is calling itself.
    pub(super) fn open(&mut self, path: &Path) -> Option<SourceFile> {
        if self.callers.len() >= MAX_CALL_DEPTH || self.callers.iter().any(|caller| **caller == *path) {
            return None;
        }
        self.launchers.insert(path.into());
        match read_text(path) {
            Ok(text) => Some(SourceFile { path: path.into(), text }),
            Err(error) => {
                self.warn_of_file(path, format!("this launcher {error}"));
                None
            }
        }
    }

    /// Counts an action towards the limit, and says whether it may be followed.
    pub(super) fn may_go_on(&mut self) -> bool {
        self.actions += 1;
        if self.actions == MAX_ACTIONS {
            let message = format!("this job is read only up to the limit of {MAX_ACTIONS} actions and commands");
            self.warn_of_file(&self.start.clone(), message);
        }
        self.actions < MAX_ACTIONS
    }

    /// Finds a file that a launcher names, or says why it cannot.
    pub(super) fn locate(&mut self, noun: &str, written: &str, origin: &Origin<'_>) -> Option<PathBuf> {
        let found = self.files.locate(written, folder_of(&origin.file.path));
        self.found_or_noted(found, noun, written, origin)
    }

    pub(super) fn found_or_noted(
        &mut self,
        found: Result<PathBuf, NotFound>,
        noun: &str,
        written: &str,
        origin: &Origin<'_>,
    ) -> Option<PathBuf> {
        let cause = match found {
            Ok(path) => return Some(path),
            Err(NotFound::UnknownName) => "has a name that is known only when the job runs".to_owned(),
            Err(NotFound::Absent) => "is not in the project".to_owned(),
            Err(NotFound::Ambiguous(one, other)) => {
                format!("may be `{}` or `{}`", self.files.relative(&one), self.files.relative(&other))
            }
        };
        let message = format!("the {noun} `{}` {cause}", self.symbols.spell(written));
        self.report(Severity::Hint, origin.file, origin.range.clone(), message);
        None
    }

    pub(super) fn report(&mut self, severity: Severity, file: &SourceFile, range: Range<usize>, message: String) {
        let diagnostic = Diagnostic::new(severity, Code::UnreadableLauncher, span_of(range), message);
        self.findings.push(Finding { diagnostic, files: Arc::new([file.clone()]) });
    }

    pub(super) fn warn_of_file(&mut self, path: &Path, message: String) {
        self.report(Severity::Warning, &SourceFile { path: path.into(), text: "".into() }, 0..0, message);
    }

    pub(super) fn read_properties(&mut self, path: &Path) -> BTreeMap<String, String> {
        match PropertyFile::read(path) {
            // An editor on Windows adds a byte order mark, which Java reads as three letters of Latin-1.
            Ok(file) => file.properties.into_iter().map(|(key, value)| (key.replacen("ï»¿", "", 1), value)).collect(),
            Err(error) => {
                self.warn_of_file(path, format!("this properties file {error}"));
                BTreeMap::new()
            }
        }
    }

    pub(super) fn add(&mut self, start: Start, origin: &Origin<'_>, after: Vec<LaunchId>) -> LaunchId {
        let Start { name, script, command_line, parameter_files, property_files, mut resources, data_folder } = start;
        let mut properties = command_line.properties.clone();
        for path in &property_files {
            properties.extend(self.read_properties(path));
        }
        // The others tune the cluster, and say nothing about what a script means.
        properties.retain(|(key, _)| key.starts_with("pig.") || key.starts_with("udf."));
        for (key, value) in properties {
            resources.properties.insert(key, self.symbols.spell(&value));
        }
        let id = LaunchId(self.launches.len());
        let launch = Launch {
            id,
            script: script.into(),
            launcher: origin.file.path.clone(),
            line: origin.line,
            range: origin.range.clone(),
            name,
            flow: self.start.clone(),
            after: self.latest(after),
            parameter_files,
            values: command_line.values(&mut self.symbols),
            resources,
            data_folder,
        };
        self.launches.push(launch);
        id
    }

    /// Leaves out each launch that another one in the list comes after, since that one implies it.
    pub(super) fn latest(&self, mut launches: Vec<LaunchId>) -> Vec<LaunchId> {
        launches.sort();
        launches.dedup();
        let mut implied = FxHashSet::<LaunchId>::default();
        for id in &launches {
            implied.extend(&self.launches[id.0].after);
        }
        launches.retain(|id| !implied.contains(id));
        launches
    }
}
