//! Links the scripts of a project through the data that they store and load.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::WalkBuilder;
use snout_analysis::{Database, Script};
use snout_lineage::{Folder, LaunchSummary, Mismatch, Summary};
use snout_storage::Confinement;

use crate::{
    Buffers, CONFIG_FILE, Context, Finding, FoundScript, Workspace, buffer_or, discover_files, each_script,
    has_script_name, load, outdated, read_source,
};

/// What is known of the scripts of one project. Each script is analysed once, and again only after it has changed.
#[derive(Debug)]
pub struct ProjectLinks {
    folder: PathBuf,
    /// `None` until the folder is searched, and after files have changed.
    found: Option<Vec<FoundScript>>,
    scripts: BTreeMap<PathBuf, Vec<SummarisedLaunch>>,
}

/// One launch of a script, ready for linking.
#[derive(Debug)]
pub struct SummarisedLaunch {
    context: Context,
    pub summary: Arc<Summary>,
}

impl SummarisedLaunch {
    /// `script` has been loaded with `context`.
    pub fn new(db: &Database, script: Script, context: Context) -> SummarisedLaunch {
        let mut summary = Summary::of(db, script, context.start_of_relative_paths());
        if let Some(launch) = &context.launch {
            summary.launch = Some(LaunchSummary {
                id: launch.id.0,
                name: launch.name.clone(),
                launcher: launch.launcher.clone(),
                line: launch.line,
                flow: launch.flow.clone(),
                after: launch.after.iter().map(|earlier| earlier.0).collect(),
            });
        }
        SummarisedLaunch { context, summary: Arc::new(summary) }
    }

    /// Analyses a text without the lints, which would look at data that tells nothing about its flow.
    pub fn load(db: &mut Database, mut context: Context, text: Arc<str>, buffers: &Buffers) -> SummarisedLaunch {
        context.settings.lints = false;
        let script = load(db, &context, text, buffers);
        SummarisedLaunch::new(db, script, context)
    }

    fn is_current(&self, context: &Context, buffers: &Buffers) -> bool {
        self.context == *context
            && buffer_or(buffers, &context.script, read_source).is_ok_and(|text| text == self.summary.files[0].text)
            && outdated(&self.summary.answers, |need| context.answer(need, buffers)).is_empty()
    }
}

impl Context {
    /// The folder whose scripts this script is linked with.
    pub fn project_folder(&self) -> &Path {
        if holds_anything(&self.root) { self.script.parent().unwrap_or(&self.root) } else { &self.root }
    }

    /// Relative paths of two scripts are the same data only if this is the same. Where the working folder is only that
    /// of the command or of the script, all of a project's scripts are taken to be started in its root.
    fn start_of_relative_paths(&self) -> &Path {
        let is_chosen = self.launch.is_some() || matches!(self.confinement, Confinement::Project(_));
        if !is_chosen && self.working_folder.starts_with(&self.root) { &self.root } else { &self.working_folder }
    }
}

impl ProjectLinks {
    /// `folder` is a [`Context::project_folder`].
    pub fn new(folder: PathBuf) -> ProjectLinks {
        ProjectLinks { folder, found: None, scripts: BTreeMap::new() }
    }

    /// Adds a script that the caller has analysed already.
    pub fn insert(&mut self, script: PathBuf, launches: Vec<SummarisedLaunch>) {
        self.scripts.insert(script, launches);
    }

    /// Forgets the scripts that read a buffer which has been edited.
    pub fn follow_edits(&mut self, buffers: &Buffers) {
        self.scripts.retain(|_, launches| {
            let mut files = launches.iter().flat_map(|launch| launch.summary.files.iter());
            files.all(|file| buffers.get(&file.path).is_none_or(|text| *text == file.text))
        });
    }

    /// Forgets the scripts that are gone, or whose text, configuration or other files have changed.
    pub fn follow_files(&mut self, workspace: &Workspace, buffers: &Buffers) {
        self.found = None;
        self.scripts.retain(|path, launches| {
            let contexts = untrusted_contexts(workspace, path);
            contexts.len() == launches.len()
                && launches.iter().zip(&contexts).all(|(launch, context)| launch.is_current(context, buffers))
        });
    }

