//! Turns each operator into steps, as it is written, and refuses what cannot be run.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use snout_data::{Comparison, Field, Name, Schema, Type};
use snout_functions::Environment;
use snout_plan::{self as plan, Class, JoinStrategy, KeyedInput, Node, NodeId, Operator, Plan, SortKey};
use snout_storage::StoreSite;

use super::lower_expression::Lowering;
use super::tuple_keys::{rebuilt_rows, shuffled_keys};
use super::{
    Aggregation, Call, Cast, Expr, Foreach, Graph, Held, Kind, Load, Need, Op, Purpose, Shuffle, Side, StepId, Store,
    StoreWith, UserClass, comparator,
};
use crate::Error;
use crate::fault::{Fault, Result};
use crate::hosted::{HostedStream, UserStorer};

/// A record names its input in one byte. Pig's own limit is 127.
const MOST_KEYED_INPUTS: usize = 256;

/// What is to become of a node's rows.
#[derive(Clone, Copy)]
pub(crate) enum Goal {
    Run,
    Dump,
    Collect { limit: usize },
}

pub(crate) fn lower(plan: &Plan, goals: &[(NodeId, Goal)], environment: &Environment) -> Result<Graph, Error> {
    let mut wanted = vec![false; plan.nodes.len()];
    goals.iter().for_each(|(node, _)| wanted[node.0 as usize] = true);
    for (index, node) in plan.nodes.iter().enumerate().rev() {
        if wanted[index] {
            node.inputs.iter().chain(&node.scalars).for_each(|input| wanted[input.0 as usize] = true);
        }
    }
    let mut lower =
        Lower { plan, environment, graph: Graph::default(), done: FxHashMap::default(), scalars: FxHashMap::default() };
    for id in (0..).map(NodeId).zip(wanted).filter_map(|(id, wanted)| wanted.then_some(id)) {
        lower.node(id).map_err(|fault| fault.into_error(plan, id))?;
    }
    for (index, &(node, goal)) in goals.iter().enumerate() {
        let step = lower.done[&node].step;
        let end = match goal {
            Goal::Run if matches!(lower.graph.steps[step].op, Op::Store(_)) => step,
            Goal::Run => lower.graph.add(Op::Discard, vec![step], node),
            Goal::Dump => lower.graph.add(Op::Dump(index), vec![step], node),
            // One row more tells whether there are more.
            Goal::Collect { limit } => lower.first_rows(Op::Collect, node, limit.saturating_add(1), node),
        };
        lower.graph.ends.push(end);
    }
    lower.graph.scalar_count = lower.scalars.len();
    lower.graph.arrange();
    Ok(lower.graph)
}

struct Lower<'a> {
    plan: &'a Plan,
    environment: &'a Environment,
    graph: Graph,
    done: FxHashMap<NodeId, Lowered>,
    /// The slot and the step of each relation that is read as a scalar.
    scalars: FxHashMap<NodeId, (usize, StepId)>,
}

#[derive(Clone, Copy)]
struct Lowered {
    step: StepId,
    reduced: bool,
}

