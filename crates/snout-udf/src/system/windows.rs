//! Command lines, families of processes and links on Windows. `unix.rs` has the same names.

use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::{fs, io};

use win32job::{ExtendedLimitInfo, Job};

pub use self::shell_line as backtick_line;
use crate::FileStamp;

/// Links to folders are costly here, so a mirror has nothing above the working folder.
pub(crate) const MIRRORED_LEVELS: usize = 1;

/// `cmd` does not know the `\"` of other programs' arguments. With `/S` it takes off the outer quotes and no others.
pub fn shell_line(line: &str) -> Command {
    let mut shell = Command::new("cmd");
    shell.raw_arg(format!("/D /S /C \"{line}\""));
    shell
}

/// Dropping it kills a child and all that the child has started, and so does the end of snout, however it comes.
pub(crate) struct Family {
    _job: Job,
}

impl Family {
    pub(crate) fn spawn(command: &mut Command) -> io::Result<(Family, Child)> {
        let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
        let child = command.spawn()?;
        // A child that has already ended cannot join, and need not.
        _ = job.assign_process(child.as_raw_handle().addr().cast_signed());
        Ok((Family { _job: job }, child))
    }
}

/// Kills one process, but not its children, if snout ends while this value exists. Drop it only after the process ends.
pub(crate) struct Leash {
    _job: Job,
}

impl Leash {
    pub(crate) fn attach(child: &Child) -> io::Result<Leash> {
        let job = Job::create_with_limit_info(
            ExtendedLimitInfo::new().limit_kill_on_job_close().limit_silent_breakaway_ok(),
        )?;
        // A child that has already ended cannot join, and need not.
        _ = job.assign_process(child.as_raw_handle().addr().cast_signed());
        Ok(Leash { _job: job })
    }
}

/// Symbolic links need a privilege here, so a folder is made again around hard links or copies of its files.
pub(crate) fn link(file: &Path, at: &Path) -> io::Result<()> {
    if !file.is_dir() {
        return fs::hard_link(file, at).or_else(|_| fs::copy(file, at).map(drop));
    }
    fs::create_dir(at)?;
    fs::read_dir(file)?.flatten().try_for_each(|entry| link(&entry.path(), &at.join(entry.file_name())))
}

/// Whether what is at `at` is still what [`link`] made of `file`. Hard links and copies keep their time of change.
pub(crate) fn is_link(at: &Path, file: &Path) -> bool {
    at.is_file() && FileStamp::of(at) == FileStamp::of(file)
}

pub(crate) fn lacks_execute_bit(_file: &Path) -> bool {
    false
}

pub(crate) fn copy_as_executable(file: &Path, at: &Path) -> io::Result<()> {
    fs::copy(file, at).map(drop)
}
