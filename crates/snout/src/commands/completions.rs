//! `snout completions`.

use clap::builder::PossibleValuesParser;
use clap::{Args, Command, CommandFactory};
use clap_complete::Shell;
use snout_lint::ALL_RULES;

use super::explain;
use crate::exit::{Outcome, Status};
use crate::render;

#[derive(Args)]
pub(crate) struct Arguments {
    shell: Shell,
}

pub(crate) fn main(Arguments { shell }: Arguments) -> Outcome {
    // The generators panic when a write fails, so they get a buffer.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut with_names(crate::arguments::Arguments::command()), "snout", &mut script);
    render::verbatim(&script)?;
    Ok(Status::FINE)
}

/// The real arguments do not list these values, which would fill the help and replace "did you mean" with clap's list.
fn with_names(program: Command) -> Command {
    let rules = PossibleValuesParser::new(snout_lint::names().chain([ALL_RULES]));
    let offer_rules = |check: Command, flag| check.mut_arg(flag, |flag| flag.value_parser(rules.clone()));
    let topics = PossibleValuesParser::new(explain::names());
    program
        .mut_subcommand("check", |check| ["allow", "warn", "deny"].into_iter().fold(check, offer_rules))
        .mut_subcommand("explain", |explain| explain.mut_arg("name", |name| name.value_parser(topics)))
}
