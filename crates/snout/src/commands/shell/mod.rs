//! `snout shell`.

mod assistance;
mod own_commands;
mod prompt;
pub(super) mod typing;

use std::cell::RefCell;
use std::io::{self, BufRead, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use clap::Args;
use snout_analysis::SourceFile;
use snout_project::{Buffers, Context, Workspace, absolute};
use snout_run::{RunOptions, Shell, Stopped};

use self::own_commands::{HELP, OwnCommand, Saver};
use self::prompt::{Line, Prompt};
use self::typing::Typing;
use super::run::console::{self, Streams};
use super::run::{LocalFlags, cancel_on_interrupt};
use crate::arguments::{Assumptions, PigFlags, STDIN_NAME, read_script};
use crate::exit::{Outcome, Status, Stop};
use crate::render;

#[derive(Args)]
pub(crate) struct Arguments {
    /// Start with this script's aliases defined. None of its STOREs, DUMPs or commands runs
    pub(crate) script: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) local: LocalFlags,
    #[command(flatten)]
    pub(crate) pig: PigFlags,
}

pub(crate) fn main(arguments: Arguments) -> Outcome {
    let script = arguments.script.as_deref().map(read_script).transpose()?;
    let path = script.as_ref().map_or(absolute(Path::new(STDIN_NAME)), |(path, _)| path.clone());
    let workspace = Workspace::new(arguments.pig.options(Assumptions { strict: false, trust: true })?);
    let (context, buffers) = (workspace.context_for_running(&path)?, Buffers::default());
    let (options, quiet) = (arguments.local.run_options(), arguments.local.quiet);

    let progress = &options.execution.progress;
    let mut shell = console::with(progress, quiet, |console| Shell::open(&context, &buffers, &options, console))?;
    let mut status = Status::FINE;
    if let Some((path, text)) = script {
        let errors = shell.adopt(SourceFile { path: path.into(), text })?;
        render::to_stderr(&errors);
        status = Status::of(&errors);
    }
    let shell = RefCell::new(shell);
    let is_at_terminal = io::stdin().is_terminal();
    let mut dialogue =
        Dialogue { shell: &shell, options: &options, quiet, is_at_terminal, saver: Saver::default(), status };
    if is_at_terminal {
        dialogue.at_terminal(&context)?;
        return Ok(Status::FINE);
    }
    dialogue.over_pipe()?;
    Ok(dialogue.status)
}

struct Dialogue<'d, 'a> {
    shell: &'d RefCell<Shell<'a>>,
    options: &'d RunOptions,
    quiet: bool,
    is_at_terminal: bool,
    saver: Saver,
    /// The worst status of any statement.
    status: Status,
}

/// What to do after a statement.
#[derive(PartialEq)]
enum Next {
    GoOn,
    /// The statement failed. Grunt then drops the rest of the line.
    SkipLine,
    /// The user pressed Ctrl-C, and so does not want the other lines of a paste either.
    SkipAll,
    Quit,
}

impl<'d, 'a> Dialogue<'d, 'a> {
    fn at_terminal(&mut self, context: &'d Context) -> Result<(), Stop> {
        let cancel = self.options.execution.cancel.clone();
        // However often Ctrl-C is pressed, the aliases must survive.
        _ = ctrlc::set_handler(move || cancel.store(true, Ordering::Relaxed));
        let mut prompt = Prompt::new(self.shell, context)?;
        if !self.quiet {
            let (version, release) = (env!("CARGO_PKG_VERSION"), context.settings.release);
            render::aside(&format!("snout {version}, following Pig {release}. Type `help` for the commands."));
        }
        let mut typing = Typing::default();
        loop {
            let pasted = match prompt.read(&typing)? {
                Line::Text(text) => text,
                Line::Interrupted => {
                    typing.clear();
                    continue;
                }
                Line::End => return Ok(()),
            };
            for line in pasted.split('\n') {
                let next = self.take_line(&mut typing, line)?;
                if let Some(lines) = typing.take_finished_lines() {
                    prompt.remember(&lines);
                }
                match next {
                    Next::GoOn | Next::SkipLine => {}
                    Next::SkipAll => break,
                    Next::Quit => return Ok(()),
                }
            }
        }
    }

    fn over_pipe(&mut self) -> Result<(), Stop> {
        let mut typing = Typing::default();
        cancel_on_interrupt(self.options.execution.cancel.clone());
        for line in io::stdin().lock().split(b'\n') {
            let line = line.map_err(|error| Stop::usage(format!("cannot read standard input: {error}")))?;
            match self.take_line(&mut typing, &String::from_utf8_lossy(&line))? {
                Next::GoOn | Next::SkipLine => {}
                Next::SkipAll | Next::Quit => return Ok(()),
            }
        }
        if let Some(unfinished) = typing.take_unfinished() {
            self.enter(&unfinished);
        }
        Ok(())
    }

    /// Runs the statements that the line completes.
    fn take_line(&mut self, typing: &mut Typing, line: &str) -> Result<Next, Stop> {
        typing.add_line(line)?;
        while let Some(statement) = typing.take_statement() {
            let next = match OwnCommand::parse(statement.code()) {
                Some(command) => self.own_command(command),
                None => self.enter(&statement.with_comments),
            };
            if next != Next::GoOn {
                typing.drop_rest_of_line();
                return Ok(next);
            }
        }
        Ok(Next::GoOn)
    }

    fn enter(&mut self, statement: &str) -> Next {
        let execution = &self.options.execution;
        if self.is_at_terminal {
            execution.cancel.store(false, Ordering::Relaxed);
        }
        execution.progress.start(0);
        let draws_tables = self.is_at_terminal && io::stdout().is_terminal();
        let enter = |console: &mut Streams| {
            console.draws_tables = draws_tables;
            self.shell.borrow_mut().enter(statement, console)
        };
        match console::with(&execution.progress, self.quiet, enter) {
            Ok(()) | Err(Stopped::ClosedPipe) => Next::GoOn,
            Err(Stopped::Cancelled) => {
                self.report(Stopped::Cancelled.into());
                Next::SkipAll
            }
            Err(stopped) => self.report(stopped.into()),
        }
    }

    fn own_command(&mut self, command: OwnCommand<'_>) -> Next {
        let done = match command {
            OwnCommand::Quit => return Next::Quit,
            OwnCommand::Help => render::verbatim(HELP),
            OwnCommand::Clear => {
                if self.is_at_terminal {
                    _ = ::console::Term::stdout().clear_screen();
                }
                Ok(())
            }
            OwnCommand::Save(path) => self.saver.save(path, self.shell.borrow().script()),
        };
        match done {
            Ok(()) => Next::GoOn,
            Err(stop) => self.report(stop),
        }
    }

    fn report(&mut self, stop: Stop) -> Next {
        self.status = self.status.max(stop.report());
        Next::SkipLine
    }
}
