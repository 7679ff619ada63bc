//! Compares a script with a command that is meant to do the same job.
//!
//! A command may take seconds to start, so many made-up inputs are packed into each of a few runs.

mod certainty;
mod files;
mod layout;
mod packs;
mod program;
mod runs;
mod suspects;
mod written;

use std::time::{Duration, Instant};

use snout_functions::Role;
use snout_plan::{Expr, ExprKind, NodeId, Operator};

pub use self::program::{Program, ProgramFile, ProgramRun};
use self::runs::{Finding, Port};
use self::suspects::suspects;
use crate::outputs::ChosenLoader;
use crate::scripts::assumptions::{Draft, fill_in, parts};
use crate::scripts::comparison::assumptions;
use crate::scripts::datasets::{Datasets, Inputs};
use crate::scripts::example::input_tables;
use crate::scripts::model::{MadeUp, Model, Obstacle, OutputKind};
use crate::scripts::real_rows::{from_test, local_data};
use crate::scripts::shrink::shrink;
use crate::scripts::{changes, reason, with_trial};
use crate::{Effort, Example, Report, Request, Source, Verdict, Version};

const LOCAL_ROWS: usize = 10_000;
/// To shrink one input, the command is run again for this long, or this many times if that takes longer.
const SHRINKING_TIME: Duration = Duration::from_secs(60);
const SHRINKING_RUNS: usize = 8;
/// A program stays running, so it needs less time for that.
const SHRINKING_TIME_FOR_A_PROGRAM: Duration = Duration::from_secs(10);

/// What the script is compared with.
#[derive(Clone, Copy)]
pub enum Counterpart<'a> {
    /// A line for the shell, with the placeholders that docs/diff.md lists.
    Command(&'a str),
    Program(&'a dyn Program),
}

impl Counterpart<'_> {
    /// What a report calls it.
    pub fn noun(&self) -> &'static str {
        match self {
            Counterpart::Command(_) => "command",
            Counterpart::Program(_) => "job",
        }
    }
}

/// A port, and how its outputs are read.
pub struct PortRequest<'a> {
    pub counterpart: Counterpart<'a>,
    /// How far two numbers with a fraction may be apart.
    pub tolerance: Option<f64>,
    /// Columns to leave out of each output that has them, by name or position.
    pub ignore: Vec<String>,
    /// How to read the command's outputs, if they are not in the formats of the STOREs.
    pub loader: Option<ChosenLoader>,
    /// Gets the number of each run of the command, and of its input rows.
    pub before_run: &'a dyn Fn(usize, usize),
}

/// A mistake in a [`PortRequest`].
#[derive(Debug, thiserror::Error)]
pub enum Misuse {
    #[error("the command cannot be started: {0}")]
    NotStarted(String),
    #[error("no output has one column called `{0}`")]
    UnknownColumn(String),
    #[error(
        "the command is not told where to write in place of `{1}`, so it could replace the real output; \
         pass it `{{output{0}}}`"
    )]
    UnprotectedOutput(usize, String),
    #[error("{0}")]
    ProgramStopped(String),
}

enum Halt {
    Obstacle(Obstacle),
    Misuse(Misuse),
}

impl From<Obstacle> for Halt {
    fn from(obstacle: Obstacle) -> Halt {
        Halt::Obstacle(obstacle)
    }
}

/// Runs the command several times, in temporary folders. The calling thread needs the stack that analysis does.
pub fn judge_port(script: &Version, port: &PortRequest<'_>, request: &Request<'_>) -> Result<Report, Misuse> {
    let mut drafts = [Draft::new(script)];
    fill_in(&mut drafts);
    let judged = with_trial(&drafts[0], &request.cancel, |trial| {
        trial.require_accepted().map_err(|stopped| format!("Pig would refuse the script: {}", reason(stopped)))?;
        let made_up = MadeUp::new(&[trial.plan()]);
        let model = Model::new(trial, &drafts[0].assumed, script.context.trust, &made_up);
        match report(&model, &made_up, script, port, request) {
            Ok(report) => Ok(Ok(report)),
            Err(Halt::Misuse(misuse)) => Ok(Err(misuse)),
            Err(Halt::Obstacle(Obstacle(reason))) => Err(reason),
        }
    });
    judged.unwrap_or_else(|reason| Ok(Report::not_compared(reason)))
}

