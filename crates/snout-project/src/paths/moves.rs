//! Files and folders that are about to move, and how a path must be spelled to lead to the same file afterwards.

use std::path::{Component, Path, PathBuf};

use snout_analysis::Need;
use snout_paths::{before_glob, split_scheme};
use snout_storage::Confinement;

use super::{absolute, real_path};
use crate::{Context, Workspace};

/// The old and the new path of each file or folder. Nothing has moved yet.
pub struct Moves {
    pub(super) as_given: Vec<(PathBuf, PathBuf)>,
    /// The same moves with the links in their folders resolved.
    real: Vec<(PathBuf, PathBuf)>,
}

/// The file that one script finds under a path, and where the script will look for it after the moves.
pub struct MovedTarget<'a> {
    moves: &'a Moves,
    /// The file, or the folder in which a glob starts, as the script finds it now.
    pub path: PathBuf,
    /// The folder from which the path starts now.
    found_in: PathBuf,
    context: Context,
    need: Need,
}

impl Moves {
    pub fn new(moves: Vec<(PathBuf, PathBuf)>) -> Moves {
        // A link that is moved stays a link, so only its folder is resolved.
        let real = |path: &Path| real_path(path.parent().unwrap_or(path)).join(path.file_name().unwrap_or_default());
        Moves { real: moves.iter().map(|(old, new)| (real(old), real(new))).collect(), as_given: moves }
    }

    /// The last parts of the old paths. A path that spells none of them can only lead to a moved file through a link.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.as_given.iter().filter_map(|(old, _)| old.file_name()?.to_str())
    }

    /// Where a file will be.
    pub fn after(&self, path: &Path) -> PathBuf {
        let moved = rebased(path, &self.as_given).or_else(|| rebased(&real_path(path), &self.real));
        moved.unwrap_or_else(|| path.to_owned())
    }

    pub fn takes(&self, path: &Path) -> bool {
        self.after(path) != path
    }

    /// The real path that the file has now which a path will lead to.
    fn before(&self, path: &Path) -> Option<PathBuf> {
        for (path, moves) in [(path.to_owned(), &self.as_given), (real_path(path), &self.real)] {
            if let Some((old, rest)) = moves.iter().find_map(|(old, new)| Some((old, path.strip_prefix(new).ok()?))) {
                let source = absolute(&old.join(rest));
                return source.exists().then(|| real_path(&source));
            }
            if rebased(&path, moves).is_some() {
                return None;
            }
        }
        path.exists().then(|| real_path(path))
    }

    /// A new spelling for a path that starts in the folder of the file that holds it. `None` if it needs none.
    pub fn follow(&self, written: &str, holder: &Path) -> Option<String> {
        let (plain, glob) = written.split_at(before_glob(written).len());
        let (target, folder) = (absolute(&holder.parent()?.join(plain)), self.after(holder).parent()?.to_owned());
        let stays = absolute(&folder.join(plain)) == self.after(&target);
        if stays || !target.exists() || self.before(&absolute(&folder.join(plain))) == Some(real_path(&target)) {
            return None;
        }
        spelled_like(written, &folder, &self.after(&target), glob)
    }

    /// The same for a parameter's value, which is taken for a path only if it looks like one and its file is moved.
    pub fn follow_parameter(&self, value: &str, holder: &Path) -> Option<String> {
        let target = absolute(&holder.parent()?.join(value));
        if !value.contains(['/', '.']) || !self.takes(&target) || self.takes(holder) {
            return None;
        }
        self.follow(value, holder)
    }

    /// What a script finds for a [`Need::File`] or a [`Need::Presence`]. `None` for a remote, mapped or absent path.
    pub fn target(&self, workspace: &Workspace, context: &Context, need: &Need) -> Option<MovedTarget<'_>> {
        let written = path_of(need)?;
        let plain = before_glob(written);
        let is_local = |folder: &Path| {
            context
                .files(folder)
                .source(plain, None)
                .is_ok_and(|local| absolute(&local) == absolute(&folder.join(plain)))
        };
        let found_in = folders(context, need, written).into_iter().find(|folder| folder.join(plain).exists())?;
        if plain.is_empty() || split_scheme(written).is_some() || !is_local(&found_in) {
            return None;
        }
        let mut after = self.context_after(workspace, context);
        // A file that Pig finds without guessing must stay so. A moved script may still be started in its old folder.
        let mut strict = context.clone();
        strict.settings.strict = true;
        let is_sure = folders(&strict, need, written).contains(&found_in);
        after.settings.strict |= is_sure && after.working_folder == self.after(&context.working_folder);
        let mut need = need.clone();
        if let Need::File { from, .. } = &mut need {
            *from = if is_sure { after.script.clone() } else { self.after(from).into() };
        }
        Some(MovedTarget { moves: self, path: absolute(&found_in.join(plain)), found_in, context: after, need })
    }

    /// The paths in `snout.toml` follow the moves, so the context is the same with its folders moved.
    fn context_after(&self, workspace: &Workspace, context: &Context) -> Context {
        let script = self.after(&context.script);
        let elsewhere = workspace.context_or_unconfigured(&script);
        let keeps_project = elsewhere.root == context.root || self.takes(&context.root);
        let mut after = if keeps_project { context.clone() } else { elsewhere };
        let has_own_folder = matches!(after.confinement, Confinement::Project(_)) || after.launch.is_some();
        after.working_folder = match script.parent() {
            Some(folder) if !has_own_folder => folder.to_owned(),
            _ => self.after(&after.working_folder),
        };
        after.import_paths = after.import_paths.iter().map(|folder| self.after(folder)).collect();
        Context { script: script.into(), root: self.after(&after.root), ..after }
    }
}

