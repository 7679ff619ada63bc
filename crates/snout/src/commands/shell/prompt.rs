//! Reads lines from a terminal, with editing and a history.

use std::cell::RefCell;
use std::fs;
use std::path::PathBuf;

use etcetera::BaseStrategy;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{Behavior, CompletionType, Config, Editor};
use snout_project::Context;
use snout_run::Shell;

use super::assistance::Assistance;
use super::typing::Typing;
use crate::exit::Stop;

const REMEMBERED_ENTRIES: usize = 1000;

pub(super) struct Prompt<'p, 'a> {
    editor: Editor<Assistance<'p, 'a>, FileHistory>,
    history_file: Option<PathBuf>,
}

pub(super) enum Line {
    /// A paste may have several lines.
    Text(String),
    Interrupted,
    End,
}

impl<'p, 'a> Prompt<'p, 'a> {
    pub(super) fn new(shell: &'p RefCell<Shell<'a>>, context: &'p Context) -> Result<Prompt<'p, 'a>, Stop> {
        let config = Config::builder().max_history_size(REMEMBERED_ENTRIES).map_err(cannot_read)?;
        // The prompt goes to the terminal, so that `snout shell > rows` saves only what Pig would print.
        let config = config.behavior(Behavior::PreferTerm).completion_type(CompletionType::List);
        let mut editor = Editor::with_config(config.build()).map_err(cannot_read)?;
        editor.set_helper(Some(Assistance { shell, context, earlier_lines: String::new() }));
        let history_file = history_file();
        if let Some(path) = &history_file {
            // There is none before the first statement.
            _ = editor.load_history(path);
        }
        Ok(Prompt { editor, history_file })
    }

    pub(super) fn read(&mut self, typing: &Typing) -> Result<Line, Stop> {
        if let Some(assistance) = self.editor.helper_mut() {
            assistance.earlier_lines = typing.unfinished().unwrap_or_default().to_owned();
        }
        match self.editor.readline(if typing.unfinished().is_some() { ">> " } else { "grunt> " }) {
            Ok(text) => Ok(Line::Text(text)),
            Err(ReadlineError::Interrupted) => Ok(Line::Interrupted),
            Err(ReadlineError::Eof) => Ok(Line::End),
            Err(error) => Err(cannot_read(error)),
        }
    }

    /// The shell still works where its history cannot be saved. The library lets only the owner read the file.
    pub(super) fn remember(&mut self, lines: &str) {
        if self.editor.add_history_entry(lines).is_ok_and(|is_new| is_new)
            && let Some(path) = &self.history_file
        {
            _ = self.editor.append_history(path);
        }
    }
}

fn history_file() -> Option<PathBuf> {
    let folders = etcetera::choose_base_strategy().ok()?;
    let folder = folders.state_dir().unwrap_or_else(|| folders.data_dir()).join("snout");
    fs::create_dir_all(&folder).ok()?;
    Some(folder.join("history"))
}

fn cannot_read(error: ReadlineError) -> Stop {
    Stop::usage(format!("cannot read from the terminal: {error}"))
}
