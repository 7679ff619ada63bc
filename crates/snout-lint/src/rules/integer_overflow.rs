use snout_data::{Arithmetic, Type, Value};
use snout_functions::Role;
use snout_plan::{Expr, ExprKind, NodeId};
use snout_syntax::TextRange;

use crate::context::Context;
use crate::expressions::{called, operand_beside, uncast};
use crate::rule::{Check, Rule, WARNING};
use crate::walk::ExprScope;

pub(crate) const RULE: Rule = Rule {
    name: "integer-overflow",
    level: WARNING,
    what: "Finds int arithmetic on constants that overflows, and seconds that are converted to milliseconds as an \
        int.",
    why: "An int holds numbers up to 2,147,483,647, which is about 25 days in milliseconds. A larger result wraps \
        around without a warning from Pig. Casting the result is too late: make an operand a long. `snout run` gives \
        the same warning whenever an int or a long overflows.",
    example: "events = LOAD 'events' AS (at:int);\n\
        dated = FOREACH events GENERATE ToDate(at * 1000);",
    corrected: "events = LOAD 'events' AS (at:int);\n\
        dated = FOREACH events GENERATE ToDate(at * 1000L);",
    check: Check::Expr(check),
};

/// A column that has one of these words in its name holds a time since 1970.
const INSTANT_WORDS: [&str; 5] = ["epoch", "unix", "unixtime", "timestamp", "ts"];

fn check(context: &mut Context<'_>, scope: &ExprScope<'_>, expr: &Expr) {
    let node = scope.node;
    if let Some((Role::ToDate | Role::UnixToIso, [milliseconds, ..])) = called(expr) {
        return check_milliseconds(context, node, milliseconds);
    }
    let ExprKind::Arithmetic { operator, left, right } = &expr.kind else { return };
    if let Some(exact) = exact_result(*operator, left, right)
        && i32::try_from(exact).is_err()
    {
        let message = format!("this is {exact}, which overflows an int, so Pig gives {}", exact as i32);
        return report(context, node, expr, &message);
    }
    if let Some(seconds) = scaled_seconds(expr)
        && is_named_as_instant(context, node, uncast(seconds))
    {
        check_milliseconds(context, node, expr);
    }
}

fn is_named_as_instant(context: &mut Context<'_>, node: NodeId, expr: &Expr) -> bool {
    let ExprKind::Column(_) = expr.kind else { return false };
    let Some(name) = context.references.final_name(node, expr) else { return false };
    name.to_ascii_lowercase().split(['_', ':']).any(|word| INSTANT_WORDS.contains(&word))
}

/// Reports the `seconds * 1000` that a number of milliseconds is made from, if that product is an int.
fn check_milliseconds(context: &mut Context<'_>, node: NodeId, milliseconds: &Expr) {
    let milliseconds = uncast(milliseconds);
    if let ExprKind::Arithmetic { operator: Arithmetic::Add | Arithmetic::Subtract, left, .. } = &milliseconds.kind {
        return check_milliseconds(context, node, left);
    }
    if let Some(seconds) = scaled_seconds(milliseconds)
        && int_constant(seconds).is_none()
    {
        let message = "these milliseconds are an int, which overflows for any time after January 1970";
        report(context, node, milliseconds, message);
    }
}

fn report(context: &mut Context<'_>, node: NodeId, expr: &Expr, message: &str) {
    let mut finding = RULE.finding(expr.range, message);
    for operand in expr.operands().into_iter().rev() {
        // The suffix can only be added to bare digits, and not to `(int)1000`, which is the same constant in the plan.
        if context.text(node, operand.range).bytes().all(|byte| byte.is_ascii_digit()) {
            finding = finding.fix("compute with longs", TextRange::empty(operand.range.end()), "L");
            break;
        }
    }
    context.report(node, finding);
}

