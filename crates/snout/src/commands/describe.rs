//! `snout describe`.

use std::io::BufWriter;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use snout_analysis::{Database, analyze};
use snout_project::{Buffers, Finding, load};

use crate::arguments::{Assumptions, PigFlags, read_script, relation};
use crate::exit::{Outcome, Status, written};
use crate::render;

#[derive(Args)]
pub(crate) struct Arguments {
    /// The script, or - for standard input
    script: PathBuf,
    /// The relations to describe [default: all]
    #[arg(value_name = "ALIAS")]
    aliases: Vec<String>,
    /// How to print the schemas
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    assumptions: Assumptions,
    #[command(flatten)]
    pig: PigFlags,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    /// As Pig's DESCRIBE prints them
    #[default]
    Text,
    /// One JSON array
    Json,
}

pub(crate) fn main(arguments: Arguments) -> Outcome {
    let (path, text) = read_script(&arguments.script)?;
    let context = arguments.pig.context(arguments.assumptions, &path)?;
    let mut db = Database::default();
    let script = load(&mut db, &context, text, &Buffers::default());
    let analysis = analyze(&db, script);

    let errors = Finding::errors(analysis);
    render::to_stderr(&errors);
    let mut relations = Vec::new();
    if arguments.aliases.is_empty() {
        relations.extend(analysis.relations.iter().map(|(alias, node)| (alias.as_str(), *node)));
    }
    for alias in &arguments.aliases {
        relations.push((alias.as_str(), relation(analysis, alias)?));
    }
    match arguments.format {
        Format::Text => {
            let lines: Vec<_> = relations.iter().map(|(alias, node)| analysis.describe(alias, *node)).collect();
            render::lines(&lines)?;
        }
        Format::Json => {
            let schemas: Vec<_> =
                relations.iter().map(|(alias, node)| (*alias, analysis.described_schema(*node))).collect();
            written(render::schemas_as_json(&schemas, &mut BufWriter::new(render::stdout())))?;
        }
    }
    Ok(Status::of(&errors))
}
