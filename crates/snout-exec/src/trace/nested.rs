//! Follows the tuples of a group's bag through the expressions of a FOREACH.

use rustc_hash::FxHashMap;
use snout_data::batch::{Batch, BatchBuilder};
use snout_data::{Tuple, Type, Value};

use super::blame::{Paired, causes};
use super::{Cause, Event, Member};
use crate::evaluate::{Evaluator, Scope};
use crate::graph::{Expr, ExprOp};

/// Follows one member of one row.
pub(super) struct BagWalk<'a, 'r> {
    evaluator: &'a mut Evaluator<'r>,
    /// The row, with the locals of the FOREACH.
    scope: &'a Scope<'a>,
    locals: &'a [Paired<'a>],
    member: &'a Member,
    followed_locals: FxHashMap<usize, Option<Vec<Tuple>>>,
    pub events: Vec<Event>,
}

impl<'a, 'r> BagWalk<'a, 'r> {
    pub(super) fn new(
        evaluator: &'a mut Evaluator<'r>,
        scope: &'a Scope<'a>,
        locals: &'a [Paired<'a>],
        member: &'a Member,
    ) -> BagWalk<'a, 'r> {
        BagWalk { evaluator, scope, locals, member, followed_locals: FxHashMap::default(), events: Vec::new() }
    }

    /// The tuples of an expression's bag that derive from the member. Returns `None` if the value is not such a bag,
    /// or if only the user's code could tell. `local` is the nested alias that the expression defines.
    pub(super) fn follow(&mut self, bag: Paired<'_>, local: Option<usize>) -> Option<Vec<Tuple>> {
        if !matches!(bag.written.ty, Type::Bag(_)) {
            self.follow_bags_within(bag);
            return None;
        }
        match bag.lowered.kind {
            ExprOp::Column(column) => return (column == self.member.column).then(|| self.member.tuples.to_vec()),
            ExprOp::Local(index) => return self.follow_local(index),
            _ => {}
        }
        let operands = bag.operands();
        let mut outer = operands.iter().take(bag.lowered.outer_count()).enumerate();
        let (index, before) = outer.find_map(|(index, operand)| Some((index, self.follow(*operand, None)?)))?;
        let after = match bag.lowered.kind {
            _ if before.is_empty() => return Some(before),
            ExprOp::Order(_) | ExprOp::Distinct => return Some(before),
            ExprOp::Project { .. } | ExprOp::Cast(_) | ExprOp::Filter | ExprOp::Foreach | ExprOp::Cross => {
                let mut alone = bag.lowered.clone();
                alone.operands[index] = ExprOp::Constant(Value::Bag(before.iter().cloned().collect())).into();
                self.tuples(&alone)?
            }
            // LIMIT, TOP and others that choose among the tuples need the whole bag.
            _ => {
                let (all, chosen) = (self.tuples(operands[index].lowered)?, self.tuples(bag.lowered)?);
                if common(&chosen, &all).len() < chosen.len() {
                    return None;
                }
                common(&before, &chosen)
            }
        };
        if after.is_empty() {
            let causes = self.filter_causes(bag, &before[0]).unwrap_or_default();
            self.events.push(Event::LeftOut { local, by: bag.written.range, causes });
        }
        Some(after)
    }

    /// A value such as `SUM(big.amount)` is no bag, but the bags that it reads may leave the member out.
    fn follow_bags_within(&mut self, value: Paired<'_>) {
        if let ExprOp::Local(index) = value.lowered.kind {
            self.follow_local(index);
        }
        for operand in value.operands().into_iter().take(value.lowered.outer_count()) {
            self.follow(operand, None);
        }
    }

    fn follow_local(&mut self, index: usize) -> Option<Vec<Tuple>> {
        if let Some(known) = self.followed_locals.get(&index) {
            return known.clone();
        }
        let tuples = self.follow(self.locals[index], Some(index));
        self.followed_locals.insert(index, tuples.clone());
        tuples
    }

    fn is_repeatable(&self, expr: &Expr) -> bool {
        let varies =
            |op: &ExprOp| matches!(op, ExprOp::Local(index) if !self.is_repeatable(self.locals[*index].lowered));
        expr.is_repeatable() && !expr.contains(&varies)
    }

    fn value(&mut self, expr: &Expr) -> Option<Value> {
        if !self.is_repeatable(expr) {
            return None;
        }
        Some(self.evaluator.list(std::slice::from_ref(expr), self.scope).ok()?.column(0).value(0))
    }

    fn tuples(&mut self, expr: &Expr) -> Option<Vec<Tuple>> {
        let Value::Bag(bag) = self.value(expr)? else { return None };
        Some(bag.rows().map(Tuple::from).collect())
    }

    fn filter_causes(&mut self, bag: Paired<'_>, tuple: &Tuple) -> Option<Vec<Cause>> {
        let (ExprOp::Filter, [_, condition]) = (&bag.lowered.kind, &bag.operands()[..]) else { return None };
        let lowered = &self.with_locals_filled_in(condition.lowered)?;
        let row = one_row(tuple);
        let truth = self.evaluator.test(lowered, &Scope::new(&row, &[])).ok()?.pop()?;
        Some(causes(self.evaluator, Paired { lowered, ..*condition }, &row, truth))
    }

    /// A nested condition is over the bag's tuple, but its locals are over the outer row.
    fn with_locals_filled_in(&mut self, expr: &Expr) -> Option<Expr> {
        if let ExprOp::Local(_) = expr.kind {
            return Some(ExprOp::Constant(self.value(expr)?).into());
        }
        let mut operands = Vec::new();
        for operand in &expr.operands {
            operands.push(self.with_locals_filled_in(operand)?);
        }
        Some(expr.kind.clone().of(operands))
    }
}

fn one_row(tuple: &Tuple) -> Batch {
    let mut row = BatchBuilder::default();
    row.push_row(tuple.iter().cloned());
    row.finish()
}

/// The positions in `among` of the wanted tuples. Of equal tuples, the first are taken.
pub(super) fn positions(wanted: &[Tuple], among: impl Iterator<Item = Tuple>) -> Vec<usize> {
    let mut left = FxHashMap::<Tuple, usize>::default();
    for tuple in wanted {
        *left.entry(tuple.clone()).or_default() += 1;
    }
    let mut found = Vec::new();
    for (position, tuple) in among.enumerate() {
        if let Some(count @ 1..) = left.get_mut(&tuple) {
            *count -= 1;
            found.push(position);
        }
        if found.len() == wanted.len() {
            break;
        }
    }
    found
}

fn common(wanted: &[Tuple], among: &[Tuple]) -> Vec<Tuple> {
    positions(wanted, among.iter().cloned()).into_iter().map(|position| among[position].clone()).collect()
}
