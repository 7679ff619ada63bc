//! The scripts that `check` and `fmt` work on, and what becomes of their new texts.

use std::io;
use std::path::{Path, PathBuf};

use clap::Args;
use snout_project::{
    Buffers, DiscoveryError, FoundScript, Options, ReadError, Rewrite, Workspace, absolute, discover,
    read_exactly_from, read_source_from,
};

use crate::arguments::{STDIN, STDIN_NAME};
use crate::exit::{Status, Stop};
use crate::render;

#[derive(Args)]
pub(crate) struct Paths {
    /// Scripts, folders to search for scripts, or - for standard input [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Read standard input, and take it for the text of this file
    #[arg(long, value_name = "FILE")]
    stdin_filename: Option<PathBuf>,
    /// Pass over the paths that `exclude` in snout.toml covers, even if they are named
    #[arg(long)]
    force_exclude: bool,
}

pub(crate) struct Selection {
    pub(crate) workspace: Workspace,
    pub(crate) scripts: Vec<FoundScript>,
    /// Holds the text of standard input, if that was read.
    pub(crate) buffers: Buffers,
    pub(crate) errors: Vec<DiscoveryError>,
}

impl Paths {
    pub(crate) fn select(self, mut options: Options, will_rewrite: bool) -> Result<Selection, Stop> {
        let (dashes, mut paths): (Vec<_>, Vec<_>) = self.paths.into_iter().partition(|path| path == Path::new(STDIN));
        let piped = match self.stdin_filename {
            None if !dashes.is_empty() => Some(STDIN_NAME.into()),
            name => name,
        };
        match (&piped, paths.is_empty()) {
            (None, true) => paths.push(".".into()),
            (Some(_), false) if will_rewrite => {
                return Err(Stop::usage("give either standard input or paths, not both"));
            }
            _ => {}
        }
        options.open_folders.extend(paths.iter().map(|path| absolute(path)));
        let workspace = Workspace::new(options);
        paths.retain(|path| !(self.force_exclude && workspace.excludes(path)));
        let (mut scripts, errors) = discover(&workspace, &paths);
        let mut buffers = Buffers::default();
        if let Some(name) = piped {
            let text = if will_rewrite { read_exactly_from(io::stdin()) } else { read_source_from(io::stdin()) };
            let path = absolute(&name);
            buffers.insert(path.as_path().into(), text.map_err(|error| DiscoveryError::Unreadable(name, error))?);
            scripts.push(FoundScript { path, walked: false });
        }
        Ok(Selection { workspace, scripts, buffers, errors })
    }
}

impl Selection {
    pub(crate) fn piped(&self) -> Option<&str> {
        self.buffers.values().next().map(|text| &**text)
    }

    /// Reports what went wrong with whole files. A file that is not UTF-8 gets only a warning, because Pig accepts it.
    pub(crate) fn report_errors(mut self) -> Status {
        self.errors.dedup_by_key(|error| error.to_string());
        let mut status = Status::FINE;
        for error in self.errors {
            if let DiscoveryError::Unreadable(path, cause @ ReadError::NotUtf8) = &error {
                render::warning(&format!("`{}` {cause}", render::path(path)));
            } else {
                status = status.max(Stop::from(error).report());
            }
        }
        status
    }
}

/// Returns whether the file was replaced, and reports the error if it was not.
pub(crate) fn save(rewrite: &Rewrite) -> bool {
    let result = rewrite.write();
    if let Err(error) = &result {
        render::error(&format!("`{}` {error}", render::path(&rewrite.path)));
    }
    result.is_ok()
}
