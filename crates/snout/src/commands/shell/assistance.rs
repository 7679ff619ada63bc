//! Completion and colours at the prompt. The language server's own functions decide what fits.

use std::borrow::Cow;
use std::cell::RefCell;
use std::fmt::Write;

use anstream::ColorChoice;
use clap::builder::styling::{AnsiColor, Style};
use rustyline::completion::Completer;
use rustyline::highlight::{CmdKind, Highlighter};
use snout_ide::{TypedPath, complete, typed_path};
use snout_project::Context;
use snout_run::Shell;
use snout_syntax::{COMMANDS, TextSize, TokenKind, tokenize};

pub(super) struct Assistance<'p, 'a> {
    pub(super) shell: &'p RefCell<Shell<'a>>,
    pub(super) context: &'p Context,
    /// The lines of the unfinished statement that come before the one being edited.
    pub(super) earlier_lines: String,
}

impl rustyline::Helper for Assistance<'_, '_> {}

impl rustyline::validate::Validator for Assistance<'_, '_> {}

impl rustyline::hint::Hinter for Assistance<'_, '_> {
    type Hint = String;
}

impl Completer for Assistance<'_, '_> {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        position: usize,
        _: &rustyline::Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        // Pasted lines are often indented with tabs.
        if line[..position].trim().is_empty() {
            return Ok((position, vec!["    ".into()]));
        }
        let text = format!("{}{}", self.earlier_lines, &line[..position]);
        let (mut shell, end) = (self.shell.borrow_mut(), TextSize::of(&text));
        let analysis = shell.analyse(&text);
        let (range, mut names) = match typed_path(analysis, end) {
            Some(path) => (path.range, self.entries(&path)),
            None => {
                let completions = complete(analysis, end);
                let names = completions.items.into_iter().map(|item| item.insert.unwrap_or(item.label));
                (completions.range, names.collect())
            }
        };
        let typed = &text[range];
        if names.iter().any(|name| name.starts_with(typed)) {
            names.retain(|name| name.starts_with(typed));
        } else {
            names.retain(|name| name.to_lowercase().starts_with(&typed.to_lowercase()));
        }
        Ok((position.saturating_sub(typed.len()), names))
    }
}

impl Assistance<'_, '_> {
    fn entries(&self, typed: &TypedPath) -> Vec<String> {
        let mut names = Vec::new();
        for path in self.context.locate(&typed.pattern(), typed.moved_to.as_deref()).unwrap_or_default() {
            let is_folder = path.is_dir();
            if let Some(name) = typed.offered_name(&path, is_folder) {
                names.push(if is_folder { format!("{name}/") } else { name.to_owned() });
            }
        }
        names
    }
}

impl Highlighter for Assistance<'_, '_> {
    fn highlight<'l>(&self, line: &'l str, _position: usize) -> Cow<'l, str> {
        if anstream::AutoStream::choice(&std::io::stderr()) == ColorChoice::Never {
            return line.into();
        }
        // A string or comment may have begun in an earlier line.
        let (text, mut copied) = (format!("{}{line}", self.earlier_lines), self.earlier_lines.len());
        let mut coloured = String::new();
        for (index, token) in tokenize(&text).enumerate() {
            let (start, end) = (usize::from(token.range.start()).max(copied), usize::from(token.range.end()));
            if end <= copied {
                continue;
            }
            let word = &text[start..end];
            let is_command = index == 0 && COMMANDS.iter().any(|command| command.eq_ignore_ascii_case(word));
            let style = style_of(if is_command { TokenKind::Keyword } else { token.kind });
            _ = write!(coloured, "{}{style}{word}{style:#}", &text[copied..start]);
            copied = end;
        }
        (coloured + &text[copied..]).into()
    }

    fn highlight_char(&self, _line: &str, _position: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor
    }
}

fn style_of(kind: TokenKind) -> Style {
    match kind {
        TokenKind::Keyword => AnsiColor::Blue.on_default().bold(),
        TokenKind::String | TokenKind::DoubleQuoted | TokenKind::Command | TokenKind::Unclosed => {
            AnsiColor::Green.on_default()
        }
        TokenKind::Number | TokenKind::Position => AnsiColor::Cyan.on_default(),
        TokenKind::Parameter => AnsiColor::Magenta.on_default(),
        TokenKind::Comment => Style::new().dimmed(),
        TokenKind::Name | TokenKind::Symbol | TokenKind::Unknown => Style::new(),
    }
}
