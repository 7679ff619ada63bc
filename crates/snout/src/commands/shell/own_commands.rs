//! The commands that concern the shell itself, and so never reach the analysis.

use std::path::{Path, PathBuf};

use snout_project::{absolute, write_file};

use crate::exit::{Status, Stop};
use crate::render;

pub(super) const HELP: &str = "\
A Pig Latin statement ends with a semicolon, and may take several lines. Tab completes names and paths.

  DUMP alias             Show a relation's rows. `SET snout.dump.table false` prints all of them, as Pig does
  DESCRIBE alias         Show its schema
  ILLUSTRATE alias       Show a few rows at each step that leads to it
  EXPLAIN alias          Show how it is computed
  aliases                List the relations
  history                List the statements so far
  save FILE              Write the statements that worked to a script
  run FILE               Run a script here, so that it shares the shell's aliases
  exec FILE              Run a script with aliases of its own
  %declare NAME VALUE    Set a parameter
  ls, cat, cd, pwd, cp, mv, mkdir, rm, rmf, fs, sh
                         Work with files, or run a command
  quit                   Leave the shell. Ctrl-C only stops the running statement
";

pub(super) enum OwnCommand<'a> {
    Help,
    Clear,
    Quit,
    Save(&'a str),
}

impl<'a> OwnCommand<'a> {
    pub(super) fn parse(statement: &'a str) -> Option<OwnCommand<'a>> {
        let statement = statement.trim_end_matches([';', ' ', '\t']);
        let (word, rest) = statement.split_once([' ', '\t']).unwrap_or((statement, ""));
        match (word.to_ascii_lowercase().as_str(), rest.trim()) {
            ("help", "") => Some(OwnCommand::Help),
            ("clear", "") => Some(OwnCommand::Clear),
            ("quit" | "\\q" | "exit", "") => Some(OwnCommand::Quit),
            // `save` is not reserved, so it may also be an alias.
            ("save", path) if !path.starts_with(['=', ',']) => Some(OwnCommand::Save(path.trim_matches('\''))),
            _ => None,
        }
    }
}

#[derive(Default)]
pub(super) struct Saver {
    /// The files that this shell has written, with what it wrote.
    saved: Vec<(PathBuf, String)>,
}

impl Saver {
    /// Replaces only a file that still holds what this shell saved there.
    pub(super) fn save(&mut self, written: &str, script: &str) -> Result<(), Stop> {
        if written.is_empty() {
            return Err(Stop::usage("`save` needs the name of a file, as in `save report.pig`"));
        }
        let path = absolute(Path::new(written));
        let failed = |cause: String| Stop::Message(Status::FAILED, format!("`{written}` {cause}"));
        if path.symlink_metadata().is_ok() {
            let contents = std::fs::read_to_string(&path).unwrap_or_default();
            if !self.saved.contains(&(path.clone(), contents)) {
                return Err(failed("already exists; choose another name, or remove it with `rm`".into()));
            }
        }
        write_file(&path, script.as_bytes()).map_err(|error| failed(error.to_string()))?;
        self.saved.push((path, script.to_owned()));
        render::aside(&format!("Saved {} in {written}.", render::count(script.lines().count(), "line")));
        Ok(())
    }
}
