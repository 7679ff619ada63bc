use snout_data::{Comparison, Type};
use snout_plan::{Expr, ExprKind};

use crate::context::Context;
use crate::expressions::constant;
use crate::rule::{Check, HINT, Rule};
use crate::walk::ExprScope;

pub(crate) const RULE: Rule = Rule {
    name: "untyped-comparison",
    level: HINT,
    what: "Finds `<` or `>` between two columns without types.",
    why: "Pig compares two bytearrays byte by byte, so 10 is less than 9.",
    example: "days = LOAD 'days' AS (open, close);\n\
        rising = FILTER days BY close > open;",
    corrected: "days = LOAD 'days' AS (open:double, close:double);\n\
        rising = FILTER days BY close > open;",
    check: Check::Expr(check),
};

fn check(context: &mut Context<'_>, scope: &ExprScope<'_>, expr: &Expr) {
    let ExprKind::Compare { operator, left, right } = &expr.kind else { return };
    let is_ordering = !matches!(operator, Comparison::Equal | Comparison::NotEqual);
    if is_ordering && is_untyped_data(left) && is_untyped_data(right) {
        let finding =
            RULE.finding(expr.range, "neither side has a type, so they compare as bytes, with 10 less than 9");
        context.report(scope.node, finding.note("cast one side, or give them types in the LOAD's AS"));
    }
}

fn is_untyped_data(expr: &Expr) -> bool {
    expr.ty == Type::Bytearray && constant(expr).is_none()
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "b = LOAD 'b'; a = FILTER b BY $0 <= $1;",
            expect![[r#"
                neither side has a type, so they compare as bytes, with 10 less than 9
                  | b = LOAD 'b'; a = FILTER b BY $0 <= $1;
                  |                               ^^^^^^^^
                note: cast one side, or give them types in the LOAD's AS
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("b = LOAD 'b'; a = FILTER b BY $0 == $1;");
        RULE.passes("a = FILTER sales BY note > price;");
    }
}
