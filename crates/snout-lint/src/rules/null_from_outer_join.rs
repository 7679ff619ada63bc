use snout_data::Arithmetic;
use snout_functions::Role;
use snout_plan::{Expr, ExprKind};

use crate::context::Context;
use crate::expressions::called;
use crate::rule::{Check, HINT, Rule};
use crate::walk::ExprScope;

pub(crate) const RULE: Rule = Rule {
    name: "null-from-outer-join",
    level: HINT,
    what: "Finds CONCAT, `+` or `-` on a column that an outer JOIN fills with nulls.",
    why: "If one operand is null, the whole result is null. The unmatched rows therefore lose the value of the other \
        operand too.",
    example: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        shops = LOAD 'shops' AS (shop:chararray, city:chararray);\n\
        both = JOIN sales BY shop LEFT OUTER, shops BY shop;\n\
        labels = FOREACH both GENERATE CONCAT(sales::shop, city);",
    corrected: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        shops = LOAD 'shops' AS (shop:chararray, city:chararray);\n\
        both = JOIN sales BY shop LEFT OUTER, shops BY shop;\n\
        labels = FOREACH both GENERATE CONCAT(sales::shop, (city IS NULL ? '' : city));",
    check: Check::Expr(check),
};

fn check(context: &mut Context<'_>, scope: &ExprScope<'_>, expr: &Expr) {
    if scope.output.is_none() || !context.may_follow_outer_join(scope.node) {
        return;
    }
    let is_sum = matches!(expr.kind, ExprKind::Arithmetic { operator: Arithmetic::Add | Arithmetic::Subtract, .. });
    if !is_sum && !matches!(called(expr), Some((Role::Concat, _))) {
        return;
    }
    let mut first_nullable = None;
    let mut loses_another_column = false;
    for operand in expr.operands() {
        let Some(column) = context.column(scope, operand, &[]) else { continue };
        if let Some(join) = context.outer_join_of(column) {
            first_nullable.get_or_insert((operand, join));
        } else {
            loses_another_column = true;
        }
    }
    if let Some((operand, join)) = first_nullable
        && loses_another_column
    {
        let quoted = context.quote(scope.node, operand.range);
        let message = format!("{quoted} is null in the rows without a match, and so is this whole result");
        context.report_with(scope.node, RULE.finding(operand.range, message), join, "this fills it with nulls");
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "a = FOREACH either GENERATE units + staff;",
            expect![[r#"
                `staff` is null in the rows without a match, and so is this whole result
                  | a = FOREACH either GENERATE units + staff;
                  |                                     ^^^^^
                label: this fills it with nulls
                  | either = JOIN sales BY shop LEFT OUTER, shops BY shop;
                  |          ----
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("a = FOREACH either GENERATE staff + 1, units + at;");
        RULE.passes("a = FOREACH either GENERATE (staff IS NULL ? units : units + staff);");
    }
}
