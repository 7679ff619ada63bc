//! Gathers typed lines into statements.

use std::mem;

use snout_project::MAX_SOURCE_BYTES;
use snout_syntax::{Typed, first_typed};

use crate::exit::Stop;

#[derive(Default)]
pub(crate) struct Typing {
    /// The whole lines that have not been run.
    pending: String,
    is_unfinished: bool,
    /// Whether the last line can have ended a statement. A long statement is not searched again for each line.
    may_hold_statement: bool,
    /// All lines since the last time that none was pending, for the history.
    lines: String,
}

pub(crate) struct Statement {
    pub(crate) with_comments: String,
    code_start: usize,
}

impl Statement {
    pub(super) fn code(&self) -> &str {
        &self.with_comments[self.code_start..]
    }
}

impl Typing {
    pub(crate) fn add_line(&mut self, line: &str) -> Result<(), Stop> {
        let line = self.without_prompts(line.trim_start_matches('\u{feff}').trim_end_matches('\r'));
        if (self.pending.len() + line.len()) as u64 > MAX_SOURCE_BYTES {
            return Err(Stop::usage(format!("a statement is longer than the limit of {} MiB", MAX_SOURCE_BYTES >> 20)));
        }
        self.may_hold_statement = !self.is_unfinished || line.contains([';', '}', '/']);
        for text in [&mut self.pending, &mut self.lines] {
            text.push_str(line);
            text.push('\n');
        }
        Ok(())
    }

    /// Tutorials show Grunt's prompts, and their readers paste them.
    fn without_prompts<'l>(&self, mut line: &'l str) -> &'l str {
        if self.is_unfinished
            && let Some(rest) = line.strip_prefix(">>")
        {
            return rest.strip_prefix(' ').unwrap_or(rest);
        }
        while let Some(rest) = line.trim_start().strip_prefix("grunt>") {
            line = rest.trim_start();
        }
        line
    }

    pub(crate) fn take_statement(&mut self) -> Option<Statement> {
        if !self.may_hold_statement {
            return None;
        }
        let typed = first_typed(&self.pending);
        self.is_unfinished = typed == Typed::Unfinished;
        let Typed::Statement(range) = typed else { return None };
        let rest = self.pending.split_off(range.end().into());
        let text = mem::replace(&mut self.pending, rest);
        let with_comments = text.trim_start_matches(|char: char| char.is_whitespace() || char == ';').to_owned();
        Some(Statement { code_start: with_comments.len() - usize::from(range.len()), with_comments })
    }

    /// What is left at the end of the input.
    pub(crate) fn take_unfinished(&mut self) -> Option<String> {
        if self.is_unfinished { Some(mem::take(self).pending.trim().to_owned()) } else { None }
    }

    /// The earlier lines of a statement that is not finished.
    pub(super) fn unfinished(&self) -> Option<&str> {
        if self.is_unfinished { Some(&self.pending) } else { None }
    }

    pub(super) fn take_finished_lines(&mut self) -> Option<String> {
        if self.is_unfinished { None } else { Some(mem::take(&mut self.lines).trim().to_owned()) }
    }

    pub(super) fn drop_rest_of_line(&mut self) {
        self.pending.clear();
        self.is_unfinished = false;
    }

    pub(super) fn clear(&mut self) {
        *self = Typing::default();
    }
}
