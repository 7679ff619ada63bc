use snout_data::{Comparison, Value};
use snout_plan::{Expr, ExprKind};

use crate::context::Context;
use crate::expressions::{constant, operand_beside};
use crate::rule::{Check, Rule, WARNING};
use crate::walk::ExprScope;

pub(crate) const RULE: Rule = Rule {
    name: "null-comparison",
    level: WARNING,
    what: "Finds `== null` and `!= null`.",
    why: "A comparison with null is null, never true. A FILTER on `x == null` keeps no rows, and neither does one on \
        `x != null`. Use IS NULL or IS NOT NULL.",
    example: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        known = FILTER sales BY shop != null;",
    corrected: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        known = FILTER sales BY shop IS NOT NULL;",
    check: Check::Expr(check),
};

fn check(context: &mut Context<'_>, scope: &ExprScope<'_>, expr: &Expr) {
    let ExprKind::Compare { operator, left, right } = &expr.kind else { return };
    let Some(value) = operand_beside(left, right, |side| constant(side) == Some(&Value::Null)) else { return };
    let mut finding = RULE.finding(expr.range, "a comparison with null is never true");
    if matches!(operator, Comparison::Equal | Comparison::NotEqual) && !scope.is_implied_comparison {
        let test = if *operator == Comparison::Equal { "IS NULL" } else { "IS NOT NULL" };
        let replacement = format!("{} {test}", context.text(scope.node, value.range));
        finding = finding.fix(format!("write `{test}`"), expr.range, replacement);
    }
    context.report(scope.node, finding);
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "a = FILTER sales BY shop == null;",
            expect![[r#"
                a comparison with null is never true
                  | a = FILTER sales BY shop == null;
                  |                     ^^^^^^^^^^^^
                fix: write `IS NULL`
                  | a = FILTER sales BY shop IS NULL;
            "#]],
        );
        RULE.finds(
            "a = FOREACH sales GENERATE (null != units ? 1 : 0);",
            expect![[r#"
                a comparison with null is never true
                  | a = FOREACH sales GENERATE (null != units ? 1 : 0);
                  |                             ^^^^^^^^^^^^^
                fix: write `IS NOT NULL`
                  | a = FOREACH sales GENERATE (units IS NOT NULL ? 1 : 0);
            "#]],
        );
        RULE.finds(
            "a = FILTER sales BY shop IN ('a', null);",
            expect![[r#"
                a comparison with null is never true
                  | a = FILTER sales BY shop IN ('a', null);
                  |                                   ^^^^
            "#]],
        );
        RULE.finds(
            "a = FILTER sales BY units > null;",
            expect![[r#"
                a comparison with null is never true
                  | a = FILTER sales BY units > null;
                  |                     ^^^^^^^^^^^^
            "#]],
        );
        RULE.finds(
            "a = FOREACH sales GENERATE (CASE shop WHEN null THEN 1 ELSE 2 END);",
            expect![[r#"
                a comparison with null is never true
                  | a = FOREACH sales GENERATE (CASE shop WHEN null THEN 1 ELSE 2 END);
                  |                                            ^^^^
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("a = FILTER sales BY shop == 'null';");
        RULE.passes("a = FILTER sales BY shop IS NULL;");
    }
}
