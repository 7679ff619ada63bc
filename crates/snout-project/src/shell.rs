//! Runs the command of a parameter in backticks.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use snout_analysis::Answer;
use snout_udf::{ChildProcess, backtick_line};

/// Setting `cancel` kills the command.
pub fn backtick(line: &str, folder: &Path, cancel: &AtomicBool) -> Answer {
    let output = match ChildProcess::output(backtick_line(line).current_dir(folder), cancel) {
        Ok(Some(output)) => output,
        Ok(None) => return Answer::Failed("it was cancelled".into()),
        Err(error) => return Answer::Failed(format!("the shell cannot be started: {error}").into()),
    };
    if output.status.success() {
        // Pig's PreprocessorContext trims the output as Java does, which removes control characters too.
        return Answer::Output(String::from_utf8_lossy(&output.stdout).trim_matches(|char| char <= ' ').into());
    }
    match String::from_utf8_lossy(&output.stderr).trim().lines().next_back() {
        Some(complaint) => Answer::Failed(format!("{}: {complaint}", output.status).into()),
        None => Answer::Failed(output.status.to_string().into()),
    }
}
