//! The results of tests, for people. Off a terminal they hold no times, so that two runs print the same.

mod coverage;
mod junit;

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use annotate_snippets::renderer::{AnsiColor, Style};
pub(crate) use coverage::{coverage, lcov};
pub(crate) use junit::junit;
use rustc_hash::{FxHashMap, FxHashSet};
use snout_fixture::{Case, Outcome, Status};

use super::{Terminal, concise, count, path, visible};

const GOOD: Style = AnsiColor::Green.on_default();
const BAD: Style = AnsiColor::Red.on_default();
const MARKED: Style = AnsiColor::Yellow.on_default().bold();
const STRONG: Style = Style::new().bold();

pub(crate) type Tested<'a> = (Case<'a>, Outcome);

/// How many tests ended in each way.
#[derive(Default)]
struct Totals {
    passed: usize,
    failures: usize,
    errors: usize,
}

impl Totals {
    fn of(tested: &[Tested<'_>]) -> Totals {
        let mut totals = Totals::default();
        for (_, outcome) in tested {
            match outcome.status {
                Status::Passed => totals.passed += 1,
                Status::Failed => totals.failures += 1,
                _ => totals.errors += 1,
            }
        }
        totals
    }
}

fn full_name(case: Case<'_>) -> String {
    visible(&format!("{}::{}", path(&case.file.source.path), case.test.name.value)).into_owned()
}

fn verdict(status: Status) -> (&'static str, Style) {
    match status {
        Status::Passed => ("pass", GOOD),
        Status::Failed => ("FAIL", BAD.bold()),
        _ => ("ERROR", BAD.bold()),
    }
}

pub(crate) fn names(cases: &[Case<'_>], out: &mut impl Write) -> io::Result<()> {
    for case in cases {
        if case.file.fixture.mistakes.is_empty() {
            writeln!(out, "{}", full_name(*case))?;
        }
    }
    Ok(())
}

/// A line for each test as it ends, under the name of its fixture.
pub(crate) struct Listing {
    is_quiet: bool,
    file: Option<Arc<Path>>,
}

impl Listing {
    pub(crate) fn new(is_quiet: bool) -> Listing {
        Listing { is_quiet, file: None }
    }

    pub(crate) fn add(&mut self, case: Case<'_>, outcome: &Outcome, out: &mut impl Write) -> io::Result<()> {
        if self.is_quiet {
            return Ok(());
        }
        let file = &case.file.source.path;
        if self.file.replace(file.clone()).as_ref() != Some(file) {
            writeln!(out, "{STRONG}{}{STRONG:#}", visible(&path(file)))?;
        }
        let (word, style) = verdict(outcome.status);
        writeln!(out, "  {style}{word:5}{style:#} {}", visible(&case.test.name.value))
    }
}

pub(crate) fn failures(tested: &[Tested<'_>], out: &mut impl Write) -> io::Result<()> {
    let (mut terminal, mut told) = (Terminal::for_stdout(), FxHashMap::default());
    writeln!(out)?;
    for (case, outcome) in tested {
        if outcome.status == Status::Passed {
            continue;
        }
        let (word, style) = verdict(outcome.status);
        writeln!(out, "{style}{word}{style:#} {STRONG}{}{STRONG:#}", full_name(*case))?;
        for failure in &outcome.failures {
            // A mistake in the script fails each of its tests.
            let (said, file) = (&failure.finding.diagnostic, failure.finding.file(failure.finding.diagnostic.at.file));
            if let Some(first) = told.get(&(&file.path, said)) {
                writeln!(out, "as in {}: {}\n", full_name(*first), visible(&said.message))?;
                continue;
            }
            told.insert((&file.path, said), *case);
            terminal.findings(std::slice::from_ref(&failure.finding), out)?;
            if let Some(diff) = &failure.diff {
                for line in diff.table.lines() {
                    table_line(line, out)?;
                }
                writeln!(out)?;
            }
        }
        if !outcome.warnings.is_empty() {
            concise(&outcome.warnings, out)?;
            writeln!(out)?;
        }
    }
    skipped_commands(tested, out)
}

/// Each command is named once, however many tests have skipped it.
fn skipped_commands(tested: &[Tested<'_>], out: &mut impl Write) -> io::Result<()> {
    let (mut seen, mut skipped) = (FxHashSet::default(), vec![]);
    for finding in tested.iter().flat_map(|(_, outcome)| &outcome.skipped_commands) {
        let at = finding.diagnostic.at;
        if seen.insert((&finding.file(at.file).path, at.range)) {
            skipped.push(finding.clone());
        }
    }
    if !skipped.is_empty() {
        concise(&skipped, out)?;
        writeln!(out)?;
    }
    Ok(())
}

fn table_line(line: &str, out: &mut impl Write) -> io::Result<()> {
    let style = match line.chars().next() {
        Some('-') => BAD,
        Some('+') => GOOD,
        _ if line.trim_start().starts_with('^') => MARKED,
        _ => Style::new(),
    };
    writeln!(out, "  {style}{}{style:#}", visible(line))
}

pub(crate) fn summary(tested: &[Tested<'_>], chosen: usize, time: Duration, out: &mut impl Write) -> io::Result<()> {
    let Totals { passed, failures, errors } = Totals::of(tested);
    let mut parts = vec![format!("{passed} passed")];
    if failures > 0 {
        parts.push(format!("{failures} failed"));
    }
    if errors > 0 {
        parts.push(count(errors, "error"));
    }
    if tested.len() < chosen {
        parts.push(format!("{} not run", chosen - tested.len()));
    }
    let time = if io::stdout().is_terminal() { format!(" in {:.2} s", time.as_secs_f64()) } else { String::new() };
    let style = if passed == chosen { GOOD } else { BAD }.bold();
    writeln!(out, "{style}Ran {}{time}: {}.{style:#}", count(tested.len(), "test"), parts.join(", "))?;
    if tested.iter().flat_map(|(_, outcome)| &outcome.failures).any(|failure| failure.diff.is_some()) {
        writeln!(out, "If the scripts are right, `snout test --update` records what they gave.")?;
    }
    Ok(())
}