impl Lower<'_> {
    fn node(&mut self, id: NodeId) -> Result<()> {
        let node = &self.plan[id];
        let (slots, scalar_steps): (Vec<usize>, Vec<StepId>) =
            node.scalars.iter().map(|&relation| self.scalar(relation, id)).unzip();
        let mut inputs: Vec<StepId> = node.inputs.iter().map(|input| self.done[input].step).collect();
        if !slots.is_empty() {
            for input in &mut inputs {
                *input = self.graph.add(Op::Wait, [*input].into_iter().chain(scalar_steps.clone()).collect(), id);
            }
        }
        for (index, input) in inputs.iter_mut().enumerate() {
            if let Some(rebuilt) = rebuilt_rows(&node.operator, index) {
                *input = self.graph.add(Op::Foreach(rebuilt), vec![*input], id);
            }
        }
        let schema =
            node.inputs.first().filter(|_| node.inputs.len() == 1).and_then(|&only| self.plan[only].schema.as_ref());
        let hosted = RefCell::default();
        let (slots, environment) = (&slots[..], self.environment);
        let lowering = Lowering { slots, schema, environment, statement: id, hosted: &hosted };
        let reduced = reduces(&node.operator) || node.inputs.iter().any(|input| self.done[input].reduced);
        let mut step = match &*node.operator {
            Operator::Order { keys, comparator: Some(class) } => {
                comparator::add_sort(&mut self.graph, lowering, class, keys, inputs[0], id)?
            }
            _ => {
                let op = self.op(node, lowering, reduced)?;
                self.graph.add(op, inputs, id)
            }
        };
        match &*node.operator {
            Operator::Load(load) => {
                for casts in load_casts(load.own_schema.as_ref(), node.schema.as_ref()) {
                    step = self.graph.add(Op::Convert(casts), vec![step], id);
                }
            }
            Operator::Stream(_) => {
                for casts in load_casts(None, node.schema.as_ref()) {
                    step = self.graph.add(Op::Convert(casts), vec![step], id);
                }
            }
            // Pig sorts the rows that it kept once more, which turns ties round again.
            Operator::Limit(_) => {
                let input = &self.plan[node.inputs[0]];
                if let (Operator::Order { keys, .. }, true) = (&*input.operator, input.scalars.is_empty()) {
                    step = self.graph.add(sort(lowering, keys, Purpose::Order { limit: None })?, vec![step], id);
                }
            }
            _ => {}
        }
        self.graph.hosted.append(&mut hosted.take());
        self.graph.steps[step].counts_for = Some(id);
        self.done.insert(id, Lowered { step, reduced });
        Ok(())
    }

    fn op(&self, node: &Node, lowering: Lowering<'_>, reduced: bool) -> Result<Op> {
        let width = node.schema.as_ref().map(|schema| schema.len());
        let user = |name: &Name, options: &[String]| UserClass { name: name.clone(), options: options.to_vec() };
        Ok(match &*node.operator {
            Operator::Load(load) => match &load.loader.class {
                Class::Bundled(class) => {
                    Op::Load(Load { class, written: load.clone(), width, needed: Need::All, files: None })
                }
                Class::User(name) => {
                    Op::UserLoad { class: user(name, &load.loader.options), path: load.path.clone(), width }
                }
            },
            Operator::Rows(rows) => Op::Rows { rows: rows.clone(), width },
            Operator::Store(plan::Store { path, storer }) => {
                let site = StoreSite { options: &storer.options, schema: node.schema.as_ref() };
                let storer = match &storer.class {
                    Class::Bundled(class) if class.stores_in_java() => {
                        StoreWith::User(UserStorer::new(user(&class.class.into(), &storer.options)))
                    }
                    Class::Bundled(class) => StoreWith::Bundled(snout_storage::storer(class, &site)?),
                    Class::User(name) => StoreWith::User(UserStorer::new(user(name, &storer.options))),
                };
                Op::Store(Store { path: path.clone(), storer, reduces: reduced })
            }
            Operator::Filter(condition) => Op::Filter(lowering.expression(condition)?),
            Operator::Assert { condition, message } => Op::Assert(lowering.expression(condition)?, message.clone()),
            Operator::Foreach(plan::Foreach { locals, items }) => {
                Op::Foreach(Foreach { locals: lowering.list(locals)?, items: lowering.items(items)? })
            }
            Operator::Group(inputs) => {
                Op::Shuffle(self.keyed(node, lowering, inputs, Purpose::Group { gives_key: true })?)
            }
            Operator::Join { inputs, strategy } => {
                let streams = *strategy == JoinStrategy::Replicated && inputs[0].required;
                let join = self.keyed(node, lowering, inputs, Purpose::Join { streamed: streams.then_some(0) })?;
                let needs_sorted_inputs = matches!(strategy, JoinStrategy::Merge | JoinStrategy::MergeSparse);
                Op::Shuffle(Shuffle { needs_sorted_inputs, ..join })
            }
            Operator::Cross => {
                let inputs = vec![KeyedInput { keys: Vec::new(), required: true }; node.inputs.len()];
                Op::Shuffle(self.keyed(node, lowering, &inputs, Purpose::Join { streamed: None })?)
            }
            Operator::Union => Op::Union,
            Operator::Distinct => Op::Aggregate(Aggregation { keys: vec![Kind::Rest(0).into()], totals: Vec::new() }),
            Operator::Order { keys, .. } => sort(lowering, keys, Purpose::Order { limit: None })?,
            Operator::Rank { keys, dense } => sort(lowering, keys, Purpose::Rank { dense: *dense })?,
            Operator::Limit(count) => Op::Limit(lowering.expression(count)?),
            Operator::Sample(share) => {
                let random =
                    Call::bundled("RANDOM", Type::Double).ok_or_else(|| Fault::unsupported("SAMPLE needs RANDOM"))?;
                Op::Filter(Kind::Compare(Comparison::Less).of([Kind::Call(random).into(), lowering.expression(share)?]))
            }
            Operator::Stream(command) => Op::Stream { command: HostedStream::new(command.clone()), width },
            Operator::Native { jar, .. } => {
                return Err(Fault::unsupported(format!("snout cannot run MAPREDUCE '{jar}'")));
            }
            Operator::Unchecked(_) => {
                return Err(Fault::unsupported("snout cannot run a statement that it could not check"));
            }
        })
    }

    fn keyed(&self, node: &Node, lowering: Lowering<'_>, inputs: &[KeyedInput], purpose: Purpose) -> Result<Shuffle> {
        if inputs.len() > MOST_KEYED_INPUTS {
            return Err(Fault::new(format!(
                "one statement can group, join or cross at most {MOST_KEYED_INPUTS} relations"
            )));
        }
        let side = |(index, (input, &id)): (usize, (&KeyedInput, &NodeId))| {
            let schema = self.plan[id].schema.as_ref();
            if schema.is_none() && !input.required && matches!(purpose, Purpose::Join { .. }) {
                return Err(Fault::new("an outer join needs a schema for the side that it fills with nulls"));
            }
            let keys = shuffled_keys(&node.operator, index, Lowering { schema, ..lowering }.keys(&input.keys)?);
            Ok(Side {
                keys,
                required: input.required,
                padding: schema.map_or(0, |schema| schema.len()),
                stored: Need::All,
                held: if matches!(purpose, Purpose::Join { .. }) { Held::InParts } else { Held::Whole },
            })
        };
        let sides = inputs.iter().zip(&node.inputs).enumerate().map(side).collect::<Result<_>>()?;
        Ok(Shuffle { purpose, sides, descending: Vec::new(), needs_sorted_inputs: false, totals: Vec::new() })
    }

    fn scalar(&mut self, relation: NodeId, reader: NodeId) -> (usize, StepId) {
        if let Some(&known) = self.scalars.get(&relation) {
            return known;
        }
        let slot = self.scalars.len();
        let step = self.first_rows(Op::Scalar(slot), relation, 2, reader);
        self.scalars.insert(relation, (slot, step));
        (slot, step)
    }

    fn first_rows(&mut self, op: Op, of: NodeId, count: usize, statement: NodeId) -> StepId {
        let limit = self.graph.add(Op::Limit(Expr::long(count)), vec![self.done[&of].step], statement);
        self.graph.add(op, vec![limit], statement)
    }
}

