//! Runs the command of a parameter in backticks.

use std::path::Path;
use std::process::Stdio;

use snout_analysis::Answer;

pub(crate) fn backtick(line: &str, folder: &Path) -> Answer {
    match snout_udf::backtick_line(line).current_dir(folder).stdin(Stdio::null()).output() {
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
