//! Follows each group's bags through the plan, and records every use.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use snout_data::Type;
use snout_functions::Role;

use super::derived::{can_be_computed_early, operands_over_same_row};
use super::{BagAggregate, BagReading, BagStep, BagUses, DerivedBag, GroupBag};
use crate::{Class, Expr, ExprKind, Foreach, Item, Nested, Node, NodeId, Operator, Plan};

/// The columns of a relation that hold a group's bag, unchanged.
type BagColumns = BTreeMap<usize, GroupBag>;

pub(super) fn find_uses<'p>(plan: &'p Plan, outputs: &[NodeId]) -> BagUses<'p> {
    let mut found = BagUses::default();
    let mut bag_columns: FxHashMap<NodeId, BagColumns> = FxHashMap::default();
    let mut nodes = plan.upstream(outputs);
    nodes.sort();
    for id in nodes {
        let node = &plan[id];
        let mut columns = BagColumns::new();
        if node.inputs.iter().chain(&node.scalars).any(|read| bag_columns.contains_key(read)) {
            columns = ReaderSearch::new(id, node, &bag_columns, &mut found).read_operator();
        }
        if let Operator::Group(inputs) = &*node.operator {
            for input in 0..inputs.len() {
                let bag = GroupBag { group: id, input };
                found.uses.insert(bag, Vec::new());
                columns.insert(input + 1, bag);
            }
        }
        if !columns.is_empty() {
            bag_columns.insert(id, columns);
        }
    }
    for output in outputs {
        for (_, bag) in bag_columns.remove(output).unwrap_or_default() {
            found.add(bag, *output, BagReading::Whole);
        }
    }
    found
}

/// The search through the expressions of one node.
struct ReaderSearch<'a, 'p> {
    reader: NodeId,
    node: &'p Node,
    bag_columns: &'a FxHashMap<NodeId, BagColumns>,
    found: &'a mut BagUses<'p>,
    /// For each nested alias, the bag that it stands for, if it is derived from a group's bag.
    derived_locals: Vec<Option<DerivedBag<'p>>>,
    /// For each other nested alias, whether anything reads it.
    is_local_read: Vec<bool>,
    distinct_count: usize,
}

/// What a column in an expression belongs to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ColumnsOf {
    InputRow,
    /// A tuple of a nested operator's bag, or the row of an operator that needs all its bags anyway.
    OtherRow,
}

impl<'a, 'p> ReaderSearch<'a, 'p> {
    fn new(
        reader: NodeId,
        node: &'p Node,
        bag_columns: &'a FxHashMap<NodeId, BagColumns>,
        found: &'a mut BagUses<'p>,
    ) -> Self {
        let (derived_locals, is_local_read) = Default::default();
        ReaderSearch { reader, node, bag_columns, found, derived_locals, is_local_read, distinct_count: 0 }
    }

    /// Records the node's uses, and returns the bags that it passes on to its own readers.
    fn read_operator(&mut self) -> BagColumns {
        match &*self.node.operator {
            Operator::Foreach(foreach) => self.read_foreach(foreach),
            Operator::Filter(_)
            | Operator::Assert { .. }
            | Operator::Sample(_)
            | Operator::Limit(_)
            | Operator::Order { .. } => {
                self.read_expressions(ColumnsOf::InputRow);
                self.bag_columns.get(&self.node.inputs[0]).cloned().unwrap_or_default()
            }
            _ => {
                self.read_expressions(ColumnsOf::OtherRow);
                self.need_all_bags();
                BagColumns::new()
            }
        }
    }

    fn read_expressions(&mut self, columns: ColumnsOf) {
        for expr in self.node.operator.expressions() {
            self.read(expr, columns);
        }
    }

    fn read_foreach(&mut self, foreach: &'p Foreach) -> BagColumns {
        for local in &foreach.locals {
            let derived = self.derive(local);
            self.derived_locals.push(derived);
        }
        self.is_local_read = vec![false; foreach.locals.len()];

        let mut copied = BagColumns::new();
        // A FLATTEN of a null or of a tuple of another width moves the columns after it.
        let mut is_position_certain = true;
        for (position, item) in foreach.items.iter().enumerate() {
            is_position_certain &= gives_one_field(item);
            match self.derive(&item.value) {
                Some(bag) if item.flatten => {
                    self.found.add_at(&item.value, bag.source, self.reader, BagReading::Flattened(bag));
                }
                Some(bag) if bag.steps.is_empty() && is_position_certain => _ = copied.insert(position, bag.source),
                _ => self.read(&item.value, ColumnsOf::InputRow),
            }
        }

        // A nested alias reads only earlier ones, and is computed only if something reads it.
        for (index, local) in foreach.locals.iter().enumerate().rev() {
            if self.is_local_read[index] {
                self.read(local, ColumnsOf::InputRow);
            }
        }
        copied
    }

