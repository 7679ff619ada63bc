use snout_data::Arithmetic;
use snout_plan::{Expr, ExprKind};

use crate::context::{Context, Site, found};
use crate::expressions::{called, constant_number, uncast};
use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "seconds-as-milliseconds",
    level: WARNING,
    what: "Finds seconds since 1970 that are passed where milliseconds are expected.",
    why: "ToDate and UnixToISO take milliseconds. Given seconds, every date falls in January 1970.",
    example: [
        "t = LOAD 'events' AS (at:datetime);\n\
        later = FOREACH t GENERATE ToDate(ToUnixTime(at) + 60L);",
        "t = LOAD 'events' AS (at:datetime);\n\
        later = FOREACH t GENERATE ToDate((ToUnixTime(at) + 60L) * 1000L);",
    ],
    check: Check::Expr(check),
};

fn check(context: &mut Context<'_>, site: &Site<'_>, expr: &Expr) {
    let Some((name @ ("ToDate" | "UnixToISO"), [argument])) = called(expr) else { return };
    if is_seconds(argument) {
        let written = context.text(site.node, argument.range);
        let is_sum = matches!(uncast(argument).kind, ExprKind::Arithmetic { .. });
        let meant = if is_sum { format!("({written}) * 1000L") } else { format!("{written} * 1000L") };
        let finding = found(argument.range, format!("these are seconds, but {name} takes milliseconds"));
        context.report(site.node, finding.fix("multiply by 1000", argument.range, meant));
    }
}

fn is_seconds(expr: &Expr) -> bool {
    match &uncast(expr).kind {
        ExprKind::Arithmetic { operator: Arithmetic::Add | Arithmetic::Subtract, left, .. } => is_seconds(left),
        // As seconds these are the years 2001 to 2096, and as milliseconds a few weeks of 1970.
        ExprKind::Constant(_) => constant_number(expr).is_some_and(|number| (1e9..4e9).contains(&number)),
        _ => matches!(called(uncast(expr)), Some(("ToUnixTime", _))),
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
