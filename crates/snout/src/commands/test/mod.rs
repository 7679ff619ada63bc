//! `snout test`.

mod choosing;
mod recording;
mod watch;

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::num::NonZero;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use choosing::Choice;
use clap::Args;
use snout_fixture::{self as fixture, Case, Coverage, FixtureFile, RunOptions};
use snout_project::{Options, Workspace, WriteError, write_file};

use super::run::cancel_on_interrupt;
use crate::arguments::ReleaseFlag;
use crate::exit::{Outcome, Status, Stop, written};
use crate::render::tests::{Listing, Tested};
use crate::render::{self, tests};

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    choice: Choice,
    /// Print the names of the tests, and run none
    #[arg(long, conflicts_with_all = ["update", "watch", "coverage", "lcov", "junit"])]
    list: bool,
    /// Record what the scripts give as what the tests expect
    #[arg(short, long, conflicts_with = "watch")]
    update: bool,
    /// Run again whenever a file that the tests read changes
    #[arg(short, long)]
    watch: bool,
    /// Stop at the first test that does not pass
    #[arg(short = 'x', long)]
    fail_fast: bool,
    /// How many tests run at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// The time limit of a test whose fixture sets none [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Do not list the tests that pass
    #[arg(short, long)]
    quiet: bool,
    /// Show the statements, and the sides of each FILTER, SPLIT and conditional, that no row reached
    #[arg(long)]
    coverage: bool,
    /// Write the coverage to a file in LCOV's format
    #[arg(long, value_name = "FILE")]
    lcov: Option<PathBuf>,
    /// Write the results to a file as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    version: ReleaseFlag,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    match text.parse() {
        Ok(seconds) if seconds > 0.0 && seconds <= 86_400.0 => Ok(Duration::from_secs_f64(seconds)),
        _ => Err("it must be a number of seconds above 0, up to a day"),
    }
}

pub(crate) fn main(arguments: Arguments) -> Outcome {
    let cancel = Arc::<AtomicBool>::default();
    cancel_on_interrupt(cancel.clone());
    if arguments.watch { watch::watch(&arguments, &cancel) } else { once(&arguments, &cancel, &mut BTreeSet::new()) }
}

/// Running tests implies trust, as running a script does.
fn workspace(arguments: &Arguments) -> Workspace {
    Workspace::new(Options {
        release: arguments.version.release,
        trust: true,
        open_folders: std::env::current_dir().into_iter().collect(),
        ..Options::default()
    })
}

/// Adds the files on which the tests depend to `reads`.
fn once(arguments: &Arguments, cancel: &Arc<AtomicBool>, reads: &mut BTreeSet<PathBuf>) -> Outcome {
    let (workspace, started) = (workspace(arguments), Instant::now());
    let mut options = RunOptions {
        jobs: arguments.jobs,
        timeout: arguments.timeout,
        cancel: cancel.clone(),
        ..RunOptions::default()
    };
    let mut recorded = Status::FINE;
    if arguments.update {
        recorded = recording::record(&workspace, &arguments.choice, &RunOptions { update: true, ..options.clone() })?;
    }
    let files = arguments.choice.files(&workspace)?;
    let cases = arguments.choice.cases(&files)?;
    if arguments.list {
        return list(&files, &cases);
    }

    options.coverage = arguments.coverage || arguments.lcov.is_some();
    let (mut listing, mut printed, mut coverage) = (Listing::new(arguments.quiet), Ok(()), Coverage::default());
    let tested = run(&workspace, &cases, &options, |case, outcome| {
        reads.append(&mut outcome.reads);
        coverage.merge(std::mem::take(&mut outcome.coverage));
        if printed.is_ok() {
            printed = listing.add(case, outcome, &mut render::stdout());
        }
        !arguments.fail_fast || outcome.status == fixture::Status::Passed
    })?;
    if printed.is_ok() {
        printed = print_results(&tested, arguments.coverage.then_some(&coverage), cases.len(), started.elapsed());
    }
    written(printed)?;
    if let Some(path) = &arguments.junit {
        save(path, |out| tests::junit(&tested, out))?;
    }
    if let Some(path) = &arguments.lcov {
        save(path, |out| tests::lcov(&coverage, out))?;
    }
    Ok(status(&tested).max(recorded))
}

fn list(files: &[Chosen], cases: &[Case<'_>]) -> Outcome {
    written(tests::names(cases, &mut render::stdout()))?;
    let mut findings = Vec::new();
    for (file, _) in files {
        for mistake in &file.fixture.mistakes {
            findings.push(file.finding(mistake));
        }
    }
    if findings.is_empty() { Ok(Status::FINE) } else { Err(Stop::Findings(Status::FAILED, findings)) }
}

fn print_results(tested: &[Tested<'_>], coverage: Option<&Coverage>, chosen: usize, time: Duration) -> io::Result<()> {
    let mut out = io::BufWriter::new(render::stdout());
    tests::failures(tested, &mut out)?;
    if let Some(coverage) = coverage {
        tests::coverage(coverage, &mut out)?;
    }
    tests::summary(tested, chosen, time, &mut out)?;
    out.flush()
}

/// Runs tests for as long as `goes_on` says so.
fn run<'a>(
    workspace: &Workspace,
    cases: &[Case<'a>],
    options: &RunOptions,
    mut goes_on: impl FnMut(Case<'a>, &mut fixture::Outcome) -> bool,
) -> Result<Vec<Tested<'a>>, Stop> {
    let mut tested = vec![];
    let ran = fixture::run(workspace, cases, options, |case, mut outcome| {
        let goes_on = goes_on(case, &mut outcome);
        tested.push((case, outcome));
        if goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    ran.map_err(|error| Stop::usage(format!("cannot start a thread: {error}")))?;
    if options.cancel.load(Ordering::Relaxed) {
        return Err(Stop::Message(Status::INTERRUPTED, "interrupted".into()));
    }
    Ok(tested)
}

/// A broken configuration outranks a failure, and a failure outranks a test that snout cannot run.
fn status(tested: &[Tested<'_>]) -> Status {
    let mut status = Status::FINE;
    for (_, outcome) in tested {
        match outcome.status {
            fixture::Status::Misconfigured => return Status::USAGE,
            fixture::Status::Failed | fixture::Status::Invalid => status = Status::FAILED,
            fixture::Status::Unsupported | fixture::Status::NeedsTrust if status == Status::FINE => {
                status = Status::UNSUPPORTED
            }
            _ => {}
        }
    }
    status
}

fn save(path: &Path, write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> Result<(), Stop> {
    write_report(path, write).map_err(|error| Stop::usage(format!("`{}` {error}", render::path(path))))
}

fn write_report(path: &Path, write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> Result<(), WriteError> {
    if let Some(folder) = path.parent() {
        std::fs::create_dir_all(folder)?;
    }
    let mut bytes = vec![];
    write(&mut bytes)?;
    write_file(path, &bytes)
}

/// A fixture, and the names of the tests in it that its paths ask for. Without any, they ask for all.
type Chosen = (FixtureFile, Vec<String>);
