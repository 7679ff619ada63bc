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

/// What `fs -du` and `fs -count` add up.
#[derive(Default)]
struct Totals {
    folders: u64,
    files: u64,
    bytes: u64,
}

struct Ownership {
    /// The permission bits.
    mode: u32,
    user: String,
    group: String,
}

impl Shell<'_> {
    pub(super) fn long_list(&mut self, found: &Match, flags: &[&str], recursive: bool) -> Result<(), FileError> {
        let lists_contents = self.files.is_folder(&found.path) && !flags.contains(&"-d");
        let paths: Vec<PathBuf> = match (lists_contents, recursive) {
            (false, _) => vec![found.path.clone()],
            (true, false) => self.files.children(&found.path)?,
            (true, true) => self.files.walk(&found.path, |_| true).skip(1).collect::<Result<_, _>>()?,
        };
        if flags.contains(&"-C") {
            for path in &paths {
                self.print(&found.spell(path))?;
            }
            return Ok(());
        }

        let mut rows = Vec::new();
        let (mut user_width, mut group_width) = (0, 0);
        for path in &paths {
            let Some(metadata) = self.files.metadata(path) else { continue };
            let owner = ownership(&metadata);
            user_width = user_width.max(owner.user.len());
            group_width = group_width.max(owner.group.len());
            rows.push((found.spell(path), metadata, owner));
        }
        if lists_contents && !recursive && !rows.is_empty() {
            self.print(&format!("Found {} items", rows.len()))?;
        }
        for (name, metadata, Ownership { mode, user, group }) in rows {
            let (kind, copies) = if metadata.is_dir() { ('d', '-') } else { ('-', '1') };
            let (rights, size, time) = (rights(mode), metadata.len(), modified_time(&metadata));
            self.print(&format!(
                "{kind}{rights}   {copies} {user:user_width$} {group:group_width$} {size:10} {time} {name}"
            ))?;
        }
        Ok(())
    }

    /// Counts a path and all that is below it.
    fn totals(&self, root: &Path) -> Result<Totals, FileError> {
        let mut totals = Totals::default();
        for path in self.files.walk(root, |_| true) {
            match self.files.metadata(&path?) {
                Some(metadata) if metadata.is_dir() => totals.folders += 1,
                Some(metadata) => {
                    totals.files += 1;
                    totals.bytes += metadata.len();
                }
                None => totals.files += 1,
            }
        }
        Ok(totals)
    }

    pub(super) fn disk_use(&mut self, found: &Match, summed: bool) -> Result<(), FileError> {
        let paths = if summed { vec![found.path.clone()] } else { self.entries(&found.path)? };
        let mut sizes = Vec::new();
        for path in &paths {
            sizes.push(self.totals(path)?.bytes.to_string());
        }
        let width = sizes.iter().map(String::len).max().unwrap_or(0);
        for (path, size) in paths.iter().zip(sizes) {
            self.print(&format!("{size:width$}  {size:width$}  {}", found.spell(path)))?;
        }
        Ok(())
    }

    pub(super) fn count(&mut self, found: &Match) -> Result<(), FileError> {
        let Totals { folders, files, bytes } = self.totals(&found.path)?;
        self.print(&format!("{folders:12} {files:12} {bytes:18} {}", found.shown))
    }
}

/// Permission bits as letters, such as `rw-r--r--`.
fn rights(mode: u32) -> String {
    let mut rights = String::new();
    for (index, letter) in "rwxrwxrwx".char_indices() {
        let is_allowed = mode >> (8 - index) & 1 == 1;
        rights.push(if is_allowed { letter } else { '-' });
    }
    rights
}

fn modified_time(metadata: &Metadata) -> String {
    let modified = match metadata.modified() {
        Ok(time) => Timestamp::try_from(time).unwrap_or_default(),
        Err(_) => Timestamp::default(),
    };
    TimeZone::system().to_datetime(modified).strftime("%Y-%m-%d %H:%M").to_string()
}

#[cfg(unix)]
fn ownership(metadata: &Metadata) -> Ownership {
    use std::os::unix::fs::MetadataExt;

    let user = match uzers::get_user_by_uid(metadata.uid()) {
        Some(user) => user.name().display().to_string(),
        None => metadata.uid().to_string(),
    };
    let group = match uzers::get_group_by_gid(metadata.gid()) {
        Some(group) => group.name().display().to_string(),
        None => metadata.gid().to_string(),
    };
    Ownership { mode: metadata.mode(), user, group }
}

#[cfg(not(unix))]
fn ownership(metadata: &Metadata) -> Ownership {
    let mode = if metadata.permissions().readonly() { 0o555 } else { 0o777 };
    Ownership { mode, user: String::new(), group: String::new() }
}
