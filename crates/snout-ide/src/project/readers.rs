//! Which scripts read which files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use snout_analysis::{Answer, Database, FileRole, Need, Script, analyze};
use snout_syntax::skim::may_read_files;

use super::{FileRanges, Project, ProjectError, ProjectScript};

/// The scripts of a project, by the files that they read. Files have their real paths, and scripts their own.
#[derive(Default)]
pub struct Readers {
    by_file: BTreeMap<Arc<Path>, Vec<Arc<Path>>>,
    /// The files that another script imports or runs.
    fragments: FxHashSet<Arc<Path>>,
    parameter_keys: FxHashMap<Arc<Path>, FileRanges>,
}

/// The files that one script reads.
pub(super) struct ScriptFiles {
    script: Arc<Path>,
    /// The real paths of the files, and of the script itself.
    real_paths: BTreeSet<Arc<Path>>,
    /// The imports and the scripts that it runs, as it spells them.
    fragments: Vec<Arc<Path>>,
    parameter_keys: Option<FileRanges>,
}

impl ScriptFiles {
    fn alone(script: &Arc<Path>, project: &impl Project) -> ScriptFiles {
        let real_paths = BTreeSet::from([project.real_path(script)]);
        ScriptFiles { script: script.clone(), real_paths, fragments: Vec::new(), parameter_keys: None }
    }

    /// In a search for a parameter, the configuration that gives it a value counts as one of the files.
    pub(super) fn of(db: &Database, script: Script, parameter: Option<&str>, project: &impl Project) -> ScriptFiles {
        let (analysis, mut files) = (analyze(db, script), ScriptFiles::alone(script.path(db), project));
        files.real_paths.extend(analysis.files[1..].iter().map(|file| project.real_path(&file.path)));
        for need in &analysis.needs {
            if let Need::File { role: FileRole::Import | FileRole::Script, .. } = need
                && let Some(Answer::File(file)) = script.answers(db).get(need)
                && file.path != files.script
            {
                files.fragments.push(file.path.clone());
            }
        }
        if let Some(name) = parameter
            && let Some(keys) = project.parameter_keys(script.path(db), name)
        {
            files.real_paths.insert(project.real_path(&keys.file.path));
            files.parameter_keys = Some(keys);
        }
        files
    }

    fn skim(other: &mut dyn ProjectScript, parameter: Option<&str>, project: &impl Project) -> ScriptFiles {
        let source = other.source();
        if !may_read_files(&source.text) && !parameter.is_some_and(|name| source.text.contains(name)) {
            return ScriptFiles::alone(&source.path, project);
        }
        let (db, script) = other.load_files_only();
        ScriptFiles::of(db, script, parameter, project)
    }
}

impl Readers {
    /// A file that is imported or run counts as a script too, whatever its name is and wherever it lies.
    pub fn of_project(project: &impl Project) -> Result<Readers, ProjectError> {
        let scripts = project.each_script(|other| Some(ScriptFiles::skim(other, None, project)))?;
        Readers::with_fragments(scripts, None, project)
    }

    /// The same with one more script, which need not be in a file.
    pub(super) fn find(
        own: ScriptFiles,
        parameter: Option<&str>,
        project: &impl Project,
    ) -> Result<Readers, ProjectError> {
        let mut scripts = project.each_script(|other| {
            (other.source().path != own.script).then(|| ScriptFiles::skim(other, parameter, project))
        })?;
        scripts.push(own);
        Readers::with_fragments(scripts, parameter, project)
    }

    fn with_fragments(
        mut scripts: Vec<ScriptFiles>,
        parameter: Option<&str>,
        project: &impl Project,
    ) -> Result<Readers, ProjectError> {
        let mut readers = Readers::default();
        let known: FxHashSet<Arc<Path>> = scripts.iter().map(|files| project.real_path(&files.script)).collect();
        let mut others = Vec::new();
        for path in scripts.iter().flat_map(|files| &files.fragments) {
            let real_path = project.real_path(path);
            if readers.fragments.insert(real_path.clone()) && !known.contains(&real_path) {
                others.push(path.clone());
            }
        }
        scripts.extend(project.these_scripts(&others, |other| Some(ScriptFiles::skim(other, parameter, project)))?);
        for ScriptFiles { script, real_paths, parameter_keys, .. } in scripts {
            for path in real_paths {
                readers.by_file.entry(path).or_default().push(script.clone());
            }
            readers.parameter_keys.extend(parameter_keys.map(|keys| (script, keys)));
        }
        Ok(readers)
    }

    /// Each file, with the scripts that read it. A script reads itself.
    pub fn files(&self) -> impl Iterator<Item = (&Arc<Path>, &Vec<Arc<Path>>)> {
        self.by_file.iter()
    }

    pub(super) fn of(&self, real_path: &Path) -> &[Arc<Path>] {
        self.by_file.get(real_path).map_or(&[], Vec::as_slice)
    }

    /// Whether another script imports or runs a file.
    pub fn is_fragment(&self, real_path: &Path) -> bool {
        self.fragments.contains(real_path)
    }

    pub(super) fn parameter_keys(&self, script: &Path) -> Option<&FileRanges> {
        self.parameter_keys.get(script)
    }
}
