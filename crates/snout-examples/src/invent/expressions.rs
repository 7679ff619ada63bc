//! Turns the expressions of one operator into terms. Tuples and bags stay open, so that a demand reaches into them.

use snout_data::{Type, Value};
use snout_functions::Role;
use snout_plan::{Class, Expr, ExprKind, Foreach, Item, Nested};

use super::operators::Stock;
use super::{Probe, Wish};
use crate::search::{Demand, MOST_MEMBERS, Member, Problem, Term, TermId};

pub(super) struct Scope<'a, 'p> {
    problem: &'a mut Problem<'p>,
    scalars: Vec<&'a [TermId]>,
    locals: Vec<TermId>,
    stock: &'a Stock,
    /// Each FLATTEN or nested FILTER turns to the next member of its bag, since they often ask for different ones.
    turn: usize,
    probe: Option<Probe>,
}

impl<'a, 'p> Scope<'a, 'p> {
    pub(super) fn new(
        problem: &'a mut Problem<'p>,
        scalars: Vec<&'a [TermId]>,
        stock: &'a Stock,
        probe: Option<Probe>,
    ) -> Scope<'a, 'p> {
        Scope { problem, scalars, locals: Vec::new(), stock, turn: 0, probe }
    }

    pub(super) fn generate(&mut self, foreach: &'p Foreach, row: &[TermId], width: Option<usize>) -> Vec<TermId> {
        for local in &foreach.locals {
            let term = self.term(local, row);
            self.locals.push(term);
        }
        self.turn = 0;
        self.items(&foreach.items, row, width)
    }

    pub(super) fn list(&mut self, list: impl IntoIterator<Item = &'p Expr>, row: &[TermId]) -> Vec<TermId> {
        let mut terms = Vec::new();
        for expr in list {
            match expr.kind {
                ExprKind::ColumnsFrom(first) => terms.extend(row.iter().skip(first)),
                _ => terms.push(self.term(expr, row)),
            }
        }
        terms
    }

    pub(super) fn term(&mut self, expr: &'p Expr, row: &[TermId]) -> TermId {
        let term = self.unprobed_term(expr, row);
        let Some(probe) = self.probe.filter(|probe| probe.is_at(expr)) else { return term };
        match (probe.wish, &self.problem[term]) {
            (Wish::Is(truth), _) => self.problem.demand(term, Demand::Is(truth)),
            (Wish::Operands(order), &Term::Compare(_, left, right)) => {
                let ordered = self.problem.add(Term::Compare(order, left, right));
                self.problem.demand(ordered, Demand::Is(true));
            }
            (Wish::Operands(_), _) => {}
        }
        term
    }

    /// If one operand holds the probe, demands that the others leave the result to that operand.
    fn let_probe_decide(&mut self, expr: &Expr, operands: &[TermId]) {
        let Some(probe) = self.probe else { return };
        let holds_probe = |operand: &&Expr| operand.find(&|part| probe.is_at(part)).is_some();
        let Some(probed) = expr.operands().iter().position(holds_probe) else { return };
        for (index, &operand) in operands.iter().enumerate() {
            let truth = match expr.kind {
                _ if index == probed => continue,
                ExprKind::And(_) => true,
                ExprKind::Or(_) => false,
                // The conditions have the even indexes, and each is followed by its value.
                ExprKind::Conditional { .. } if index % 2 == 0 && index < probed => index + 1 == probed,
                _ => continue,
            };
            self.problem.demand(operand, Demand::Is(truth));
        }
    }

    fn unprobed_term(&mut self, expr: &'p Expr, row: &[TermId]) -> TermId {
        match &expr.kind {
            ExprKind::Constant(value) => self.problem.add(Term::Known(value.clone())),
            ExprKind::Column(position) => self.cell(row, *position),
            ExprKind::Local(index) => self.locals[*index],
            ExprKind::Scalar { relation, column } => self.cell(self.scalars[*relation], *column),
            ExprKind::Nested(nested) => self.nested(nested, row),
            ExprKind::ColumnsFrom(_) | ExprKind::Unchecked(_) => self.problem.add(Term::Unpredictable),
            _ => {
                let operands = self.list(expr.operands(), row);
                self.let_probe_decide(expr, &operands);
                self.apply(expr, operands)
            }
        }
    }

