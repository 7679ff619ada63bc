//! What a pipeline calls while rows are being followed.

use std::rc::Rc;

use parking_lot::Mutex;
use snout_data::batch::Batch;
use snout_plan::{Node, NodeId, Operator, Plan};

use super::blame::{Paired, causes};
use super::flattening::Generation;
use super::held::{HeldMarks, Ticket};
use super::{Event, Mark, Trace};
use crate::context::Context;
use crate::evaluate::{Evaluator, Scope, true_rows};
use crate::fault::{Fault, Result};
use crate::graph::{self, Expr, Foreach, Goal, Graph, Op, Purpose, Shuffle, StageId};
use crate::product::Factor;
use crate::statistics::wording::{has_null, key_text};
use crate::task::{Batches, Rows};

pub(crate) struct Tracer<'r> {
    trace: &'r Trace,
    plan: &'r Plan,
    graph: &'r Graph,
    context: &'r Context<'r>,
    condition: Option<Expr>,
    /// For each stage, whether a followed row can go into it.
    is_downstream: Vec<bool>,
    /// For each stage that has held rows.
    held: Vec<Mutex<Option<HeldMarks>>>,
}

impl<'r> Tracer<'r> {
    pub(crate) fn new(
        trace: &'r Trace,
        plan: &'r Plan,
        graph: &'r Graph,
        context: &'r Context<'r>,
    ) -> Result<Tracer<'r>, crate::Error> {
        let mut is_downstream: Vec<bool> = Vec::new();
        for stage in &graph.stages {
            let is_start = |input: StageId| graph.stages[input].counts_for == Some(trace.start);
            is_downstream.push(stage.inputs.iter().any(|&input| is_downstream[input] || is_start(input)));
        }
        let condition = lower_condition(trace, plan, context).map_err(|fault| fault.into_error(plan, trace.start))?;
        let held = graph.stages.iter().map(|_| Mutex::default()).collect();
        Ok(Tracer { trace, plan, graph, context, condition, is_downstream, held })
    }

    /// Returns the rows that a stage is to hold or join in place of these.
    pub(crate) fn enter(&self, id: StageId, input: usize, keys: &Batch, rows: &Rows) -> Rows {
        let (stage, marks) = (&self.graph.stages[id], rows.marks.as_deref().unwrap_or_default());
        let mut batch = rows.batch.clone();
        let mut held = self.held[id].lock();
        match &stage.op {
            _ if !self.is_downstream[id] => {}
            Op::Shuffle(_) | Op::Limit(_) | Op::Wait => {
                batch = held.get_or_insert_default().with_headers(input, keys, &batch, marks);
            }
            Op::Aggregate(_) => held.get_or_insert_default().enter_distinct(&batch, marks),
            Op::Scalar(_) => self.note_for_all(stage.statement, marks, &Event::ReadAsScalar),
            Op::Stream { .. } => self.note_for_all(stage.statement, marks, &Event::Streamed),
            _ => {}
        }
        Rows { batch, lines: rows.lines.clone(), marks: None }
    }

    fn note_for_all(&self, node: NodeId, marks: &[Mark], event: &Event) {
        let bits = marks.iter().fold(0, |bits, mark| bits | mark.bits());
        self.trace.found.lock().add_event(node, bits, || event.clone());
    }

    /// Returns the rows that a stage gives, with their marks and without what [`Tracer::enter`] has added.
    pub(crate) fn leave(&self, id: StageId, mut rows: Rows) -> Result<Rows> {
        let stage = &self.graph.stages[id];
        if rows.batch.is_empty() {
            return Ok(rows);
        }
        if let Some(held) = &mut *self.held[id].lock() {
            let (batch, marks) = match &stage.op {
                Op::Aggregate(_) => (rows.batch.clone(), held.leave_distinct(&rows.batch)),
                Op::Shuffle(Shuffle { purpose: Purpose::Group { .. }, .. }) => held.leave_grouped(&rows.batch),
                Op::Shuffle(Shuffle { purpose: Purpose::Join { .. }, sides, .. }) => {
                    held.leave_joined(&rows.batch, sides)
                }
                Op::Shuffle(Shuffle { purpose: Purpose::Rank { .. }, .. }) => held.leave_singly(&rows.batch, 1),
                _ => held.leave_singly(&rows.batch, 0),
            };
            (rows.batch, rows.marks) = (batch, Some(marks.into()));
        }
        if stage.counts_for == Some(self.trace.start) {
            rows.marks = Some(self.choose(&rows.batch)?);
        }
        // Most batches have no followed row, and then cost the later stages nothing.
        rows.marks = rows.marks.filter(|marks| marks.iter().any(|mark| mark.bits() != 0));
        if let (Some(node), Some(marks)) = (stage.counts_for, &rows.marks) {
            self.trace.found.lock().add_rows(node, &rows.batch, marks);
        }
        Ok(rows)
    }

    fn choose(&self, rows: &Batch) -> Result<Rc<[Mark]>> {
        let chosen = match &self.condition {
            Some(condition) => {
                let truths = Evaluator::new(self.context).test(condition, &Scope::new(rows, &[]));
                true_rows(&truths.map_err(|fault| fault.during("cannot choose the rows to follow"))?)
            }
            None => (0..rows.len() as u32).collect(),
        };
        let mut journeys = self.trace.found.lock();
        journeys.chosen += chosen.len() as u64;
        let mut marks = Vec::new();
        for &row in chosen.iter().take(self.trace.most_rows - journeys.rows.len()) {
            marks.resize(rows.len(), Mark::default());
            marks[row as usize].whole = 1 << journeys.rows.len();
            journeys.rows.push(Default::default());
        }
        Ok(marks.into())
    }

    pub(crate) fn filter(&self, id: StageId, lowered: &Expr, rows: &Rows, truths: &[Option<bool>]) {
        let Some(marks) = &rows.marks else { return };
        let node = self.graph.stages[id].statement;
        let (mut journeys, mut evaluator) = (self.trace.found.lock(), Evaluator::new(self.context));
        for (row, (mark, &truth)) in marks.iter().zip(truths).enumerate() {
            if truth == Some(true) {
                continue;
            }
            journeys.add_drop(node, mark.bits(), || {
                let Operator::Filter(written) = &*self.plan[node].operator else { return Some(Event::NotSampled) };
                let alone = rows.batch.take(&[row as u32]);
                Some(Event::Filtered(causes(&mut evaluator, Paired { written, lowered }, &alone, truth)))
            });
        }
    }

    /// Does what [`Rows::expand`] does.
    pub(crate) fn expand(&self, id: StageId, lowered: &Foreach, rows: &Rows, factors: Vec<Factor>) -> Batches {
        let node = self.graph.stages[id].statement;
        let (Some(marks), Operator::Foreach(written)) = (&rows.marks, &*self.plan[node].operator) else {
            return rows.clone().expand(factors);
        };
        let (evaluator, journeys) = (Evaluator::new(self.context), &mut *self.trace.found.lock());
        Generation { evaluator, journeys, node, written, lowered, factors }.expand(rows, marks)
    }

    /// Accounts for the rows that went into a stage, and never left it or left it without a partner.
    pub(crate) fn end(self) {
        let mut journeys = self.trace.found.lock();
        for (stage, held) in self.graph.stages.iter().zip(self.held) {
            for ticket in held.into_inner().unwrap_or_default().tickets {
                if !ticket.has_left {
                    journeys.add_drop(stage.statement, ticket.mark.bits(), || Some(fate(&stage.op, &ticket)));
                } else if ticket.is_padded {
                    journeys.add_event(stage.statement, ticket.mark.bits(), || fate(&stage.op, &ticket));
                }
            }
        }
    }
}

