//! `snout show` and `snout trace`, which compute real rows and change no file.

pub(crate) mod show;
pub(crate) mod trace;

use std::num::NonZero;
use std::path::PathBuf;

use clap::Args;
use snout_analysis::Analysis;
use snout_plan::{Action, NodeId};
use snout_project::{Buffers, Finding};
use snout_run::Transcript;
use snout_run::inspect::Inspection;

use super::run::{bytes, cancel_on_interrupt};
use crate::arguments::{Assumptions, PigFlags, read_script, relation};
use crate::exit::{Outcome, Status, Stop};
use crate::render;

/// A relation of a script, and how to compute it.
#[derive(Args)]
struct RelationFlags {
    /// The script, or - for standard input
    script: PathBuf,
    /// The relation. One inside a macro is MACRO.ALIAS
    alias: String,
    /// Of several definitions of the alias, take the one on this line, or in the macro that is called there
    #[arg(long, value_name = "N")]
    line: Option<u32>,
    /// How much data is held before it spills to disk, such as 256M or 4G [default: half of the machine's memory]
    #[arg(long, value_name = "SIZE", value_parser = bytes)]
    memory: Option<u64>,
    /// How many threads do the work [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<usize>>,
    #[command(flatten)]
    assumptions: Assumptions,
    #[command(flatten)]
    pig: PigFlags,
}

impl RelationFlags {
    /// Runs `work` once the STOREs that the `needed` nodes read are on the overlay, and prints the warnings.
    fn inspect(
        &self,
        needed: impl Fn(&Analysis) -> Vec<NodeId>,
        work: impl FnOnce(&mut Inspection<'_>) -> Result<(), Stop>,
    ) -> Outcome {
        let (path, text) = read_script(&self.script)?;
        let assumptions = Assumptions { strict: self.assumptions.strict, trust: self.assumptions.trust };
        let context = self.pig.context(assumptions, &path)?;
        let execution = snout_exec::Options { memory: self.memory, threads: self.threads, ..Default::default() };
        cancel_on_interrupt(execution.cancel.clone());
        let (buffers, printed) = (Buffers::default(), Transcript::default());
        let result = match Inspection::open(&context, &buffers, text, execution, printed.clone(), needed) {
            Ok(mut inspection) => {
                let result = work(&mut inspection);
                _ = render::concise(&inspection.warnings, &mut std::io::stderr());
                result
            }
            Err(stopped) => Err(stopped.into()),
        };
        printed.text().lines().for_each(render::aside);
        result.map(|()| Status::FINE)
    }

    /// The definitions of the alias that `--line` allows, in order. There is at least one.
    fn definitions(&self, analysis: &Analysis) -> Result<Vec<NodeId>, Stop> {
        let (mut nodes, mut other_lines) = (Vec::new(), Vec::new());
        for definition in analysis.alias_definitions().into_iter().filter(|found| found.written == self.alias) {
            let placed = analysis.placed(definition.node);
            let lines = [placed.outermost_span(), placed.span()].map(|span| analysis.line_of(span));
            if self.line.is_none_or(|line| lines.contains(&line)) {
                nodes.push(definition.node);
            } else {
                other_lines.push(lines[0].to_string());
            }
        }
        if !nodes.is_empty() {
            return Ok(nodes);
        }
        if !other_lines.is_empty() {
            return Err(Stop::usage(format!("`{}` is defined only on line {}", self.alias, other_lines.join(", "))));
        }
        // A syntax error may be the reason why the alias is missing.
        if analysis.steps.iter().any(|step| matches!(step.action, Action::Fail(_))) {
            return Err(Stop::Findings(Status::FAILED, Finding::errors(analysis)));
        }
        Ok(vec![relation(analysis, &self.alias)?])
    }
}
