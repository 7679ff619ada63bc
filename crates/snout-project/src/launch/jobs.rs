//! Decides which launchers start a job of their own, and gathers the launches of all jobs.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;

use rustc_hash::{FxHashMap, FxHashSet};

use super::files::{ProjectFiles, folder_of, has_extension};
use super::flow::Flow;
use super::{Launch, LaunchId, oozie, shell};
use crate::config::{Patterns, local_path};
use crate::user_code::children;
use crate::{Finding, STACK_BYTES};

/// All that a project's launchers say.
#[derive(Debug, Default)]
pub(crate) struct Launches {
    pub(crate) by_script: FxHashMap<Arc<Path>, Vec<Arc<Launch>>>,
    /// What could not be read or found.
    pub(crate) findings: Vec<Finding>,
    /// The properties files that were not used, because another one submits the same scripts.
    pub(crate) alternatives: Vec<Arc<Path>>,
    /// How many launches of a script have each name. All but the first get a number.
    uses_of_names: FxHashMap<(Arc<Path>, String), usize>,
}

impl Launches {
    pub(crate) fn read(files: &ProjectFiles, launchers: &Patterns) -> Launches {
        if launchers.written().is_empty() {
            return Launches::default();
        }
        // Launchers are followed by recursion, and the caller's stack may be small.
        thread::scope(|scope| {
            let reader = thread::Builder::new().stack_size(STACK_BYTES);
            match reader.spawn_scoped(scope, || Launches::follow_all(files, launchers)) {
                Ok(reader) => reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                Err(_) => Launches::follow_all(files, launchers),
            }
        })
    }

    fn follow_all(files: &ProjectFiles, launchers: &Patterns) -> Launches {
        let (named, candidates) = listed_files(files, launchers);
        let (mut submissions, mut others) = (Vec::new(), Vec::new());
        for path in &candidates {
            let mut flow = Flow::new(files, path);
            if has_extension(path, "properties") {
                oozie::submit(&mut flow, path);
                submissions.push(flow);
            } else if has_extension(path, "xml") {
                oozie::start(&mut flow, path, named.contains(path));
                others.push(flow);
            } else if named.contains(path) || is_shell_script(path) {
                shell::start(&mut flow, path);
                others.push(flow);
            }
        }
        let mut launches = Launches::default();
        let mut flows = launches.choose_submissions(submissions, &named);
        add_outermost(&mut flows, others);
        flows.sort_by(|a, b| a.start.cmp(&b.start));
        let mut first_id = 0;
        for flow in flows {
            first_id += launches.add(flow, first_id);
        }
        launches.findings.sort_by(|a, b| a.identity().cmp(&b.identity()));
        launches.findings.dedup_by(|a, b| a.identity() == b.identity());
        launches
    }

    pub(crate) fn of(&self, script: &Path) -> &[Arc<Launch>] {
        self.by_script.get(script).map_or(&[], Vec::as_slice)
    }

    /// Properties files that start the same actions describe one job in several environments. Those that the user names
    /// are used, or else the one that is likeliest to be for production.
    fn choose_submissions<'a>(&mut self, submissions: Vec<Flow<'a>>, named: &BTreeSet<PathBuf>) -> Vec<Flow<'a>> {
        let mut by_actions = BTreeMap::<_, Vec<Flow<'a>>>::new();
        let mut chosen = Vec::new();
        for flow in submissions {
            let actions: Vec<_> = flow.launches.iter().map(|it| (it.launcher.clone(), it.script.clone())).collect();
            if actions.is_empty() {
                chosen.push(flow);
            } else {
                by_actions.entry(actions).or_default().push(flow);
            }
        }
        for mut group in by_actions.into_values() {
            group.sort_by_key(|flow| (!named.contains(&*flow.start), environment_rank(flow)));
            for (index, flow) in group.into_iter().enumerate() {
                if index == 0 || named.contains(&*flow.start) {
                    chosen.push(flow);
                } else {
                    self.alternatives.push(flow.start);
                }
            }
        }
        chosen
    }

    /// Returns the number of launches.
    fn add(&mut self, flow: Flow<'_>, first_id: usize) -> usize {
        let count = flow.launches.len();
        self.findings.extend(flow.findings);
        for mut launch in flow.launches {
            for id in launch.after.iter_mut().chain([&mut launch.id]) {
                *id = LaunchId(first_id + id.0);
            }
            let earlier = self.by_script.entry(launch.script.clone()).or_default();
            let uses = self.uses_of_names.entry((launch.script.clone(), launch.name.clone())).or_default();
            *uses += 1;
            if *uses > 1 {
                launch.name = format!("{}#{uses}", launch.name);
            }
            earlier.push(Arc::new(launch));
        }
        count
    }
}