fn report(
    model: &Model<'_>,
    made_up: &MadeUp,
    script: &Version,
    port: &PortRequest<'_>,
    request: &Request<'_>,
) -> Result<Report, Halt> {
    if model.outputs.is_empty() {
        return Err(Obstacle("the script has no output".into()).into());
    }
    let is_program = matches!(port.counterpart, Counterpart::Program(_));
    if is_program {
        program::require_fit(model)?;
    }
    let mut report = Report::default();
    let (mut indexes, mut outputs) = (Vec::new(), Vec::new());
    for &output in &model.outputs {
        // A program writes nothing for an ASSERT.
        if is_program && output.kind == OutputKind::Store && changes::stored_path(model, output).is_none() {
            continue;
        }
        let index = report.outputs.len();
        report.outputs.push(changes::of_pair([model, model], [Some(output); 2]));
        match require_real(model, output.relation) {
            Ok(()) => {
                indexes.push(index);
                outputs.push(output);
            }
            Err(Obstacle(reason)) => report.outputs[index].verdict = Verdict::NotCompared(reason),
        }
    }
    if outputs.is_empty() {
        return Ok(report);
    }
    let datasets = Datasets::of(&[model]);
    let port = Port::new(model, &datasets, outputs, port, &script.context.working_folder, &request.cancel);
    require_sound(&port).map_err(Halt::Misuse)?;
    report.assumptions = assumptions(&[(model, &model.plan.upstream(&port.relations()))]);
    if is_program {
        report.assumptions.extend(port.assumed_formats());
    }
    for (index, verdict) in indexes.into_iter().zip(verdicts(&port, made_up, request, &mut report.effort)?) {
        report.outputs[index].verdict = verdict;
    }
    report.effort.command_runs = port.runs.get();
    Ok(report)
}

fn require_sound(port: &Port<'_>) -> Result<(), Misuse> {
    if let Counterpart::Command(command) = port.request.counterpart
        && let Some((number, place)) = port.layout.unprotected_output(command)
    {
        return Err(Misuse::UnprotectedOutput(number, place.to_owned()));
    }
    for name in &port.request.ignore {
        let mut schemas = port.model.outputs.iter().map(|output| port.model.plan[output.relation].schema.as_ref());
        if schemas.all(|schema| written::position(name, schema).is_none()) {
            return Err(Misuse::UnknownColumn(name.clone()));
        }
    }
    Ok(())
}

/// The command cannot be expected to agree with results that are made up.
fn require_real(model: &Model<'_>, relation: NodeId) -> Result<(), Obstacle> {
    model.require_runnable(relation)?;
    let upstream = model.plan.upstream(&[relation]);
    if let Some((_, name)) = model.replaced.code.iter().find(|(node, _)| upstream.contains(node)) {
        return Err(Obstacle(format!("it needs the real results of `{name}`; `--trust` runs code that is here")));
    }
    // The model keeps every row of a SAMPLE, and stops the clock.
    for operator in upstream.iter().map(|node| &*model.linked[*node].operator) {
        let reads_clock =
            |expr: &&Expr| matches!(&expr.kind, ExprKind::Call(call) if call.role() == Some(Role::CurrentTime));
        if matches!(operator, Operator::Sample(_)) || parts(operator.expressions()).iter().any(reads_clock) {
            return Err(Obstacle("it depends on a SAMPLE or on the time, so no two runs need agree".into()));
        }
    }
    Ok(())
}

