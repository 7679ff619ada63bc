//! Asks the `git` program. Nothing here writes to the repository.

use std::io::{BufRead, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use super::RevisionError;

fn command(folder: &Path, arguments: &[&str]) -> Command {
    let mut git = Command::new("git");
    git.args(["--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "diff.autoRefreshIndex=false"]);
    git.args(arguments).current_dir(folder).stdin(Stdio::null());
    git
}

pub(super) fn output(folder: &Path, arguments: &[&str]) -> Result<String, RevisionError> {
    let output = command(folder, arguments).output().map_err(RevisionError::NoGit)?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        return Err(RevisionError::Git(complaint.trim().trim_start_matches("fatal: ").to_owned()));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The entries of a list that was asked for with `-z`.
pub(super) fn entries(folder: &Path, arguments: &[&str]) -> Result<Vec<String>, RevisionError> {
    Ok(output(folder, arguments)?.split_terminator('\0').map(str::to_owned).collect())
}

/// Gives `take` the index and the contents of each object, in order.
pub(super) fn read_objects(
    folder: &Path,
    objects: &[&str],
    mut take: impl FnMut(usize, &mut dyn Read) -> std::io::Result<()>,
) -> Result<(), RevisionError> {
    let mut git = command(folder, &["cat-file", "--batch"]);
    let mut child = git.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().map_err(RevisionError::NoGit)?;
    let (Some(mut questions), Some(answers)) = (child.stdin.take(), child.stdout.take()) else {
        unreachable!("both are piped")
    };
    let mut answers = std::io::BufReader::new(answers);
    for (index, object) in objects.iter().enumerate() {
        writeln!(questions, "{object}")?;
        let mut header = String::new();
        answers.read_line(&mut header)?;
        let Some(size) = header.split_whitespace().nth(2).and_then(|size| size.parse().ok()) else {
            return Err(RevisionError::Git(format!("the object {object} is missing")));
        };
        take(index, &mut answers.by_ref().take(size))?;
        answers.read_line(&mut header)?;
    }
    drop(questions);
    child.wait()?;
    Ok(())
}
