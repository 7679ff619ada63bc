//! `snout translate`.

mod surroundings;

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use snout_analysis::{Database, analyze};
use snout_project::Finding;
use snout_translate::{Options, RUNTIME, Script};

use super::graph::load_without_lints;
use crate::arguments::{Assumptions, PigFlags, read_script};
use crate::exit::{Outcome, Status, Stop, written};
use crate::render;

#[derive(Args)]
pub(crate) struct Arguments {
    /// The script
    script: PathBuf,
    /// The folder for the Python files
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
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

pub(crate) fn main(arguments: Arguments) -> Outcome {
    let (path, text) = read_script(&arguments.script)?;
    let mut context = arguments.pig.context(arguments.assumptions, &path)?;
    let mut db = Database::default();
    let script = load_without_lints(&mut db, &mut context, text);
    let analysis = analyze(&db, script);
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    let locate = |node, range| analysis.placed(node).span_of(range);
    let surroundings = surroundings::surroundings(&context);
    let script = Script { file_name: &file_name, plan: &analysis.plan(), surroundings: &surroundings, locate: &locate };
    let translation = snout_translate::translate(&script, &Options::default());
    let findings = Finding::of(analysis, translation.findings.iter().map(|finding| &finding.diagnostic));
    match arguments.format {
        Format::Full => render::to_stderr(&findings),
        Format::Json => written(render::json(&findings, &mut render::stdout()))?,
    }
    if translation.is_refused() {
        return Ok(Status::UNSUPPORTED);
    }
    let files = translation.files.iter().map(|file| (file.path.as_str(), file.text.as_str()));
    for (name, text) in files.chain(RUNTIME.iter().copied()) {
        let path = arguments.out.join(name);
        std::fs::create_dir_all(arguments.out.join("pig"))
            .and_then(|()| std::fs::write(&path, text))
            .map_err(|error| Stop::Message(Status::FAILED, format!("cannot write `{}`: {error}", path.display())))?;
    }
    Ok(Status::FINE)
}
