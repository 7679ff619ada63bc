//! `snout translate --verify`.

use std::io::IsTerminal;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use snout_diff::render::{self as reports, Compared};
use snout_diff::{Conclusion, Report, Request};
use snout_project::{Finding, Workspace};
use snout_run::Stopped;
use snout_spark::{File, LocalSpark, Unavailable, Verdict, verify};

use super::{Arguments, Format, Job};
use crate::commands::diff::fixtures::Fixtures;
use crate::commands::graph::print_json;
use crate::commands::run::cancel_on_interrupt;
use crate::exit::{Outcome, Status, Stop};
use crate::render::{self, count};

/// `edited` names the files in `--out` that differ from `files`, and that are verified as they are.
pub(super) fn main(
    arguments: &Arguments,
    workspace: &Workspace,
    jobs: &[Job],
    files: &[File],
    edited: &[String],
    findings: &[Finding],
) -> Outcome {
    let cancel = Arc::<AtomicBool>::default();
    // The temporary folders are removed on the way out.
    cancel_on_interrupt(cancel.clone());
    let mut spark = match &arguments.out {
        Some(out) if !edited.is_empty() => {
            render::aside(&format!("Kept your edits of {}, and verifying those.", edited.join(", ")));
            LocalSpark::for_folder(out)
        }
        _ => LocalSpark::for_files(files),
    }?;
    let (mut all, mut fixtures) = (Vec::new(), Fixtures::default());
    for job in jobs {
        let (context, name) = (job.script.context(), render::path(&job.path));
        let file = job.translated.files.first().map(|file| file.path.clone());
        let is_completed = file.as_ref().is_some_and(|file| edited.contains(file));
        let report = if job.translated.verdict == Verdict::Translated || is_completed {
            let tests = fixtures.rows_for(workspace, context, &[&job.path]);
            let request = Request { tests: &tests, cancel: cancel.clone(), runs_same_steps: false };
            verify(&job.script, &job.translated, &mut spark, &request, &|run, rows| announce(&name, run, rows))
        } else {
            Ok(Report::not_compared("the script is not translated".into()))
        };
        if cancel.load(Ordering::Relaxed) {
            return Err(Stopped::Cancelled.into());
        }
        all.push(Compared { old: Some(name), new: file, port: Some("job"), report: report? });
        if arguments.format == Format::Full {
            // A script takes a while, so its report does not wait for the others. The last line is the summary.
            let lines = reports::text(&all[all.len() - 1..], &render::path);
            render::lines(&lines[..lines.len() - 1])?;
        }
    }
    conclude(&all, spark.release.as_deref(), findings, arguments.format)?;
    Ok(match reports::conclusion(&all) {
        Conclusion::Different => Status::FAILED,
        _ if jobs.iter().any(|job| job.translated.verdict == Verdict::Rejected) => Status::FAILED,
        Conclusion::Incomplete => Status::UNSUPPORTED,
        Conclusion::NoDifferenceFound => Status::FINE,
    })
}

impl From<Unavailable> for Stop {
    fn from(Unavailable(reason): Unavailable) -> Stop {
        Stop::Message(Status::UNSUPPORTED, format!("cannot verify: {reason}"))
    }
}

fn announce(script: &str, run: usize, rows: usize) {
    if std::io::stderr().is_terminal() {
        render::aside(&format!("{script}: run {run} on Spark, with {}…", count(rows, "row")));
    }
}

fn conclude(all: &[Compared], release: Option<&str>, findings: &[Finding], format: Format) -> Result<(), Stop> {
    if format == Format::Json {
        let mut json = reports::json(all, &|path: &Path| render::with_slashes(&render::path(path)));
        json["spark"] = release.into();
        json["findings"] = serde_json::json!(Vec::from_iter(render::listed(findings)));
        return print_json(&json);
    }
    let mut lines = Vec::from_iter(release.map(|release| format!("Ran on {release}.")));
    lines.extend(reports::text(all, &render::path).pop());
    render::lines(&lines)
}