/// The files that `launchers` names one by one, and all that it covers.
fn listed_files(files: &ProjectFiles, launchers: &Patterns) -> (BTreeSet<PathBuf>, BTreeSet<PathBuf>) {
    let (mut named, mut covered) = (BTreeSet::new(), BTreeSet::new());
    let mut has_glob = false;
    for entry in launchers.written() {
        let path = local_path(&files.root, Path::new(entry));
        if path.is_file() {
            named.insert(path);
        } else if path.is_dir() && !path.starts_with(&files.root) {
            covered.extend(files.below(&path));
        } else if path.is_dir() {
            covered.extend(files.all().iter().filter(|file| file.starts_with(&path)).cloned());
        } else {
            has_glob |= snout_paths::is_glob(entry);
        }
    }
    if has_glob {
        let is_covered = |path: &&PathBuf| path.strip_prefix(&files.root).is_ok_and(|path| launchers.cover(path));
        covered.extend(files.all().iter().filter(is_covered).cloned());
    }
    covered.extend(named.iter().cloned());
    // A workflow's properties are kept beside it or one folder up, and need not be listed too.
    let mut folders = BTreeSet::new();
    for path in covered.iter().filter(|path| has_extension(path, "xml")) {
        folders
            .extend(folder_of(path).ancestors().take(2).filter(|it| it.starts_with(&files.root)).map(Path::to_owned));
    }
    for folder in folders {
        covered.extend(children(&folder).into_iter().filter(|path| has_extension(path, "properties")));
    }
    (named, covered)
}

/// A launcher that another one calls is no job of its own, because alone it lacks the caller's values. Of launchers that
/// only call each other, the first is taken.
fn add_outermost<'a>(flows: &mut Vec<Flow<'a>>, mut others: Vec<Flow<'a>>) {
    let mut called = FxHashSet::default();
    for flow in &others {
        called.extend(flow.launchers.iter().filter(|path| **path != flow.start).cloned());
    }
    others.sort_by_key(|flow| called.contains(&flow.start));
    let mut covered: FxHashSet<_> = flows.iter().flat_map(|flow| &flow.launchers).cloned().collect();
    for flow in others {
        if !covered.contains(&flow.start) {
            covered.extend(flow.launchers.iter().cloned());
            flows.push(flow);
        }
    }
}

/// The lowest rank is the likeliest to be for production.
fn environment_rank(flow: &Flow<'_>) -> u8 {
    let path = flow.files.relative(&flow.start).to_ascii_lowercase();
    let has_word =
        |wanted: &[&str]| path.split(|it: char| !it.is_ascii_alphabetic()).any(|word| wanted.contains(&word));
    if has_word(&["local", "test", "dev", "backfill", "example", "sample", "template"]) {
        3
    } else if has_word(&["prod", "production"]) {
        0
    } else if flow.start.ends_with("job.properties") {
        1
    } else {
        2
    }
}

fn is_shell_script(path: &Path) -> bool {
    if path.extension().is_some() {
        return shell::has_shell_extension(path);
    }
    let mut start = Vec::new();
    let Ok(file) = std::fs::File::open(path) else { return false };
    file.take(80).read_to_end(&mut start).is_ok() && shell::has_shell_shebang(&String::from_utf8_lossy(&start))
}
