//! Changes variables so that a term comes nearer to a value. A wish may fail, or spoil something else.

use snout_data::{Arithmetic, Bag, Comparison, Tuple, Type, Value, cast};
use snout_plan::{Class, Expr, ExprKind};

use super::evaluate::{PatternUse, cell};
use super::values::{beside, is_ordinary_text, ordinary, with_cell, with_member};
use super::{Id, Member, Search, Site, Term};

const DEEPEST_WISH: usize = 300;
/// A filter on a larger COUNT is not met.
pub(super) const LARGEST_BAG: usize = 1200;

impl<'p> Search<'_, 'p> {
    pub(super) fn current(&self, id: Id) -> Value {
        self.values[id].clone().unwrap_or_default()
    }

    /// Wishes for any value but null.
    pub(super) fn fill(&mut self, id: Id) {
        let is_empty = |search: &Self| !search.holds((id, super::Demand::Filled));
        if !is_empty(self) || !self.descend(id) {
            return;
        }
        let ty = match &self.problem[id] {
            Term::Optional(site, of) if matches!(self.problem[*of], Term::Known(_)) => {
                self.resize = Some((*site, 1));
                None
            }
            Term::Optional(_, of) => {
                self.fill(*of);
                None
            }
            Term::Field(of, _, ty) => {
                self.fill(*of);
                Some(Type::clone(ty))
            }
            Term::Member(_, _, bag) => Some(Type::Tuple(bag.fields().cloned())),
            Term::Apply(expr, operands) => {
                operands.iter().for_each(|operand| self.fill(*operand));
                Some(expr.ty.clone())
            }
            Term::Blank { ty, .. } => Some(Type::clone(ty)),
            _ => Some(Type::Chararray),
        };
        if let Some(ty) = ty.filter(|_| is_empty(self)) {
            let value = self.any(&ty);
            self.wish(id, &value);
        }
        self.depth -= 1;
    }

    pub(super) fn any(&mut self, ty: &Type) -> Value {
        ordinary("text", ty, self.random.usize(1..10), 0)
    }

    fn descend(&mut self, id: Id) -> bool {
        self.fuel = self.fuel.saturating_sub(1);
        let goes_on = self.problem.is_free[id] && self.depth < DEEPEST_WISH && self.fuel > 0;
        self.depth += usize::from(goes_on);
        goes_on
    }

    pub(super) fn wish(&mut self, id: Id, wanted: &Value) {
        let term = &self.problem[id];
        let is_granted = self.values[id].as_ref() == Ok(wanted);
        if is_granted && !matches!(term, Term::Compare(..)) || !self.descend(id) {
            return;
        }
        match (term, wanted) {
            (Term::Blank { variable, .. }, _) => self.set(*variable, wanted.clone()),
            (Term::Picked { variable, rows, column }, _) => {
                let start = if self.boldness == 0 { 0 } else { self.random.usize(..rows.len()) };
                let mut indexes = (start..rows.len()).chain(0..start);
                let text = wanted.to_string();
                let has_it = |index: &usize| match rows[*index].get(*column) {
                    Some(Value::Bytearray(bytes)) => **bytes == *text.as_bytes(),
                    found => found == Some(wanted),
                };
                let index = indexes.find(has_it).unwrap_or_else(|| self.random.usize(..rows.len()));
                self.fuel = self.fuel.saturating_sub(rows.len());
                self.set(*variable, Value::Long(index as i64));
            }
            (Term::Tuple(cells), Value::Tuple(wanted)) => {
                cells.iter().zip(wanted.iter()).for_each(|(cell, wanted)| self.wish(*cell, wanted));
            }
            (Term::Bag { members, site }, Value::Bag(wanted)) => self.wish_for_bag(members, *site, wanted),
            (Term::Optional(site, of), _) if wanted.is_null() || matches!(self.problem[*of], Term::Known(_)) => {
                self.resize = Some((*site, usize::from(!wanted.is_null())));
            }
            (Term::Optional(_, of), _) => self.wish(*of, wanted),
            (Term::Field(of, position, _), _) => self.wish(*of, &with_cell(&self.current(*of), *position, wanted)),
            (Term::Member(of, position, _), Value::Tuple(row)) => {
                self.wish(*of, &with_member(&self.current(*of), *position, row));
            }
            (Term::Compare(operator, left, right), Value::Boolean(truth)) => {
                let operator = if *truth { *operator } else { opposite(*operator) };
                self.wish_for_order(operator, [*left, *right], is_granted);
            }
            (Term::Apply(expr, operands), _) => self.wish_through(expr, operands, wanted),
            _ => {}
        }
        self.depth -= 1;
    }

    fn wish_for_bag(&mut self, members: &[Member], site: Option<Site>, wanted: &Bag) {
        let (inside, outside): (Vec<_>, Vec<_>) = members.iter().partition(|member| self.is_inside(member));
        if wanted.len() == inside.len() {
            let rows = wanted.rows().map(|row| Value::Tuple(row.into()));
            return inside.iter().zip(rows).for_each(|(member, row)| self.wish(member.tuple, &row));
        }
        for member in outside.iter().take(wanted.len().saturating_sub(inside.len())) {
            member.guards.iter().for_each(|guard| self.wish(*guard, &Value::Boolean(true)));
        }
        let guards = inside.iter().skip(wanted.len()).filter_map(|member| member.guards.last());
        guards.for_each(|guard| self.wish(*guard, &Value::Boolean(false)));
        let is_guarded = members.iter().any(|member| !member.guards.is_empty());
        if !is_guarded || wanted.len() > inside.len() {
            self.resize = site.map(|site| (site, (wanted.len() + outside.len()).min(LARGEST_BAG)));
        }
    }

    fn wish_for_order(&mut self, operator: Comparison, sides: [Id; 2], is_granted: bool) {
        let moved = self.free_operand(&sides).unwrap_or_default();
        let (own, other) = (sides[moved], sides[1 - moved]);
        let is_ordering = !matches!(operator, Comparison::Equal | Comparison::NotEqual);
        // `city_1` comes after '2024-01-01', but a date would read better.
        let is_text_bound = matches!(self.problem[other], Term::Known(Value::Chararray(_)))
            && is_ordering
            && is_ordinary_text(&self.current(own));
        if is_granted && !is_text_bound {
            return;
        }
        self.fill(other);
        let operator = if moved == 0 { operator } else { mirrored(operator) };
        // Rows that all stood right at a filter's bound would look alike.
        let spreads = self.is_first_pass && is_ordering && matches!(self.problem[own], Term::Blank { .. });
        let mut wanted = beside(&self.current(other), operator, self.boldness, self.random);
        for _ in 0..if spreads { self.random.u8(0..8) } else { 0 } {
            let is_upwards = matches!(operator, Comparison::Greater | Comparison::GreaterOrEqual);
            let onwards = if is_upwards { Comparison::Greater } else { Comparison::Less };
            wanted = wanted.and_then(|wanted| beside(&wanted, onwards, 0, self.random));
        }
        wanted.iter().for_each(|wanted| self.wish(own, wanted));
    }

    /// The index of one that a wish could change. A made-up cell gives way before a real one.
    pub(super) fn free_operand(&mut self, operands: &[Id]) -> Option<usize> {
        let free = (0..operands.len()).filter(|index| self.problem.is_free[operands[*index]]);
        match self.boldness {
            0 => free.min_by_key(|index| matches!(self.problem[operands[*index]], Term::Picked { .. })),
            _ => self.random.choice(free.collect::<Vec<_>>()),
        }
    }

    fn wish_through(&mut self, expr: &'p Expr, operands: &[Id], wanted: &Value) {
        let Some(free) = self.free_operand(operands) else { return };
        let first = operands[0];
        match (&expr.kind, wanted) {
            (ExprKind::Conditional { .. }, _) => {
                let branches: Vec<_> = operands.chunks(2).collect();
                let can_give = |at: &usize| {
                    let value = branches[*at][branches[*at].len() - 1];
                    self.problem.is_free[value] || self.current(value) == *wanted
                };
                let able: Vec<_> = (0..branches.len()).filter(can_give).collect();
                // A wish for anything but one of the constants names none of them.
                let chosen = self.random.choice(able).unwrap_or_else(|| self.random.usize(..branches.len()));
                branches[..chosen].iter().for_each(|earlier| self.wish(earlier[0], &Value::Boolean(false)));
                if let [condition, _] = branches[chosen] {
                    self.wish(*condition, &Value::Boolean(true));
                }
                self.wish(branches[chosen][branches[chosen].len() - 1], wanted);
            }
            (ExprKind::Lookup { key: Some(key), .. }, _) => {
                let others = match self.current(first) {
                    Value::Map(map) => map.entries().map(|(key, value)| (key.clone(), value.clone())).collect(),
                    _ => Vec::new(),
                };
                self.wish(first, &Value::Map(others.into_iter().chain([(key.clone(), wanted.clone())]).collect()));
            }
            (_, Value::Null) => self.wish(operands[free], wanted),
            (ExprKind::Cast(of), _) => {
                let zone = &self.functions.environment.zone;
                cast(wanted, &of.ty, zone).iter().for_each(|wanted| self.wish(first, wanted));
            }
            (ExprKind::Not(_), Value::Boolean(truth)) => self.wish(first, &Value::Boolean(!truth)),
            (ExprKind::IsNull(_), Value::Boolean(true)) => self.wish(first, &Value::Null),
            (ExprKind::IsNull(_), _) => self.fill(first),
            (ExprKind::And(_), Value::Boolean(true)) | (ExprKind::Or(_), Value::Boolean(false)) => {
                operands.iter().for_each(|operand| self.wish(*operand, wanted));
            }
            (ExprKind::And(_) | ExprKind::Or(_), _) => self.wish(operands[free], wanted),
            (ExprKind::Negate(_), _) => wanted.negate().iter().for_each(|wanted| self.wish(first, wanted)),
            (ExprKind::Arithmetic { operator, .. }, _) => {
                self.fill(operands[1 - free]);
                let (own, other) = (self.current(operands[free]), self.current(operands[1 - free]));
                let solved = operand_for(*operator, free == 0, &own, &other, wanted);
                solved.iter().for_each(|solved| self.wish(operands[free], solved));
            }
            (ExprKind::Matches { pattern, .. }, Value::Boolean(truth)) => {
                let used = PatternUse::in_matches(pattern);
                let text = match truth {
                    true => self.text_matching_as(used, &self.current(operands[1]), &self.current(first), &[]),
                    false => ["other", "0", "?"].get(self.boldness as usize % 3).map(|text| text.to_string()),
                };
                text.into_iter().for_each(|text| self.wish(first, &Value::Chararray(text.into())));
            }
            (ExprKind::Project { columns, .. }, Value::Bag(wanted)) => {
                let whole = if let Value::Bag(whole) = self.current(first) { whole } else { Bag::default() };
                let mut rows = whole.rows().cycle();
                let merged = |part: &[Value]| {
                    let row = Value::Tuple(rows.next().unwrap_or_default().into());
                    let cells = columns.iter().enumerate();
                    match cells.fold(row, |row, (at, column)| with_cell(&row, *column, &cell(part, at))) {
                        Value::Tuple(row) => row,
                        _ => Tuple::default(),
                    }
                };
                self.wish(first, &Value::Bag(wanted.rows().map(merged).collect()));
            }
            (ExprKind::Call(call), _) => {
                let Class::Bundled(function) = call.function else { return };
                let arguments: Vec<_> = operands.iter().map(|operand| self.current(*operand)).collect();
                for (index, value) in self.arguments_for(function, &arguments, free, wanted) {
                    operands.get(index).into_iter().for_each(|operand| self.wish(*operand, &value));
                }
            }
            _ => {}
        }
    }
}

