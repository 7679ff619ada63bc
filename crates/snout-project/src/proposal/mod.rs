//! Works out a first `snout.toml` for a project, from its launchers and from what its scripts cannot find.

mod missing;
mod text;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use snout_data::Release;

use self::missing::Missing;
use crate::config::Config;
use crate::launch::{ProjectFiles, has_extension};
use crate::user_code::Table;
use crate::{Finding, FoundScript, Options, Workspace};

/// A longer list of launchers is replaced by their folders.
const MAX_LISTED: usize = 12;

/// Paths are relative to the project's root, with `/` between names.
#[derive(Debug, Default)]
pub struct Proposal {
    /// The release of Pig, if the user has named one.
    pub release: Option<Release>,
    pub launchers: BTreeSet<String>,
    /// How many launches there are, and of how many scripts.
    pub launches: usize,
    pub launched_scripts: usize,
    /// The properties files that are not used, because another one submits the same scripts.
    pub unused_properties: Vec<String>,
    /// What in the launchers could not be read or found.
    pub findings: Vec<Finding>,
    pub class_path: BTreeSet<String>,
    pub import_paths: BTreeSet<String>,
    /// For each folder of macros whose names other folders have too, the scripts that need it.
    pub own_import_paths: BTreeMap<String, BTreeSet<String>>,
    /// The local file for each path on the cluster that a script imports or registers.
    pub mappings: BTreeMap<String, String>,
}

/// The settings in a `snout.toml` that the root already has play no part.
pub fn propose(root: &Path, scripts: &[FoundScript], release: Option<Release>) -> Proposal {
    let workspace = Workspace::new(Options { release, ..Options::default() });
    let config = workspace.assume(Config::of_text(root, "launchers = ['.']".into()).expect("the text is valid"));
    let mut proposal = Proposal { release, ..Proposal::default() };
    proposal.add_launchers(&config);
    // A script that trips a fault is reported by the check that follows.
    let missing = workspace.survey(scripts, |db, context| Some(Missing::of(db, context))).unwrap_or_default();
    proposal.add_jars(&config.files, &missing);
    proposal.add_imports(&config.files, &missing);
    proposal
}

impl Proposal {
    fn add_launchers(&mut self, config: &Config) {
        let (launches, files) = (config.launches(), &config.files);
        let mut paths = BTreeSet::new();
        for launch in launches.by_script.values().flatten() {
            paths.extend([files.relative(&launch.flow), files.relative(&launch.launcher)]);
            self.launches += 1;
        }
        // One that is broken now may start scripts once it is mended.
        for finding in launches.findings.iter().filter(|it| it.diagnostic.severity == snout_syntax::Severity::Warning) {
            paths.insert(files.relative(&finding.files[0].path));
        }
        self.launchers = shortened(paths);
        self.launched_scripts = launches.by_script.len();
        self.unused_properties = launches.alternatives.iter().map(|path| files.relative(path)).collect();
        self.findings = launches.findings.clone();
    }

    /// Takes only the jars that a script needs. A repository also holds its tools' jars, and old versions.
    fn add_jars(&mut self, files: &ProjectFiles, missing: &[Missing]) {
        let mut jars = jars_below(&files.root);
        let mut patterns = BTreeSet::new();
        let mut classes = BTreeSet::new();
        for script in missing {
            patterns.extend(&script.jars);
            classes.extend(&script.classes);
        }
        let mut chosen = Vec::new();
        for matcher in patterns.into_iter().filter_map(|pattern| snout_paths::name_matcher(pattern).ok()) {
            chosen.extend(jars.extract_if(.., |jar| matcher.is_match(jar.file_name().unwrap_or_default())));
        }
        let has_class = |jar: &PathBuf, class: &str| {
            Table::of(jar).jar.classes().is_some_and(|names| names.position(class).is_some())
        };
        for class in classes {
            if !chosen.iter().any(|jar| has_class(jar, class)) {
                chosen.extend(jars.iter().find(|jar| has_class(jar, class)).cloned());
            }
        }
        let mut names = BTreeSet::new();
        for jar in &chosen {
            if names.insert(jar.file_name()) {
                self.class_path.insert(files.relative(jar));
            }
        }
    }

    fn add_imports(&mut self, files: &ProjectFiles, missing: &[Missing]) {
        let mut sources = BTreeMap::<&str, BTreeSet<PathBuf>>::new();
        let mut needed = BTreeMap::<PathBuf, BTreeSet<String>>::new();
        for script in missing {
            for (written, path) in &script.found_imports {
                sources.entry(written).or_default().insert(path.clone());
            }
            for written in script.imports.iter().chain(&script.function_files) {
                let Ok(path) = files.locate(written, script.path.parent().unwrap_or(&files.root)) else { continue };
                let is_searched = script.imports.contains(written) && !written.starts_with('.');
                if is_searched && Path::new(written).is_relative() && path.ends_with(written) {
                    let folder = path.ancestors().nth(Path::new(written).iter().count()).unwrap_or(&files.root);
                    needed.entry(folder.to_owned()).or_default().insert(files.relative(&script.path));
                    sources.entry(written).or_default().insert(path);
                } else if written.starts_with('/') || snout_paths::split_scheme(written).is_some() {
                    self.mappings.insert(written.clone(), files.relative(&path));
                }
            }
        }
        for (folder, scripts) in needed {
            // `import-paths` is searched before a script's own folder, and must not hide another script's macros.
            let hides = |(written, paths): (&&str, &BTreeSet<PathBuf>)| {
                let own = folder.join(written);
                own.is_file() && paths.iter().any(|path| *path != own)
            };
            let relative = if folder == files.root { ".".to_owned() } else { files.relative(&folder) };
            if sources.iter().any(hides) {
                self.own_import_paths.insert(relative, scripts);
            } else {
                self.import_paths.insert(relative);
            }
        }
    }
}

/// The paths themselves if they are few, or else the deepest folders that are few and hold them all.
fn shortened(mut paths: BTreeSet<String>) -> BTreeSet<String> {
    while paths.len() > MAX_LISTED {
        let depth = paths.iter().map(|path| path.matches('/').count()).max().unwrap_or_default();
        if depth == 0 {
            return BTreeSet::from([".".to_owned()]);
        }
        let mut shorter = BTreeSet::new();
        for path in &paths {
            shorter.insert(path.split('/').take(depth).collect::<Vec<_>>().join("/"));
        }
        paths = shorter;
    }
    paths
}

/// Ignored folders are searched too, because that is where a build leaves its jars. The newest version comes first.
fn jars_below(root: &Path) -> Vec<PathBuf> {
    let mut walk = ignore::WalkBuilder::new(root);
    walk.standard_filters(false).hidden(true).sort_by_file_name(|a, b| b.cmp(a));
    let paths = walk.build().flatten().map(ignore::DirEntry::into_path);
    paths.filter(|path| has_extension(path, "jar") && path.is_file()).collect()
}
