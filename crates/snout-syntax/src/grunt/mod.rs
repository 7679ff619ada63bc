//! Grunt's own words and commands, which never reach the Pig Latin parser.

mod command;
mod words;

pub(crate) use command::command;
pub(crate) use words::{Lexer, Word, WordKind};

use crate::scan::is_any;

/// The names of Grunt's commands.
#[rustfmt::skip]
pub const COMMANDS: &[&str] = &[
    "DUMP", "DESCRIBE", "REGISTER", "SET", "EXPLAIN", "ILLUSTRATE", "aliases", "cat", "cd", "clear", "copyFromLocal",
    "copyToLocal", "cp", "exec", "fs", "help", "history", "kill", "ls", "mkdir", "mv", "pwd", "quit", "rm", "rmf",
    "run", "sh", "sql",
];

/// The keywords with which Grunt lets a Pig Latin statement start.
pub(crate) const KEYWORD_STARTS: &[&str] = &["STORE", "SPLIT", "DEFINE", "IMPORT", "ASSERT"];

/// The commands that take an alias.
pub(crate) const INSPECTIONS: &[&str] = &["DUMP", "DESCRIBE", "EXPLAIN", "ILLUSTRATE"];

pub(crate) fn is_command(word: &str) -> bool {
    is_any(word, COMMANDS) || is_any(word, &["\\d", "\\de", "\\e", "\\i", "\\q", "scriptDone"])
}
