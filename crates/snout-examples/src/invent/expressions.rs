//! Turns the expressions of one operator into terms. Tuples and bags stay open, so that a demand reaches into them.

use snout_data::{Type, Value};
use snout_plan::{Class, Expr, ExprKind, Foreach, Item, Nested};

use crate::search::{Demand, Id, Member, Problem, Term};

pub(super) struct Scope<'a, 'p> {
    problem: &'a mut Problem<'p>,
    scalars: Vec<&'a [Id]>,
    locals: Vec<Id>,
    /// The width of a tuple that has no schema.
    unknown_width: usize,
    /// Each FLATTEN or nested FILTER turns to the next member of its bag, since they often ask for different ones.
    turn: usize,
}

impl<'a, 'p> Scope<'a, 'p> {
    pub(super) fn new(problem: &'a mut Problem<'p>, scalars: Vec<&'a [Id]>, unknown_width: usize) -> Scope<'a, 'p> {
        Scope { problem, scalars, locals: Vec::new(), unknown_width, turn: 0 }
    }

    pub(super) fn generate(&mut self, foreach: &'p Foreach, row: &[Id], width: Option<usize>) -> Vec<Id> {
        for local in &foreach.locals {
            let term = self.term(local, row);
            self.locals.push(term);
        }
        self.turn = 0;
        self.items(&foreach.items, row, width)
    }

