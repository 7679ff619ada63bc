//! Casts of bytearrays by the LoadCaster of the class that gave them, however far they have travelled.
//!
//! It follows Pig's LineageFindRelVisitor. See the conformance case java-contracts/caster-follows-its-column.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use snout_data::{Name, Type};
use snout_plan::{NodeId, Plan};
use snout_udf::{Facts, Hosts};

use super::{Callee, HostedCall};
use crate::Error;
use crate::fault::Result;
use crate::graph::{Cast, Expr, ExprOp, Foreach, Graph, Op, Purpose, Shuffle, StageId, UserClass};

#[derive(Clone)]
pub(super) enum Caster {
    /// For a value that does not come from the data.
    Any,
    Default,
    /// The class of the caster, and the loader or function that makes it.
    Own(Name, Rc<UserClass>),
    /// The loader has none, or the values come from loaders that disagree.
    Missing,
}

impl Caster {
    pub(super) fn of(owner: UserClass, facts: &Facts) -> Caster {
        match &facts.caster {
            Some(_) if facts.has_default_caster() => Caster::Default,
            Some(class) => Caster::Own(class.clone(), Rc::new(owner)),
            None => Caster::Missing,
        }
    }

    fn merged(self, other: Caster) -> Caster {
        match (self, other) {
            (Caster::Any, only) | (only, Caster::Any) => only,
            (Caster::Default, Caster::Default) => Caster::Default,
            (Caster::Own(class, owner), Caster::Own(other, _)) if class == other => Caster::Own(class, owner),
            _ => Caster::Missing,
        }
    }
}

/// The casters of a value, or of the fields of a row, a tuple or a bag's tuples.
#[derive(Clone)]
enum Lineage {
    Whole(Caster),
    Fields(Rc<[Lineage]>),
}

impl Lineage {
    fn caster(&self) -> Caster {
        match self {
            Lineage::Whole(caster) => caster.clone(),
            Lineage::Fields(fields) => shared_caster(fields.iter()),
        }
    }

    fn field(&self, index: usize) -> Lineage {
        match self {
            Lineage::Whole(_) => self.clone(),
            Lineage::Fields(fields) => fields.get(index).cloned().unwrap_or(Lineage::Whole(Caster::Any)),
        }
    }

    fn merged(self, other: Lineage) -> Lineage {
        match (&self, &other) {
            (Lineage::Whole(left), Lineage::Whole(right)) => Lineage::Whole(left.clone().merged(right.clone())),
            (Lineage::Fields(fields), _) | (_, Lineage::Fields(fields)) => {
                Lineage::Fields((0..fields.len()).map(|index| self.field(index).merged(other.field(index))).collect())
            }
        }
    }

    /// Rows end to end. Each comes with its width, if that is known.
    fn joined(parts: Vec<(Lineage, Option<usize>)>) -> Lineage {
        let mut fields = Vec::new();
        for (part, width) in &parts {
            let Some(width) = width else {
                return Lineage::Whole(shared_caster(parts.iter().map(|(part, _)| part)));
            };
            fields.extend((0..*width).map(|index| part.field(index)));
        }
        Lineage::Fields(fields.into())
    }
}

fn shared_caster<'a>(values: impl IntoIterator<Item = &'a Lineage>) -> Caster {
    values.into_iter().map(Lineage::caster).fold(Caster::Any, Caster::merged)
}

