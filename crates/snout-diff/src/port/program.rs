//! A port that the caller runs, and that is told each file to read and write, such as a translation on Spark.
//!
//! Such a port may also show its relations, which tells where a difference starts.

use std::path::{Path, PathBuf};

use snout_analysis::Analysis;
use snout_plan::{NodeId, Operator};

use super::files::is_writable;
use super::runs::{Finding, Port};
use super::{Halt, Misuse};
use crate::Statement;
use crate::scripts::datasets::Inputs;
use crate::scripts::model::{Given, Model, Obstacle, Output, OutputKind, reads};

pub trait Program {
    /// Gives the program's complaint if it fails. An error means that it cannot be run at all.
    fn run(&self, run: &ProgramRun<'_>) -> Result<Option<String>, String>;

    /// Whether it can write the rows of this relation.
    fn shows(&self, analysis: &Analysis, relation: NodeId) -> bool;
}

/// The files of one run, in the script's order.
pub struct ProgramRun<'a> {
    pub analysis: &'a Analysis,
    /// Where the script's own code is found.
    pub working_folder: &'a Path,
    /// Whether the script runs functions or commands of the user's.
    pub runs_code: bool,
    pub loads: Vec<ProgramFile>,
    pub stores: Vec<ProgramFile>,
    /// A DUMP is written as PigStorage would store it, and so is a relation.
    pub dumps: Vec<PathBuf>,
    pub relations: Vec<(NodeId, PathBuf)>,
}

/// The folder that stands for the path of a LOAD or STORE.
pub struct ProgramFile {
    pub written: String,
    pub folder: PathBuf,
    /// It is in PigStorage's format, because snout cannot both write and read the statement's own.
    pub is_plain_text: bool,
}

/// A program runs all of the script, so nothing in it may be made up.
pub(super) fn require_fit(model: &Model<'_>) -> Result<(), Obstacle> {
    if model.outputs.iter().all(|output| output.kind == OutputKind::Unread) {
        return Err(Obstacle("the script stores and dumps nothing".into()));
    }
    let needed = model.linked.upstream(&Vec::from_iter(model.outputs.iter().map(|output| output.node)));
    match model.replaced.code.iter().find(|(node, _)| needed.contains(node)) {
        Some((_, name)) => Err(Obstacle(format!("the script calls `{name}`; `--trust` runs code that is here"))),
        None => Ok(()),
    }
}

impl Port<'_> {
    /// Writes the inputs, and corrects `given` to what is read back from them.
    pub(super) fn program_run(
        &self,
        inputs: &Inputs,
        given: &mut Given,
        top: &Path,
    ) -> Result<ProgramRun<'_>, Obstacle> {
        let model = self.model;
        let mut loads = Vec::new();
        for (index, (dataset, rows)) in self.datasets.0.iter().zip(&inputs.rows).enumerate() {
            let is_native = dataset.readings.iter().all(|it| it.reads_lines() || is_writable(&it.load.loader));
            let copy = PathBuf::from(format!("input{index}"));
            let shared = if is_native { Some(self.write_input(dataset, rows, given, top, &copy)?) } else { None };
            for reading in &dataset.readings {
                let name = match &shared {
                    Some(name) => name.clone(),
                    None => self.write_plain_input(reading, given, top)?,
                };
                let (written, folder) = (reading.load.path.clone(), top.join(name));
                loads.push((reading.node, ProgramFile { written, folder, is_plain_text: !is_native }));
            }
        }
        let (mut stores, mut dumps) = (Vec::new(), Vec::new());
        for (output, path) in model.outputs.iter().zip(&self.layout.outputs) {
            match &*model.plan[output.node].operator {
                _ if output.kind == OutputKind::Dump => dumps.push(top.join(path)),
                Operator::Store(store) => {
                    let file = |written: &str| ProgramFile {
                        written: written.to_owned(),
                        folder: top.join(path),
                        is_plain_text: !is_writable(&store.storer),
                    };
                    stores.push(file(&store.path));
                    loads.extend(reloads(model, *output).map(|(node, written)| (node, file(written))));
                }
                _ => {}
            }
        }
        loads.sort_by_key(|(node, _)| *node);
        let shown = self.layout.outputs[model.outputs.len()..].iter().map(|path| top.join(path));
        Ok(ProgramRun {
            analysis: model.analysis(),
            working_folder: model.trial.files().working_folder(),
            runs_code: self.runs_code,
            loads: loads.into_iter().map(|(_, file)| file).collect(),
            stores,
            dumps,
            relations: self.outputs.iter().map(|output| output.relation).zip(shown).collect(),
        })
    }

    pub(super) fn start_program(&self, program: &dyn Program, run: &ProgramRun<'_>) -> Result<Option<String>, Halt> {
        program.run(run).map_err(|reason| Halt::Misuse(Misuse::ProgramStopped(reason)))
    }

    /// The first relation behind an output whose rows differ for these inputs, or else the output itself.
    pub(super) fn first_difference(
        &self,
        program: &dyn Program,
        index: usize,
        inputs: &Inputs,
    ) -> Result<Statement, Halt> {
        let (model, output) = (self.model, self.outputs[index]);
        let mut relations = model.plan.upstream(&[output.relation]);
        relations.retain(|node| program.shows(model.analysis(), *node));
        relations.sort_unstable();
        if relations.is_empty() {
            return Ok(model.statement(output.node));
        }
        let port = self.of_relations(&relations);
        let findings = port.run(inputs)?;
        self.runs.set(self.runs.get() + port.runs.get());
        let first = findings.iter().position(|finding| matches!(finding, Finding::Differs { .. }));
        Ok(model.statement(first.map_or(output.node, |first| relations[first])))
    }

    /// What a comparison takes on trust, because the program is given text in place of another format.
    pub(super) fn assumed_formats(&self) -> Vec<String> {
        let mut assumed = Vec::new();
        for reading in self.datasets.0.iter().flat_map(|dataset| &dataset.readings) {
            if !reading.reads_lines() && !is_writable(&reading.load.loader) {
                assumed.push(format!("that both sides read the format of `{}` alike", reading.load.path));
            }
        }
        for output in &self.outputs {
            if let Operator::Store(store) = &*self.model.plan[output.node].operator
                && !is_writable(&store.storer)
            {
                assumed.push(format!("that both sides write the format of `{}` alike", store.path));
            }
        }
        assumed.dedup();
        assumed
    }
}

/// The LOADs that read what a STORE has written, with their paths.
fn reloads<'a>(model: &'a Model<'_>, store: Output) -> impl Iterator<Item = (NodeId, &'a str)> {
    let later = (0..).map(NodeId).zip(&model.linked.nodes).skip(store.node.0 as usize);
    later.filter_map(move |(id, node)| match &*node.operator {
        Operator::Load(load) if node.inputs == [store.relation] && reads(load, &model.linked[store.node]) => {
            Some((id, load.path.as_str()))
        }
        _ => None,
    })
}
