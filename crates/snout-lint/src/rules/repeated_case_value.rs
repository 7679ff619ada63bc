use rustc_hash::FxHashMap;
use snout_data::Value;
use snout_plan::{Expr, ExprKind};
use snout_syntax::TextRange;

use crate::context::{Context, Site, found};
use crate::expressions::constant;
use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "repeated-case-value",
    level: WARNING,
    what: "Finds a CASE that has the same value after two WHENs.",
    why: "Only one of the branches can be taken, and in Pig it is the last, not the first.",
    example: [
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        sizes = FOREACH sales GENERATE (CASE units WHEN 1 THEN 'one' WHEN 1 THEN 'two' END);",
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        sizes = FOREACH sales GENERATE (CASE units WHEN 1 THEN 'one' WHEN 2 THEN 'two' END);",
    ],
    check: Check::Expr(check),
};

fn check(context: &mut Context<'_>, site: &Site<'_>, expr: &Expr) {
    let ExprKind::Conditional { branches, .. } = &expr.kind else { return };
    let mut seen = FxHashMap::<&Value, TextRange>::default();
    for (condition, _) in branches {
        // After WHEN only the value is written, so the comparison has its range.
        let ExprKind::Compare { right, .. } = &condition.kind else { return };
        let Some(value) = constant(right).filter(|_| right.range == condition.range) else { continue };
        if let Some(later) = seen.insert(value, right.range) {
            context.report(
                site.node,
                found(right.range, "this branch is never taken")
                    .related(later, "this one has the same value, and wins"),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "a = FOREACH sales GENERATE (CASE shop WHEN 'a' THEN 1 WHEN 'b' THEN 2 WHEN 'a' THEN 3 END);",
            expect![[r#"
                this branch is never taken
                  | a = FOREACH sales GENERATE (CASE shop WHEN 'a' THEN 1 WHEN 'b' THEN 2 WHEN 'a' THEN 3 END);
                  |                                            ^^^
                label: this one has the same value, and wins
                  | a = FOREACH sales GENERATE (CASE shop WHEN 'a' THEN 1 WHEN 'b' THEN 2 WHEN 'a' THEN 3 END);
                  |                                                                            ---
            "#]],
        );
        RULE.finds(
            "a = FOREACH sales GENERATE (CASE units WHEN 1 THEN 1 WHEN 1 THEN 2 WHEN 3 THEN 2.5 END);",
            expect![[r#"
                this branch is never taken
                  | a = FOREACH sales GENERATE (CASE units WHEN 1 THEN 1 WHEN 1 THEN 2 WHEN 3 THEN 2.5 END);
                  |                                             ^
                label: this one has the same value, and wins
                  | a = FOREACH sales GENERATE (CASE units WHEN 1 THEN 1 WHEN 1 THEN 2 WHEN 3 THEN 2.5 END);
                  |                                                           -
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("a = FOREACH sales GENERATE (CASE WHEN units == 1 THEN 1 WHEN at == 1 THEN 2 END);");
        RULE.passes(
            "a = FOREACH sales GENERATE (CASE WHEN units == 1 THEN 1 WHEN at == 1 THEN 2 WHEN at == 2 THEN 2.5 END);",
        );
    }
}