fn sort(lowering: Lowering<'_>, keys: &[SortKey], purpose: Purpose) -> Result<Op> {
    let (keys, descending) = lowering.sort_keys(keys)?;
    let sides = vec![Side { keys, required: false, padding: 0, stored: Need::All, held: Held::Whole }];
    Ok(Op::Shuffle(Shuffle { purpose, sides, descending, needs_sorted_inputs: false, totals: Vec::new() }))
}

fn reduces(operator: &Operator) -> bool {
    match operator {
        Operator::Join { strategy, .. } => {
            !matches!(strategy, JoinStrategy::Replicated | JoinStrategy::Merge | JoinStrategy::MergeSparse)
        }
        Operator::Group(_) | Operator::Cross | Operator::Distinct | Operator::Order { .. } | Operator::Limit(_) => true,
        _ => false,
    }
}

/// The casts to the loader's own types, and then those to the types of the AS clause.
fn load_casts(own: Option<&Schema>, declared: Option<&Schema>) -> impl Iterator<Item = Vec<Option<Arc<Cast>>>> {
    let casts = |from: Option<&Schema>, to: Option<&Schema>| {
        let cast = |(index, field): (usize, &Field)| {
            let from = from.and_then(|from| from.get(index)).map_or(&Type::Bytearray, |field| &field.ty);
            let name = declared.and_then(|declared| declared.get(index)).unwrap_or(field).name().cloned();
            let cast = Cast { to: field.ty.clone(), untyped: from.is_untyped(), field: name };
            (*from != field.ty && !field.ty.is_untyped()).then(|| Arc::new(cast))
        };
        to.iter().flat_map(|to| to.iter().enumerate().map(cast)).collect::<Vec<_>>()
    };
    [casts(None, own), casts(own, declared)].into_iter().filter(|casts| casts.iter().any(Option::is_some))
}
