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

    /// Whether `exclude` in the nearest `snout.toml` covers a path. A broken one is reported when the script is read.
    pub fn excludes(&self, path: &Path) -> bool {
        let path = absolute(path);
        self.config_above(&path).is_ok_and(|config| config.is_some_and(|config| config.excludes(&path)))
    }

    /// What an editor goes on with while the script's `snout.toml` is broken.
    pub fn unconfigured_context(&self, script: &Path) -> Context {
        self.context_with(absolute(script), None)
    }

    fn context_with(&self, script: PathBuf, config: Option<&Config>) -> Context {
        let root = config.map_or_else(|| self.root_of(&script), |config| &config.folder).to_owned();
        let keys: Vec<_> = config.into_iter().flat_map(|config| config.keys_for(&script)).collect();
        Context::new(&script, root, &keys, &self.options)
    }

    /// The repository, or else the outermost folder that the user opened, or else the script's own.
    fn root_of<'a>(&self, script: &'a Path) -> &'a Path {
        let folders = || script.ancestors().skip(1);
        let is_open = |folder: &&Path| self.options.open_folders.iter().any(|open| open == folder);
        let repository = folders().find(|folder| folder.join(".git").exists());
        repository.or_else(|| folders().filter(is_open).last()).or(script.parent()).unwrap_or(script)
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
