//! `snout diff` of two outputs.

use std::path::Path;

use clap::Args;
use snout_analysis::{Database, analyze};
use snout_diff::outputs::{ChosenLoader, Error, Options, Report, compare};
use snout_plan::Operator;
use snout_project::{Buffers, Finding, Workspace, absolute, load};

use super::Format;
use crate::commands::run::{bytes, cancel_on_interrupt, console};
use crate::exit::{Outcome, Status, Stop};
use crate::render;

/// What the report calls the two outputs.
const NAMES: [&str; 2] = ["A", "B"];

#[derive(Args)]
#[command(next_help_heading = "Comparing outputs")]
#[group(id = "outputs")]
pub(super) struct Flags {
    /// Require the rows to be in the same order too
    #[arg(long)]
    ordered: bool,
    /// How far apart two numbers with a fraction may be [default: only their last digits may differ]
    #[arg(long, value_name = "DISTANCE", value_parser = distance)]
    tolerance: Option<f64>,
    /// Pair the rows that have the same values in these columns: names, or positions from 0
    #[arg(long, value_name = "COLUMN", value_delimiter = ',')]
    key: Vec<String>,
    /// Leave this column out of the comparison
    #[arg(long, value_name = "COLUMN", value_delimiter = ',')]
    ignore: Vec<String>,
    /// Read the outputs with this loader, such as "PigStorage(',') AS (id, name)". Give it twice for one loader each
    #[arg(long, value_name = "LOADER")]
    using: Vec<String>,
    /// How much data is held before it spills to disk, such as 256M or 4G [default: 1G]
    #[arg(long, value_name = "SIZE", value_parser = bytes)]
    memory: Option<u64>,
}

fn distance(text: &str) -> Result<f64, &'static str> {
    match text.parse::<f64>() {
        Ok(distance) if distance.is_finite() && distance >= 0.0 => Ok(distance),
        _ => Err("expected a number that is not negative, such as 0.001"),
    }
}

impl Flags {
    /// Refuses the flags that mean nothing for two scripts, or for a script and its port.
    pub(super) fn require_fit_for_scripts(&self, is_port: bool) -> Result<(), Stop> {
        let flags = [
            ("`--ordered`", self.ordered),
            ("`--key`", !self.key.is_empty()),
            ("`--memory`", self.memory.is_some()),
            ("`--tolerance`", self.tolerance.is_some() && !is_port),
            ("`--ignore`", !self.ignore.is_empty() && !is_port),
            ("`--using`", !self.using.is_empty() && !is_port),
            ("a second `--using`", self.using.len() > 1),
        ];
        match flags.iter().find(|(_, is_unfit)| *is_unfit) {
            Some((flag, _)) => Err(Stop::usage(format!("{flag} applies to outputs, and not to scripts"))),
            None => Ok(()),
        }
    }

    pub(super) fn options(self) -> Result<Options, Stop> {
        if self.using.len() > 2 {
            return Err(Stop::usage("give `--using` once for both outputs, or once for each"));
        }
        let Flags { ordered, tolerance, key, ignore, using, memory } = self;
        let loaders = using.iter().map(|written| chosen_loader(written)).collect::<Result<_, _>>()?;
        let defaults = Options::default();
        Ok(Options { ordered, tolerance, key, ignore, loaders, memory: memory.unwrap_or(defaults.memory), ..defaults })
    }
}

/// Reads what would follow USING in a LOAD.
fn chosen_loader(written: &str) -> Result<ChosenLoader, Stop> {
    let context = Workspace::new(Default::default()).unconfigured_context(&absolute(Path::new("<using>")));
    let text = format!("rows = LOAD 'unseen://output' USING {written};");
    let mut db = Database::default();
    let script = load(&mut db, &context, text.into(), &Buffers::default());
    let analysis = analyze(&db, script);
    let errors = Finding::errors(analysis);
    if !errors.is_empty() {
        return Err(Stop::Findings(Status::USAGE, errors));
    }
    match &analysis.plan().nodes[..] {
        [node] if let Operator::Load(load) = &*node.operator => {
            Ok(ChosenLoader { call: load.loader.clone(), schema: node.schema.clone() })
        }
        _ => Err(Stop::usage(format!("`{written}` is not a loader, such as \"PigStorage(',')\""))),
    }
}

pub(super) fn main(first: &Path, second: &Path, flags: Flags, format: Format) -> Outcome {
    let options = flags.options()?;
    cancel_on_interrupt(options.cancel.clone());
    let report = console::with(&options.progress, false, |_| compare([first, second], &options)).map_err(stop)?;
    match format {
        Format::Json => render::verbatim(format!("{:#}\n", report.json()))?,
        Format::Text => render::lines(&text(&report, [first, second]))?,
        Format::Markdown => {
            // Nothing in an indented block is markup.
            let indented: Vec<String> =
                text(&report, [first, second]).iter().map(|line| format!("    {line}")).collect();
            render::lines(&indented)?;
        }
    }
    Ok(if report.is_equal() { Status::FINE } else { Status::FAILED })
}

/// Status 1 means that the outputs differ, so no failure to compare them has it.
fn stop(error: Error) -> Stop {
    let status = match &error {
        Error::Unreadable(error) if error.is_unsupported() => Status::UNSUPPORTED,
        Error::Cancelled => Status::INTERRUPTED,
        _ => Status::USAGE,
    };
    Stop::Message(status, error.to_string())
}

fn text(report: &Report, paths: [&Path; 2]) -> Vec<String> {
    let mut lines = Vec::new();
    for ((name, path), side) in NAMES.into_iter().zip(paths).zip(&report.sides) {
        lines.push(format!("{name}: {}, {} of {}", path.display(), render::count(side.rows, "row"), side.format));
    }
    lines.extend(report.notes.iter().map(|note| format!("note: {note}")));
    lines.push(String::new());
    lines.extend(report.summary(NAMES));
    if !report.is_equal() {
        lines.push(String::new());
        lines.extend(report.table(NAMES).lines().map(str::to_owned));
    }
    lines
}
