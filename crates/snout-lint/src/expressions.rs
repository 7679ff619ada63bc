//! Small questions about typed expressions.

use snout_data::Value;
pub(crate) use snout_data::sniff::string_literal as literal;
use snout_functions::regex::JavaRegex;
use snout_plan::{Class, Expr, ExprKind};
use snout_syntax::ast::placeholder_in;

use crate::context::Context;

pub(crate) fn uncast(expr: &Expr) -> &Expr {
    if let ExprKind::Cast(of) = &expr.kind { uncast(of) } else { expr }
}

pub(crate) fn constant(expr: &Expr) -> Option<&Value> {
    if let ExprKind::Constant(value) = &uncast(expr).kind { Some(value) } else { None }
}

/// A string whose value is all there.
pub(crate) fn constant_text(expr: &Expr) -> Option<&str> {
    let Value::Chararray(text) = constant(expr)? else { return None };
    placeholder_in(text).is_none().then_some(&**text)
}

pub(crate) fn constant_number(expr: &Expr) -> Option<f64> {
    match (&uncast(expr).kind, constant(expr)) {
        (ExprKind::Negate(of), _) => constant_number(of).map(|number| -number),
        (_, Some(Value::Int(number))) => Some(f64::from(*number)),
        (_, Some(Value::Long(number))) => Some(*number as f64),
        (_, Some(Value::Float(number))) => Some(f64::from(*number)),
        (_, Some(Value::Double(number))) => Some(*number),
        _ => None,
    }
}

/// The class, without its package, and the arguments of a call of a function that comes with Pig.
pub(crate) fn called(expr: &Expr) -> Option<(&'static str, &[Expr])> {
    let ExprKind::Call(call) = &expr.kind else { return None };
    let Class::Bundled(function) = call.function else { return None };
    Some((function.simple_name(), &call.arguments))
}

pub(crate) fn is_aggregate(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Call(call) if matches!(call.function, Class::Bundled(function) if function.aggregate().is_some()))
}

pub(crate) fn tests_for_null(expr: &Expr) -> bool {
    expr.find(&|part| matches!(part.kind, ExprKind::IsNull(_))).is_some()
}

/// The conditions that must all hold.
pub(crate) fn conjuncts(condition: &Expr) -> Vec<&Expr> {
    if let ExprKind::And(all) = &condition.kind { all.iter().flat_map(conjuncts).collect() } else { vec![condition] }
}

/// The sides of a comparison, both ways round.
pub(crate) fn both_ways<'a>(left: &'a Expr, right: &'a Expr) -> [(&'a Expr, &'a Expr); 2] {
    [(left, right), (right, left)]
}

/// The argument of a call or MATCHES that is a regular expression.
pub(crate) fn regex_argument(expr: &Expr) -> Option<&Expr> {
    if let ExprKind::Matches { pattern, .. } = &expr.kind {
        return Some(pattern);
    }
    let (name, arguments) = called(expr)?;
    let takes_one = name.starts_with("REGEX_")
        || name.starts_with("STRSPLIT")
        || matches!(name, "REPLACE" | "RegexExtract" | "RegexExtractAll");
    arguments.get(1).filter(|_| takes_one)
}

#[salsa::interned]
struct Pattern<'db> {
    #[returns(deref)]
    text: String,
}

#[salsa::tracked(returns(ref))]
fn compile<'db>(db: &'db dyn salsa::Database, pattern: Pattern<'db>) -> Result<usize, String> {
    JavaRegex::new(pattern.text(db)).map(|regex| regex.group_count()).map_err(|failure| failure.to_string())
}

impl<'a> Context<'a> {
    /// How many groups a regular expression has, or why Java refuses it. Each is compiled once, not on every edit.
    pub(crate) fn groups_in(&self, pattern: &str) -> &'a Result<usize, String> {
        compile(self.db, Pattern::new(self.db, pattern))
    }
}