fn verdicts(
    port: &Port<'_>,
    made_up: &MadeUp,
    request: &Request<'_>,
    effort: &mut Effort,
) -> Result<Vec<Verdict>, Halt> {
    let mut verdicts = vec![Verdict::NoDifferenceFound { fruitful: 0 }; port.outputs.len()];
    for (inputs, source) in all_inputs(port, made_up, request, effort)? {
        if verdicts.iter().all(|verdict| matches!(verdict, Verdict::Different(_))) {
            break;
        }
        for (index, finding) in port.run(&inputs)?.into_iter().enumerate() {
            let Verdict::NoDifferenceFound { fruitful } = &mut verdicts[index] else { continue };
            match finding {
                Finding::Agrees { has_rows } => *fruitful += usize::from(has_rows),
                Finding::Unknown => {}
                Finding::Differs { .. } => {
                    verdicts[index] = Verdict::Different(example(port, index, &inputs, &source, finding)?.into())
                }
            }
        }
    }
    for verdict in verdicts.iter_mut().filter(|verdict| matches!(verdict, Verdict::NoDifferenceFound { fruitful: 0 })) {
        *verdict =
            Verdict::NotCompared("no rows were found for which the script gives a result that is certain".into());
    }
    Ok(verdicts)
}

/// The plainest come first, since they show best what is wrong with a command that does not work at all.
fn all_inputs(
    port: &Port<'_>,
    made_up: &MadeUp,
    request: &Request<'_>,
    effort: &mut Effort,
) -> Result<Vec<(Inputs, Source)>, Obstacle> {
    let mut all: Vec<_> =
        packs::generated(port, &made_up.palette, effort)?.into_iter().map(|pack| (pack, Source::Generated)).collect();
    let (mut given, mut names) = (port.datasets.no_rows(), Vec::new());
    for test in request.tests {
        if let Some(inputs) = from_test(&[port.model], port.datasets, &test.given)
            && packs::add(port, &mut given, &inputs, false)?
        {
            names.push(test.name.as_str());
        }
    }
    effort.tests = names.len();
    if !names.is_empty() {
        all.push((given, Source::Test(names.join("`, `"))));
    }
    let data = local_data(&[port.model], port.datasets, port.most_rows(LOCAL_ROWS));
    (effort.local_rows, effort.has_more_local_rows) = (data.inputs.row_count(), data.is_cut);
    if effort.local_rows > 0 {
        all.push((data.inputs, Source::LocalData));
    }
    Ok(all)
}

fn example(
    port: &Port<'_>,
    index: usize,
    inputs: &Inputs,
    source: &Source,
    mut found: Finding,
) -> Result<Example, Halt> {
    let program = if let Counterpart::Program(program) = port.request.counterpart { Some(program) } else { None };
    let time = if program.is_some() { SHRINKING_TIME_FOR_A_PROGRAM } else { SHRINKING_TIME };
    let (deadline, last_run) = (Instant::now() + time, port.runs.get() + SHRINKING_RUNS);
    let guesses = match &found {
        Finding::Differs { how: Ok(wrong), .. } => suspects(port, index, inputs, wrong)?,
        _ => Vec::new(),
    };
    let mut still_differs = |smaller: &Inputs| {
        if Instant::now() > deadline && port.runs.get() >= last_run {
            return Ok(None);
        }
        // A command that fails on an empty input must not hide the rows that it gets wrong.
        if smaller.row_count() == 0 {
            return Ok(Some(false));
        }
        let finding = port.run(smaller)?.swap_remove(index);
        let is_kept = finding.is_like(&found);
        if is_kept {
            found = finding;
        }
        Ok::<_, Halt>(Some(is_kept))
    };
    let mut inputs = inputs.clone();
    for guess in guesses {
        if still_differs(&guess)? == Some(true) {
            inputs = guess;
            break;
        }
    }
    let inputs = shrink(inputs, still_differs)?;
    let Finding::Differs { rows, how } = found else { unreachable!("only a difference is kept") };
    let (difference, failure) = (how.clone().ok().map(|wrong| wrong.shown), how.err());
    Ok(Example {
        source: source.clone(),
        inputs: input_tables(&[port.model], port.datasets, &inputs),
        results: [Ok(rows)].into_iter().chain(failure.map(Err)).collect(),
        schema: port.model.plan[port.outputs[index].relation].schema.clone(),
        difference,
        before_shrinking: None,
        is_less_sorted: false,
        parting: program.map(|program| port.first_difference(program, index, &inputs)).transpose()?,
        calls: Vec::new(),
        test: None,
    })
}
