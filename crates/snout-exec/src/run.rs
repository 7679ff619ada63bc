//! Runs the stages in order. Each LOAD, and each sink once its inputs are complete, is the source of one pipeline.

use std::io::Write;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use snout_data::{Tuple, Value};
use snout_plan::{NodeId, Plan};
use snout_storage::{Condition, FileSystem, InputFile, Output};

use crate::context::Context;
use crate::evaluate::{Evaluator, row_count};
use crate::fault::{Fault, Result, quote};
use crate::graph::{Goal, Graph, Op, StageId, StoreWith};
use crate::hosted::{HostedCall, Pace};
use crate::options::Visitor;
use crate::pig_bugs::MergeJoinEnd;
use crate::pipeline::{Pipeline, Role};
use crate::sinks::{self, Aggregator, Collector, Outcome, Shuffler, Sink, Spool};
use crate::statistics::Meters;
use crate::task::{TaskSource, given};
use crate::trace::Tracer;
use crate::verdict::Verdict;
use crate::{Error, NoticeKind, Target, hosted, load, optimise};

/// Where the rows of each target go, by the target's number.
pub(crate) type Writers<'r> = FxHashMap<usize, Recipient<'r>>;

pub(crate) enum Recipient<'r> {
    Text(&'r mut (dyn Write + Send)),
    Batches(Visitor<'r>),
}

impl<'w> Recipient<'w> {
    /// A mutable reference to a trait object does not take on a shorter lifetime by itself.
    fn shortened<'r>(self) -> Recipient<'r>
    where
        'w: 'r,
    {
        match self {
            Recipient::Text(out) => Recipient::Text(out),
            Recipient::Batches(visitor) => Recipient::Batches(visitor),
        }
    }
}

/// Separates what each target computes from where its rows go.
pub(crate) fn goals_and_writers(targets: Vec<Target<'_>>) -> (Vec<(NodeId, Goal)>, Writers<'_>) {
    let mut writers = Writers::default();
    let mut goals = Vec::new();
    for (index, target) in targets.into_iter().enumerate() {
        goals.push(match target {
            Target::Run(node) => (node, Goal::Run),
            Target::Collect { node, limit } => (node, Goal::Collect { limit }),
            Target::Dump { node, out } => {
                writers.insert(index, Recipient::Text(out));
                (node, Goal::Dump)
            }
            Target::Visit { node, visit } => {
                writers.insert(index, Recipient::Batches(visit));
                (node, Goal::Dump)
            }
        });
    }
    (goals, writers)
}

/// What a run leaves, by stage.
#[derive(Default)]
pub(crate) struct Results {
    /// `None` where a LIMIT stopped the stage early.
    pub counts: Vec<Option<u64>>,
    pub collected: FxHashMap<StageId, Vec<Tuple>>,
    pub outputs: Vec<(StageId, Output)>,
    pub notices: Vec<(NodeId, NoticeKind)>,
}

pub(crate) fn run<'r, 'w: 'r>(
    plan: &'r Plan,
    graph: &'r Graph,
    files: &'r FileSystem,
    writers: Writers<'w>,
    context: &'r Context<'r>,
) -> Result<Results, Error> {
    let writers = writers.into_iter().map(|(index, out)| (index, out.shortened())).collect();
    let meters = context.options.statistics.as_ref().map(|_| Arc::new(Meters::new(plan, graph)));
    let tracer = context.options.trace.as_ref().map(|trace| Tracer::new(trace, plan, graph, context)).transpose()?;
    let roles = graph.stages.iter().map(|_| Role::Unreached).collect();
    let results = Results { counts: vec![Some(0); graph.stages.len()], ..Results::default() };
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
        meters,
        tracer,
    };
    for call in &graph.hosted {
        call.start().map_err(|fault| fault.into_error(plan, call.statement))?;
    }
    for id in 0..graph.stages.len() {
        run.stage(id).map_err(|error| hosted::blame_misfit(plan, graph, error))?;
    }
    for call in &graph.hosted {
        call.finish().map_err(|fault| fault.into_error(plan, call.statement))?;
    }
    run.results.notices.extend(run.verdict.into_notices(plan));
    hosted::store_side_outputs(plan, graph, &mut run.results.outputs)?;
    run.results.notices.extend(hosted::misfit_notices(plan, graph));
    if let (Some(meters), Some(statistics)) = (&run.meters, &context.options.statistics) {
        meters.report(plan, graph, &run.results.counts, statistics);
    }
    if let Some(tracer) = run.tracer {
        tracer.end();
    }
    Ok(run.results)
}

