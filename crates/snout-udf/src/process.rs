//! A child process that snout talks to through pipes: a JVM, a Python or a streamed command.

use std::io::{self, Read};
use std::process::{ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use crate::ChildProcess;
use crate::child::POLL;
use crate::echo::{Echo, SharedEcho};

const KEPT_ERROR_BYTES: usize = 2000;

/// A child that has closed its output gets about a second to exit.
const POLLS_FOR_EXIT: usize = 50;

/// Dropping it kills the child and all that the child has started.
pub(crate) struct Process {
    child: ChildProcess,
    last_errors: Receiver<Vec<u8>>,
    pub(crate) echo: SharedEcho,
}

impl Process {
    pub(crate) fn spawn(command: &mut Command, echo: &Echo) -> io::Result<(Process, ChildStdin, ChildStdout)> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = ChildProcess::spawn(command)?;
        let Some((input, output, errors)) = child.take_pipes() else { unreachable!("all three streams are piped") };
        let echo = SharedEcho::new(echo);
        let echo_in_thread = echo.clone();
        let (sender, last_errors) = mpsc::channel();
        thread::spawn(move || sender.send(relay_errors(errors, &echo_in_thread)));
        Ok((Process { child, last_errors, echo }, input, output))
    }

    pub(crate) fn id(&self) -> u32 {
        self.child.id()
    }

    pub(crate) fn exited(&mut self) -> Option<ExitStatus> {
        self.child.exit_status()
    }

    pub(crate) fn kill(&mut self) {
        self.child.kill();
    }

    /// Describes how a child that is ending has ended, with the last of what it wrote to standard error.
    pub(crate) fn describe_ending(&mut self) -> String {
        let status = self.wait_briefly();
        self.kill();
        let ending = match status {
            Some(status) if let Some(code) = status.code() => format!("exited with status {code}"),
            Some(status) => format!("ended by {status}"),
            None => "closed its output".into(),
        };
        let errors = self.last_errors.recv_timeout(Duration::from_secs(1)).unwrap_or_default();
        let errors = String::from_utf8_lossy(&errors);
        let errors = errors.trim();
        if errors.is_empty() || matches!(self.echo.get(), Echo::Console) {
            return ending;
        }
        format!("{ending}\n{errors}")
    }

    fn wait_briefly(&mut self) -> Option<ExitStatus> {
        for _ in 0..POLLS_FOR_EXIT {
            if let Some(status) = self.exited() {
                return Some(status);
            }
            thread::sleep(POLL);
        }
        None
    }
}

impl Drop for Process {
    /// Lets the last of standard error through, which a preview is about to show.
    fn drop(&mut self) {
        self.kill();
        _ = self.last_errors.recv_timeout(Duration::from_millis(200));
    }
}

/// Reads a child's standard error to the end, so that the child never blocks, and returns the last bytes.
fn relay_errors(mut errors: impl Read, echo: &SharedEcho) -> Vec<u8> {
    let mut kept = Vec::new();
    let mut block = [0; 8192];
    while let Ok(length @ 1..) = errors.read(&mut block) {
        echo.get().print_error(&block[..length]);
        kept.extend_from_slice(&block[..length]);
        kept.drain(..kept.len().saturating_sub(KEPT_ERROR_BYTES));
    }
    kept
}
