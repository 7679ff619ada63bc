//! One run of the command: write the inputs, run it, and compare what it wrote with the script's rows.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use snout_data::{Tuple, Value};
use snout_examples::Results;
use snout_plan::{NodeId, Operator};
use snout_storage::private_temp_dir;
use snout_udf::{ChildProcess, shell_line};

use super::certainty::{Expected, certainty, ordered_columns};
use super::files::{is_writable, obstacle};
use super::layout::{Layout, START};
use super::written::WrongRows;
use super::{Counterpart, Halt, Misuse, PortRequest};
use crate::scripts::comparison::runs_code;
use crate::scripts::datasets::{Datasets, Inputs};
use crate::scripts::model::{Given, Manner, Model, Obstacle, Outcome, Output, OutputKind};

/// The shuffled runs that tell what is certain, and the same before a difference is believed.
const SAMPLES: u64 = 6;
const SAMPLES_FOR_A_DIFFERENCE: u64 = 60;
const MOST_ROWS_TO_CROSS: usize = 80;
const MOST_ROWS_TO_CROSS_TWICE: usize = 20;
const ERROR_LINES_SHOWN: usize = 12;
/// The statuses with which a shell says that it could not start a program.
const NOT_STARTED: [i32; 2] = [126, 127];

pub(super) struct Port<'a> {
    pub model: &'a Model<'a>,
    pub datasets: &'a Datasets<'a>,
    pub outputs: Vec<Output>,
    pub runs: Cell<usize>,
    pub request: &'a PortRequest<'a>,
    pub layout: Layout,
    /// Whether each run of the script starts the user's code.
    pub runs_code: bool,
    working_folder: &'a Path,
    cancel: &'a AtomicBool,
    /// Each input that has been run, with its findings.
    known: RefCell<Vec<(Inputs, Vec<Finding>)>>,
}

/// What one run has shown of one output.
#[derive(Clone)]
pub(super) enum Finding {
    Agrees {
        has_rows: bool,
    },
    /// The script fails on the input, or its result is all a matter of chance.
    Unknown,
    /// The script's rows, and how the command's differ or how it failed.
    Differs {
        rows: Vec<Tuple>,
        how: Result<WrongRows, String>,
    },
}

impl Finding {
    /// Whether both are differences in the rows, or both are failures.
    pub(super) fn is_like(&self, other: &Finding) -> bool {
        matches!((self, other), (Finding::Differs { how: a, .. }, Finding::Differs { how: b, .. }) if a.is_ok() == b.is_ok())
    }
}