struct Run<'r> {
    plan: &'r Plan,
    graph: &'r Graph,
    files: &'r FileSystem,
    writers: Writers<'r>,
    context: &'r Context<'r>,
    readers: Vec<Vec<(StageId, usize)>>,
    roles: Vec<Role<'r>>,
    /// The inputs of stages that some pipeline has reached.
    fed: FxHashSet<(StageId, usize)>,
    results: Results,
    verdict: Verdict,
    meters: Option<Arc<Meters>>,
    tracer: Option<Tracer<'r>>,
}

/// The stages that the rows of one pipeline reach.
struct Reached {
    /// The pipeline's source, and then the stages that pass rows on.
    streaming: Vec<StageId>,
    sinks: Vec<StageId>,
}

impl Reached {
    /// The calls of the user's code that the rows may meet.
    fn hosted_calls(&self, graph: &Graph) -> Vec<Arc<HostedCall>> {
        let stages = self.streaming[1..].iter().chain(&self.sinks);
        let statements: FxHashSet<NodeId> = stages.map(|&id| graph.stages[id].statement).collect();
        graph.hosted.iter().filter(|call| statements.contains(&call.statement)).cloned().collect()
    }
}

impl<'r> Run<'r> {
    fn error(&self, stage: StageId, fault: Fault) -> Error {
        fault.into_error(self.plan, self.graph.stages[stage].statement)
    }

    fn stage(&mut self, id: StageId) -> Result<(), Error> {
        match self.complete(id).map_err(|fault| self.error(id, fault))? {
            Some(source) => self.pipeline(id, source),
            None => Ok(()),
        }
    }

