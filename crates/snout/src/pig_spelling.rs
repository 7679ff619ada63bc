//! Pig writes its long flags with one dash, as in `-param`, where clap wants two.

use std::ffi::OsString;

use clap::{Command, CommandFactory};

use crate::arguments::Arguments;

pub(crate) fn translate(words: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut words: Vec<OsString> = words.collect();
    let program = Arguments::command();
    let Some(command) = words.get(1).and_then(|name| program.find_subcommand(name)) else { return words };
    for word in words.iter_mut().skip(2) {
        if word == "--" {
            break;
        }
        let Some(flag) = word.to_str().unwrap_or_default().strip_prefix('-') else { continue };
        let (name, _) = flag.split_once('=').unwrap_or((flag, ""));
        if is_long_flag(command, name) {
            *word = format!("--{flag}").into();
        }
    }
    words
}

fn is_long_flag(command: &Command, name: &str) -> bool {
    for flag in command.get_arguments() {
        if flag.get_long() == Some(name) || flag.get_all_aliases().unwrap_or_default().contains(&name) {
            return true;
        }
    }
    name == "help"
}
