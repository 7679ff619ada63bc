//! The surroundings of one script.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use snout_analysis::{ParameterSource, Settings};
use snout_data::Release;
use snout_functions::properties::current_name;
use snout_storage::Confinement;
use snout_syntax::Severity;

use crate::config::{ParameterValue, PigVersion, ScriptKeys, as_parameter_value, local_path};
use crate::{Launch, StartUp, read_text};

/// What the user says on the command line or in the editor. It wins over `snout.toml`. Paths are absolute.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// An unset parameter, an absent import or an unknown function is an error. Files are looked for only where Pig looks.
    pub strict: bool,
    /// The user's code may be run.
    pub trust: bool,
    /// If two sources set one name, the later source wins.
    pub parameters: Vec<ParameterSource>,
    pub properties: BTreeMap<String, String>,
    /// Pig's start-up files. Tests leave it empty, so that they give the same on every machine.
    pub start_up: StartUp,
    /// The levels of rules and warnings, by name. `None` switches one off.
    pub levels: BTreeMap<String, Option<Severity>>,
    /// Where the command was started. An editor has no such folder, and the script's own stands in.
    pub working_folder: Option<PathBuf>,
    /// The folders that the user opened or named. One is the root of a project with no `snout.toml` or repository.
    pub open_folders: Vec<PathBuf>,
    /// The release of Pig to follow.
    pub release: Option<Release>,
    /// The release with which `check` compares that one.
    pub upgrade_to: Option<Release>,
}

/// The options and the configuration, merged for one script. Paths are absolute.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Context {
    pub script: Arc<Path>,
    pub settings: Settings,
    /// The keys of the properties that come from Pig's start-up files alone.
    pub start_up_keys: BTreeSet<String>,
    pub trust: bool,
    /// Where Pig is taken to be started.
    pub working_folder: PathBuf,
    pub root: PathBuf,
    /// Where a run may delete, move and replace files. Nothing in `snout.toml` can widen it.
    pub confinement: Confinement,
    pub import_paths: Vec<PathBuf>,
    pub class_path: Vec<PathBuf>,
    /// A path as scripts write it, and the local one that stands for it.
    pub mappings: BTreeMap<String, PathBuf>,
    pub format: snout_fmt::Options,
    /// The launch whose parameters, jars and folders are merged into this context.
    pub launch: Option<Arc<Launch>>,
}

impl Context {
    pub(crate) fn new(script: &Path, root: PathBuf, layers: &[&ScriptKeys], options: &Options) -> Context {
        let mut context = Context {
            script: script.into(),
            settings: Settings { strict: options.strict, lints: true, ..Settings::default() },
            start_up_keys: BTreeSet::new(),
            trust: options.trust,
            working_folder: options.working_folder.as_deref().or(script.parent()).unwrap_or(script).to_owned(),
            confinement: Confinement::ProjectAndWorkingFolder(root.clone()),
            root,
            import_paths: vec![],
            class_path: vec![],
            mappings: BTreeMap::new(),
            format: snout_fmt::Options::default(),
            launch: None,
        };
        for keys in layers {
            context.apply_paths(keys);
            context.apply_settings(keys);
        }
        context.settings.release = options.release.unwrap_or(context.settings.release);
        context.settings.upgrade_to = options.upgrade_to;
        context.settings.has_class_path = !context.class_path.is_empty();
        context.settings.parameters.extend(options.parameters.iter().cloned());
        context.settings.properties.extend(options.properties.clone());
        for (key, value) in &options.start_up.properties {
            if !context.settings.properties.keys().any(|stronger| current_name(stronger) == current_name(key)) {
                context.settings.properties.insert(key.clone(), value.clone());
                context.start_up_keys.insert(key.clone());
            }
        }
        snout_lint::set_levels(&mut context.settings.levels, options.levels.clone());
        context
    }

    fn apply_paths(&mut self, keys: &ScriptKeys) {
        let local = |path: &PathBuf| local_path(&self.root, path);
        if let Some(folder) = &keys.working_folder {
            self.working_folder = local(folder);
            self.confinement = Confinement::Project(self.root.clone());
        }
        // Searches stop at the first match, so the stronger layer goes in front.
        self.import_paths.splice(..0, keys.import_paths.iter().map(local));
        self.class_path.splice(..0, keys.class_path.iter().map(local));
        for (remote, path) in &keys.mappings {
            self.mappings.insert(remote.clone(), local(path));
        }
        for path in &keys.param_files {
            self.settings.parameters.push(ParameterSource::File(local(path).display().to_string()));
        }
    }

    /// This comes after [`Context::apply_paths`], so that `params` wins over `param-files`.
    fn apply_settings(&mut self, keys: &ScriptKeys) {
        if let Some(PigVersion(release)) = keys.pig_version {
            self.settings.release = release;
        }
        keys.format.apply(&mut self.format);
        let Settings { parameters, properties, declared, levels, .. } = &mut self.settings;
        let given_levels = keys.rules.iter().map(|(name, level)| (name.0.clone(), level.severity()));
        snout_lint::set_levels(levels, given_levels.collect());
        for (name, value) in &keys.params {
            let value = match value {
                ParameterValue::Text(text) => text.clone(),
                // A file that cannot be read is reported in `snout.toml`.
                ParameterValue::File(path) => match read_text(&local_path(&self.root, path)) {
                    Ok(content) => as_parameter_value(&content),
                    Err(_) => continue,
                },
            };
            parameters.push(ParameterSource::Value(name.clone(), value));
        }
        for (name, value) in &keys.properties {
            properties.insert(name.clone(), value.0.clone());
        }
        declared.storage_options.extend(keys.loader_options.clone());
        for (all, given) in [
            (&mut declared.tables, &keys.schemas.tables),
            (&mut declared.loaders, &keys.schemas.loaders),
            (&mut declared.functions, &keys.schemas.functions),
        ] {
            for (name, schema) in given {
                all.insert(name.clone(), schema.0.clone());
            }
        }
    }

    /// Adds the jars, files and properties that a launcher gives the script. The user's own settings win.
    pub(crate) fn with_code_of(mut self, launch: &Arc<Launch>) -> Context {
        self.class_path.extend(launch.resources.class_path.iter().cloned());
        self.settings.has_class_path = !self.class_path.is_empty();
        for (key, value) in &launch.resources.properties {
            if self.start_up_keys.remove(key) || !self.settings.properties.contains_key(key) {
                self.settings.properties.insert(key.clone(), value.clone());
            }
        }
        self.launch = Some(launch.clone());
        self
    }

    /// The file that the script's launcher provides for a path in an IMPORT or REGISTER.
    pub(crate) fn launcher_file(&self, path: &str) -> Option<PathBuf> {
        self.launch.as_ref()?.file(path)
    }

    /// Where relative data paths may begin, the likeliest first.
    pub fn data_folders(&self) -> impl Iterator<Item = &Path> {
        std::iter::once(&*self.working_folder).chain(self.guessed_folders(&self.script))
    }

    /// Folders in which Pig might have been started instead: that of the file which names a path, and those from the
    /// script's up to the root. Under `strict` there are none.
    pub(crate) fn guessed_folders<'a>(&'a self, from: &'a Path) -> Vec<&'a Path> {
        let mut folders = Vec::new();
        if self.settings.strict {
            return folders;
        }
        if let Some(beside) = from.parent()
            && beside.is_absolute()
            && Some(beside) != self.script.parent()
        {
            folders.push(beside);
        }
        folders.extend(self.script.ancestors().skip(1).take_while(|folder| folder.starts_with(&self.root)));
        folders.retain(|folder| *folder != self.working_folder);
        folders
    }
}
