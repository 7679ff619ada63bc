//! The value of one term, from those of its operands. What operators and functions do is their own crates' business.

use regex_syntax::hir::Hir;
use rustc_hash::FxHashMap;
use snout_data::{Tuple, Type, Value, cast, cast_untyped};
use snout_functions::regex::MatchesPattern;
use snout_functions::{Body, CallSite, Environment};
use snout_plan::{Call, Class, Expr, ExprKind};

use super::values::as_loaded;
use super::{Id, Member, Search, Term};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Gap {
    /// It cannot be told, or it rests on a term that failed.
    Unknown,
    Failed,
}

pub(super) type Outcome = Result<Value, Gap>;

/// The functions and patterns that have been made ready. They outlast a search.
pub(crate) struct Functions {
    pub(super) environment: Environment,
    bodies: FxHashMap<*const Call, Option<Body>>,
    patterns: FxHashMap<(String, PatternUse), Option<Pattern>>,
}

/// Pig reads the constant pattern of a MATCHES in another dialect than any other pattern.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum PatternUse {
    ConstantInMatches,
    Other,
}

impl PatternUse {
    pub(super) fn in_matches(pattern: &Expr) -> PatternUse {
        let reads_row =
            |part: &Expr| matches!(part.kind, ExprKind::Column(_) | ExprKind::ColumnsFrom(_) | ExprKind::Scalar { .. });
        if pattern.find(&reads_row).is_some() { PatternUse::Other } else { PatternUse::ConstantInMatches }
    }
}

pub(super) struct Pattern {
    pub regex: MatchesPattern,
    /// `None` for look-around and the like.
    pub syntax: Option<Hir>,
}

impl Functions {
    pub(crate) fn new(zone: jiff::tz::TimeZone) -> Functions {
        let environment =
            Environment { zone, started_millis: jiff::Timestamp::now().as_millisecond(), read_file: None };
        Functions { environment, bodies: FxHashMap::default(), patterns: FxHashMap::default() }
    }

    pub(super) fn pattern(&mut self, pattern: &str, used: PatternUse) -> Option<&Pattern> {
        let compile = || {
            let regex = MatchesPattern::new(pattern, used == PatternUse::ConstantInMatches).ok()?;
            let syntax = regex.in_rust_syntax().and_then(|text| regex_syntax::parse(&text).ok());
            Some(Pattern { syntax, regex })
        };
        self.patterns.entry((pattern.into(), used)).or_insert_with(compile).as_ref()
    }

    /// Calls a built-in function that the script may not use.
    pub(super) fn builtin(&self, name: &str, arguments: &[Value]) -> Option<Value> {
        let site = CallSite { options: &[], arguments: None, environment: &self.environment };
        snout_functions::function(name)?.body(&site)?.ok()?(arguments).ok()
    }

    fn call(&mut self, call: &Call, arguments: &[Value]) -> Outcome {
        let Class::Bundled(function) = call.function else { return Err(Gap::Unknown) };
        let site =
            CallSite { options: &call.options, arguments: call.fields.as_deref(), environment: &self.environment };
        let body = self.bodies.entry(call).or_insert_with(|| function.body(&site)?.ok());
        body.as_mut().ok_or(Gap::Unknown)?(arguments).map_err(|_| Gap::Failed)
    }

    fn apply(&mut self, expr: &Expr, operands: &[Value]) -> Outcome {
        let zone = &self.environment.zone;
        match (&expr.kind, operands) {
            (ExprKind::Call(call), _) => self.call(call, operands),
            (ExprKind::IsNull(_), [value]) => Ok(Value::Boolean(value.is_null())),
            _ if operands.iter().any(Value::is_null) => Ok(Value::Null),
            (ExprKind::Cast(of), [value]) => {
                let cast = if of.ty == Type::Bytearray { cast_untyped } else { cast };
                cast(value, &expr.ty, zone).or_else(|error| error.into_null()).map_err(|_| Gap::Failed)
            }
            (ExprKind::Not(_), [Value::Boolean(truth)]) => Ok(Value::Boolean(!truth)),
            (ExprKind::Negate(_), [number]) => number.negate().map_err(|_| Gap::Failed),
            (ExprKind::Arithmetic { operator, .. }, [left, right]) => {
                operator.apply(left, right).map_err(|_| Gap::Failed)
            }
            (ExprKind::Matches { pattern: written, .. }, [Value::Chararray(text), Value::Chararray(pattern)]) => {
                let pattern = self.pattern(pattern, PatternUse::in_matches(written)).ok_or(Gap::Unknown)?;
                pattern.regex.matches(text).map(Value::Boolean).map_err(|_| Gap::Unknown)
            }
            (ExprKind::Lookup { key, .. }, [Value::Map(map)]) => {
                Ok(key.as_ref().and_then(|key| map.get(key)).cloned().unwrap_or_default())
            }
            (ExprKind::Project { columns, .. }, [Value::Bag(bag)]) => {
                let project = |row: &[Value]| columns.iter().map(|at| cell(row, *at)).collect::<Tuple>();
                Ok(Value::Bag(bag.rows().map(project).collect()))
            }
            _ => Err(Gap::Failed),
        }
    }
}

