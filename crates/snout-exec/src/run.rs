//! Runs the steps in order. Each LOAD, and each sink once its inputs are complete, is the source of one pipeline.

use std::io::Write;

use rustc_hash::{FxHashMap, FxHashSet};
use snout_data::{Tuple, Value};
use snout_plan::{NodeId, Plan};
use snout_storage::{FileSystem, InputFile, Output};

use crate::context::Context;
use crate::evaluate::{Evaluator, row_count};
use crate::fault::{Fault, Result, quote};
use crate::graph::{Graph, Op, StepId, StoreWith};
use crate::hosted::HostedCall;
use crate::pipeline::{Pipeline, Role};
use crate::sinks::{self, Aggregator, Collector, Outcome, Shuffler, Sink, Spool};
use crate::task::{Source, given};
use crate::verdict::Verdict;
use crate::{Error, NoticeKind, hosted, load};

pub(crate) type Writers<'r> = FxHashMap<usize, &'r mut (dyn Write + Send)>;

/// What a run leaves, by step.
#[derive(Default)]
pub(crate) struct Results {
    /// `None` where a LIMIT stopped the step early.
    pub counts: Vec<Option<u64>>,
    pub collected: FxHashMap<StepId, Vec<Tuple>>,
    pub outputs: Vec<(StepId, Output)>,
    pub notices: Vec<(NodeId, NoticeKind)>,
}

pub(crate) fn run<'r>(
    plan: &'r Plan,
    graph: &'r Graph,
    files: &'r FileSystem,
    writers: Writers<'r>,
    context: &'r Context<'r>,
) -> Result<Results, Error> {
    let roles = graph.steps.iter().map(|_| Role::Unreached).collect();
    let results = Results { counts: vec![Some(0); graph.steps.len()], ..Results::default() };
    let mut run = Run {
        plan,
        graph,
        files,
        writers,
        context,
        readers: graph.readers(),
        roles,
        fed: FxHashSet::default(),
        results,
        verdict: Verdict::default(),
    };
    let blame = |call: &HostedCall, fault: Fault| fault.into_error(plan, call.statement);
    graph.hosted.iter().try_for_each(|call| call.start().map_err(|fault| blame(call, fault)))?;
    for id in 0..graph.steps.len() {
        run.step(id).map_err(|error| hosted::blame_misfit(plan, graph, error))?;
    }
    graph.hosted.iter().try_for_each(|call| call.finish().map_err(|fault| blame(call, fault)))?;
    run.results.notices.extend(run.verdict.into_notices(plan));
    hosted::store_side_outputs(plan, graph, &mut run.results.outputs)?;
    run.results.notices.extend(hosted::misfit_notices(plan, graph));
    Ok(run.results)
}

struct Run<'r> {
    plan: &'r Plan,
    graph: &'r Graph,
    files: &'r FileSystem,
    writers: Writers<'r>,
    context: &'r Context<'r>,
    readers: Vec<Vec<(StepId, usize)>>,
    roles: Vec<Role<'r>>,
    /// The inputs of steps that some pipeline has reached.
    fed: FxHashSet<(StepId, usize)>,
    results: Results,
    verdict: Verdict,
}

impl<'r> Run<'r> {
    fn error(&self, step: StepId, fault: Fault) -> Error {
        fault.into_error(self.plan, self.graph.steps[step].statement)
    }

    fn step(&mut self, id: StepId) -> Result<(), Error> {
        match self.complete(id).map_err(|fault| self.error(id, fault))? {
            Some(source) => self.pipeline(id, source),
            None => Ok(()),
        }
    }

