//! `snout check`.

mod baseline;
mod levels;
mod output;

use std::io::BufWriter;
use std::path::{Path, PathBuf};

use clap::Args;
use snout_data::Release;
use snout_project::{Checked, Finding, Fixed, Options, check, fix};
use snout_syntax::{Fix, Severity};

use self::baseline::Baseline;
use self::levels::Levels;
use self::output::OutputFlags;
use crate::arguments::{Assumptions, PigFlags};
use crate::exit::{Outcome, Status, Stop, written};
use crate::render::{self, count};
use crate::selection::{Paths, Selection, save};

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    paths: Paths,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    fixes: Fixes,
    #[command(flatten)]
    levels: Levels,
    /// Fail on a warning too
    #[arg(long)]
    deny_warnings: bool,
    /// Also warn wherever a script would behave differently on this release of Pig
    #[arg(long, value_name = "RELEASE")]
    upgrade_to: Option<Release>,
    /// Report only the findings that this file does not list
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// List all findings in this file, in place of reporting them
    #[arg(long, value_name = "FILE", conflicts_with_all = ["baseline", "diff"])]
    write_baseline: Option<PathBuf>,
    #[command(flatten)]
    assumptions: Assumptions,
    #[command(flatten)]
    pig: PigFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Fixes")]
struct Fixes {
    /// Apply the safe fixes
    #[arg(long)]
    fix: bool,
    /// Show what --fix would change, and write nothing
    #[arg(long)]
    diff: bool,
    /// Let --fix and --diff take the fixes that are guesses or may change results
    #[arg(long)]
    unsafe_fixes: bool,
}

pub(crate) fn main(arguments: Arguments) -> Outcome {
    let Arguments {
        paths,
        output,
        fixes,
        levels,
        deny_warnings,
        upgrade_to,
        baseline,
        write_baseline,
        assumptions,
        pig,
    } = arguments;
    output.validate()?;
    let options = Options { levels: levels.by_name(), upgrade_to, ..pig.options(assumptions)? };
    let baseline = baseline.as_deref().map(Baseline::read).transpose()?;
    let mut selection = paths.select(options, fixes.fix || fixes.diff)?;
    let (fixed, mut checked) = find(&mut selection, &fixes, output.hints);
    if fixes.diff {
        let status = show_diff(&fixed)?;
        return Ok(selection.report_errors().max(status));
    }
    let (fixed, mut status) = if fixes.fix { deliver(fixed, &selection)? } else { (fixed, Status::FINE) };
    let mut remarks = Vec::new();
    if !fixed.rewrites.is_empty() {
        remarks.push(format!("Fixed {}.", tally(&fixed)));
    }
    if let Some(path) = write_baseline {
        record_baseline(&path, &checked, remarks)?;
        return Ok(selection.report_errors().max(status));
    }

    if let Some(baseline) = baseline {
        let known = baseline.remove_listed(&mut checked.findings, &checked.repeats);
        if known > 0 {
            remarks.push(format!("Left out {} that the baseline lists.", count(known, "finding")));
        }
    }
    let least_failing = if deny_warnings { Severity::Warning } else { Severity::Error };
    if checked.findings.iter().any(|finding| finding.diagnostic.severity >= least_failing) {
        status = status.max(Status::FAILED);
    }
    remarks.extend(advice_to_fix(&checked.findings, &fixes, output.hints));
    // Standard output carries the fixed script if that came from standard input.
    let printed = if fixes.fix && selection.piped().is_some() {
        output.print(checked, remarks, render::Terminal::for_stderr(), BufWriter::new(anstream::stderr()))
    } else {
        output.print(checked, remarks, render::Terminal::for_stdout(), BufWriter::new(render::stdout()))
    };
    status = selection.report_errors().max(status);
    written(printed)?;
    Ok(status)
}

fn show_diff(fixed: &Fixed) -> Outcome {
    for (rewrite, _) in &fixed.rewrites {
        written(render::diff(rewrite))?;
    }
    render::aside(&format!("Would fix {}.", tally(fixed)));
    Ok(if fixed.rewrites.is_empty() { Status::FINE } else { Status::FAILED })
}

fn record_baseline(path: &Path, checked: &Checked, mut remarks: Vec<String>) -> Result<(), Stop> {
    let kept = Baseline::write(path, checked)?;
    remarks.push(format!("Listed {} in `{}`.", count(checked.findings.len(), "finding"), path.display()));
    if kept > 0 {
        remarks.push(format!("Kept {} of files that were not checked.", count(kept, "finding")));
    }
    for remark in remarks {
        render::aside(&remark);
    }
    Ok(())
}

fn advice_to_fix(findings: &[Finding], fixes: &Fixes, with_hints: bool) -> Option<String> {
    let fixable = findings.iter().filter_map(|finding| chosen(finding, fixes.unsafe_fixes, with_hints)).count();
    if fixes.fix || fixable == 0 {
        return None;
    }
    let flags = if fixes.unsafe_fixes { "--fix --unsafe-fixes" } else { "--fix" };
    Some(format!("Pass {flags} to fix {}.", count(fixable, "finding")))
}

fn find(selection: &mut Selection, fixes: &Fixes, with_hints: bool) -> (Fixed, Checked) {
    let Selection { workspace, scripts, buffers, errors } = selection;
    let (mut fixed, mut checked) = if fixes.fix || fixes.diff {
        fix(workspace, scripts, buffers, |finding| chosen(finding, fixes.unsafe_fixes, with_hints))
    } else {
        (Fixed::default(), check(workspace, scripts, buffers))
    };
    errors.append(&mut checked.errors);
    errors.append(&mut fixed.skipped);
    (fixed, checked)
}

fn chosen(finding: &Finding, may_be_unsafe: bool, with_hints: bool) -> Option<&Fix> {
    if finding.diagnostic.severity == Severity::Hint && !with_hints {
        return None;
    }
    finding.automatic_fix(may_be_unsafe)
}

/// Sends the fixed texts where the scripts came from, and gives those that arrived.
fn deliver(mut fixed: Fixed, selection: &Selection) -> Result<(Fixed, Status), Stop> {
    let wanted = fixed.rewrites.len();
    match selection.piped() {
        Some(text) => render::verbatim(fixed.rewrites.first().map_or(text, |(rewrite, _)| &rewrite.new))?,
        None => fixed.rewrites.retain(|(rewrite, _)| save(rewrite)),
    }
    let status = if fixed.rewrites.len() == wanted { Status::FINE } else { Status::USAGE };
    Ok((fixed, status))
}

fn tally(fixed: &Fixed) -> String {
    let findings: usize = fixed.rewrites.iter().map(|(_, fixes)| fixes).sum();
    format!("{} in {}", count(findings, "finding"), count(fixed.rewrites.len(), "script"))
}