pub(super) fn pick(variable: &Value) -> usize {
    if let Value::Long(index) = variable { *index as usize } else { 0 }
}

pub(super) fn cell(row: &[Value], position: usize) -> Value {
    row.get(position).cloned().unwrap_or_default()
}

impl Search<'_, '_> {
    pub(super) fn evaluate(&mut self, id: Id) -> Outcome {
        let known = |id: &Id| self.values[*id].clone().map_err(|_| Gap::Unknown);
        // One unknown cell must not hide the others, or the size of a bag.
        let tuple = |cells: &[Id]| cells.iter().map(|cell| known(cell).unwrap_or(Value::Int(1))).collect();
        Ok(match &self.problem[id] {
            Term::Known(value) => value.clone(),
            Term::Unknown => return Err(Gap::Unknown),
            Term::Blank { variable, ty } => as_loaded(&self.variables[*variable], ty, &self.functions.environment.zone),
            Term::Picked { variable, rows, column } => cell(&rows[pick(&self.variables[*variable])], *column),
            Term::Tuple(cells) => Value::Tuple(tuple(cells)),
            Term::Bag { members, .. } => {
                let row = |member: &Member| match known(&member.tuple) {
                    Ok(Value::Tuple(row)) => Some(row),
                    _ => None,
                };
                Value::Bag(members.iter().filter(|member| self.is_inside(member)).filter_map(row).collect())
            }
            Term::Optional(_, of) => known(of)?,
            Term::Field(of, position, _) => match known(of)? {
                Value::Tuple(tuple) => cell(&tuple, *position),
                _ => Value::Null,
            },
            Term::Member(of, position, _) => match known(of)? {
                Value::Bag(bag) => bag.rows().nth(*position).map_or(Value::Null, |row| Value::Tuple(row.into())),
                _ => Value::Null,
            },
            Term::Compare(operator, left, right) => {
                let truth = operator.apply(&known(left)?, &known(right)?).map_err(|_| Gap::Failed)?;
                truth.map_or(Value::Null, Value::Boolean)
            }
            Term::Apply(expr, operands) => match expr.kind {
                ExprKind::And(_) | ExprKind::Or(_) => {
                    let decisive = Value::Boolean(matches!(expr.kind, ExprKind::Or(_)));
                    if operands.iter().any(|operand| known(operand).as_ref() == Ok(&decisive)) {
                        return Ok(decisive);
                    }
                    let all: Vec<_> = operands.iter().map(known).collect::<Result<_, _>>()?;
                    all.into_iter().min_by_key(|truth| !truth.is_null()).unwrap_or_default()
                }
                ExprKind::Conditional { .. } => {
                    for branch in operands.chunks(2) {
                        match (known(&branch[0])?, branch.get(1)) {
                            (Value::Boolean(true), Some(then)) => return known(then),
                            (Value::Boolean(false), Some(_)) => {}
                            (otherwise_or_null, _) => return Ok(otherwise_or_null),
                        }
                    }
                    Value::Null
                }
                _ => {
                    let operands: Vec<_> = operands.iter().map(known).collect::<Result<_, _>>()?;
                    self.functions.apply(expr, &operands)?
                }
            },
        })
    }

    pub(super) fn is_inside(&self, member: &Member) -> bool {
        member.guards.iter().all(|guard| self.holds((*guard, super::Demand::Is(true))))
    }
}