    pub(super) fn list(&mut self, list: impl IntoIterator<Item = &'p Expr>, row: &[Id]) -> Vec<Id> {
        let terms = |expr: &'p Expr| match expr.kind {
            ExprKind::ColumnsFrom(first) => row.iter().skip(first).copied().collect(),
            _ => vec![self.term(expr, row)],
        };
        list.into_iter().flat_map(terms).collect()
    }

    pub(super) fn term(&mut self, expr: &'p Expr, row: &[Id]) -> Id {
        match &expr.kind {
            ExprKind::Constant(value) => self.problem.add(Term::Known(value.clone())),
            ExprKind::Column(position) => self.cell(row, *position),
            ExprKind::Local(index) => self.locals[*index],
            ExprKind::Scalar { relation, column } => self.cell(self.scalars[*relation], *column),
            ExprKind::Nested(nested) => self.nested(nested, row),
            ExprKind::ColumnsFrom(_) | ExprKind::Unchecked(_) => self.problem.add(Term::Unknown),
            _ => {
                let operands = self.list(expr.operands(), row);
                self.apply(expr, operands)
            }
        }
    }

    fn apply(&mut self, expr: &'p Expr, operands: Vec<Id>) -> Id {
        let term = match (&expr.kind, operands.first().map(|first| self.problem[*first].clone())) {
            (ExprKind::Compare { operator, .. }, _) => Term::Compare(*operator, operands[0], operands[1]),
            (ExprKind::Cast(_), Some(Term::Tuple(_) | Term::Bag { .. })) => return operands[0],
            (ExprKind::Project { columns, .. }, Some(Term::Bag { members, site })) => {
                let project =
                    |member: Member| Member { tuple: self.project(member.tuple, columns, &expr.ty), ..member };
                Term::Bag { members: members.into_iter().map(project).collect(), site }
            }
            (ExprKind::Project { of, columns }, _) if !matches!(of.ty, Type::Bag(_)) => {
                return match columns[..] {
                    [only] => self.field(operands[0], only, &expr.ty),
                    _ => self.project(operands[0], columns, &expr.ty),
                };
            }
            (ExprKind::Call(call), _) => match call.function {
                Class::Bundled(function) if function.name() == "TOTUPLE" => Term::Tuple(operands),
                Class::Bundled(function) if function.name() == "TOBAG" => {
                    let member = |cell: Id| match self.problem[cell] {
                        Term::Tuple(_) => Member::of(cell),
                        _ => Member::of(self.problem.add(Term::Tuple(vec![cell]))),
                    };
                    Term::Bag { members: operands.into_iter().map(member).collect(), site: None }
                }
                Class::Bundled(function) if function.is_deterministic() => Term::Apply(expr, operands),
                _ => Term::Unknown,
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

    fn cell(&mut self, row: &[Id], position: usize) -> Id {
        row.get(position).copied().unwrap_or_else(|| self.problem.add(Term::Known(Value::Null)))
    }

    fn field(&mut self, tuple: Id, position: usize, ty: &'p Type) -> Id {
        if let Term::Tuple(cells) = &self.problem[tuple] {
            return self.cell(&cells.clone(), position);
        }
        let field = self.problem.add(Term::Field(tuple, position, ty));
        self.problem.prefer_filled(field);
        field
    }

    /// `ty` is that of the result, or of a bag of such results.
    fn project(&mut self, tuple: Id, columns: &[usize], ty: &'p Type) -> Id {
        let cells = columns.iter().enumerate().map(|(at, column)| self.field(tuple, *column, field_type(ty, at)));
        let projected = Term::Tuple(cells.collect());
        self.problem.add(projected)
    }

    /// The fields of a tuple. `ty` is its type, or that of its bag.
    fn cells(&mut self, tuple: Id, ty: &'p Type, unknown_width: usize) -> Vec<Id> {
        if let Term::Tuple(cells) = &self.problem[tuple] {
            return cells.clone();
        }
        let width = ty.fields().map_or(unknown_width, |fields| fields.len());
        (0..width).map(|position| self.field(tuple, position, field_type(ty, position))).collect()
    }

    /// Of a bag that is loaded or computed, only the first tuple is followed.
    fn members(&mut self, bag: Id, ty: &'p Type) -> Vec<Member> {
        if let Term::Bag { members, .. } = &self.problem[bag] {
            return members.clone();
        }
        // A second tuple shows better what is done with the bag.
        let [first, second] = [0, 1].map(|position| self.problem.add(Term::Member(bag, position, ty)));
        self.problem.prefer_filled(second);
        self.problem.demand(first, Demand::Filled);
        vec![Member::of(first)]
    }

    fn take_turn(&mut self, members: &[Member]) -> Option<usize> {
        self.turn += 1;
        (self.turn - 1).checked_rem(members.len())
    }

    fn items(&mut self, items: &'p [Item], row: &[Id], width: Option<usize>) -> Vec<Id> {
        // The AS clause tells the width of a flattened tuple that has no schema.
        let own_width = |item: &Item| match &item.value.ty {
            ty @ (Type::Tuple(_) | Type::Bag(_)) if item.flatten => ty.fields().map(|fields| fields.len()),
            Type::Map(_) if item.flatten => Some(2),
            _ => Some(1),
        };
        let (known, unknown) = (items.iter().filter_map(own_width), items.iter().filter(|it| own_width(it).is_none()));
        let share = width.and_then(|width| width.saturating_sub(known.sum()).checked_div(unknown.count()));
        let unknown_width = share.unwrap_or(self.unknown_width);
        let cells = |item: &'p Item| match item.flatten && item.value.ty.is_complex() {
            true => self.flatten(&item.value, row, unknown_width),
            false => self.list([&item.value], row),
        };
        items.iter().flat_map(cells).collect()
    }

    fn flatten(&mut self, expr: &'p Expr, row: &[Id], unknown_width: usize) -> Vec<Id> {
        let value = self.term(expr, row);
        let tuple = match expr.ty {
            Type::Tuple(_) => value,
            Type::Bag(_) => {
                let members = self.members(value, &expr.ty);
                match self.take_turn(&members) {
                    Some(turn) => {
                        members[turn].guards.iter().for_each(|guard| self.problem.demand(*guard, Demand::Is(true)));
                        members[turn].tuple
                    }
                    None => self.problem.add(Term::Unknown),
                }
            }
            _ => return vec![self.problem.add(Term::Unknown); 2],
        };
        self.cells(tuple, &expr.ty, unknown_width)
    }

    fn nested(&mut self, nested: &'p Nested, row: &[Id]) -> Id {
        let (Nested::Filter { bag: of, .. } | Nested::Foreach { bag: of, .. }) = nested else {
            return match nested {
                Nested::Order { bag, .. } | Nested::Limit { bag, .. } | Nested::Distinct(bag) => self.term(bag, row),
                _ => self.problem.add(Term::Unknown),
            };
        };
        let bag = self.term(of, row);
        let site = if let Term::Bag { site, .. } = self.problem[bag] { site } else { None };
        let mut members = self.members(bag, &of.ty);
        let favoured = matches!(nested, Nested::Filter { .. }).then(|| self.take_turn(&members)).flatten();
        for (index, member) in members.iter_mut().enumerate() {
            let cells = self.cells(member.tuple, &of.ty, self.unknown_width);
            match nested {
                Nested::Filter { condition, .. } => member.guards.push(self.term(condition, &cells)),
                Nested::Foreach { items, .. } => {
                    let tuple = Term::Tuple(self.items(items, &cells, None));
                    member.tuple = self.problem.add(tuple);
                }
                _ => {}
            }
            if let Some(guard) = member.guards.last().filter(|_| favoured == Some(index)) {
                self.problem.prefer_true(*guard);
            }
        }
        self.problem.add(Term::Bag { members, site })
    }
}

fn field_type(ty: &Type, position: usize) -> &Type {
    ty.fields().and_then(|fields| fields.get(position)).map_or(&Type::Bytearray, |field| &field.ty)
}
