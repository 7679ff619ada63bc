//! The one way in which snout runs another program: it can be cancelled, and it cannot outlive snout.

use std::io::{self, Read, Write};
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus, Output, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::Duration;

use crate::system::{Family, Leash};

/// How often a thread that waits for a child checks whether it has been cancelled.
pub(crate) const POLL: Duration = Duration::from_millis(20);

/// A child that has closed its output usually ends within microseconds, so the first pauses are short.
const FIRST_PAUSE: Duration = Duration::from_micros(200);

/// A child that prints faster than its output is written has to wait after this many blocks.
const MOST_WAITING_BLOCKS: usize = 16;

/// A running program. Dropping this value kills the program, and so does the end of snout, however it comes.
pub struct ChildProcess {
    child: Child,
    /// `None` once there is nothing left to kill.
    guard: Option<Guard>,
}

/// What dies with snout.
enum Guard {
    WholeFamily { _family: Family },
    ChildAlone { _leash: Leash },
}
/// Why [`ChildProcess::relay`] stopped before the program's end. The program has been killed.
#[derive(Debug, thiserror::Error)]
pub enum RelayError {
    #[error("cancelled")]
    Cancelled,
    /// The program's output could not be passed on.
    #[error(transparent)]
    Write(io::Error),
    /// The operating system could not tell whether the program had ended.
    #[error(transparent)]
    Wait(io::Error),
}

/// Some bytes that a child has printed.
enum Printed {
    Output(Vec<u8>),
    Errors(Vec<u8>),
}

impl ChildProcess {
    /// Starts a command whose own children are killed with it. The caller chooses its standard streams.
    ///
    /// On Unix the program has a process group of its own, so it gets no Ctrl-C and cannot read from the terminal.
    pub fn spawn(command: &mut Command) -> io::Result<ChildProcess> {
        let (family, child) = Family::spawn(command)?;
        let process = ChildProcess { child, guard: Some(Guard::WholeFamily { _family: family }) };
        process.log_start(command);
        Ok(process)
    }

    /// Starts a command that shares snout's terminal, as `sh` does in Pig. The caller chooses its standard streams.
    ///
    /// The program can ask for a password, and gets Ctrl-C. What it starts in the background is left running.
    pub fn spawn_in_foreground(command: &mut Command) -> io::Result<ChildProcess> {
        let mut process = ChildProcess { child: command.spawn()?, guard: None };
        process.guard = Some(Guard::ChildAlone { _leash: Leash::attach(&process.child)? });
        process.log_start(command);
        Ok(process)
    }

    fn log_start(&self, command: &Command) {
        // The arguments are not logged, because they may hold the values of parameters.
        tracing::debug!(program = ?command.get_program(), pid = self.id(), "started a child process");
    }
    /// Runs the command in the foreground, without input, and collects what it prints.
    /// Returns `None` if `cancel` was set first.
    pub fn output(command: &mut Command, cancel: &AtomicBool) -> io::Result<Option<Output>> {
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut stdout = Vec::new();
        let mut stderr = Vec::new();
        match ChildProcess::spawn_in_foreground(command)?.relay(&mut stdout, &mut stderr, cancel) {
            Ok(status) => Ok(Some(Output { status, stdout, stderr })),
            Err(RelayError::Cancelled) => Ok(None),
            Err(RelayError::Write(error) | RelayError::Wait(error)) => Err(error),
        }
    }

    /// Waits for the program's end, and meanwhile passes on what it prints to each stream that is piped.
    pub fn relay(
        &mut self,
        output: &mut dyn Write,
        errors: &mut dyn Write,
        cancel: &AtomicBool,
    ) -> Result<ExitStatus, RelayError> {
        let ending = match self.relay_until_closed(output, errors, cancel) {
            Ok(()) => self.wait(cancel),
            Err(error) => Err(error),
        };
        self.kill();
        ending
    }

