//! `snout describe`.

use std::path::PathBuf;

use clap::Args;
use snout_analysis::{Database, analyze};
use snout_project::{Buffers, Finding, load};

use crate::arguments::{Assumptions, PigFlags, read_script, relation};
use crate::exit::{Outcome, Status};
use crate::render;

#[derive(Args)]
pub(crate) struct Arguments {
    /// The script, or - for standard input
    script: PathBuf,
    /// The relations to describe [default: all]
    #[arg(value_name = "ALIAS")]
    aliases: Vec<String>,
    #[command(flatten)]
    assumptions: Assumptions,
    #[command(flatten)]
    pig: PigFlags,
}

pub(crate) fn main(arguments: Arguments) -> Outcome {
    let (path, text) = read_script(&arguments.script)?;
    let context = arguments.pig.context(arguments.assumptions, &path)?;
    let mut db = Database::default();
    let script = load(&mut db, &context, text, &Buffers::default());
    let analysis = analyze(&db, script);

    let errors = Finding::errors(analysis);
    render::to_stderr(&errors);
    let mut lines = Vec::new();
    if arguments.aliases.is_empty() {
        for (alias, node) in &analysis.relations {
            lines.push(analysis.describe(alias, *node));
        }
    }
    for alias in &arguments.aliases {
        lines.push(analysis.describe(alias, relation(analysis, alias)?));
    }
    render::lines(&lines)?;
    Ok(Status::of(&errors))
}
