use rustc_hash::FxHashMap;
use snout_data::Value;
use snout_plan::{Expr, ExprKind};
use snout_syntax::TextRange;

use crate::context::Context;
use crate::expressions::constant;
use crate::rule::{Check, Rule, WARNING};
use crate::walk::ExprScope;

pub(crate) const RULE: Rule = Rule {
    name: "repeated-case-value",
    level: WARNING,
    what: "Finds a CASE in which two WHEN branches have the same value.",
    why: "Only one of the two branches can be taken. Unlike SQL, Pig takes the last one.",
    example: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        sizes = FOREACH sales GENERATE (CASE units WHEN 1 THEN 'one' WHEN 1 THEN 'two' END);",
    corrected: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        sizes = FOREACH sales GENERATE (CASE units WHEN 1 THEN 'one' WHEN 2 THEN 'two' END);",
    check: Check::Expr(check),
};

/// See the conformance case validators/case-with-repeated-value.
fn check(context: &mut Context<'_>, scope: &ExprScope<'_>, expr: &Expr) {
    let ExprKind::Conditional { branches, .. } = &expr.kind else { return };
    if !scope.is_case_of_value(expr) {
        return;
    }
    // The plan lists the branches in the order in which Pig tries them, from the last to the first.
    let mut seen = FxHashMap::<&Value, TextRange>::default();
    for (condition, _) in branches {
        let ExprKind::Compare { right: when, .. } = &condition.kind else { return };
        let Some(value) = constant(when) else { continue };
        if let Some(later) = seen.insert(value, when.range) {
            let finding = RULE.finding(when.range, "this branch is never taken");
            context.report(scope.node, finding.related(later, "this one has the same value, and wins"));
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
