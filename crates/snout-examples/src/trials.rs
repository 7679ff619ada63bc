//! Runs the plan on the input rows that are tried, and keeps the best so far.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use snout_data::{Tuple, Type, Value};
use snout_exec::{Collected, Error, ErrorKind, Summary, Target};
use snout_plan::{Expr, ExprKind, JoinStrategy, NodeId, Operator, Plan};

use crate::goals::{Goal, goals};
use crate::{Examples, Request, Row, Table};

/// The rows of each LOAD.
pub(crate) type Inputs = BTreeMap<NodeId, Vec<Row>>;

const ROWS_SHOWN: usize = 100;
/// Trials times statements, for one stage of the work, so that time grows no faster than the script.
const EFFORT: usize = 20_000;
const FEWEST_TRIALS: usize = 24;
const MOST_TRIALS: usize = 500;

pub(crate) struct Trials<'a> {
    pub request: &'a Request<'a>,
    /// The request's plan, with the goals' twins.
    pub plan: Plan,
    pub goals: Vec<Goal>,
    pub best: Trial,
    failure: Option<Error>,
}

#[derive(Default)]
pub(crate) struct Trial {
    pub inputs: Inputs,
    pub counts: BTreeMap<NodeId, u64>,
    /// Whether each goal is met.
    pub met: Vec<bool>,
}

impl Trial {
    /// A better trial has a greater worth. The ends that it reaches count first, then the other tables that it fills.
    pub(crate) fn worth(&self, goals: &[Goal]) -> (usize, usize, usize) {
        let (mut ends, mut essential, mut all) = (0, 0, 0);
        for (goal, &is_met) in goals.iter().zip(&self.met) {
            if is_met {
                ends += usize::from(matches!(goal, Goal::End(_)));
                essential += usize::from(goal.is_essential());
                all += 1;
            }
        }
        (ends, essential, all)
    }

    pub(crate) fn has_rows(&self, node: NodeId) -> bool {
        self.counts.get(&node).is_some_and(|&count| count > 0)
    }
}

