//! The user's commands, started as Pig starts them.

use std::path::Path;
use std::process::{Command, Stdio};

use snout_analysis::Answer;

/// A command line for the system's shell. Outside Windows, Pig uses `sh` for some things and `bash` for others.
pub(crate) fn command(shell: &str, line: &str, folder: &Path) -> Command {
    let (program, flag) = if cfg!(windows) { ("cmd", "/C") } else { (shell, "-c") };
    let mut command = Command::new(program);
    command.args([flag, line]).current_dir(folder).stdin(Stdio::null());
    command
}

pub(crate) fn backtick(line: &str, folder: &Path) -> Answer {
    // Because of this `exec`, only the first of several commands runs, as in Pig.
    let line = if cfg!(windows) { line.to_owned() } else { format!("exec {line}") };
    match command("bash", &line, folder).output() {
        Ok(output) if output.status.success() => {
            Answer::Output(String::from_utf8_lossy(&output.stdout).trim_matches(|char| char <= ' ').into())
        }
        Ok(output) => Answer::Failed(match String::from_utf8_lossy(&output.stderr).trim().lines().next_back() {
            Some(complaint) => format!("{}: {complaint}", output.status).into(),
            None => output.status.to_string().into(),
        }),
        Err(error) => Answer::Failed(format!("the shell cannot be started: {error}").into()),
    }
}
