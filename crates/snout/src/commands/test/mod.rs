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
use snout_project::{Options, Workspace, write_file};

use super::run::cancel_on_interrupt;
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
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| *seconds > 0.0 && *seconds <= 86_400.0);
    seconds.map(Duration::from_secs_f64).ok_or("it must be a number of seconds above 0, up to a day")
}

pub(crate) fn main(arguments: Arguments) -> Outcome {
    let cancel = Arc::<AtomicBool>::default();
    cancel_on_interrupt(cancel.clone());
    match arguments.watch {
        true => watch::watch(&arguments, &cancel),
        false => once(&arguments, &cancel, &mut BTreeSet::new()),
    }
}

/// Running tests implies trust, as running a script does.
fn workspace() -> Workspace {
    Workspace::new(Options {
        trust: true,
        open_folders: std::env::current_dir().into_iter().collect(),
        ..Options::default()
    })
}

/// Adds the files on which the tests depend to `reads`.
fn once(arguments: &Arguments, cancel: &Arc<AtomicBool>, reads: &mut BTreeSet<PathBuf>) -> Outcome {
    let (workspace, started) = (workspace(), Instant::now());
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
        let broken: Vec<_> =
            files.iter().flat_map(|(file, _)| file.fixture.mistakes.iter().map(|it| file.finding(it))).collect();
        written(tests::names(&cases, &mut render::stdout()))?;
        return if broken.is_empty() { Ok(Status::FINE) } else { Err(Stop::Findings(Status::FAILED, broken)) };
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
    let mut out = io::BufWriter::new(render::stdout());
    written(printed.and_then(|()| {
        tests::failures(&tested, &mut out)?;
        if arguments.coverage {
            tests::coverage(&coverage, &mut out)?;
        }
        tests::summary(&tested, cases.len(), started.elapsed(), &mut out)?;
        out.flush()
    }))?;
    arguments.junit.iter().try_for_each(|path| save(path, |out| tests::junit(&tested, out)))?;
    arguments.lcov.iter().try_for_each(|path| save(path, |out| tests::lcov(&coverage, out)))?;
    Ok(status(&tested).max(recorded))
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
    match options.cancel.load(Ordering::Relaxed) {
        true => Err(Stop::Message(Status::INTERRUPTED, "interrupted".into())),
        false => Ok(tested),
    }
}

/// A failure counts for more than a test that snout cannot run.
fn status(tested: &[Tested<'_>]) -> Status {
    use fixture::Status::*;
    let has = |wanted: &[fixture::Status]| tested.iter().any(|(_, outcome)| wanted.contains(&outcome.status));
    let ranked: [(&[_], _); 3] = [
        (&[Misconfigured], Status::USAGE),
        (&[Failed, Invalid], Status::FAILED),
        (&[Unsupported, NeedsTrust], Status::UNSUPPORTED),
    ];
    ranked.into_iter().find(|(kinds, _)| has(kinds)).map_or(Status::FINE, |(_, status)| status)
}

fn save(path: &Path, write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> Result<(), Stop> {
    let mut bytes = vec![];
    let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    let saved = match folder.and_then(|()| write(&mut bytes)) {
        Ok(()) => write_file(path, &bytes),
        Err(error) => Err(error.into()),
    };
    saved.map_err(|error| Stop::usage(format!("`{}` {error}", render::path(path))))
}

/// A fixture, and the names of the tests in it that its paths ask for. Without any, they ask for all.
type Chosen = (FixtureFile, Vec<String>);