impl<'a> Trials<'a> {
    pub(crate) fn new(request: &'a Request<'a>) -> Trials<'a> {
        let mut plan = request.plan.clone();
        for node in &mut plan.nodes {
            node.operator = match &*node.operator {
                // To keep every row is one of the things that a SAMPLE may do.
                Operator::Sample(_) => {
                    let kind = ExprKind::Constant(Value::Boolean(true));
                    let condition = Expr::added(kind, Type::Boolean, Default::default());
                    Arc::new(Operator::Assert { condition, message: None })
                }
                // Example rows are not sorted, as a merge join needs them.
                Operator::Join { inputs, .. } => {
                    Arc::new(Operator::Join { inputs: inputs.clone(), strategy: JoinStrategy::Hash })
                }
                _ => continue,
            };
        }
        let goals = goals(&mut plan, request.nodes, request.ends);
        Trials { request, plan, goals, best: Trial::default(), failure: None }
    }

    pub(crate) fn loads(&self) -> impl Iterator<Item = NodeId> + use<'a> {
        let request = self.request;
        request
            .nodes
            .iter()
            .copied()
            .filter(|&node| matches!(*request.plan[node].operator, Operator::Load(_) | Operator::Rows(_)))
    }

    /// How many trials one stage may make.
    pub(crate) fn allowance(&self) -> usize {
        let most = if self.request.runs_code { 2 * FEWEST_TRIALS } else { MOST_TRIALS };
        (EFFORT / self.request.nodes.len().max(1)).clamp(FEWEST_TRIALS, most)
    }

    pub(crate) fn lacks_data(&self) -> bool {
        self.loads().any(|load| self.request.is_absent(load))
    }

    /// A job that fails on real rows alone would fail in Pig, but one with an empty input may only lack its rows.
    pub(crate) fn start(&mut self, inputs: Inputs) -> Result<(), Error> {
        self.best = Trial { inputs: inputs.clone(), counts: BTreeMap::new(), met: vec![false; self.goals.len()] };
        self.accept(inputs)?;
        match &self.failure {
            Some(failure) if !self.lacks_data() => Err(failure.clone()),
            _ => Ok(()),
        }
    }

    fn run(&self, inputs: Inputs) -> Result<Trial, Error> {
        let twins = (self.request.plan.nodes.len() as u32..self.plan.nodes.len() as u32).map(NodeId);
        let targets = self.request.nodes.iter().copied().chain(twins).map(Target::Run).collect();
        let counts = self.execute(&inputs, targets)?.row_counts;
        let met = self.goals.iter().map(|goal| goal.is_met(&self.plan, &counts)).collect();
        Ok(Trial { inputs, counts, met })
    }

    /// Keeps the inputs if the job succeeds on them, and returns whether it did.
    pub(crate) fn accept(&mut self, inputs: Inputs) -> Result<bool, Error> {
        self.offer(inputs, |_, _| true)
    }

    /// Keeps the inputs if the job succeeds on them and `is_better` says so of the new trial and the best.
    pub(crate) fn offer(&mut self, inputs: Inputs, is_better: impl Fn(&Trial, &Trial) -> bool) -> Result<bool, Error> {
        match self.run(inputs) {
            Ok(trial) if is_better(&trial, &self.best) => {
                self.best = trial;
                return Ok(true);
            }
            Ok(_) => {}
            Err(error) if error.kind == ErrorKind::Failed => self.failure = Some(error),
            Err(error) => return Err(error),
        }
        Ok(false)
    }

    pub(crate) fn unmet(&self) -> impl Iterator<Item = Goal> {
        self.goals.iter().zip(&self.best.met).filter(|(_, met)| !**met).map(|(goal, _)| *goal)
    }

    pub(crate) fn finish(self) -> Result<Examples, Error> {
        let mut real_inputs = self.best.inputs.clone();
        for rows in real_inputs.values_mut() {
            rows.retain(|row| !row.is_made_up);
        }
        let all = self.collect(&self.best.inputs)?;
        let real =
            if real_inputs == self.best.inputs { all.clone() } else { self.collect(&real_inputs).unwrap_or_default() };
        let mut real = real.into_iter();
        let mut tables = Vec::new();
        for found in all {
            let real_rows = real.next().map_or(Vec::new(), |real| real.rows);
            tables.push(table(found, real_rows));
        }
        let has_empty_table = self.unmet().any(Goal::is_essential);
        Ok(Examples { tables, failure: if has_empty_table { self.failure } else { None } })
    }

    fn collect(&self, inputs: &Inputs) -> Result<Vec<Collected>, Error> {
        let targets = self.request.nodes.iter().map(|&node| Target::Collect { node, limit: ROWS_SHOWN });
        Ok(self.execute(inputs, targets.collect())?.collected)
    }

    fn execute(&self, inputs: &Inputs, targets: Vec<Target<'_>>) -> Result<Summary, Error> {
        let mut plan = self.plan.clone();
        for (load, rows) in inputs {
            plan.nodes[load.0 as usize].give(rows.iter().map(|row| row.cells.clone()).collect());
        }
        (self.request.execute)(&plan, targets)
    }
}

/// `real` are the rows that the node has without any made-up input. Each of them accounts for one row that was found.
fn table(found: Collected, real: Vec<Tuple>) -> Table {
    let mut unmatched: FxHashMap<Tuple, usize> = FxHashMap::default();
    for row in real {
        *unmatched.entry(row).or_default() += 1;
    }
    let mut rows = Vec::new();
    for cells in found.rows {
        let mut is_made_up = true;
        if let Some(count @ 1..) = unmatched.get_mut(&cells) {
            *count -= 1;
            is_made_up = false;
        }
        rows.push(Row { cells, is_made_up });
    }
    Table { node: found.node, rows, truncated: found.truncated }
}