    fn apply(&mut self, expr: &'p Expr, operands: Vec<TermId>) -> TermId {
        let term = match (&expr.kind, operands.first().map(|first| self.problem[*first].clone())) {
            (ExprKind::Compare { operator, .. }, _) => Term::Compare(*operator, operands[0], operands[1]),
            (ExprKind::Cast(_), Some(Term::Tuple(_) | Term::Bag { .. })) => return operands[0],
            (ExprKind::Project { columns, .. }, Some(Term::Bag { mut members, node_input, copies })) => {
                for member in &mut members {
                    member.tuple = self.project(member.tuple, columns, &expr.ty);
                }
                Term::Bag { members, node_input, copies }
            }
            (ExprKind::Project { of, columns }, _) if !matches!(of.ty, Type::Bag(_)) => {
                return match columns[..] {
                    [only] => self.field(operands[0], only, &expr.ty),
                    _ => self.project(operands[0], columns, &expr.ty),
                };
            }
            (ExprKind::Call(call), _) => match call.function {
                Class::Bundled(function) if function.role == Some(Role::ToTuple) => Term::Tuple(operands),
                Class::Bundled(function) if function.role == Some(Role::ToBag) => self.bag_of(operands),
                Class::Bundled(function) if function.is_deterministic() => Term::Apply(expr, operands),
                Class::User(ref name) if let Some(function) = self.stock.unseen.get(name) => {
                    return self.problem.choose(function, operands, &expr.ty, self.stock.serial);
                }
                _ => Term::Unpredictable,
            },
            _ => Term::Apply(expr, operands),
        };
        let is_computed = matches!(term, Term::Apply(..));
        let id = self.problem.add(term);
        if is_computed {
            self.problem.demand(id, Demand::Succeeds);
            self.problem.prefer_filled(id);
        }
        id
    }