/// Hands the casts that snout's own would get wrong to the JVM. `sources` has the casters of the user's loaders.
pub(super) fn use_own_casters(
    plan: &Plan,
    graph: &mut Graph,
    sources: &FxHashMap<StageId, Caster>,
    hosts: &Hosts,
) -> Result<(), Error> {
    let loads_are_usual = sources.values().all(|caster| matches!(caster, Caster::Default));
    if loads_are_usual && graph.hosted.iter().all(|call| call.facts().caster.is_none()) {
        return Ok(());
    }

    let mut rows: Vec<Lineage> = Vec::new();
    let mut scalars = vec![Lineage::Whole(Caster::Any); graph.scalar_count];
    for (id, stage) in graph.stages.iter_mut().enumerate() {
        let statement = stage.statement;
        let mut tracer = Tracer {
            hosts,
            statement,
            scalars: &scalars,
            locals: Vec::new(),
            local_calls_java: Vec::new(),
            added: &mut graph.hosted,
        };
        let inputs: Vec<Lineage> = stage.inputs.iter().map(|&input| rows[input].clone()).collect();
        let input_widths = plan[statement].inputs.iter().map(|&input| width_of(plan, input));
        let row = match &mut stage.op {
            Op::Load(_) | Op::UserLoad { .. } | Op::Rows { .. } | Op::Stream { .. } => {
                Ok(Lineage::Whole(sources.get(&id).cloned().unwrap_or(Caster::Default)))
            }
            Op::Shuffle(shuffle) => tracer.shuffle(shuffle, inputs, input_widths.collect(), width_of(plan, statement)),
            op => tracer.stage(op, inputs),
        };
        let row = row.map_err(|fault| fault.into_error(plan, statement))?;
        if let Op::Scalar(slot) = stage.op {
            scalars[slot] = row.clone();
        }
        rows.push(row);
    }
    Ok(())
}

fn width_of(plan: &Plan, node: NodeId) -> Option<usize> {
    Some(plan[node].schema.as_ref()?.len())
}

struct Tracer<'a> {
    hosts: &'a Hosts,
    statement: NodeId,
    scalars: &'a [Lineage],
    locals: Vec<Lineage>,
    /// For each local, whether computing it calls the JVM.
    local_calls_java: Vec<bool>,
    added: &'a mut Vec<Arc<HostedCall>>,
}

