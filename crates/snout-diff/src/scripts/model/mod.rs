//! One version of a script, made ready to run many times on rows that are given.

mod made_up;
mod reloading;
mod variants;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use snout_analysis::Analysis;
use snout_data::{Tuple, Value};
use snout_examples::Results;
use snout_exec::{ErrorKind, Stubs, Target};
use snout_plan::{Action, ExprKind, Nested, NodeId, Operator, Plan, SortKey};
use snout_run::Trial;

pub(crate) use self::made_up::{MadeUp, MadeUpCall, Replaced};
pub(crate) use self::reloading::reads;
use self::variants::Variant;
use super::assumptions::{Assumed, parts};
use super::report::Statement;

/// A relation may have this many rows more than a few times the inputs'. Past that, the run is given up.
const MOST_FURTHER_ROWS: usize = 20_000;
/// To start a step costs about as much as to pass this many rows through it.
const ROWS_PER_STEP: u64 = 40;

/// The rows of each LOAD, in its types.
pub(crate) type Given = BTreeMap<NodeId, Arc<[Tuple]>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OutputKind {
    Store,
    Dump,
    /// A relation that nothing reads, in a script that neither stores nor dumps.
    Unread,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Output {
    pub kind: OutputKind,
    /// The STORE, or else the relation.
    pub node: NodeId,
    pub relation: NodeId,
}

/// How a run settles what Pig leaves open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Manner {
    Plain,
    /// Statements may be bypassed, as they are in a real run.
    Optimised,
    /// Every undefined order and random number comes from this seed.
    Shuffled(u64),
}

#[derive(Clone, Debug)]
pub(crate) enum Outcome {
    Rows(Vec<Tuple>),
    Failed {
        message: String,
        node: Option<NodeId>,
    },
    /// A join or a CROSS gave too many rows.
    TooLarge,
}

impl Outcome {
    pub(crate) fn rows(&self) -> Option<&[Tuple]> {
        if let Outcome::Rows(rows) = self { Some(rows) } else { None }
    }
}

/// Why a plan cannot be run at all.
#[derive(Clone, Debug)]
pub(crate) struct Obstacle(pub String);

pub(crate) struct Model<'a> {
    pub trial: &'a Trial<'a>,
    pub assumed: &'a Assumed,
    /// The script's plan, in which a LOAD of what the script has stored has that relation as its input.
    pub linked: Plan,
    /// The same nodes, with made-up functions in place of the code that does not run.
    pub plan: Plan,
    pub outputs: Vec<Output>,
    pub replaced: Replaced,
    /// The nodes that have given a row in any run.
    pub reached: RefCell<BTreeSet<NodeId>>,
    /// A measure of the time that the runs have taken, which is the same on every machine.
    pub work: Cell<u64>,
    made_up: Arc<MadeUp>,
    stubs: Stubs,
    plain: RefCell<Variant>,
    shuffled: RefCell<Variant>,
}

impl<'a> Model<'a> {
    pub(crate) fn new(trial: &'a Trial<'a>, assumed: &'a Assumed, trust: bool, made_up: &Arc<MadeUp>) -> Model<'a> {
        let mut stubs = Stubs::default();
        let linked = reloading::linked(trial.plan().clone());
        let mut plan = linked.clone();
        let replaced = made_up.insert(&mut plan, &mut stubs, trust, assumed);
        reloading::convert_linked_loads(&mut plan, &mut stubs, &trial.zone());
        let draw = made_up.random_number(&mut stubs);
        Model {
            trial,
            assumed,
            outputs: outputs(trial.analysis(), &linked),
            linked,
            replaced,
            reached: RefCell::default(),
            work: Cell::new(0),
            made_up: made_up.clone(),
            stubs,
            plain: Variant::plain(&plan).into(),
            shuffled: Variant::shuffled(&plan, &draw).into(),
            plan,
        }
    }

    pub(crate) fn analysis(&self) -> &'a Analysis {
        self.trial.analysis()
    }

    /// The LOADs that need rows, in order.
    pub(crate) fn loads(&self) -> Vec<NodeId> {
        let mut loads = self.plan.upstream(&Vec::from_iter(self.outputs.iter().map(|output| output.relation)));
        loads.retain(|node| matches!(*self.plan[*node].operator, Operator::Load(_)));
        loads.sort_unstable();
        loads
    }

    pub(crate) fn statement(&self, node: NodeId) -> Statement {
        let node = &self.plan[node];
        Statement { alias: node.written_alias.clone(), file: node.origin.file.clone(), line: node.origin.line }
    }

    /// Refuses a relation that needs something which snout can neither run nor make up.
    pub(crate) fn require_runnable(&self, relation: NodeId) -> Result<(), Obstacle> {
        let mut plan = self.plan.clone();
        for load in self.loads() {
            plan.nodes[load.0 as usize].give([].into());
        }
        snout_exec::check(&plan, &[relation]).map_err(|error| {
            let Some(statement) = &error.statement else { return Obstacle(error.to_string()) };
            let cause = super::unseen::described(&plan[statement.node]).unwrap_or(error.to_string());
            Obstacle(format!("{cause} (line {})", statement.origin.line))
        })
    }

    /// An outcome for each node. If the job fails, each node is run alone, to find those that fail.
    pub(crate) fn run(
        &self,
        given: &Given,
        results: &Results,
        nodes: &[NodeId],
        manner: Manner,
    ) -> Result<Vec<Outcome>, Obstacle> {
        self.made_up.start(results, manner);
        let outcomes = self.run_job(given, nodes, manner)?;
        if nodes.len() == 1 || !matches!(outcomes.first(), Some(Outcome::Failed { .. })) {
            return Ok(outcomes);
        }
        let mut outcomes = Vec::new();
        for node in nodes {
            outcomes.extend(self.run_job(given, &[*node], manner)?);
        }
        Ok(outcomes)
    }