    fn relay_until_closed(
        &mut self,
        output: &mut dyn Write,
        errors: &mut dyn Write,
        cancel: &AtomicBool,
    ) -> Result<(), RelayError> {
        let (sender, blocks) = mpsc::sync_channel(MOST_WAITING_BLOCKS);
        if let Some(pipe) = self.child.stdout.take() {
            read_in_background(pipe, Printed::Output, sender.clone());
        }
        if let Some(pipe) = self.child.stderr.take() {
            read_in_background(pipe, Printed::Errors, sender.clone());
        }
        drop(sender);
        while !cancel.load(Ordering::Relaxed) {
            match blocks.recv_timeout(POLL) {
                Ok(Printed::Output(block)) => output.write_all(&block).map_err(RelayError::Write)?,
                Ok(Printed::Errors(block)) => errors.write_all(&block).map_err(RelayError::Write)?,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
        }
        Err(RelayError::Cancelled)
    }

    fn wait(&mut self, cancel: &AtomicBool) -> Result<ExitStatus, RelayError> {
        let mut pause = FIRST_PAUSE;
        loop {
            if let Some(status) = self.child.try_wait().map_err(RelayError::Wait)? {
                return Ok(status);
            }
            if cancel.load(Ordering::Relaxed) {
                return Err(RelayError::Cancelled);
            }
            thread::sleep(pause);
            pause = POLL.min(pause + pause / 4);
        }
    }

    pub(crate) fn id(&self) -> u32 {
        self.child.id()
    }

    /// Takes the three standard streams. Returns `None` unless all of them are piped.
    pub(crate) fn take_pipes(&mut self) -> Option<(ChildStdin, ChildStdout, ChildStderr)> {
        Some((self.child.stdin.take()?, self.child.stdout.take()?, self.child.stderr.take()?))
    }

    /// Returns `None` while the program is running.
    pub(crate) fn exit_status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().ok().flatten()
    }

    /// Kills the program, and unless it runs in the foreground, all that it has started.
    pub(crate) fn kill(&mut self) {
        let status = self.exit_status();
        if let Some(guard) = self.guard.take() {
            match status {
                Some(status) => tracing::debug!(pid = self.id(), %status, "a child process has ended"),
                None => tracing::debug!(pid = self.id(), "stopping a child process"),
            }
            drop(guard);
        }
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

impl Drop for ChildProcess {
    fn drop(&mut self) {
        self.kill();
    }
}

fn read_in_background(mut pipe: impl Read + Send + 'static, label: fn(Vec<u8>) -> Printed, to: SyncSender<Printed>) {
    thread::spawn(move || {
        let mut block = [0; 8192];
        loop {
            let length = match pipe.read(&mut block) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Ok(0) | Err(_) => return,
                Ok(length) => length,
            };
            if to.send(label(block[..length].to_vec())).is_err() {
                return;
            }
        }
    });
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::shell_line;

    /// Sets the flag as soon as the child prints something.
    struct CancelOnOutput<'a>(&'a AtomicBool);

    impl Write for CancelOnOutput<'_> {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.store(true, Ordering::Relaxed);
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    #[test]
    fn output_collects_both_streams_and_the_status() {
        let mut command = shell_line("head -c 300000 /dev/zero; echo oops >&2; exit 3");
        let output = ChildProcess::output(&mut command, &AtomicBool::new(false)).unwrap().unwrap();
        assert_eq!((output.status.code(), output.stdout.len(), &output.stderr[..]), (Some(3), 300_000, &b"oops\n"[..]));
    }

    #[test]
    fn a_command_in_the_foreground_leaves_its_background_jobs_running() {
        let (mut errors, errors_of_child) = io::pipe().unwrap();
        let (input_of_child, input) = io::pipe().unwrap();
        // The background job waits for its input to close, which happens after the command has ended.
        let mut command = shell_line("exec 3<&0; (read _ <&3; echo survived >&2) &");
        let mut child =
            ChildProcess::spawn_in_foreground(command.stdin(input_of_child).stderr(errors_of_child)).unwrap();
        drop(command);
        assert!(child.relay(&mut io::sink(), &mut io::sink(), &AtomicBool::new(false)).unwrap().success());

        drop(input);
        let mut printed = String::new();
        errors.read_to_string(&mut printed).unwrap();
        assert_eq!(printed, "survived\n");
    }

    #[test]
    fn cancelling_kills_what_the_child_has_started() {
        let (mut errors, errors_of_child) = io::pipe().unwrap();
        let mut command = shell_line("(sleep 20; echo survived >&2) & echo started; wait");
        let mut child = ChildProcess::spawn(command.stdout(Stdio::piped()).stderr(errors_of_child)).unwrap();
        drop(command);

        let cancel = AtomicBool::new(false);
        let ending = child.relay(&mut CancelOnOutput(&cancel), &mut io::sink(), &cancel);
        assert!(matches!(ending, Err(RelayError::Cancelled)));

        // The pipe closes only when every process that holds it has ended.
        let mut printed = String::new();
        errors.read_to_string(&mut printed).unwrap();
        assert_eq!(printed, "");
    }
}
