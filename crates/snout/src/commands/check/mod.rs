//! `snout check`.

mod baseline;
mod levels;
mod output;

use std::io::BufWriter;
use std::path::PathBuf;

use clap::Args;
use snout_project::{Checked, Finding, Fixed, Options, check, fix};
use snout_syntax::{Fix, Severity};

use self::baseline::Baseline;
use self::levels::Levels;
use self::output::Output;
use crate::arguments::{Assumptions, PigFlags};
use crate::exit::{Outcome, Status, Stop, written};
use crate::render::{self, count};
use crate::selection::{Paths, Selection, save};

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    paths: Paths,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    fixes: Fixes,
    #[command(flatten)]
    levels: Levels,
    /// Fail on a warning too
    #[arg(long)]
    deny_warnings: bool,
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
    let Arguments { paths, output, fixes, levels, deny_warnings, baseline, write_baseline, assumptions, pig } =
        arguments;
    output.validate()?;
    let options = Options { levels: levels.by_name(), ..pig.options(assumptions)? };
    let baseline = baseline.as_deref().map(Baseline::read).transpose()?;
    let mut selection = paths.select(options, fixes.fix || fixes.diff)?;
    let (fixed, mut checked) = find(&mut selection, &fixes, output.hints);
    if fixes.diff {
        written(fixed.rewrites.iter().try_for_each(|(rewrite, _)| render::diff(rewrite)))?;
        render::aside(&format!("Would fix {}.", tally(&fixed)));
        let status = if fixed.rewrites.is_empty() { Status::FINE } else { Status::FAILED };
        return Ok(selection.report_errors().max(status));
    }
    let (fixed, mut status) = if fixes.fix { keep(fixed, &selection)? } else { (fixed, Status::FINE) };
    let mut remarks = Vec::from_iter((!fixed.rewrites.is_empty()).then(|| format!("Fixed {}.", tally(&fixed))));
    if let Some(path) = write_baseline {
        Baseline::write(&path, &checked.findings)?;
        remarks.push(format!("Listed {} in `{}`.", count(checked.findings.len(), "finding"), path.display()));
        remarks.iter().for_each(|remark| render::aside(remark));
        return Ok(selection.report_errors().max(status));
    }

    let known = baseline.map_or(0, |baseline| baseline.remove_known(&mut checked.findings));
    remarks.extend((known > 0).then(|| format!("Left out {} that the baseline lists.", count(known, "finding"))));
    let least_failing = if deny_warnings { Severity::Warning } else { Severity::Error };
    if checked.findings.iter().any(|finding| finding.diagnostic.severity >= least_failing) {
        status = status.max(Status::FAILED);
    }
    let fixable = checked.findings.iter().filter(|finding| chosen(finding, fixes.unsafe_fixes, output.hints).is_some());
    let (fixable, flags) = (fixable.count(), if fixes.unsafe_fixes { "--fix --unsafe-fixes" } else { "--fix" });
    remarks.extend((fixable > 0 && !fixes.fix).then(|| format!("Pass {flags} to fix {}.", count(fixable, "finding"))));
    let printed = match fixes.fix && selection.piped().is_some() {
        true => output.print(checked, remarks, render::Terminal::for_stderr(), BufWriter::new(anstream::stderr())),
        false => output.print(checked, remarks, render::Terminal::for_stdout(), BufWriter::new(render::stdout())),
    };
    status = selection.report_errors().max(status);
    written(printed).map(|()| status)
}

fn find(selection: &mut Selection, fixes: &Fixes, with_hints: bool) -> (Fixed, Checked) {
    let Selection { workspace, scripts, buffers, errors } = selection;
    let (mut fixed, mut checked) = match fixes.fix || fixes.diff {
        true => fix(workspace, scripts, buffers, |finding| chosen(finding, fixes.unsafe_fixes, with_hints)),
        false => (Fixed::default(), check(workspace, scripts, buffers)),
    };
    errors.append(&mut checked.errors);
    errors.append(&mut fixed.skipped);
    (fixed, checked)
}

fn chosen(finding: &Finding, may_be_unsafe: bool, with_hints: bool) -> Option<&Fix> {
    finding.automatic_fix(may_be_unsafe).filter(|_| with_hints || finding.diagnostic.severity != Severity::Hint)
}

/// Sends the fixed texts where the scripts came from, and gives those that arrived.
fn keep(mut fixed: Fixed, selection: &Selection) -> Result<(Fixed, Status), Stop> {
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
