//! `snout setup pig`, which makes a link named `pig` to this program.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use clap::Args;

use crate::commands::run::is_this_program;
use crate::exit::{Outcome, Status, Stop};
use crate::render;

/// What `--force` adds to the name of the file that the link replaces.
const KEPT_ENDING: &str = "before-snout";

#[derive(Args)]
pub(super) struct Arguments {
    /// The folder for the link [default: the one that snout is in]
    #[arg(long, value_name = "FOLDER")]
    into: Option<PathBuf>,
    /// Make the link even if it replaces or hides another `pig`
    #[arg(long)]
    force: bool,
}

pub(super) fn main(Arguments { into, force }: Arguments) -> Outcome {
    let snout = env::current_exe().map_err(|error| Stop::usage(format!("cannot find snout's own file: {error}")))?;
    let folder = match into {
        Some(folder) => snout_project::absolute(&folder),
        None => snout.parent().unwrap_or(&snout).to_owned(),
    };
    let link = folder.join("pig").with_extension(env::consts::EXE_EXTENSION);
    if !is_this_program(&link) {
        if !force {
            require_no_other_pig(&link)?;
        }
        let cannot_link = |error| Stop::Message(Status::FAILED, format!("cannot make `{}`: {error}", link.display()));
        fs::create_dir_all(&folder).and_then(|()| set_aside(&link)).map_err(cannot_link)?;
        make_link(&snout, &link).map_err(cannot_link)?;
    }
    render::lines(&[link.display().to_string()])?;
    match which::which("pig") {
        Ok(found) if is_this_program(&found) => render::aside("`pig` now starts snout."),
        Ok(found) => render::warning(&format!(
            "`pig` still starts {}; put {} before its folder on the PATH",
            found.display(),
            folder.display()
        )),
        Err(_) => render::aside(&format!("Add {} to the PATH, and `pig` will start snout.", folder.display())),
    }
    Ok(Status::FINE)
}

fn require_no_other_pig(link: &Path) -> Result<(), Stop> {
    let (other, fate) = if link.symlink_metadata().is_ok() {
        (link.to_owned(), "replace")
    } else if let Some(other) = which::which_all("pig").into_iter().flatten().find(|found| !is_this_program(found)) {
        (other, "hide")
    } else {
        return Ok(());
    };
    let message = format!("the link could {fate} `{}`, which is not snout; pass --force to go ahead", other.display());
    Err(Stop::Message(Status::FAILED, message))
}

/// Keeps whatever has the link's name under another name.
fn set_aside(link: &Path) -> io::Result<()> {
    if link.symlink_metadata().is_err() {
        return Ok(());
    }
    let kept = link.with_added_extension(KEPT_ENDING);
    if kept.symlink_metadata().is_ok() {
        return Err(io::Error::other(format!("`{}` is in the way of keeping the present file", kept.display())));
    }
    fs::rename(link, &kept)?;
    render::aside(&format!("Kept the earlier file as {}.", kept.display()));
    Ok(())
}

#[cfg(unix)]
fn make_link(snout: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(snout, link)
}

/// A symbolic link needs a privilege on Windows.
#[cfg(not(unix))]
fn make_link(snout: &Path, link: &Path) -> io::Result<()> {
    fs::hard_link(snout, link)
}
