use snout_data::{Arithmetic, Field, Name, Type};
use snout_plan::{Expr, ExprKind};

use crate::context::{Context, Site, found};
use crate::expressions::{both_ways, called, constant_number, uncast};
use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "integer-division",
    level: WARNING,
    what: "Finds a ratio of two whole numbers that loses its fraction.",
    why: "An int or long divided by another is cut to a whole number, so a share is 0. Casting or scaling \
        the result comes too late: cast an operand. Dividing by a constant to make buckets is left alone.",
    example: [
        "t = LOAD 'totals' AS (hits:long, visits:long);\n\
        shares = FOREACH t GENERATE (double)(hits / visits) AS share;",
        "t = LOAD 'totals' AS (hits:long, visits:long);\n\
        shares = FOREACH t GENERATE (double)hits / visits AS share;",
    ],
    check: Check::Expr(check),
};

const RATIO_WORDS: [&str; 9] = ["ratio", "percent", "pct", "share", "fraction", "average", "avg", "mean", "prob"];

fn check(context: &mut Context<'_>, site: &Site<'_>, expr: &Expr) {
    let is_fractional = |ty: &Type| matches!(ty, Type::Float | Type::Double | Type::BigDecimal);
    let by_variable =
        |division: &Expr| operands(division).is_some_and(|(_, divisor)| constant_number(divisor).is_none());
    let parent = site.parent;
    let division = match &expr.kind {
        ExprKind::Cast(of) if is_fractional(&expr.ty) => {
            let is_bucket = parent.is_some_and(|parent| {
                matches!(called(parent), Some(("FLOOR", _)))
                    || !by_variable(of) && matches!(parent.kind, ExprKind::Arithmetic { .. }) && expr.range == of.range
            });
            Some(&**of).filter(|_| !is_bucket)
        }
        ExprKind::Arithmetic { operator: Arithmetic::Multiply, left, right } => {
            let scaled = both_ways(left, right).into_iter().find(|(_, factor)| constant_number(factor) == Some(100.0));
            scaled.map(|(division, _)| division).filter(|division| by_variable(division))
        }
        _ => {
            let is_ratio = |name: &Name| {
                let name = name.to_ascii_lowercase();
                RATIO_WORDS.iter().any(|word| name.split('_').any(|part| part.starts_with(word)))
            };
            Some(expr).filter(|_| by_variable(expr) && site.output.and_then(Field::name).is_some_and(is_ratio))
        }
    };
    let Some((division, (dividend, _))) = division.and_then(|division| Some((division, operands(division)?))) else {
        return;
    };
    let written = context.text(site.node, dividend.range);
    let is_compound = matches!(uncast(dividend).kind, ExprKind::Arithmetic { .. });
    let cast = if is_compound { format!("(double)({written})") } else { format!("(double){written}") };
    let finding = found(division.range, "this divides whole numbers, so its fraction is lost");
    context.report(site.node, finding.fix("cast the dividend to double", dividend.range, cast));
}

/// The sides of a division of whole numbers.
fn operands(expr: &Expr) -> Option<(&Expr, &Expr)> {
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
