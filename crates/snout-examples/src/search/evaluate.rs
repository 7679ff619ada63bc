//! The value of one term, from those of its operands. What operators and functions do is their own crates' business.

use regex_syntax::hir::Hir;
use rustc_hash::FxHashMap;
use snout_data::{CastError, Tuple, Type, Value, cast, cast_untyped};
use snout_functions::regex::MatchesPattern;
use snout_functions::{Body, CallSite, Environment, Role};
use snout_plan::{Call, Class, Expr, ExprKind};

use super::values::{as_loaded, as_returned};
use super::{Member, Search, Term, TermId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NoValue {
    /// The value comes from the user's code or from chance, or it rests on a term that failed.
    Unpredictable,
    Failed,
}

pub(super) type Outcome = Result<Value, NoValue>;

/// The functions and patterns that have been made ready. They outlast a search.
pub(crate) struct Functions {
    pub(super) environment: Environment,
    bodies: FxHashMap<*const Call, Option<Body>>,
    patterns: FxHashMap<(String, PatternUse), Option<Pattern>>,
}

/// Pig reads the constant pattern of a MATCHES in another dialect than any other pattern.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum PatternUse {
    ConstantInMatches,
    Other,
}

impl PatternUse {
    pub(super) fn in_matches(pattern: &Expr) -> PatternUse {
        if pattern.find(&reads_row).is_some() { PatternUse::Other } else { PatternUse::ConstantInMatches }
    }
}

fn reads_row(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Column(_) | ExprKind::ColumnsFrom(_) | ExprKind::Scalar { .. })
}

pub(super) struct Pattern {
    pub regex: MatchesPattern,
    /// `None` for look-around and the like.
    pub syntax: Option<Hir>,
}

impl Pattern {
    fn compile(pattern: &str, used: PatternUse) -> Option<Pattern> {
        let regex = MatchesPattern::new(pattern, used == PatternUse::ConstantInMatches).ok()?;
        let syntax = regex.in_rust_syntax().and_then(|text| regex_syntax::parse(&text).ok());
        Some(Pattern { syntax, regex })
    }
}

impl Functions {
    pub(crate) fn new(zone: jiff::tz::TimeZone) -> Functions {
        let environment =
            Environment { zone, started_millis: jiff::Timestamp::now().as_millisecond(), read_file: None };
        Functions { environment, bodies: FxHashMap::default(), patterns: FxHashMap::default() }
    }

    pub(super) fn pattern(&mut self, pattern: &str, used: PatternUse) -> Option<&Pattern> {
        self.patterns.entry((pattern.into(), used)).or_insert_with(|| Pattern::compile(pattern, used)).as_ref()
    }

    /// Calls a built-in function that the script may not use.
    pub(crate) fn builtin(&self, role: Role, arguments: &[Value]) -> Option<Value> {
        let site = CallSite { options: &[], arguments: None, environment: &self.environment };
        let mut body = role.function().body(&site)?.ok()?;
        body(arguments).ok()
    }

    fn call(&mut self, call: &Call, arguments: &[Value]) -> Outcome {
        let Class::Bundled(function) = call.function else { return Err(NoValue::Unpredictable) };
        let site =
            CallSite { options: &call.options, arguments: call.fields.as_deref(), environment: &self.environment };
        let body = self.bodies.entry(call).or_insert_with(|| function.body(&site)?.ok());
        let Some(body) = body else { return Err(NoValue::Unpredictable) };
        body(arguments).or(Err(NoValue::Failed))
    }

    fn apply(&mut self, expr: &Expr, operands: &[Value]) -> Outcome {
        let zone = &self.environment.zone;
        match (&expr.kind, operands) {
            (ExprKind::Call(call), _) => self.call(call, operands),
            (ExprKind::IsNull(_), [value]) => Ok(Value::Boolean(value.is_null())),
            _ if operands.iter().any(Value::is_null) => Ok(Value::Null),
            (ExprKind::Cast(of), [value]) => {
                let cast = if of.ty == Type::Bytearray { cast_untyped } else { cast };
                cast(value, &expr.ty, zone).or_else(CastError::into_null).or(Err(NoValue::Failed))
            }
            (ExprKind::Not(_), [Value::Boolean(truth)]) => Ok(Value::Boolean(!truth)),
            (ExprKind::Negate(_), [number]) => number.negate().or(Err(NoValue::Failed)),
            (ExprKind::Arithmetic { operator, .. }, [left, right]) => {
                operator.apply(left, right).or(Err(NoValue::Failed))
            }
            (ExprKind::Matches { pattern: written, .. }, [Value::Chararray(text), Value::Chararray(pattern)]) => {
                let pattern = self.pattern(pattern, PatternUse::in_matches(written)).ok_or(NoValue::Unpredictable)?;
                pattern.regex.matches(text).map(Value::Boolean).or(Err(NoValue::Unpredictable))
            }
            (ExprKind::Lookup { key: None, .. }, [Value::Map(_)]) => Ok(Value::Null),
            (ExprKind::Lookup { key: Some(key), .. }, [Value::Map(map)]) => {
                Ok(map.get(key).cloned().unwrap_or_default())
            }
            (ExprKind::Project { columns, .. }, [Value::Bag(bag)]) => {
                Ok(Value::Bag(bag.rows().map(|row| project(row, columns)).collect()))
            }
            _ => Err(NoValue::Failed),
        }
    }
}

pub(super) fn is_count(expr: &Expr) -> bool {
    let ExprKind::Call(call) = &expr.kind else { return false };
    call.arguments.len() == 1 && matches!(call.role(), Some(Role::Count | Role::CountStar | Role::Size | Role::BagSize))
}

