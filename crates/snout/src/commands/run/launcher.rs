//! Hands a script to the user's own `pig`.

use std::env;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use clap::ValueEnum;
use snout_analysis::ParameterSource;
use snout_project::Context;

use super::Arguments;
use crate::arguments::STDIN;
use crate::exit::{Outcome, Status, Stop};

pub(super) fn hand_over(arguments: &Arguments, context: &Context, text: &str) -> Outcome {
    let program = launcher();
    let mut command = Command::new(&program);
    // Pig reads -D only in front of its other flags.
    command.current_dir(&context.working_folder).args(properties(context));
    command.args(arguments.mode.to_possible_value().iter().flat_map(|mode| ["-x", mode.get_name()]));
    command.args(arguments.launcher.words()).args(context.settings.parameters.iter().flat_map(parameter));
    match arguments.script().filter(|path| *path != Path::new(STDIN)) {
        Some(_) => command.arg("-f").arg(&*context.script),
        // Text that begins with a comment would be taken for a flag.
        None => command.arg("-e").arg(format!(" {text}")),
    };
    relay(&mut command).map_err(|error| {
        let message =
            format!("cannot start `{}`: {error}\nPut Pig's launcher on the PATH, or set PIG_HOME.", program.display());
        Stop::Message(Status::UNSUPPORTED, message)
    })
}

fn launcher() -> PathBuf {
    let name = if cfg!(windows) { "pig.cmd" } else { "pig" };
    match env::var_os("PIG_HOME").filter(|home| !home.is_empty()) {
        Some(home) => snout_project::absolute(Path::new(&home)).join("bin").join(name),
        None => name.into(),
    }
}

/// The properties, with the import paths and class path of `snout.toml` in the form that Pig knows.
fn properties(context: &Context) -> Vec<OsString> {
    let mut properties = context.settings.properties.clone();
    let path_separator = if cfg!(windows) { ";" } else { ":" };
    for (key, paths, separator) in [
        ("pig.import.search.path", &context.import_paths, ","),
        ("pig.additional.jars", &context.class_path, path_separator),
    ] {
        let given = properties.remove(key).into_iter();
        let all: Vec<_> = given.chain(paths.iter().map(|path| path.display().to_string())).collect();
        properties.extend((!all.is_empty()).then(|| (key.to_owned(), all.join(separator))));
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
    let code = command.status()?.code();
    Ok(code.and_then(|code| code.try_into().ok()).map_or(Status::FAILED, Status))
}