    /// Ends a stage, all of whose inputs have run, and gives the rows that it has yet to pass on.
    fn complete(&mut self, id: StageId) -> Result<Option<TaskSource<'r>>> {
        self.context.check_cancelled()?;
        let meters = self.meters.clone();
        let _timer = meters.as_ref().map(|meters| meters.time(id));
        let stage = &self.graph.stages[id];
        if let Op::Load(load) = &stage.op {
            let node = &self.plan[stage.statement];
            let mut loader = load::loader(load, node.schema.as_ref(), &self.context.environment)?;
            self.verdict.add_misreadings(stage.statement, load::begin(&mut loader, load, node, self.files)?);
            let conditions = self.conditions_after(id);
            return Ok(Some(load::source(
                loader,
                load,
                stage.statement,
                node.schema.as_ref(),
                conditions,
                self.context,
            )));
        }
        if let Some(rows) = hosted::rows_after_the_last(stage, self.context) {
            return Ok(Some(rows));
        }
        if let Op::Rows { rows, width } = &stage.op {
            return Ok(Some(given(rows, *width)));
        }
        if let Op::UserLoad { class, path, .. } = &stage.op {
            let node = &self.plan[stage.statement];
            let location = hosted::location(path, node.origin.folder.as_deref(), self.files)?;
            return hosted::load(class, &location, node, self.context.options).map(Some);
        }
        let sink = match std::mem::take(&mut self.roles[id]) {
            Role::Holds { sink, .. } => sink,
            Role::Probes(table) => return table.finish().map(|()| None),
            Role::Unreached | Role::Streams => return Ok(None),
        };
        match (sink.finish()?, &stage.op) {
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

    /// What each row of a LOAD must meet, if only a FILTER reads it and nothing else is to see the rows.
    fn conditions_after(&self, load: StageId) -> Vec<Condition> {
        let is_watched = self.meters.is_some() || self.tracer.is_some() || self.context.options.watcher.is_some();
        if is_watched || !self.context.options.optimise {
            return Vec::new();
        }
        let [(reader, _)] = self.readers[load][..] else { return Vec::new() };
        let Op::Filter(condition) = &self.graph.stages[reader].op else { return Vec::new() };
        optimise::comparisons(condition)
    }

    fn pipeline(&mut self, source: StageId, tasks: TaskSource<'r>) -> Result<(), Error> {
        let reached = self.reach(source)?;
        let graph = self.graph;
        let calls = reached.hosted_calls(graph);
        let pace = Pace::of(&calls, graph, &self.readers, self.context.options);
        let pace = pace.map_err(|fault| self.error(source, fault))?;
        let pipeline = Pipeline {
            context: self.context,
            plan: self.plan,
            graph,
            readers: &self.readers,
            roles: &self.roles,
            source,
            sinks: &reached.sinks,
            reads_all: self.tracer.is_some()
                || reached.streaming.iter().any(|&id| matches!(graph.stages[id].op, Op::Discard)),
            is_serial: self.tracer.is_some() || !calls.is_empty(),
            pace,
            meters: self.meters.as_deref(),
            tracer: self.tracer.as_ref(),
        };
        let mut report = pipeline.run(tasks);
        *report.counts.entry(source).or_default() += report.notes.skipped_rows;
        let files: &[InputFile] = if let Op::Load(load) = &graph.stages[source].op { load.files() } else { &[] };
        if let Some(failure) = report.failure {
            let input = report.notes.locate(failure.position, files).map(Box::new);
            return Err(Error { input, ..self.error(failure.stage, failure.fault) });
        }
        for id in reached.sinks {
            if let Role::Holds { turns, .. } = &mut self.roles[id] {
                *turns += report.tasks;
            }
        }
        for id in reached.streaming {
            match &mut self.results.counts[id] {
                Some(count) if !report.stopped_early => *count += report.counts.get(&id).unwrap_or(&0),
                count => *count = None,
            }
        }
        self.verdict.add(report.notes, graph.stages[source].statement, files, report.stopped_early);
        Ok(())
    }

    /// Finds the stages that the rows of `source` reach, and settles the role of each.
    fn reach(&mut self, source: StageId) -> Result<Reached, Error> {
        let mut reached = Reached { streaming: vec![source], sinks: Vec::new() };
        let mut seen = FxHashSet::default();
        let mut next = 0;
        while let Some(&from) = reached.streaming.get(next) {
            next += 1;
            for (reader, input) in self.readers[from].clone() {
                self.settle(reader, input, source).map_err(|fault| self.error(reader, fault))?;
                if !seen.insert(reader) {
                    continue;
                }
                match self.roles[reader] {
                    Role::Holds { .. } => reached.sinks.push(reader),
                    _ => reached.streaming.push(reader),
                }
            }
        }
        Ok(reached)
    }

    /// Chooses the role of a stage that rows from `source` are about to reach.
    fn settle(&mut self, id: StageId, input: usize, source: StageId) -> Result<()> {
        let stage = &self.graph.stages[id];
        // Stages run in order, so those before the source are complete.
        let can_stream =
            stage.streamed_input() == Some(input) && stage.prerequisites().iter().all(|&other| other < source);
        let is_first_source = self.fed.insert((id, input));
        let role = match &self.roles[id] {
            Role::Unreached if can_stream && matches!(stage.op, Op::Wait) => Role::Streams,
            Role::Unreached => match self.sink(id)? {
                Some(sink) => Role::Holds { sink, turns: 0 },
                None => Role::Streams,
            },
            Role::Holds { .. } if can_stream && is_first_source => {
                let Role::Holds { sink, .. } = &mut self.roles[id] else { return Ok(()) };
                let _timer = self.meters.as_ref().map(|meters| meters.time(id));
                let Some(table) = sink.take_table() else { return Ok(()) };
                Role::Probes(table)
            }
            _ => return Ok(()),
        };
        self.roles[id] = role;
        Ok(())
    }

    fn sink(&mut self, id: StageId) -> Result<Option<Box<dyn Sink<'r> + 'r>>> {
        let (stage, context) = (&self.graph.stages[id], self.context);
        Ok(Some(match &stage.op {
            Op::Shuffle(shuffle) => {
                let census = self.meters.as_ref().and_then(|meters| meters.census(id));
                Box::new(Shuffler::new(shuffle, MergeJoinEnd::of(self.plan, stage.statement), census, context))
            }
            Op::Aggregate(aggregation) => Box::new(Aggregator::new(aggregation, context)),
            Op::Limit(count) => Box::new(Spool::new(row_count(&Evaluator::new(context).constant(count)?)?, context)),
            Op::Wait | Op::Stream { .. } => Box::new(Spool::new(usize::MAX, context)),
            Op::Scalar(_) | Op::Collect => Box::new(Collector::new(context)),
            Op::Store(store) => {
                let node = &self.plan[stage.statement];
                let output =
                    self.files.output(&store.path, node.origin.folder.as_deref(), store.overwrites(context.options))?;
                let schema = node.schema.as_ref();
                match &store.storer {
                    StoreWith::Bundled(storer) => sinks::store(storer, schema, store.reduces, output, context)?,
                    StoreWith::User(class) => hosted::store(class, schema, store.reduces, output, context)?,
                }
            }
            Op::Dump(target) => match self.writers.remove(target) {
                Some(Recipient::Text(out)) => sinks::dump(out, context),
                Some(Recipient::Batches(visitor)) => sinks::visit(visitor, context),
                None => return Ok(None),
            },
            _ => return Ok(None),
        }))
    }
}

fn only_row(rows: Vec<Tuple>) -> Result<Tuple> {
    match &rows[..] {
        [first, second, ..] => {
            let first = quote(&Value::Tuple(first.clone()));
            let second = quote(&Value::Tuple(second.clone()));
            Err(Fault::new(format!("a relation that is used as a scalar has more than one row: {first}, {second}")))
        }
        _ => Ok(rows.into_iter().next().unwrap_or_default()),
    }
}
