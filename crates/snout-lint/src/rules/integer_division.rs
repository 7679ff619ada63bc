use snout_data::{Arithmetic, Type};
use snout_functions::Role;
use snout_plan::{Expr, ExprForm, ExprKind};

use crate::context::Context;
use crate::expressions::{called, constant_number, operand_beside, uncast};
use crate::rule::{Check, Rule, WARNING};
use crate::walk::ExprScope;

pub(crate) const RULE: Rule = Rule {
    name: "integer-division",
    level: WARNING,
    what: "Finds an integer division whose result is used as a fraction.",
    why: "Dividing an int or long by another discards the remainder, so a ratio below 1 becomes 0. Casting or scaling \
        the result is too late: cast an operand instead. The rule does not report a division by a constant that makes \
        buckets, such as `age / 10`.",
    example: "t = LOAD 'totals' AS (hits:long, visits:long);\n\
        shares = FOREACH t GENERATE (double)(hits / visits) AS share;",
    corrected: "t = LOAD 'totals' AS (hits:long, visits:long);\n\
        shares = FOREACH t GENERATE (double)hits / visits AS share;",
    check: Check::Expr(check),
};

/// A column whose name has a word that starts with one of these is meant to hold a fraction.
const RATIO_WORDS: [&str; 9] = ["ratio", "percent", "pct", "share", "fraction", "average", "avg", "mean", "prob"];

fn check(context: &mut Context<'_>, scope: &ExprScope<'_>, expr: &Expr) {
    let Some(division) = used_as_fraction(scope, expr) else { return };
    let Some((dividend, _)) = integer_operands(division) else { return };
    let written = context.text(scope.node, dividend.range);
    let is_compound = matches!(uncast(dividend).kind, ExprKind::Arithmetic { .. });
    let cast = if is_compound { format!("(double)({written})") } else { format!("(double){written}") };
    let finding = RULE.finding(division.range, "this divides whole numbers, so its fraction is lost");
    context.report(scope.node, finding.fix("cast the dividend to double", dividend.range, cast));
}

/// The value that an expression treats as a fraction: by casting it, by making a percentage of it, or by its name.
fn used_as_fraction<'e>(scope: &ExprScope<'_>, expr: &'e Expr) -> Option<&'e Expr> {
    match &expr.kind {
        ExprKind::Cast(of) if matches!(expr.ty, Type::Float | Type::Double | Type::BigDecimal) => {
            (!makes_buckets(scope, expr, of)).then_some(of)
        }
        ExprKind::Arithmetic { operator: Arithmetic::Multiply, left, right } => {
            let scaled = operand_beside(left, right, |factor| constant_number(factor) == Some(100.0))?;
            divides_by_variable(scaled).then_some(scaled)
        }
        _ => (divides_by_variable(expr) && is_ratio_name(scope.output?.name()?)).then_some(expr),
    }
}

/// `FLOOR(x / n)` and `x / 10 * 10.0` drop the fraction on purpose.
fn makes_buckets(scope: &ExprScope<'_>, cast: &Expr, division: &Expr) -> bool {
    let Some(parent) = scope.parent else { return false };
    if let ExprKind::Arithmetic { .. } = parent.kind {
        return cast.form == ExprForm::ImplicitCast && !divides_by_variable(division);
    }
    matches!(called(parent), Some((Role::Floor, _)))
}

fn is_ratio_name(name: &str) -> bool {
    for word in name.to_ascii_lowercase().split('_') {
        if RATIO_WORDS.iter().any(|start| word.starts_with(start)) {
            return true;
        }
    }
    false
}

fn divides_by_variable(expr: &Expr) -> bool {
    matches!(integer_operands(expr), Some((_, divisor)) if constant_number(divisor).is_none())
}

/// The dividend and the divisor of an integer division.
fn integer_operands(expr: &Expr) -> Option<(&Expr, &Expr)> {
    let ExprKind::Arithmetic { operator: Arithmetic::Divide, left, right } = &expr.kind else { return None };
    matches!(expr.ty, Type::Int | Type::Long).then_some((left, right))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "a = FOREACH by_shop GENERATE COUNT(sales) / SUM(sales.units) * 100;",
            expect![[r#"
                this divides whole numbers, so its fraction is lost
                  | a = FOREACH by_shop GENERATE COUNT(sales) / SUM(sales.units) * 100;
                  |                              ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
                fix: cast the dividend to double
                  | a = FOREACH by_shop GENERATE (double)COUNT(sales) / SUM(sales.units) * 100;
            "#]],
        );
        RULE.finds(
            "a = FOREACH sales GENERATE (double)(units / 7);",
            expect![[r#"
                this divides whole numbers, so its fraction is lost
                  | a = FOREACH sales GENERATE (double)(units / 7);
                  |                                    ^^^^^^^^^^^
                fix: cast the dividend to double
                  | a = FOREACH sales GENERATE (double)((double)units / 7);
            "#]],
        );
        RULE.finds(
            "a = FOREACH sales GENERATE units / at AS hit_ratio;",
            expect![[r#"
                this divides whole numbers, so its fraction is lost
                  | a = FOREACH sales GENERATE units / at AS hit_ratio;
                  |                            ^^^^^^^^^^
                fix: cast the dividend to double
                  | a = FOREACH sales GENERATE (double)units / at AS hit_ratio;
            "#]],
        );
        RULE.finds(
            "a = FOREACH sales GENERATE CEIL(units / 10);",
            expect![[r#"
                this divides whole numbers, so its fraction is lost
                  | a = FOREACH sales GENERATE CEIL(units / 10);
                  |                                 ^^^^^^^^^^
                fix: cast the dividend to double
                  | a = FOREACH sales GENERATE CEIL((double)units / 10);
            "#]],
        );
        RULE.finds(
            "a = FOREACH sales GENERATE (units + 1) / at * 100.0;",
            expect![[r#"
                this divides whole numbers, so its fraction is lost
                  | a = FOREACH sales GENERATE (units + 1) / at * 100.0;
                  |                            ^^^^^^^^^^^^^^^^
                fix: cast the dividend to double
                  | a = FOREACH sales GENERATE (double)((units + 1)) / at * 100.0;
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("a = FOREACH sales GENERATE at / 3600 AS hour;");
        RULE.passes("a = FOREACH sales GENERATE units / 100 * 100;");
        RULE.passes("a = FOREACH sales GENERATE FLOOR(units / 10);");
        RULE.passes("a = FOREACH sales GENERATE units / 10 * 10.0;");
        RULE.passes("a = FOREACH sales GENERATE (double)units / at * 100;");
        RULE.passes("a = FOREACH sales GENERATE units / at AS duration;");
    }
}