    /// TOBAG, which wraps each value in a tuple unless it is one.
    fn bag_of(&mut self, values: Vec<TermId>) -> Term<'p> {
        let mut members = Vec::new();
        for value in values {
            members.push(match self.problem[value] {
                Term::Tuple(_) => Member::of(value),
                _ => Member::of(self.problem.add(Term::Tuple(vec![value]))),
            });
        }
        Term::Bag { members, node_input: None, copies: 0 }
    }

    fn cell(&mut self, row: &[TermId], position: usize) -> TermId {
        match row.get(position) {
            Some(&cell) => cell,
            None => self.problem.add(Term::Known(Value::Null)),
        }
    }

    fn field(&mut self, tuple: TermId, position: usize, ty: &'p Type) -> TermId {
        if let Term::Tuple(cells) = &self.problem[tuple] {
            return self.cell(&cells.clone(), position);
        }
        let field = self.problem.add(Term::Field(tuple, position, ty));
        self.problem.prefer_filled(field);
        field
    }

    /// `ty` is that of the result, or of a bag of such results.
    fn project(&mut self, tuple: TermId, columns: &[usize], ty: &'p Type) -> TermId {
        let mut cells = Vec::new();
        for (position, &column) in columns.iter().enumerate() {
            cells.push(self.field(tuple, column, field_type(ty, position)));
        }
        self.problem.add(Term::Tuple(cells))
    }

    /// The fields of a tuple. `ty` is its type, or that of its bag.
    fn cells(&mut self, tuple: TermId, ty: &'p Type, schemaless_width: usize) -> Vec<TermId> {
        if let Term::Tuple(cells) = &self.problem[tuple] {
            return cells.clone();
        }
        let width = ty.fields().map_or(schemaless_width, |fields| fields.len());
        (0..width).map(|position| self.field(tuple, position, field_type(ty, position))).collect()
    }

    /// Of a bag that is loaded or computed, only the first tuple is followed.
    fn members(&mut self, bag: TermId, ty: &'p Type) -> Vec<Member> {
        if let Term::Bag { members, .. } = &self.problem[bag] {
            return members.clone();
        }
        let first = self.problem.add(Term::Member(bag, 0, ty));
        // A second tuple shows better what is done with the bag, but from a function it would only upset the counts.
        if !matches!(self.problem[bag], Term::Chosen { .. }) {
            let second = self.problem.add(Term::Member(bag, 1, ty));
            self.problem.prefer_filled(second);
        }
        self.problem.demand(first, Demand::Filled);
        vec![Member::of(first)]
    }

    fn take_turn(&mut self, members: &[Member]) -> Option<usize> {
        self.turn += 1;
        (self.turn - 1).checked_rem(members.len())
    }

    /// `width` is that of the whole result, if it has a schema.
    fn items(&mut self, items: &'p [Item], row: &[TermId], width: Option<usize>) -> Vec<TermId> {
        let schemaless_width = width_left_for_each(items, width).unwrap_or(self.stock.width);
        let mut cells = Vec::new();
        for item in items {
            if item.flatten && item.value.ty.is_complex() {
                cells.extend(self.flatten(&item.value, row, schemaless_width));
            } else {
                cells.extend(self.list([&item.value], row));
            }
        }
        cells
    }

    fn flatten(&mut self, expr: &'p Expr, row: &[TermId], schemaless_width: usize) -> Vec<TermId> {
        let value = self.term(expr, row);
        let tuple = match expr.ty {
            Type::Tuple(_) => value,
            Type::Bag(_) => {
                let members = self.members(value, &expr.ty);
                match self.take_turn(&members) {
                    Some(turn) => {
                        for &guard in &members[turn].guards {
                            self.problem.demand(guard, Demand::Is(true));
                        }
                        members[turn].tuple
                    }
                    None => self.problem.add(Term::Unpredictable),
                }
            }
            _ => return vec![self.problem.add(Term::Unpredictable); 2],
        };
        self.cells(tuple, &expr.ty, schemaless_width)
    }

    fn nested(&mut self, nested: &'p Nested, row: &[TermId]) -> TermId {
        match nested {
            Nested::Filter { bag, condition } => self.nested_filter(bag, condition, row),
            Nested::Foreach { bag, items } => self.nested_foreach(bag, items, row),
            Nested::Order { bag, .. } | Nested::Limit { bag, .. } => self.term(bag, row),
            Nested::Distinct(bag) => self.nested_distinct(bag, row),
            Nested::Cross(_) => self.problem.add(Term::Unpredictable),
        }
    }

    /// The bag is taken to lose no member, so its members should differ.
    fn nested_distinct(&mut self, bag: &'p Expr, row: &[TermId]) -> TermId {
        let whole = self.term(bag, row);
        let Term::Bag { members, .. } = self.problem[whole].clone() else { return whole };
        let mut earlier: Vec<Vec<TermId>> = Vec::new();
        for member in members.iter().take(MOST_MEMBERS) {
            let cells = self.cells(member.tuple, &bag.ty, self.stock.width);
            for other in &earlier {
                let differ = self.problem.differ(other, &cells);
                self.problem.prefer_true(differ);
            }
            earlier.push(cells);
        }
        whole
    }

    fn nested_filter(&mut self, bag: &'p Expr, condition: &'p Expr, row: &[TermId]) -> TermId {
        let whole = self.term(bag, row);
        let mut members = self.members(whole, &bag.ty);
        let favoured = self.take_turn(&members);
        for (index, member) in members.iter_mut().enumerate() {
            let cells = self.cells(member.tuple, &bag.ty, self.stock.width);
            let guard = self.term(condition, &cells);
            // The other members are left free to meet the demands on the bag.
            self.probe.take_if(|probe| condition.find(&|part| probe.is_at(part)).is_some());
            member.guards.push(guard);
            if favoured == Some(index) {
                self.problem.prefer_true(guard);
            }
        }
        self.with_members(whole, members)
    }

    fn nested_foreach(&mut self, bag: &'p Expr, items: &'p [Item], row: &[TermId]) -> TermId {
        let whole = self.term(bag, row);
        let mut members = self.members(whole, &bag.ty);
        for member in &mut members {
            let cells = self.cells(member.tuple, &bag.ty, self.stock.width);
            let tuple = Term::Tuple(self.items(items, &cells, None));
            member.tuple = self.problem.add(tuple);
        }
        self.with_members(whole, members)
    }

    /// A bag whose size is decided as that of another is.
    fn with_members(&mut self, bag: TermId, members: Vec<Member>) -> TermId {
        match self.problem[bag] {
            Term::Bag { node_input, copies, .. } => self.problem.add(Term::Bag { members, node_input, copies }),
            _ => self.problem.add(Term::Bag { members, node_input: None, copies: 0 }),
        }
    }
}

/// The width of each flattened tuple that has no schema, as far as the width of the whole result tells it.
fn width_left_for_each(items: &[Item], width: Option<usize>) -> Option<usize> {
    let mut left = width?;
    let mut schemaless_count = 0;
    for item in items {
        match item_width(item) {
            Some(width) => left = left.saturating_sub(width),
            None => schemaless_count += 1,
        }
    }
    left.checked_div(schemaless_count)
}

fn item_width(item: &Item) -> Option<usize> {
    match &item.value.ty {
        ty @ (Type::Tuple(_) | Type::Bag(_)) if item.flatten => Some(ty.fields()?.len()),
        Type::Map(_) if item.flatten => Some(2),
        _ => Some(1),
    }
}

fn field_type(ty: &Type, position: usize) -> &Type {
    match ty.fields() {
        Some(fields) if position < fields.len() => &fields[position].ty,
        _ => &Type::Bytearray,
    }
}
