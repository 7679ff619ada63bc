//! Chooses between `exec`, Algebraic and Accumulator for the functions of a FOREACH over a GROUP.
//!
//! Pig decides for the whole statement: it combines if every item can, or else accumulates if every item can. The rules
//! are those of CombinerOptimizerUtil and AccumulatorOptimizerUtil, recorded in the conformance cases
//! `java-contracts/interface-*`.

use std::sync::Arc;

use snout_udf::{Facts, Hosts, Interface};

use super::HostedCall;
use crate::graph::{Expr, ExprOp, Foreach, Graph, Op, Purpose, Shuffle, StageId};

pub(super) fn choose(graph: &Graph, hosts: &Hosts) {
    let readers = graph.readers();
    for (id, stage) in graph.stages.iter().enumerate() {
        let Op::Foreach(foreach) = &stage.op else { continue };
        let mut calls = Vec::new();
        for expr in foreach.locals.iter().chain(&foreach.items) {
            expr.collect_hosted(&mut calls);
        }
        if !calls.into_iter().map(HostedCall::facts).any(|facts| facts.is_algebraic || facts.is_accumulator) {
            continue;
        }
        let Some((group, is_limited)) = group_before(graph, id, &readers) else { continue };

        let may_combine = group.sides.len() == 1 && !is_set(hosts, "pig.exec.nocombiner", "true");
        let is_inner = group.sides.iter().any(|side| side.required);
        let may_accumulate = !is_limited && !is_inner && !is_set(hosts, "opt.accumulator", "false");
        let sorts_by_shuffle = !is_set(hosts, "pig.exec.nosecondarykey", "true");
        let mut items = Items { foreach, hosts, sorts_by_shuffle, shuffle_order: None, chosen: Vec::new() };
        if may_combine && items.all_combine() || may_accumulate && items.all_accumulate() {
            for (call, interface) in items.chosen {
                _ = call.interface.set(interface);
            }
        }
    }
}

fn is_set(hosts: &Hosts, property: &str, value: &str) -> bool {
    hosts.property(property).is_some_and(|set| set.eq_ignore_ascii_case(value))
}

/// The GROUP whose rows go to this FOREACH and nowhere else, and whether a LIMIT is between them.
fn group_before<'g>(
    graph: &'g Graph,
    foreach: StageId,
    readers: &[Vec<(StageId, usize)>],
) -> Option<(&'g Shuffle, bool)> {
    let (mut id, mut is_limited) = (foreach, false);
    loop {
        id = graph.stages[id].inputs[0];
        if readers[id].len() > 1 {
            return None;
        }
        match &graph.stages[id].op {
            Op::Shuffle(group @ Shuffle { purpose: Purpose::Group { .. }, .. }) => return Some((group, is_limited)),
            Op::Limit(_) => is_limited = true,
            // Pig's PushUpFilter moves such a FILTER above the GROUP.
            Op::Filter(condition) if reads_only_the_key(condition) => {}
            Op::Wait => {}
            _ => return None,
        }
    }
}

fn reads_only_the_key(condition: &Expr) -> bool {
    !condition.contains(&|kind| matches!(kind, ExprOp::Column(1..) | ExprOp::Rest(_)))
}

struct Items<'a> {
    foreach: &'a Foreach,
    hosts: &'a Hosts,
    sorts_by_shuffle: bool,
    /// The one nested ORDER or DISTINCT that the shuffle does on the way.
    shuffle_order: Option<&'a Expr>,
    chosen: Vec<(Arc<HostedCall>, Interface)>,
}