    /// Records the uses in an expression whose value is needed.
    fn read(&mut self, expr: &'p Expr, columns: ColumnsOf) {
        if columns == ColumnsOf::InputRow
            && let Some(aggregate) = self.aggregate(expr)
        {
            self.found.add_at(expr, aggregate.argument.source, self.reader, BagReading::Aggregated(aggregate));
            return;
        }
        match expr.kind {
            ExprKind::Column(column) if columns == ColumnsOf::InputRow => self.need_whole(self.input_bag(column)),
            ExprKind::ColumnsFrom(_) if columns == ColumnsOf::InputRow => self.need_all_bags(),
            ExprKind::Unchecked(_) => self.need_all_bags(),
            ExprKind::Scalar { relation, column } => self.need_whole(self.bag_in(self.node.scalars[relation], column)),
            ExprKind::Local(index) => self.is_local_read[index] = true,
            _ => {}
        }
        let over_same_row = operands_over_same_row(expr);
        for (index, operand) in expr.operands().into_iter().enumerate() {
            self.read(operand, if index < over_same_row { columns } else { ColumnsOf::OtherRow });
        }
    }

    fn aggregate(&mut self, expr: &'p Expr) -> Option<BagAggregate<'p>> {
        let ExprKind::Call(call) = &expr.kind else { return None };
        let (&Class::Bundled(function), [argument]) = (&call.function, &call.arguments[..]) else { return None };
        let is_aggregate =
            function.aggregate().is_some() || matches!(function.role, Some(Role::BagSize | Role::IsEmpty));
        if !is_aggregate {
            return None;
        }
        Some(BagAggregate { call: expr, function, argument: self.derive(argument)? })
    }

    /// Describes an expression over the input row as a group's bag and some steps, if it is such a bag.
    fn derive(&mut self, expr: &'p Expr) -> Option<DerivedBag<'p>> {
        let (source, step) = match &expr.kind {
            ExprKind::Column(column) => {
                return Some(DerivedBag { source: self.input_bag(*column)?, steps: Vec::new() });
            }
            ExprKind::Local(index) => return self.derived_locals[*index].clone(),
            ExprKind::Project { of, columns } if matches!(of.ty, Type::Bag(_)) => (&**of, BagStep::Project(columns)),
            ExprKind::Nested(nested) => self.nested_step(nested)?,
            _ => return None,
        };
        let mut derived = self.derive(source)?;
        derived.steps.push(step);
        Some(derived)
    }

    /// The bag that a nested operator reads, and the operator as a step.
    fn nested_step(&mut self, nested: &'p Nested) -> Option<(&'p Expr, BagStep<'p>)> {
        match nested {
            Nested::Filter { bag, condition } if self.fits_in_step(condition) => {
                Some((bag, BagStep::Filter(condition)))
            }
            Nested::Foreach { bag, items } => {
                let is_step = items.iter().all(|item| gives_one_field(item) && self.fits_in_step(&item.value));
                is_step.then_some((bag, BagStep::Generate(items)))
            }
            Nested::Distinct(bag) => {
                self.distinct_count += 1;
                Some((bag, BagStep::Distinct { id: self.distinct_count }))
            }
            _ => None,
        }
    }

    /// The expressions of a step are not searched for uses, so they must not read a bag through a scalar.
    fn fits_in_step(&self, expr: &Expr) -> bool {
        let reads_bag = |part: &Expr| match part.kind {
            ExprKind::Scalar { relation, column } => self.bag_in(self.node.scalars[relation], column).is_some(),
            _ => false,
        };
        can_be_computed_early(expr) && expr.find(&reads_bag).is_none()
    }

    fn bag_in(&self, relation: NodeId, column: usize) -> Option<GroupBag> {
        self.bag_columns.get(&relation)?.get(&column).copied()
    }

    fn input_bag(&self, column: usize) -> Option<GroupBag> {
        self.bag_in(*self.node.inputs.first()?, column)
    }

    fn need_whole(&mut self, bag: Option<GroupBag>) {
        if let Some(bag) = bag {
            self.found.add(bag, self.reader, BagReading::Whole);
        }
    }

    fn need_all_bags(&mut self) {
        for input in &self.node.inputs {
            let Some(columns) = self.bag_columns.get(input) else { continue };
            for &bag in columns.values() {
                self.found.add(bag, self.reader, BagReading::Whole);
            }
        }
    }
}

fn gives_one_field(item: &Item) -> bool {
    !item.flatten && !matches!(item.value.kind, ExprKind::ColumnsFrom(_) | ExprKind::Unchecked(_))
}
