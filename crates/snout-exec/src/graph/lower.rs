//! Turns each operator into stages, as it is written, and refuses what cannot be run.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use snout_data::{Comparison, Field, Name, Schema, Type};
use snout_functions::{Environment, Role};
use snout_plan::{self as plan, BagUses, Class, JoinStrategy, KeyedInput, Node, NodeId, Operator, Plan, SortKey};
use snout_storage::StoreSite;

use super::lower_expression::Lowering;
use super::tuple_keys::{rebuilt_rows, shuffled_keys};
use super::{
    Aggregation, Call, Cast, Expr, ExprOp, Foreach, Graph, Held, Load, Need, Op, Purpose, Shuffle, Side, StageId,
    Store, StoreWith, UserClass, comparator,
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
    let outputs: Vec<NodeId> = goals.iter().map(|(node, _)| *node).collect();
    let mut lower = Lower {
        plan,
        environment,
        bag_uses: &BagUses::of(plan, &outputs),
        graph: Graph::default(),
        done: FxHashMap::default(),
        scalars: FxHashMap::default(),
    };
    let mut wanted = plan.upstream(&outputs);
    wanted.sort();
    for id in wanted {
        lower.node(id).map_err(|fault| fault.into_error(plan, id))?;
    }
    for (target, &(node, goal)) in goals.iter().enumerate() {
        let end = lower.end(target, node, goal);
        lower.graph.ends.push(end);
    }
    lower.graph.scalar_count = lower.scalars.len();
    super::early_filters::move_before_flatten(&mut lower.graph);
    lower.graph.arrange();
    Ok(lower.graph)
}

struct Lower<'a> {
    plan: &'a Plan,
    environment: &'a Environment,
    bag_uses: &'a BagUses<'a>,
    graph: Graph,
    done: FxHashMap<NodeId, Lowered>,
    /// The slot and the stage of each relation that is read as a scalar.
    scalars: FxHashMap<NodeId, (usize, StageId)>,
}

#[derive(Clone, Copy)]
struct Lowered {
    stage: StageId,
    /// Whether Pig would compute the node in a reduce task.
    reduced: bool,
}

