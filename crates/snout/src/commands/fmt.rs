//! `snout fmt`.

use std::io::Write;

use clap::Args;
use snout_project::{Options, Rewrite};

use crate::exit::{Outcome, Status, written};
use crate::render::{self, count};
use crate::selection::{Paths, save};

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    paths: Paths,
    /// Write nothing, and fail if a script would change
    #[arg(long)]
    check: bool,
    /// As --check, and show the changes
    #[arg(long)]
    diff: bool,
}

pub(crate) fn main(Arguments { paths, check, diff }: Arguments) -> Outcome {
    let mut selection = paths.select(Options::default(), true)?;
    let mut rewrites = Vec::new();
    for result in snout_project::format(&selection.workspace, &selection.scripts, &selection.buffers) {
        match result {
            Ok(rewrite) => rewrites.push(rewrite),
            Err(error) => selection.errors.push(error),
        }
    }
    let changes: Vec<&Rewrite> = rewrites.iter().filter(|rewrite| rewrite.is_change()).collect();
    let total = count(rewrites.len(), "script");
    let is_piped = selection.piped().is_some();
    let reading = selection.report_errors();
    let status = if check || diff {
        for change in &changes {
            if diff {
                written(render::diff(change))?;
            } else {
                written(writeln!(render::stdout(), "{}", render::visible(&render::path(&change.path))))?;
            }
        }
        render::aside(&format!("Would change {} of {total}.", changes.len()));
        if changes.is_empty() { Status::FINE } else { Status::FAILED }
    } else if is_piped {
        for rewrite in &rewrites {
            render::verbatim(&*rewrite.new)?;
        }
        Status::FINE
    } else {
        let mut saved = 0;
        for change in &changes {
            if save(change) {
                saved += 1;
            }
        }
        render::aside(&format!("Changed {saved} of {total}."));
        if saved == changes.len() { Status::FINE } else { Status::USAGE }
    };
    Ok(reading.max(status))
}
