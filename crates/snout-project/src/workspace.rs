//! Finds the project that a script belongs to.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use crate::config::Config;
use crate::{ConfigError, Context, Options, absolute};

type Found = Result<Option<Arc<Config>>, ConfigError>;

/// The user's options, and the configuration files read so far. Make a new one when a `snout.toml` changes.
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

    /// The script need not exist on disk.
    pub fn context(&self, script: &Path) -> Result<Context, ConfigError> {
        let script = absolute(script);
        let config = self.config_above(&script)?;
        Ok(self.context_with(script, config.as_deref()))
    }

    /// One context for each launch of the script, or a single one if it has none. The first is [`Workspace::context`].
    pub fn contexts(&self, script: &Path) -> Result<Vec<Context>, ConfigError> {
        Ok(vec![self.context(script)?])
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
