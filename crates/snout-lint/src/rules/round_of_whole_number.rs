use snout_analysis::wording::a_type;
use snout_data::{Arithmetic, Type};
use snout_plan::{Expr, ExprKind};

use crate::context::{Context, Site, found};
use crate::expressions::called;
use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "round-of-whole-number",
    level: WARNING,
    what: "Finds ROUND or ROUND_TO of an int or a long.",
    why: "There is nothing to round, and Pig takes it through a float, which changes numbers above 16,777,216.",
    example: [
        "t = LOAD 'totals' AS (sum:long);\n\
        whole = FOREACH t GENERATE ROUND(sum);",
        "t = LOAD 'totals' AS (sum:long);\n\
        whole = FOREACH t GENERATE sum;",
    ],
    check: Check::Expr(check),
};

fn check(context: &mut Context<'_>, site: &Site<'_>, expr: &Expr) {
    let Some(("FloatRound" | "FloatRoundTo", [argument, ..])) = called(expr) else { return };
    let ExprKind::Cast(of) = &argument.kind else { return };
    // A division is reported as one.
    let is_division = matches!(of.kind, ExprKind::Arithmetic { operator: Arithmetic::Divide, .. });
    if matches!(of.ty, Type::Int | Type::Long) && of.range == argument.range && !is_division {
        let message = format!(
            "{} is {} already, and rounding takes it through a float",
            context.quote(site.node, of.range),
            a_type(&of.ty)
        );
        context.report(site.node, found(expr.range, message).note("that changes numbers above 16,777,216"));
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "a = FOREACH sales GENERATE ROUND_TO(at, 2);",
            expect![[r#"
            `at` is a long already, and rounding takes it through a float
              | a = FOREACH sales GENERATE ROUND_TO(at, 2);
              |                            ^^^^^^^^^^^^^^^
            note: that changes numbers above 16,777,216
        "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("a = FOREACH sales GENERATE ROUND(price);");
        RULE.passes("a = FOREACH sales GENERATE ROUND((float)units);");
    }
}
