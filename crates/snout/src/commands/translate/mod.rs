//! `snout translate`.

mod comments;
mod outline;
mod output;
mod own_outputs;
mod parameters;
mod surroundings;

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use snout_analysis::{Analysis, Database, analyze};
use snout_plan::Action;
use snout_project::Finding;
use snout_syntax::{Code, Diagnostic};
use snout_translate::{File, Modules, Options, RUNTIME, Script};

use self::output::Output;
use super::graph::load_without_lints;
use crate::arguments::{Assumptions, PigFlags, STDIN_NAME, read_script};
use crate::exit::{Outcome, Status, Stop, written};
use crate::render;

#[derive(Args)]
pub(crate) struct Arguments {
    /// The scripts
    #[arg(required = true, value_name = "SCRIPT")]
    scripts: Vec<PathBuf>,
    /// The folder for the Python files
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Write the rest of a job around what has no translation
    #[arg(long)]
    partial: bool,
    /// Replace files that snout did not write, or that were edited since
    #[arg(long)]
    overwrite: bool,
    /// How to print what is found
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    assumptions: Assumptions,
    #[command(flatten)]
    pig: PigFlags,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    /// With the source lines
    #[default]
    Full,
    /// One JSON array
    Json,
}

/// The outcome for one script.
struct Translated {
    status: Status,
    findings: Vec<Finding>,
    files: Vec<File>,
}

pub(crate) fn main(arguments: Arguments) -> Outcome {
    let (mut output, mut modules) = (Output::new(&arguments.out), Modules::default());
    let (mut status, mut findings, mut has_jobs) = (Status::FINE, Vec::new(), false);
    for script in &arguments.scripts {
        let translated = translate(&arguments, script, &mut modules)?;
        status = status.max(translated.status);
        findings.extend(translated.findings);
        for file in translated.files {
            has_jobs = true;
            output.add(file)?;
        }
    }
    match arguments.format {
        Format::Full => render::to_stderr(&findings),
        Format::Json => written(render::json(&findings, &mut render::stdout()))?,
    }
    if has_jobs {
        let runtime = RUNTIME.iter().map(|&(path, text)| File { path: path.to_owned(), text: text.to_owned() });
        for file in modules.files().into_iter().chain(runtime) {
            output.add(file)?;
        }
        output.write(arguments.overwrite)?;
    }
    Ok(status)
}

fn translate(arguments: &Arguments, script: &Path, modules: &mut Modules) -> Result<Translated, Stop> {
    let (path, text) = read_script(script)?;
    let Assumptions { strict, trust } = arguments.assumptions;
    let mut context = arguments.pig.context(Assumptions { strict, trust }, &path)?;
    let mut db = Database::default();
    let script = load_without_lints(&mut db, &mut context, text);
    own_outputs::foresee_schemas(&mut db, &context, script);
    let analysis = analyze(&db, script);
    let mistakes = mistakes(analysis);
    if mistakes.iter().any(|mistake| mistake.is_error()) {
        // A backtick command may succeed once the script has run up to it, so the script need not be wrong.
        let is_command = mistakes.iter().any(|mistake| mistake.code == Code::FailedCommand);
        let status = if is_command { Status::UNSUPPORTED } else { Status::FAILED };
        return Ok(Translated { status, findings: Finding::of(analysis, mistakes), files: Vec::new() });
    }

    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    let script = Script {
        file_name: if file_name == STDIN_NAME { "job.pig" } else { &file_name },
        plan: &analysis.plan(),
        outline: &outline::outline(analysis),
        surroundings: &surroundings::surroundings(&context, &analysis.plan()),
        locate: &|node, range| analysis.placed(node).span_of(range),
    };
    let translation = snout_translate::translate(&script, &Options { partial: arguments.partial }, modules);
    let own = translation.findings.iter().map(|finding| &finding.diagnostic);
    Ok(Translated {
        status: if translation.is_refused() { Status::UNSUPPORTED } else { Status::FINE },
        findings: Finding::of(analysis, mistakes.into_iter().chain(own)),
        files: translation.files,
    })
}

/// What stops the script on Pig, and Pig's bugs that it meets. The translation has neither.
fn mistakes(analysis: &Analysis) -> Vec<&Diagnostic> {
    let outputs: Vec<_> = analysis.steps.iter().filter_map(|step| step.output()).collect();
    let mut mistakes = analysis.faults(&outputs);
    for step in &analysis.steps {
        match step.action {
            Action::Fail(index) => mistakes.extend(analysis.diagnostics.get(index)),
            Action::Describe { node, .. } => {
                mistakes.extend(analysis.faults(&[node]).into_iter().filter(|fault| fault.is_error()));
            }
            _ => {}
        }
    }
    mistakes.extend(analysis.warnings_about_values().filter(|warning| warning.code == Code::PigBug));
    let mut distinct: Vec<&Diagnostic> = Vec::new();
    for mistake in mistakes {
        if !distinct.contains(&mistake) {
            distinct.push(mistake);
        }
    }
    distinct
}
