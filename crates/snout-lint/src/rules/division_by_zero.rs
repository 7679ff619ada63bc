use snout_data::Arithmetic;
use snout_plan::{Expr, ExprKind};

use crate::context::Context;
use crate::expressions::constant_number;
use crate::rule::{Check, Rule, WARNING};
use crate::walk::ExprScope;

pub(crate) const RULE: Rule = Rule {
    name: "division-by-zero",
    level: WARNING,
    what: "Finds a division or remainder by the constant 0.",
    why: "A division by zero returns null for every row, and a remainder by zero fails the job.",
    example: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        shards = FOREACH sales GENERATE units % 0;",
    corrected: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        shards = FOREACH sales GENERATE units % 10;",
    check: Check::Expr(check),
};

/// See the conformance cases expressions/division-by-zero-is-null and expressions/modulo-by-zero-fails.
fn check(context: &mut Context<'_>, scope: &ExprScope<'_>, expr: &Expr) {
    let ExprKind::Arithmetic { operator, left, right } = &expr.kind else { return };
    let message = match operator {
        // `1 / 0` is an old way to write a null int.
        Arithmetic::Divide if constant_number(left).is_none() => "a division by zero is always null",
        Arithmetic::Remainder => "a remainder by zero fails the job",
        _ => return,
    };
    if constant_number(right) == Some(0.0) {
        context.report(scope.node, RULE.finding(expr.range, message));
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "a = FOREACH sales GENERATE price / 0;",
            expect![[r#"
                a division by zero is always null
                  | a = FOREACH sales GENERATE price / 0;
                  |                            ^^^^^^^^^
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("a = FOREACH sales GENERATE 0 / price;");
        RULE.passes("a = FOREACH sales GENERATE price / 0.5;");
    }
}