fn project(row: &[Value], columns: &[usize]) -> Tuple {
    columns.iter().map(|&column| cell(row, column)).collect()
}

/// The index of the row that a [`Term::Picked`]'s variable stands for.
pub(super) fn pick(variable: &Value) -> usize {
    if let Value::Long(index) = variable { *index as usize } else { 0 }
}

pub(super) fn cell(row: &[Value], position: usize) -> Value {
    row.get(position).cloned().unwrap_or_default()
}

impl Search<'_, '_> {
    pub(super) fn evaluate(&mut self, id: TermId) -> Outcome {
        Ok(match &self.problem[id] {
            Term::Known(value) => value.clone(),
            Term::Unpredictable => return Err(NoValue::Unpredictable),
            Term::Blank { variable, ty } => as_loaded(&self.variables[*variable], ty, &self.functions.environment.zone),
            Term::Chosen { variable, ty, arguments, earlier, .. } => match self.same_call(arguments, earlier) {
                Some(call) => self.operand(call)?,
                None => as_returned(&self.variables[*variable], ty),
            },
            Term::Picked { variable, rows, column } => cell(&rows[pick(&self.variables[*variable])], *column),
            // A cell without a value gets a stand-in, so that the other cells and the size of a bag can still be seen.
            Term::Tuple(cells) => {
                Value::Tuple(cells.iter().map(|&cell| self.operand(cell).unwrap_or(Value::Int(1))).collect())
            }
            Term::Bag { members, .. } => self.bag(members),
            Term::Optional(_, of) => self.operand(*of)?,
            Term::Field(of, position, _) => match self.operand(*of)? {
                Value::Tuple(tuple) => cell(&tuple, *position),
                _ => Value::Null,
            },
            Term::Member(of, position, _) => match self.operand(*of)? {
                Value::Bag(ref bag) if let Some(row) = bag.rows().nth(*position) => Value::Tuple(row.into()),
                _ => Value::Null,
            },
            Term::Compare(operator, left, right) => {
                let truth = operator.apply(&self.operand(*left)?, &self.operand(*right)?).or(Err(NoValue::Failed))?;
                truth.map_or(Value::Null, Value::Boolean)
            }
            Term::Differ(pairs) => {
                let differs = |[left, right]: &[TermId; 2]| {
                    self.values[*left].is_err() || self.values[*left] != self.values[*right]
                };
                Value::Boolean(pairs.iter().any(differs))
            }
            Term::Apply(expr, operands) => match expr.kind {
                ExprKind::And(_) => self.connect(operands, false)?,
                ExprKind::Or(_) => self.connect(operands, true)?,
                ExprKind::Conditional { .. } => self.conditional(operands)?,
                _ => match self.functions.apply(expr, &self.operands(operands)?)? {
                    Value::Long(count) => Value::Long(count + self.counted_copies(expr, operands) as i64),
                    value => value,
                },
            },
        })
    }

    /// The first of some calls that has these arguments.
    pub(super) fn same_call(&self, arguments: &[TermId], calls: &[TermId]) -> Option<TermId> {
        let is_equal = |(left, right): (&TermId, &TermId)| {
            left == right || self.values[*left].is_ok() && self.values[*left] == self.values[*right]
        };
        calls.iter().copied().find(|call| match &self.problem[*call] {
            Term::Chosen { arguments: others, .. } => {
                others.len() == arguments.len() && arguments.iter().zip(others).all(is_equal)
            }
            _ => false,
        })
    }

    fn counted_copies(&self, expr: &Expr, operands: &[TermId]) -> usize {
        if is_count(expr)
            && let Term::Bag { members, copies, .. } = &self.problem[operands[0]]
            && members.last().is_some_and(|last| self.is_inside(last))
        {
            return *copies;
        }
        0
    }

    /// An operand that failed breaks its own demand, so the terms above it count as unpredictable.
    fn operand(&self, id: TermId) -> Outcome {
        self.values[id].clone().or(Err(NoValue::Unpredictable))
    }

    fn operands(&self, ids: &[TermId]) -> Result<Vec<Value>, NoValue> {
        ids.iter().map(|&id| self.operand(id)).collect()
    }

    fn bag(&self, members: &[Member]) -> Value {
        let mut rows = Vec::new();
        for member in members {
            if self.is_inside(member)
                && let Ok(Value::Tuple(row)) = self.operand(member.tuple)
            {
                rows.push(row);
            }
        }
        Value::Bag(rows.into_iter().collect())
    }

    /// AND, where false is `decisive`, or OR, where true is.
    fn connect(&self, operands: &[TermId], decisive: bool) -> Outcome {
        let decisive = Value::Boolean(decisive);
        if operands.iter().any(|&operand| self.values[operand].as_ref() == Ok(&decisive)) {
            return Ok(decisive);
        }
        let truths = self.operands(operands)?;
        if truths.iter().any(Value::is_null) {
            return Ok(Value::Null);
        }
        Ok(truths.into_iter().next().unwrap_or_default())
    }

    /// Each condition is followed by its value, and the last operand is the value where none holds.
    fn conditional(&self, operands: &[TermId]) -> Outcome {
        for branch in operands.chunks(2) {
            match (self.operand(branch[0])?, branch.get(1)) {
                (Value::Boolean(true), Some(&then)) => return self.operand(then),
                (Value::Boolean(false), Some(_)) => {}
                (otherwise_or_null, _) => return Ok(otherwise_or_null),
            }
        }
        Ok(Value::Null)
    }

    pub(super) fn is_inside(&self, member: &Member) -> bool {
        member.guards.iter().all(|guard| self.holds((*guard, super::Demand::Is(true))))
    }
}