impl Tracer<'_> {
    fn stage(&mut self, op: &mut Op, inputs: Vec<Lineage>) -> Result<Lineage> {
        let row = inputs[0].clone();
        match op {
            Op::Convert(casts) if !matches!(row.caster(), Caster::Default) => {
                *op = Op::Foreach(as_foreach(casts));
                return self.stage(op, inputs);
            }
            Op::Foreach(Foreach { locals, items }) => {
                for local in locals {
                    let lineage = self.value(local, &row)?;
                    self.locals.push(lineage);
                    self.local_calls_java.push(self.calls_java(local));
                }
                return self.items(items, &row);
            }
            Op::Union => return Ok(inputs.into_iter().fold(Lineage::Whole(Caster::Any), Lineage::merged)),
            Op::Filter(only) | Op::Assert(only, _) | Op::Limit(only) => drop(self.value(only, &row)?),
            _ => {}
        }
        Ok(row)
    }

    fn shuffle(
        &mut self,
        shuffle: &mut Shuffle,
        inputs: Vec<Lineage>,
        input_widths: Vec<Option<usize>>,
        width: Option<usize>,
    ) -> Result<Lineage> {
        let mut key = Lineage::Whole(Caster::Any);
        for (side, row) in shuffle.sides.iter_mut().zip(&inputs) {
            let keys = self.list(&mut side.keys, row)?;
            key = key.merged(if let [only] = &keys[..] { only.clone() } else { Lineage::Fields(keys.into()) });
        }
        Ok(match shuffle.purpose {
            Purpose::Group { .. } => Lineage::Fields([key].into_iter().chain(inputs).collect()),
            Purpose::Join { .. } => Lineage::joined(inputs.into_iter().zip(input_widths).collect()),
            Purpose::Order { .. } => inputs[0].clone(),
            Purpose::Rank { .. } => Lineage::joined(vec![
                (Lineage::Whole(Caster::Any), Some(1)),
                (inputs[0].clone(), width.map(|width| width - 1)),
            ]),
        })
    }

    fn items(&mut self, items: &mut [Expr], row: &Lineage) -> Result<Lineage> {
        let mut parts = Vec::new();
        for item in items {
            let value = self.value(item, row)?;
            parts.push(match item.kind {
                ExprOp::Flatten { width, .. } => (value, width),
                ExprOp::Rest(_) => (value, None),
                _ => (Lineage::Fields([value].into()), Some(1)),
            });
        }
        Ok(Lineage::joined(parts))
    }

    fn list(&mut self, list: &mut [Expr], row: &Lineage) -> Result<Vec<Lineage>> {
        list.iter_mut().map(|expr| self.value(expr, row)).collect()
    }

    fn value(&mut self, expr: &mut Expr, row: &Lineage) -> Result<Lineage> {
        let outer_count = expr.outer_count();
        let (outer, inner) = expr.operands.split_at_mut(outer_count);
        let operands = self.list(outer, row)?;
        // What lowering has noted about a group's bag has snout's own casts in it, so it no longer describes such a bag.
        if expr.kind.reads_group_rows() && outer.iter().any(|bag| self.calls_java(bag)) {
            expr.kind.forget_group_rows();
        }
        Ok(match &expr.kind {
            ExprOp::Column(index) => row.field(*index),
            ExprOp::Rest(_) => Lineage::Whole(row.caster()),
            ExprOp::Local(index) => self.locals[*index].clone(),
            ExprOp::Scalar { slot, column } => self.scalars[*slot].field(*column),
            ExprOp::Tuple => Lineage::Fields(operands.into()),
            ExprOp::Field(index) => operands[0].field(*index),
            ExprOp::Fields(columns) | ExprOp::Project { columns, .. } => {
                Lineage::Fields(columns.iter().map(|&index| operands[0].field(index)).collect())
            }
            ExprOp::Flatten { .. } | ExprOp::Distinct | ExprOp::Limit => operands[0].clone(),
            ExprOp::Filter | ExprOp::Order(_) => {
                self.list(inner, &operands[0])?;
                operands[0].clone()
            }
            ExprOp::Foreach => self.items(inner, &operands[0])?,
            ExprOp::Conditional => {
                // Each pair is a condition and its value, and the last operand is a value alone.
                let values = operands.chunks(2).filter_map(<[Lineage]>::last).cloned();
                values.fold(Lineage::Whole(Caster::Any), Lineage::merged)
            }
            ExprOp::Cast(cast) => {
                if let Some(hosted) = self.hosted_cast(cast, operands[0].caster())? {
                    expr.kind = ExprOp::Hosted(hosted);
                }
                operands[0].clone()
            }
            ExprOp::Hosted(call) if let Some(caster) = own_caster(call) => Lineage::Whole(caster),
            _ => Lineage::Whole(shared_caster(&operands)),
        })
    }

    fn calls_java(&self, expr: &Expr) -> bool {
        expr.contains(&|op| match op {
            ExprOp::Hosted(_) => true,
            ExprOp::Local(index) => self.local_calls_java[*index],
            _ => false,
        })
    }

    fn hosted_cast(&mut self, cast: &Cast, caster: Caster) -> Result<Option<Arc<HostedCall>>> {
        let may_hold_bytes = cast.untyped || matches!(cast.to, Type::Tuple(_) | Type::Bag(_) | Type::Map(_));
        if !may_hold_bytes || cast.to.is_untyped() {
            return Ok(None);
        }
        let owner = match &caster {
            Caster::Any | Caster::Default => return Ok(None),
            Caster::Own(_, owner) => Some((&*owner.name, &owner.options[..])),
            Caster::Missing => None,
        };
        let function = self.hosts.cast(owner, &cast.to, cast.untyped)?;
        let hosted = Arc::new(HostedCall::ready_made(cast.to.keyword().into(), self.statement, function));
        self.added.push(hosted.clone());
        Ok(Some(hosted))
    }
}

fn own_caster(call: &HostedCall) -> Option<Caster> {
    let Callee::Function { options, .. } = &call.code else { return None };
    let facts = call.facts();
    facts.caster.as_ref()?;
    Some(Caster::of(UserClass { name: call.name.clone(), options: options.clone() }, &facts))
}

fn as_foreach(casts: &[Option<Arc<Cast>>]) -> Foreach {
    let mut items = Vec::new();
    for (index, cast) in casts.iter().enumerate() {
        items.push(match cast {
            Some(cast) => ExprOp::Cast(cast.clone()).of([Expr::column(index)]),
            None => Expr::column(index),
        });
    }
    Foreach { locals: Vec::new(), items }
}