    fn run_job(&self, given: &Given, nodes: &[NodeId], manner: Manner) -> Result<Vec<Outcome>, Obstacle> {
        let mut variant = if matches!(manner, Manner::Shuffled(_)) { &self.shuffled } else { &self.plain }.borrow_mut();
        let most_rows = MOST_FURTHER_ROWS + 4 * given.values().map(|rows| rows.len()).sum::<usize>();
        variant.prepare(given, most_rows);
        let targets = nodes.iter().map(|node| Target::Collect { node: variant.id_of(*node), limit: most_rows * 16 });
        let summary =
            match self.trial.execute_plan(&variant.plan, targets.collect(), &self.stubs, manner == Manner::Optimised) {
                Ok(summary) => summary,
                Err(error) if error.kind == ErrorKind::Failed => {
                    self.work.set(self.work.get() + ROWS_PER_STEP * self.plan.upstream(nodes).len() as u64);
                    let node = error.statement.as_ref().map(|statement| variant.origin_of(statement.node));
                    return Ok(vec![Outcome::Failed { message: error.to_string(), node }; nodes.len()]);
                }
                Err(error) if error.kind == ErrorKind::NeedsTrust => {
                    return Err(Obstacle(format!("{error}; pass `--trust` to allow it")));
                }
                Err(error) => return Err(Obstacle(error.to_string())),
            };
        let mut reached = self.reached.borrow_mut();
        for (node, count) in &summary.row_counts {
            self.work.set(self.work.get() + ROWS_PER_STEP + count);
            if *count > 0 {
                reached.insert(variant.origin_of(*node));
            }
        }
        if variant.was_cut_short(&summary, most_rows) {
            return Ok(vec![Outcome::TooLarge; nodes.len()]);
        }
        Ok(summary.collected.into_iter().map(|collected| Outcome::Rows(collected.rows)).collect())
    }

    /// Whether an output's storer writes an empty text just as it writes a null.
    pub(crate) fn writes_plain_text(&self, output: Output) -> bool {
        matches!(&*self.plan[output.node].operator, Operator::Store(store) if store.storer.facts().is_plain_text)
    }

    pub(crate) fn sorting(&self, relation: NodeId) -> Sorting {
        let mut sorting = Sorting { is_sorted: is_sorted(&self.plan, relation), sorts: 0, keys: 0, sorts_bags: false };
        for node in self.plan.upstream(&[relation]) {
            let operator = &*self.plan[node].operator;
            let mut sorts = nested_sorts(operator);
            sorting.sorts_bags |= !sorts.is_empty();
            if let Operator::Order { keys, .. } | Operator::Rank { keys, .. } = operator {
                sorts.push(keys);
            }
            sorting.sorts += sorts.len();
            sorting.keys += sorts.iter().map(|keys| keys.len()).sum::<usize>();
        }
        sorting
    }
}

/// What the statements behind a relation do to put rows in order.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sorting {
    /// Whether the relation's own rows have an order.
    pub is_sorted: bool,
    pub sorts: usize,
    /// The number of keys in all the sorts.
    pub keys: usize,
    pub sorts_bags: bool,
}

/// The keys of each nested ORDER.
fn nested_sorts(operator: &Operator) -> Vec<&[SortKey]> {
    let mut sorts = Vec::new();
    for expr in parts(operator.expressions()) {
        if let ExprKind::Nested(nested) = &expr.kind
            && let Nested::Order { keys, .. } = &**nested
        {
            sorts.push(&keys[..]);
        }
    }
    sorts
}

fn is_sorted(plan: &Plan, mut node: NodeId) -> bool {
    loop {
        match (&*plan[node].operator, &plan[node].inputs[..]) {
            (Operator::Order { keys, .. } | Operator::Rank { keys, .. }, _) if !keys.is_empty() => return true,
            (Operator::Group(_) | Operator::Distinct, _) => return false,
            (_, [only]) => node = *only,
            _ => return false,
        }
    }
}

/// Text files hold an empty text and a null alike.
pub(crate) fn with_empty_texts_as_nulls(rows: &mut [Tuple]) {
    let is_empty = |cell: &Value| match cell {
        Value::Chararray(text) => text.is_empty(),
        Value::Bytearray(bytes) => bytes.is_empty(),
        _ => false,
    };
    for row in rows.iter_mut().filter(|row| row.iter().any(is_empty)) {
        *row = row.iter().map(|cell| if is_empty(cell) { Value::Null } else { cell.clone() }).collect();
    }
}

fn outputs(analysis: &Analysis, plan: &Plan) -> Vec<Output> {
    let mut outputs = Vec::new();
    for step in &plan.steps {
        match step.action {
            Action::Sink(node) if let Some(&relation) = plan[node].inputs.first() => {
                outputs.push(Output { kind: OutputKind::Store, node, relation });
            }
            Action::Dump(node) => outputs.push(Output { kind: OutputKind::Dump, node, relation: node }),
            _ => {}
        }
    }
    if outputs.is_empty() {
        let read: BTreeSet<_> = plan.nodes.iter().flat_map(|node| node.inputs.iter().chain(&node.scalars)).collect();
        for &(_, node) in analysis.relations.iter().filter(|(_, node)| !read.contains(node)) {
            outputs.push(Output { kind: OutputKind::Unread, node, relation: node });
        }
    }
    outputs
}