/// The other operand of an int multiplication by 1000.
fn scaled_seconds(expr: &Expr) -> Option<&Expr> {
    let ExprKind::Arithmetic { operator: Arithmetic::Multiply, left, right } = &expr.kind else { return None };
    if expr.ty != Type::Int {
        return None;
    }
    operand_beside(left, right, |factor| int_constant(factor) == Some(1000))
}

/// The value of an expression over int constants, unless some part of it overflows.
fn int_constant(expr: &Expr) -> Option<i32> {
    match &expr.kind {
        ExprKind::Constant(Value::Int(number)) => Some(*number),
        ExprKind::Negate(of) => int_constant(of)?.checked_neg(),
        ExprKind::Arithmetic { operator, left, right } => exact_result(*operator, left, right)?.try_into().ok(),
        _ => None,
    }
}

fn exact_result(operator: Arithmetic, left: &Expr, right: &Expr) -> Option<i64> {
    // A sum of many terms nests to the left, so testing the right operand first avoids walking through all of them.
    let right = int_constant(right)?;
    operator.on_longs(int_constant(left)?.into(), right.into()).ok()?
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "a = FILTER sales BY at > 30 * 24 * 60 * 60 * 1000;",
            expect![[r#"
                this is 2592000000, which overflows an int, so Pig gives -1702967296
                  | a = FILTER sales BY at > 30 * 24 * 60 * 60 * 1000;
                  |                          ^^^^^^^^^^^^^^^^^^^^^^^^
                fix: compute with longs
                  | a = FILTER sales BY at > 30 * 24 * 60 * 60 * 1000L;
            "#]],
        );
        RULE.finds(
            "a = FOREACH sales GENERATE ToDate(1500000000 * 1000);",
            expect![[r#"
                this is 1500000000000, which overflows an int, so Pig gives 1056413696
                  | a = FOREACH sales GENERATE ToDate(1500000000 * 1000);
                  |                                   ^^^^^^^^^^^^^^^^^
                fix: compute with longs
                  | a = FOREACH sales GENERATE ToDate(1500000000 * 1000L);
            "#]],
        );
        RULE.finds(
            "a = FOREACH sales GENERATE ToDate(1000 * note + 5);",
            expect![[r#"
                these milliseconds are an int, which overflows for any time after January 1970
                  | a = FOREACH sales GENERATE ToDate(1000 * note + 5);
                  |                                   ^^^^^^^^^^^
                fix: compute with longs
                  | a = FOREACH sales GENERATE ToDate(1000L * note + 5);
            "#]],
        );
        RULE.finds(
            "t = LOAD 't' AS (unix_time:int); a = FOREACH t GENERATE (long)(unix_time * 1000);",
            expect![[r#"
                these milliseconds are an int, which overflows for any time after January 1970
                  | t = LOAD 't' AS (unix_time:int); a = FOREACH t GENERATE (long)(unix_time * 1000);
                  |                                                               ^^^^^^^^^^^^^^^^^^
                fix: compute with longs
                  | t = LOAD 't' AS (unix_time:int); a = FOREACH t GENERATE (long)(unix_time * 1000L);
            "#]],
        );
        RULE.finds(
            "t = LOAD 't' AS (ts:int); a = FOREACH t GENERATE ToDate(ts * 1000);",
            expect![[r#"
                these milliseconds are an int, which overflows for any time after January 1970
                  | t = LOAD 't' AS (ts:int); a = FOREACH t GENERATE ToDate(ts * 1000);
                  |                                                         ^^^^^^^^^
                fix: compute with longs
                  | t = LOAD 't' AS (ts:int); a = FOREACH t GENERATE ToDate(ts * 1000L);
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("a = FILTER sales BY at > 7 * 24 * 60 * 60 * 1000;");
        RULE.passes("a = FOREACH sales GENERATE ToDate(at * 1000), ToDate((long)units * 1000);");
        RULE.passes("a = FOREACH sales GENERATE ToDate(at + units * 1000), units * 1000 AS grams;");
    }
}
