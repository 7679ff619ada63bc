//! snout under the name `pig`, with the command line and exit statuses of Pig's launcher.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use clap::{Args, Command, FromArgMatches};
use snout_project::Finding;
use snout_run::Work;
use snout_syntax::Code;

use super::flags::Arguments;
use super::launcher::require_no_hand_over;
use crate::arguments::ReleaseFlag;
use crate::commands::shell;
use crate::exit::{Outcome, Status, Stop};
use crate::render;

// These are the codes in Pig's PigRunner.ReturnCode.
const JOBS_FAILED: Status = Status(2);
const SOME_JOBS_FAILED: Status = Status(3);
const ILLEGAL_ARGUMENTS: Status = Status(4);
const IO_FAILED: Status = Status(5);
const REFUSED: Status = Status(6);
const UNKNOWN_FLAG: Status = Status(7);
const OTHER_FAILURE: Status = Status(8);

/// Pig's error number for an IOException.
const IO_ERROR: u16 = 2997;

pub(crate) fn is_pigs_name(program: &Path) -> bool {
    program.file_stem().is_some_and(|name| name.eq_ignore_ascii_case("pig"))
}

pub(crate) fn main(words: Vec<OsString>) -> Outcome {
    start(words).map_err(|stop| match stop {
        Stop::Message(Status::USAGE | Status::FAILED, message) => Stop::Message(IO_FAILED, message),
        Stop::Message(Status::UNSUPPORTED, message) => Stop::Message(OTHER_FAILURE, message),
        Stop::Findings(Status::FAILED, findings) => Stop::Findings(status_of_errors(&findings), findings),
        Stop::Findings(_, findings) => Stop::Findings(OTHER_FAILURE, findings),
        interrupted => interrupted,
    })
}

fn start(words: Vec<OsString>) -> Outcome {
    require_no_hand_over()?;
    let command = command();
    let Words { flags, ignored, asks_for_version } = sort_words(&command, words);
    let parsed = command.try_get_matches_from(&flags).and_then(|matches| Arguments::from_arg_matches(&matches));
    let mut arguments = match parsed {
        Ok(arguments) => arguments,
        Err(error) => {
            _ = error.print();
            return Ok(if error.use_stderr() { UNKNOWN_FLAG } else { Status::FINE });
        }
    };
    if asks_for_version {
        return version(arguments.pig.version);
    }
    if let Some(flag) = ignored.iter().find(|word| word.as_encoded_bytes().starts_with(b"-")) {
        let flag = flag.display();
        render::warning(&format!("Pig ignores the words after the script, such as `{flag}`; put flags before it"));
    }
    if arguments.mode.is_none() && !arguments.local.quiet {
        render::aside("This is snout, which runs in local mode. Pig itself would use a cluster without `-x local`.");
    }
    if arguments.launcher.check && arguments.script().is_none() {
        render::error("-check needs a script");
        return Ok(ILLEGAL_ARGUMENTS);
    }
    if arguments.script().is_some() || !arguments.execute.is_empty() {
        arguments.is_as_pig = true;
        return super::main(arguments);
    }
    if !arguments.is_ours() {
        let message = "snout's shell runs only in local mode; start your own Pig for a shell on a cluster";
        return Err(Stop::Message(Status::UNSUPPORTED, message.into()));
    }
    match shell::main(shell::Arguments { script: None, local: arguments.local, pig: arguments.pig })? {
        Status::INTERRUPTED => Ok(Status::INTERRUPTED),
        // Grunt ends with 0 whatever became of its statements.
        _ => Ok(Status::FINE),
    }
}

fn command() -> Command {
    Arguments::augment_args(Command::new("pig"))
        .about("This is snout under the name `pig`. It runs a script, the statements after -e, or else a shell.")
        .after_help("A long flag takes one dash, as in -param, or two. -version prints the release of Pig.")
        .no_binary_name(true)
        .args_override_self(true)
        .mut_group("source", |group| group.required(false))
}

#[derive(Default)]
struct Words {
    /// The command line as clap reads it.
    flags: Vec<OsString>,
    ignored: Vec<OsString>,
    asks_for_version: bool,
}

/// Reads flags as Pig's CmdLineParser does: up to the first other word, with any number of dashes. `-e` takes no value,
/// but says that the remaining words are statements.
fn sort_words(command: &Command, words: Vec<OsString>) -> Words {
    let (mut sorted, mut words) = (Words::default(), words.into_iter().peekable());
    let (mut executes, mut has_file) = (false, false);
    while let Some(word) = words.next_if(|word| is_flag(word, executes)) {
        let written = word.to_string_lossy();
        let name = written.trim_start_matches('-');
        let flag = command.get_arguments().find(|flag| is_named(flag, name));
        match (name, flag) {
            ("", _) => break,
            ("i" | "version", _) => sorted.asks_for_version = true,
            ("h" | "help", _) => sorted.flags.push("--help".into()),
            ("e" | "execute", _) => executes = true,
            (_, Some(flag)) => {
                has_file |= flag.get_long() == Some("file");
                let dashes = if name.len() == 1 { "-" } else { "--" };
                sorted.flags.push(format!("{dashes}{name}").into());
                if flag.get_action().takes_values() {
                    sorted.flags.extend(words.next());
                }
            }
            _ if name.starts_with('D') || written.starts_with("--") => sorted.flags.push(word),
            // With one dash, clap would read each letter as a flag.
            _ => sorted.flags.push(format!("--{name}").into()),
        }
    }
    if executes {
        let statements: Vec<String> = words.by_ref().map(|word| word.to_string_lossy().into_owned()).collect();
        sorted.flags.push(format!("--execute={}", statements.join(" ")).into());
    } else if !has_file && let Some(script) = words.next() {
        sorted.flags.extend(["--".into(), script]);
    }
    sorted.ignored.extend(words);
    sorted
}

/// The statements after `-e` may start with a comment.
fn is_flag(word: &OsStr, executes: bool) -> bool {
    let bytes = word.as_encoded_bytes();
    bytes.starts_with(b"-") && !(executes && bytes.contains(&b'\n'))
}

fn is_named(flag: &clap::Arg, name: &str) -> bool {
    flag.get_short().is_some_and(|letter| name.chars().eq([letter]))
        || flag.get_long() == Some(name)
        || flag.get_all_aliases().unwrap_or_default().contains(&name)
}

/// Scripts look for the release in the first line.
fn version(release: ReleaseFlag) -> Outcome {
    let (release, own) = (release.in_working_folder()?, env!("CARGO_PKG_VERSION"));
    render::lines(&[
        format!("Apache Pig version {release}.0 (snout {own})"),
        "This is snout, which follows that release. It is not Apache Pig itself.".to_owned(),
    ])?;
    Ok(Status::FINE)
}

/// Pig's status for a run that failed, given what it was doing and whether an earlier STORE had succeeded.
pub(super) fn status_of_failure(errors: &[Finding], work: Work, has_stored: bool) -> Status {
    match work {
        Work::Storing if has_stored => SOME_JOBS_FAILED,
        Work::Storing => JOBS_FAILED,
        Work::Command => IO_FAILED,
        Work::Other => status_of_errors(errors),
    }
}

fn status_of_errors(errors: &[Finding]) -> Status {
    let is_io = errors.iter().any(|error| {
        error.diagnostic.pig_error == Some(IO_ERROR) || matches!(error.diagnostic.code, Code::FailedCommand)
    });
    if is_io { IO_FAILED } else { REFUSED }
}
