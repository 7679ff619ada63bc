//! Child processes that cannot outlive snout.

use std::io::{self, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use crate::system::Family;

/// How often a thread that waits for a child looks whether it has been cancelled.
pub(crate) const POLL: Duration = Duration::from_millis(20);
const KEPT_ERROR_BYTES: usize = 2000;

/// Dropping it kills the child and all that the child has started.
pub(crate) struct Process {
    child: Child,
    /// It is gone once the child is killed.
    family: Option<Family>,
    last_errors: Receiver<Vec<u8>>,
    /// Whether what the child prints is passed on.
    pub(crate) echo: Arc<AtomicBool>,
}

impl Process {
    pub(crate) fn spawn(command: &mut Command, echo: bool) -> io::Result<(Process, ChildStdin, ChildStdout)> {
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (family, mut child) = Family::spawn(piped)?;
        let (Some(input), Some(output), Some(errors)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three streams are piped")
        };
        let (echo, (keep, last_errors)) = (Arc::new(AtomicBool::new(echo)), mpsc::channel());
        let echoing = echo.clone();
        thread::spawn(move || keep.send(relay_errors(errors, &echoing)));
        Ok((Process { child, family: Some(family), last_errors, echo }, input, output))
    }

    pub(crate) fn exited(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().ok().flatten()
    }

    pub(crate) fn kill(&mut self) {
        self.family = None;
        _ = self.child.kill();
        _ = self.child.wait();
    }

    /// Tells how a child that is ending has ended, with the last of what it wrote to standard error.
    pub(crate) fn obituary(&mut self) -> String {
        let status = (0..50).find_map(|_| self.exited().or_else(|| (thread::sleep(POLL), None).1));
        self.kill();
        let ending = match status {
            Some(status) => {
                status.code().map_or(format!("ended by {status}"), |code| format!("exited with status {code}"))
            }
            None => "closed its output".into(),
        };
        let errors = self.last_errors.recv_timeout(Duration::from_secs(1)).unwrap_or_default();
        match String::from_utf8_lossy(&errors).trim() {
            errors if errors.is_empty() || self.echo.load(Ordering::Relaxed) => ending,
            errors => format!("{ending}\n{errors}"),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Reads to the end, so that the child never blocks, and gives the last of it.
fn relay_errors(mut errors: impl Read, echo: &AtomicBool) -> Vec<u8> {
    let (mut kept, mut block) = (Vec::new(), [0; 8192]);
    while let Ok(length @ 1..) = errors.read(&mut block) {
        if echo.load(Ordering::Relaxed) {
            _ = io::stderr().write_all(&block[..length]);
        }
        kept.extend_from_slice(&block[..length]);
        kept.drain(..kept.len().saturating_sub(KEPT_ERROR_BYTES));
    }
    kept
}
