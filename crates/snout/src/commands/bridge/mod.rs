//! `snout bridge`, which the package in python/ starts. It is private to that package, and no command for users.
//!
//! Each line of standard input is a request in JSON. Its answer is some events, of which the last is `done`.

mod events;
mod requests;
mod values;

use std::path::Path;
use std::sync::atomic::Ordering;

use clap::Args;
use snout_analysis::{Database, ParameterSource, analyze};
use snout_fixture::{self as fixture, FixtureFile, Query};
use snout_project::{Buffers, Finding, FoundScript, Options, Workspace, absolute, discover, load};
use snout_run::{RunOptions, Shell, Stopped};
use snout_spark::{Analysed, Modules, shared_files};
use snout_syntax::{Code, Diagnostic};

use self::events::Events;
use self::requests::{Request, Requests, Source, Task};
use super::run::LocalFlags;
use super::shell::typing::Typing;
use crate::arguments::{Assumptions, PigFlags, relation};
use crate::exit::{Outcome, Status, Stop};

#[derive(Args)]
pub(crate) struct Arguments {
    /// The text that marks an event among what the script and its functions print
    mark: String,
    #[command(flatten)]
    assumptions: Assumptions,
    #[command(flatten)]
    local: LocalFlags,
    #[command(flatten)]
    pig: PigFlags,
}

struct Bridge {
    requests: Requests,
    events: Events,
    options: RunOptions,
}

pub(crate) fn main(Arguments { mark, assumptions, local, pig }: Arguments) -> Outcome {
    let options = local.run_options();
    let requests = Requests::listen(options.execution.cancel.clone());
    let mut bridge = Bridge { requests, events: Events::new(mark), options };
    if let Err(stop) = pig.options(assumptions).and_then(|options| bridge.start(options)) {
        bridge.events.done(Err(stop));
    }
    Ok(Status::FINE)
}

impl Bridge {
    fn start(&mut self, mut options: Options) -> Result<(), Stop> {
        let Some(Request::Start { task, params }) = self.requests.next()? else {
            return Err(Stop::usage("the first request must be `start`"));
        };
        options.parameters.extend(params.into_iter().map(|(name, value)| ParameterSource::Value(name, value)));
        match task {
            Task::Check(source) => self.check(options, source),
            Task::Describe(source) => self.describe(&Workspace::new(options), &source),
            Task::Translate(source) => self.translate(&Workspace::new(options), &source),
            Task::Run(source) => self.run(&Workspace::new(options), &source),
            Task::RunGiven { source, fixture } => self.run_given(&Workspace::new(options), &source, fixture),
            Task::Shell => self.shell(&Workspace::new(options)),
        }
    }

    fn check(&mut self, mut options: Options, source: Source) -> Result<(), Stop> {
        options.open_folders.push(absolute(&source.path));
        let workspace = Workspace::new(options);
        let (scripts, mut errors) = match source.text {
            Some(_) => (vec![FoundScript { path: absolute(&source.path), walked: false }], vec![]),
            None => discover(&workspace, std::slice::from_ref(&source.path)),
        };
        let buffers = if source.text.is_some() { source.buffers()? } else { Buffers::default() };
        let mut checked = snout_project::check(&workspace, &scripts, &buffers);
        errors.append(&mut checked.errors);
        if let Some(error) = errors.into_iter().next() {
            return Err(error.into());
        }
        self.events.diagnostics(&checked.findings);
        self.events.done(Ok(()));
        Ok(())
    }

    fn describe(&mut self, workspace: &Workspace, source: &Source) -> Result<(), Stop> {
        let (path, text) = source.read()?;
        let mut db = Database::default();
        let script = load(&mut db, &workspace.context(&path)?, text, &Buffers::default());
        let analysis = analyze(&db, script);
        let errors = Finding::errors(analysis);
        if !errors.is_empty() {
            return Err(Stop::Findings(Status::FAILED, errors));
        }
        for (alias, node) in &analysis.relations {
            self.events.relation(alias, analysis.described_schema(*node).as_ref(), &[]);
        }
        self.events.done(Ok(()));
        Ok(())
    }

    fn translate(&mut self, workspace: &Workspace, source: &Source) -> Result<(), Stop> {
        let ((path, text), mut modules) = (source.read()?, Modules::default());
        let script = Analysed::new(workspace.context(&path)?, text, &Buffers::default());
        let job = script.translate(&Default::default(), &mut modules);
        let status = Status::from(job.verdict);
        if status != Status::FINE {
            return Err(Stop::Findings(status, job.findings));
        }
        self.events.diagnostics(&job.findings);
        for file in job.files.iter().chain(&shared_files(&modules)) {
            self.events.file(&file.path, &file.text);
        }
        self.events.done(Ok(()));
        Ok(())
    }