impl MovedTarget<'_> {
    /// Whether the script will find the same file under this path.
    pub fn is_found_by(&self, written: &str) -> bool {
        self.first_found(written) == Some(real_path(&self.path))
    }

    fn first_found(&self, written: &str) -> Option<PathBuf> {
        let mut folders = folders(&self.context, &self.need, written).into_iter();
        folders.find_map(|folder| self.moves.before(&absolute(&folder.join(before_glob(written)))))
    }

    /// Whether the start of the path will still lead to the same folder.
    pub fn keeps_start(&self, start: &str) -> bool {
        self.first_found(start) == Some(real_path(&absolute(&self.found_in.join(start))))
    }

    /// The paths that may lead to the file, the most alike first.
    pub fn spellings(&self) -> Vec<String> {
        let written = path_of(&self.need).unwrap_or_default();
        let (target, glob) = (self.moves.after(&self.path), &written[before_glob(written).len()..]);
        let mut starts = vec![self.moves.after(&self.found_in)];
        starts.extend(folders(&self.context, &self.need, written));
        starts.iter().filter_map(|start| spelled_like(written, start, &target, glob)).collect()
    }
}

fn path_of(need: &Need) -> Option<&str> {
    let (Need::File { path, .. } | Need::Presence { path, .. }) = need else { return None };
    Some(path)
}

/// The folders in which a script looks for a path, in order.
fn folders(context: &Context, need: &Need, written: &str) -> Vec<PathBuf> {
    match need {
        Need::File { role, from, folder, search_path, .. } => {
            context.search_folders(*role, written, from, folder.as_deref(), search_path.as_deref())
        }
        Need::Presence { folder: Some(moved_to), .. } => {
            context.data_folders().flat_map(|start| [start.join(moved_to), start.to_owned()]).collect()
        }
        _ => context.data_folders().map(Path::to_owned).collect(),
    }
}

fn rebased(path: &Path, moves: &[(PathBuf, PathBuf)]) -> Option<PathBuf> {
    moves.iter().find_map(|(old, new)| Some(absolute(&new.join(path.strip_prefix(old).ok()?))))
}

/// The path from a folder to a target, with the `./` and the ending of the old spelling. An absolute path stays absolute.
fn spelled_like(old: &str, folder: &Path, target: &Path, glob: &str) -> Option<String> {
    let path = if Path::new(old).is_absolute() { target.to_owned() } else { relative_to(folder, target) };
    let mut new = path.to_str()?.replace(std::path::MAIN_SEPARATOR, "/");
    if new.is_empty() {
        new.push('.');
    } else if old.starts_with("./") && !new.starts_with("..") {
        new.insert_str(0, "./");
    }
    if !glob.is_empty() || old.ends_with('/') {
        new.push('/');
    }
    Some(new + glob)
}

/// A file that shares no root with the folder, as one on another drive, keeps its own path.
pub fn relative_to(folder: &Path, file: &Path) -> PathBuf {
    let shared = file.components().zip(folder.components()).take_while(|(own, other)| own == other).count();
    let mut path = PathBuf::new();
    if shared > 0 {
        for _ in folder.components().skip(shared) {
            path.push(Component::ParentDir);
        }
    }
    path.extend(file.components().skip(shared));
    path
}
