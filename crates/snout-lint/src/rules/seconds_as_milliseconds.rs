use std::ops::Range;

use snout_data::Arithmetic;
use snout_functions::Role;
use snout_plan::{Expr, ExprKind};

use crate::context::Context;
use crate::expressions::{called, constant_number, uncast};
use crate::rule::{Check, Rule, WARNING};
use crate::walk::ExprScope;

pub(crate) const RULE: Rule = Rule {
    name: "seconds-as-milliseconds",
    level: WARNING,
    what: "Finds seconds since 1970 that are passed where milliseconds are expected.",
    why: "ToDate and UnixToISO take milliseconds. If they are given seconds, every date falls in January 1970.",
    example: "t = LOAD 'events' AS (at:datetime);\n\
        later = FOREACH t GENERATE ToDate(ToUnixTime(at) + 60L);",
    corrected: "t = LOAD 'events' AS (at:datetime);\n\
        later = FOREACH t GENERATE ToDate((ToUnixTime(at) + 60L) * 1000L);",
    check: Check::Expr(check),
};

/// As seconds, these numbers are the years 2001 to 2096. As milliseconds, they are a few weeks of 1970.
const LIKELY_SECONDS: Range<f64> = 1e9..4e9;

fn check(context: &mut Context<'_>, scope: &ExprScope<'_>, expr: &Expr) {
    let Some((role @ (Role::ToDate | Role::UnixToIso), [argument])) = called(expr) else { return };
    if !is_seconds(argument) {
        return;
    }
    let written = context.text(scope.node, argument.range);
    let is_sum = matches!(uncast(argument).kind, ExprKind::Arithmetic { .. });
    let scaled = if is_sum { format!("({written}) * 1000L") } else { format!("{written} * 1000L") };
    let message = format!("these are seconds, but {} takes milliseconds", role.function().simple_name());
    context.report(scope.node, RULE.finding(argument.range, message).fix("multiply by 1000", argument.range, scaled));
}

fn is_seconds(expr: &Expr) -> bool {
    let expr = uncast(expr);
    match &expr.kind {
        ExprKind::Arithmetic { operator: Arithmetic::Add | Arithmetic::Subtract, left, .. } => is_seconds(left),
        ExprKind::Constant(_) => constant_number(expr).is_some_and(|number| LIKELY_SECONDS.contains(&number)),
        _ => matches!(called(expr), Some((Role::ToUnixTime, _))),
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "a = FOREACH sales GENERATE ToDate(1609459200L);",
            expect![[r#"
                these are seconds, but ToDate takes milliseconds
                  | a = FOREACH sales GENERATE ToDate(1609459200L);
                  |                                   ^^^^^^^^^^^
                fix: multiply by 1000
                  | a = FOREACH sales GENERATE ToDate(1609459200L * 1000L);
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("a = FOREACH sales GENERATE ToDate(1609459200000L);");
        RULE.passes("a = FOREACH sales GENERATE ToDate(at);");
        RULE.passes("a = FOREACH sales GENERATE ToDate(ToMilliSeconds(CurrentTime()));");
    }
}
