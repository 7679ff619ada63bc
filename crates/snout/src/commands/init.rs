//! `snout init`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use snout_project::{
    Buffers, CONFIG_FILE, FoundScript, Options, Proposal, Workspace, absolute, check, discover, propose,
};
use snout_syntax::LineIndex;

use crate::arguments::ReleaseFlag;
use crate::exit::{Outcome, Status, Stop};
use crate::render::{self, count};

/// The most lines in one list of the report.
const MOST_LISTED: usize = 10;

#[derive(Args)]
pub(crate) struct Arguments {
    /// The project's root
    #[arg(value_name = "FOLDER", default_value = ".")]
    folder: PathBuf,
    /// Print the configuration, and write nothing
    #[arg(long)]
    print: bool,
    #[command(flatten)]
    version: ReleaseFlag,
}

pub(crate) fn main(arguments: Arguments) -> Outcome {
    let root = absolute(&arguments.folder);
    if !root.is_dir() {
        return Err(Stop::usage(format!("`{}` is not a folder", arguments.folder.display())));
    }
    if !arguments.print {
        refuse_to_replace(&root)?;
    }
    let (scripts, mut errors) = discover(&Workspace::new(Options::default()), std::slice::from_ref(&arguments.folder));
    if scripts.is_empty() {
        return Err(errors.swap_remove(0).into());
    }
    for error in errors {
        render::warning(&error.to_string());
    }
    let proposal = propose(&root, &scripts, arguments.version.release);
    if arguments.print {
        render::verbatim(proposal.to_toml())?;
        return Ok(Status::FINE);
    }
    let path = root.join(CONFIG_FILE);
    create(&root, &proposal.to_toml())
        .map_err(|error| Stop::usage(format!("`{}` cannot be written: {error}", render::path(&path))))?;
    let mut lines = vec![format!("Wrote {}.", render::path(&path))];
    lines.extend(found(&proposal, scripts.len()));
    lines.extend(still_unseen(&proposal, &root, &scripts));
    render::lines(&lines)?;
    Ok(Status::FINE)
}

/// A script uses only the nearest file, so a new one would also take the place of one in a folder above.
fn refuse_to_replace(root: &Path) -> Result<(), Stop> {
    for folder in root.ancestors() {
        let path = folder.join(CONFIG_FILE);
        if path.symlink_metadata().is_ok() {
            let state = if folder == root { "exists" } else { "already configures this folder" };
            let advice = "`snout init --print` shows the settings to copy into it";
            return Err(Stop::usage(format!("`{}` {state}, and is left as it is; {advice}", render::path(&path))));
        }
    }
    Ok(())
}

/// This fails if another program has made the file meanwhile, and leaves no part of a file behind.
fn create(root: &Path, text: &str) -> io::Result<()> {
    let path = root.join(CONFIG_FILE);
    let result = std::fs::File::create_new(&path)?.write_all(text.as_bytes());
    if result.is_err() {
        _ = std::fs::remove_file(&path);
    }
    result
}

fn found(proposal: &Proposal, scripts: usize) -> Vec<String> {
    let Proposal { launches, launched_scripts, class_path, import_paths, own_import_paths, .. } = proposal;
    let launchers = match launches {
        0 => format!("No launcher starts any of the {}.", count(scripts, "script")),
        1 => format!("Launchers start 1 of {}.", count(scripts, "script")),
        _ => format!("Launchers start {launched_scripts} of {}, in {launches} launches.", count(scripts, "script")),
    };
    let macro_folders = count(import_paths.len() + own_import_paths.len(), "macro folder");
    let mut lines =
        vec![launchers, format!("The scripts also need {} and {macro_folders}.", count(class_path.len(), "jar"))];
    if class_path.is_empty() && import_paths.is_empty() && own_import_paths.is_empty() {
        lines.pop();
    }
    let heading = "These files submit the same jobs with other values. To use one, add it to `launchers`:";
    lines.extend(listed(heading, &proposal.unused_properties, ""));
    lines
}

fn still_unseen(proposal: &Proposal, root: &Path, scripts: &[FoundScript]) -> Vec<String> {
    let mut gaps = Vec::new();
    for finding in &proposal.findings {
        let (file, at) = (finding.file(finding.diagnostic.at.file), finding.diagnostic.at.range.start());
        let line = LineIndex::new(&file.text).line(at) + 1;
        gaps.push(format!("{}:{line}: {}", render::path(&file.path), finding.diagnostic.message));
    }
    let mut lines =
        listed("Could not follow these parts of the launchers:", &gaps, "; `snout check --hints` lists all");
    let options = Options { working_folder: Some(root.to_owned()), ..Options::default() };
    lines.push(String::new());
    match render::unseen_summary(&check(&Workspace::new(options), scripts, &Buffers::default())) {
        Some(summary) => lines.push(summary),
        None => lines.push("Nothing in the scripts is unseen.".to_owned()),
    }
    lines
}

fn listed(heading: &str, items: &[String], after_count: &str) -> Vec<String> {
    if items.is_empty() {
        return Vec::new();
    }
    let mut lines = vec![String::new(), heading.to_owned()];
    lines.extend(items.iter().take(MOST_LISTED).map(|item| format!("  {item}")));
    if items.len() > MOST_LISTED {
        lines.push(format!("  and {} more{after_count}", items.len() - MOST_LISTED));
    }
    lines
}
