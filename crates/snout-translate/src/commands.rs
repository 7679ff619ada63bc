//! Grunt's commands.

use snout_plan::{Action, Command, FileCommand, FileVerb, Step, TextRole};

use crate::context::Context;
use crate::finding::{Refusal, Result};
use crate::python::{Py, Statement, pig};
use crate::{Blocker, settings, user_functions};

const LISTS_PARTS: &str = "Spark gives part files other names and sizes than Pig does, which a listing shows";

/// Emits the statements for a DESCRIBE, EXPLAIN, ILLUSTRATE, SET, REGISTER or command.
pub(crate) fn translate(cx: &mut Context<'_>, step: &Step) -> Result<()> {
    match &step.action {
        Action::Describe { line, .. } => {
            if settings::of_job(cx).switch("pig.pretty.print.schema", false) {
                cx.warn(None, "the translation prints this schema on one line");
            }
            cx.emit(Statement::Expression(Py::name("print").call([Py::str(line)])));
        }
        Action::Explain { .. } => leave_out(cx, "EXPLAIN"),
        Action::Illustrate(_) => leave_out(cx, "ILLUSTRATE"),
        Action::Set { key: Some(key), value: Some(value) } => settings::set(cx, step, key, value),
        Action::Set { .. } => leave_out(cx, "SET without a value"),
        Action::Command(Command::Files(command)) => file_command(cx, command),
        Action::Command(Command::Shell(line)) => {
            if line.split([' ', '\'', '"', ';', '|']).any(|word| ["ls", "find", "du", "wc"].contains(&word)) {
                cx.warn_once(None, LISTS_PARTS);
            }
            cx.emit(Statement::Expression(pig("sh", [Py::str(line)])));
        }
        Action::Command(Command::Aliases) => leave_out(cx, "`aliases`"),
        Action::Command(Command::History { .. }) => leave_out(cx, "`history`"),
        Action::Command(Command::OnCluster(keyword)) => return Err(Refusal::of(Blocker::Command(keyword.to_string()))),
        Action::Register(registration) => user_functions::register(cx, registration),
        _ => {}
    }
    Ok(())
}

/// For a command that only prints something about Pig itself.
fn leave_out(cx: &mut Context<'_>, command: &str) {
    cx.warn(None, format!("the translation leaves out {command}, so it prints less than Pig does"));
}

fn file_command(cx: &mut Context<'_>, command: &FileCommand) {
    let mut arguments = vec![Py::name("spark")];
    let helper = match &command.verb {
        FileVerb::Cat => "cat",
        FileVerb::Cd => "cd",
        FileVerb::Cp => "cp",
        FileVerb::CopyFromLocal => "copy_from_local",
        FileVerb::CopyToLocal => "copy_to_local",
        FileVerb::Ls => "ls",
        FileVerb::Mkdir => "mkdir",
        FileVerb::Mv => "mv",
        FileVerb::Pwd => "pwd",
        FileVerb::Rm => "rm",
        FileVerb::Rmf => "rmf",
        FileVerb::Fs(verb) => {
            arguments.push(Py::str(verb.as_str()));
            "fs"
        }
    };
    let shows_files = match &command.verb {
        FileVerb::Fs(verb) => ["-ls", "-lsr", "-du", "-count"].contains(&verb.as_str()),
        verb => *verb == FileVerb::Ls,
    };
    if shows_files {
        cx.warn_once(None, LISTS_PARTS);
    }
    for word in &command.words {
        arguments.push(cx.text(TextRole::Word, word));
    }
    cx.emit(Statement::Expression(pig(helper, arguments)));
}
