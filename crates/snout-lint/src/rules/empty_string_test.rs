use snout_data::Comparison;
use snout_plan::{Expr, ExprKind};

use crate::context::Context;
use crate::expressions::{constant_text, operand_beside};
use crate::rule::{Check, Rule, WARNING};
use crate::walk::ExprScope;

pub(crate) const RULE: Rule = Rule {
    name: "empty-string-test",
    level: WARNING,
    what: "Finds `== ''` on a column that PigStorage loaded.",
    why: "PigStorage loads an empty field as null, never as an empty string, so the comparison is never true.",
    example: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        nameless = FILTER sales BY shop == '';",
    corrected: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        nameless = FILTER sales BY shop IS NULL;",
    check: Check::Expr(check),
};

/// See the conformance case storage/pigstorage-only-empty-fields-are-null.
fn check(context: &mut Context<'_>, scope: &ExprScope<'_>, expr: &Expr) {
    let ExprKind::Compare { operator: Comparison::Equal, left, right } = &expr.kind else { return };
    let Some(value) = operand_beside(left, right, |side| constant_text(side) == Some("")) else { return };
    // The comparison is harmless beside a test for null. So is its negation, which drops the nulls as intended.
    let is_negated = matches!(scope.parent, Some(Expr { kind: ExprKind::Not(_), .. }));
    if is_negated || scope.is_beside_a_null_test() {
        return;
    }
    let Some((column, loader)) = context.loaded(scope, value) else { return };
    if !loader.is_plain_text || column.path.len() != 1 {
        return;
    }
    let mut finding = RULE.finding(expr.range, "this is never true, because an empty field is loaded as null");
    if !scope.is_implied_comparison {
        let null_test = format!("{} IS NULL", context.text(scope.node, value.range));
        finding = finding.fix("write `IS NULL`", expr.range, null_test);
    }
    context.report_with(scope.node, finding, column.node, "it is loaded here");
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
