use snout_data::{Arithmetic, Type, Value};
use snout_plan::{Expr, ExprKind};
use snout_syntax::TextRange;

use crate::context::{Context, Site, found};
use crate::expressions::{both_ways, called, uncast};
use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "integer-overflow",
    level: WARNING,
    what: "Finds int arithmetic on constants that overflows, and seconds that are turned into milliseconds as an int.",
    why: "An int holds numbers up to 2,147,483,647, which is 25 days in milliseconds. Past that Pig wraps around \
        without a warning, and a cast of the result comes too late: make an operand a long. `snout run` gives the \
        same warning for any int or long that does overflow.",
    example: [
        "events = LOAD 'events' AS (at:int);\n\
        dated = FOREACH events GENERATE ToDate(at * 1000);",
        "events = LOAD 'events' AS (at:int);\n\
        dated = FOREACH events GENERATE ToDate(at * 1000L);",
    ],
    check: Check::Expr(check),
};

/// A column that has one of these words in its name counts from 1970.
const INSTANT_WORDS: [&str; 5] = ["epoch", "unix", "unixtime", "timestamp", "ts"];

fn check(context: &mut Context<'_>, site: &Site<'_>, expr: &Expr) {
    if let Some(("ToDate" | "UnixToISO", [milliseconds, ..])) = called(expr) {
        return report_scaling(context, site, milliseconds);
    }
    let ExprKind::Arithmetic { operator, left, right } = &expr.kind else { return };
    if let Some(exact) = exact_result(*operator, left, right).filter(|exact| i32::try_from(*exact).is_err()) {
        let message = format!("this is {exact}, which overflows an int, so Pig gives {}", exact as i32);
        return report(context, site, expr, message);
    }
    let Some(seconds) = scaled_seconds(expr) else { return };
    let name = context.text(site.node, uncast(seconds).range).to_ascii_lowercase();
    let is_instant = name.split(['_', ':']).any(|word| INSTANT_WORDS.contains(&word));
    if is_instant && matches!(uncast(seconds).kind, ExprKind::Column(_)) {
        report_scaling(context, site, expr);
    }
}

/// Reports the `seconds * 1000` that a number of milliseconds is made from, if that is an int.
fn report_scaling(context: &mut Context<'_>, site: &Site<'_>, milliseconds: &Expr) {
    let milliseconds = uncast(milliseconds);
    if let ExprKind::Arithmetic { operator: Arithmetic::Add | Arithmetic::Subtract, left, .. } = &milliseconds.kind {
        return report_scaling(context, site, left);
    }
    if scaled_seconds(milliseconds).is_some_and(|seconds| int_constant(seconds).is_none()) {
        let message = "these milliseconds are an int, which overflows for any time after January 1970";
        report(context, site, milliseconds, message.to_owned());
    }
}

fn report(context: &mut Context<'_>, site: &Site<'_>, expr: &Expr, message: String) {
    let mut finding = found(expr.range, message);
    let is_number = |operand: &&Expr| context.text(site.node, operand.range).bytes().all(|byte| byte.is_ascii_digit());
    if let Some(number) = expr.operands().into_iter().rfind(is_number) {
        finding = finding.fix("compute with longs", TextRange::empty(number.range.end()), "L");
    }
    context.report(site.node, finding);
}

/// The other operand of an int multiplication by 1000.
fn scaled_seconds(expr: &Expr) -> Option<&Expr> {
    let (ExprKind::Arithmetic { operator: Arithmetic::Multiply, left, right }, Type::Int) = (&expr.kind, &expr.ty)
    else {
        return None;
    };
    let (seconds, _) = both_ways(left, right).into_iter().find(|(_, factor)| int_constant(factor) == Some(1000))?;
    Some(seconds)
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
    // A long sum nests to the left, so the right operand rules most of them out at once.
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
