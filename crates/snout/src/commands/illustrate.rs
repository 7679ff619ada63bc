//! `snout illustrate`.

use std::cell::RefCell;
use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use snout_analysis::Analysis;
use snout_plan::{Action, NodeId};
use snout_project::Finding;
use snout_run::{Preview, PreviewOptions, Stopped, Transcript, WhenToIllustrate, preview, relations_before_users_code};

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
    let printed = Transcript::default();
    let options =
        PreviewOptions { illustrate: WhenToIllustrate::Always, printed: printed.clone(), ..Default::default() };
    let refusal = RefCell::new(None);
    let ends = |analysis: &Analysis| {
        let chosen = choose(analysis, &arguments.aliases);
        let nodes = chosen.as_ref().cloned().unwrap_or_default();
        refusal.replace(chosen.err());
        nodes
    };
    let found = preview(&context, text.clone(), options.clone(), ends);
    if let Some(stop) = refusal.take() {
        return Err(stop);
    }
    printed.text().lines().for_each(render::aside);
    if let Err(Stopped::NeedsTrust(_)) = &found {
        let before_code = |analysis: &Analysis| relations_before_users_code(&context, analysis, &ends(analysis));
        // If these steps fail too, trust is still the first thing that the user needs.
        if let Ok(first_steps) = preview(&context, text, options, before_code) {
            print(&first_steps)?;
        }
    }
    print(&found?)?;
    Ok(Status::FINE)
}

fn print(found: &Preview) -> Result<(), Stop> {
    _ = render::concise(&found.warnings, &mut std::io::stderr());
    let Some(examples) = &found.examples else { return Ok(()) };
    written(writeln!(render::stdout(), "{}", examples.to_text(terminal_width())))
}

/// The value of `COLUMNS`, or else the width of standard output if that is a terminal.
pub(crate) fn terminal_width() -> Option<usize> {
    if let Ok(columns) = std::env::var("COLUMNS")
        && let Ok(columns @ 1..) = columns.parse::<usize>()
    {
        return Some(columns);
    }
    let (_rows, columns) = console::Term::stdout().size_checked()?;
    Some(columns.into())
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
