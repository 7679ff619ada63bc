//! Decides which files an update writes. A fixture can name any path as its expected rows, so each one is checked.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use snout_project::{CONFIG_FILE, Rewrite, Workspace, discover_files, has_script_name, read_exactly};
use snout_storage::resolve;
use snout_syntax::apply_edits;

use crate::engine::Engine;
use crate::update::RowFileUpdate;
use crate::{Case, FixtureFile, Rows, RunOptions, Update, is_fixture};

/// What an update does with one file.
#[derive(Debug)]
pub enum Recording {
    Changed(Rewrite),
    New(PathBuf, Arc<str>),
    /// Several tests read the row file, and they want different rows in it.
    Disputed(PathBuf),
    Refused(PathBuf, Objection),
}

/// Why a file is not written. Each message follows the file's name.
#[derive(Debug, thiserror::Error)]
pub enum Objection {
    #[error("is outside the project at `{}`", .0.display())]
    OutsideProject(PathBuf),
    #[error("is a script, a fixture, a configuration file or a part of the repository, not a file of rows")]
    NotRows,
    #[error("is also an input of a test, as given rows, loaded data, parameters or code")]
    Input,
    #[error("was changed by another program while the tests ran")]
    Changed,
}

/// A recorder is made before the tests run, so that it can tell which files have changed since.
pub struct Recorder<'a> {
    workspace: &'a Workspace,
    cases: &'a [Case<'a>],
    /// The text of each file of expected rows that exists.
    texts_at_start: BTreeMap<PathBuf, Arc<str>>,
}

/// What the tests want in one row file, under any of its names.
struct Wanted<'a> {
    root: PathBuf,
    updates: Vec<&'a RowFileUpdate>,
}

impl<'a> Recorder<'a> {
    pub fn new(workspace: &'a Workspace, cases: &'a [Case<'a>]) -> Recorder<'a> {
        let mut texts_at_start = BTreeMap::new();
        for case in cases {
            for expected in &case.test.expect {
                let Some(Rows::File(named)) = &expected.rows else { continue };
                let path = case.file.beside(&named.path.value);
                if !texts_at_start.contains_key(&path)
                    && let Ok(text) = read_exactly(&path)
                {
                    texts_at_start.insert(path, text);
                }
            }
        }
        Recorder { workspace, cases, texts_at_start }
    }

    /// All that the updates of some tests change. Nothing is written. The calling thread needs the stack that analysis
    /// does.
    pub fn recordings(&self, updates: &[(&FixtureFile, &Update)]) -> Vec<Recording> {
        let mut recordings = self.of_fixtures(updates);
        recordings.extend(self.of_row_files(updates));
        recordings
    }

    fn of_fixtures(&self, updates: &[(&FixtureFile, &Update)]) -> Vec<Recording> {
        let mut edited = BTreeMap::new();
        for (file, update) in updates {
            if update.edits.is_empty() {
                continue;
            }
            let (_, edits) = edited.entry(&file.source.path).or_insert((*file, vec![]));
            edits.extend(&update.edits);
        }
        let mut recordings = vec![];
        for (file, edits) in edited.into_values() {
            let (path, old, root) = (file.source.path.to_path_buf(), file.source.text.clone(), self.root_of(file));
            recordings.push(if is_inside(&path, &root) {
                Recording::Changed(Rewrite { path, new: apply_edits(&old, edits).into(), old })
            } else {
                Recording::Refused(path, Objection::OutsideProject(root))
            });
        }
        recordings
    }

    fn of_row_files(&self, updates: &[(&FixtureFile, &Update)]) -> Vec<Recording> {
        let mut files = BTreeMap::new();
        for (file, update) in updates {
            for row_file in &update.row_files {
                let first = || Wanted { root: self.root_of(file), updates: vec![] };
                files.entry(resolve(&row_file.path)).or_insert_with(first).updates.push(row_file);
            }
        }
        files.retain(|_, wanted| wanted.updates.iter().any(|update| update.old.as_ref() != Some(&update.new)));
        if files.is_empty() {
            return vec![];
        }
        let inputs = self.inputs(updates);
        let mut recordings = vec![];
        for wanted in files.values() {
            let RowFileUpdate { path, old, new } = wanted.updates[0].clone();
            recordings.push(match (self.objection(wanted, &inputs), old) {
                (Some(objection), _) => Recording::Refused(path, objection),
                _ if wanted.updates.iter().any(|other| other.new != new) => Recording::Disputed(path),
                (None, Some(old)) => Recording::Changed(Rewrite { path, old, new }),
                (None, None) => Recording::New(path, new),
            });
        }
        recordings
    }

    fn objection(&self, Wanted { root, updates }: &Wanted<'_>, inputs: &BTreeSet<PathBuf>) -> Option<Objection> {
        let target = resolve(&updates[0].path);
        let Ok(in_project) = target.strip_prefix(resolve(root)) else {
            return Some(Objection::OutsideProject(root.clone()));
        };
        let is_in_repository = in_project.iter().any(|name| name.eq_ignore_ascii_case(".git"));
        let is_configuration = target.file_name().is_some_and(|name| name.eq_ignore_ascii_case(CONFIG_FILE));
        if is_in_repository || is_configuration || has_script_name(&target) || is_fixture(&target) {
            return Some(Objection::NotRows);
        }
        if target.ancestors().any(|path| inputs.contains(path)) || is_linked_to_any(&target, inputs) {
            return Some(Objection::Input);
        }
        let has_changed = updates.iter().any(|update| self.texts_at_start.get(&update.path) != update.old.as_ref());
        has_changed.then_some(Objection::Changed)
    }

    /// The resolved files and folders that any test in these projects takes in, whether or not it was chosen to run.
    fn inputs(&self, updates: &[(&FixtureFile, &Update)]) -> BTreeSet<PathBuf> {
        let (mut roots, mut inputs) = (BTreeSet::new(), BTreeSet::new());
        for (file, update) in updates {
            roots.insert(self.root_of(file));
            inputs.extend(update.inputs.iter().cloned());
        }
        let mut fixtures: BTreeSet<_> = self.cases.iter().map(|case| case.file.source.path.to_path_buf()).collect();
        let (found, _) = discover_files(self.workspace, &Vec::from_iter(roots), is_fixture);
        fixtures.extend(found.into_iter().map(|found| found.path));

        let options = RunOptions::default();
        let mut engine = Engine::new(self.workspace, &options);
        for path in fixtures {
            let file = FixtureFile::open(&path, &options.buffers);
            for test in &file.fixture.tests {
                inputs.extend(engine.inputs(Case { file: &file, test }));
            }
            inputs.insert(path);
        }
        inputs.iter().map(|path| resolve(path)).collect()
    }

    fn root_of(&self, file: &FixtureFile) -> PathBuf {
        let path = &file.source.path;
        self.workspace.context_or_unconfigured(path).root
    }
}

pub(crate) fn is_inside(path: &Path, root: &Path) -> bool {
    resolve(path).starts_with(resolve(root))
}

/// Finds hard links, and other spellings on a file system that ignores case.
fn is_linked_to_any(path: &Path, others: &BTreeSet<PathBuf>) -> bool {
    let Ok(own) = path.metadata() else { return false };
    others.iter().any(|other| {
        let may_be_same = other.metadata().is_ok_and(|other| other.is_file() && other.len() == own.len());
        may_be_same && same_file::is_same_file(path, other).unwrap_or(false)
    })
}
