use snout_data::{Arithmetic, Type, Value};
use snout_plan::{Expr, ExprForm, ExprKind};

use crate::context::Context;
use crate::rule::{Check, OPT_IN, Rule, Suggest};
use crate::walk::ExprScope;

pub(crate) const RULE: Rule = Rule {
    name: "truncating-comparison",
    level: OPT_IN,
    what: "Finds a comparison or arithmetic between a column without a type and an int constant.",
    why: "Pig casts the column to int, which cuts off any fraction. For the value 5.9, `points > 5` is false.",
    example: "scores = LOAD 'scores' AS (points);\n\
        good = FILTER scores BY points > 5;",
    corrected: "scores = LOAD 'scores' AS (points);\n\
        good = FILTER scores BY points > 5.0;",
    check: Check::Expr(check),
};

fn check(context: &mut Context<'_>, scope: &ExprScope<'_>, expr: &Expr) {
    let (left, right) = match &expr.kind {
        ExprKind::Arithmetic { operator: Arithmetic::Remainder, .. } => return,
        ExprKind::Compare { left, right, .. } | ExprKind::Arithmetic { left, right, .. } => (left, right),
        _ => return,
    };
    for (value, number) in [(left, right), (right, left)] {
        if let (ExprKind::Cast(untyped), ExprForm::ImplicitCast) = (&value.kind, value.form)
            && untyped.ty == Type::Bytearray
            && let ExprKind::Constant(Value::Int(whole)) = &number.kind
        {
            let quoted = context.quote(scope.node, value.range);
            let message = format!("{quoted} has no type, so beside a whole number it loses its fraction");
            context.report(scope.node, RULE.finding(value.range, message).suggest(number.range, &format!("{whole}.0")));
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
            "a = FOREACH sales GENERATE note * 2;",
            expect![[r#"
                `note` has no type, so beside a whole number it loses its fraction
                  | a = FOREACH sales GENERATE note * 2;
                  |                            ^^^^
                fix: write `2.0`
                  | a = FOREACH sales GENERATE note * 2.0;
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("a = FILTER sales BY (int)note > 5;");
        RULE.passes("a = FILTER sales BY units > 5;");
        RULE.passes("a = FOREACH sales GENERATE note % 2;");
    }
}
