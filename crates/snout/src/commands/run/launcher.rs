//! Hands a script to the user's own `pig`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::{env, fs, io};

use clap::ValueEnum;
use snout_analysis::ParameterSource;
use snout_project::Context;

use super::Arguments;
use crate::arguments::STDIN;
use crate::exit::{Outcome, Status, Stop};

/// Set for Pig, so that a wrapper or a copy of snout under that name does not take the job back.
const HANDED_OVER: &str = "SNOUT_HANDED_OVER";

const WHERE_PIG_IS: &str = "Put Pig's launcher on the PATH, or set PIG_HOME.";

pub(super) fn hand_over(arguments: &Arguments, context: &Context, text: &str) -> Outcome {
    let mut command = Command::new(launcher()?);
    command.env(HANDED_OVER, "1");
    // Pig reads -D only in front of its other flags, because Hadoop's GenericOptionsParser stops at the first of those.
    command.current_dir(&context.working_folder).args(properties(context));
    if let Some(mode) = arguments.mode.unwrap_or_default().to_possible_value() {
        command.args(["-x", mode.get_name()]);
    }
    command.args(arguments.launcher.words()).args(context.settings.parameters.iter().flat_map(parameter));
    // The arguments are not logged, because they hold the values of parameters.
    tracing::info!(program = ?command.get_program(), "handing the script to Pig");
    let ended = match arguments.script() {
        Some(path) if path != Path::new(STDIN) => relay(command.arg("-f").arg(&*context.script)),
        // Text that begins with a comment would be taken for a flag.
        None if context.settings.parameters.is_empty() => relay(command.arg("-e").arg(format!(" {text}"))),
        _ => return relay_through_file(command, text),
    };
    ended.map_err(|error| cannot_start(&command, &error))
}

/// Pig substitutes parameters only in a file, so the text is put in one for as long as Pig runs.
fn relay_through_file(mut command: Command, text: &str) -> Outcome {
    let cannot_save = |error| Stop::Message(Status::FAILED, format!("cannot save the script for Pig: {error}"));
    let folder = snout_storage::private_temp_dir("snout-script-").map_err(cannot_save)?;
    let script = folder.path().join("stdin.pig");
    fs::write(&script, text).map_err(cannot_save)?;
    // Ctrl-C reaches Pig too, and this process stays to delete the file.
    super::cancel_on_interrupt(Arc::default());
    wait_for(command.arg("-f").arg(script)).map_err(|error| cannot_start(&command, &error))
}

fn cannot_start(command: &Command, error: &io::Error) -> Stop {
    let program = command.get_program().display();
    let message = format!("cannot start `{program}`: {error}\n{WHERE_PIG_IS}");
    Stop::Message(Status::UNSUPPORTED, message)
}

/// The first `pig` that is not a link to snout.
fn launcher() -> Result<PathBuf, Stop> {
    let name = if cfg!(windows) { "pig.cmd" } else { "pig" };
    let candidates: Vec<PathBuf> = match env::var_os("PIG_HOME") {
        Some(home) if !home.is_empty() => vec![snout_project::absolute(Path::new(&home)).join("bin").join(name)],
        _ => which::which_all(name).into_iter().flatten().collect(),
    };
    match candidates.iter().find(|path| !is_this_program(path)) {
        Some(path) => Ok(path.clone()),
        None if candidates.is_empty() => Ok(name.into()),
        None => Err(only_snout()),
    }
}

pub(crate) fn is_this_program(path: &Path) -> bool {
    env::current_exe().and_then(|own| same_file::is_same_file(own, path)).unwrap_or(false)
}

pub(super) fn require_no_hand_over() -> Result<(), Stop> {
    if env::var_os(HANDED_OVER).is_some() { Err(only_snout()) } else { Ok(()) }
}

fn only_snout() -> Stop {
    let message = format!("this job needs Apache Pig, but `pig` is snout itself\n{WHERE_PIG_IS}");
    Stop::Message(Status::UNSUPPORTED, message)
}

/// The properties, with the import paths and class path of `snout.toml` in the form that Pig knows.
fn properties(context: &Context) -> Vec<OsString> {
    let mut properties = context.settings.properties.clone();
    // Pig reads its start-up files itself, and a command line would show their secrets to every user.
    properties.retain(|key, _| !context.start_up_keys.contains(key));
    let path_separator = if cfg!(windows) { ";" } else { ":" };
    for (key, paths, separator) in [
        ("pig.import.search.path", &context.import_paths, ","),
        ("pig.additional.jars", &context.class_path, path_separator),
    ] {
        if paths.is_empty() {
            continue;
        }
        let given = context.settings.properties.get(key).cloned().into_iter();
        let all: Vec<_> = given.chain(paths.iter().map(|path| path.display().to_string())).collect();
        properties.insert(key.to_owned(), all.join(separator));
    }
    properties.iter().map(|(key, value)| format!("-D{key}={value}").into()).collect()
}

fn parameter(source: &ParameterSource) -> [String; 2] {
    match source {
        ParameterSource::File(path) => ["-param_file".into(), path.clone()],
        ParameterSource::Flag(assignment) => ["-param".into(), assignment.clone()],
        // Quoted and escaped, a value is neither cut at a blank, nor expanded, nor run.
        ParameterSource::Value(name, value) => {
            let escaped = value.replace(r"\'", "'").replace('\'', r"\'").replace('$', r"\$");
            ["-param".into(), format!("{name}='{escaped}'")]
        }
    }
}

/// Pig takes this process's place, so its output, signals and exit status need no passing on.
#[cfg(unix)]
fn relay(command: &mut Command) -> io::Result<Status> {
    Err(std::os::unix::process::CommandExt::exec(command))
}

#[cfg(not(unix))]
fn relay(command: &mut Command) -> io::Result<Status> {
    wait_for(command)
}

fn wait_for(command: &mut Command) -> io::Result<Status> {
    match command.status()?.code().map(u8::try_from) {
        Some(Ok(code)) => Ok(Status(code)),
        _ => Ok(Status::FAILED),
    }
}