/// Solves for the left or the right operand.
fn operand_for(operator: Arithmetic, is_left: bool, own: &Value, other: &Value, result: &Value) -> Option<Value> {
    if operator == Arithmetic::Remainder && is_left && !own.is_null() {
        let multiple = Arithmetic::Subtract.apply(own, &operator.apply(own, other).ok()?).ok()?;
        return Arithmetic::Add.apply(&multiple, result).ok();
    }
    let (operator, left, right) = match (operator, is_left) {
        (Arithmetic::Add, _) => (Arithmetic::Subtract, result, other),
        (Arithmetic::Multiply, _) => (Arithmetic::Divide, result, other),
        (Arithmetic::Subtract | Arithmetic::Remainder, true) => (Arithmetic::Add, result, other),
        (Arithmetic::Subtract | Arithmetic::Remainder, false) => (Arithmetic::Subtract, other, result),
        (Arithmetic::Divide, true) => (Arithmetic::Multiply, result, other),
        (Arithmetic::Divide, false) => (Arithmetic::Divide, other, result),
    };
    operator.apply(left, right).ok().filter(|solved| !solved.is_null())
}

fn opposite(operator: Comparison) -> Comparison {
    match operator {
        Comparison::Equal => Comparison::NotEqual,
        Comparison::NotEqual => Comparison::Equal,
        Comparison::Less => Comparison::GreaterOrEqual,
        Comparison::LessOrEqual => Comparison::Greater,
        Comparison::Greater => Comparison::LessOrEqual,
        Comparison::GreaterOrEqual => Comparison::Less,
    }
}

/// The same comparison, with its operands the other way round.
fn mirrored(operator: Comparison) -> Comparison {
    match operator {
        Comparison::Equal | Comparison::NotEqual => operator,
        Comparison::Less => Comparison::Greater,
        Comparison::LessOrEqual => Comparison::GreaterOrEqual,
        Comparison::Greater => Comparison::Less,
        Comparison::GreaterOrEqual => Comparison::LessOrEqual,
    }
}
