//! Pig writes its long flags with one dash, as in `-param`, where clap wants two.

use std::ffi::OsString;

use clap::CommandFactory;

use crate::arguments::Arguments;

pub(crate) fn translate(words: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut words: Vec<OsString> = words.collect();
    let program = Arguments::command();
    let Some(command) = words.get(1).and_then(|name| program.find_subcommand(name)) else { return words };
    let is_long = |name: &str| {
        let mut names = command
            .get_arguments()
            .flat_map(|flag| flag.get_long().into_iter().chain(flag.get_all_aliases().unwrap_or_default()));
        name == "help" || names.any(|long| long == name)
    };
    for word in words.iter_mut().skip(2).take_while(|word| *word != "--") {
        let Some(flag) = word.to_str().and_then(|word| word.strip_prefix('-')) else { continue };
        if is_long(flag.split_once('=').map_or(flag, |(name, _)| name)) {
            *word = format!("--{flag}").into();
        }
    }
    words
}
