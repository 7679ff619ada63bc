//! Finds the project that a script belongs to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use crate::config::Config;
use crate::{ConfigError, Context, Finding, Options, absolute};

type Found = Result<Option<Arc<Config>>, ConfigError>;

/// The user's options, and the configuration files read so far. Make a new one when any file changes.
#[derive(Debug)]
pub struct Workspace {
    options: Options,
    configs: Mutex<FxHashMap<PathBuf, Found>>,
}

impl Workspace {
    pub fn new(options: Options) -> Workspace {
        Workspace { options, configs: Mutex::default() }
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The context of the script's first launch, if it has any. The script need not exist on disk.
    pub fn context(&self, script: &Path) -> Result<Context, ConfigError> {
        Ok(self.first_contexts(script, 1)?.swap_remove(0))
    }

    /// One context for each launch of the script, or a single one if it has none. The first is [`Workspace::context`].
    pub fn contexts(&self, script: &Path) -> Result<Vec<Context>, ConfigError> {
        self.first_contexts(script, usize::MAX)
    }

    /// The context for a run or a test, which has a launcher's code but not its parameters. Those name the real job's
    /// inputs and outputs, and a run must not write or delete there unless the user asks for it.
    pub fn context_for_running(&self, script: &Path) -> Result<Context, ConfigError> {
        let script = absolute(script);
        let config = self.config_above(&script)?;
        let context = self.context_with(script, config.as_deref());
        match config.as_ref().and_then(|config| config.launches().of(&context.script).first()) {
            Some(launch) => Ok(context.with_code_of(launch)),
            None => Ok(context),
        }
    }

    fn first_contexts(&self, script: &Path, limit: usize) -> Result<Vec<Context>, ConfigError> {
        let script = absolute(script);
        let config = self.config_above(&script)?;
        let plain = self.context_with(script, config.as_deref());
        let Some(config) = config.filter(|config| !config.launches().of(&plain.script).is_empty()) else {
            return Ok(vec![plain]);
        };
        let has_own_folder = config.keys_for(&plain.script).iter().any(|keys| keys.working_folder.is_some());
        let mut contexts = Vec::new();
        for launch in config.launches().of(&plain.script).iter().take(limit) {
            let mut context = plain.clone().with_code_of(launch);
            launch.add_parameters(&mut context.settings);
            if !has_own_folder {
                // On a cluster, the relative paths of all scripts begin in one folder.
                let shared = self.options.working_folder.as_ref().unwrap_or(&config.folder);
                context.working_folder = launch.data_folder.as_ref().unwrap_or(shared).clone();
            }
            contexts.push(context);
        }
        Ok(contexts)
    }

    /// The findings in the `snout.toml` files of some scripts and in their launchers, at the user's levels.
    pub fn configuration_findings<'a>(&self, scripts: impl IntoIterator<Item = &'a Path>) -> Vec<Finding> {
        let mut configs = BTreeMap::new();
        for script in scripts {
            if let Ok(Some(config)) = self.config_above(&absolute(script)) {
                configs.insert(config.source.path.clone(), config);
            }
        }
        let mut findings = Vec::new();
        for (path, config) in configs {
            let levels = self.context_with(path.to_path_buf(), Some(&config)).settings.levels;
            for mut finding in config.findings().cloned() {
                match levels.get(finding.diagnostic.code.name()) {
                    Some(None) => continue,
                    Some(Some(severity)) => finding.diagnostic.severity = *severity,
                    None => {}
                }
                findings.push(finding);
            }
        }
        findings
    }

    /// Has a configuration stand in for the file in its folder.
    pub(crate) fn assume(&self, config: Config) -> Arc<Config> {
        let config = Arc::new(config);
        let mut configs = self.configs.lock().unwrap_or_else(PoisonError::into_inner);
        configs.insert(config.folder.clone(), Ok(Some(config.clone())));
        config
    }

    /// Whether `exclude` in the nearest `snout.toml` covers a path. A broken one is reported when the script is read.
    pub fn excludes(&self, path: &Path) -> bool {
        let path = absolute(path);
        matches!(self.config_above(&path), Ok(Some(config)) if config.excludes(&path))
    }

    /// What an editor goes on with while the script's `snout.toml` is broken.
    pub fn unconfigured_context(&self, script: &Path) -> Context {
        self.context_with(absolute(script), None)
    }

    /// The script's context, or the unconfigured one if its `snout.toml` is broken.
    pub fn context_or_unconfigured(&self, script: &Path) -> Context {
        match self.context(script) {
            Ok(context) => context,
            Err(_) => self.unconfigured_context(script),
        }
    }

    fn context_with(&self, script: PathBuf, config: Option<&Config>) -> Context {
        match config {
            Some(config) => Context::new(&script, config.folder.clone(), &config.keys_for(&script), &self.options),
            None => Context::new(&script, self.root_of(&script).to_owned(), &[], &self.options),
        }
    }

    /// The repository, or else the outermost folder that the user opened, or else the script's own.
    fn root_of<'a>(&self, script: &'a Path) -> &'a Path {
        let mut root = script.parent().unwrap_or(script);
        for folder in script.ancestors().skip(1) {
            if folder.join(".git").exists() {
                return folder;
            }
            if self.options.open_folders.iter().any(|open| open == folder) {
                root = folder;
            }
        }
        root
    }

    /// The nearest configuration above an absolute path.
    pub(crate) fn config_above(&self, path: &Path) -> Found {
        let mut configs = self.configs.lock().unwrap_or_else(PoisonError::into_inner);
        for folder in path.ancestors().skip(1) {
            let found = configs.entry(folder.to_owned()).or_insert_with(|| Ok(Config::read(folder)?.map(Arc::new)));
            if !matches!(found, Ok(None)) {
                return found.clone();
            }
        }
        Ok(None)
    }
}
