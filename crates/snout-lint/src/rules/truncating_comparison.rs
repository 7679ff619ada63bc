use snout_data::{Arithmetic, Type, Value};
use snout_plan::{Expr, ExprKind};

use crate::context::{Context, Site, found};
use crate::expressions::both_ways;
use crate::rule::{Check, OPT_IN, Rule};

pub(crate) const RULE: Rule = Rule {
    name: "truncating-comparison",
    level: OPT_IN,
    what: "Finds a column without a type beside a whole number.",
    why: "Pig casts the column to int, which cuts off a fraction: for 5.9, `> 5` is false.",
    example: [
        "scores = LOAD 'scores' AS (points);\n\
        good = FILTER scores BY points > 5;",
        "scores = LOAD 'scores' AS (points);\n\
        good = FILTER scores BY points > 5.0;",
    ],
    check: Check::Expr(check),
};

fn check(context: &mut Context<'_>, site: &Site<'_>, expr: &Expr) {
    let (ExprKind::Compare { left, right, .. } | ExprKind::Arithmetic { left, right, .. }) = &expr.kind else { return };
    if matches!(expr.kind, ExprKind::Arithmetic { operator: Arithmetic::Remainder, .. }) {
        return;
    }
    for (value, number) in both_ways(left, right) {
        let is_cut = matches!(&value.kind, ExprKind::Cast(of) if of.ty == Type::Bytearray && of.range == value.range);
        if let (true, ExprKind::Constant(Value::Int(whole))) = (is_cut, &number.kind) {
            let message = format!(
                "{} has no type, so beside a whole number it loses its fraction",
                context.quote(site.node, value.range)
            );
            context.report(
                site.node,
                found(value.range, message).fix(format!("write `{whole}.0`"), number.range, format!("{whole}.0")),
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
