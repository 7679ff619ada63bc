//! Command lines, families of processes and links on Linux and macOS. `windows.rs` has the same names.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

/// A mirror has the working folder and the three above it, for paths that begin with `..`.
pub(crate) const MIRRORED_LEVELS: usize = 4;

/// The command of `sh`, as Pig starts it.
pub fn shell_line(line: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", line]);
    shell
}

/// A command in backticks, as Pig's PreprocessorContext starts it.
/// Because of the `exec`, only the first of several commands runs.
pub fn backtick_line(line: &str) -> Command {
    let mut shell = Command::new("bash");
    shell.args(["-c", &format!("exec {line}")]);
    shell
}

/// Dropping it kills a child and all that the child has started, and so does the end of snout, however it comes.
pub(crate) struct Family {
    /// Leads the child's process group, and kills that group when its input closes.
    watchdog: Child,
}

impl Family {
    pub(crate) fn spawn(command: &mut Command) -> io::Result<(Family, Child)> {
        let family = Family { watchdog: start_watchdog(OWN_GROUP)? };
        let child = command.process_group(family.watchdog.id().cast_signed()).spawn()?;
        Ok((family, child))
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        // Waiting closes the watchdog's input first.
        _ = self.watchdog.wait();
    }
}

/// Kills one process, but not its children, if snout ends while this value exists. Dropping it kills nothing.
pub(crate) struct Leash {
    watchdog: Child,
}

impl Leash {
    pub(crate) fn attach(child: &Child) -> io::Result<Leash> {
        Ok(Leash { watchdog: start_watchdog(child.id())? })
    }
}

impl Drop for Leash {
    fn drop(&mut self) {
        _ = self.watchdog.kill();
        _ = self.watchdog.wait();
    }
}

/// The process number by which `kill` means the caller's own process group.
const OWN_GROUP: u32 = 0;

/// Starts a shell, in a process group of its own, that kills `victim` once its input closes.
fn start_watchdog(victim: u32) -> io::Result<Child> {
    // A child that uses the terminal stops its whole group, but the watchdog must stay awake.
    Command::new("/bin/sh")
        .args(["-c", &format!("trap '' TTIN TTOU HUP; read _; kill -s KILL {victim}")])
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
}
pub(crate) fn link(file: &Path, at: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(file, at)
}

/// Whether what is at `at` is still what [`link`] made of `file`.
pub(crate) fn is_link(at: &Path, _file: &Path) -> bool {
    at.is_symlink()
}

pub(crate) fn lacks_execute_bit(file: &Path) -> bool {
    file.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.permissions().mode() & 0o111 == 0)
}

pub(crate) fn copy_as_executable(file: &Path, at: &Path) -> io::Result<()> {
    fs::copy(file, at)?;
    fs::set_permissions(at, Permissions::from_mode(0o700))
}
