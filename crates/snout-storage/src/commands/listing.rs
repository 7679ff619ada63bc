//! What `fs -ls`, `fs -du` and `fs -count` print.

use std::fs::Metadata;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::Shell;
use super::hadoop::Match;
use crate::FileError;

impl Match {
    /// Spells a path at or below this one.
    fn spell(&self, path: &Path) -> String {
        let below = path.strip_prefix(&self.path).unwrap_or(path).to_string_lossy().replace(MAIN_SEPARATOR, "/");
        match self.shown.as_str() {
            shown if below.is_empty() => shown.to_owned(),
            "." => below,
            shown => format!("{}/{below}", shown.trim_end_matches('/')),
        }
    }
}

impl Shell<'_> {
    pub(super) fn long_list(&mut self, found: &Match, flags: &[&str], recursive: bool) -> Result<(), FileError> {
        let (opens, names_only) = (self.files.is_folder(&found.path) && !flags.contains(&"-d"), flags.contains(&"-C"));
        let paths: Vec<PathBuf> = match (opens, recursive) {
            (false, _) => vec![found.path.clone()],
            (true, false) => self.files.children(&found.path)?,
            (true, true) => self.files.walk(&found.path, |_| true).skip(1).collect::<Result<_, _>>()?,
        };
        if names_only {
            return paths.iter().try_for_each(|path| self.print(&found.spell(path)));
        }
        let rows: Vec<_> =
            paths.iter().filter_map(|path| Some((found.spell(path), self.files.metadata(path)?))).collect();
        if opens && !recursive && !rows.is_empty() {
            self.print(&format!("Found {} items", rows.len()))?;
        }
        let owners: Vec<_> = rows.iter().map(|(_, metadata)| ownership(metadata)).collect();
        let user_width = owners.iter().map(|(_, user, _)| user.len()).max().unwrap_or(0);
        let group_width = owners.iter().map(|(.., group)| group.len()).max().unwrap_or(0);
        rows.iter().zip(owners).try_for_each(|((name, metadata), (mode, user, group))| {
            let (kind, copies) = if metadata.is_dir() { ('d', '-') } else { ('-', '1') };
            let allowed = |(index, letter)| if mode >> (8 - index) & 1 == 1 { letter } else { '-' };
            let rights: String = "rwxrwxrwx".char_indices().map(allowed).collect();
            let modified = metadata.modified().ok().and_then(|time| Timestamp::try_from(time).ok()).unwrap_or_default();
            let (size, time) = (metadata.len(), TimeZone::system().to_datetime(modified).strftime("%Y-%m-%d %H:%M"));
            self.print(&format!(
                "{kind}{rights}   {copies} {user:user_width$} {group:group_width$} {size:10} {time} {name}"
            ))
        })
    }

    /// The numbers of folders, files and bytes at and below a path.
    fn totals(&self, root: &Path) -> Result<[u64; 3], FileError> {
        self.files.walk(root, |_| true).try_fold([0; 3], |[folders, files, bytes], path| {
            Ok(match self.files.metadata(&path?) {
                Some(metadata) if metadata.is_dir() => [folders + 1, files, bytes],
                metadata => [folders, files + 1, bytes + metadata.map_or(0, |metadata| metadata.len())],
            })
        })
    }

    pub(super) fn disk_use(&mut self, found: &Match, summed: bool) -> Result<(), FileError> {
        let paths = if summed { vec![found.path.clone()] } else { self.entries(&found.path)? };
        let sizes = paths
            .iter()
            .map(|path| self.totals(path).map(|[.., bytes]| bytes.to_string()))
            .collect::<Result<Vec<_>, _>>()?;
        let width = sizes.iter().map(String::len).max().unwrap_or(0);
        let mut rows = paths.iter().zip(sizes);
        rows.try_for_each(|(path, size)| self.print(&format!("{size:width$}  {size:width$}  {}", found.spell(path))))
    }

    pub(super) fn count(&mut self, found: &Match) -> Result<(), FileError> {
        let [folders, files, bytes] = self.totals(&found.path)?;
        self.print(&format!("{folders:12} {files:12} {bytes:18} {}", found.shown))
    }
}

/// The mode bits, the user and the group.
#[cfg(unix)]
fn ownership(metadata: &Metadata) -> (u32, String, String) {
    use std::os::unix::fs::MetadataExt;

    let user = uzers::get_user_by_uid(metadata.uid()).map(|user| user.name().display().to_string());
    let group = uzers::get_group_by_gid(metadata.gid()).map(|group| group.name().display().to_string());
    (metadata.mode(), user.unwrap_or(metadata.uid().to_string()), group.unwrap_or(metadata.gid().to_string()))
}

#[cfg(not(unix))]
fn ownership(metadata: &Metadata) -> (u32, String, String) {
    (if metadata.permissions().readonly() { 0o555 } else { 0o777 }, String::new(), String::new())
}
