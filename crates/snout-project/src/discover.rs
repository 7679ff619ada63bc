//! Finds the scripts under the paths that the user names.

use std::path::{Path, PathBuf};
use std::sync::mpsc;

use ignore::{DirEntry, WalkBuilder, WalkState};

use crate::{ConfigError, ReadError, Workspace, absolute};

pub const SCRIPT_EXTENSIONS: [&str; 2] = ["pig", "piglet"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FoundScript {
    pub path: PathBuf,
    /// The script was found in a folder, not named by the user.
    pub walked: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum DiscoveryError {
    #[error("`{}` {}", .0.display(), .1)]
    Unreadable(PathBuf, ReadError),
    #[error("there is no Pig script in `{}`: scripts end in .pig or .piglet, and ignored files are passed over", .0.display())]
    NoScripts(PathBuf),
    #[error("snout failed while it checked `{}`; this is a fault in snout, not in the script", .0.display())]
    Crashed(PathBuf),
    #[error(transparent)]
    Walk(#[from] ignore::Error),
    #[error(transparent)]
    Config(#[from] ConfigError),
}

/// The scripts in order, each once, and all that went wrong on the way. A file that is named is always taken.
pub fn discover(workspace: &Workspace, paths: &[PathBuf]) -> (Vec<FoundScript>, Vec<DiscoveryError>) {
    let (scripts, mut errors) = discover_files(workspace, paths, has_script_name);
    if scripts.is_empty() && errors.is_empty() {
        errors.extend(paths.iter().cloned().map(DiscoveryError::NoScripts));
    }
    (scripts, errors)
}

/// The same for any kind of file that is known by its name. Finding none is no error.
pub fn discover_files(
    workspace: &Workspace,
    paths: &[PathBuf],
    is_wanted: fn(&Path) -> bool,
) -> (Vec<FoundScript>, Vec<DiscoveryError>) {
    let (mut scripts, mut errors) = (vec![], vec![]);
    for path in paths {
        match path.metadata() {
            Ok(metadata) if metadata.is_dir() => {
                for found in walk(workspace, &absolute(path), is_wanted, false) {
                    match found {
                        Ok(path) => scripts.push(FoundScript { path, walked: true }),
                        Err(error) => errors.push(error),
                    }
                }
            }
            Ok(_) => scripts.push(FoundScript { path: absolute(path), walked: false }),
            Err(error) => errors.push(DiscoveryError::Unreadable(path.clone(), error.into())),
        }
    }
    scripts.sort();
    scripts.dedup_by(|later, earlier| later.path == earlier.path);
    errors.sort_by_cached_key(ToString::to_string);
    errors.dedup_by_key(|error| error.to_string());
    (scripts, errors)
}

impl Workspace {
    /// The wanted files in the open folders and in the folders that links there lead to, in order.
    pub fn files_through_links(&self, is_wanted: fn(&Path) -> bool) -> Vec<FoundScript> {
        let mut files = Vec::new();
        for folder in &self.options().open_folders {
            let found = walk(self, &absolute(folder), is_wanted, true).into_iter().flatten();
            files.extend(found.map(|path| FoundScript { path, walked: true }));
        }
        files.sort();
        files.dedup();
        files
    }
}

fn walk(
    workspace: &Workspace,
    folder: &Path,
    is_wanted: fn(&Path) -> bool,
    follows_links: bool,
) -> Vec<Result<PathBuf, DiscoveryError>> {
    let (sender, found) = mpsc::channel();
    WalkBuilder::new(folder).require_git(false).follow_links(follows_links).build_parallel().run(|| {
        Box::new(|entry| {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    _ = sender.send(Err(error.into()));
                    return WalkState::Continue;
                }
            };
            match visit(workspace, folder, entry, is_wanted) {
                Ok(Visit::Enter) => return WalkState::Continue,
                Ok(Visit::Ignore) => {}
                Ok(Visit::Take(path)) => _ = sender.send(Ok(path)),
                Err(error) => _ = sender.send(Err(error)),
            }
            WalkState::Skip
        })
    });
    found.try_iter().collect()
}

/// What a walk does with one file or folder.
enum Visit {
    Enter,
    Ignore,
    Take(PathBuf),
}

fn visit(
    workspace: &Workspace,
    start: &Path,
    entry: DirEntry,
    is_wanted: fn(&Path) -> bool,
) -> Result<Visit, DiscoveryError> {
    let path = entry.path();
    let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
    if !(is_folder || is_wanted(path) && path.is_file()) {
        return Ok(Visit::Ignore);
    }
    // A folder that the user names is searched even if it is excluded.
    if let Some(config) = workspace.config_above(path)?
        && config.excludes(path)
        && !config.excludes(start)
    {
        return Ok(Visit::Ignore);
    }
    Ok(if is_folder { Visit::Enter } else { Visit::Take(entry.into_path()) })
}

pub fn has_script_name(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    SCRIPT_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
}