fn fate(op: &Op, ticket: &Ticket) -> Event {
    let Ticket { input, key, position, has_left, .. } = ticket;
    match op {
        Op::Limit(_) => Event::PastLimit(*position),
        _ if key.is_empty() => Event::NothingToCross,
        _ => Event::Unmatched { input: *input, key: key_text(key), is_null: has_null(key), is_kept: *has_left },
    }
}

/// Lowers the condition as the FILTER of a plan of its own.
fn lower_condition(trace: &Trace, plan: &Plan, context: &Context<'_>) -> Result<Option<Expr>> {
    let Some(condition) = &trace.condition else { return Ok(None) };
    let node = |operator| Node::unwritten(operator, plan[trace.start].schema.clone(), plan[trace.start].origin.clone());
    let filter = Node { inputs: vec![NodeId(0)], ..node(Operator::Filter(condition.clone())) };
    let nodes = vec![node(Operator::Rows([].into())), filter];
    let alone = Plan { nodes, release: plan.release, ..Plan::default() };
    let graph = graph::lower(&alone, &[(NodeId(1), Goal::Run)], &context.environment)
        .map_err(|error| Fault::of_kind(error.kind, error.message))?;
    if let Some(call) = graph.hosted.first() {
        return Err(Fault::new(format!("the condition that chooses the rows to follow cannot call `{}`", call.name)));
    }
    Ok(graph.stages.into_iter().find_map(|stage| if let Op::Filter(only) = stage.op { Some(only) } else { None }))
}
