//! `snout translate`.

mod output;
mod report;
mod tests;
mod verify;

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use snout_project::{Buffers, Finding, FoundScript, Workspace, absolute, discover};
use snout_spark::{Analysed, File, Modules, Options, Translated, shared_files};

use self::output::{Edits, Output};
use crate::arguments::{Assumptions, PigFlags, STDIN, read_script};
use crate::exit::{Outcome, Status, Stop, written};
use crate::render::{self, count};

#[derive(Args)]
pub(crate) struct Arguments {
    /// Scripts, or folders to search for scripts
    #[arg(required_unless_present = "report", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The folder for the Python files
    #[arg(long, value_name = "DIR", required_unless_present_any = ["report", "verify"])]
    out: Option<PathBuf>,
    /// Write nothing: say which scripts are ready, what holds the others up, and in which order to move them
    #[arg(long, conflicts_with_all = ["out", "verify", "tests", "partial", "overwrite"])]
    report: bool,
    /// Run each job on a local Spark, and compare its rows with the script's
    #[arg(long)]
    verify: bool,
    /// Also write the scripts' fixtures as pytest tests
    #[arg(long, requires = "out")]
    tests: bool,
    /// Write the rest of a job around what has no translation
    #[arg(long, requires = "out")]
    partial: bool,
    /// Replace files that snout did not write, or that were edited since
    #[arg(long, requires = "out")]
    overwrite: bool,
    /// How to print what is found
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    assumptions: Assumptions,
    #[command(flatten)]
    pig: PigFlags,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Format {
    /// With the source lines
    #[default]
    #[value(alias = "text")]
    Full,
    Json,
}

/// One script, and what became of it.
struct Job {
    path: PathBuf,
    script: Analysed,
    translated: Translated,
}

pub(crate) fn main(mut arguments: Arguments) -> Outcome {
    if arguments.paths.is_empty() {
        arguments.paths.push(".".into());
    }
    let Assumptions { strict, trust } = arguments.assumptions;
    let mut options = arguments.pig.options(Assumptions { strict, trust })?;
    options.open_folders.extend(arguments.paths.iter().map(|path| absolute(path)));
    let workspace = Workspace::new(options);
    let scripts = scripts(&workspace, &arguments.paths)?;
    if arguments.report {
        return report::main(&workspace, &scripts, arguments.format);
    }

    let (mut jobs, mut modules) = (Vec::new(), Modules::default());
    for found in &scripts {
        let (path, text) = read_script(&found.path)?;
        let script = Analysed::new(workspace.context(&path)?, text, &Buffers::default());
        if !(found.walked && script.is_library()) {
            let translated = script.translate(&Options { partial: arguments.partial }, &mut modules);
            jobs.push(Job { path, script, translated });
        }
    }
    let mut findings: Vec<Finding> = jobs.iter().flat_map(|job| job.translated.findings.clone()).collect();
    let mut files: Vec<File> = jobs.iter().flat_map(|job| job.translated.files.clone()).collect();
    if !files.is_empty() {
        files.extend(shared_files(&modules));
    }
    let exported =
        arguments.tests.then(|| tests::export(&workspace, &arguments.paths, &jobs, &mut files, &mut findings));
    match arguments.format {
        Format::Full => render::to_stderr(&findings),
        Format::Json if arguments.verify => {}
        Format::Json => written(render::json(&findings, &mut render::stdout()))?,
    }

    let edited = write(&arguments, &files)?;
    if let (Some(out), Format::Full) = (&arguments.out, arguments.format) {
        summarise(&jobs, exported, out);
    }
    if arguments.verify {
        return verify::main(&arguments, &workspace, &jobs, &files, &edited, &findings);
    }
    Ok(jobs.iter().map(|job| job.translated.verdict.into()).max().unwrap_or(Status::FINE))
}

/// They keep the order of the command line, which numbers the functions of shared macros.
fn scripts(workspace: &Workspace, paths: &[PathBuf]) -> Result<Vec<FoundScript>, Stop> {
    let mut scripts: Vec<FoundScript> = Vec::new();
    for path in paths {
        if path == Path::new(STDIN) {
            scripts.push(FoundScript { path: path.clone(), walked: false });
            continue;
        }
        let (mut found, errors) = discover(workspace, std::slice::from_ref(path));
        if let Some(error) = errors.into_iter().next() {
            return Err(error.into());
        }
        found.retain(|new| scripts.iter().all(|known| known.path != new.path));
        scripts.extend(found);
    }
    Ok(scripts)
}

/// Returns the names of the files that are kept as the user has edited them.
fn write(arguments: &Arguments, files: &[File]) -> Result<Vec<String>, Stop> {
    let mut output = Output::default();
    for file in files {
        output.add(file)?;
    }
    let Some(out) = &arguments.out else { return Ok(Vec::new()) };
    let edits = match (arguments.overwrite, arguments.verify, arguments.assumptions.trust) {
        (true, ..) => Edits::Replace,
        (_, true, true) => Edits::Keep,
        (_, true, false) => Edits::Refuse(", and `--trust` verifies it as it is"),
        _ => Edits::Refuse(""),
    };
    output.write(out, edits)
}

fn summarise(jobs: &[Job], tests: Option<usize>, out: &Path) {
    let written = jobs.iter().filter(|job| !job.translated.files.is_empty()).count();
    if written > 0 {
        let tests = tests.map_or(String::new(), |tests| format!(", with {}", count(tests, "test")));
        let share = if written < jobs.len() { format!("{written} of ") } else { String::new() };
        render::aside(&format!("Translated {share}{} into {}{tests}.", count(jobs.len(), "script"), render::path(out)));
    }
}