impl<'a> Items<'a> {
    fn definition(&self, mut expr: &'a Expr) -> &'a Expr {
        while let ExprOp::Local(index) = expr.kind {
            expr = &self.foreach.locals[index];
        }
        expr
    }

    fn facts(&self, call: &Expr) -> Facts {
        match &call.kind {
            ExprOp::Hosted(call) => call.facts(),
            // The JVM is running, and knows what Pig's own class implements.
            ExprOp::Call(call) => self.hosts.facts(call.function.class, &call.options).unwrap_or_default(),
            _ => Facts::default(),
        }
    }

    /// The input of the GROUP whose bag a value is made from.
    fn group_input(&self, expr: &'a Expr) -> Option<usize> {
        let expr = self.definition(expr);
        match expr.kind {
            ExprOp::Column(index) => index.checked_sub(1),
            ExprOp::Project { .. } | ExprOp::Cast(_) | ExprOp::Order(_) | ExprOp::Distinct | ExprOp::Foreach => {
                self.group_input(&expr.operands[0])
            }
            _ => None,
        }
    }

    fn select(&mut self, call: &'a Expr, interface: fn(Vec<Option<usize>>) -> Interface) {
        if let ExprOp::Hosted(hosted) = &call.kind {
            let inputs = call.operands.iter().map(|argument| self.group_input(argument)).collect();
            self.chosen.push((hosted.clone(), interface(inputs)));
        }
    }

    fn all_combine(&mut self) -> bool {
        self.foreach.items.iter().all(|item| self.is_combined_distinct(item) || self.combines(item))
    }

    /// The combiner does the DISTINCT in `f(distinct_rows)`, and `f` itself gets the whole bag.
    fn is_combined_distinct(&self, item: &'a Expr) -> bool {
        let item = if matches!(item.kind, ExprOp::Flatten { .. }) { &item.operands[0] } else { item };
        let call = self.definition(item);
        let (ExprOp::Call(_) | ExprOp::Hosted(_), [argument]) = (&call.kind, &call.operands[..]) else { return false };
        let bag = self.definition(without_projections(argument));
        matches!(bag.kind, ExprOp::Distinct) && matches!(self.source_of(&bag.operands[0]).kind, ExprOp::Column(_))
    }

    fn source_of(&self, expr: &'a Expr) -> &'a Expr {
        let expr = self.definition(expr);
        if matches!(expr.kind, ExprOp::Project { .. }) { self.source_of(&expr.operands[0]) } else { expr }
    }

    fn combines(&mut self, expr: &'a Expr) -> bool {
        let expr = self.definition(expr);
        match expr.kind {
            ExprOp::Column(index) => index == 0,
            ExprOp::Rest(_)
            | ExprOp::Filter
            | ExprOp::Order(_)
            | ExprOp::Foreach
            | ExprOp::Distinct
            | ExprOp::Limit => false,
            ExprOp::Call(_) | ExprOp::Hosted(_) if expr.operands.is_empty() => false,
            ExprOp::Call(_) | ExprOp::Hosted(_) if expr.operands.iter().any(is_group_bag) => {
                let others_combine = expr.operands.iter().all(|other| is_group_bag(other) || self.combines(other));
                self.select(expr, Interface::Algebraic);
                others_combine && self.facts(expr).is_algebraic
            }
            _ => expr.operands.iter().all(|operand| self.combines(operand)),
        }
    }

    fn all_accumulate(&mut self) -> bool {
        self.chosen.clear();
        self.foreach.items.iter().all(|item| self.accumulates(item))
    }

    fn accumulates(&mut self, expr: &'a Expr) -> bool {
        let expr = self.definition(expr);
        match expr.kind {
            ExprOp::Column(index) => index == 0,
            // Pig reads a scalar, and builds a tuple, with a function that is no Accumulator.
            ExprOp::Scalar { .. } | ExprOp::Tuple | ExprOp::Rest(_) | ExprOp::Project { .. } => false,
            ExprOp::Filter | ExprOp::Order(_) | ExprOp::Foreach | ExprOp::Distinct | ExprOp::Limit | ExprOp::Cross => {
                false
            }
            ExprOp::Call(_) | ExprOp::Hosted(_) => {
                self.select(expr, Interface::Accumulator);
                expr.operands.iter().all(|argument| self.comes_in_batches(argument)) && self.facts(expr).is_accumulator
            }
            _ => expr.operands.iter().all(|operand| self.accumulates(operand)),
        }
    }

    fn comes_in_batches(&mut self, argument: &'a Expr) -> bool {
        let argument = self.definition(argument);
        match argument.kind {
            ExprOp::Call(_) | ExprOp::Hosted(_) | ExprOp::Scalar { .. } | ExprOp::Tuple | ExprOp::Lookup(_) => false,
            ExprOp::Filter | ExprOp::Limit | ExprOp::Cross => false,
            ExprOp::Foreach if argument.operands.len() > 2 => false,
            ExprOp::Order(_) | ExprOp::Distinct => self.is_done_by_shuffle(argument),
            _ => argument.operands.iter().all(|operand| self.comes_in_batches(operand)),
        }
    }

    fn is_done_by_shuffle(&mut self, nested: &'a Expr) -> bool {
        let is_first_input = matches!(self.source_of(&nested.operands[0]).kind, ExprOp::Column(1));
        let first = *self.shuffle_order.get_or_insert(nested);
        self.sorts_by_shuffle && is_first_input && std::ptr::eq(first, nested)
    }
}

fn without_projections(mut expr: &Expr) -> &Expr {
    while let ExprOp::Project { .. } = expr.kind {
        expr = &expr.operands[0];
    }
    expr
}

/// A projection with an alias of its own is a nested FOREACH to Pig, and so does not count.
fn is_group_bag(expr: &Expr) -> bool {
    matches!(without_projections(expr).kind, ExprOp::Column(1..))
}
