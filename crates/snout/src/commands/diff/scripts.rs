//! `snout diff` of two versions of a script, or of a script and its port.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::Args;
use snout_diff::render::{self as reports, Compared};
use snout_diff::{
    Conclusion, Counterpart, Downstream, PortRequest, Report, Request, Version, compare, judge_port,
    settle_surroundings,
};
use snout_project::{Buffers, DiscoveryError, Workspace, absolute, buffer_or, read_source};
use snout_run::Stopped;

use super::fixtures::{Fixtures, save_examples};
use super::{Format, outputs};
use crate::arguments::{Assumptions, PigFlags};
use crate::commands::run::cancel_on_interrupt;
use crate::exit::{Outcome, Status, Stop};
use crate::render;

#[derive(Args)]
#[command(next_help_heading = "Comparing scripts")]
#[group(id = "scripts")]
pub(super) struct Flags {
    /// Compare every script that a change since this Git revision affects
    #[arg(long, value_name = "REVISION")]
    since: Option<String>,
    /// Compare the script with a shell command that is meant to do the same job
    #[arg(long, value_name = "COMMAND", conflicts_with_all = ["since", "save"])]
    against: Option<String>,
    /// Add each difference to the script's fixture, as a test that expects the old result
    #[arg(long)]
    save: bool,
    /// With --since, read standard input, and take it for the new text of this file
    #[arg(long, value_name = "FILE", requires = "since", conflicts_with = "paths")]
    stdin_filename: Option<PathBuf>,
    /// Run the script's own code: its functions, STREAMs and backtick commands
    #[arg(long)]
    trust: bool,
    #[command(flatten)]
    pig: PigFlags,
}

impl Flags {
    pub(super) fn names_other_version(&self) -> bool {
        self.since.is_some() || self.against.is_some()
    }

    pub(super) fn given_flag(&self) -> Option<&'static str> {
        self.save.then_some("--save").or(self.trust.then_some("--trust"))
    }
}

/// What the comparisons of one command share.
pub(super) struct Comparer {
    pub workspace: Workspace,
    pub cancel: Arc<AtomicBool>,
    pub downstream: Downstream,
    fixtures: Fixtures,
    saves: bool,
}

pub(super) fn main(paths: &[PathBuf], flags: Flags, for_outputs: outputs::Flags, format: Format) -> Outcome {
    for_outputs.require_fit_for_scripts(flags.against.is_some())?;
    let options = flags.pig.options(Assumptions { strict: false, trust: flags.trust })?;
    let mut comparer = Comparer {
        workspace: Workspace::new(options),
        cancel: Arc::default(),
        downstream: Downstream::default(),
        fixtures: Fixtures::default(),
        saves: flags.save,
    };
    // The temporary folders are removed on the way out.
    cancel_on_interrupt(comparer.cancel.clone());
    let all = match (&flags.since, &flags.against, paths) {
        (Some(revision), ..) => {
            super::since::compare_all(&mut comparer, revision, paths, flags.stdin_filename.as_deref())?
        }
        (_, Some(command), [script]) => vec![comparer.script_and_port(script, command, for_outputs)?],
        (_, Some(_), _) => return Err(Stop::usage("give `--against` one script")),
        (.., [old, new]) => vec![comparer.two_files(old, new)?],
        _ => return Err(Stop::usage("give two scripts, the old one first, or one script with `--since REVISION`")),
    };
    comparer.require_not_cancelled()?;
    print(&all, format, flags.save)?;
    Ok(match reports::conclusion(&all) {
        Conclusion::NoDifferenceFound => Status::FINE,
        Conclusion::Incomplete => Status::UNSUPPORTED,
        Conclusion::Different => Status::FAILED,
    })
}

impl Comparer {
    fn two_files(&mut self, old_path: &Path, new_path: &Path) -> Result<Compared, Stop> {
        let mut new = version(&self.workspace, new_path, &Buffers::default())?;
        let mut old = version(&self.workspace, old_path, &Buffers::default())?;
        settle_surroundings(&mut old, &mut new);
        let report = self.two_versions(&old, &new, &old.context.script)?;
        Ok(Compared { old: Some(render::path(old_path)), new: Some(render::path(new_path)), port: None, report })
    }

    /// `old_path` is the name by which fixtures know the old version.
    pub(super) fn two_versions(&mut self, old: &Version, new: &Version, old_path: &Path) -> Result<Report, Stop> {
        let tests = self.fixtures.rows_for(&self.workspace, &new.context, &[&new.context.script, old_path]);
        let mut report =
            compare(old, new, &Request { tests: &tests, cancel: self.cancel.clone(), runs_same_steps: false });
        self.require_not_cancelled()?;
        self.downstream.add_to(&mut report, &self.workspace, new, [Some(old), Some(new)], old_path);
        if self.saves {
            save_examples(&new.context, &report)?;
        }
        Ok(report)
    }

    fn script_and_port(&mut self, path: &Path, command: &str, flags: outputs::Flags) -> Result<Compared, Stop> {
        let script = version(&self.workspace, path, &Buffers::default())?;
        let tests = self.fixtures.rows_for(&self.workspace, &script.context, &[&script.context.script]);
        let request = Request { tests: &tests, cancel: self.cancel.clone(), runs_same_steps: false };
        let mut options = flags.options()?;
        let (tolerance, ignore, loader) = (options.tolerance, options.ignore, options.loaders.pop());
        let counterpart = Counterpart::Command(command);
        let port = PortRequest { counterpart, tolerance, ignore, loader, before_run: &announce_run };
        let report = judge_port(&script, &port, &request).map_err(|misuse| Stop::usage(misuse.to_string()))?;
        Ok(Compared {
            old: Some(render::path(path)),
            new: Some(command.to_owned()),
            port: Some(counterpart.noun()),
            report,
        })
    }

    pub(super) fn require_not_cancelled(&self) -> Result<(), Stop> {
        if self.cancel.load(Ordering::Relaxed) { Err(Stopped::Cancelled.into()) } else { Ok(()) }
    }
}

fn announce_run(number: usize, rows: usize) {
    if std::io::stderr().is_terminal() {
        render::aside(&format!("Run {number} of the command, on {}…", render::count(rows, "row")));
    }
}

pub(super) fn version(workspace: &Workspace, path: &Path, buffers: &Buffers) -> Result<Version, Stop> {
    let text = buffer_or(buffers, &absolute(path), read_source)
        .map_err(|error| DiscoveryError::Unreadable(path.to_owned(), error))?;
    Ok(Version { context: workspace.context(path)?, text, buffers: buffers.clone() })
}

fn print(all: &[Compared], format: Format, has_saved: bool) -> Result<(), Stop> {
    let portable = |path: &Path| render::with_slashes(&render::path(path));
    match format {
        Format::Json => render::verbatim(format!("{:#}\n", reports::json(all, &portable))),
        Format::Markdown => render::lines(&reports::markdown(all, &portable)),
        Format::Text => {
            let mut lines = reports::text(all, &render::path);
            if !has_saved && all.iter().any(|compared| super::fixtures::tests(&compared.report).next().is_some()) {
                lines.push("Pass --save to keep these rows as a test that expects the old result.".into());
            }
            render::lines(&lines)
        }
    }
}
