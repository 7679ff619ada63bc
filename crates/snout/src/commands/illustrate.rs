//! `snout illustrate`.

use std::cell::RefCell;
use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use snout_analysis::Analysis;
use snout_plan::{Action, NodeId};
use snout_project::Finding;
use snout_run::{PreviewOptions, WhenToIllustrate, preview};

use crate::arguments::{Assumptions, PigFlags, read_script, relation};
use crate::exit::{Outcome, Status, Stop, written};
use crate::render;

#[derive(Args)]
pub(crate) struct Arguments {
    /// The script, or - for standard input
    script: PathBuf,
    /// The relations to reach [default: those that the script stores or dumps]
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
    let options = PreviewOptions { illustrate: WhenToIllustrate::Always, ..PreviewOptions::default() };
    let refusal = RefCell::new(None);
    let found = preview(&context, text, options, |analysis| {
        let chosen = choose(analysis, &arguments.aliases);
        let nodes = chosen.as_ref().cloned().unwrap_or_default();
        refusal.replace(chosen.err());
        nodes
    });
    if let Some(stop) = refusal.into_inner() {
        return Err(stop);
    }
    let found = found?;
    _ = render::concise(&found.warnings, &mut std::io::stderr());
    written(write!(render::stdout(), "{}", found.examples.unwrap_or_default()))?;
    Ok(Status::FINE)
}

fn choose(analysis: &Analysis, aliases: &[String]) -> Result<Vec<NodeId>, Stop> {
    if !aliases.is_empty() {
        return aliases.iter().map(|alias| relation(analysis, alias)).collect();
    }
    let outputs: Vec<_> = snout_ide::output_relations(analysis).into_iter().map(|output| output.node).collect();
    if outputs.is_empty() || analysis.steps.iter().any(|step| matches!(step.action, Action::Fail(_))) {
        let errors = Finding::errors(analysis);
        if errors.is_empty() {
            return Err(Stop::Message(Status::FAILED, "the script defines no relation".into()));
        }
        return Err(Stop::Findings(Status::FAILED, errors));
    }
    Ok(outputs)
}
