use snout_data::Comparison;
use snout_plan::{Expr, ExprKind};

use crate::context::{Context, Site, found};
use crate::expressions::{both_ways, constant_text};
use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "empty-string-test",
    level: WARNING,
    what: "Finds `== ''` on a column that PigStorage loaded.",
    why: "PigStorage loads an empty field as null, never as an empty string, so the test is never true.",
    example: [
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        nameless = FILTER sales BY shop == '';",
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        nameless = FILTER sales BY shop IS NULL;",
    ],
    check: Check::Expr(check),
};

fn check(context: &mut Context<'_>, site: &Site<'_>, expr: &Expr) {
    let ExprKind::Compare { operator: Comparison::Equal, left, right } = &expr.kind else { return };
    let Some((value, empty)) = both_ways(left, right).into_iter().find(|(_, side)| constant_text(side) == Some(""))
    else {
        return;
    };
    // Beside a test for null it is harmless, and so is its negation, which drops the nulls as it was meant to.
    let is_covered =
        site.parent.is_some_and(|parent| matches!(parent.kind, ExprKind::Not(_))) || site.is_beside_a_null_test();
    let Some((column, "PigStorage")) =
        context.loaded(site, value).filter(|(column, _)| column.path.len() == 1 && !is_covered)
    else {
        return;
    };
    let mut finding = found(expr.range, "this is never true, because an empty field is loaded as null");
    if expr.range != empty.range {
        finding =
            finding.fix("write `IS NULL`", expr.range, format!("{} IS NULL", context.text(site.node, value.range)));
    }
    context.report_with(site.node, finding, column.node, "it is loaded here");
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "a = FOREACH sales GENERATE (item == '' ? 'none' : item);",
            expect![[r#"
            this is never true, because an empty field is loaded as null
              | a = FOREACH sales GENERATE (item == '' ? 'none' : item);
              |                             ^^^^^^^^^^
            label: it is loaded here
              | sales = LOAD 'sales' AS (shop:chararray, item:chararray, units:int, price:double, at:long, note);
              |         ----
            fix: write `IS NULL`
              | a = FOREACH sales GENERATE (item IS NULL ? 'none' : item);
        "#]],
        );
        RULE.finds(
            "a = FILTER sales BY item IN ('tea', '');",
            expect![[r#"
            this is never true, because an empty field is loaded as null
              | a = FILTER sales BY item IN ('tea', '');
              |                                     ^^
            label: it is loaded here
              | sales = LOAD 'sales' AS (shop:chararray, item:chararray, units:int, price:double, at:long, note);
              |         ----
        "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("a = FILTER sales BY item != '';");
        RULE.passes("a = FILTER sales BY item IS NULL OR item == '';");
        RULE.passes("a = FILTER sales BY TRIM(item) == '';");
        RULE.passes("b = LOAD 'b' USING TextLoader() AS (line:chararray); a = FILTER b BY line == '';");
    }
}
