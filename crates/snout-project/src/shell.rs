//! Runs the command of a parameter in backticks.

use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use snout_analysis::Answer;

const LONGEST_PAUSE: Duration = Duration::from_millis(20);

/// Setting `cancel` kills the command.
pub fn backtick(line: &str, folder: &Path, cancel: &AtomicBool) -> Answer {
    match output(snout_udf::backtick_line(line).current_dir(folder), cancel) {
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

fn output(command: &mut Command, cancel: &AtomicBool) -> io::Result<Output> {
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let (stdout, stderr) = (drain(child.stdout.take()), drain(child.stderr.take()));
    let mut pause = Duration::from_micros(200);
    while !(stdout.is_finished() && stderr.is_finished() && child.try_wait()?.is_some()) {
        if cancel.load(Ordering::Relaxed) {
            _ = child.kill();
            // What the command has started may still hold the pipes open.
            return Ok(Output { status: child.wait()?, stdout: vec![], stderr: vec![] });
        }
        thread::sleep(pause);
        pause = LONGEST_PAUSE.min(pause + pause / 4);
    }
    Ok(Output {
        status: child.wait()?,
        stdout: stdout.join().unwrap_or_default(),
        stderr: stderr.join().unwrap_or_default(),
    })
}

fn drain(pipe: Option<impl Read + Send + 'static>) -> JoinHandle<Vec<u8>> {
    thread::spawn(|| {
        let mut bytes = vec![];
        _ = pipe.map(|mut pipe| pipe.read_to_end(&mut bytes));
        bytes
    })
}