    fn run(&mut self, workspace: &Workspace, source: &Source) -> Result<(), Stop> {
        let (path, text) = source.read()?;
        let (context, buffers) = (workspace.context_for_running(&path)?, Buffers::default());
        let shell = Shell::after_run(&context, &buffers, text, &self.options, &mut self.events)?;
        self.serve_shell(shell)
    }

    fn shell(&mut self, workspace: &Workspace) -> Result<(), Stop> {
        let context = workspace.context_for_running(&absolute(Path::new("<statements>")))?;
        let buffers = Buffers::default();
        let shell = Shell::open(&context, &buffers, &self.options, &mut self.events)?;
        self.serve_shell(shell)
    }

    fn serve_shell(&mut self, mut shell: Shell<'_>) -> Result<(), Stop> {
        self.serve(|request, events| match request {
            Request::Enter { text, table } => {
                events.table = table;
                enter(&mut shell, &text, events)
            }
            Request::Fetch { alias } => {
                let node = relation(shell.current_analysis(), &alias)?;
                let relation = shell.rows(node, events)?;
                events.relation(&alias, relation.schema.as_ref(), &relation.rows);
                Ok(())
            }
            _ => Err(Stop::usage("the bridge has started already")),
        })
    }

    /// Given rows are made up, so the script runs as in a test, where nothing reaches a real output.
    fn run_given(&mut self, workspace: &Workspace, source: &Source, fixture: String) -> Result<(), Stop> {
        let buffers = source.buffers()?;
        let file = FixtureFile::new(Path::new("<given>"), fixture.into());
        let cancel = self.options.execution.cancel.clone();
        let options = fixture::RunOptions { buffers, cancel, ..Default::default() };
        let mut query = Query::new(workspace, &file, &options);
        let mut compute = |alias: Option<&str>, events: &mut Events| {
            let (relation, outcome) = query.rows(alias);
            if options.cancel.load(Ordering::Relaxed) {
                return Err(Stopped::Cancelled.into());
            }
            if alias.is_some()
                && let [failure] = &outcome.failures[..]
                && failure.finding.diagnostic.code == Code::UnknownRelation
            {
                return Err(unknown_alias(&failure.finding.diagnostic));
            }
            events.diagnostics(&outcome.skipped_commands);
            events.diagnostics(&outcome.warnings);
            if let (Some(alias), Some(relation)) = (alias, relation) {
                events.relation(alias, relation.schema.as_ref(), &relation.rows);
            }
            require_passed(outcome)
        };
        compute(None, &mut self.events)?;
        self.serve(|request, events| match request {
            Request::Fetch { alias } => compute(Some(&alias), events),
            _ => Err(Stop::usage("a run with given rows can only be asked for rows")),
        })
    }

    /// Ends the answer to `start`, and answers the later requests.
    fn serve(&mut self, mut answer: impl FnMut(Request, &mut Events) -> Result<(), Stop>) -> Result<(), Stop> {
        self.events.done(Ok(()));
        while let Some(request) = self.requests.next()? {
            if let Request::Cancel = request {
                self.events.cancelled();
            } else {
                let result = answer(request, &mut self.events);
                self.events.done(result);
            }
        }
        Ok(())
    }
}

/// Enters the statements one by one, up to the first that fails.
fn enter(shell: &mut Shell<'_>, text: &str, events: &mut Events) -> Result<(), Stop> {
    let mut typing = Typing::default();
    for line in text.split('\n') {
        typing.add_line(line)?;
        while let Some(statement) = typing.take_statement() {
            shell.enter(&statement.with_comments, events)?;
        }
    }
    if let Some(unfinished) = typing.take_unfinished() {
        shell.enter(&unfinished, events)?;
    }
    Ok(())
}

/// The alias that was asked for is written in no file, so there are no source lines to show.
fn unknown_alias(diagnostic: &Diagnostic) -> Stop {
    let mut message = diagnostic.message.clone();
    for fix in &diagnostic.fixes {
        message += &format!("; {}", fix.title);
    }
    Stop::usage(message)
}

fn require_passed(outcome: fixture::Outcome) -> Result<(), Stop> {
    let status = match outcome.status {
        fixture::Status::Passed => return Ok(()),
        fixture::Status::Failed | fixture::Status::Invalid => Status::FAILED,
        fixture::Status::Misconfigured => Status::USAGE,
        fixture::Status::Unsupported | fixture::Status::NeedsTrust => Status::UNSUPPORTED,
    };
    Err(Stop::Findings(status, outcome.failures.into_iter().map(|failure| failure.finding).collect()))
}
