//! A run from start to end: the checks before any work, the work, the commits and the summary.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::SystemTime;

use rustc_hash::FxHashSet;
use snout_functions::{Environment, Failure, ReadFile};
use snout_plan::{NodeId, Operator, Plan};
use snout_storage::{FileSystem, Output, Storer};

use crate::context::Context;
use crate::fault::{Fault, Result};
use crate::graph::{self, Goal, Graph, Op, Store, StoreWith};
use crate::memory::Memory;
use crate::optimise::{add_in_input_order, optimise, optimise_job};
use crate::run::{Results, goals_and_writers, run};
use crate::{Collected, Error, Notice, NoticeKind, Options, Statement, Stored, Summary, Target, load};

/// Produces all the targets, reading each input once. Outputs appear only if the whole run succeeds.
pub fn execute(plan: &Plan, targets: Vec<Target<'_>>, files: &FileSystem, options: &Options) -> Result<Summary, Error> {
    let files = &files.clone().with_properties(options.properties.clone());
    let environment = Environment { read_file: Some(file_reader(files.clone())), ..environment(options) };
    let (goals, writers) = goals_and_writers(targets);
    let mut graph = lower(plan, &goals, &environment)?;
    crate::hosted::prepare(plan, &mut graph, files, options)?;
    find_files(plan, &mut graph, files, options)?;
    let context = Context::new(options, environment, plan.release, graph.scalar_count);
    add_in_input_order(&mut graph);
    if options.optimise {
        optimise_job(&mut graph, &context);
    }
    let mut results = run(plan, &graph, files, writers, &context)?;
    let mut summary = summarise(plan, &graph, &goals, &mut results);
    summary.spilled_bytes = context.memory.spilled.load(Relaxed);
    if summary.spilled_bytes > 0 {
        tracing::info!(bytes = summary.spilled_bytes, budget = context.memory.budget(), "the job spilled to disk");
    }
    commit_outputs(plan, &graph, results, &mut summary)?;
    Ok(summary)
}

/// Makes the outputs of all the STOREs appear, and adds them to the summary.
fn commit_outputs(plan: &Plan, graph: &Graph, results: Results, summary: &mut Summary) -> Result<(), Error> {
    let mut outputs = Vec::new();
    for (id, output) in results.outputs {
        let stage = &graph.stages[id];
        if let Op::Store(store) = &stage.op {
            let rows = results.counts[stage.inputs[0]].unwrap_or(0);
            summary.row_counts.insert(stage.statement, rows);
            summary.stored.push(Stored { node: stage.statement, path: store.path.clone(), rows });
            if results.counts[stage.inputs[0]] == Some(0) {
                output.drop_empty_parts().map_err(|error| Fault::from(error).into_error(plan, stage.statement))?;
            }
        }
        outputs.push((stage.statement, output));
    }
    Output::commit_together(outputs).map_err(|(statement, error)| Fault::from(error).into_error(plan, statement))
}

/// Refuses what [`execute`] would refuse as [`Unsupported`](crate::ErrorKind::Unsupported), without touching a file.
pub fn check(plan: &Plan, nodes: &[NodeId]) -> Result<(), Error> {
    lower_for_reading(plan, nodes).map(drop)
}

/// Describes the stages that would compute the nodes, for EXPLAIN. Every file is assumed to be large.
pub fn explain(plan: &Plan, nodes: &[NodeId]) -> Result<String, Error> {
    let mut graph = lower_for_reading(plan, nodes)?;
    optimise(&mut graph, &Memory::new(&Options::default()));
    Ok(graph::explain(&graph, plan))
}

fn environment(options: &Options) -> Environment {
    let started = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    Environment { zone: options.zone.clone(), started_millis: started.as_millis() as i64, read_file: None }
}

fn file_reader(files: FileSystem) -> ReadFile {
    Arc::new(move |path| {
        let local = files.source(path, None).map_err(|error| Failure(error.to_string()))?;
        std::fs::read(local).map_err(|error| Failure(format!("it cannot read `{path}`: {error}")))
    })
}

fn lower_for_reading(plan: &Plan, nodes: &[NodeId]) -> Result<Graph, Error> {
    let mut goals = Vec::new();
    for &node in nodes {
        let is_store = matches!(*plan[node].operator, Operator::Store(_));
        goals.push((node, if is_store { Goal::Run } else { Goal::Dump }));
    }
    lower(plan, &goals, &environment(&Options::default()))
}

fn lower(plan: &Plan, goals: &[(NodeId, Goal)], environment: &Environment) -> Result<Graph, Error> {
    let graph = graph::lower(plan, goals, environment)?;
    for stage in &graph.stages {
        if let Op::Load(load) = &stage.op {
            let schema = plan[stage.statement].schema.as_ref();
            load::loader(load, schema, environment).map_err(|fault| fault.into_error(plan, stage.statement))?;
        }
    }
    Ok(graph)
}

/// Refuses an output that cannot be written and an input that does not exist.
fn find_files(plan: &Plan, graph: &mut Graph, files: &FileSystem, options: &Options) -> Result<(), Error> {
    let (mut outputs, mut bytes) = (FxHashSet::default(), 0);
    for stage in &mut graph.stages {
        let folder = plan[stage.statement].origin.folder.as_deref();
        let at_statement = |fault: Fault| fault.into_error(plan, stage.statement);
        match &mut stage.op {
            Op::Load(load) => {
                let found = files.inputs(&load.written.path, folder).map_err(|error| at_statement(error.into()))?;
                bytes += found.iter().map(|file| file.size).sum::<u64>();
                load.files = Some(found);
            }
            Op::Store(store) => {
                let output = check_output(store, folder, files, options).map_err(at_statement)?;
                if !outputs.insert(output) {
                    return Err(at_statement(Fault::new(format!("`{}` is the output of two statements", store.path))));
                }
            }
            _ => {}
        }
    }
    options.progress.start(bytes);
    Ok(())
}

fn check_output(store: &Store, folder: Option<&Path>, files: &FileSystem, options: &Options) -> Result<PathBuf> {
    if matches!(store.storer, StoreWith::Bundled(Storer::Delimited(_) | Storer::Records(_))) {
        Output::require_text_codec(&options.properties)?;
    }
    Ok(files.check_output(&store.path, folder, store.overwrites(options))?)
}

fn summarise(plan: &Plan, graph: &Graph, goals: &[(NodeId, Goal)], results: &mut Results) -> Summary {
    let mut summary = Summary::default();
    for (&(node, goal), end) in goals.iter().zip(&graph.ends) {
        if let Goal::Collect { limit } = goal {
            let mut rows = results.collected.remove(end).unwrap_or_default();
            let truncated = rows.len() > limit;
            rows.truncate(limit);
            summary.collected.push(Collected { node, rows, truncated });
        }
    }
    let mut notices = std::mem::take(&mut results.notices);
    for (stage, &count) in graph.stages.iter().zip(&results.counts) {
        summary.row_counts.extend(stage.counts_for.zip(count));
        if let (Op::Filter(_), Operator::Filter(_), Some(0)) = (&stage.op, &*plan[stage.statement].operator, count)
            && let Some(rows_in @ 1..) = results.counts[stage.inputs[0]]
        {
            notices.push((stage.statement, NoticeKind::FilterKeptNothing { rows_in }));
        }
    }
    notices.sort_by_key(|(node, _)| *node);
    for (node, kind) in notices {
        summary.notices.push(Notice { statement: Statement::new(node, &plan[node]), kind });
    }
    summary
}
