use snout_data::{Comparison, Value};
use snout_plan::{Expr, ExprKind};

use crate::context::{Context, Site, found};
use crate::expressions::{both_ways, constant};
use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "null-comparison",
    level: WARNING,
    what: "Finds `== null` and `!= null`.",
    why: "A comparison with null is null, never true, so a FILTER on it keeps no rows, with `!=` too.",
    example: [
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        known = FILTER sales BY shop != null;",
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        known = FILTER sales BY shop IS NOT NULL;",
    ],
    check: Check::Expr(check),
};

fn check(context: &mut Context<'_>, site: &Site<'_>, expr: &Expr) {
    let ExprKind::Compare { operator, left, right } = &expr.kind else { return };
    let Some((value, null)) = both_ways(left, right).into_iter().find(|(_, side)| constant(side) == Some(&Value::Null))
    else {
        return;
    };
    let finding = found(expr.range, "a comparison with null is never true");
    let test = match operator {
        // In an IN or a CASE, the comparison is not written out.
        _ if expr.range == null.range => return context.report(site.node, finding),
        Comparison::Equal => "IS NULL",
        Comparison::NotEqual => "IS NOT NULL",
        _ => return context.report(site.node, finding),
    };
    let meant = format!("{} {test}", context.text(site.node, value.range));
    context.report(site.node, finding.fix(format!("write `{test}`"), expr.range, meant));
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