    /// Ends a step, all of whose inputs have run, and gives the rows that it has yet to pass on.
    fn complete(&mut self, id: StepId) -> Result<Option<Source<'r>>> {
        self.context.check_cancelled()?;
        let step = &self.graph.steps[id];
        if let Op::Load(load) = &step.op {
            let node = &self.plan[step.statement];
            let mut loader = load::loader(load, node.schema.as_ref(), &self.context.environment)?;
            self.verdict.add_misreadings(step.statement, load::begin(&mut loader, load, node, self.files)?);
            return Ok(Some(load::source(loader, load, step.statement, node.schema.as_ref(), self.context)));
        }
        if let Some(rows) = hosted::rows_after_the_last(step, self.context) {
            return Ok(Some(rows));
        }
        if let Op::Rows { rows, width } = &step.op {
            return Ok(Some(given(rows, *width)));
        }
        if let Op::UserLoad { class, path, .. } = &step.op {
            let node = &self.plan[step.statement];
            let location = hosted::location(path, node.origin.folder.as_deref(), self.files)?;
            return hosted::load(class, &location, node, self.context.options).map(Some);
        }
        let Role::Holds { sink, .. } = std::mem::take(&mut self.roles[id]) else { return Ok(None) };
        match (sink.finish()?, &step.op) {
            (Outcome::Rows(input), Op::Stream { command, width }) => {
                return hosted::stream(command, input, *width, self.context.options).map(Some);
            }
            (Outcome::Rows(source), _) => return Ok(Some(source)),
            (Outcome::Collected(rows), Op::Scalar(slot)) => drop(self.context.scalars[*slot].set(only_row(rows)?)),
            (Outcome::Collected(rows), _) => drop(self.results.collected.insert(id, rows)),
            (Outcome::Written(output), _) => self.results.outputs.push((id, output)),
            (Outcome::Printed, _) => {}
        }
        Ok(None)
    }

    fn pipeline(&mut self, source: StepId, tasks: Source<'r>) -> Result<(), Error> {
        let (mut streaming, mut sinks, mut seen) = (vec![source], Vec::new(), FxHashSet::default());
        let mut next = 0;
        while let Some(&from) = streaming.get(next) {
            next += 1;
            for (reader, input) in self.readers[from].clone() {
                self.settle(reader, input, source).map_err(|fault| self.error(reader, fault))?;
                if seen.insert(reader) {
                    if matches!(self.roles[reader], Role::Holds { .. }) { &mut sinks } else { &mut streaming }
                        .push(reader);
                }
            }
        }
        let (context, graph) = (self.context, self.graph);
        let reads_all = streaming.iter().any(|&id| matches!(graph.steps[id].op, Op::Discard));
        let statements: FxHashSet<NodeId> =
            streaming[1..].iter().chain(&sinks).map(|&id| graph.steps[id].statement).collect();
        let calls: Vec<_> = graph.hosted.iter().filter(|call| statements.contains(&call.statement)).cloned().collect();
        let is_serial = !calls.is_empty();
        let tasks = hosted::in_pigs_order(tasks, calls);
        let pipeline = Pipeline {
            context,
            graph,
            readers: &self.readers,
            roles: &self.roles,
            source,
            sinks: &sinks,
            reads_all,
            is_serial,
        };
        let report = pipeline.run(tasks);
        let files: &[InputFile] = if let Op::Load(load) = &graph.steps[source].op { load.files() } else { &[] };
        if let Some(failure) = report.failure {
            let input = report.notes.locate(failure.position, files).map(Box::new);
            return Err(Error { input, ..self.error(failure.step, failure.fault) });
        }
        for id in sinks {
            if let Role::Holds { turns, .. } = &mut self.roles[id] {
                *turns += report.tasks;
            }
        }
        for id in streaming {
            let (count, added) = (&mut self.results.counts[id], report.counts.get(&id).unwrap_or(&0));
            *count = count.filter(|_| !report.stopped_early).map(|count| count + added);
        }
        self.verdict.add(report.notes, graph.steps[source].statement, files, report.stopped_early);
        Ok(())
    }

    /// Chooses the role of a step that rows from `source` are about to reach.
    fn settle(&mut self, id: StepId, input: usize, source: StepId) -> Result<()> {
        let step = &self.graph.steps[id];
        // Steps run in order, so those before the source are complete.
        let can_stream = step.streamed_input() == Some(input) && step.prerequisites().all(|other| other < source);
        let is_first_source = self.fed.insert((id, input));
        let role = match &self.roles[id] {
            Role::Unreached if can_stream && matches!(step.op, Op::Wait) => Role::Streams,
            Role::Unreached => self.sink(id)?.map_or(Role::Streams, |sink| Role::Holds { sink, turns: 0 }),
            Role::Holds { .. } if can_stream && is_first_source => {
                let Role::Holds { sink, .. } = &mut self.roles[id] else { return Ok(()) };
                let Some(table) = sink.take_table() else { return Ok(()) };
                Role::Probes(table)
            }
            _ => return Ok(()),
        };
        self.roles[id] = role;
        Ok(())
    }

    fn sink(&mut self, id: StepId) -> Result<Option<Box<dyn Sink<'r> + 'r>>> {
        let (step, context) = (&self.graph.steps[id], self.context);
        Ok(Some(match &step.op {
            Op::Shuffle(shuffle) => Box::new(Shuffler::new(shuffle, context)),
            Op::Aggregate(aggregation) => Box::new(Aggregator::new(aggregation, context)),
            Op::Limit(count) => Box::new(Spool::new(row_count(&Evaluator::new(context).constant(count)?)?, context)),
            Op::Wait | Op::Stream { .. } => Box::new(Spool::new(usize::MAX, context)),
            Op::Scalar(_) | Op::Collect => Box::new(Collector::new(context)),
            Op::Store(store) => {
                let node = &self.plan[step.statement];
                let output =
                    self.files.output(&store.path, node.origin.folder.as_deref(), store.overwrites(context.options))?;
                let schema = node.schema.as_ref();
                match &store.storer {
                    StoreWith::Bundled(storer) => sinks::store(storer, schema, store.reduces, output, context)?,
                    StoreWith::User(class) => hosted::store(class, schema, store.reduces, output, context)?,
                }
            }
            Op::Dump(target) => return Ok(self.writers.remove(target).map(|out| sinks::dump(out, context))),
            _ => return Ok(None),
        }))
    }
}

fn only_row(rows: Vec<Tuple>) -> Result<Tuple> {
    match &rows[..] {
        [first, second, ..] => {
            let [first, second] = [first, second].map(|row| quote(&Value::Tuple(row.clone())));
            Err(Fault::new(format!("a relation that is used as a scalar has more than one row: {first}, {second}")))
        }
        _ => Ok(rows.into_iter().next().unwrap_or_default()),
    }
}
