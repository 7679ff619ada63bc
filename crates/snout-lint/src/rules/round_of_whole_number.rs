use snout_analysis::wording::a_type;
use snout_data::{Arithmetic, Type};
use snout_functions::Role;
use snout_plan::{Expr, ExprForm, ExprKind};

use crate::context::Context;
use crate::expressions::called;
use crate::rule::{Check, Rule, WARNING};
use crate::walk::ExprScope;

pub(crate) const RULE: Rule = Rule {
    name: "round-of-whole-number",
    level: WARNING,
    what: "Finds ROUND or ROUND_TO of an int or a long.",
    why: "A whole number needs no rounding, and Pig converts it to a float first, which changes numbers above \
        16,777,216.",
    example: "t = LOAD 'totals' AS (sum:long);\n\
        whole = FOREACH t GENERATE ROUND(sum);",
    corrected: "t = LOAD 'totals' AS (sum:long);\n\
        whole = FOREACH t GENERATE sum;",
    check: Check::Expr(check),
};

/// See the conformance case builtins/round-to-float-int-and-long.
fn check(context: &mut Context<'_>, scope: &ExprScope<'_>, expr: &Expr) {
    let Some((Role::RoundOfFloat, [argument, ..])) = called(expr) else { return };
    let (ExprKind::Cast(number), ExprForm::ImplicitCast) = (&argument.kind, argument.form) else { return };
    // The rule integer-division reports a rounded division.
    let is_division = matches!(number.kind, ExprKind::Arithmetic { operator: Arithmetic::Divide, .. });
    if is_division || !matches!(number.ty, Type::Int | Type::Long) {
        return;
    }
    let quoted = context.quote(scope.node, number.range);
    let message = format!("{quoted} is {} already, and rounding takes it through a float", a_type(&number.ty));
    context.report(scope.node, RULE.finding(expr.range, message).note("that changes numbers above 16,777,216"));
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