    /// Analyses the scripts that are not known yet, on all cores and without running their code, and links them all.
    ///
    /// `named` are the scripts that count even if a search of the folder does not find them. A script that cannot be read
    /// is left out.
    pub fn link(&mut self, workspace: &Workspace, buffers: &Buffers, named: &[PathBuf]) -> Folder {
        let found = self.found.get_or_insert_with(|| scripts_in(workspace, &self.folder, named));
        let wanted: BTreeSet<&PathBuf> = found.iter().map(|script| &script.path).chain(named).collect();
        let mut missing = Vec::new();
        for path in wanted.iter().filter(|path| !self.scripts.contains_key(**path)) {
            missing.push(FoundScript { path: (*path).clone(), walked: true });
        }
        let summarised = each_script(&missing, |db: &mut Database, path| {
            let mut contexts = untrusted_contexts(workspace, path);
            // A folder inside the project may be a project of its own.
            contexts.retain(|context| context.project_folder() == self.folder);
            let Ok(text) = buffer_or(buffers, path, read_source) else { return Ok(Vec::new()) };
            Ok(contexts.into_iter().map(|context| SummarisedLaunch::load(db, context, text.clone(), buffers)).collect())
        });
        for (script, launches) in missing.into_iter().zip(summarised) {
            self.scripts.insert(script.path, launches.unwrap_or_default());
        }
        let launches = wanted.iter().flat_map(|path| &self.scripts[*path]);
        Folder::link(launches.map(|launch| launch.summary.clone()).collect())
    }
}

/// The mismatches between STOREs and LOADs that have either end in one of the checked scripts.
pub(crate) fn mismatches(
    workspace: &Workspace,
    buffers: &Buffers,
    checked: Vec<Vec<SummarisedLaunch>>,
) -> Vec<Finding> {
    let mut projects = BTreeMap::<PathBuf, ProjectLinks>::new();
    for launches in checked {
        let Some(SummarisedLaunch { context, .. }) = launches.first() else { continue };
        let folder = context.project_folder();
        let project = projects.entry(folder.to_owned()).or_insert_with(|| ProjectLinks::new(folder.to_owned()));
        project.insert(context.script.to_path_buf(), launches);
    }
    let mut findings = Vec::new();
    for (folder, mut project) in projects {
        if !project.scripts.values().flatten().any(|launch| launch.summary.can_mismatch()) {
            continue;
        }
        let named: Vec<PathBuf> = project.scripts.keys().cloned().collect();
        let linked = project.link(workspace, buffers, &named);
        let is_checked = |path: &Path| named.binary_search_by(|other| other.as_path().cmp(path)).is_ok();
        findings.extend(linked.mismatches(is_checked, &folder).into_iter().map(Finding::from));
    }
    findings
}

impl From<Mismatch> for Finding {
    fn from(Mismatch { diagnostic, files }: Mismatch) -> Finding {
        Finding { diagnostic, files }
    }
}

fn untrusted_contexts(workspace: &Workspace, script: &Path) -> Vec<Context> {
    let mut contexts = workspace.contexts(script).unwrap_or_else(|_| vec![workspace.unconfigured_context(script)]);
    for context in &mut contexts {
        context.trust = false;
        context.settings.lints = false;
    }
    contexts
}

/// In a folder that is no project, only the scripts beside the named ones count.
fn scripts_in(workspace: &Workspace, folder: &Path, named: &[PathBuf]) -> Vec<FoundScript> {
    if !holds_anything(folder) && !is_large_and_unmarked(folder) {
        return discover_files(workspace, &[folder.to_owned()], has_script_name).0;
    }
    let folders: BTreeSet<&Path> = named.iter().filter_map(|script| script.parent()).collect();
    let mut paths = Vec::new();
    for entry in folders.iter().flat_map(|folder| folder.read_dir()).flatten().flatten() {
        let path = entry.path();
        if has_script_name(&path) && path.is_file() {
            paths.push(path);
        }
    }
    discover_files(workspace, &paths, has_script_name).0
}

/// Whether a project's scripts are linked in a few milliseconds. Finding that out takes about one.
pub fn is_quick_to_link(folder: &Path) -> bool {
    const MOST_ENTRIES: usize = 150;
    const MOST_BYTES: u64 = 64 << 10;
    let mut walk = WalkBuilder::new(folder);
    walk.require_git(false).max_depth(holds_anything(folder).then_some(1));
    let mut bytes = 0;
    for (seen, entry) in walk.build().flatten().enumerate() {
        if has_script_name(entry.path()) {
            bytes += entry.metadata().map_or(0, |metadata| metadata.len());
        }
        if seen > MOST_ENTRIES || bytes > MOST_BYTES {
            return false;
        }
    }
    true
}

/// A command may be started in any folder, such as one that holds all of a user's work.
fn is_large_and_unmarked(folder: &Path) -> bool {
    const MOST_ENTRIES: usize = 20_000;
    let is_marked = folder.join(CONFIG_FILE).exists() || folder.join(".git").exists();
    !is_marked && WalkBuilder::new(folder).require_git(false).build().nth(MOST_ENTRIES).is_some()
}

/// The home folder, the temporary folder and those above them are no project, and would take long to search.
fn holds_anything(folder: &Path) -> bool {
    let mut general = std::env::home_dir().into_iter().chain([std::env::temp_dir()]);
    general.any(|general| general.starts_with(folder)) && !folder.join(CONFIG_FILE).exists()
}
