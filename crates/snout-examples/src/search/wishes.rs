//! Changes variables so that a term comes nearer to a value. A wish may fail, or spoil something else.

use snout_data::{Arithmetic, Bag, Comparison, Tuple, Type, Value, cast};
use snout_plan::{Class, Expr, ExprKind};

use super::evaluate::{PatternUse, is_count};
use super::values::{beside, is_ordinary_text, ordinary, stepped, with_cell, with_entry, with_member, with_projection};
use super::{Demand, MOST_MEMBERS, Member, NodeInput, Search, Term, TermId};

const DEEPEST_WISH: usize = 300;
/// A filter on a larger COUNT is not met, unless the bag may be made of copies.
pub(super) const LARGEST_BAG: usize = 1200;
const MOST_COPIES: usize = 20_000;

impl<'p> Search<'_, 'p> {
    pub(super) fn current(&self, id: TermId) -> Value {
        self.values[id].clone().unwrap_or_default()
    }

    /// Wishes for any value but null.
    pub(super) fn fill(&mut self, id: TermId) {
        if self.holds((id, Demand::Filled)) || !self.descend(id) {
            return;
        }
        let ty = match &self.problem[id] {
            Term::Optional(node_input, of) if matches!(self.problem[*of], Term::Known(_)) => {
                self.resize = Some((*node_input, 1));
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
                for &operand in operands {
                    self.fill(operand);
                }
                Some(expr.ty.clone())
            }
            Term::Blank { ty, .. } | Term::Chosen { ty, .. } => Some(Type::clone(ty)),
            _ => Some(Type::Chararray),
        };
        if let Some(ty) = ty
            && !self.holds((id, Demand::Filled))
        {
            let value = self.any(&ty);
            self.wish(id, &value);
        }
        self.depth -= 1;
    }

    pub(super) fn any(&mut self, ty: &Type) -> Value {
        ordinary("text", ty, self.random.usize(1..10), 0)
    }

    /// Whether a wish may go into this term. If so, the caller has to decrease `depth` afterwards.
    fn descend(&mut self, id: TermId) -> bool {
        self.fuel = self.fuel.saturating_sub(1);
        let goes_on = self.problem.is_free[id] && self.depth < DEEPEST_WISH && self.fuel > 0;
        self.depth += usize::from(goes_on);
        goes_on
    }

    pub(super) fn wish(&mut self, id: TermId, wanted: &Value) {
        let term = &self.problem[id];
        let is_granted = self.values[id].as_ref() == Ok(wanted);
        if is_granted && !matches!(term, Term::Compare(..)) || !self.descend(id) {
            return;
        }
        match (term, wanted) {
            (Term::Blank { variable, .. }, _) => self.set(*variable, wanted.clone()),
            (Term::Chosen { variable, arguments, earlier, .. }, _) => match self.same_call(arguments, earlier) {
                None => self.set(*variable, wanted.clone()),
                Some(call) if self.boldness.is_multiple_of(2) => self.wish(call, wanted),
                // Only with another argument can the result be another.
                Some(_) => {
                    if let Some(free) = self.free_operand(arguments) {
                        self.wish(arguments[free], &stepped(&self.current(arguments[free]), 1));
                        self.set(*variable, wanted.clone());
                    }
                }
            },
            (Term::Picked { variable, rows, column }, _) => {
                let index = self.row_with(rows, *column, wanted);
                self.set(*variable, Value::Long(index as i64));
            }
            (Term::Tuple(cells), Value::Tuple(wanted)) => {
                for (&cell, wanted) in cells.iter().zip(wanted.iter()) {
                    self.wish(cell, wanted);
                }
            }
            (Term::Bag { members, node_input, .. }, Value::Bag(wanted)) => {
                self.wish_for_bag(members, *node_input, wanted)
            }
            (Term::Optional(node_input, of), _) if wanted.is_null() || matches!(self.problem[*of], Term::Known(_)) => {
                self.resize = Some((*node_input, usize::from(!wanted.is_null())));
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
            (Term::Differ(pairs), Value::Boolean(true)) => self.wish_for_difference(pairs),
            (Term::Apply(expr, operands), _) => self.wish_through(expr, operands, wanted),
            _ => {}
        }
        self.depth -= 1;
    }

    /// The index of a row that has the value in a column, or else of any row.
    fn row_with(&mut self, rows: &[Tuple], column: usize, wanted: &Value) -> usize {
        self.fuel = self.fuel.saturating_sub(rows.len());
        let start = if self.boldness == 0 { 0 } else { self.random.usize(..rows.len()) };
        let text = wanted.to_string();
        for index in (start..rows.len()).chain(0..start) {
            let has_value = match rows[index].get(column) {
                Some(Value::Bytearray(bytes)) => **bytes == *text.as_bytes(),
                found => found == Some(wanted),
            };
            if has_value {
                return index;
            }
        }
        self.random.usize(..rows.len())
    }

    fn wish_for_bag(&mut self, members: &[Member], node_input: Option<NodeInput>, wanted: &Bag) {
        let (inside, outside): (Vec<_>, Vec<_>) = members.iter().partition(|member| self.is_inside(member));
        if wanted.len() == inside.len() {
            let mut has_changed = false;
            for (member, row) in inside.iter().zip(wanted.rows()) {
                let before = self.current(member.tuple);
                self.wish(member.tuple, &Value::Tuple(row.into()));
                has_changed |= self.current(member.tuple) != before;
            }
            // A sum of constants or flags grows only with the number of members.
            if !has_changed && self.problem.is_for_edges && 2 * members.len() < MOST_MEMBERS {
                self.resize = self.resize.or(node_input.zip(Some(2 * members.len())));
            }
            return;
        }
        // The nested FILTERs are asked to let more members in, or to drop some.
        for member in outside.iter().take(wanted.len().saturating_sub(inside.len())) {
            for &guard in &member.guards {
                self.wish(guard, &Value::Boolean(true));
            }
        }
        for member in inside.iter().skip(wanted.len()) {
            if let Some(&guard) = member.guards.last() {
                self.wish(guard, &Value::Boolean(false));
            }
        }
        let is_guarded = members.iter().any(|member| !member.guards.is_empty());
        if !is_guarded || wanted.len() > inside.len() {
            let size = (wanted.len() + outside.len()).min(LARGEST_BAG);
            self.resize = node_input.zip(Some(size));
        }
    }

    fn wish_for_difference(&mut self, pairs: &[[TermId; 2]]) {
        let problem = self.problem;
        let mut free = Vec::new();
        for &[left, right] in pairs {
            let are_twins = problem.blank_behind(left).is_some_and(|left| problem.blank_behind(right) == Some(left));
            free.extend([left, right].into_iter().filter(|term| !are_twins && problem.is_free[*term]));
        }
        if let Some(term) = self.random.choice(free) {
            let steps = self.random.i64(1..=2 << self.boldness) * if self.random.bool() { 1 } else { -1 };
            self.wish(term, &stepped(&self.current(term), steps));
        }
    }

    fn wish_for_order(&mut self, operator: Comparison, sides: [TermId; 2], is_granted: bool) {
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
        let further_steps = if spreads { self.random.u8(0..8) } else { 0 };
        let is_upwards = matches!(operator, Comparison::Greater | Comparison::GreaterOrEqual);
        let onwards = if is_upwards { Comparison::Greater } else { Comparison::Less };
        for _ in 0..further_steps {
            let Some(nearer) = wanted else { return };
            wanted = beside(&nearer, onwards, 0, self.random);
        }
        if let Some(wanted) = wanted {
            self.wish(own, &wanted);
        }
    }

    /// The index of an operand that a wish could change. A made-up cell gives way before a real one.
    pub(super) fn free_operand(&mut self, operands: &[TermId]) -> Option<usize> {
        let free = (0..operands.len()).filter(|index| self.problem.is_free[operands[*index]]);
        match self.boldness {
            0 => free.min_by_key(|index| matches!(self.problem[operands[*index]], Term::Picked { .. })),
            _ => self.random.choice(free.collect::<Vec<_>>()),
        }
    }

    /// Turns a wish for an expression's value into wishes for its operands.
    fn wish_through(&mut self, expr: &'p Expr, operands: &[TermId], wanted: &Value) {
        let Some(free) = self.free_operand(operands) else { return };
        let first = operands[0];
        match (&expr.kind, wanted) {
            (ExprKind::Conditional { .. }, _) => self.wish_for_branch(operands, wanted),
            (ExprKind::Lookup { key: Some(key), .. }, _) => {
                self.wish(first, &with_entry(&self.current(first), key, wanted))
            }
            (_, Value::Null) => self.wish(operands[free], wanted),
            (ExprKind::Cast(of), Value::Tuple(_) | Value::Bag(_) | Value::Map(_)) if of.ty.is_untyped() => {
                self.wish(first, wanted);
            }
            (ExprKind::Cast(of), _) if let Ok(uncast) = cast(wanted, &of.ty, &self.functions.environment.zone) => {
                self.wish(first, &uncast);
            }
            (ExprKind::Not(_), Value::Boolean(truth)) => self.wish(first, &Value::Boolean(!truth)),
            (ExprKind::IsNull(_), Value::Boolean(true)) => self.wish(first, &Value::Null),
            (ExprKind::IsNull(_), _) => self.fill(first),
            (ExprKind::And(_), Value::Boolean(true)) | (ExprKind::Or(_), Value::Boolean(false)) => {
                for &operand in operands {
                    self.wish(operand, wanted);
                }
            }
            (ExprKind::And(_) | ExprKind::Or(_), _) => self.wish(operands[free], wanted),
            (ExprKind::Negate(_), _) if let Ok(negated) = wanted.negate() => self.wish(first, &negated),
            (ExprKind::Arithmetic { operator, .. }, _) => {
                let (own, other) = (operands[free], operands[1 - free]);
                self.fill(other);
                if let Some(solved) =
                    operand_for(*operator, free == 0, &self.current(own), &self.current(other), wanted)
                {
                    self.wish(own, &solved);
                }
            }
            (ExprKind::Matches { pattern, .. }, Value::Boolean(true)) => {
                let used = PatternUse::in_matches(pattern);
                if let Some(text) = self.text_matching_as(used, &self.current(operands[1]), &self.current(first), &[]) {
                    self.wish(first, &Value::Chararray(text.into()));
                }
            }
            (ExprKind::Matches { .. }, Value::Boolean(false)) => {
                let unlikely_match = ["other", "0", "?"][self.boldness as usize % 3];
                self.wish(first, &Value::Chararray(unlikely_match.into()));
            }
            (ExprKind::Project { columns, .. }, Value::Bag(wanted)) => {
                self.wish(first, &with_projection(&self.current(first), columns, wanted));
            }
            (_, Value::Long(count))
                if self.problem.is_for_edges
                    && is_count(expr)
                    && let Term::Bag { members, node_input: Some(node_input), copies } = &self.problem[first]
                    && let Ok(size @ ..=MOST_COPIES) = usize::try_from(*count)
                    && (*copies > 0 || size > MOST_MEMBERS) =>
            {
                for &guard in members.iter().flat_map(|member| &member.guards) {
                    self.wish(guard, &Value::Boolean(true));
                }
                self.resize = Some((*node_input, size));
            }
            (ExprKind::Call(call), _) if let Class::Bundled(function) = call.function => {
                let arguments: Vec<_> = operands.iter().map(|operand| self.current(*operand)).collect();
                for (index, value) in self.arguments_for(function, &call.options, &arguments, free, wanted) {
                    if let Some(&operand) = operands.get(index) {
                        self.wish(operand, &value);
                    }
                }
            }
            _ => {}
        }
    }

    /// Chooses a branch of a `?:` or CASE that can give the value, and wishes for that branch to be taken.
    fn wish_for_branch(&mut self, operands: &[TermId], wanted: &Value) {
        // A branch is a condition and a value, but the last one is a value alone.
        let branches: Vec<&[TermId]> = operands.chunks(2).collect();
        let mut able = Vec::new();
        for (index, branch) in branches.iter().enumerate() {
            let value = branch[branch.len() - 1];
            if self.problem.is_free[value] || self.current(value) == *wanted {
                able.push(index);
            }
        }
        // A wish to differ from one constant may name a value that no branch gives. Then any branch is worth a try.
        let chosen = self.random.choice(able).unwrap_or_else(|| self.random.usize(..branches.len()));
        for earlier in &branches[..chosen] {
            self.wish(earlier[0], &Value::Boolean(false));
        }
        let branch = branches[chosen];
        if let [condition, _] = branch {
            self.wish(*condition, &Value::Boolean(true));
        }
        self.wish(branch[branch.len() - 1], wanted);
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