impl Lower<'_> {
    fn node(&mut self, id: NodeId) -> Result<()> {
        let node = &self.plan[id];
        let mut slots = Vec::new();
        let mut scalar_stages = Vec::new();
        for &relation in &node.scalars {
            let (slot, stage) = self.scalar(relation, id);
            slots.push(slot);
            scalar_stages.push(stage);
        }
        let inputs = self.add_input_stages(id, &scalar_stages);
        let schema = match node.inputs[..] {
            [only] => self.plan[only].schema.as_ref(),
            _ => None,
        };
        let hosted = RefCell::default();
        let lowering = Lowering {
            slots: &slots,
            schema,
            environment: self.environment,
            release: self.plan.release,
            statement: id,
            bag_uses: self.bag_uses,
            hosted: &hosted,
        };
        let reduced = reduces(&node.operator) || node.inputs.iter().any(|input| self.done[input].reduced);
        let mut stage = if let Operator::Order { keys, comparator: Some(class) } = &*node.operator {
            comparator::add_sort(&mut self.graph, lowering, class, keys, inputs[0], id)?
        } else {
            let op = self.op(node, lowering, reduced)?;
            self.graph.add(op, inputs, id)
        };
        for op in self.following_ops(node, lowering)? {
            stage = self.graph.add(op, vec![stage], id);
        }
        self.graph.hosted.append(&mut hosted.take());
        self.graph.stages[stage].counts_for = Some(id);
        self.done.insert(id, Lowered { stage, reduced });
        Ok(())
    }

    /// Adds what the rows of each input pass through before the node's own stage, and returns the last stage of each.
    fn add_input_stages(&mut self, id: NodeId, scalar_stages: &[StageId]) -> Vec<StageId> {
        let node = &self.plan[id];
        let mut inputs = Vec::new();
        for (index, input) in node.inputs.iter().enumerate() {
            let mut stage = self.done[input].stage;
            if !scalar_stages.is_empty() {
                stage = self.graph.add(Op::Wait, [&[stage], scalar_stages].concat(), id);
            }
            if let Some(rebuilt) = rebuilt_rows(&node.operator, index) {
                stage = self.graph.add(Op::Foreach(rebuilt), vec![stage], id);
            }
            inputs.push(stage);
        }
        inputs
    }

    /// What the rows pass through after the node's own stage.
    fn following_ops(&self, node: &Node, lowering: Lowering<'_>) -> Result<Vec<Op>> {
        match &*node.operator {
            Operator::Load(load) => {
                let (own, declared) = (load.own_schema.as_ref(), node.schema.as_ref());
                let is_typed = load.loader.facts().gives_own_types;
                let own_casts = if is_typed { None } else { load_casts(None, own, declared) };
                Ok(own_casts.into_iter().chain(load_casts(own, declared, declared)).collect())
            }
            Operator::Stream(_) => {
                Ok(load_casts(None, node.schema.as_ref(), node.schema.as_ref()).into_iter().collect())
            }
            // After ORDER and LIMIT, Pig's LimitAdjuster sorts the kept rows once more, which reverses ties again.
            Operator::Limit(_)
                if let input = &self.plan[node.inputs[0]]
                    && let Operator::Order { keys, .. } = &*input.operator
                    && input.scalars.is_empty() =>
            {
                Ok(vec![sort(lowering, keys, Purpose::Order { limit: None })?])
            }
            _ => Ok(Vec::new()),
        }
    }

    fn end(&mut self, target: usize, node: NodeId, goal: Goal) -> StageId {
        let stage = self.done[&node].stage;
        match goal {
            Goal::Run if matches!(self.graph.stages[stage].op, Op::Store(_)) => stage,
            Goal::Run => self.graph.add(Op::Discard, vec![stage], node),
            Goal::Dump => self.graph.add(Op::Dump(target), vec![stage], node),
            // One row beyond the limit tells whether there are more.
            Goal::Collect { limit } => self.first_rows(Op::Collect, node, limit.saturating_add(1), node),
        }
    }

    fn op(&self, node: &Node, lowering: Lowering<'_>, reduced: bool) -> Result<Op> {
        let width = node.schema.as_ref().map(|schema| schema.len());

        Ok(match &*node.operator {
            Operator::Load(load) => match &load.loader.class {
                Class::Bundled(class) => Op::Load(Load {
                    class,
                    written: load.clone(),
                    release: self.plan.release,
                    width,
                    needed: Need::All,
                    files: None,
                }),
                Class::User(name) => {
                    Op::UserLoad { class: user_class(name, &load.loader.options), path: load.path.clone(), width }
                }
            },
            Operator::Rows(rows) => Op::Rows { rows: rows.clone(), width },
            Operator::Store(plan::Store { path, storer }) => {
                let site =
                    StoreSite { options: &storer.options, schema: node.schema.as_ref(), release: self.plan.release };
                let storer = match &storer.class {
                    Class::Bundled(class) if class.stores_in_java() => {
                        StoreWith::User(UserStorer::new(user_class(&class.class.into(), &storer.options)))
                    }
                    Class::Bundled(class) => StoreWith::Bundled(snout_storage::storer(class, &site)?),
                    Class::User(name) => StoreWith::User(UserStorer::new(user_class(name, &storer.options))),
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
            Operator::Distinct => Op::Aggregate(Aggregation { keys: vec![ExprOp::Rest(0).into()], totals: Vec::new() }),
            Operator::Order { keys, .. } => sort(lowering, keys, Purpose::Order { limit: None })?,
            Operator::Rank { keys, dense } => sort(lowering, keys, Purpose::Rank { dense: *dense })?,
            Operator::Limit(count) => Op::Limit(lowering.expression(count)?),
            Operator::Sample(share) => {
                let random = ExprOp::Call(Arc::new(Call::new(Role::Random.function(), Type::Double))).into();
                Op::Filter(ExprOp::Compare(Comparison::Less).of([random, lowering.expression(share)?]))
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
        let is_join = matches!(purpose, Purpose::Join { .. });
        let mut sides = Vec::new();
        for (index, (input, &id)) in inputs.iter().zip(&node.inputs).enumerate() {
            let schema = self.plan[id].schema.as_ref();
            if is_join && !input.required && schema.is_none() {
                return Err(Fault::new("an outer join needs a schema for the side that it fills with nulls"));
            }
            let lowering = Lowering { schema, ..lowering };
            let mut keys = lowering.keys(&input.keys)?;
            if let [only] = &input.keys[..]
                && reduces(&node.operator)
            {
                keys = lowering.with_label_check(keys, only);
            }
            sides.push(Side {
                keys: shuffled_keys(&node.operator, index, keys),
                required: input.required,
                padding: schema.map_or(0, |schema| schema.len()),
                stored: Need::All,
                held: if is_join { Held::InParts } else { Held::Whole },
            });
        }
        Ok(Shuffle::new(purpose, sides))
    }

    fn scalar(&mut self, relation: NodeId, reader: NodeId) -> (usize, StageId) {
        if let Some(&known) = self.scalars.get(&relation) {
            return known;
        }
        let slot = self.scalars.len();
        let stage = self.first_rows(Op::Scalar(slot), relation, 2, reader);
        self.scalars.insert(relation, (slot, stage));
        (slot, stage)
    }

    fn first_rows(&mut self, op: Op, of: NodeId, count: usize, statement: NodeId) -> StageId {
        let limit = self.graph.add(Op::Limit(Expr::long(count)), vec![self.done[&of].stage], statement);
        self.graph.add(op, vec![limit], statement)
    }
}

fn sort(lowering: Lowering<'_>, keys: &[SortKey], purpose: Purpose) -> Result<Op> {
    let (mut lowered, descending) = lowering.sort_keys(keys)?;
    if let [only] = keys {
        lowered = lowering.with_label_check(lowered, &only.key);
    }
    Ok(Op::Shuffle(Shuffle { descending, ..Shuffle::new(purpose, vec![Side::alone(lowered)]) }))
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

/// The casts from one schema of a LOAD to the next: to the loader's own types, or from those to the types of the AS
/// clause. Messages name the columns as `declared` does.
fn load_casts(from: Option<&Schema>, to: Option<&Schema>, declared: Option<&Schema>) -> Option<Op> {
    let mut casts = Vec::new();
    for (index, field) in to?.iter().enumerate() {
        let from_type = field_at(from, index).map_or(&Type::Bytearray, |field| &field.ty);
        if *from_type == field.ty || field.ty.is_untyped() {
            casts.push(None);
            continue;
        }
        let name = field_at(declared, index).unwrap_or(field).name().cloned();
        let (to, untyped) = (field.ty.clone(), from_type.is_untyped());
        casts.push(Some(Arc::new(Cast { to, untyped, zeros_become_false: false, labelled: None, field: name })));
    }
    casts.iter().any(Option::is_some).then_some(Op::Convert(casts))
}

fn field_at(schema: Option<&Schema>, index: usize) -> Option<&Field> {
    schema?.get(index)
}

fn user_class(name: &Name, options: &[String]) -> UserClass {
    UserClass { name: name.clone(), options: options.to_vec() }
}