impl<'a> Port<'a> {
    pub(super) fn new(
        model: &'a Model<'a>,
        datasets: &'a Datasets<'a>,
        outputs: Vec<Output>,
        request: &'a PortRequest<'a>,
        working_folder: &'a Path,
        cancel: &'a AtomicBool,
    ) -> Port<'a> {
        let loads: Vec<_> = datasets.0.iter().map(|dataset| dataset.readings[0].node).collect();
        let nodes = model.plan.upstream(&Vec::from_iter(outputs.iter().map(|output| output.relation)));
        let layout = match request.counterpart {
            Counterpart::Command(_) => Layout::new(model, &loads),
            Counterpart::Program(_) => Layout::numbered(model.outputs.len()),
        };
        let runs_code = runs_code(model, &nodes);
        let (runs, known) = Default::default();
        Port { model, datasets, outputs, runs, request, layout, runs_code, working_folder, cancel, known }
    }

    /// A port that compares relations of a program in place of its outputs. Their places follow those of the outputs.
    pub(super) fn of_relations(&self, relations: &[NodeId]) -> Port<'a> {
        let outputs = relations.iter().map(|&node| Output { kind: OutputKind::Unread, node, relation: node }).collect();
        let (layout, (runs, known)) =
            (Layout::numbered(self.model.outputs.len() + relations.len()), Default::default());
        Port { outputs, layout, runs, known, ..*self }
    }

    /// Where the layout has an output.
    pub(super) fn place(&self, index: usize) -> usize {
        let (all, own) = (&self.model.outputs, self.outputs[index]);
        // A relation may be dumped twice.
        let earlier = self.outputs[..index].iter().filter(|other| other.node == own.node).count();
        let mut places = (0..all.len()).filter(|place| all[*place].node == own.node && all[*place].kind == own.kind);
        places.nth(earlier).unwrap_or(all.len() + index)
    }

    pub(super) fn relations(&self) -> Vec<NodeId> {
        self.outputs.iter().map(|output| output.relation).collect()
    }

    /// The character between the cells of an output, if it is plain text and so has no quotes.
    pub(super) fn delimiter(&self, index: usize) -> Option<char> {
        match &*self.model.plan[self.outputs[index].node].operator {
            Operator::Store(store) if is_writable(&store.storer) => {
                store.storer.facts().plain_delimiter().map(char::from)
            }
            _ => Some('\t'),
        }
    }

    /// The first column of an output that is read back as several, which moves the later ones.
    pub(super) fn first_split_column(&self, index: usize, rows: &[Tuple]) -> Option<usize> {
        let delimiter = self.delimiter(index)?;
        rows.iter().filter_map(|row| row.iter().position(|cell| cell.to_string().contains(delimiter))).min()
    }

    /// The columns of an output that are read back as other values, depending on the order inside a bag or map.
    pub(super) fn garbled_columns(&self, index: usize, rows: &[Tuple]) -> BTreeSet<usize> {
        if self.delimiter(index).is_none() {
            return BTreeSet::new();
        }
        let cells = rows.iter().flat_map(|row| row.iter().enumerate());
        cells.filter(|(_, cell)| is_garbled(cell, false)).map(|(column, _)| column).collect()
    }

    /// How many rows an input may have, if it may have `usual` rows where the script has no CROSS.
    pub(super) fn most_rows(&self, usual: usize) -> usize {
        let nodes = self.model.plan.upstream(&self.relations()).into_iter().map(|node| &self.model.plan[node]);
        let crosses = nodes.filter(|node| matches!(*node.operator, Operator::Cross));
        match crosses.map(|node| node.inputs.len() - 1).sum() {
            0 => usual,
            1 => MOST_ROWS_TO_CROSS,
            _ => MOST_ROWS_TO_CROSS_TWICE,
        }
    }

    /// `None` if the script fails.
    pub(super) fn expected(&self, given: &Given, samples: u64) -> Result<Option<Vec<Expected>>, Obstacle> {
        let relations = self.relations();
        let plain = self.model.run(given, &Results::default(), &relations, Manner::Plain)?;
        let Some(plain) = plain.iter().map(Outcome::rows).collect::<Option<Vec<_>>>() else { return Ok(None) };
        let shuffled =
            (0..samples).map(|seed| self.model.run(given, &Results::default(), &relations, Manner::Shuffled(seed)));
        let shuffled = shuffled.collect::<Result<Vec<_>, _>>()?;
        let mut expected = Vec::new();
        for (index, rows) in plain.into_iter().enumerate() {
            let samples: Vec<_> = shuffled.iter().map(|outcomes| outcomes[index].rows()).collect();
            let is_sorted = self.model.sorting(relations[index]).is_sorted;
            expected.push(Expected {
                rows: rows.to_vec(),
                certainty: certainty(rows, &samples, is_sorted),
                ordered_columns: if is_sorted { ordered_columns(rows, &samples) } else { Vec::new() },
            });
        }
        Ok(Some(expected))
    }

    /// A finding for each output. The command is not run twice on one input.
    pub(super) fn run(&self, inputs: &Inputs) -> Result<Vec<Finding>, Halt> {
        if let Some((_, findings)) = self.known.borrow().iter().find(|(known, _)| known.rows == inputs.rows) {
            return Ok(findings.clone());
        }
        let findings = self.run_anew(inputs)?;
        self.known.borrow_mut().push((inputs.clone(), findings.clone()));
        Ok(findings)
    }

    fn run_anew(&self, inputs: &Inputs) -> Result<Vec<Finding>, Halt> {
        let folder = private_temp_dir("snout-port").map_err(obstacle)?;
        let top = folder.path();
        let mut given = self.datasets.given(0, inputs);
        let start: Box<dyn FnOnce() -> _> = match self.request.counterpart {
            Counterpart::Command(command) => {
                self.layout.make_folders(self.working_folder, top).map_err(obstacle)?;
                for ((dataset, rows), path) in self.datasets.0.iter().zip(&inputs.rows).zip(&self.layout.inputs) {
                    self.write_input(dataset, rows, &mut given, top, path)?;
                }
                Box::new(move || self.start_command(command, top))
            }
            Counterpart::Program(program) => {
                let run = self.program_run(inputs, &mut given, top)?;
                Box::new(move || self.start_program(program, &run))
            }
        };
        let Some(expected) = self.expected(&given, SAMPLES)? else {
            return Ok(vec![Finding::Unknown; self.outputs.len()]);
        };
        self.runs.set(self.runs.get() + 1);
        (self.request.before_run)(self.runs.get(), inputs.row_count());
        let failure = start()?;
        let mut findings = Vec::new();
        for (index, expected) in expected.into_iter().enumerate() {
            if let Some(failure) = &failure {
                findings.push(Finding::Differs { rows: expected.rows, how: Err(failure.clone()) });
                continue;
            }
            let mut finding = self.compare_output(index, &expected, top)?;
            if matches!(finding, Finding::Differs { .. })
                && let Some(surer) = self.expected(&given, SAMPLES_FOR_A_DIFFERENCE)?
            {
                finding = self.compare_output(index, &surer[index], top)?;
            }
            findings.push(finding);
        }
        Ok(findings)
    }

    /// Gives the command's complaint if it fails.
    fn start_command(&self, line: &str, top: &Path) -> Result<Option<String>, Halt> {
        let mut command = shell_line(&self.layout.filled_in(line, top));
        command.current_dir(top.join(START)).envs(self.layout.environment(top));
        let output = ChildProcess::output(&mut command, self.cancel)
            .map_err(|error| Obstacle(format!("the shell cannot be started: {error}")))?;
        let Some(output) = output else { return Err(Obstacle("it was interrupted".into()).into()) };
        let errors = String::from_utf8_lossy(&output.stderr);
        let lines: Vec<_> = errors.trim().lines().collect();
        let complaint = lines[lines.len().saturating_sub(ERROR_LINES_SHOWN)..].join("\n");
        if output.status.code().is_some_and(|code| NOT_STARTED.contains(&code)) {
            return Err(Halt::Misuse(Misuse::NotStarted(complaint)));
        }
        Ok((!output.status.success()).then(|| format!("{}\n{complaint}", output.status)))
    }
}

/// Whether a bag or map has text with Pig's own punctuation in it. Pig writes such text without quotes.
fn is_garbled(value: &Value, is_in_collection: bool) -> bool {
    let has_punctuation = |text: &str| text.contains(['(', ')', '{', '}', '[', ']', ',', '#']);
    match value {
        Value::Tuple(cells) => cells.iter().any(|cell| is_garbled(cell, is_in_collection)),
        Value::Bag(bag) => bag.rows().flatten().any(|cell| is_garbled(cell, true)),
        Value::Map(map) => map.entries().any(|(key, cell)| has_punctuation(key) || is_garbled(cell, true)),
        Value::Chararray(_) | Value::Bytearray(_) => is_in_collection && has_punctuation(&value.to_string()),
        _ => false,
    }
}
